//! A new game's script while it runs: its spawners, its end, and the ids of the level's things.

use model::{Conduct, Error, Inventory, KEYS, Place, Script, Until, WEAPONS};

use super::{either, placing};
use crate::ffi::*;
use crate::platform::fuel;

/// The places that are tried for a thing: at the start, where a failure refuses the game, and in each later tic.
const FIRST_TRIES: usize = 256;
const LATER_TRIES: usize = 4;
/// A raised weapon's row.
const WEAPON_TOP: i32 = 32 * FRACUNIT;

#[derive(Default)]
pub struct Running {
    pub spawners: Vec<Spawner>,
    pub until: Until,
    /// Every thing of the level, in the order in which they think. So their ids rise.
    pub cast: Vec<Member>,
    pub last_id: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Spawner {
    pub kind: i32,
    pub area: [i16; 4],
    pub angle: i16,
    pub every: u32,
    pub most: u16,
    /// Of the next thing.
    pub health: u16,
    pub health_gain: u16,
    pub conduct: Conduct,
    pub speed: u8,
    /// The random generator, which is not the game's: that has only 256 states.
    pub dice: u32,
    /// Things to add when `wait` is over.
    pub owed: u16,
    pub wait: u32,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub thing: &'static mobj_t,
    pub id: u32,
    pub spawner: Option<u8>,
    /// Where a turret is held. Between tics it is where the thing stands, so no state needs it.
    place: [i32; 2],
}

impl Member {
    pub fn new(thing: &'static mobj_t, id: u32, spawner: Option<u8>) -> Self {
        Self { thing, id, spawner, place: [thing.x.get(), thing.y.get()] }
    }

    fn is_alive(&self) -> bool {
        self.thing.health.get() > 0
    }
}

impl Running {
    /// For a level that has just been set up, and a script that has passed its check.
    pub fn begin(script: &Script, seed: u8) -> Result<Self, Error> {
        if let Some(inventory) = &script.inventory {
            seated().for_each(|seat| equip(&players[seat], inventory));
        }
        let mut running = Self { until: script.until, ..Self::default() };
        running.take_roll();
        for (number, wanted) in script.spawners.iter().enumerate() {
            let refusal = |cause| Error::Malformed(format!("spawners[{number}]: {cause}"));
            let dice = script.seed ^ mixed(u32::from(seed) << 8 | number as u32);
            running.spawners.push(Spawner::new(wanted, dice).map_err(refusal)?);
            if wanted.at == 0 {
                running.pay(number, FIRST_TRIES).map_err(refusal)?;
            }
        }
        Ok(running)
    }

    /// Follows each tic in which the level moved.
    pub fn tic(&mut self) {
        self.take_roll();
        fuel::spend(self.cast.len());
        let mut alive = [0; model::MAX_SPAWNERS];
        for member in &mut self.cast {
            if let Some(number) = member.spawner.map(usize::from) {
                alive[number] += u16::from(member.is_alive());
                self.spawners[number].direct(member);
            }
        }
        for (number, alive) in alive.into_iter().enumerate().take(self.spawners.len()) {
            let spawner = &mut self.spawners[number];
            spawner.owed = spawner.owed.min(spawner.most.saturating_sub(alive));
            if spawner.owed == 0 && spawner.every != 0 && alive < spawner.most {
                (spawner.owed, spawner.wait) = (1, spawner.every);
            }
            spawner.wait = spawner.wait.saturating_sub(1);
            if spawner.wait == 0 {
                // With no free place now, it tries again in the next tic.
                _ = self.pay(number, LATER_TRIES);
            }
        }
        if self.is_over() {
            G_ExitLevel();
        }
    }

    /// Forgets the things that are gone, and numbers the new ones. Things only ever join the list at its end.
    pub fn take_roll(&mut self) {
        let mut things = either::things().peekable();
        self.cast.retain(|member| things.next_if(|&thing| same(Some(thing), Some(member.thing))).is_some());
        things.for_each(|thing| self.enlist(thing, None));
    }

    fn enlist(&mut self, thing: &'static mobj_t, spawner: Option<u8>) {
        self.last_id = self.last_id.wrapping_add(1);
        self.cast.push(Member::new(thing, self.last_id, spawner));
    }

    /// Adds what a spawner owes, or says why the next has no place.
    fn pay(&mut self, number: usize, tries: usize) -> Result<(), String> {
        let own = Some(number as u8);
        while self.spawners[number].owed > 0 {
            let thing = self.spawners[number].spawn(tries)?;
            self.spawners[number].owed -= 1;
            self.enlist(thing, own);
            if let Some(at) = self.cast.iter().position(|it| it.spawner == own && !it.is_alive()) {
                either::remove(self.cast.remove(at).thing);
            }
            fuel::spend(self.cast.len());
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        let total =
            |count: fn(&player_t) -> &Int| seated().map(|seat| i64::from(count(&players[seat]).get())).sum();
        let Until { kills, items, tics, spent } = self.until;
        let counts = [(kills, total(|it| &it.killcount)), (items, total(|it| &it.itemcount))];
        let is_reached = |(goal, count): (u32, i64)| goal != 0 && count >= goal.into();
        let is_in_the_air = |Member { thing, .. }: &Member| {
            thing.flags.get() & MF_MISSILE != 0
                && thing.target.get().is_some_and(|by| by.player.get().is_some())
        };
        let is_spent = || {
            seated().flat_map(|seat| &players[seat].ammo).all(|rounds| rounds.get() <= 0)
                && !self.cast.iter().any(is_in_the_air)
        };
        counts.into_iter().chain([(tics, leveltime.get().into())]).any(is_reached) || (spent && is_spent())
    }

    /// Leaves each thing's id in its `number`, which a save writes over.
    pub fn show_ids(&mut self) {
        self.take_roll();
        self.cast.iter().for_each(|member| member.thing.number.set(member.id as i32));
    }
}

impl Spawner {
    fn new(wanted: &model::Spawner, dice: u32) -> Result<Self, String> {
        let &model::Spawner { area, angle, every, health, health_gain, conduct, speed, .. } = wanted;
        let kind = placing::kind_named(&wanted.kind)?;
        let usual = either::kind(kind).0.spawnhealth.get().clamp(1, u16::MAX.into()) as u16;
        let spawner = Self {
            kind,
            area,
            angle: angle.rem_euclid(360),
            every,
            most: wanted.room(),
            health: if health == 0 { usual } else { health },
            health_gain,
            conduct,
            speed,
            dice,
            owed: wanted.count,
            wait: wanted.at,
        };
        if wanted.count == 0 && wanted.at != 0 {
            return Err("`at` is the tic of the first `count` things, and count is 0".into());
        }
        let mut trial = spawner;
        match (0..FIRST_TRIES).map(|_| trial.choose()).any(|it| placing::is_in_rooms(it.x, it.y)) {
            true => Ok(spawner),
            false => Err(format!("the area {area:?} is outside the map's rooms")),
        }
    }

    /// A whole number between two others, which may come in either order.
    fn roll(&mut self, one: i16, other: i16) -> i16 {
        self.dice = self.dice.wrapping_add(0x9e37_79b9);
        let step = (u64::from(mixed(self.dice)) * (u64::from(one.abs_diff(other)) + 1)) >> 32;
        one.min(other).wrapping_add_unsigned(step as u16)
    }

    fn choose(&mut self) -> Place {
        let [x, y, other_x, other_y] = self.area;
        Place { x: self.roll(x, other_x), y: self.roll(y, other_y), angle: self.angle }
    }

    fn spawn(&mut self, tries: usize) -> Result<&'static mobj_t, String> {
        let fixed = |units: i16| i32::from(units) << 16;
        let place = self.choose();
        let thing = either::spawn(fixed(place.x), fixed(place.y), ONFLOORZ, self.kind);
        let mut settled = placing::settle(thing, place);
        for _ in 1..tries {
            if settled.is_ok() || fuel::is_gone() {
                break;
            }
            let place = self.choose();
            either::relocate(thing, fixed(place.x), fixed(place.y));
            settled = placing::settle(thing, place);
            fuel::spend(fuel::THINKER);
        }
        settled.inspect_err(|_| either::remove(thing))?;
        either::count(thing);
        thing.health.set(self.health.into());
        self.health = self.health.saturating_add(self.health_gain);
        if self.conduct == Conduct::Target {
            self.drive(thing);
        }
        Ok(thing)
    }

    /// Takes back what a thing did in this tic against its conduct.
    fn direct(&self, member: &mut Member) {
        let thing = member.thing;
        match self.conduct {
            // Its spawner brings it back. On Nightmare it would also return by itself, at 0, 0.
            _ if !member.is_alive() => thing.movecount.set(0),
            Conduct::Free => {}
            Conduct::Turret => {
                let [x, y] = member.place;
                if [thing.x.get(), thing.y.get()] != [x, y] {
                    either::relocate(thing, x, y);
                }
                thing.momx.set(0);
                thing.momy.set(0);
            }
            Conduct::Target => {
                if self.speed != 0 && thing.momx.get() | thing.momy.get() == 0 {
                    thing.angle.set(thing.angle.get().wrapping_add(i32::MIN));
                }
                self.drive(thing);
            }
        }
        member.place = [thing.x.get(), thing.y.get()];
    }

    /// Holds a target in its first frame, so that it runs no action, and at its speed.
    fn drive(&self, thing: &mobj_t) {
        let frame = either::kind(thing.type_.get()).1;
        thing.state.set(Some(frame));
        thing.sprite.set(frame.sprite.get());
        thing.frame.set(frame.frame.get());
        thing.tics.set(-1);
        thing.movecount.set(0);
        // The table's sines are those at the middles of its steps. Without their last bits, a right angle has 0.
        let fine = (thing.angle.get() as u32 >> 19) as usize;
        for (momentum, sine) in [(&thing.momx, finesine[fine + 2048]), (&thing.momy, finesine[fine])] {
            momentum.set(sine / 32 * 32 * i32::from(self.speed));
        }
    }
}

/// Every bit of the result depends on every bit of `value`.
fn mixed(value: u32) -> u32 {
    xxhash_rust::xxh3::xxh3_64(&value.to_le_bytes()) as u32
}

fn equip(player: &'static player_t, inventory: &Inventory) {
    let has = |names: &[String], name: &str| i32::from(names.iter().any(|it| it == name));
    for (owned, name) in player.weaponowned.iter().zip(WEAPONS) {
        owned.set(has(&inventory.weapons, name) | i32::from(name == WEAPONS[wp_fist as usize]));
    }
    for (card, name) in player.cards.iter().zip(KEYS) {
        card.set(card.get() | has(&inventory.keys, name));
    }
    for ((held, most), rounds) in player.ammo.iter().zip(&player.maxammo).zip(inventory.ammo()) {
        held.set(rounds.into());
        most.set(most.get().max(rounds.into()));
    }
    player.health.set(inventory.health.into());
    player.mo.get().inspect(|body| body.health.set(inventory.health.into()));
    player.armorpoints.set(inventory.armor.into());
    player.armortype.set(i32::from(inventory.armor > 0) + i32::from(inventory.armor > 100));
    let first = inventory.weapons.first().and_then(|first| WEAPONS.iter().position(|name| name == first));
    player.readyweapon.set(first.map_or(wp_fist, |number| number as i32));
    either::bring_up_weapon(player);
    player.psprites[0].sy.set(WEAPON_TOP);
    // Or a launcher would wait for the button to be let go first.
    player.attackdown.set(0);
}
