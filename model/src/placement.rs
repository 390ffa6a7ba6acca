//! Where a new game puts players and things, besides what its map says.

use serde::{Deserialize, Serialize};

/// The most things that a new game may add to its map.
pub const MAX_SPAWNS: usize = 1024;

/// Where a player starts, in whole map units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Place {
    /// Eastwards.
    pub x: i16,
    /// Northwards.
    pub y: i16,
    /// Whole degrees, anticlockwise from east.
    #[serde(default)]
    pub angle: i16,
}

/// A thing to add to the map, in whole map units.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spawn {
    /// Any kind that a map can hold, such as `imp` or `medikit`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Eastwards.
    pub x: i16,
    /// Northwards.
    pub y: i16,
    /// Whole degrees, anticlockwise from east.
    #[serde(default)]
    pub angle: i16,
}

impl Spawn {
    pub fn place(&self) -> Place {
        Place { x: self.x, y: self.y, angle: self.angle }
    }
}
