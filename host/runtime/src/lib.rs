//! Game data in, running instances of the function out. It has no server and prints nothing.
//!
//! Start reading at [`Game::load`]: [`Data`] reads the files, [`bake`] makes a module of them, and an
//! [`Instance`] answers requests. The `edgedoom` crate is the public face of this one.

pub mod bake;
mod clock;
mod data;
mod engine;
mod error;
mod game;
mod guests;
mod instance;
mod memory;
pub mod report;
mod resident;
mod sandbox;
pub mod user_file;

pub use clock::ThreadClock;
pub use data::Data;
pub use error::Error;
pub use game::{Game, bake_game};
pub use guests::Guest;
pub use instance::Instance;
pub use memory::MAX_INSTANCES;
pub use resident::Resident;
pub use sandbox::Caps;
