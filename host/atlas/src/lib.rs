//! What a player has seen of a level, and the ways through it. It runs no game.
//!
//! Only [`Memory::glance`] and [`drop_hidden`] are given the level as it is. All else works from the [`Memory`], and so can give away
//! nothing that was not in sight.
//!
//! Each module uses only those before it: `geometry`, `grid`, `memory`, `rays`, `glance`, `terrain`, `search`,
//! `goals`, `leg`, `places`, `senses` and `ways`.

pub mod geometry;
mod glance;
mod goals;
mod grid;
mod leg;
mod memory;
mod places;
mod rays;
mod search;
mod senses;
mod terrain;
mod ways;

pub use glance::Truth;
pub use goals::Goal;
pub use leg::{End, Leg};
pub use memory::{Handle, Harm, Memory, Walker};
pub use places::{Lead, Place, Route, SHORT_WADE};
pub use rays::drop_hidden;
pub use senses::{Change, Underfoot};
pub use ways::Course;
