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
        ALL[c.unary(self as u32, ALL.len() as u32 - 1) as usize]
    }
}

struct List<'a> {
    map: &'a Map,
    spawning: Spawning,
    /// The records not yet reached.
    records: &'a [Record],
    lights: &'a [lightflash_t],
    near: Near,
    things: Things,
    /// Those that have been linked since the level began.
    relinked: Vec<&'static mobj_t>,
}

pub fn code<C: Coder>(c: &mut C, map: &Map) -> std::result::Result<Things, Error> {
    let mut list = List {
        map,
        spawning: Spawning::now(),
        records: &map.records,
        lights: &map.lights,
        near: Near::default(),
        things: Things::default(),
        relinked: Vec::new(),
    };
    let too_many = |count| {
        Error::TooLarge(format!("the level has {count} things and movers; the limit is {MAX_THINKERS}"))
    };

    c.part("level");
    let count = c.number(if C::READS { 0 } else { live_thinkers().count() as u32 }, 9) as usize;
    if count > MAX_THINKERS {
        return Err(too_many(count));
    }
    list.things.all.reserve(count + 8);
    list.things.stirred.reserve(count.min(256));
    if C::READS {
        zone::expect(count);
        list.read_all(c, count)?;
    } else {
        list.write_all(c)?;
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
    /// The next record that spawns a thing in this game.
    #[inline(always)]
    fn upcoming_record(&mut self) -> Option<&'a Record> {
        while !self.spawning.includes(self.records.first()?) {
            self.records.split_off_first();
        }
        self.records.first()
    }

    /// Takes it.
    #[inline(always)]
    fn next_record(&mut self) -> Result<&'a Record> {
        self.upcoming_record();
        self.records.split_off_first().ok_or(Damage("it has more of the map's things than the map does"))
    }

    /// The record that a thing came from, if the list has yet to reach it.
    #[inline(always)]
    fn record_ahead(&self, thing: &mobj_t) -> Option<&'a Record> {
        let passed = self.map.records.len() - self.records.len();
        let record = self.records.get(usize::from(thing.spawnpoint.record.get()).wrapping_sub(passed + 1))?;
        (self.spawning.includes(record) && i32::from(record.kind) == thing.type_.get()).then_some(record)
    }

    /// Its loop holds only the commonest case, so that it fits in the host's registers.
    #[inline(never)]
    fn write_all(&mut self, c: &mut impl Coder) -> Result {
        for header in live_thinkers() {
            if let Some(thing) = header.as_thing()
                && let Some(record) = self.upcoming_record()
                && thing.spawnpoint.record == record.point.record
                && let Some(step) = idle::step(thing, record)
            {
                self.records.split_off_first();
                self.things.add(thing);
                Entry::Idle.code(c);
                idle::code(c, thing, record, step)?;
            } else if let Some(thinker) = Thinker::of(header) {
                self.write(c, thinker)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn write(&mut self, c: &mut impl Coder, thinker: Thinker) -> Result {
        let entry = match thinker {
            Thinker::Thing(thing) => {
                self.things.add(thing);
                let Some(record) = self.record_ahead(thing) else {
                    Entry::OtherThing.code(c);
                    return self.stirred(c, thing, None);
                };
                while !same(Some(self.next_record()?), Some(record)) {
                    Entry::Skip.code(c);
                }
                if let Some(step) = idle::step(thing, record) {
                    Entry::Idle.code(c);
                    return idle::code(c, thing, record, step);
                }
                Entry::Stirred.code(c);
                return self.stirred(c, thing, Some(record));
            }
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
    fn read_all(&mut self, c: &mut impl Coder, count: usize) -> Result {
        for _ in 0..count {
            let mut entry = Entry::Idle.code(c);
            while entry == Entry::Skip {
                self.next_record()?;
                entry = Entry::Idle.code(c);
            }
            if entry == Entry::Idle {
                let thing: &mobj_t = Thinks::in_slot(zone::slot());
                thing.thinker.append();
                self.things.add(thing);
                c.part("idle things");
                idle::code(c, thing, self.next_record()?, 0)?;
            } else {
                self.read(c, entry)?;
            }
        }
        Ok(())
    }

    /// Any but an idle thing.
    #[inline(never)]
    fn read(&mut self, c: &mut impl Coder, entry: Entry) -> Result {
        let slot = zone::slot();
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
        self.things.add(thing);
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
