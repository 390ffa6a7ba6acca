//! Shots, missiles and blasts, and the harm that they do.

mod blasts;
mod damage;
mod missiles;
mod shots;

pub(crate) use damage::GRUDGE;
pub(crate) use shots::{AUTOAIM_RANGE, SHOT_RANGE};
