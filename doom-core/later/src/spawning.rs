//! Making things, and removing them.

use model::{SEATS, TIC_RATE};

use crate::level::ITEM_QUEUE;
use crate::map::Record;
use crate::random::Draw;
use crate::tables::Kind;
use crate::thing::{ON_CEILING, ON_FLOOR, Thing, flag};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::{Thinker, World};
use crate::{kind, sfx};

/// The bits of a record's `options`, above those of the three skills.
mod option {
    pub const AMBUSH: i16 = 8;
    pub const NOT_ALONE: i16 = 16;
    pub const NOT_DEATHMATCH: i16 = 32;
    pub const NOT_COOP: i16 = 64;
    pub const FRIEND: i16 = 128;
    /// Old editors set this bit together with all the others that they did not know.
    pub const RESERVED: i16 = 256;
}

impl World {
    /// A thing of a kind under these rules, in no list, and with no number drawn for it.
    #[inline(always)]
    pub fn conceive(
        &self,
        info: &'static Kind,
        at: [Fixed; 2],
        subsector: &'static crate::map::Subsector,
    ) -> &'static Thing {
        let frame = self.frame(info.spawn_frame);
        let thing = self.host.keep(Thing::new(info, frame, at, subsector));
        thing.flags.set(self.flags_of(info));
        thing.tics.set(self.duration(frame));
        thing.reaction_time.set(self.reaction_time_of(info));
        thing
    }

    /// A point at the map's origin, which stands in for the target that some actions expect and do not find.
    pub(crate) fn nothing_at_origin(&self) -> Thing {
        let point =
            Thing::new(&self.tables.kinds[0], self.frame(0), [Fixed::ZERO; 2], &self.map().subsectors[0]);
        point.z.set(Fixed::ZERO);
        point.height.set(Fixed::ZERO);
        point.flags.set(0);
        point
    }

    /// Those that a thing of this kind is spawned with.
    #[inline]
    pub fn flags_of(&self, info: &Kind) -> u32 {
        match self.is_mbf() {
            true if info.number == kind::PLAYER => info.flags | flag::FRIEND,
            true => info.flags,
            false => info.flags & !(flag::BOUNCES | flag::FRIEND | flag::TOUCHY),
        }
    }

    #[inline]
    pub fn reaction_time_of(&self, info: &Kind) -> i32 {
        if self.is_nightmare() { 0 } else { info.reaction_time }
    }

    /// `z` may be [`ON_FLOOR`] or [`ON_CEILING`]. A kind that the tables lack makes a puff.
    pub fn spawn(&self, x: Fixed, y: Fixed, z: Fixed, kind: i32) -> &'static Thing {
        let info = self.tables.kind(kind).unwrap_or(&self.tables.kinds[kind::PUFF as usize]);
        let thing = self.conceive(info, [x, y], self.subsector_at(x, y));
        thing.last_look.set(self.random(Draw::LastLook) % SEATS as i32);
        self.spend(20);
        self.link(thing);
        match z {
            ON_FLOOR => {}
            ON_CEILING => thing.z.set(thing.ceiling_z.get() - thing.height.get()),
            _ => thing.z.set(z),
        }
        self.thinkers.borrow_mut().push(Thinker::Thing(thing));
        self.update_team(thing);
        thing
    }

    pub fn remove(&self, thing: &'static Thing) {
        if thing.is_removed() {
            return;
        }
        let is_placed_item = thing.has(flag::SPECIAL) && !thing.has(flag::DROPPED) && thing.record.get() != 0;
        let is_unique = thing.is(kind::INVULNERABILITY) || thing.is(kind::INVISIBILITY);
        if self.game.deathmatch.get() == 2 && is_placed_item && !is_unique {
            let mut taken = self.lasting.taken_items.borrow_mut();
            taken.push_back((thing.record.get(), self.game.level_time.get()));
            if taken.len() > ITEM_QUEUE {
                taken.pop_front();
            }
        }
        self.unlink(thing);
        self.enrol(thing, None);
        thing.mark_removed();
        if self.is_mbf() {
            [&thing.target, &thing.tracer, &thing.last_enemy].into_iter().for_each(|link| link.set(None));
        }
    }

    pub fn record_of(&self, number: u16) -> Option<&'static Record> {
        self.map().records.get(usize::from(number).checked_sub(1)?)
    }

    #[inline]
    fn options_of(&self, record: &Record) -> i16 {
        if self.is_mbf() && record.options & option::RESERVED != 0 {
            record.options & 31
        } else {
            record.options
        }
    }

    /// The kind of thing that a record spawns in this game. Starts spawn none by this.
    #[inline]
    pub fn kind_in_play(&self, record: &Record) -> Option<&'static Kind> {
        let info = &self.tables.kinds[record.kind?];
        let barred = match (self.is_netgame(), self.is_deathmatch()) {
            (false, _) => option::NOT_ALONE,
            (true, true) => option::NOT_DEATHMATCH,
            (true, false) => option::NOT_COOP,
        };
        let skill = 1 << (self.game.skill.get() - 1).clamp(0, 2);
        let is_monster = info.flags & flag::COUNT_KILL != 0 || info.number == kind::LOST_SOUL;
        let is_left_out = (self.is_deathmatch() && info.flags & flag::NOT_DEATHMATCH != 0)
            || (is_monster && self.game.no_monsters.get() != 0);
        (self.options_of(record) & (skill | barred) == skill && !is_left_out).then_some(info)
    }

    /// The flags that a record adds to its thing's.
    #[inline]
    pub fn flags_from(&self, record: &Record) -> u32 {
        let options = self.options_of(record);
        let is_friend = self.is_mbf() && options & option::FRIEND != 0;
        (if is_friend { flag::FRIEND } else { 0 })
            | if options & option::AMBUSH != 0 { flag::AMBUSH } else { 0 }
    }

    fn spawn_at_record(&self, record: Option<&Record>, [x, y]: [Fixed; 2], info: &Kind) -> &'static Thing {
        let thing = self.spawn(
            x,
            y,
            if info.flags & flag::SPAWN_CEILING != 0 { ON_CEILING } else { ON_FLOOR },
            info.number,
        );
        if let Some(record) = record {
            thing.record.set(record.number);
            thing.angle.set(Angle::of_map_degrees(record.degrees));
        }
        thing
    }

    fn spawn_map_thing(&self, record: &Record, info: &Kind, flags: u32) {
        let thing = self.spawn_at_record(Some(record), record.position(), info);
        if thing.tics.get() > 0 {
            thing.tics.set(1 + self.random(Draw::SpawnThing) % thing.tics.get());
        }
        thing.set_flags(self.flags_from(record) | flags);
        self.update_team(thing);
        self.count_in_totals(thing);
    }

    pub fn count_in_totals(&self, thing: &Thing) {
        self.game.total_kills.add((thing.has(flag::COUNT_KILL) && !thing.has(flag::FRIEND)).into());
        self.game.total_items.add(thing.has(flag::COUNT_ITEM).into());
    }

    pub(crate) fn spawn_map_things(&self) {
        let helpers = if self.is_netgame() { 0 } else { usize::from(self.rules().player_helpers) };
        let mut has_helper = [false; SEATS];
        for record in self.map().records.iter().take_while(|_| self.spend(1)) {
            let seat = (record.editor_number as usize).wrapping_sub(1);
            if let Some(info) = self.kind_in_play(record) {
                self.spawn_map_thing(record, info, 0);
            } else if (1..=helpers).contains(&seat) && !std::mem::replace(&mut has_helper[seat], true) {
                // The helpers take the other players' starts.
                self.tables
                    .kind(self.tables.helper)
                    .inspect(|info| self.spawn_map_thing(record, info, flag::FRIEND));
            } else if self.game.is_seated.get(seat).is_some_and(|it| it.get() != 0) && !self.is_deathmatch() {
                self.spawn_player(seat, record);
            }
        }
    }

    /// On Nightmare, a corpse comes back where it began. One that the map did not place began at the origin.
    pub(crate) fn respawn_monster(&self, corpse: &'static Thing) {
        let record = self.record_of(corpse.record.get());
        let home = record.map_or([Fixed::ZERO; 2], Record::position);
        let [x, y] =
            if home == [Fixed::ZERO; 2] && !self.rules().comp_respawn { corpse.position() } else { home };
        if !self.check_position(corpse, [x, y]) {
            return;
        }
        for ([x, y], sector) in [(corpse.position(), corpse.sector()), ([x, y], self.sector_at(x, y))] {
            self.sound(self.spawn(x, y, sector.floor.get(), kind::TELEPORT_FOG), sfx::TELEPT);
        }
        let monster = self.spawn_at_record(record, [x, y], corpse.info());
        monster.set_flags(record.map_or(0, |record| self.flags_from(record) & flag::AMBUSH));
        monster.take_side_of(corpse);
        monster.reaction_time.set(18);
        self.remove(corpse);
    }

    /// The item that was taken first comes back after half a minute.
    pub(crate) fn respawn_item(&self) {
        let is_due = |&mut (_, taken): &mut (u16, i32)| {
            self.game.level_time.get().wrapping_sub(taken) >= 30 * TIC_RATE as i32
        };
        let due = self.lasting.taken_items.borrow_mut().pop_front_if(is_due);
        let Some(record) = due.and_then(|(number, _)| self.record_of(number)) else { return };
        let Some(info) = record.kind.map(|kind| &self.tables.kinds[kind]) else { return };
        let [x, y] = record.position();
        self.sound(self.spawn(x, y, self.sector_at(x, y).floor.get(), kind::ITEM_FOG), sfx::ITMBK);
        self.spawn_at_record(Some(record), [x, y], info);
    }
}
