//! An idle thing: as its THINGS record spawned it, but for where it is in its animation. Most things are.

use super::thing::{first_reaction, resting_height, show};
use crate::ffi::*;
use crate::level::{Record, links};
use crate::state::coder::{Coder, Result, require, width};

/// Each field that is not zero, with its value on the sectors as they now are.
#[inline(always)]
fn fields<'a>(thing: &'a mobj_t, record: &Record) -> [(&'a Int, i32); 14] {
    let (habit, [x, y]) = (record.habit, record.position());
    let (floor, ceiling) = (record.sector.floorheight.get(), record.sector.ceilingheight.get());
    [
        (&thing.type_, record.kind.into()),
        (&thing.x, x),
        (&thing.y, y),
        (&thing.z, resting_height(record.flags, floor, ceiling, habit.height)),
        (&thing.angle, record.angle),
        (&thing.floorz, floor),
        (&thing.ceilingz, ceiling),
        (&thing.radius, habit.radius),
        (&thing.height, habit.height),
        (&thing.flags, record.flags),
        (&thing.health, habit.health),
        (&thing.reactiontime, first_reaction(habit.reaction)),
        (&thing.block, record.block),
        (&thing.in_sector, (record.flags & MF_NOSECTOR == 0).into()),
    ]
}

/// If the thing is idle, its place in its animation.
#[inline(always)]
pub fn step(thing: &mobj_t, record: &Record) -> Option<usize> {
    let zeros = [&thing.momx, &thing.momy, &thing.momz, &thing.movedir, &thing.movecount, &thing.threshold];
    let stirred = zeros.into_iter().fold(thing.linked_at.get(), |any, field| any | field.get());
    let has_references =
        thing.target.get().is_some() | thing.tracer.get().is_some() | thing.player.get().is_some();
    if stirred != 0 || has_references {
        return None;
    }
    let is_spawned = fields(thing, record).into_iter().all(|(field, value)| field.get() == value);
    if !is_spawned || !same(thing.subsector.get(), Some(record.subsector)) {
        return None;
    }
    let state = thing.state.get()?;
    let (length, tics) = (state.tics.get(), thing.tics.get());
    if (tics > length) | (tics < length.min(1)) {
        return None;
    }
    record.habit.step_of(state)
}

/// A reader's thing starts as zeros.
#[inline(always)]
pub fn code<C: Coder>(c: &mut C, thing: &'static mobj_t, record: &Record, step: usize) -> Result {
    let step = c.few_bits(step as u32, record.habit.width) as usize;
    require(step < record.habit.length, "an idle thing is past its animation")?;
    let state = record.habit.frame(step);
    // A frame that lasts for ever, or no time, takes no bits.
    let length = state.tics.get();
    let least = length.min(1);
    let tics = least.wrapping_add(
        c.bits(thing.tics.get().wrapping_sub(least) as u32, width(length.max(1) as usize)) as i32,
    );
    let last_look = c.few_bits(thing.lastlook.get() as u32, 2);
    if C::READS {
        thing.lastlook.set(last_look as i32);
        fields(thing, record).into_iter().for_each(|(field, value)| field.set(value));
        thing.info.set(Some(record.habit.info));
        thing.subsector.set(Some(record.subsector));
        thing.spawnpoint.assign(&record.point);
        thing.tics.set(tics);
        show(thing, state);
        links::link(thing, record.sector);
    }
    Ok(())
}
