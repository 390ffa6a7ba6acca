//! Lines and sectors: what sets them off, and the movers, lights and forces that they start.
//!
//! [`model::specials`] says what each number means. Nothing here looks at a number, but for MBF's list of lifts.

mod baked;
mod cause;
mod crusher;
mod door;
mod forces;
mod hazards;
mod lift;
mod lights;
mod locks;
mod mover;
mod neighbours;
mod scrollers;
mod shift;
mod starts;
mod steps;
mod stroke;
mod switches;
mod teleport;
mod thinkers;
mod trigger;

pub use baked::{Baked, bake};
pub use crusher::Crusher;
pub use door::Door;
pub use hazards::{player_in_sector, thing_in_sector};
pub use lift::{Lift, LiftRun, Pause};
pub use lights::{Light, Rhythm};
pub use mover::{Job, Mover};
pub use scrollers::{Progress, Scrollers};
pub use shift::{Elevator, Finish, Shift};
pub use starts::lift::is_on_lift;
pub use steps::Step;
pub use switches::{BUTTON_TICS, Button};
pub use thinkers::{
    MOST_SPECIALS, SectorWork, Special, SpecialId, Specials, crushing_direction, is_alive, is_lit, reset,
    spawn, think, update,
};
pub use trigger::{BossEffect, boss_effect, cross, line_effect, shoot, use_line};
