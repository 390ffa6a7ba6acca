//! A thing, but for its references.
//!
//! Most things are *idle*: as their THINGS record spawned them, but for where they are in their
//! animation. The others are coded field by field, each against the best guess from the fields before.

use super::player::frame;
use super::world::spawn_point;
use crate::ffi::*;
use crate::level::{ANGLE_45, IdleFrames, Map, Record, links};
use crate::state::coder::{Coder, Damage, Result, width};

/// The value of `movedir` after the eight directions.
const NO_DIRECTION: usize = 8;

/// A thing as a record spawns it, on the sectors as they now are.
struct Spawned {
    info: &'static mobjinfo_t,
    sector: &'static sector_t,
    x: i32,
    y: i32,
    angle: i32,
    flags: i32,
}

impl Spawned {
    #[inline(always)]
    fn from(record: &Record) -> Self {
        let info = &mobjinfo[usize::from(record.kind)];
        let point = &record.point;
        Self {
            info,
            sector: &all_sectors()[usize::from(record.sector)],
            x: i32::from(point.x.get()) << 16,
            y: i32::from(point.y.get()) << 16,
            angle: record.angle,
            flags: record.flags,
        }
    }

    /// Each field of an idle thing that is not zero, with its value.
    #[inline(always)]
    fn fields<'a>(&self, thing: &'a mobj_t, record: &Record) -> [(&'a Int, i32); 14] {
        let (floor, ceiling) = (self.sector.floorheight.get(), self.sector.ceilingheight.get());
        [
            (&thing.type_, record.kind.into()),
            (&thing.x, self.x),
            (&thing.y, self.y),
            (&thing.z, resting_height(self.flags, floor, ceiling, self.info.height.get())),
            (&thing.angle, self.angle),
            (&thing.floorz, floor),
            (&thing.ceilingz, ceiling),
            (&thing.radius, self.info.radius.get()),
            (&thing.height, self.info.height.get()),
            (&thing.flags, self.flags),
            (&thing.health, self.info.spawnhealth.get()),
            (&thing.reactiontime, first_reaction(self.info)),
            (&thing.block, record.block),
            (&thing.in_sector, (self.flags & MF_NOSECTOR == 0).into()),
        ]
    }
}

#[inline(always)]
fn resting_height(flags: i32, floor: i32, ceiling: i32, height: i32) -> i32 {
    if flags & MF_SPAWNCEILING != 0 { ceiling.wrapping_sub(height) } else { floor }
}

#[inline(always)]
fn first_reaction(info: &mobjinfo_t) -> i32 {
    if gameskill.get() == sk_nightmare { 0 } else { info.reactiontime.get() }
}

/// If the thing is idle, its place in its animation.
#[inline(always)]
pub fn idle_step(thing: &mobj_t, record: &Record, idle: &IdleFrames) -> Option<usize> {
    let zeros = [&thing.momx, &thing.momy, &thing.momz, &thing.movedir, &thing.movecount, &thing.threshold];
    let fields = Spawned::from(record).fields(thing, record);
    let stirred = zeros.into_iter().fold(thing.linked_at.get(), |any, field| any | field.get());
    let stirred = fields.into_iter().fold(stirred, |any, (field, value)| any | field.get() ^ value);
    let has_references =
        thing.target.get().is_some() | thing.tracer.get().is_some() | thing.player.get().is_some();
    if stirred != 0 || has_references || !same(thing.subsector.get(), Some(record.subsector)) {
        return None;
    }
    let state = thing.state.get()?;
    let (length, tics) = (state.tics.get(), thing.tics.get());
    if (tics > length) | (tics < length.min(1)) {
        return None;
    }
    // Frames nearly always follow each other in the table.
    let frames = idle.of(record.kind);
    let is_at = |&step: &usize| same(frames.get(step).copied(), Some(state));
    let guess = position(&states, state)?.wrapping_sub(position(&states, frames[0])?);
    Some(guess).filter(is_at).or_else(|| (0..frames.len()).find(is_at))
}

/// A reader's thing starts as zeros.
#[inline(always)]
pub fn idle<C: Coder>(
    c: &mut C,
    thing: &'static mobj_t,
    record: &Record,
    idle: &IdleFrames,
    step: usize,
) -> Result {
    let frames = idle.of(record.kind);
    let state = frames[c.index(step, frames.len(), "an idle thing is past its animation")?];
    // A frame that lasts for ever, or no time, takes no bits.
    let length = state.tics.get();
    let least = length.min(1);
    let tics = least.wrapping_add(
        c.bits(thing.tics.get().wrapping_sub(least) as u32, width(length.max(1) as usize)) as i32,
    );
    c.choice(&thing.lastlook, 4, "")?;
    if C::READS {
        let spawned = Spawned::from(record);
        spawned.fields(thing, record).into_iter().for_each(|(field, value)| field.set(value));
        thing.info.set(Some(spawned.info));
        thing.subsector.set(Some(record.subsector));
        thing.spawnpoint.assign(&record.point);
        thing.tics.set(tics);
        show(thing, state);
        links::link(thing, spawned.sector);
    }
    Ok(())
}

#[inline(always)]
fn show(thing: &mobj_t, state: &'static state_t) {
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
        let spawned = Spawned::from(record);
        *near = Near { x: spawned.x, y: spawned.y, sector: record.sector.into() };
        (usual_flags, usual_angle) = (spawned.flags, spawned.angle);
        thing.type_.set(record.kind.into());
        thing.spawnpoint.assign(&record.point);
    } else {
        c.choice(&thing.type_, NUMMOBJTYPES, "there is no such kind of thing")?;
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
    if C::READS {
        let at_home =
            record.filter(|record| usize::from(record.sector) == number).map(|record| record.subsector);
        let subsector =
            at_home.or(map.subsectors[number]).ok_or(Damage("a thing is in a sector with no area"))?;
        thing.subsector.set(Some(subsector));
    }
    *near = Near { x: thing.x.get(), y: thing.y.get(), sector: number };

    let sector = &all_sectors()[number];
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
    c.int(&thing.reactiontime, if thing.health == info.spawnhealth { first_reaction(info) } else { 0 }, 3);
    if c.flag(thing.movedir.get() | thing.movecount.get() | thing.threshold.get() != 0) {
        c.choice(&thing.movedir, NO_DIRECTION + 1, "a monster walks in no known direction")?;
        thing.movecount.set(c.signed(thing.movecount.get(), 4));
        c.int(&thing.threshold, 0, 7);
    }
    Ok(())
}
