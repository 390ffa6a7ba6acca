//! Giving players bodies, at a level's start and after a death.

use model::SEATS;

use crate::level::BODY_QUEUE;
use crate::map::Record;
use crate::player::{Player, VIEW_HEIGHT, ammo, life, weapon};
use crate::random::Draw;
use crate::thing::{ON_FLOOR, flag};
use crate::units::{Angle, Fixed};
use crate::world::World;
use crate::{kind, sfx};

const DEATHMATCH_START: i16 = 11;

impl World {
    fn starts(&self, editor_number: i16) -> impl DoubleEndedIterator<Item = &'static Record> {
        self.spend(self.map().records.len() as i32);
        self.map().records.iter().filter(move |record| record.editor_number == editor_number)
    }

    /// A seat's own start is the last that the map has for it. The others are for its voodoo dolls.
    fn start_of(&self, seat: usize) -> Option<&'static Record> {
        self.starts(seat as i16 + 1).next_back()
    }

    pub(crate) fn spawn_player(&self, seat: usize, start: &Record) {
        let player = &self.game.players[seat];
        if player.life.get() == life::REBORN {
            self.equip(player);
        }
        let [x, y] = start.position();
        let body = self.spawn(x, y, ON_FLOOR, kind::PLAYER);
        body.set_flags(seat as u32 * flag::TRANSLATION);
        body.angle.set(Angle::of_map_degrees(start.degrees));
        body.player.set(Some(player));
        body.health.set(player.health.get());
        player.body.set(Some(body));
        player.life.set(life::ALIVE);
        for count in [
            &player.refire,
            &player.damage_count,
            &player.bonus_count,
            &player.extra_light,
            &player.fixed_colormap,
        ] {
            count.set(0);
        }
        player.c_message.set(0);
        player.view_height.set(VIEW_HEIGHT);
        player.view_z.set((body.z.get() + VIEW_HEIGHT).min(body.ceiling_z.get() - Fixed::units(4)));
        self.bobbing(player).iter().for_each(|speed| speed.set(Fixed::ZERO));
        player.overlays.iter().for_each(|overlay| overlay.frame.set(None));
        self.bring_up_weapon(player);
        if self.is_deathmatch() {
            player.cards.iter().for_each(|card| card.set(1));
        }
        self.host.player_spawned(player);
    }

    /// Takes all but a player's scores and cheats, and hands out the pistol.
    fn equip(&self, player: &Player) {
        let numbers = &self.tables.numbers;
        let owned = player.powers.iter().chain(&player.cards).chain(&player.weapons).chain(&player.ammo);
        let worn = [&player.armor_points, &player.armor_type, &player.backpack, &player.did_secret];
        owned.chain(worn).for_each(|count| count.set(0));
        player.health.set(numbers.initial_health);
        player.ammo[ammo::BULLETS].set(numbers.initial_bullets);
        player.max_ammo.iter().zip(numbers.max_ammo).for_each(|(most, usual)| most.set(usual));
        player.weapons[weapon::FIST as usize].set(1);
        player.weapons[weapon::PISTOL as usize].set(1);
        player.ready_weapon.set(weapon::PISTOL);
        // Whatever is held down does nothing until it is let go.
        player.attack_down.set(1);
        player.use_down.set(1);
        player.attacker.set(None);
        player.delta_view_height.set(Fixed::ZERO);
        player.bob.set(Fixed::ZERO);
    }

    /// In a netgame, gives a new body to a player who has died, joined, or been given none by the map.
    pub fn respawn_player(&self, seat: usize) {
        self.game.players[seat].body.get().inspect(|corpse| corpse.player.set(None));
        let own = self.start_of(seat);
        let others = || (0..SEATS).filter_map(|seat| self.start_of(seat));
        let mut arenas = Vec::from_iter(self.starts(DEATHMATCH_START));
        if arenas.is_empty() {
            arenas.extend(others());
        }
        let is_free = |start: &&Record| self.clears(seat, start);
        let free = if self.is_deathmatch() && !arenas.is_empty() {
            (0..20).map(|_| arenas[self.random(Draw::DeathmatchSpawn) as usize % arenas.len()]).find(is_free)
        } else {
            own.into_iter().chain(others()).find(is_free)
        };
        // With no start of any kind, players appear at the origin.
        let origin = Record { x: 0, y: 0, degrees: 0, editor_number: 1, options: 0, number: 0, kind: None };
        self.spawn_player(seat, free.or(own).or(arenas.first().copied()).unwrap_or(&origin));
    }

    /// Whether a start is free for a player. If it is, the player's corpse is queued, and a flash is made there.
    fn clears(&self, seat: usize, start: &Record) -> bool {
        let [x, y] = start.position();
        let Some(corpse) = self.game.players[seat].body.get() else {
            return !self.game.players[..seat]
                .iter()
                .filter_map(|it| it.body.get())
                .any(|it| it.position() == [x, y]);
        };
        corpse.set_flags(flag::SOLID);
        let is_free = self.check_position(corpse, [x, y]);
        corpse.clear_flags(flag::SOLID);
        if is_free {
            let mut bodies = self.lasting.bodies.borrow_mut();
            bodies.push_back(corpse);
            if bodies.len() > BODY_QUEUE {
                bodies.pop_front().inspect(|&oldest| self.remove(oldest));
            }
            let ([dx, dy], floor) = (flash_direction(start.degrees), self.sector_at(x, y).floor.get());
            self.sound(self.spawn(x + dx * 20, y + dy * 20, floor, kind::TELEPORT_FOG), sfx::TELEPT);
        }
        is_free
    }
}

/// The way from a start to its flash. From west round to south-east the engines read before their table of sines, and so
/// send the flash astray. These are the numbers that dsda-doom finds there.
fn flash_direction(degrees: i16) -> [Fixed; 2] {
    let step = Angle::of_map_degrees(degrees).0 as i32 >> 19;
    [step + 2048, step].map(|step| match step {
        0.. => Angle::of_step(step).sin(),
        -2048.. => Fixed(Angle::arctangent((2056 + step) as u32).0 as i32),
        _ => Fixed::ZERO,
    })
}
