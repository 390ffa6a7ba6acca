//! One tic's motion of a floor or a ceiling, which every mover is made of.

use model::specials::{Direction, Plane, Speed, UNIT_SPEED};

use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub plane: Plane,
    pub direction: Direction,
    pub to: Fixed,
    pub speed: Speed,
    pub hurts: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Moved,
    Blocked,
    /// It would have passed its target. It is there now, unless something was in the way.
    Arrived,
}

impl Stroke {
    pub fn make(self, w: &World, sector: &'static Sector) -> Outcome {
        use {Direction::*, Plane::*};

        let (height, comp_floors) = (sector.height(self.plane), w.rules().comp_floors);
        let from = height.get();
        // Vanilla lets a floor and its ceiling pass through each other.
        let to = match (self.plane, self.direction) {
            (Floor, Up) if !comp_floors => self.to.min(sector.ceiling.get()),
            (Ceiling, Down) if !comp_floors => self.to.max(sector.floor.get()),
            _ => self.to,
        };
        let next =
            from + Fixed::ONE / i32::from(UNIT_SPEED) * (i32::from(self.speed) * self.direction.sign());
        let arrives = if self.direction == Up { next > to } else { next < to };
        let go = |to| {
            height.set(to);
            w.change_sector(sector, self.hurts)
        };

        let is_tight = go(if arrives { to } else { next });
        let (outcome, gives_way) = match (self.plane, self.direction) {
            _ if arrives => (Outcome::Arrived, is_tight),
            _ if !is_tight => (Outcome::Moved, false),
            (Ceiling, Up) => (Outcome::Moved, false),
            (Ceiling, Down) => (Outcome::Blocked, !self.hurts),
            // In vanilla a thing that is stuck in the ceiling stops even a floor that goes down.
            (Floor, Down) if comp_floors => (Outcome::Blocked, true),
            (Floor, Down) => (Outcome::Moved, false),
            (Floor, Up) => (Outcome::Blocked, !(comp_floors && self.hurts)),
        };
        if gives_way {
            go(from);
        }
        outcome
    }
}

/// The noise of stone on stone.
pub(super) fn grind(w: &World, sector: &'static Sector) {
    if w.game.level_time.get() & 7 == 0 {
        w.sector_sound(sector, sfx::STNMOV);
    }
}
