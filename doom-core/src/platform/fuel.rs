//! Bounds on work, which hold on a host that has no deadline and are the same on every host.
//!
//! A unit is about what it takes to test one thing for a collision. `edits/work.toml` has the C pay.

use crate::ffi::ed_fuel;

/// For one tic. It is the same wherever in a request the tic stands, so no way of dividing input into
/// requests changes whether the engine is stuck.
pub const FOR_A_TIC: i32 = 50_000_000;
/// No loop overspends by this much, so it tells a fault from a lack of fuel.
const DRAINED: i32 = i32::MIN;

/// To spawn, save or restore one thinker.
pub const THINKER: usize = 20;
/// To find the lines that a player sees.
pub const LOOK: usize = 5000;

/// For work done in Rust. The caller goes on regardless, and the tic fails at its end.
pub fn spend(work: usize) {
    ed_fuel.set(ed_fuel.get().saturating_sub_unsigned(work as u32));
}

pub fn refill() {
    ed_fuel.set(FOR_A_TIC);
}

/// Ends every loop that pays.
pub fn drain() {
    if !is_gone() {
        ed_fuel.set(DRAINED);
    }
}

pub fn is_gone() -> bool {
    ed_fuel.get() < 0
}

pub fn has_run_out() -> bool {
    is_gone() && ed_fuel.get() != DRAINED
}
