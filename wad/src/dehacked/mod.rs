//! DeHackEd and BEX patches, parsed into a list of changes whose indexes are all in range.
//!
//! Each is read in two ways at once: as a [`Patch`] for vanilla's rules, and as a [`Later`] for the others.

mod later;
mod names;
mod parse;
mod pointers;
pub mod slot;
mod text;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::later::{Code, Counts, Later};
pub use self::names::MAX_ROWS;
pub(crate) use self::parse::Patches;
pub use self::pointers::Pointer;
pub(crate) use self::text::decode;

/// The sizes of vanilla's tables.
pub const THINGS: u16 = 137;
pub const FRAMES: u16 = 967;
pub const SPRITES: u16 = 138;
pub const SOUNDS: u16 = 109;
pub const WEAPONS: u16 = 9;
pub const AMMO: u16 = 4;

/// The slot of a frame's code pointer. Its value is the frame that has this pointer in the unpatched game.
pub const ACTION: u8 = 3;

/// The discriminants are part of a game's identity, and so are the slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Table {
    /// Counted from 0. Slots are the fields of `mobjinfo_t`, in order.
    Thing = 0,
    /// Slots are the fields of `state_t`.
    Frame = 1,
    /// Slots are the fields of `weaponinfo_t`.
    Weapon = 2,
    /// Slot 0 is the most that can be carried, and slot 1 a clip.
    Ammo = 3,
    /// One row, whose slots follow `deh_misc.h`.
    Misc = 4,
    /// Seconds. The index is the map, from 1, and the slot its episode, or 0 for DOOM II.
    Par = 5,
}

/// One number in one of the engine's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Field {
    pub table: Table,
    pub index: u16,
    pub slot: u8,
}

/// One of the engine's strings.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Text {
    /// By its words in the unpatched game.
    Original(String),
    /// By its BEX name, such as `GOTARMOR`, in upper case.
    Named(String),
}

/// What all of a game's patches change in vanilla's tables. It reaches a game's identity, so it must never learn
/// of more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    pub numbers: BTreeMap<Field, i32>,
    /// Numbers that were written with a decimal point, which win over `numbers`. They reach neither a game's
    /// identity nor the values that format 1 is coded against.
    pub decimals: BTreeMap<Field, i32>,
    /// Each key once. Two keys can mean the same string, and then the later one wins.
    pub texts: Vec<(Text, String)>,
    /// By the cheat's place in a patch's Cheat section: music, chainsaw, god mode, keys, ammo, the two
    /// for clipping, the six powers, their menu, level, position, map.
    pub cheats: BTreeMap<u8, String>,
}

impl Patch {
    /// What stands in place of one of the engine's strings, going by its original words alone.
    pub(crate) fn text<'a>(&'a self, original: &'a str) -> &'a str {
        self.place_of(original).map_or(original, |place| &self.texts[place].1)
    }

    fn place_of(&self, original: &str) -> Option<usize> {
        self.texts.iter().position(|(key, _)| matches!(key, Text::Original(key) if key == original))
    }

    /// Withdraws the replacement of one of the engine's strings.
    pub(crate) fn take_text(&mut self, original: &str) -> Option<String> {
        self.place_of(original).map(|place| self.texts.remove(place).1)
    }

    /// Whether a string short enough to name a sprite or a sound is replaced.
    pub(crate) fn renames(&self) -> bool {
        self.texts.iter().any(|(key, _)| matches!(key, Text::Original(key) if key.len() <= 6))
    }

    /// The flats that BEX strings put behind the story.
    pub(crate) fn story_flats(&self) -> impl Iterator<Item = &str> {
        let flats =
            self.texts.iter().filter(|(key, _)| matches!(key, Text::Named(key) if key.starts_with("BGFLAT")));
        flats.map(|(_, flat)| flat.as_str())
    }

    /// Each field that is set, once, with the value that wins.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&Field, &i32)> {
        self.numbers.iter().filter(|(field, _)| !self.decimals.contains_key(field)).chain(&self.decimals)
    }
}
