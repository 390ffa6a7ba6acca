//! The sectors, lines and sides that differ from the baked map.

use later::World;
use later::specials::is_lit;

use crate::ffi::*;
use crate::level::{Map, changes};
use crate::seam::Prepared;
use crate::state::coder::{Coder, Result};

pub fn code<C: Coder>(c: &mut C, w: &World, map: &Map, prepared: &Prepared) -> Result {
    c.part("sectors");
    // The level of a flickering light goes with that light.
    let has_own_light = |number: usize| !is_lit(w, &w.sectors()[number]);
    let differs = |&number: &u32| {
        let (number, now, baked) =
            (number as usize, &all_sectors()[number as usize], &map.sectors[number as usize]);
        (now.floorheight != baked.floorheight)
            | (now.ceilingheight != baked.ceilingheight)
            | (now.floorpic != baked.floorpic)
            | (now.ceilingpic != baked.ceilingpic)
            | (now.special.get() != prepared.specials[number])
            || (now.lightlevel != baked.lightlevel && has_own_light(number))
    };
    let count = map.sectors.len() as u32;
    let changed = if C::READS { Vec::new() } else { (0..count).filter(differs).collect() };
    c.sparse(&changed, count, |c, number| {
        let (number, now, baked) =
            (number as usize, &all_sectors()[number as usize], &map.sectors[number as usize]);
        c.fixed(&now.floorheight, baked.floorheight.get());
        c.fixed(&now.ceilingheight, baked.ceilingheight.get());
        for (flat, usual) in [(&now.floorpic, &baked.floorpic), (&now.ceilingpic, &baked.ceilingpic)] {
            if !c.flag(flat == usual) {
                flat.set(
                    c.index(flat.get() as usize, numflats.get() as usize, "there is no such flat")? as i16
                );
            }
        }
        c.short(&now.special, prepared.specials[number]);
        if has_own_light(number) {
            c.short(&now.lightlevel, baked.lightlevel.get());
        }
        Ok(())
    })?;

    c.part("lines");
    c.sparse(&changes::differing(), changes::places(), |c, place| {
        let changes::Change { field, original, .. } = changes::note(place);
        field.set(if (place as usize) >= all_lines().len() {
            c.index(field.get() as usize, numtextures.get() as usize, "there is no such texture")? as i16
        } else if c.flag(field.get() == 0) {
            0
        } else {
            // Generalised stairs change their line's direction.
            original ^ c.number((field.get() ^ original) as u16 as u32, 9) as i16
        });
        Ok(())
    })
}
