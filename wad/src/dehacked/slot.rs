//! The slots of the later rules' fields, which follow vanilla's.

/// A thing's number, from 1, or 0 for none.
pub const DROPPED_ITEM: u8 = 23;
pub const INFIGHTING_GROUP: u8 = 24;
/// Negative for none, not even the thing's own kind.
pub const PROJECTILE_GROUP: u8 = 25;
pub const SPLASH_GROUP: u8 = 26;
pub const THING_FLAGS: u8 = 27;
pub const RIP_SOUND: u8 = 28;
pub const FAST_SPEED: u8 = 29;
pub const MELEE_RANGE: u8 = 30;
pub const BLOOD_COLOR: u8 = 31;

/// The first of a frame's two numbers that MBF's pointers read.
pub const MISC: u8 = 5;
/// The first of its eight that MBF21's read.
pub const ARGS: u8 = 7;
pub const FRAME_FLAGS: u8 = 15;

pub const AMMO_PER_SHOT: u8 = 6;
pub const WEAPON_FLAGS: u8 = 7;
