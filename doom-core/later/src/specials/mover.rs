//! What all movers share: a sector, the planes of it that they keep busy, and the course of a tic.

use model::specials::{Direction, Plane};

use super::crusher::Crusher;
use super::door::Door;
use super::lift::Lift;
use super::shift::{Elevator, Shift};
use super::stroke::{Outcome, Stroke};
use super::thinkers::{Special, SpecialId};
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
    fn stroke(&self, sector: &Sector) -> Option<Stroke> {
        match self {
            Self::Door(door) => door.stroke(sector),
            Self::Lift(lift) => lift.stroke(),
            Self::Shift(shift) => shift.stroke(),
            Self::Crusher(crusher) => crusher.stroke(),
            Self::Elevator(elevator) => Some(elevator.strokes()[0]),
        }
    }

    fn wait(&mut self, w: &World, sector: &'static Sector) {
        match self {
            Self::Door(door) => door.wait(w, sector),
            Self::Lift(lift) => lift.wait(w, sector),
            _ => {}
        }
    }

    /// False if its work is done.
    fn goes_on(&mut self, w: &World, sector: &'static Sector, went: Direction, outcome: Outcome) -> bool {
        match self {
            Self::Door(door) => door.goes_on(w, sector, went, outcome),
            Self::Lift(lift) => lift.goes_on(w, sector, went, outcome),
            Self::Shift(shift) => shift.goes_on(w, sector, outcome),
            Self::Crusher(crusher) => crusher.goes_on(w, sector, outcome),
            Self::Elevator(elevator) => elevator.goes_on(w, sector, outcome),
        }
    }
}

impl Mover {
    pub(super) fn think(mut self, w: &World, id: SpecialId) -> bool {
        let sector = self.sector;
        if let Some(stroke) = self.job.stroke(sector) {
            w.spend(1 + sector.lines().len() as i32);
            let outcome = stroke.make(w, sector);
            // What it squeezed may have set off a line that stopped or turned it.
            if let Some(Special::Mover(now)) = w.specials.get(id) {
                self = now;
            }
            if !self.job.goes_on(w, sector, stroke.direction, outcome) {
                self.job.planes().iter().for_each(|&plane| sector.work.on(plane).set(None));
                return false;
            }
        } else {
            self.job.wait(w, sector);
        }
        w.specials.replace(id, Special::Mover(self));
        true
    }
}

impl World {
    pub(super) fn start_mover(&self, sector: &'static Sector, job: Job) {
        let id = self.start(Special::Mover(Mover { sector, job }));
        job.planes().iter().for_each(|&plane| sector.work.on(plane).set(Some(id)));
    }

    /// What keeps a plane busy.
    pub(super) fn job_on(&self, sector: &Sector, plane: Plane) -> Option<(SpecialId, Job)> {
        let id = sector.work.on(plane).get()?;
        match self.specials.get(id)? {
            Special::Mover(mover) => Some((id, mover.job)),
            _ => None,
        }
    }
}

/// 1 or -1 if the ceiling is on its way up or down, and is no door's or elevator's. MBF's monsters fear it.
pub fn crushing_direction(w: &World, sector: &Sector) -> Option<i32> {
    match w.job_on(sector, Plane::Ceiling)?.1 {
        job @ (Job::Shift(_) | Job::Crusher(_)) => Some(job.stroke(sector)?.direction.sign()),
        _ => None,
    }
}
