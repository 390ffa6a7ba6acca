//! The lists of the things in each block, and of the things that touch each sector.

use std::cell::{Cell, RefCell};
use std::iter;

use crate::geometry::Bounds;
use crate::map::{Line, Sector};
use crate::thing::{Contact, Thing, flag};
use crate::units::{Fixed, Link};
use crate::world::World;

const CHUNK: usize = 512;

#[derive(Default)]
pub(crate) struct ContactPool {
    chunks: RefCell<Vec<&'static [Contact]>>,
    used: Cell<usize>,
    /// Chained by `next_of_thing`.
    free: Link<Contact>,
    /// Counts every contact that is made or ended.
    pub changes: Cell<u64>,
    /// Room to work out which sectors a thing touches.
    found: RefCell<Vec<&'static Sector>>,
}

impl ContactPool {
    pub fn reset(&self) {
        self.used.set(0);
        self.free.set(None);
    }

    #[inline]
    fn take(&self, thing: &'static Thing, sector: &'static Sector) -> &'static Contact {
        if let Some(contact) = self.free.get() {
            self.free.set(contact.next_of_thing.get());
            return contact;
        }
        let (at, chunks) = (self.used.replace(self.used.get() + 1), &mut *self.chunks.borrow_mut());
        if at / CHUNK == chunks.len() {
            let blank = || Contact {
                thing: thing.into(),
                sector: sector.into(),
                next_of_thing: None.into(),
                next_in_sector: None.into(),
                previous_in_sector: None.into(),
                is_visited: false.into(),
            };
            chunks.push(Vec::from_iter(iter::repeat_with(blank).take(CHUNK)).leak());
        }
        &chunks[at / CHUNK][at % CHUNK]
    }
}

impl Contact {
    fn leave_sector(&self) {
        let (previous, next) = (self.previous_in_sector.get(), self.next_in_sector.get());
        previous.map_or(&self.sector.get().contacts, |previous| &previous.next_in_sector).set(next);
        next.inspect(|next| next.previous_in_sector.set(previous));
    }

    #[inline]
    fn head_sector(&'static self) {
        let next = self.sector.get().contacts.replace(Some(self));
        next.inspect(|next| next.previous_in_sector.set(Some(self)));
        self.next_in_sector.set(next);
        self.previous_in_sector.set(None);
    }

    /// Makes it the first of its sector's.
    pub fn move_to_front(&'static self) {
        self.leave_sector();
        self.head_sector();
    }
}

impl Sector {
    pub fn contacts(&self) -> impl Iterator<Item = &'static Contact> + use<> {
        iter::successors(self.contacts.get(), |contact| contact.next_in_sector.get())
    }
}

impl World {
    /// The things that touch a sector, the latest to arrive first.
    pub fn touching(&self, sector: &Sector) -> impl Iterator<Item = &'static Thing> {
        sector.contacts().map(|contact| contact.thing.get()).take_while(|_| self.spend(1))
    }

    /// The things whose middles are in a sector, the latest to be spawned first.
    pub fn sector_things(&self, sector: &Sector) -> impl Iterator<Item = &'static Thing> + use<> {
        let is_here = |thing: &&Thing| thing.is_in_sector.get() != 0 && thing.sector() == sector;
        Vec::from_iter(self.search_things().filter(is_here)).into_iter().rev()
    }

    /// Puts a contact first in both its lists.
    #[inline]
    pub fn touch(&self, thing: &'static Thing, sector: &'static Sector) {
        let pool = &self.contact_pool;
        let contact = pool.take(thing, sector);
        contact.thing.set(thing);
        contact.sector.set(sector);
        contact.is_visited.set(false);
        contact.next_of_thing.set(thing.contacts.replace(Some(contact)));
        contact.head_sector();
        pool.changes.set(pool.changes.get() + 1);
    }

    /// Ends a thing's contacts with all sectors but these.
    fn keep_contacts(&self, thing: &Thing, sectors: &[&Sector]) {
        let (pool, mut link) = (&self.contact_pool, &thing.contacts);
        while let Some(contact) = link.get() {
            if sectors.contains(&contact.sector.get()) {
                link = &contact.next_of_thing;
            } else {
                contact.leave_sector();
                link.set(contact.next_of_thing.replace(pool.free.replace(Some(contact))));
                pool.changes.set(pool.changes.get() + 1);
            }
        }
    }

    /// Adds the sectors that an area touches, in the order in which its lines give them, and then `home`.
    pub fn find_sectors(&self, area: Bounds, home: &'static Sector, found: &mut Vec<&'static Sector>) {
        let mut add = |sector: &'static Sector| {
            if self.spend(found.len() as i32 / 4) && !found.contains(&sector) {
                found.push(sector);
            }
        };
        // It marks no line, so that a search in the middle of which a thing is spawned still meets them all.
        let mut visit = |line: &'static Line| {
            if line.cuts(&area) {
                add(line.front);
                line.back.map(&mut add);
            }
            true
        };
        self.map().blocks_of(&area).all(|(column, row)| self.all_lines_in_block(column, row, &mut visit));
        add(home);
    }

    /// A contact that goes on keeps its place in both lists.
    fn renew_contacts(&self, thing: &'static Thing) {
        let area = Bounds::around(thing.x.get(), thing.y.get(), thing.radius.get());
        // Boom does this with the probe. MBF21 gives it its thing back, but not its place.
        self.probe.at.set(thing.position());
        self.probe.area.set(area);
        if !self.is_mbf21() {
            self.probe.thing.set(Some(thing));
        }
        let found = &mut *self.contact_pool.found.borrow_mut();
        found.clear();
        self.find_sectors(area, thing.sector(), found);
        self.keep_contacts(thing, found);
        for &sector in found.iter() {
            if !thing.sectors().any(|touched| touched == sector) {
                self.touch(thing, sector);
            }
        }
    }

    /// The block in which a thing at this place is listed.
    #[inline]
    pub fn block_at(&self, [x, y]: [Fixed; 2]) -> Option<usize> {
        let map = self.map();
        map.blockmap.index(map.block_x(x), map.block_y(y))
    }

    /// Puts a thing that is in no block first in one.
    #[inline]
    pub fn enter_block(&self, thing: &'static Thing, block: usize) {
        let next = self.map().blockmap.things[block].replace(Some(thing));
        next.inspect(|next| next.previous_in_block.set(Some(thing)));
        thing.next_in_block.set(next);
        thing.previous_in_block.set(None);
        thing.block.set(block as i32 + 1);
    }

    /// Leaves the thing's own `next_in_block`, since a search may be passing through it.
    #[inline]
    pub fn leave_block(&self, thing: &Thing) {
        if let Some(first) = self.map().blockmap.things.get((thing.block.replace(0) - 1) as usize) {
            let (previous, next) = (thing.previous_in_block.get(), thing.next_in_block.get());
            previous.map_or(first, |previous| &previous.next_in_block).set(next);
            next.inspect(|next| next.previous_in_block.set(previous));
        }
    }

    /// Moves a thing, with no test and no effect but on the lists.
    pub fn place(&self, thing: &'static Thing, [x, y]: [Fixed; 2]) {
        thing.x.set(x);
        thing.y.set(y);
        thing.set_subsector(self.subsector_at(x, y));
        self.link(thing);
    }

    /// Lists a thing anew, as its place, subsector and flags have it.
    pub(crate) fn link(&self, thing: &'static Thing) {
        thing.linked_at.set(thing.position());
        if thing.is_removed() {
            return;
        }
        self.leave_block(thing);
        thing.is_in_sector.set((!thing.has(flag::NO_SECTOR)).into());
        if thing.has(flag::NO_SECTOR) {
            self.keep_contacts(thing, &[]);
        } else {
            self.renew_contacts(thing);
        }
        if !thing.has(flag::NO_BLOCKMAP) {
            match self.block_at(thing.position()) {
                Some(block) => self.enter_block(thing, block),
                None => thing.next_in_block.set(None),
            }
        }
    }

    pub(crate) fn unlink(&self, thing: &Thing) {
        self.leave_block(thing);
        self.keep_contacts(thing, &[]);
        thing.is_in_sector.set(0);
    }
}
