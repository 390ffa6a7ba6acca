//! What no observation shows of a level, for tests that compare it with another engine's.

use std::collections::BTreeSet;

use crate::Engine;
use crate::ffi::*;

/// A sector's floor and ceiling.
pub struct Flats {
    pub pictures: [i16; 2],
    /// The floor's x and y, then the ceiling's.
    pub offsets: [i32; 4],
}

/// A side's top, middle and bottom.
pub struct Wall {
    pub pictures: [i16; 3],
    pub offsets: [i32; 2],
}

pub struct Scenery {
    pub flats: Vec<Flats>,
    pub walls: Vec<Wall>,
    /// Of the lines.
    pub specials: Vec<i16>,
}

impl Engine {
    /// As a frame would show it after the last step, which must have left a level under later rules.
    pub fn scenery(&self) -> Scenery {
        crate::seam::animate(self.game.map.expect("the game is in a level"));
        let flats =
            crate::seam::world().expect("later rules are in force").sectors().iter().map(|sector| Flats {
                pictures: [sector.floor_flat.get(), sector.ceiling_flat.get()],
                offsets: sector.flat_offsets.each_ref().map(|offset| offset.get().0),
            });
        let walls = all_sides().iter().map(|side| Wall {
            pictures: [&side.toptexture, &side.midtexture, &side.bottomtexture].map(Short::get),
            offsets: [side.textureoffset.get(), side.rowoffset.get()],
        });
        let specials = all_lines().iter().map(|line| line.special.get()).collect();
        Scenery { flats: flats.collect(), walls: walls.collect(), specials }
    }

    /// For each block of the level: how many lines it lists, and a sum of them that tells their order.
    pub fn blocks(&self) -> Vec<[i32; 2]> {
        let blockmap = &crate::seam::world().expect("later rules are in force").map().blockmap;
        let digest = |&start: &i32| {
            let list = blockmap.lists[start as usize..].iter().take_while(|&&line| line != u16::MAX);
            list.fold([0, 0], |[count, sum]: [i32; 2], &line| {
                [count + 1, sum.wrapping_mul(31).wrapping_add(line.into())]
            })
        };
        blockmap.starts.iter().map(digest).collect()
    }

    /// The types of line that have had an effect in any game so far, the last of which was under later rules.
    pub fn lines_that_worked(&self) -> BTreeSet<i16> {
        crate::seam::world().expect("later rules are in force").specials.worked.borrow().clone()
    }
}
