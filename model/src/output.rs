//! What a step gives.

use serde::{Deserialize, Serialize};

use crate::{Cmd, Happening, NewGame, Observation, Player, SEATS, Size};

/// The result of a step, but for its frame. `state` and `world_hash` are those at `state_at`; the rest
/// describes the game after all the tics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub state: Vec<u8>,
    pub world_hash: u64,
    /// Tics since `new`, in menus too. Sounds, effects and happenings carry the value that this had
    /// after the tic that made them.
    pub tic: u32,
    /// `Title` for all of the demo loop.
    pub phase: Phase,
    /// `None` on the title's pages.
    pub map: Option<String>,
    pub level: Level,
    /// `None` for a free seat.
    pub players: [Option<Player>; SEATS],
    pub interface: Interface,
    pub music: Option<Music>,
    pub sounds: Vec<Sound>,
    pub effects: Vec<Effect>,
    pub happenings: Vec<Happening>,
    /// What each tic ran, `None` for a free seat. All are `None` when the world stood still.
    pub cmds: Vec<[Option<Cmd>; SEATS]>,
    /// Present in a game started with `record`.
    pub recording: Option<Recording>,
    pub observation: Observation,
    /// Of the frame, and of the depth and labels.
    pub size: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Phase {
    #[default]
    Title,
    Level,
    Intermission,
    Finale,
}

/// The level being played, or just finished, and its totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Level {
    /// Tics played in it.
    pub time: u32,
    pub kills: u32,
    pub items: u32,
    pub secrets: u32,
}

/// What the viewing seat has open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Interface {
    pub menu: bool,
    /// The menu waits for a save's name.
    pub typing: bool,
    pub automap: bool,
    pub paused: bool,
}

/// The tune that should be playing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Music {
    /// Its lump is `D_` and this.
    pub name: String,
    pub looping: bool,
    /// Tics that it has played, pauses left out.
    pub position: u32,
    /// 0 to 127.
    #[cfg_attr(feature = "schema", schemars(range(max = 127)))]
    pub volume: u8,
}

/// A sound as the viewing seat hears it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sound {
    pub tic: u32,
    /// Its lump is `DS` and this.
    pub name: String,
    /// 0 to 127, after distance and the menu's setting.
    #[cfg_attr(feature = "schema", schemars(range(max = 127)))]
    pub volume: u8,
    /// 0 is left, 128 the middle, 255 right.
    pub pan: u8,
    /// A sound cuts off an earlier one from the same source. 0 cuts off nothing.
    pub source: u32,
}

/// Something that the client must do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Effect {
    pub tic: u32,
    #[serde(flatten)]
    pub kind: EffectKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum EffectKind {
    /// Melt the previous frame into this tic's.
    Melt,
    /// Keep the state after this tic in a slot.
    Save {
        slot: u8,
        name: String,
    },
    /// Go on from the state in a slot.
    Load {
        slot: u8,
    },
    Quit,
    /// The menu opened: send a `slot` event for each filled slot.
    ListSaves,
    /// A game began from the menu. This tic's command is the first of its demo.
    NewGame,
}

/// What a demo of this game needs besides its commands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Recording {
    /// How the game began.
    pub game: NewGame,
    /// Commands run so far: the length of the demo.
    pub tics: u32,
    /// Why vanilla could not play it back, if it could not.
    pub spoiled: Option<String>,
}

/// What a state holds and where its bytes go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Anatomy {
    pub format: u8,
    /// In the order of the state. They add up to its size.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Part {
    pub name: String,
    /// Records in it.
    pub count: u32,
    pub bits: u32,
}

/// The parts of a step, for profiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Restore,
    Tic,
    Save,
    Draw,
}
