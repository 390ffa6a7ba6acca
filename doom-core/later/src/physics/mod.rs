//! Where things are, and how they move and meet.

mod collision;
mod links;
mod motion;
mod planes;
mod searches;
mod sight;
mod slide;
mod teams;

use std::cell::{Cell, RefCell};

pub(crate) use collision::{Dropoff, STEP};
pub(crate) use links::ContactPool;
pub(crate) use searches::Met;
pub use teams::Roll;

use crate::geometry::Bounds;
use crate::map::Line;
use crate::thing::Thing;
use crate::units::{Fixed, Link};

/// A search for things reaches this much further, since a thing is listed only in the block of its middle.
pub(crate) const MAX_RADIUS: Fixed = Fixed::units(32);

/// The place that is being tried for a thing, and what has been found there.
///
/// There is one for the whole world. A try can hurt, spawn or move other things, whose own tries then overwrite it, and
/// the first goes on with what they left. Demos depend on that.
#[derive(Default)]
pub(crate) struct Probe {
    pub thing: Link<Thing>,
    pub at: Cell<[Fixed; 2]>,
    pub area: Cell<Bounds>,
    pub floor: Cell<Fixed>,
    pub ceiling: Cell<Fixed>,
    pub dropoff: Cell<Fixed>,
    /// The lines that set `floor` and `ceiling`, and the last that narrowed the way or barred it.
    pub floor_line: Link<Line>,
    pub ceiling_line: Link<Line>,
    pub block_line: Link<Line>,
    /// The lines with specials that the thing would touch.
    pub specials: RefCell<Vec<&'static Line>>,
    /// Under MBF a player who is stuck in a wall may move out of it.
    pub may_escape: Cell<bool>,
    /// The gap is tall enough, though the thing may be at the wrong height for it.
    pub could_float: Cell<bool>,
    pub fell_down: Cell<bool>,
}

/// The explosion that is going off. As with the [`Probe`], one that it sets off at once takes its place.
#[derive(Clone, Copy)]
pub(crate) struct Blast {
    pub spot: &'static Thing,
    pub source: Option<&'static Thing>,
    pub damage: i32,
    /// In map units.
    pub reach: i32,
}
