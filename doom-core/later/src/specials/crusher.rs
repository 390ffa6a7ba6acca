//! Ceilings that go down and up for ever.

use model::specials::Direction::{self, Down, Up};
use model::specials::{self as described, Noise, Plane};

use super::stroke::{Outcome, Stroke, grind};
use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

/// The speed of a ceiling that has slowed on something.
pub(super) const CRAWL: described::Speed = described::UNIT_SPEED / 8;

#[derive(Clone, Copy)]
pub struct Crusher {
    pub kind: described::Crusher,
    pub direction: Direction,
    pub bottom: Fixed,
    pub top: Fixed,
    /// Until it reaches the bottom.
    pub is_slowed: bool,
    pub is_stopped: bool,
}

impl Crusher {
    /// At the top of its stroke.
    pub fn over(sector: &Sector, kind: described::Crusher) -> Self {
        let (bottom, top) = (sector.floor.get() + Fixed::units(8), sector.ceiling.get());
        Self { kind, direction: Down, bottom, top, is_slowed: false, is_stopped: false }
    }

    pub(super) fn stroke(&self) -> Option<Stroke> {
        let (direction, speed) = (self.direction, if self.is_slowed { CRAWL } else { self.kind.speed });
        let to = if direction == Up { self.top } else { self.bottom };
        (!self.is_stopped).then_some(Stroke {
            plane: Plane::Ceiling,
            direction,
            to,
            speed,
            hurts: direction == Down,
        })
    }

    pub(super) fn goes_on(&mut self, w: &World, sector: &'static Sector, outcome: Outcome) -> bool {
        match self.kind.noise {
            Noise::Grinds => grind(w, sector),
            Noise::AtEachEnd if outcome == Outcome::Arrived => w.sector_sound(sector, sfx::PSTOP),
            _ => {}
        }
        match outcome {
            Outcome::Arrived => (self.direction, self.is_slowed) = (self.direction.reversed(), false),
            Outcome::Blocked => self.is_slowed = self.kind.slows,
            Outcome::Moved => {}
        }
        true
    }
}
