//! Explosions.

use crate::geometry::Bounds;
use crate::kind;
use crate::physics::Blast;
use crate::tables::{Action, ThingAction};
use crate::thing::{Thing, flag, flag2};
use crate::units::{Fixed, quotient};
use crate::world::World;

/// A blast's way through the things around it.
struct Sweep<Blocks> {
    blocks: Blocks,
    last: Option<&'static Thing>,
    /// The thing that this blast is the first frame of the death of.
    dying: Option<&'static Thing>,
}

impl<Blocks: Iterator<Item = (i32, i32)>> Sweep<Blocks> {
    fn next(&mut self, w: &World) -> Option<&'static Thing> {
        let blockmap = &w.map().blockmap;
        self.last = self.last.and_then(|last| last.next_in_block.get());
        while w.spend(1) {
            if self.last.is_some() {
                return self.last;
            }
            let (column, row) = self.blocks.next()?;
            self.last = blockmap.index(column, row).and_then(|block| blockmap.things[block].get());
        }
        None
    }
}

impl World {
    /// The blast that a thing makes by this action, if it is one that only explodes.
    pub(crate) fn blast_of(
        &self,
        spot: &'static Thing,
        action: ThingAction,
        args: &[i32; 8],
    ) -> Option<Blast> {
        let (damage, reach) = match action {
            ThingAction::Explode => (128, 128),
            ThingAction::Detonate if self.is_mbf() => (spot.info().damage, spot.info().damage),
            ThingAction::RadiusDamage if self.is_mbf21() => (args[0], args[1]),
            _ => return None,
        };
        Some(Blast { spot, source: spot.target.get(), damage, reach })
    }

    fn start_blast(
        &self,
        blast: Blast,
        dying: Option<&'static Thing>,
    ) -> Sweep<impl Iterator<Item = (i32, i32)> + use<>> {
        self.blast.set(Some(blast));
        let (map, area) =
            (self.map(), Bounds::around(blast.spot.x.get(), blast.spot.y.get(), Fixed::units(blast.reach)));
        // Row by row, unlike other searches.
        let columns = map.block_x(area.left)..=map.block_x(area.right);
        let rows = map.block_y(area.bottom)..=map.block_y(area.top);
        Sweep {
            blocks: rows.flat_map(move |row| columns.clone().map(move |column| (column, row))),
            last: None,
            dying,
        }
    }

    /// Hurts all that can see the blast. A victim whose death begins with a blast sets that off in the middle of this
    /// one. Such a chain can be thousands long, so it is kept in a list, and not on the stack.
    pub(crate) fn explode(&self, blast: Blast) {
        let mut sweeps = vec![self.start_blast(blast, None)];
        while let Some(sweep) = sweeps.last_mut() {
            let Some((thing, blast)) = sweep.next(self).zip(self.blast.get()) else {
                sweeps.pop().and_then(|sweep| sweep.dying).inspect(|thing| self.finish_death(thing));
                continue;
            };
            let death = self
                .harm_of(&blast, thing)
                .and_then(|harm| self.wound(thing, Some(blast.spot), blast.source, harm));
            let Some(frame) = death.map(|number| self.frame(number)) else { continue };
            let next = match frame.action {
                Action::Thing(action) if frame.number != 0 && frame.tics > 0 => {
                    self.blast_of(thing, action, &frame.args)
                }
                _ => None,
            };
            if let Some(next) = next {
                thing.show(frame);
                thing.tics.set(self.duration(frame));
                sweeps.push(self.start_blast(next, Some(thing)));
            } else {
                self.set_frame(thing, frame.number);
                self.finish_death(thing);
            }
        }
    }

    fn harm_of(&self, &Blast { spot, source, damage, reach }: &Blast, thing: &Thing) -> Option<i32> {
        let group = thing.info().splash_group;
        // A grenade hurts even the bosses, but a cyberdemon's does not hurt its kind.
        let is_immune = if spot.has(flag::BOUNCES) {
            thing.is(kind::CYBERDEMON) && source.is_some_and(|source| source.is(kind::CYBERDEMON))
        } else {
            thing.has2(flag2::NO_RADIUS_DAMAGE | flag2::BOSS) && !spot.has2(flag2::FORCE_RADIUS_DAMAGE)
        };
        let is_of_its_group = group.is_some() && group == spot.info().splash_group;
        if !thing.has(flag::SHOOTABLE | flag::BOUNCES) || is_immune || is_of_its_group {
            return None;
        }
        let apart = (thing.x.get() - spot.x.get()).abs().max((thing.y.get() - spot.y.get()).abs());
        let distance = (apart - thing.radius.get()).whole().max(0);
        (distance < reach && self.sight(thing, spot)).then(|| {
            let left = reach - distance;
            if damage == reach { left } else { quotient(damage.wrapping_mul(left), reach).wrapping_add(1) }
        })
    }
}
