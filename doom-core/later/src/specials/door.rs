//! Doors.

use model::TIC_RATE;
use model::specials::Direction::{self, Down, Up};
use model::specials::{DOOR_WAIT, DoorKind, Plane, Speed, UNIT_SPEED};

use super::lights;
use super::stroke::{Outcome, Stroke};
use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

const BLAZING: Speed = 8 * UNIT_SPEED;

#[derive(Clone, Copy)]
pub struct Door {
    /// `None` while it waits out its five minutes. Pushed meanwhile, such a door never finishes.
    pub kind: Option<DoorKind>,
    /// `None` while it waits.
    pub direction: Option<Direction>,
    pub top: Fixed,
    pub speed: Speed,
    pub wait: u16,
    pub countdown: i32,
    /// Unless it is 0, the light in sectors with this tag follows the door.
    pub light_tag: i16,
}

impl Default for Door {
    fn default() -> Self {
        let (kind, speed) = (Some(DoorKind::OpenWaitClose), 2 * UNIT_SPEED);
        Self { kind, direction: None, top: Fixed::ZERO, speed, wait: DOOR_WAIT, countdown: 0, light_tag: 0 }
    }
}

pub(super) fn open_height(w: &World, sector: &'static Sector) -> Fixed {
    w.around(sector).lowest(Plane::Ceiling) - Fixed::units(4)
}

impl Door {
    /// It is told neither its top nor its wait. If it meets a head it goes to height 0, and stays.
    pub(super) fn closing_later() -> Self {
        Self { wait: 0, countdown: 30 * TIC_RATE as i32, ..Self::default() }
    }

    pub(super) fn opening_later(w: &World, sector: &'static Sector) -> Self {
        Self { kind: None, top: open_height(w, sector), countdown: 300 * TIC_RATE as i32, ..Self::default() }
    }

    pub(super) fn sound(&self, direction: Direction) -> i32 {
        match (direction, self.speed >= BLAZING) {
            (Up, true) => sfx::BDOPN,
            (Up, false) => sfx::DOROPN,
            (Down, true) => sfx::BDCLS,
            (Down, false) => sfx::DORCLS,
        }
    }

    pub(super) fn stroke(&self, sector: &Sector) -> Option<Stroke> {
        let direction = self.direction?;
        let to = if direction == Up { self.top } else { sector.floor.get() };
        Some(Stroke { plane: Plane::Ceiling, direction, to, speed: self.speed, hurts: false })
    }

    pub(super) fn wait(&mut self, w: &World, sector: &'static Sector) {
        self.countdown = self.countdown.wrapping_sub(1);
        if self.countdown == 0 {
            let direction = if self.kind == Some(DoorKind::OpenWaitClose) { Down } else { Up };
            self.kind.get_or_insert(DoorKind::OpenWaitClose);
            self.direction = Some(direction);
            w.sector_sound(sector, self.sound(direction));
        }
    }

    pub(super) fn goes_on(
        &mut self,
        w: &World,
        sector: &'static Sector,
        went: Direction,
        outcome: Outcome,
    ) -> bool {
        use DoorKind::*;

        self.light(w, sector, went, outcome);
        let comp_blazing = w.rules().comp_blazing;
        match (outcome, went, self.kind) {
            (Outcome::Arrived, Up, Some(OpenWaitClose)) | (Outcome::Arrived, Down, Some(CloseWaitOpen)) => {
                self.direction = None;
                self.countdown = self.wait.into();
            }
            (Outcome::Arrived, Up, Some(Open | CloseWaitOpen)) => return false,
            (Outcome::Arrived, Down, Some(OpenWaitClose | Close)) => {
                // Vanilla's fast doors are heard to close twice, and to open again slowly.
                if comp_blazing && self.speed >= BLAZING {
                    w.sector_sound(sector, sfx::BDCLS);
                }
                return false;
            }
            (Outcome::Blocked, Down, kind) if kind != Some(Close) => {
                self.direction = Some(Up);
                let is_fast = kind == Some(OpenWaitClose) && !comp_blazing;
                w.sector_sound(sector, if is_fast { self.sound(Up) } else { sfx::DOROPN });
            }
            // A door that was pushed to the end where it has no business keeps its sector busy there.
            _ => {}
        }
        true
    }

    /// Boom switches the light at each end of the way. MBF fades it.
    fn light(&self, w: &World, sector: &Sector, went: Direction, outcome: Outcome) {
        let (floor, ceiling) = (sector.floor.get(), sector.ceiling.get());
        if self.light_tag == 0 || self.top == floor {
            return;
        }
        if w.is_mbf() {
            lights::fade(w, self.light_tag, (ceiling - floor) / (self.top - floor));
        } else if outcome == Outcome::Arrived {
            lights::fade(w, self.light_tag, if went == Up { Fixed::ONE } else { Fixed::ZERO });
        }
    }
}
