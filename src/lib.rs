//! DOOM as a pure function, in your own process.
//!
//! A [`Game`] is game data baked into the very component that `edgedoom serve` runs. An [`Instance`] of it
//! steps any state of that game, and keeps nothing between steps: to fork a game, use its state twice.
//!
//! ```
//! use edgedoom::model::{Action, Event, NewGame, Start, Step, Tic};
//! use edgedoom::wire::{Encoding, Request};
//! use edgedoom::{Data, Game};
//!
//! // Freedoom Phase 1. The first load bakes it, and later ones find it in the cache.
//! let mut instance = Game::load(&Data::default())?.instance()?;
//! let mut hold = |start, action| {
//!     let second = Tic { repeat: 35, events: vec![(0, Event::Down(action))], ..Tic::default() };
//!     instance.step(&Request::new(Step { start, tics: vec![second], ..Step::default() }, Encoding::Indexed))
//! };
//!
//! let new = NewGame { map: Some("E1M1".into()), ..NewGame::default() };
//! let state = hold(Start::New(new), Action::Forward)?.outcome.state;
//! let left = hold(Start::State(state.clone()), Action::TurnLeft)?;
//! let right = hold(Start::State(state), Action::TurnRight)?;
//!
//! assert_eq!((left.outcome.tic, right.outcome.tic), (70, 70));
//! assert_ne!(left.frame, right.frame);
//! # Ok::<(), edgedoom::Error>(())
//! ```
//!
//! A later release may add fields to these structs and variants to these enums. As above, end a struct that
//! you build with `..Default::default()`, and give a `match` an arm for the rest.

#![warn(missing_docs)]

mod bake;
#[doc(hidden)]
pub mod cli;
mod client_files;
mod data;
mod embedded;
mod error;
mod game;
mod inspect;
mod instance;
mod pack;
mod probe;
mod replay;
mod report;
mod rooms;
mod runtime;
mod serve;
mod user_file;

pub use data::Data;
pub use error::Error;
pub use game::{Caps, Game};
pub use instance::Instance;
pub use {http, model, wad, wire};
