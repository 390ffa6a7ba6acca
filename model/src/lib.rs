//! The words of the frame function: what a step takes and what it gives.
//!
//! Plain data, shared by the engine, the wire formats, the rooms and the host. Nothing here knows C,
//! HTTP or a byte layout.
//!
//! On a type that derives `JsonSchema`, the first paragraph of each doc comment is also the description in
//! `/v1/openapi.json`.

mod agent;
mod input;
mod layers;
mod observation;
mod output;
mod placement;
mod preferences;
mod rules;
mod screen;
mod script;
pub mod specials;

pub use agent::*;
pub use input::*;
pub use layers::*;
pub use observation::*;
pub use output::*;
pub use placement::*;
pub use preferences::*;
pub use rules::*;
pub use screen::*;
pub use script::*;

/// Seats in a game.
pub const SEATS: usize = 4;
/// Tics in a second.
pub const TIC_RATE: u32 = 35;
/// Width of a frame in pixels, unless a [`Screen`] says otherwise.
pub const WIDTH: usize = 320;
/// Height of a frame in pixels, unless a [`Screen`] says otherwise.
pub const HEIGHT: usize = 200;
/// Slots in the save and load menus.
pub const SAVE_SLOTS: usize = 6;
/// Names of [`Player::weapon`] and of the bits of [`Player::weapons`].
pub const WEAPONS: [&str; 9] = [
    "fist",
    "pistol",
    "shotgun",
    "chaingun",
    "rocket_launcher",
    "plasma_rifle",
    "bfg",
    "chainsaw",
    "super_shotgun",
];
/// Names of the entries of [`Player::ammo`].
pub const AMMO: [&str; 4] = ["bullets", "shells", "cells", "rockets"];
/// Names of the bits of [`Player::keys`].
pub const KEYS: [&str; 6] =
    ["blue_card", "yellow_card", "red_card", "blue_skull", "yellow_skull", "red_skull"];

/// Why a step gave no result. Sending the same step again gives the same error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request makes no sense, or its state is damaged.
    #[error("{0}")]
    Malformed(String),
    /// The state belongs to other game data, or to a newer format.
    #[error("{0}")]
    Foreign(String),
    /// The request, or the game in it, is past a limit.
    #[error("{0}")]
    TooLarge(String),
    /// The engine cannot go on with this input.
    #[error("{0}")]
    Stuck(String),
}
