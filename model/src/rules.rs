//! Which engine's rules a game follows, and the options that Boom, MBF and MBF21 add to them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A set of rules, numbered as other ports number them. From Boom on, each has the features of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Complevel {
    /// Whichever of the next three is the IWAD's own. It can be asked for, but is never in force.
    Vanilla = 0,
    Doom2 = 2,
    Ultimate = 3,
    Final = 4,
    Boom = 9,
    Mbf = 11,
    Mbf21 = 21,
}

impl Complevel {
    pub const ALL: [Self; 7] =
        [Self::Vanilla, Self::Doom2, Self::Ultimate, Self::Final, Self::Boom, Self::Mbf, Self::Mbf21];

    const WORDS: [(&str, Self); 4] =
        [("vanilla", Self::Vanilla), ("boom", Self::Boom), ("mbf", Self::Mbf), ("mbf21", Self::Mbf21)];
    const CHOICES: &str = "2, 3, 4, 9, 11, 21, vanilla, boom, mbf or mbf21";

    pub const fn number(self) -> u8 {
        self as u8
    }

    pub fn from_number(number: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.number() == number)
    }

    /// Whether it came after vanilla.
    pub const fn is_later(self) -> bool {
        self.number() >= Self::Boom.number()
    }

    /// The engine that set these rules.
    pub const fn engine(self) -> &'static str {
        match self {
            Self::Vanilla => "vanilla",
            Self::Doom2 => "DOOM 1.9",
            Self::Ultimate => "The Ultimate DOOM",
            Self::Final => "Final DOOM",
            Self::Boom => "Boom",
            Self::Mbf => "MBF",
            Self::Mbf21 => "MBF21",
        }
    }
}

/// As `--complevel` takes it.
impl fmt::Display for Complevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vanilla => f.write_str("vanilla"),
            level => level.number().fmt(f),
        }
    }
}

impl FromStr for Complevel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbered = text.parse().ok().and_then(Self::from_number).filter(|&level| level != Self::Vanilla);
        let named = Self::WORDS.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        let level = numbered.or(named.map(|(_, level)| level));
        level.ok_or_else(|| format!("{text:?} is not a complevel: use {}", Self::CHOICES))
    }
}

impl Serialize for Complevel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Vanilla => serializer.serialize_str("vanilla"),
            level => serializer.serialize_u8(level.number()),
        }
    }
}

/// From a number or a name, so only in formats that say which of the two they hold.
impl<'de> Deserialize<'de> for Complevel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Complevel;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "a complevel: {}", Complevel::CHOICES)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Complevel, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Complevel, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Complevel {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Complevel".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "A set of rules, numbered as other ports number them.",
            "enum": [2, 3, 4, 9, 11, 21, "vanilla", "boom", "mbf", "mbf21"],
        })
    }
}

/// Settings that are given a value. A switch is 0 or 1.
pub type Options = BTreeMap<Setting, u32>;

/// A field of [`Rules`], seen as a number.
trait Value: Copy + Into<u32> {
    fn from_number(number: u32) -> Self;
}

impl Value for bool {
    fn from_number(number: u32) -> Self {
        number != 0
    }
}

impl Value for u8 {
    fn from_number(number: u32) -> Self {
        number as Self
    }
}

impl Value for u16 {
    fn from_number(number: u32) -> Self {
        number as Self
    }
}

impl Value for u32 {
    fn from_number(number: u32) -> Self {
        number
    }
}

/// Each row has a setting's two names, its type and largest value, the complevels that let it be chosen, and its
/// usual values under vanilla, Boom, MBF and MBF21.
macro_rules! settings {
    ($($(#[$doc:meta])* $variant:ident $field:ident: $type:ty, $most:expr, $first:ident..=$last:ident, $usual:expr;)*) => {
        /// One option of a demo's header or an OPTIONS lump.
        ///
        /// The discriminants are part of the state and wire formats: add only at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Setting { $($variant,)* }

        impl Setting {
            /// Every setting, indexed by its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// As JSON and an OPTIONS lump spell it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($field),)* }
            }

            pub const fn most(self) -> u32 {
                match self { $(Self::$variant => $most,)* }
            }

            /// Whether these rules let it be chosen. The others fix it.
            pub fn applies_to(self, level: Complevel) -> bool {
                match self { $(Self::$variant => (Complevel::$first..=Complevel::$last).contains(&level),)* }
            }
        }

        /// The rules in force in one game, fixed when it starts.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Rules {
            pub complevel: Complevel,
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Rules {
            /// With the usual value of each setting, which is dsda-doom's.
            pub fn of(complevel: Complevel) -> Self {
                let column = match complevel {
                    Complevel::Boom => 1,
                    Complevel::Mbf => 2,
                    Complevel::Mbf21 => 3,
                    _ => 0,
                };
                Self { complevel, $($field: Value::from_number($usual[column]),)* }
            }

            pub fn get(&self, setting: Setting) -> u32 {
                match setting { $(Setting::$variant => self.$field.into(),)* }
            }

            /// A value above the setting's largest counts as that.
            pub fn set(&mut self, setting: Setting, value: u32) {
                let value = value.min(setting.most());
                match setting { $(Setting::$variant => self.$field = Value::from_number(value),)* }
            }
        }
    };
}

settings! {
    /// Where the random generator starts.
    Rngseed rngseed: u32, u32::MAX, Boom..=Mbf21, [0, 1993, 1993, 1993];
    /// A monster whose target dies goes back to its last one.
    MonstersRemember monsters_remember: bool, 1, Boom..=Mbf21, [0, 1, 1, 1];
    /// Floors can be icy or muddy.
    VariableFriction variable_friction: bool, 1, Boom..=Mbf, [0, 1, 1, 1];
    /// A shot pushes the player back.
    WeaponRecoil weapon_recoil: bool, 1, Boom..=Mbf21, [0, 0, 0, 0];
    /// Wind, currents and point pushers work.
    AllowPushers allow_pushers: bool, 1, Boom..=Mbf, [0, 1, 1, 1];
    /// The view and the weapon bob.
    PlayerBobbing player_bobbing: bool, 1, Boom..=Mbf21, [1, 1, 1, 1];
    /// Each purpose draws its random numbers from a generator of its own.
    DemoInsurance demo_insurance: bool, 1, Boom..=Mbf, [0, 0, 0, 0];
    /// Monsters that hurt each other fight.
    MonsterInfighting monster_infighting: bool, 1, Mbf..=Mbf21, [1, 1, 1, 1];
    /// Dogs that start beside a lone player.
    PlayerHelpers player_helpers: u8, 3, Mbf..=Mbf21, [0, 0, 0, 0];
    /// How far friends keep from the player, in map units.
    FriendDistance friend_distance: u16, 999, Mbf..=Mbf21, [0, 0, 128, 128];
    /// A monster that can shoot backs away from one that cannot.
    MonsterBacking monster_backing: bool, 1, Mbf..=Mbf21, [0, 0, 0, 0];
    /// Monsters step out from under crushers.
    MonsterAvoidHazards monster_avoid_hazards: bool, 1, Mbf..=Mbf21, [0, 0, 1, 1];
    /// Ice and mud act on monsters too.
    MonsterFriction monster_friction: bool, 1, Mbf..=Mbf21, [0, 0, 1, 1];
    /// Monsters come to the aid of a dying friend.
    HelpFriends help_friends: bool, 1, Mbf..=Mbf21, [0, 0, 0, 0];
    /// Dogs jump down from ledges.
    DogJumping dog_jumping: bool, 1, Mbf..=Mbf21, [0, 0, 1, 1];
    /// Monsters climb steep stairs.
    Monkeys monkeys: bool, 1, Mbf..=Mbf21, [0, 0, 0, 0];
    /// Monsters telefrag on MAP30, and only there.
    CompTelefrag comp_telefrag: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// Nothing that walks is ever pushed off a tall ledge.
    CompDropoff comp_dropoff: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// A crushed corpse is raised as a ghost.
    CompVile comp_vile: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// A pain elemental spits nothing while the level has over 20 lost souls.
    CompPain comp_pain: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// Lost souls can be spat through walls.
    CompSkull comp_skull: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// A fast door sounds twice as it shuts.
    CompBlazing comp_blazing: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// A tagged door's light changes at once.
    CompDoorlight comp_doorlight: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// Specials find neighbouring sectors as vanilla's do.
    CompModel comp_model: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// God mode does not stop the greatest damage.
    CompGod comp_god: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// Things that overhang a ledge do not tip off it.
    CompFalloff comp_falloff: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// Floors and ceilings move as vanilla's do, even through each other.
    CompFloors comp_floors: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// Invulnerability leaves the sky's colours alone.
    CompSkymap comp_skymap: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// Monsters keep after a target that they cannot see.
    CompPursuit comp_pursuit: bool, 1, Mbf..=Mbf21, [1, 1, 0, 1];
    /// Monsters get stuck on a door's tracks.
    CompDoorstuck comp_doorstuck: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// Monsters walk off a moving lift.
    CompStaylift comp_staylift: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// A dead player can end the level.
    CompZombie comp_zombie: bool, 1, Mbf..=Mbf21, [1, 1, 1, 1];
    /// Stairs are built as vanilla's are.
    CompStairs comp_stairs: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// A power from a cheat runs out.
    CompInfcheat comp_infcheat: bool, 1, Mbf..=Mbf21, [1, 1, 0, 0];
    /// A line without a tag acts on every sector without one.
    CompZerotags comp_zerotags: bool, 1, Mbf..=Mbf21, [1, 0, 0, 0];
    /// A monster that the map did not place respawns at the map's origin.
    CompRespawn comp_respawn: bool, 1, Mbf21..=Mbf21, [1, 1, 1, 0];
    /// Lost souls do not bounce off floors and ceilings.
    CompSoul comp_soul: bool, 1, Mbf21..=Mbf21, [1, 1, 1, 0];
    /// Ledges stop monsters that walk.
    CompLedgeblock comp_ledgeblock: bool, 1, Mbf21..=Mbf21, [1, 0, 0, 1];
    /// What `A_Spawn` makes takes its maker's side.
    CompFriendlyspawn comp_friendlyspawn: bool, 1, Mbf21..=Mbf21, [1, 1, 1, 1];
    /// A voodoo doll on a slow conveyor moves too slowly.
    CompVoodooscroller comp_voodooscroller: bool, 1, Mbf21..=Mbf21, [0, 1, 1, 0];
    /// A line's flag 2048 clears all of its flags that vanilla lacks.
    CompReservedlineflag comp_reservedlineflag: bool, 1, Mbf21..=Mbf21, [1, 1, 1, 1];
}

impl Setting {
    /// How many bits hold any of its values.
    pub const fn bits(self) -> u32 {
        u32::BITS - self.most().leading_zeros()
    }
}

impl Rules {
    /// With those of the options that the complevel lets be chosen.
    #[must_use]
    pub fn with(mut self, options: &Options) -> Self {
        for (&setting, &value) in options {
            if setting.applies_to(self.complevel) {
                self.set(setting, value);
            }
        }
        self
    }

    /// Every setting that the complevel lets be chosen.
    pub fn options(&self) -> Options {
        let open = Setting::ALL.iter().filter(|setting| setting.applies_to(self.complevel));
        open.map(|&setting| (setting, self.get(setting))).collect()
    }
}
