//! The rules of Boom, MBF and MBF21: a second way to spawn a level and to run a tic, over the same things, sectors and
//! players as vanilla's C. Start reading at [`World::tic`].
//!
//! Movers, damage and actions call each other freely, so everything is a `Cell` behind a shared reference, and a
//! handle is a `&'static`. The [`Host`] promises that what a handle refers to lasts until a map is next entered.
//!
//! What the engines did by accident is kept wherever a demo could tell, and explained where it is kept.

#![forbid(unsafe_code)]

mod actions;
mod combat;
pub mod geometry;
pub mod kind;
mod level;
pub mod map;
mod monsters;
mod physics;
pub mod player;
mod players;
pub mod random;
pub mod sfx;
mod spawning;
pub mod specials;
pub mod tables;
pub mod thing;
pub mod units;
pub mod world;

pub use level::{BODY_QUEUE, ITEM_QUEUE};
pub use map::{Line, Map, Record, Sector, Side};
pub use player::Player;
pub use tables::{Frame, Kind, Tables};
pub use thing::{Team, Thing};
pub use units::{Angle, Fixed};
pub use world::{Host, Thinker, World};
