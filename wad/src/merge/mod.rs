//! Lays WADs over one another, sorting their lumps into maps, sprites, flats and the rest.
//!
//! A game's identity is taken from the result, so what goes where must never change.

mod maps;

use std::collections::{BTreeMap, HashMap, HashSet};

pub(crate) use self::maps::RawMap;
use crate::name::{Name, shown, trimmed};
use crate::vanilla::ANIMATED_FLATS;
use crate::warnings::Warnings;
use crate::{Lump, lump_name, oversized};

pub(crate) const FLAT_BYTES: usize = 64 * 64;

/// A lump and where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) name: Name,
    pub(crate) data: &'a [u8],
    pub(crate) file: &'a str,
    /// 0 for the IWAD, then each PWAD's turn.
    pub(crate) layer: usize,
}

#[derive(Default)]
pub(crate) struct Merged<'a> {
    /// Every version of each lump that is no map, sprite or flat, oldest first.
    pub(crate) loose: BTreeMap<Name, Vec<Entry<'a>>>,
    /// Oldest first: later ones replace earlier ones angle by angle.
    pub(crate) sprites: Vec<Entry<'a>>,
    /// In the order that numbers them. The IWAD's keep vanilla's numbers, so some are empty markers.
    pub(crate) flats: Vec<Entry<'a>>,
    pub(crate) maps: BTreeMap<String, RawMap<'a>>,
    /// Each layer's file.
    pub(crate) files: Vec<&'a str>,
    /// The names of each layer's maps.
    pub(crate) map_names: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Loose,
    Sprites,
    Flats,
    Patches,
}

/// The section that a marker such as `SS_START` or `F1_END` leads into. The numbered ones lead nowhere new.
fn marker(name: &Name, current: Section) -> Option<Section> {
    let name = trimmed(name);
    let start = name.strip_suffix(b"_START");
    let section = match start.or(name.strip_suffix(b"_END"))? {
        b"S" | b"SS" => Section::Sprites,
        b"F" | b"FF" => Section::Flats,
        b"P" | b"PP" => Section::Patches,
        [b'S' | b'F' | b'P', b'0'..=b'9'] => return Some(current),
        _ => return None,
    };
    Some(if start.is_some() { section } else { Section::Loose })
}

impl<'a> Merged<'a> {
    /// Adds a WAD, and returns the names of its maps.
    pub(crate) fn add(&mut self, file: &'a str, lumps: &[Lump<'a>]) -> &[String] {
        let layer = self.map_names.len();
        let has = |name: &str| lumps.iter().any(|lump| trimmed(&lump.name) == name.as_bytes());
        // Vanilla finds new flats that have only an end marker after them, and some WADs count on it.
        let unmarked_flats = has("F_END") && !has("F_START") && !has("FF_START");
        let known_sprites: HashSet<_> = self.sprites.iter().map(|sprite| sprite.name).collect();
        let known_flats: HashSet<_> = self.flats.iter().map(|flat| flat.name).collect();

        let (mut maps, mut flats) = (Vec::new(), Vec::new());
        let mut section = Section::Loose;
        let mut rest = lumps;
        while let [Lump { name, data }, after @ ..] = rest {
            let entry = Entry { name: *name, data, file, layer };
            rest = after;
            if let Some(map) = maps::take(entry, &mut rest) {
                maps.push(shown(name));
                self.maps.insert(shown(name), map);
            } else if let Some(next) = marker(name, section) {
                // An animation's phase depends on its flats' numbers, and vanilla counts markers among them.
                if layer == 0 && [section, next] == [Section::Flats; 2] {
                    flats.push(Entry { data: &[], ..entry });
                }
                section = next;
            } else {
                let flat = data.len() == FLAT_BYTES && (unmarked_flats || known_flats.contains(name));
                match section {
                    Section::Flats if layer == 0 => flats.push(entry),
                    Section::Sprites | Section::Flats if data.is_empty() => {}
                    Section::Sprites => self.sprites.push(entry),
                    Section::Flats => flats.push(entry),
                    Section::Loose if known_sprites.contains(name) => self.sprites.push(entry),
                    Section::Loose if flat => flats.push(entry),
                    Section::Loose | Section::Patches => self.loose.entry(*name).or_default().push(entry),
                }
            }
        }
        match layer {
            0 => self.flats = flats,
            _ => self.add_flats(&flats),
        }
        self.files.push(file);
        self.map_names.push(maps);
        &self.map_names[layer]
    }

    /// A flat takes the place of its namesake, so that replacing one frame keeps an animation whole. But a
    /// WAD that has both ends of an animation decides all that lies between them.
    fn add_flats(&mut self, flats: &[Entry<'a>]) {
        for ends in ANIMATED_FLATS {
            let [first, last] = ends.map(|end| flats.iter().position(|flat| flat.name == lump_name(end)));
            let Some(frames) = first.zip(last).and_then(|(first, last)| flats.get(first..=last)) else {
                continue;
            };
            let frames: HashSet<_> = frames.iter().map(|flat| flat.name).collect();
            let [first, last] =
                ends.map(|end| self.flats.iter().position(|flat| flat.name == lump_name(end)));
            let old = first.zip(last).and_then(|(first, last)| self.flats.get(first..=last));
            let old: HashSet<_> = old.unwrap_or_default().iter().map(|flat| flat.name).collect();
            // The ends alone, or any other part of the old frames, only repaints them.
            if !frames.is_subset(&old) {
                self.flats.retain(|flat| !frames.contains(&flat.name));
            }
        }
        let mut places: HashMap<_, _> = self.flats.iter().map(|flat| flat.name).zip(0..).collect();
        for &flat in flats {
            let place = *places.entry(flat.name).or_insert(self.flats.len());
            match self.flats.get_mut(place) {
                Some(old) => *old = flat,
                None => self.flats.push(flat),
            }
        }
    }

    pub(crate) fn versions(&self, name: &Name) -> &[Entry<'a>] {
        self.loose.get(name).map_or(&[], Vec::as_slice)
    }

    /// The newest version of a lump that is `usable`. Newer ones are reported as this `fault`.
    pub(crate) fn newest(
        &self,
        name: &Name,
        usable: impl Fn(&[u8]) -> bool,
        fault: &'static str,
        warnings: &mut Warnings,
    ) -> Option<&'a [u8]> {
        for entry in self.versions(name).iter().rev() {
            if usable(entry.data) {
                return Some(entry.data);
            }
            oversized::report(entry.file, Lump { name: *name, data: entry.data }, fault, warnings);
        }
        None
    }
}
