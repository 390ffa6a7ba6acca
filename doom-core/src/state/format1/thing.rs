//! A thing that is not idle, but for its references: field by field, each against the best guess from those before.

use super::player::frame;
use super::sizes::KINDS;
use crate::ffi::*;
use crate::level::{ANGLE_45, Map, Record, links};
use crate::state::coder::{Coder, Damage, Result};

/// The value of `movedir` after the eight directions.
const NO_DIRECTION: usize = 8;

#[inline(always)]
pub fn resting_height(flags: i32, floor: i32, ceiling: i32, height: i32) -> i32 {
    if flags & MF_SPAWNCEILING != 0 { ceiling.wrapping_sub(height) } else { floor }
}

#[inline(always)]
pub fn first_reaction(usual: i32) -> i32 {
    if gameskill.get() == sk_nightmare { 0 } else { usual }
}

#[inline(always)]
pub fn show(thing: &mobj_t, state: &'static state_t) {
    thing.state.set(Some(state));
    thing.sprite.set(state.sprite.get());
    thing.frame.set(state.frame.get());
}

/// What a thing's place is coded against: its record's, or else that of the thing before it.
#[derive(Clone, Copy, Default)]
pub struct Near {
    x: i32,
    y: i32,
    sector: usize,
}

/// Any thing. `record` is the one that its place in the list implies, if any. Returns whether it has been
/// linked since the level began; if not, a reader links it now.
pub fn full<C: Coder>(
    c: &mut C,
    thing: &'static mobj_t,
    record: Option<&Record>,
    map: &Map,
    near: &mut Near,
) -> Result<bool> {
    let (mut usual_flags, mut usual_angle) = (0, 0);
    if let Some(record) = record {
        let [x, y] = record.position();
        *near = Near { x, y, sector: position(all_sectors(), record.sector).unwrap_or(0) };
        (usual_flags, usual_angle) = (record.flags, record.angle);
        thing.type_.set(record.kind.into());
        thing.spawnpoint.assign(&record.point);
    } else {
        c.choice(&thing.type_, KINDS, "there is no such kind of thing")?;
        spawn_point(c, &thing.spawnpoint, map)?;
    }
    let info = &mobjinfo[thing.type_.get() as usize];
    thing.info.set(Some(info));

    condition(c, thing, info, usual_flags | info.flags.get())?;
    let sector = place(c, thing, record, map, near)?;
    motion(c, thing, info, usual_angle)?;
    if thing.is_removed() {
        return Ok(false);
    }

    let usual_block = links::block_for(thing.x.get(), thing.y.get(), thing.flags.get());
    let usual_in_sector = i32::from(thing.flags.get() & MF_NOSECTOR == 0);
    if c.flag((thing.block.get(), thing.in_sector.get()) == (usual_block, usual_in_sector)) {
        thing.block.set(usual_block);
        thing.in_sector.set(usual_in_sector);
    } else {
        c.choice(&thing.block, all_blocks().len() + 1, "a thing is in a block outside the map")?;
        c.boolean(&thing.in_sector);
    }
    let was_relinked = c.flag(thing.linked_at.get() != 0);
    if C::READS && !was_relinked {
        links::link(thing, sector);
    }
    Ok(was_relinked)
}

/// A copy of one of the map's THINGS records, or of none.
pub fn spawn_point<C: Coder>(c: &mut C, point: &mapthing_t, map: &Map) -> Result {
    let record = usize::from(point.record.get());
    if c.flag(record != 0) {
        let record =
            c.index(record.wrapping_sub(1), map.records.len(), "a thing's record is not in the map")?;
        point.assign(&map.records[record].point);
    } else {
        point.clear();
    }
    Ok(())
}

/// Health, flags, size and frame.
fn condition<C: Coder>(c: &mut C, thing: &mobj_t, info: &mobjinfo_t, mut usual_flags: i32) -> Result {
    c.int(&thing.health, info.spawnhealth.get(), 7);
    let is_dead = thing.health.get() <= 0;
    if is_dead {
        usual_flags =
            usual_flags & !(MF_SOLID | MF_SHOOTABLE | MF_FLOAT | MF_NOGRAVITY) | MF_CORPSE | MF_DROPOFF;
    }
    // The numbers of the bits that differ, rising.
    let (mut left, mut differing) = ((thing.flags.get() ^ usual_flags) as u32, 0u32);
    while c.flag(left != 0) {
        let bit = 1 << c.bits(left.trailing_zeros() % 32, 5);
        if bit <= differing {
            return Err(Damage("a thing's flags are out of order"));
        }
        (left, differing) = (left & !bit, differing | bit);
    }
    thing.flags.set(usual_flags ^ differing as i32);

    // Only being crushed changes a radius. A larger one would make every move scan the whole map.
    thing.radius.set(if c.flag(thing.radius == info.radius) { info.radius.get() } else { 0 });
    c.fixed(&thing.height, info.height.get() >> if is_dead { 2 } else { 0 });
    let state = frame(c, thing.state.get())?;
    if C::READS {
        show(thing, state);
    }
    c.int(&thing.tics, state.tics.get(), 2);
    Ok(())
}

fn place<C: Coder>(
    c: &mut C,
    thing: &mobj_t,
    record: Option<&Record>,
    map: &Map,
    near: &mut Near,
) -> Result<&'static sector_t> {
    c.int(&thing.x, near.x, 25);
    c.int(&thing.y, near.y, 25);
    // Not worked out from the position: some actions move a thing and leave it in its old sector.
    let mut number = if C::READS { 0 } else { position(all_sectors(), thing.sector()).unwrap_or(0) };
    number = if c.flag(number == near.sector) {
        near.sector
    } else {
        c.index(number, map.sectors.len(), "a thing's sector is not in the map")?
    };
    let sector = &all_sectors()[number];
    if C::READS {
        let at_home = record.filter(|it| same(Some(it.sector), Some(sector))).map(|it| it.subsector);
        let subsector =
            at_home.or(map.subsectors[number]).ok_or(Damage("a thing is in a sector with no area"))?;
        thing.subsector.set(Some(subsector));
    }
    *near = Near { x: thing.x.get(), y: thing.y.get(), sector: number };

    c.fixed(&thing.floorz, sector.floorheight.get());
    c.fixed(&thing.ceilingz, sector.ceilingheight.get());
    c.fixed(
        &thing.z,
        resting_height(thing.flags.get(), thing.floorz.get(), thing.ceilingz.get(), thing.height.get()),
    );
    Ok(sector)
}

/// Heading, momentum, and what a monster has in mind.
fn motion(c: &mut impl Coder, thing: &mobj_t, info: &mobjinfo_t, usual_angle: i32) -> Result {
    let angle = thing.angle.get();
    thing.angle.set(if c.flag(angle == usual_angle) {
        usual_angle
    } else if c.flag(angle % ANGLE_45 == 0) {
        (c.bits(angle as u32 >> 29, 3) << 29) as i32
    } else {
        c.bits(angle as u32, 32) as i32
    });
    let momentum = [&thing.momx, &thing.momy, &thing.momz];
    if c.flag(momentum.iter().any(|speed| speed.get() != 0)) {
        momentum.into_iter().for_each(|speed| c.fixed(speed, 0));
    }
    c.choice(&thing.lastlook, 4, "")?;
    c.int(
        &thing.reactiontime,
        if thing.health == info.spawnhealth { first_reaction(info.reactiontime.get()) } else { 0 },
        3,
    );
    if c.flag(thing.movedir.get() | thing.movecount.get() | thing.threshold.get() != 0) {
        c.choice(&thing.movedir, NO_DIRECTION + 1, "a monster walks in no known direction")?;
        thing.movecount.set(c.signed(thing.movecount.get(), 4));
        c.int(&thing.threshold, 0, 7);
    }
    Ok(())
}
