//! What the C engine calls where it would call its operating system, zone and sound driver.

#![allow(non_snake_case, unsafe_code)]

pub mod fuel;
pub mod journal;
pub mod lumps;
pub mod palette;
pub mod sound;
pub mod strings;
pub mod zone;
