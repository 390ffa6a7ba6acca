//! Rooms and their lobby, with no sockets, clock or randomness of their own.
//!
//! A [`Room`] puts its players' commands in one order and tells everyone. It never simulates the game:
//! for a checkpoint, or a refereed room's frames, it asks its host to call the frame function. A host passes in messages, the time and
//! entropy, carries out each [`Output`], and calls [`Room::advance`] at [`Room::deadline`].

pub mod channel;
mod history;
mod inputs;
mod limits;
mod lobby;
pub mod protocol;
mod referee;
mod room;
mod rules;
mod text;

pub use history::Checkpoint;
pub use limits::*;
pub use lobby::{Answer, Call, Listing, Lobby};
pub use room::{ConnectionId, Output, Room};
pub use rules::{Region, RoomId, Rules};

/// A host's clock: the time since any moment that it likes. To restore a stored room, that moment must be
/// the same after a restart.
pub type Time = std::time::Duration;

/// Random bytes from a source fit for secrets, new for each call that takes them.
pub type Entropy = [u8; 24];
