//! Bounds on work, which hold on a host that has no deadline and are the same on every host.
//!
//! A unit is about what it takes to test one thing for a collision. `edits/work.toml` has the C pay.

use model::Error;

use crate::ffi::ed_fuel;

/// For one tic. It is the same wherever in a request the tic stands, so no way of dividing input into
/// requests changes whether a tic can be run.
const FOR_A_TIC: i32 = 50_000_000;
/// Once a step has used this much, it runs no further tic.
const FOR_A_STEP: u64 = 100_000_000;

/// A step reports its progress about this often, which is about a millisecond.
const FOR_A_REPORT: u64 = 100_000;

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
    ed_fuel.set(-1);
}

pub fn is_gone() -> bool {
    ed_fuel.get() < 0
}

/// What a step has used.
#[derive(Default)]
pub struct Meter(u64);

impl Meter {
    /// Readies a tic that has `done` others before it in the step. Returns whether a report is due.
    pub fn admit_tic(&mut self, done: usize) -> Result<bool, Error> {
        let before = self.0;
        self.0 += u64::from(FOR_A_TIC.abs_diff(ed_fuel.get()));
        refill();
        if self.0 > FOR_A_STEP {
            return Err(Error::TooLarge(format!(
                "the request's tics are more work than the limit allows; send at most {done} of them at a time"
            )));
        }
        // A tic in a menu is almost no work by this count.
        Ok(before / FOR_A_REPORT != self.0 / FOR_A_REPORT || done % 256 == 255)
    }
}
