//! What all movers share: a sector, the planes of it that they keep busy, and the parts of a tic.

use model::specials::{Direction, Plane};

use super::crusher::Crusher;
use super::door::Door;
use super::lift::Lift;
use super::shift::{Elevator, Shift};
use super::stroke::{Outcome, Stroke};
use crate::map::Sector;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct Mover {
    pub sector: &'static Sector,
    pub job: Job,
}

#[derive(Clone, Copy)]
pub enum Job {
    Door(Door),
    Lift(Lift),
    Shift(Shift),
    Crusher(Crusher),
    Elevator(Elevator),
}

impl Job {
    /// Those that it keeps busy.
    pub fn planes(&self) -> &'static [Plane] {
        match self {
            Self::Lift(_) | Self::Shift(Shift { plane: Plane::Floor, .. }) => &[Plane::Floor],
            Self::Door(_) | Self::Crusher(_) | Self::Shift(_) => &[Plane::Ceiling],
            Self::Elevator(_) => &[Plane::Floor, Plane::Ceiling],
        }
    }

    /// `None` while it stands still.
    pub(super) fn stroke(&self, sector: &Sector) -> Option<Stroke> {
        match self {
            Self::Door(door) => door.stroke(sector),
            Self::Lift(lift) => lift.stroke(),
            Self::Shift(shift) => shift.stroke(),
            Self::Crusher(crusher) => crusher.stroke(),
            Self::Elevator(elevator) => Some(elevator.strokes()[0]),
        }
    }

    pub(super) fn wait(&mut self, w: &World, sector: &'static Sector) {
        match self {
            Self::Door(door) => door.wait(w, sector),
            Self::Lift(lift) => lift.wait(w, sector),
            _ => {}
        }
    }

    /// False if its work is done.
    pub(super) fn goes_on(
        &mut self,
        w: &World,
        sector: &'static Sector,
        went: Direction,
        outcome: Outcome,
    ) -> bool {
        match self {
            Self::Door(door) => door.goes_on(w, sector, went, outcome),
            Self::Lift(lift) => lift.goes_on(w, sector, went, outcome),
            Self::Shift(shift) => shift.goes_on(w, sector, outcome),
            Self::Crusher(crusher) => crusher.goes_on(w, sector, outcome),
            Self::Elevator(elevator) => elevator.goes_on(w, sector, outcome),
        }
    }
}
