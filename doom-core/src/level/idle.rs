//! What things do when they are left alone.

use crate::ffi::*;

/// For each kind of thing, the frames that it goes through if it is left alone.
pub struct IdleFrames(Vec<Box<[&'static state_t]>>);

impl IdleFrames {
    const LONGEST: usize = 16;

    pub fn trace() -> Self {
        let trace = |info: &mobjinfo_t| {
            let mut frames = vec![&states[info.spawnstate.get() as usize]];
            while let Some(last) = frames.last().filter(|last| last.tics.get() != -1) {
                let next = &states[last.nextstate.get() as usize];
                if frames.len() == Self::LONGEST || frames.iter().any(|frame| same(Some(*frame), Some(next)))
                {
                    break;
                }
                frames.push(next);
            }
            frames.into_boxed_slice()
        };
        Self(mobjinfo.iter().map(trace).collect())
    }

    #[inline(always)]
    pub fn of(&self, kind: u8) -> &[&'static state_t] {
        &self.0[usize::from(kind)]
    }
}
