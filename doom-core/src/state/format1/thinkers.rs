//! The list of thinkers, in order, and then the removed things that something still refers to.
//!
//! The list begins as the map's THINGS records and lights, and only loses entries or gains them at its
//! end. So a thing that a record spawned is known by how many records were skipped to reach it.

use model::Error;

use super::references::{self, Things};
use super::thing::{self, Near};
use super::{idle, movers};
use crate::MAX_THINKERS;
use crate::ffi::*;
use crate::level::{Map, Record, Spawning, links};
use crate::platform::zone;
use crate::state::coder::{Coder, Damage, Result, require};

/// What comes next. The code for each is its place in this list, in unary.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Idle,
    Stirred,
    MapLight,
    /// The thing of the next record is gone. Another entry follows.
    Skip,
    OtherThing,
    Door,
    Floor,
    Lift,
    Ceiling,
    Strobe,
}

impl Entry {
    #[inline(always)]
    fn code(self, c: &mut impl Coder) -> Self {
        use Entry::*;
        const ALL: [Entry; 10] =
            [Idle, Stirred, MapLight, Skip, OtherThing, Door, Floor, Lift, Ceiling, Strobe];
        // A branch, so that the commonest entry's fields need not wait for its length.
        if c.flag(self == Idle) {
            return Idle;
        }
        ALL[1 + c.unary((self as u32).saturating_sub(1), ALL.len() as u32 - 2) as usize]
    }
}

struct List<'a> {
    map: &'a Map,
    spawning: Spawning,
    /// The records not yet reached, of those that spawn a thing in this game.
    records: &'a [&'a Record],
    lights: &'a [lightflash_t],
    near: Near,
    things: Things,
    /// Those that have been linked since the level began.
    relinked: Vec<&'static mobj_t>,
}

pub fn code<C: Coder>(c: &mut C, map: &Map) -> std::result::Result<Things, Error> {
    let spawning = Spawning::now();
    let records = spawning.among(&map.records);
    let mut list = List {
        map,
        spawning,
        records: &records,
        lights: &map.lights,
        near: Near::default(),
        things: Things::default(),
        relinked: Vec::new(),
    };
    let too_many = |count| {
        Error::TooLarge(format!("the level has {count} things and movers; the limit is {MAX_THINKERS}"))
    };

    c.part("level");
    let live = |slots: &[mobj_t]| slots.iter().filter(|slot| !slot.is_removed()).count() as u32;
    let count = c.number(zone::slots().map(live).sum(), 9) as usize;
    if count > MAX_THINKERS {
        return Err(too_many(count));
    }
    list.things.all.reserve(count + 8);
    list.things.stirred.reserve(count.min(256));
    list.relinked.reserve(count.min(256));
    if C::READS {
        zone::first_slots(count).try_for_each(|slots| list.read_all(c, slots))?;
    } else {
        zone::slots().try_for_each(|slots| list.write_all(c, slots))?;
    }
    require(list.lights.is_empty(), "one of the map's lights is missing")?;
    list.link_order(c)?;

    let live = list.things.all.len();
    if !C::READS {
        references::add_removed(&mut list.things);
    }
    let removed = c.number((list.things.all.len() - live) as u32, 1) as usize;
    if removed > MAX_THINKERS - count {
        return Err(too_many(count.saturating_add(removed)));
    }
    for number in live..live + removed {
        if C::READS {
            let thing = zone::slot();
            thing.thinker.function.set(REMOVED);
            list.things.add(thing);
        }
        c.part("removed things");
        list.stirred(c, list.things.all[number], None)?;
    }
    Ok(list.things)
}

impl<'a> List<'a> {
    #[inline(always)]
    fn next_record(&mut self) -> Result<&'a Record> {
        let record = self.records.split_off_first().copied();
        record.ok_or(Damage("it has more of the map's things than the map does"))
    }

    /// Its loop holds only the commonest case, so that it fits in the host's registers.
    #[inline(never)]
    fn write_all(&mut self, c: &mut impl Coder, slots: &'static [mobj_t]) -> Result {
        for slot in slots {
            let Some(thing) = slot.thinker.as_thing() else {
                Thinker::of(&slot.thinker).map_or(Ok(()), |mover| self.write_mover(c, mover))?;
                continue;
            };
            self.things.add_expected(thing);
            if !self.records.first().is_some_and(|next| is_from(next, thing)) && !self.skip_to(c, thing) {
                Entry::OtherThing.code(c);
                self.stirred(c, thing, None)?;
                continue;
            }
            let record = self.next_record()?;
            if let Some(step) = idle::step(thing, record) {
                Entry::Idle.code(c);
                idle::code(c, thing, record, step)?;
            } else {
                Entry::Stirred.code(c);
                self.stirred(c, thing, Some(record))?;
            }
        }
        Ok(())
    }

    /// Makes the record that a thing came from the next, if the list has yet to reach it.
    #[inline(never)]
    fn skip_to(&mut self, c: &mut impl Coder, thing: &mobj_t) -> bool {
        let number = thing.spawnpoint.record.get();
        let own = self.map.records.get(usize::from(number).wrapping_sub(1));
        if !own.is_some_and(|own| self.spawning.includes(own) && is_from(own, thing)) {
            return false;
        }
        while let [next, rest @ ..] = self.records
            && next.point.record.get() < number
        {
            self.records = rest;
            Entry::Skip.code(c);
        }
        self.records.first().is_some_and(|next| is_from(next, thing))
    }

    #[inline(never)]
    fn write_mover(&mut self, c: &mut impl Coder, thinker: Thinker) -> Result {
        let entry = match thinker {
            Thinker::Door(_) => Entry::Door,
            Thinker::Floor(_) => Entry::Floor,
            Thinker::Lift(_) => Entry::Lift,
            Thinker::Ceiling(_) => Entry::Ceiling,
            // Lights are never removed, so the map's own come before any that a line has started.
            _ if self.lights.split_off_first().is_some() => Entry::MapLight,
            _ => Entry::Strobe,
        };
        entry.code(c);
        mover(c, entry, thinker)
    }

    /// As lean as `write_all`.
    #[inline(never)]
    fn read_all(&mut self, c: &mut impl Coder, slots: &'static [mobj_t]) -> Result {
        for slot in slots {
            let mut entry = Entry::Idle.code(c);
            while entry == Entry::Skip {
                self.next_record()?;
                entry = Entry::Idle.code(c);
            }
            if entry == Entry::Idle {
                let thing: &mobj_t = Thinks::in_slot(slot);
                thing.thinker.append();
                self.things.add_expected(thing);
                c.part("idle things");
                idle::code(c, thing, self.next_record()?, 0)?;
            } else {
                self.read(c, entry, slot)?;
            }
        }
        Ok(())
    }

    /// Any but an idle thing.
    #[inline(never)]
    fn read(&mut self, c: &mut impl Coder, entry: Entry, slot: &'static mobj_t) -> Result {
        let thinker = match entry {
            Entry::Door => Thinker::Door(Thinks::in_slot(slot)),
            Entry::Floor => Thinker::Floor(Thinks::in_slot(slot)),
            Entry::Lift => Thinker::Lift(Thinks::in_slot(slot)),
            Entry::Ceiling => Thinker::Ceiling(Thinks::in_slot(slot)),
            Entry::Strobe => {
                require(self.lights.is_empty(), "a started light comes before the map's own")?;
                Thinker::Strobe(Thinks::in_slot(slot))
            }
            Entry::MapLight => {
                slot.thinker
                    .as_light()
                    .assign(self.lights.split_off_first().ok_or(Damage("it has more lights than the map"))?);
                Thinker::of(&slot.thinker).ok_or(Damage("a light is no light"))?
            }
            Entry::Idle | Entry::Stirred | Entry::OtherThing | Entry::Skip => {
                Thinker::Thing(Thinks::in_slot(slot))
            }
        };
        slot.thinker.append();
        let Thinker::Thing(thing) = thinker else { return mover(c, entry, thinker) };
        self.things.add_expected(thing);
        let record = (entry != Entry::OtherThing).then(|| self.next_record()).transpose()?;
        c.part(if record.is_some() { "stirred things" } else { "spawned things" });
        self.stirred(c, thing, record)
    }

    #[inline(never)]
    fn stirred(&mut self, c: &mut impl Coder, thing: &'static mobj_t, record: Option<&Record>) -> Result {
        self.things.stirred.push(thing);
        if thing::full(c, thing, record, self.map, &mut self.near)? {
            self.relinked.push(thing);
        }
        Ok(())
    }

    /// The order in which the things that have moved were last linked, each as a place in `relinked`.
    #[inline(never)]
    fn link_order<C: Coder>(&mut self, c: &mut C) -> Result {
        c.part("link order");
        // By the time at which each was linked, its place.
        let mut places = vec![0; if C::READS { 0 } else { links::number_in_order() }];
        if !C::READS {
            for (place, thing) in self.relinked.iter().enumerate() {
                places[thing.linked_at.get() as usize - 1] = place;
            }
        }
        for time in 0..self.relinked.len() {
            let place =
                c.index(places.get(time).copied().unwrap_or(0), self.relinked.len(), "a link leads nowhere")?;
            if C::READS {
                require(self.relinked[place].linked_at.get() == 0, "a thing is linked twice")?;
                links::link_last(self.relinked[place]);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn is_from(record: &Record, thing: &mobj_t) -> bool {
    (thing.spawnpoint.record == record.point.record) & (thing.type_.get() == i32::from(record.kind))
}

#[inline(never)]
fn mover(c: &mut impl Coder, entry: Entry, thinker: Thinker) -> Result {
    c.part(if thinker.light().is_some() || entry == Entry::Strobe { "lights" } else { "movers" });
    match thinker {
        Thinker::Door(door) => movers::door(c, door),
        Thinker::Floor(floor) => movers::floor(c, floor),
        Thinker::Lift(lift) => movers::lift(c, lift),
        Thinker::Ceiling(ceiling) => movers::ceiling(c, ceiling),
        Thinker::Strobe(strobe) if entry == Entry::Strobe => movers::strobe(c, strobe),
        light => movers::map_light(c, light),
    }
}
