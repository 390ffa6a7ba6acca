//! The things that a player can see, by name.

use std::collections::BTreeMap;

use model::{Category, MAX_AGENT_ENTRIES, NamedThing};

use super::viewpoint::{Viewpoint, place_of, whole};
use crate::ffi::*;
use crate::names::thing_name;
use crate::platform::journal::seat_of;

/// Only the nearest things are tested for a line of sight, which bounds the work.
const MOST_TESTED: usize = 384;
/// A thing of the map has the number of its record, from 1. The others' ids begin here.
const PLAYERS: u32 = 100_000;
const BORN: u32 = 1_000_000;
const PASSING: u32 = 100_000_000;

/// Every thing that is more than a puff of smoke, with its id.
pub struct Census(Vec<(&'static mobj_t, u32)>);

impl Census {
    pub fn take() -> Self {
        let mut born = BTreeMap::new();
        let identify = |thing: &'static mobj_t| {
            let (kind, record) = (thing.type_.get(), thing.spawnpoint.record.get());
            let flags = thing.info.get().map_or(0, |info| info.flags.get());
            let id = match thing.player.get().filter(|player| same(player.mo.get(), Some(thing))) {
                Some(player) => PLAYERS + seat_of(player) as u32,
                None if record != 0 => record.into(),
                // The state has no serial numbers, so what lasts of such a thing must do.
                None if flags & MF_MISSILE != 0 => passing([kind, thing.momx.get(), thing.momy.get()]),
                None if flags & MF_SHOOTABLE == 0 => passing([kind, thing.x.get(), thing.y.get()]),
                None => {
                    BORN + 100_000 * (kind as u32 % 990)
                        + *born.entry(kind % 990).and_modify(|it| *it += 1).or_insert(0)
                }
            };
            (thing, id)
        };
        let is_real = |thing: &&mobj_t| thing.flags.get() & (MF_NOBLOCKMAP | MF_MISSILE) != MF_NOBLOCKMAP;
        Self(things().filter(is_real).filter(|it| it.flags.get() & MF_NOSECTOR == 0).map(identify).collect())
    }

    pub fn describe(&self, eye: &Viewpoint, thing: &mobj_t) -> Option<NamedThing> {
        self.0.iter().find(|(it, _)| same(Some(*it), Some(thing))).map(|&(it, id)| describe(eye, it, id))
    }

    /// Scenery gives way when there are too many.
    pub fn in_sight(&self, eye: &Viewpoint) -> Vec<NamedThing> {
        let mut others = Vec::from_iter(self.0.iter().filter(|(it, _)| !same(Some(*it), Some(eye.body))));
        others.sort_by_cached_key(|(it, _)| eye.distance(place_of(it)));
        let seen = others.into_iter().take(MOST_TESTED).filter(|(it, _)| P_CheckSight(eye.body, it));
        let mut seen = Vec::from_iter(seen.map(|&(it, id)| describe(eye, it, id)));
        seen.sort_by_key(|it| it.category.is_scenery());
        seen.truncate(MAX_AGENT_ENTRIES);
        seen.sort_by_key(|it| it.distance);
        seen
    }
}

fn passing(traits: [i32; 3]) -> u32 {
    let mixed =
        traits.iter().fold(0u32, |sum, &it| (sum ^ it as u32).wrapping_mul(0x9e37_79b1).rotate_left(15));
    PASSING + mixed % (9 * PASSING)
}

fn describe(eye: &Viewpoint, thing: &mobj_t, id: u32) -> NamedThing {
    let (name, place) = (thing_name(thing.type_.get()), place_of(thing));
    NamedThing {
        id,
        category: category(thing, &name),
        name,
        bearing: eye.bearing(place),
        distance: eye.distance(place),
        above: whole(&thing.z) - whole(&eye.body.z),
        x: whole(&thing.x),
        y: whole(&thing.y),
    }
}

/// By its flags first, which a patch may have changed.
fn category(thing: &mobj_t, name: &str) -> Category {
    let has = |flag| thing.flags.get() & flag != 0;
    match name {
        _ if has(MF_MISSILE) => Category::Projectile,
        _ if has(MF_CORPSE) || name.starts_with("dead_") => Category::Corpse,
        "player" => Category::Player,
        "barrel" if has(MF_SHOOTABLE) => Category::Explosive,
        _ if has(MF_SHOOTABLE) => Category::Monster,
        _ if has(MF_SPECIAL) => item_category(name),
        _ if has(MF_SOLID) => Category::Obstacle,
        _ => Category::Decoration,
    }
}

fn item_category(name: &str) -> Category {
    match name {
        _ if model::KEYS.contains(&name) => Category::Key,
        _ if model::WEAPONS.contains(&name) => Category::Weapon,
        "green_armor" | "blue_armor" | "armor_bonus" => Category::Armor,
        "health_bonus" | "stimpack" | "medikit" | "soulsphere" | "megasphere" => Category::Health,
        "clip" | "bullet_box" | "rocket" | "rocket_box" | "cell" | "cell_pack" | "shells" | "shell_box"
        | "backpack" => Category::Ammo,
        _ => Category::Powerup,
    }
}
