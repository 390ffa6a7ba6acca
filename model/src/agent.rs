//! The game as one player would tell it: whole map units, degrees and names.

use serde::{Deserialize, Serialize};

/// The most characters in [`Agent::text`].
pub const MAX_AGENT_TEXT: usize = 2000;
/// The most entries of [`Agent::things`], and of [`Agent::features`].
pub const MAX_AGENT_ENTRIES: usize = 64;

/// What the viewing player knows. A bearing is in degrees from where they face, from -180 to 180, and positive to
/// the left. Distances are in map units, and a player is 32 wide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Agent {
    /// The rest in a few lines, for a language model.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_AGENT_TEXT)))]
    pub text: String,
    /// Null outside a level, where the lists are empty too.
    pub place: Option<Pose>,
    /// Those in a line of sight in any direction, nearest first.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_AGENT_ENTRIES)))]
    pub things: Vec<NamedThing>,
    /// Those in a line of sight or seen before, nearest first.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_AGENT_ENTRIES)))]
    pub features: Vec<Feature>,
    /// What walking straight on would meet.
    pub ahead: Option<Way>,
    /// The same for every 45 degrees, anticlockwise from straight on.
    pub around: Vec<Way>,
    /// The id of the feature that `use` would work now.
    pub within_reach: Option<u32>,
    /// Null if the player took no damage in this step.
    pub hurt: Option<Hurt>,
}

/// Map units east, north and up, and degrees anticlockwise from east.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Pose {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub angle: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NamedThing {
    /// The same in later steps of this level.
    pub id: u32,
    pub name: String,
    pub category: Category,
    pub bearing: i32,
    pub distance: i32,
    /// How far its feet are above the player's.
    pub above: i32,
    pub x: i32,
    pub y: i32,
}

/// Declares an enum whose names are also words of [`Agent::text`].
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
        pub enum $name { $($(#[$each])* #[serde(rename = $word)] $variant,)* }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }
    };
}

words!(Category {
    Monster = "monster",
    Player = "player",
    Projectile = "projectile",
    Explosive = "explosive",
    Key = "key",
    Weapon = "weapon",
    Ammo = "ammo",
    Health = "health",
    Armor = "armor",
    Powerup = "powerup",
    Obstacle = "obstacle",
    Corpse = "corpse",
    Decoration = "decoration",
});

impl Category {
    pub fn is_scenery(self) -> bool {
        matches!(self, Self::Obstacle | Self::Corpse | Self::Decoration)
    }
}

/// A part of the map that a player can work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Feature {
    /// The same in later steps of this level.
    pub id: u32,
    pub kind: FeatureKind,
    /// Such as `closed door`, `secret exit` or `switch that opens a door`.
    pub name: String,
    /// The colour of the card or skull that it needs.
    pub key: Option<Colour>,
    pub by: Trigger,
    pub bearing: i32,
    pub distance: i32,
    /// The middle of its nearest side.
    pub x: i32,
    pub y: i32,
    pub in_sight: bool,
}

words!(FeatureKind {
    Exit = "exit",
    Door = "door",
    Switch = "switch",
    Lift = "lift",
    Teleporter = "teleporter",
});

words!(Colour {
    Blue = "blue",
    Yellow = "yellow",
    Red = "red",
});

words!(
    /// What works a feature.
    Trigger {
        Use = "use",
        Walk = "walk",
        Shoot = "shoot",
    }
);

/// The first thing that a walk in one direction meets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Way {
    pub bearing: i32,
    /// `wall`, `ledge`, `low ceiling`, `drop`, `nothing`, or the name of a feature or a thing.
    pub name: String,
    /// How far the player can walk before meeting it.
    pub distance: i32,
    /// Whether it would stop the player.
    pub blocks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Hurt {
    /// Before armour takes its share.
    pub amount: i32,
    /// Who dealt the last blow, in sight or not. Null for a floor, a crusher or the player's own doing.
    pub by: Option<NamedThing>,
}

/// A line that the player has seen, and that is more than open floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExploredLine {
    /// In map units.
    pub from: [i32; 2],
    pub to: [i32; 2],
    /// Null for a wall or a ledge.
    pub feature: Option<FeatureKind>,
    /// Whether it stops a player from both sides now. A ledge does not: one can jump down.
    pub blocks: bool,
}
