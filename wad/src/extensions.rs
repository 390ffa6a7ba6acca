//! What a game adds to vanilla's built-in tables: its own animations, switches, levels and episodes.
//!
//! None of this reaches a game's identity but as the lumps that it is read from.

use serde::{Deserialize, Serialize};

use crate::Place;

/// The most animations, and the most switches.
pub const MAX_TABLE_ENTRIES: usize = 1024;
pub const MAX_EPISODES: usize = 8;
pub const MAX_BOSS_ACTIONS: usize = 16;

/// Every number in it is in range, and every picture and tune that it names is in the bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extensions {
    /// From ANIMATED, in place of vanilla's.
    pub animations: Option<Vec<Animation>>,
    /// From SWITCHES, in place of vanilla's: the numbers of each one's two textures.
    pub switches: Option<Vec<[u16; 2]>>,
    /// For each map that UMAPINFO describes or that vanilla has no place for.
    pub levels: Vec<LevelInfo>,
    /// The whole menu, if it is not vanilla's. It is never empty.
    pub episodes: Option<Vec<Episode>>,
    /// In the order of the maps and their lines.
    pub tints: Vec<Tint>,
    /// The game's own table of translucency, of 256 by 256 bytes.
    pub tranmap: Option<String>,
    /// From MUSINFO: a map, a number from 1 to 64, and a lump after `D_`.
    pub tunes: Vec<(Place, u8, String)>,
}

/// The lumps that one of Boom's lines names on its front side, in place of textures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tint {
    pub place: Place,
    pub line: u16,
    /// For the upper, lower and middle texture. A line 242 has colour maps, of 34 by 256 bytes, and a line 260
    /// has a table of translucency in the middle.
    pub lumps: [Option<String>; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Animation {
    /// Otherwise its frames are flats.
    pub is_texture: bool,
    pub first: u16,
    pub frames: u16,
    /// For each frame.
    pub tics: u16,
}

/// Where a field is `None`, vanilla decides. Pairs are for the normal exit and the secret one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LevelInfo {
    pub place: Place,
    /// For the automap.
    pub title: Option<String>,
    /// Its name in the intermission.
    pub name_picture: Option<String>,
    pub exit_picture: Option<String>,
    pub enter_picture: Option<String>,
    pub sky: Option<String>,
    /// This and `story_tune` are lumps after `D_`.
    pub tune: Option<String>,
    pub par_seconds: Option<u16>,
    pub next: [Option<Place>; 2],
    /// Where the later rules go if `next` does not say. As in dsda-doom, a described map leads to the next by number.
    pub following_map: Option<u8>,
    /// An empty one is not shown.
    pub stories: [Option<String>; 2],
    pub story_flat: Option<String>,
    pub story_picture: Option<String>,
    pub story_tune: Option<String>,
    pub ending: Option<Ending>,
    /// For [`Ending::Picture`].
    pub end_picture: Option<String>,
    /// An ending comes with no intermission before it.
    pub skips_intermission: bool,
    /// Those that vanilla has the things and the specials for.
    pub boss_actions: Option<Vec<BossAction>>,
    /// All of them, for the later rules.
    pub later_boss_actions: Option<Vec<BossAction>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The game goes on, even from a map that usually ends it.
    Never,
    /// That of the map's episode, or Doom II's.
    Usual,
    Picture,
    Bunny,
    Cast,
}

/// When the last thing of a kind dies, it is as if a line were set off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BossAction {
    /// Counted from 0.
    pub thing: u16,
    pub special: i16,
    pub tag: i16,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episode {
    pub start: Place,
    pub picture: String,
    /// The key that picks it in the menu, or 0.
    pub key: u8,
}
