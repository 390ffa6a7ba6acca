//! The sectors, lines and sides that differ from the baked map, and the switches that will pop back.

use super::sizes::SWITCH_TICS;
use crate::ffi::*;
use crate::level::{Map, changes};
use crate::state::coder::{Coder, Result, require};

pub fn code<C: Coder>(c: &mut C, map: &Map) -> Result {
    c.part("sectors");
    let changed = if C::READS { Vec::new() } else { changed_sectors(map) };
    c.sparse(&changed, map.sectors.len() as u32, |c, number| sector(c, map, number as usize))?;

    c.part("lines");
    c.sparse(&changes::differing(), changes::places(), |c, place| {
        let field = changes::note(place).field;
        if (place as usize) < all_lines().len() {
            // A line's special can only be used up.
            field.set(0);
        } else {
            field.set(texture(c, field.get().into())? as i16);
        }
        Ok(())
    })?;

    let pressed: Vec<u32> =
        (0..).zip(&buttonlist).filter(|(_, it)| it.btimer.get() != 0).map(|(at, _)| at).collect();
    c.sparse(&pressed, MAXBUTTONS as u32, |c, slot| button(c, &buttonlist[slot as usize]))
}

fn changed_sectors(map: &Map) -> Vec<u32> {
    let differs = |now: &sector_t, baked: &sector_t, is_lit: bool| {
        (now.floorheight != baked.floorheight)
            | (now.ceilingheight != baked.ceilingheight)
            | (now.floorpic != baked.floorpic)
            | (now.special != baked.special)
            | (now.lightlevel != baked.lightlevel) & !is_lit
    };
    let mut changed = Vec::new();
    for (number, (now, baked)) in all_sectors().iter().zip(&map.sectors).enumerate() {
        let ([heights, rest], [baked_heights, baked_rest]) = (now.surfaces(), baked.surfaces());
        if (heights ^ baked_heights) | (rest ^ baked_rest) != 0 && differs(now, baked, map.is_lit[number]) {
            changed.push(number as u32);
        }
    }
    changed
}

fn sector(c: &mut impl Coder, map: &Map, number: usize) -> Result {
    let (now, baked) = (&all_sectors()[number], &map.sectors[number]);
    c.fixed(&now.floorheight, baked.floorheight.get());
    c.fixed(&now.ceilingheight, baked.ceilingheight.get());
    if !c.flag(now.floorpic == baked.floorpic) {
        flat(c, &now.floorpic)?;
    }
    c.short(&now.special, baked.special.get());
    // The level of a flickering light goes with that light.
    if !map.is_lit[number] {
        c.short(&now.lightlevel, baked.lightlevel.get());
    }
    Ok(())
}

pub fn flat(c: &mut impl Coder, field: &Short) -> Result {
    field.set(c.index(field.get() as usize, numflats.get() as usize, "there is no such flat")? as i16);
    Ok(())
}

fn texture(c: &mut impl Coder, texture: i32) -> Result<i32> {
    Ok(c.index(texture as usize, numtextures.get() as usize, "there is no such texture")? as i32)
}

fn button(c: &mut impl Coder, button: &button_t) -> Result {
    let number = button.line.get().map_or(0, |line| line.number.get() as usize);
    let line = &all_lines()[c.index(number, all_lines().len(), "a switch is on no line")?];
    button.line.set(Some(line));
    button.soundorg.set(line.frontsector.get().map(|sector| &sector.soundorg));
    changes::ed_side_changes(line.sidenum[0].get().into());
    c.choice(&button.where_, 3, "a switch is on no part of its wall")?;
    button.btexture.set(texture(c, button.btexture.get())?);
    c.choice(&button.btimer, SWITCH_TICS + 1, "a switch stays in too long")?;
    require(button.btimer.get() != 0, "a switch has already popped back")
}
