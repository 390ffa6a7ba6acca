//! What things do when they are left alone.

use std::{iter, ptr};

use crate::ffi::*;

/// How one kind of thing spawns, and the frames that it then goes through. Saving and restoring ask this of hundreds
/// of things, so it lies together.
pub struct Habit {
    pub info: &'static mobjinfo_t,
    pub radius: i32,
    pub height: i32,
    pub health: i32,
    pub reaction: i32,
    /// How many frames it has, and the bits that tell them apart.
    pub length: usize,
    pub width: u32,
    frames: [&'static state_t; Self::LONGEST],
}

impl Habit {
    const LONGEST: usize = 16;

    /// One for each kind of thing.
    pub fn trace_all() -> &'static [Self] {
        mobjinfo.iter().map(Self::trace).collect::<Vec<_>>().leak()
    }

    fn trace(info: &'static mobjinfo_t) -> Self {
        let first = &states[info.spawnstate.get() as usize];
        let next =
            |state: &&state_t| (state.tics.get() != -1).then(|| &states[state.nextstate.get() as usize]);
        let (mut frames, mut length) = ([first; Self::LONGEST], 0);
        for frame in iter::successors(Some(first), next).take(Self::LONGEST) {
            if frames[..length].iter().any(|earlier| same(Some(*earlier), Some(frame))) {
                break;
            }
            frames[length] = frame;
            length += 1;
        }
        let [radius, height, health, reaction] =
            [&info.radius, &info.height, &info.spawnhealth, &info.reactiontime].map(Int::get);
        Self {
            info,
            radius,
            height,
            health,
            reaction,
            length,
            width: length.next_power_of_two().ilog2(),
            frames,
        }
    }

    #[inline(always)]
    pub fn frame(&self, step: usize) -> &'static state_t {
        self.frames[step % Self::LONGEST]
    }

    /// A frame's place among them. They nearly always follow each other in the engine's table.
    #[inline(always)]
    pub fn step_of(&self, state: &state_t) -> Option<usize> {
        let is_at = |&step: &usize| step < self.length && ptr::eq(self.frame(step), state);
        let offset = ptr::from_ref(state).addr().wrapping_sub(ptr::from_ref(self.frames[0]).addr());
        Some(offset / size_of::<state_t>()).filter(is_at).or_else(|| (0..self.length).find(is_at))
    }
}
