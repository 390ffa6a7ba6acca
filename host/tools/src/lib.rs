//! What can be done with a game besides serving it. Nothing here prints.

pub mod crowd;
mod demo_file;
pub mod export;
mod film;
pub mod inspect;
mod output;
pub mod percentiles;
pub mod probe;
pub mod replay;
mod replies;
mod trace;
