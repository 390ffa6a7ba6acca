//! What a game does beyond its map: an inventory, things that keep coming, and an end.

use serde::{Deserialize, Serialize};

use crate::{Error, KEYS, MAX_SPAWNS, WEAPONS};

/// The most spawners in a script.
pub const MAX_SPAWNERS: usize = 64;
/// The most bytes of a script's JSON.
pub const MAX_SCRIPT_BYTES: usize = 1 << 15;
/// The most units a tic that a target may move.
pub const MAX_SPEED: u8 = 30;
/// The most health, armour or rounds of one kind that a player may begin with.
pub const MAX_HELD_AMOUNT: u16 = 9999;

/// It is part of the state until the level is left, and gives each thing an `id` that lasts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Script {
    /// What every player begins with, in place of a pistol and 50 bullets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inventory: Option<Inventory>,
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_SPAWNERS)))]
    pub spawners: Vec<Spawner>,
    pub until: Until,
    /// With the game's own, it chooses the spawners' places.
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Inventory {
    /// The first is in hand. The fist is always owned.
    pub weapons: Vec<String>,
    pub keys: Vec<String>,
    pub health: u16,
    /// Up to 100 it is green, and above that blue.
    pub armor: u16,
    pub bullets: u16,
    pub shells: u16,
    pub cells: u16,
    pub rockets: u16,
}

impl Default for Inventory {
    fn default() -> Self {
        let (weapons, keys) = (vec![WEAPONS[1].into()], Vec::new());
        Self { weapons, keys, health: 100, armor: 0, bullets: 50, shells: 0, cells: 0, rockets: 0 }
    }
}

/// Adds `count` things at the tic `at`. After that it adds one for each `every` tics in which it has fewer than `most`,
/// and takes away a corpse of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spawner {
    /// Any kind that a map can hold, such as `imp` or `medikit`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The x and y of two opposite corners. Each thing gets a free place between them, by chance.
    pub area: [i16; 4],
    /// Whole degrees, anticlockwise from east.
    #[serde(default)]
    pub angle: i16,
    #[serde(default = "one")]
    pub count: u16,
    #[serde(default)]
    pub at: u32,
    /// 0 for never.
    #[serde(default)]
    pub every: u32,
    /// Of those that are alive or not yet picked up. It is never less than `count`, or than 1.
    #[serde(default)]
    pub most: u16,
    /// 0 for the kind's own.
    #[serde(default)]
    pub health: u16,
    /// The health that each has more than the one before.
    #[serde(default)]
    pub health_gain: u16,
    #[serde(default)]
    pub conduct: Conduct,
    /// The units that a `target` moves in a tic. It turns round where it is stopped.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(range(max = MAX_SPEED)))]
    pub speed: u8,
}

fn one() -> u16 {
    1
}

impl Default for Spawner {
    fn default() -> Self {
        Self {
            kind: String::new(),
            area: [0; 4],
            angle: 0,
            count: one(),
            at: 0,
            every: 0,
            most: 0,
            health: 0,
            health_gain: 0,
            conduct: Conduct::Free,
            speed: 0,
        }
    }
}

/// A `free` thing acts as usual, a `turret` attacks without leaving its place, and a `target` never attacks.
///
/// The discriminants are part of the state's format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Conduct {
    #[default]
    Free = 0,
    Turret = 1,
    Target = 2,
}

/// The level ends as at its exit once any of these holds. 0 is never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Until {
    /// Of all players together.
    pub kills: u32,
    /// Of all players together.
    pub items: u32,
    pub tics: u32,
    /// No player has a round left, or a missile in the air.
    pub spent: bool,
}

impl Spawner {
    /// `most`, as it counts.
    pub fn room(&self) -> u16 {
        self.most.max(self.count).max(1)
    }
}

impl Script {
    /// The refusal of more than [`MAX_SCRIPT_BYTES`].
    pub fn too_long() -> Error {
        Error::TooLarge(format!("the script is longer than the limit of {MAX_SCRIPT_BYTES} bytes"))
    }

    /// All that can be told without a level.
    pub fn check(&self) -> Result<(), Error> {
        let things: usize = self.spawners.iter().map(|it| usize::from(it.room())).sum();
        if self.spawners.len() > MAX_SPAWNERS || things > MAX_SPAWNS {
            return Err(Error::TooLarge(format!(
                "the script has {} spawners of {things} things in all, and the limits are {MAX_SPAWNERS} and {MAX_SPAWNS}",
                self.spawners.len()
            )));
        }
        for (at, Spawner { speed, conduct, .. }) in self.spawners.iter().enumerate() {
            if *speed > if *conduct == Conduct::Target { MAX_SPEED } else { 0 } {
                return Err(Error::Malformed(format!(
                    "spawners[{at}]: speed is {speed}, but goes up to {MAX_SPEED}, and needs the conduct `target`"
                )));
            }
        }
        self.inventory.as_ref().map_or(Ok(()), Inventory::check)
    }
}

impl Inventory {
    /// In the order of [`AMMO`](crate::AMMO).
    pub fn ammo(&self) -> [u16; 4] {
        [self.bullets, self.shells, self.cells, self.rockets]
    }

    fn check(&self) -> Result<(), Error> {
        let refuse = |cause: String| Err(Error::Malformed(format!("inventory: {cause}")));
        for (what, names, known) in [("weapon", &self.weapons, &WEAPONS[..]), ("key", &self.keys, &KEYS[..])]
        {
            if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
                let name: String = name.chars().take(40).collect();
                return refuse(format!("there is no {what} {name:?}; there are {}", known.join(", ")));
            }
        }
        let mut amounts = self.ammo().into_iter().chain([self.health, self.armor]);
        if self.health == 0 || amounts.any(|amount| amount > MAX_HELD_AMOUNT) {
            return refuse(format!("health goes from 1 to {MAX_HELD_AMOUNT}, and armor and rounds from 0"));
        }
        Ok(())
    }
}
