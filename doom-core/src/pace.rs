//! Fast and respawning monsters.

use std::cell::Cell;

use crate::ffi::*;

const FAST_MISSILES: [i32; 3] = [MT_BRUISERSHOT, MT_HEADSHOT, MT_TROOPSHOT];

/// The entries of the engine's tables that fast monsters change. Vanilla edits them in place, relative to
/// the game before; here they are always derived from the baked values.
pub struct Pace {
    demon_tics: Vec<Int>,
    missile_speeds: [i32; 3],
    is_fast: Cell<bool>,
}

impl Pace {
    pub fn remember() -> Self {
        Self {
            demon_tics: states[S_SARG_RUN1..=S_SARG_PAIN2].iter().map(|state| state.tics.clone()).collect(),
            missile_speeds: FAST_MISSILES.map(|kind| mobjinfo[kind as usize].speed.get()),
            is_fast: Cell::new(false),
        }
    }

    /// Lets `change` alter the baked values of the frames.
    pub fn alter_tables(&self, change: impl FnOnce()) {
        let was_fast = self.is_fast.get();
        self.set(false);
        change();
        for (state, tics) in states[S_SARG_RUN1..].iter().zip(&self.demon_tics) {
            tics.set(state.tics.get());
        }
        self.set(was_fast);
    }

    fn set(&self, is_fast: bool) {
        if self.is_fast.replace(is_fast) == is_fast {
            return;
        }
        for (state, tics) in states[S_SARG_RUN1..].iter().zip(&self.demon_tics) {
            state.tics.set(tics.get() >> u8::from(is_fast));
        }
        for (kind, speed) in FAST_MISSILES.into_iter().zip(self.missile_speeds) {
            mobjinfo[kind as usize].speed.set(if is_fast { 20 * FRACUNIT } else { speed });
        }
    }
}

/// Sets what follows from the skill and the flags.
pub fn derive_rules(pace: &Pace) {
    let is_nightmare = gameskill.get() == sk_nightmare;
    respawnmonsters.set((is_nightmare || respawnparm.get() != 0).into());
    pace.set(is_nightmare || fastparm.get() != 0);
}
