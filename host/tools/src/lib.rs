//! What can be done with a game besides serving it. Nothing here prints.

pub mod export;
mod film;
pub mod inspect;
pub mod probe;
pub mod replay;
