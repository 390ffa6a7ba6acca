//! The movers that a line starts, stops or turns round.

pub mod crusher;
pub mod door;
pub mod lift;
pub mod shift;
pub mod stairs;
