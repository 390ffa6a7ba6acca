//! Floors and ceilings that go to one height and stay: alone, or together as an elevator.

use model::specials::Direction::{self, Up};
use model::specials::Plane::{self, Ceiling, Floor};
use model::specials::{Crush, Speed, TypeChange, UNIT_SPEED};

use super::crusher::CRAWL;
use super::steps;
use super::stroke::{Outcome, Stroke, grind};
use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct Shift {
    pub plane: Plane,
    pub direction: Direction,
    pub to: Fixed,
    pub speed: Speed,
    pub crush: Crush,
    /// What it gets on arriving.
    pub finish: Option<Finish>,
    /// The lines that stop crushers stop any ceiling.
    pub is_stopped: bool,
}

/// A new flat for a plane, and perhaps a new type for its sector.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub flat: i16,
    pub special: Option<i16>,
}

impl Finish {
    pub(super) fn like(model: &Sector, plane: Plane, sector_type: TypeChange) -> Self {
        let special = match sector_type {
            TypeChange::Kept => None,
            TypeChange::Zeroed => Some(0),
            TypeChange::Copied => Some(model.special.get()),
        };
        Self { flat: model.flat(plane).get(), special }
    }

    pub(super) fn apply(self, sector: &Sector, plane: Plane) {
        sector.flat(plane).set(self.flat);
        sector.special.set(self.special.unwrap_or(sector.special.get()));
    }
}

impl Shift {
    pub fn plain(plane: Plane, direction: Direction, to: Fixed, speed: Speed) -> Self {
        Self { plane, direction, to, speed, crush: Crush::Waits, finish: None, is_stopped: false }
    }

    pub(super) fn stroke(&self) -> Option<Stroke> {
        let Self { plane, direction, to, speed, .. } = *self;
        let hurts = self.crush == Crush::Hurts && (plane, direction) != (Ceiling, Up);
        (!self.is_stopped).then_some(Stroke { plane, direction, to, speed, hurts })
    }

    pub(super) fn goes_on(&mut self, w: &World, sector: &'static Sector, outcome: Outcome) -> bool {
        grind(w, sector);
        if outcome == Outcome::Blocked && self.crush == Crush::WaitsAndSlows {
            self.speed = CRAWL;
        }
        if outcome != Outcome::Arrived {
            return true;
        }
        if let Some(finish) = self.finish {
            finish.apply(sector, self.plane);
        }
        if self.plane == Floor {
            steps::step_is_built(w, sector);
            w.sector_sound(sector, sfx::PSTOP);
        }
        false
    }
}

#[derive(Clone, Copy, Default)]
pub struct Elevator {
    pub direction: Direction,
    pub floor: Fixed,
    pub ceiling: Fixed,
}

impl Elevator {
    /// The plane that could meet something goes first, and the other follows only if it could move.
    pub(super) fn strokes(&self) -> [Stroke; 2] {
        let direction = self.direction;
        let stroke = |plane, to| Stroke { plane, direction, to, speed: 4 * UNIT_SPEED, hurts: false };
        let (floor, ceiling) = (stroke(Floor, self.floor), stroke(Ceiling, self.ceiling));
        if direction == Up { [floor, ceiling] } else { [ceiling, floor] }
    }

    pub(super) fn goes_on(&self, w: &World, sector: &'static Sector, outcome: Outcome) -> bool {
        if outcome != Outcome::Blocked {
            self.strokes()[1].make(w, sector);
        }
        grind(w, sector);
        if outcome == Outcome::Arrived {
            w.sector_sound(sector, sfx::PSTOP);
        }
        outcome != Outcome::Arrived
    }
}
