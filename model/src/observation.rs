//! The game described for programs. Positions are 16.16 fixed point and angles are unsigned 32-bit, as
//! in the engine.

use serde::{Deserialize, Serialize};

use crate::{Agent, ExploredLine, NewGame, Preferences, SEATS};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub angle: u32,
    pub health: i32,
    pub armor: i32,
    pub dead: bool,
    pub ammo: [i32; 4],
    pub weapon: u8,
    pub weapons: u16,
    pub keys: u8,
    pub kills: i32,
    pub items: i32,
    pub secrets: i32,
    /// Times that this player has killed each seat's, their own included.
    pub frags: [i32; SEATS],
    /// The message on this player's screen.
    pub message: Option<String>,
}

/// Something that happened during a tic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Happening {
    pub tic: u32,
    #[serde(flatten)]
    pub kind: HappeningKind,
}

/// `thing` names a kind of thing, such as `imp`; `player` and `by` are seats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum HappeningKind {
    /// A player was hurt, or hurt something.
    Damage {
        thing: String,
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        player: Option<u8>,
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        by: Option<u8>,
        amount: i32,
    },
    Death {
        thing: String,
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        player: Option<u8>,
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        by: Option<u8>,
    },
    Pickup {
        thing: String,
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        player: u8,
    },
    Secret {
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        player: u8,
    },
    Message {
        #[cfg_attr(feature = "schema", schemars(range(max = SEATS - 1)))]
        player: u8,
        text: String,
    },
    LevelEnd {
        map: String,
        secret_exit: bool,
    },
}

/// The answers to [`Observe`](crate::Observe).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    pub things: Option<Vec<SeenThing>>,
    /// For each pixel, row by row: map units ahead of the eye. 0 outside the view and on the weapon,
    /// 65535 for the sky.
    pub depth: Option<Vec<u16>>,
    /// For each pixel, row by row: 0 outside the view, 1 wall, 2 floor, 3 ceiling, 4 sky, 5 weapon, or a
    /// thing's label, from 16.
    pub labels: Option<Vec<u16>>,
    /// As `labels`, but a thing has 16 and the number of its kind, on every step.
    pub kinds: Option<Vec<u16>>,
    /// For each pixel, row by row: an index into the frame's palette.
    pub automap: Option<Vec<u8>>,
    pub lines: Option<Vec<Line>>,
    pub world: Option<World>,
    pub preferences: Option<Preferences>,
    pub rules: Option<NewGame>,
    pub agent: Option<Agent>,
    pub explored: Option<Vec<ExploredLine>>,
}

/// A thing with at least one pixel in view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SeenThing {
    /// Its value in `labels`.
    #[cfg_attr(feature = "schema", schemars(range(min = 16)))]
    pub label: u16,
    /// In a game with a script: a number that it alone has, for as long as it lasts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(rename = "type")]
    pub kind: String,
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub angle: u32,
    pub health: i32,
    /// Left, top, width and height of its visible pixels.
    #[serde(rename = "box")]
    pub screen_box: [u16; 4],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Line {
    pub from: [i32; 2],
    pub to: [i32; 2],
    pub flags: u16,
    pub special: u16,
    pub tag: u16,
    /// Indexes of sectors.
    pub front: Option<u16>,
    pub back: Option<u16>,
    /// Only for a false wall: whether a solid picture fills its opening, from the front and from the back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<[bool; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct World {
    /// In the order in which they think.
    pub things: Vec<Thing>,
    pub sectors: Vec<Sector>,
}

/// The fields keep the engine's names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Thing {
    /// In a game with a script: a number that it alone has, for as long as it lasts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(rename = "type")]
    pub kind: String,
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub angle: u32,
    pub sprite: i32,
    pub frame: i32,
    pub floorz: i32,
    pub ceilingz: i32,
    pub radius: i32,
    pub height: i32,
    pub momx: i32,
    pub momy: i32,
    pub momz: i32,
    pub tics: i32,
    pub flags: i32,
    pub health: i32,
    pub movedir: i32,
    pub movecount: i32,
    pub reactiontime: i32,
    pub threshold: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Sector {
    pub floor: i32,
    pub ceiling: i32,
    pub light: i16,
    pub special: i16,
    pub tag: i16,
}
