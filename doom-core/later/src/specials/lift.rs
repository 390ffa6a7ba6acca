//! Lifts, which DOOM calls platforms: floors that go between two heights.

use model::specials::Direction::{self, Down, Up};
use model::specials::{Plane, Speed};

use super::stroke::{Outcome, Stroke, grind};
use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

#[derive(Clone, Copy, Default)]
pub struct Lift {
    pub run: LiftRun,
    /// `None` while it waits.
    pub direction: Option<Direction>,
    pub pause: Option<Pause>,
    pub low: Fixed,
    pub high: Fixed,
    pub speed: Speed,
    pub wait: u16,
    pub countdown: i32,
    /// Of the line that started it. Lines with this tag stop it and start it again.
    pub tag: i16,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LiftRun {
    #[default]
    DownWaitUp,
    Raise,
    Perpetual,
    Toggle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// By a line.
    Stopped,
    /// A toggle that has made its jump. Monsters still count it as at work.
    Resting,
}

impl Lift {
    pub(super) fn stroke(&self) -> Option<Stroke> {
        let direction = self.direction.filter(|_| self.pause.is_none())?;
        let to = if direction == Up { self.high } else { self.low };
        let hurts = self.run == LiftRun::Toggle && direction == Up;
        Some(Stroke { plane: Plane::Floor, direction, to, speed: self.speed, hurts })
    }

    pub(super) fn wait(&mut self, w: &World, sector: &'static Sector) {
        if self.pause.is_none() {
            self.countdown = self.countdown.wrapping_sub(1);
            if self.countdown == 0 {
                self.direction = Some(if sector.floor.get() == self.low { Up } else { Down });
                w.sector_sound(sector, sfx::PSTART);
            }
        }
    }

    pub(super) fn goes_on(
        &mut self,
        w: &World,
        sector: &'static Sector,
        went: Direction,
        outcome: Outcome,
    ) -> bool {
        if self.run == LiftRun::Raise && went == Up {
            grind(w, sector);
        }
        match (outcome, self.run) {
            (Outcome::Arrived, LiftRun::Toggle) => self.pause = Some(Pause::Resting),
            (Outcome::Arrived, run) => {
                self.direction = None;
                self.countdown = self.wait.into();
                w.sector_sound(sector, sfx::PSTOP);
                return match run {
                    LiftRun::DownWaitUp => went == Down,
                    // In vanilla a rising floor that was sent back keeps its sector busy for ever.
                    LiftRun::Raise => went == Down && w.rules().comp_floors,
                    _ => true,
                };
            }
            (Outcome::Blocked, run) if went == Up && run != LiftRun::Toggle => {
                self.direction = Some(Down);
                w.sector_sound(sector, sfx::PSTART);
            }
            _ => {}
        }
        true
    }
}
