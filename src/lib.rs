//! DOOM as a pure function, in your own process.
//!
//! A [`Game`] is game data baked into the very component that `edgedoom serve` runs. An [`Instance`] of it
//! steps any state of that game, and keeps nothing between steps: to fork a game, use its state twice.
//! A [`Resident`] is a faster way to the same results for a game that goes straight on.
//!
//! ```
#![doc = include_str!("../docs/examples/fork.rs")]
//! ```
//!
//! With `default-features = false` this crate is the library alone, without the command and its server.
//!
//! A later release may add fields to these structs and variants to these enums. As above, end a struct that
//! you build with `..Default::default()`, and give a `match` an arm for the rest.

#![warn(missing_docs)]

#[cfg(feature = "command")]
#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use runtime::{Caps, Data, Error, Game, Instance, Resident};
pub use {http, model, wad, wire};
