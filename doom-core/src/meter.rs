//! The limit on a whole step's work, in units of fuel. What it asks for is priced as in JSON, the slower format.

use model::{Error, Observe, Step};

use crate::ffi::{all_lines, all_sectors, ed_fuel};
use crate::platform::fuel::{FOR_A_TIC, THINKER, has_run_out};
use crate::platform::zone;

/// For a step whose caller names no other limit.
pub const FOR_A_STEP: u64 = 200_000_000;
/// For all of a step but its frame, whatever its limit. So in a step of the usual limit, tics never crowd out sprites.
const FOR_THE_TICS: u64 = 100_000_000;
/// A step reports its progress about this often, which is about a millisecond.
const FOR_A_REPORT: u64 = 100_000;
/// To run a tic in which nothing moves, and to report its commands.
const IDLE_TIC: u64 = 100;
/// To describe one of each.
const LINE: u64 = 60;
const SECTOR: u64 = 15;
const THING: u64 = 80;
/// To tell an agent of its surroundings: for each line and thinker of the level, and for all its lines of sight.
const SURVEY: u64 = 15;
const LINES_OF_SIGHT: u64 = 100_000;
/// For each hundred pixels: to draw walls and floors, to draw the sprites of a crowded view, to note what each
/// shows, and to report their depths or their labels.
const WALLS: u64 = 15;
const SPRITES: u64 = 25;
const SIGHT: u64 = 30;
const PLANE: u64 = 80;

/// What a step has used, and what it must keep for its state, its frame and its observations.
pub struct Meter {
    limit: u64,
    used: u64,
    /// What the tank held when it was last filled.
    filled: i32,
    observe: Observe,
    /// Of the frame, if one is drawn.
    pixels: u64,
}

impl Meter {
    /// For a game that has just been restored or started.
    pub fn new(limit: u64, step: &Step, is_drawn: bool, has_map: bool) -> Self {
        let used = if has_map { (zone::used() * THINKER) as u64 } else { 0 };
        Self { limit, used, filled: FOR_A_TIC, observe: Observe::NOTHING, pixels: 0 }
            .reporting(step, is_drawn)
    }

    /// For one of several reports of the same tics, once this has admitted the rest. It starts with a full tank.
    pub fn for_frame_of(&self, step: &Step, is_drawn: bool) -> Self {
        ed_fuel.set(self.filled);
        self.reporting(step, is_drawn)
    }

    fn reporting(&self, step: &Step, is_drawn: bool) -> Self {
        let pixels = step.screen.size().pixels() + step.pixels_of(|plate| *plate != plate.plain());
        Self { observe: step.observe, pixels: if is_drawn { pixels } else { 0 }, ..*self }
    }

    /// Readies a tic that has `done` others before it in the step. Returns whether a report is due.
    pub fn admit_tic(&mut self, done: usize, has_map: bool) -> Result<bool, Error> {
        let before = self.used;
        let (left, _) = self.settle(done, has_map)?;
        self.used += IDLE_TIC;
        self.fill(left.min(FOR_A_TIC as u64));
        Ok(before / FOR_A_REPORT != self.used / FOR_A_REPORT)
    }

    /// Why a tic with `done` others before it failed: the step's limit may have stopped it before its own did.
    pub fn explain(&self, error: Error, done: usize) -> Error {
        if self.filled < FOR_A_TIC && has_run_out() { too_many_tics(done) } else { error }
    }

    /// Readies what follows the step's `done` tics. Its sprites and lines of sight may use all that is left.
    pub fn admit_rest(&mut self, done: usize, has_map: bool) -> Result<(), Error> {
        let (_, left) = self.settle(done, has_map)?;
        self.fill(left + self.pixels * SPRITES / 100 + u64::from(self.observe.agent) * LINES_OF_SIGHT);
        Ok(())
    }

    pub fn check_frame(&self) -> Result<(), Error> {
        if has_run_out() {
            return Err(Error::TooLarge(
                "the things in view are more work than the limit allows; send fewer tics, or ask for a smaller \
                 screen"
                    .into(),
            ));
        }
        Ok(())
    }

    fn fill(&mut self, fuel: u64) {
        self.filled = fuel.try_into().unwrap_or(i32::MAX);
        ed_fuel.set(self.filled);
    }

    /// Counts what the tank has lost, and gives what would be left if the step ended here: for tics, and in all.
    fn settle(&mut self, done: usize, has_map: bool) -> Result<(u64, u64), Error> {
        self.used += u64::from(self.filled.abs_diff(ed_fuel.get()));
        let spent = self.used + if has_map { self.for_the_level() } else { 0 };
        let left = FOR_THE_TICS.checked_sub(spent).zip(self.limit.checked_sub(spent + self.for_the_frame()));
        left.map(|(for_tics, in_all)| (for_tics.min(in_all), in_all)).ok_or_else(|| match done {
            0 => Error::TooLarge(
                "the request is more work than the limit allows even without its tics; ask for a smaller screen \
                 or fewer observations"
                    .into(),
            ),
            _ => too_many_tics(done - 1),
        })
    }

    fn for_the_frame(&self) -> u64 {
        let Observe { things, depth, labels, kinds, automap, .. } = self.observe;
        let sight = u64::from(things || depth || labels || kinds);
        let planes: u64 = [depth, labels, kinds, automap].map(u64::from).iter().sum();
        self.pixels * (WALLS + SPRITES + sight * SIGHT + planes * PLANE) / 100
    }

    fn for_the_level(&self) -> u64 {
        let (thinkers, lines, sectors) =
            (zone::used() as u64, all_lines().len() as u64, all_sectors().len() as u64);
        thinkers * THINKER as u64
            + (u64::from(self.observe.lines) + u64::from(self.observe.explored)) * lines * LINE
            + u64::from(self.observe.automap) * lines * LINE
            + u64::from(self.observe.agent) * ((lines + thinkers) * SURVEY + LINES_OF_SIGHT)
            + u64::from(self.observe.world) * (thinkers * THING + sectors * SECTOR)
    }
}

fn too_many_tics(fitting: usize) -> Error {
    Error::TooLarge(format!(
        "the request's tics are more work than the limit allows; send at most {fitting} of them at a time"
    ))
}
