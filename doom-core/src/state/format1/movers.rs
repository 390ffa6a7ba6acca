//! The thinkers that are not things: doors, floors, lifts, ceilings and lights.

use super::map_changes::flat;
use crate::ffi::*;
use crate::state::coder::{Coder, Damage, Result};

/// One of the lights that the map starts with.
pub fn map_light(c: &mut impl Coder, light: Thinker) -> Result {
    let (sector, phase, [dim, bright]) = light.light().ok_or(Damage("a light is no light"))?;
    phase.set(c.signed(phase.get(), 4));
    let level = sector.lightlevel.get().into();
    sector.lightlevel.set(if c.flag(level == bright) { bright } else { c.near(level, dim, 5) } as i16);
    Ok(())
}

/// A strobe that a line started.
pub fn strobe(c: &mut impl Coder, light: &strobe_t) -> Result {
    sector(c, &light.sector)?;
    small(c, [&light.count, &light.minlight, &light.maxlight, &light.darktime, &light.brighttime]);
    Ok(())
}

pub fn door(c: &mut impl Coder, door: &'static vldoor_t) -> Result {
    let sector = moved_sector(c, &door.sector, &door.thinker)?;
    c.fixed(&door.topheight, sector.ceilingheight.get());
    c.fixed(&door.speed, 2 * FRACUNIT);
    c.int(&door.topwait, 150, 8);
    small(c, [&door.type_, &door.direction, &door.topcountdown]);
    Ok(())
}

pub fn floor(c: &mut impl Coder, floor: &'static floormove_t) -> Result {
    let sector = moved_sector(c, &floor.sector, &floor.thinker)?;
    c.fixed(&floor.floordestheight, sector.floorheight.get());
    c.fixed(&floor.speed, FRACUNIT);
    small(c, [&floor.type_, &floor.crush, &floor.direction, &floor.newspecial]);
    flat(c, &floor.texture)
}

pub fn lift<C: Coder>(c: &mut C, lift: &'static plat_t) -> Result {
    let sector = moved_sector(c, &lift.sector, &lift.thinker)?;
    c.fixed(&lift.low, sector.floorheight.get());
    c.fixed(&lift.high, sector.floorheight.get());
    c.fixed(&lift.speed, 4 * FRACUNIT);
    c.int(&lift.wait, 105, 7);
    c.int(&lift.tag, sector.tag.get().into(), 4);
    small(c, [&lift.type_, &lift.crush, &lift.count, &lift.status, &lift.oldstatus]);
    stopped(c, &lift.thinker);
    if C::READS { enlist(&activeplats, lift) } else { Ok(()) }
}

pub fn ceiling<C: Coder>(c: &mut C, ceiling: &'static ceiling_t) -> Result {
    let sector = moved_sector(c, &ceiling.sector, &ceiling.thinker)?;
    c.fixed(&ceiling.bottomheight, sector.floorheight.get());
    c.fixed(&ceiling.topheight, sector.ceilingheight.get());
    c.fixed(&ceiling.speed, FRACUNIT);
    c.int(&ceiling.tag, sector.tag.get().into(), 4);
    small(c, [&ceiling.type_, &ceiling.crush, &ceiling.direction, &ceiling.olddirection]);
    stopped(c, &ceiling.thinker);
    // A ceiling that found the engine's list full can never be stopped or finished.
    let is_listed = c.flag(activeceilings.iter().any(|slot| same(slot.get(), Some(ceiling))));
    if C::READS && is_listed { enlist(&activeceilings, ceiling) } else { Ok(()) }
}

fn small<const N: usize>(c: &mut impl Coder, fields: [&Int; N]) {
    fields.into_iter().for_each(|field| c.int(field, 0, 3));
}

fn stopped(c: &mut impl Coder, mover: &thinker_t) {
    if c.flag(mover.function.get() == STOPPED) {
        mover.function.set(STOPPED);
    }
}

/// Only how full these lists are matters to the engine, not who stands where.
fn enlist<T>(list: &[Ref<T>], mover: &'static T) -> Result {
    let slot = list.iter().find(|slot| slot.get().is_none());
    slot.ok_or(Damage("too many lifts or crushers are moving"))?.set(Some(mover));
    Ok(())
}

fn sector(c: &mut impl Coder, field: &Ref<sector_t>) -> Result<&'static sector_t> {
    let number = field.get().and_then(|sector| position(all_sectors(), sector)).unwrap_or(0);
    let sector =
        &all_sectors()[c.index(number, all_sectors().len(), "a mover's sector is not in the map")?];
    field.set(Some(sector));
    Ok(sector)
}

/// Several movers can work one sector, which names at most one of them as its own.
fn moved_sector(
    c: &mut impl Coder,
    field: &Ref<sector_t>,
    mover: &'static thinker_t,
) -> Result<&'static sector_t> {
    let sector = sector(c, field)?;
    if c.flag(same(sector.specialdata.get(), Some(mover))) {
        sector.specialdata.set(Some(mover));
    }
    Ok(sector)
}
