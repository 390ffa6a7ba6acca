//! What a step takes.

use serde::{Deserialize, Serialize};

use crate::{
    Between, Complevel, Error, MAX_SPAWNS, Options, Place, Preferences, Rules, SEATS, Screen, Script, Spawn,
};

/// One call of the function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub start: Start,
    pub tics: Vec<Tic>,
    /// Return the state after this many tics instead of after all of them.
    pub state_at: Option<u32>,
    /// Leave out what only a client that keeps the result needs: the state, its hash, the commands and the happenings.
    pub brief: bool,
    /// The seat whose picture, sounds and effects are returned.
    pub view: u8,
    /// Whether to draw a frame.
    pub draw: bool,
    pub observe: Observe,
    pub screen: Screen,
    pub between: Between,
    /// Turns the camera by this much of a command's `turn`, in the frame alone.
    pub look: i16,
    /// With any, the frame is drawn in [layers](crate::Layers), and these show the world.
    pub plates: Vec<crate::Plate>,
    /// Opens the state as this player's: the viewing seat's menu shuts, forgets the names of saves, and takes these.
    pub preferences: Option<Preferences>,
}

impl Step {
    /// Whether the two are the same tics for two seats, each with only its own events, and nothing asks for a moment
    /// before their end. If their worlds are alike too, they can be run as one.
    pub fn shares_tics_with(&self, other: &Self) -> bool {
        let is_plain = |step: &Self| {
            let mut speakers = step.tics.iter().flat_map(|tic| &tic.events).map(|&(seat, _)| seat);
            (step.state_at, step.brief, step.between) == (None, false, Between::default())
                && speakers.all(|seat| seat == step.view)
        };
        let world = |tic: &Tic| (tic.repeat, tic.cmds, tic.join, tic.leave);
        self.view != other.view
            && self.tics.iter().map(world).eq(other.tics.iter().map(world))
            && is_plain(self)
            && is_plain(other)
    }

    /// The most pixels that its plates have.
    pub fn pixels_of(&self, plates: impl Fn(&crate::Plate) -> bool) -> u64 {
        self.plates
            .iter()
            .filter(|plate| plates(plate))
            .map(|plate| plate.size(self.screen.size()).pixels())
            .sum()
    }
}

/// Where a step begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    New(NewGame),
    State(Vec<u8>),
}

impl Default for Start {
    fn default() -> Self {
        Self::New(NewGame::default())
    }
}

/// The rules of a game, fixed when it starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewGame {
    /// Without a map the game starts at the title screen.
    pub map: Option<String>,
    /// 1 to 5.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 5)))]
    pub skill: u8,
    /// How many seats are taken, from seat 0 up.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = SEATS)))]
    pub players: u8,
    /// Whether players fight together or each other.
    pub mode: Mode,
    pub nomonsters: bool,
    pub fast: bool,
    pub respawn: bool,
    /// The starting random index. Vanilla's is 0. Under later rules it is added to `rngseed`.
    pub seed: u8,
    /// Round turns as a vanilla demo must, so that the run can be exported.
    pub record: bool,
    /// Multiplayer rules. By default, on with more than one player.
    pub netgame: Option<bool>,
    /// A deathmatch level ends when someone has this many frags; 0 for never.
    pub frag_limit: u16,
    /// A netgame's level ends after this many minutes; 0 for never.
    pub time_limit: u16,
    /// Where players start, by seat. A null or missing one starts where the map says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(length(max = SEATS)))]
    pub starts: Vec<Option<Place>>,
    /// Things to add to the map's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_SPAWNS)))]
    pub spawn: Vec<Spawn>,
    /// The rules to play by, in place of those that the game data asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complevel: Option<Complevel>,
    /// Options of Boom, MBF or MBF21, named as in an OPTIONS lump, and `rngseed`.
    #[serde(skip_serializing_if = "Options::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, u32>"))]
    pub options: Options,
    /// An inventory, things that keep coming, and an end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Script>,
}

impl NewGame {
    /// The same game, saying all of these later rules, so that no OPTIONS lump or default can change them.
    #[must_use]
    pub fn under(self, rules: &Rules) -> Self {
        Self { complevel: Some(rules.complevel), options: rules.options(), seed: 0, ..self }
    }

    /// Its rules under this complevel, in game data that has these options.
    pub fn rules(&self, complevel: Complevel, usual: &Options) -> Result<Rules, Error> {
        for (setting, &value) in &self.options {
            let (name, most) = (setting.name(), setting.most());
            if !setting.applies_to(complevel) {
                return Err(Error::Malformed(format!("complevel {complevel} has no option {name}")));
            }
            if value > most {
                return Err(Error::Malformed(format!("{name} is {value}, but must be from 0 to {most}")));
            }
        }
        let mut rules = Rules::of(complevel).with(usual).with(&self.options);
        if complevel.is_later() {
            rules.rngseed = rules.rngseed.wrapping_add(self.seed.into());
        }
        Ok(rules)
    }

    /// Whether it begins otherwise than its map does. No vanilla demo can hold such a game.
    pub fn is_placed(&self) -> bool {
        self.starts.iter().any(Option::is_some) || !self.spawn.is_empty() || self.script.is_some()
    }

    /// The refusal of more than [`MAX_SPAWNS`].
    pub fn too_many_spawns() -> Error {
        Error::TooLarge(format!("the new game has more things to spawn than the limit of {MAX_SPAWNS}"))
    }
}

impl Default for NewGame {
    fn default() -> Self {
        Self {
            map: None,
            skill: 3,
            players: 1,
            mode: Mode::Coop,
            nomonsters: false,
            fast: false,
            respawn: false,
            seed: 0,
            record: false,
            netgame: None,
            frag_limit: 0,
            time_limit: 0,
            starts: Vec::new(),
            spawn: Vec::new(),
            complevel: None,
            options: Options::new(),
            script: None,
        }
    }
}

/// The kind of a netgame.
///
/// The discriminants are those of a demo's header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Mode {
    #[default]
    Coop = 0,
    Deathmatch = 1,
    Altdeath = 2,
}

impl Mode {
    /// Every mode, indexed by its discriminant.
    pub const ALL: [Self; 3] = [Self::Coop, Self::Deathmatch, Self::Altdeath];
}

/// The input of one tic, or of `repeat` tics in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tic {
    pub repeat: u32,
    /// Each with its seat. They apply on the first of the tics.
    pub events: Vec<(u8, Event)>,
    /// These apply on each of the tics. `None` is built from that seat's events.
    pub cmds: [Option<Cmd>; SEATS],
    /// Bit `n` seats player `n` on the first of the tics, after `leave`. Netgames only.
    pub join: u8,
    /// Bit `n` frees seat `n` on the first of the tics. Netgames only.
    pub leave: u8,
}

impl Default for Tic {
    fn default() -> Self {
        Self { repeat: 1, events: Vec::new(), cmds: [None; SEATS], join: 0, leave: 0 }
    }
}

/// DOOM's own tic command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cmd {
    pub forward: i8,
    pub side: i8,
    pub turn: i16,
    pub buttons: u8,
}

/// Something a player did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Down(Action),
    Up(Action),
    /// Right and forward. One unit to the right turns by 8 of a command's `turn`.
    Mouse(i16, i16),
    /// An analogue stick, right and forward, each from -100 to 100. It stays until the next one.
    Stick(i8, i8),
    /// Typed characters: cheats, a save's name, `y` and `n`, the automap's letters.
    Text(String),
    /// The name of a filled save slot, in answer to [`EffectKind::ListSaves`](crate::EffectKind).
    Slot(u8, String),
    /// A click or tap in a menu, right and down on its picture of 320 by 200.
    Click(i16, i16),
}

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a key or button means.
        ///
        /// The discriminants are part of the state and wire formats: add only at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("enum" = Action::ALL)))]
        pub enum Action { $($(#[$doc])* $name,)* }

        impl Action {
            /// Every action, indexed by its discriminant.
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

actions! {
    /// Like the other five directions, also moves in a menu and pans a free automap.
    Forward,
    Back,
    TurnLeft,
    TurnRight,
    StrafeLeft,
    StrafeRight,
    Run,
    /// Also chooses in a menu, but answers no question.
    Fire,
    /// Also chooses in a menu, but answers no question.
    Use,
    Automap,
    /// Opens and closes the menu, and answers no.
    Menu,
    /// Chooses in a menu, and answers yes.
    Confirm,
    /// While held, turning strafes.
    Strafe,
    Weapon1,
    Weapon2,
    Weapon3,
    Weapon4,
    Weapon5,
    Weapon6,
    Weapon7,
    NextWeapon,
    PreviousWeapon,
    Pause,
    /// Backspace: the previous menu, or one letter less of a save's name.
    Erase,
    /// The automap's zoom when it is open, else the size of the view.
    ZoomIn,
    ZoomOut,
    Help,
    SaveMenu,
    LoadMenu,
    Volume,
    Detail,
    QuickSave,
    EndGame,
    Messages,
    QuickLoad,
    Quit,
    Gamma,
}

/// What to describe beyond the usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observe {
    /// The things in view.
    pub things: bool,
    pub depth: bool,
    /// Implies `things`, to which the labels refer.
    pub labels: bool,
    /// The map's lines.
    pub lines: bool,
    /// Every thing and sector, as the simulation holds them.
    pub world: bool,
    /// The viewing seat's.
    pub preferences: bool,
    /// Those of a new game like this one.
    pub rules: bool,
    /// What the viewing player knows, in map units, degrees and names.
    pub agent: bool,
    /// The walls that the viewing player has seen.
    pub explored: bool,
    /// Labels that mean the same kind of thing on every step.
    pub kinds: bool,
    /// A picture of the walls that the viewing player has seen.
    pub automap: bool,
}

impl Observe {
    /// From the flags of the binary format, which has the fields in their order.
    pub const fn from_bits(bits: u32) -> Self {
        Self {
            things: bits & 1 != 0,
            depth: bits & 2 != 0,
            labels: bits & 4 != 0,
            lines: bits & 8 != 0,
            world: bits & 16 != 0,
            preferences: bits & 32 != 0,
            rules: bits & 64 != 0,
            agent: bits & 128 != 0,
            explored: bits & 256 != 0,
            kinds: bits & 512 != 0,
            automap: bits & 1024 != 0,
        }
    }

    pub fn bits(self) -> u32 {
        let Self { things, depth, labels, lines, world, preferences, rules, agent, explored, kinds, automap } =
            self;
        let flags =
            [things, depth, labels, lines, world, preferences, rules, agent, explored, kinds, automap];
        (0..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum()
    }

    pub const EVERYTHING: Self = Self::from_bits(u32::MAX);
    pub const NOTHING: Self = Self::from_bits(0);
}
