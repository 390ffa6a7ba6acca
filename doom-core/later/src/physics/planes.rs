//! What a moving floor or ceiling does to the things in its sector.

use crate::kind;
use crate::map::Sector;
use crate::random::Draw;
use crate::tables::frame;
use crate::thing::{Thing, flag};
use crate::units::Fixed;
use crate::world::World;

impl World {
    /// Fits the things to a sector's new heights. Returns whether any that can be shot does not fit.
    pub fn change_sector(&self, sector: &'static Sector, crushes: bool) -> bool {
        if self.rules().comp_floors {
            return self.change_sector_by_blocks(sector, crushes);
        }
        sector.contacts().take_while(|_| self.spend(1)).for_each(|contact| contact.is_visited.set(false));
        let (mut is_blocked, mut next) = (false, sector.contacts.get());
        while let Some(contact) = next.filter(|_| self.spend(1)) {
            let (thing, changes) = (contact.thing.get(), self.contact_pool.changes.get());
            if !contact.is_visited.replace(true) && !thing.has(flag::NO_BLOCKMAP) {
                is_blocked |= self.squeeze(thing, crushes);
            }
            // Things may have come or gone, and the latest to come are tried first.
            let is_same = changes == self.contact_pool.changes.get();
            next = if is_same { contact.next_in_sector.get() } else { sector.contacts.get() };
        }
        is_blocked
    }

    /// As vanilla does it: to every thing in the blocks around the sector, whether it touches it or not.
    pub fn change_sector_by_blocks(&self, sector: &Sector, crushes: bool) -> bool {
        let mut is_blocked = false;
        for column in sector.blocks[0].clone() {
            for row in sector.blocks[1].clone() {
                self.things_in_block(column, row, |thing| {
                    is_blocked |= self.squeeze(thing, crushes);
                    true
                });
            }
        }
        is_blocked
    }

    /// Returns whether the thing holds the plane up.
    fn squeeze(&self, thing: &'static Thing, crushes: bool) -> bool {
        if self.fit_height(thing) {
            return false;
        }
        if !thing.is_alive() {
            self.set_frame(thing, frame::GIBS);
            thing.clear_flags(flag::SOLID);
            thing.height.set(Fixed::ZERO);
            thing.radius.set(Fixed::ZERO);
        } else if thing.has(flag::DROPPED) {
            self.remove(thing);
        } else if thing.has(flag::TOUCHY) && (thing.is_armed.get() || thing.is_sentient()) {
            self.damage(thing, None, None, thing.health.get());
        } else if thing.has(flag::SHOOTABLE) {
            if crushes && self.game.level_time.get() & 3 == 0 {
                self.damage(thing, None, None, 10);
                let blood = self.spawn(
                    thing.x.get(),
                    thing.y.get(),
                    thing.z.get() + thing.height.get() / 2,
                    kind::BLOOD,
                );
                blood.set_momentum([(); 2].map(|()| Fixed(self.spread(Draw::Crush) << 12)));
            }
            return true;
        }
        false
    }

    fn fit_height(&self, thing: &'static Thing) -> bool {
        let is_on_floor = thing.z == thing.floor_z;
        self.check_position(thing, thing.position());
        self.take_probed_heights(thing);
        if is_on_floor {
            thing.z.set(thing.floor_z.get());
            thing.upset();
        } else if thing.top() > thing.ceiling_z.get() {
            thing.z.set(thing.ceiling_z.get() - thing.height.get());
        }
        thing.ceiling_z.get() - thing.floor_z.get() >= thing.height.get()
    }
}
