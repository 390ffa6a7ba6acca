//! Patches as Boom's successors read them: with MBF's and MBF21's fields, and tables of any length.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::names::Kind;
use super::pointers::Pointer;
use super::{Field, Patch, Table, Text};

/// How long the engine's tables must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub things: u32,
    pub frames: u32,
    pub sprites: u32,
    pub sounds: u32,
}

/// The rows that have a meaning without any patch.
impl Default for Counts {
    fn default() -> Self {
        Self { things: 145, frames: 1089, sprites: 145, sounds: 114 }
    }
}

/// What a frame does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    /// What this frame does in the unpatched game. Frame 0 does nothing.
    OfFrame(u16),
    Named(Pointer),
}

/// All that a game's patches change in the tables of the later rules. Strings and cheats are in [`Patch`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Later {
    /// They cover every row that is named here, even by a pointer's argument.
    pub counts: Counts,
    /// A pointer's arguments have their usual values where no patch gave any.
    pub numbers: BTreeMap<Field, i32>,
    pub actions: BTreeMap<u16, Code>,
    /// In upper case. Vanilla's own may also be renamed by [`Patch::texts`].
    pub sprites: BTreeMap<u16, String>,
    /// In lower case, without `ds`.
    pub sounds: BTreeMap<u16, String>,
    /// From headings such as `Thing 151 (Name)`, by index.
    pub thing_names: BTreeMap<u16, String>,
    /// The index of the thing that helps a player in place of the dog.
    pub helper: Option<u16>,
    /// Whether vanilla's tables lack rows or pointers that the patches rely on.
    pub outgrows_vanilla: bool,
    /// A hash of what changes play. A game's identity leaves that out, so a state under later rules carries this.
    pub digest: u32,
}

/// The sprites and sounds that MBF and DEHEXTRA add, by number.
fn added_sprites() -> impl Iterator<Item = (u16, String)> {
    let named = "TNT1 DOGS PLS1 PLS2 BON3 BON4 BLD2".split(' ').map(String::from);
    (138..).zip(named.chain((0..100).map(|number| format!("SP{number:02}"))))
}

fn added_sounds() -> impl Iterator<Item = (u16, String)> {
    let dogs = (109..).zip("dgsit dgatk dgact dgdth dgpain".split(' ').map(String::from));
    dogs.chain((0..200).map(|number| (500 + number, format!("fre{number:03}"))))
}

impl Later {
    /// Lengthens the table that a value of this kind is an index of, if there is one.
    pub(super) fn make_room(&mut self, kind: Kind, value: i32) {
        let Counts { things, frames, sprites, sounds } = &mut self.counts;
        let (count, needed) = match kind {
            Kind::Thing => (things, value),
            Kind::Frame => (frames, value.saturating_add(1)),
            Kind::Sprite => (sprites, value.saturating_add(1)),
            Kind::Sound => (sounds, value.saturating_add(1)),
            _ => return,
        };
        *count = needed.max(0).cast_unsigned().max(*count);
    }

    /// To be called after the last patch. Gives the frames whose pointers name a row that cannot exist, and so
    /// name row 0 instead.
    pub(super) fn finish(&mut self, patch: &Patch) -> Vec<u16> {
        for (names, added) in [
            (&mut self.sprites, Vec::from_iter(added_sprites())),
            (&mut self.sounds, added_sounds().collect()),
        ] {
            for (key, new) in &patch.texts {
                let Text::Original(old) = key else { continue };
                if let Some(&(number, _)) = added.iter().find(|(_, name)| name == old) {
                    names.entry(number).or_insert_with(|| new.clone());
                }
            }
        }
        self.make_room(Kind::Sprite, self.sprites.keys().last().map_or(0, |&last| last.into()));
        self.make_room(Kind::Sound, self.sounds.keys().last().map_or(0, |&last| last.into()));

        let mut faulty = Vec::new();
        for (index, code) in self.actions.clone() {
            let Code::Named(pointer) = code else { continue };
            for (slot, kind, usual) in pointer.arguments() {
                let field = Field { table: Table::Frame, index, slot };
                let value = self.numbers.get(&field).copied().unwrap_or(usual);
                let accepted = kind.accept(value).unwrap_or_else(|| {
                    faulty.push(index);
                    0
                });
                self.numbers.insert(field, accepted);
                self.make_room(kind, accepted);
            }
        }
        self.digest = self.hash();
        faulty
    }

    /// FROZEN, as states carry it.
    fn hash(&self) -> u32 {
        let mut words = Vec::new();
        for (&Field { table, index, slot }, &value) in &self.numbers {
            words.extend([table as i32, index.into(), slot.into(), value]);
        }
        for (&frame, &code) in &self.actions {
            words.extend(match code {
                Code::OfFrame(other) => [-1, frame.into(), other.into()],
                Code::Named(pointer) => [-2, frame.into(), pointer as i32],
            });
        }
        words.extend(self.helper.iter().flat_map(|&thing| [-3, thing.into()]));
        let bytes = Vec::from_iter(words.into_iter().flat_map(i32::to_le_bytes));
        xxhash_rust::xxh3::xxh3_64(&bytes) as u32
    }

    /// Every sound that only the later rules can play.
    pub(crate) fn sound_names(&self) -> impl Iterator<Item = String> {
        added_sounds().map(|(_, name)| name).chain(self.sounds.values().cloned())
    }
}
