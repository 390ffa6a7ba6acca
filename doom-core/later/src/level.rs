//! Starting a game and a level, and running a tic.

use model::{Rules, SEATS, TIC_RATE};

use crate::map::{Map, USUAL_FRICTION, USUAL_MOVE_FACTOR};
use crate::random::Draw;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Fixed};
use crate::world::{Thinker, World};
use crate::{kind, specials};

/// The most players' corpses that stay, and the most items that wait to come back.
pub const BODY_QUEUE: usize = 32;
pub const ITEM_QUEUE: usize = 127;
/// MBF21's bit of a sector's special.
const KILLS_MONSTERS: i16 = 1 << 13;
/// A music changer's editor number is this, plus the number of its tune.
const MUSIC_CHANGERS: i16 = 14100;

impl World {
    /// Leaves nothing of the game before.
    pub fn start_game(&self, rules: Rules) {
        self.rules.set(rules);
        self.complevel.set(rules.complevel);
        self.generator.start(rules.rngseed);
        let lasting = &self.lasting;
        lasting.base_tic.set(0);
        lasting.seconds_played.set(0);
        lasting.is_on_ground.set(false);
        lasting.was_punch.set(false);
        lasting.changed_frames.borrow_mut().clear();
    }

    /// Makes this the map, with nothing in it. What it shares with the engine is as the map has it.
    pub fn enter(&self, map: &'static Map) {
        self.map.set(Some(map));
        self.thinkers.borrow_mut().clear();
        self.teams.iter().for_each(|roll| roll.clear());
        self.contact_pool.reset();
        self.depth.set(0);
        for sector in map.sectors {
            sector.sound_target.set(None);
            sector.contacts.set(None);
            sector.friction.set(USUAL_FRICTION);
            sector.move_factor.set(USUAL_MOVE_FACTOR);
            sector.flat_offsets.iter().for_each(|offset| offset.set(Fixed::ZERO));
        }
        let lasting = &self.lasting;
        lasting.bobbing.iter().flatten().for_each(|speed| speed.set(Fixed::ZERO));
        lasting.boss_turn.set(0);
        lasting.boss_skips.set(false);
        lasting.bodies.borrow_mut().clear();
        lasting.taken_items.borrow_mut().clear();
        [&lasting.next_music, &lasting.music_delay, &lasting.music].into_iter().for_each(|it| it.set(0));
        specials::reset(self);
    }

    /// Fills the map that has just been entered.
    pub fn spawn_level(&self) {
        if !self.is_mbf() {
            self.lasting.base_tic.set(self.game.tic.get());
        }
        self.spawn_map_things();
        for seat in (0..SEATS).filter(|&seat| self.game.is_seated[seat].get() != 0) {
            if self.game.players[seat].body.get().is_none() {
                self.respawn_player(seat);
            }
        }
        specials::spawn(self);
    }

    pub fn end_level(&self) {
        self.lasting.seconds_played.add(self.game.level_time.get() / TIC_RATE as i32);
    }

    /// Runs the players, whose commands are in place, and then every thinker in turn.
    pub fn tic(&self) {
        // No state holds what the last tic's last move met.
        self.probe.ceiling_line.set(None);
        self.players().for_each(|player| self.player_tic(player));

        let mut at = 0;
        let thinker_at = |at: usize| self.thinkers.borrow().get(at).copied();
        while let Some(thinker) = thinker_at(at).filter(|_| self.spend(1)) {
            match thinker {
                Thinker::Thing(thing) if thing.is_removed() => {}
                Thinker::Thing(thing) => self.thing_tic(thing),
                Thinker::Special(id) if specials::think(self, id) => {}
                _ => self.thinkers.borrow_mut()[at] = Thinker::Ended,
            }
            at += 1;
        }
        specials::update(self);
        self.thinkers.borrow_mut().retain(Thinker::goes_on);
        self.respawn_item();
        self.tend_music();
        self.game.level_time.add(1);
    }

    #[inline]
    fn thing_tic(&self, thing: &'static Thing) {
        if thing.is(kind::MUSIC_CHANGER) {
            return self.offer_music(thing);
        }
        if thing.is_moving() || thing.has(flag::SKULL_FLY) {
            self.move_across(thing);
            thing.is_scrolling.set(false);
            if thing.is_removed() {
                return;
            }
        }
        if thing.z != thing.floor_z || !thing.mom_z.get().is_zero() {
            self.move_vertically(thing);
        } else if self.is_mbf() && !thing.is_moving() && !thing.is_sentient() {
            self.rest(thing);
        }
        if self.is_mbf21() && thing.sector().special.get() & KILLS_MONSTERS != 0 && !thing.is_removed() {
            specials::thing_in_sector(self, thing);
        }
        if thing.is_removed() {
            return;
        }
        if thing.tics.get() != -1 {
            thing.tics.sub(1);
            if thing.tics.get() == 0 {
                self.set_frame(thing, thing.frame.get().next);
            }
        } else if thing.has(flag::COUNT_KILL) && self.game.respawn_monsters.get() != 0 {
            thing.count_move(1);
            let is_due =
                thing.move_count.get() >= 12 * TIC_RATE as i32 && self.game.level_time.get() & 31 == 0;
            if is_due && self.random(Draw::Respawn) <= 4 {
                self.respawn_monster(thing);
            }
        }
    }

    /// For a lifeless thing that lies still on the floor.
    #[inline]
    fn rest(&self, thing: &'static Thing) {
        thing.is_armed.set(true);
        if thing.z.get() > thing.dropoff_z.get() && !thing.has(flag::NO_GRAVITY) && !self.rules().comp_falloff
        {
            self.tip(thing);
        } else {
            thing.is_falling.set(false);
            thing.gear.set(0);
        }
    }

    /// The first player's coming into a music changer's sector changes the tune, most of a second later.
    fn offer_music(&self, changer: &Thing) {
        let listener = self.players().next().and_then(|player| player.body.get());
        let record = self
            .record_of(changer.record.get())
            .filter(|_| listener.is_some_and(|it| it.sector() == changer.sector()));
        let number =
            record.and_then(|record| u8::try_from(record.editor_number.wrapping_sub(MUSIC_CHANGERS)).ok());
        if number.is_some_and(|number| self.lasting.next_music.replace(number) != number) {
            self.lasting.music_delay.set(if self.game.level_time.get() == 0 { 1 } else { 30 });
        }
    }

    fn tend_music(&self) {
        let lasting = &self.lasting;
        let (delay, next) = (lasting.music_delay.get(), lasting.next_music.get());
        lasting.music_delay.set(delay.saturating_sub(1));
        if delay == 1 && lasting.music.get() != next && self.host.change_music(next) {
            lasting.music.set(next);
        }
    }
}
