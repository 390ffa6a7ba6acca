//! Maps: found in a WAD, checked, and mended where vanilla would have got by.

mod blockmap;
mod check;
mod partition;
pub(crate) mod records;
pub(crate) mod tree;
mod wide;

use std::collections::HashSet;

use records::{Line, Record, Sector, Side, Thing, Vertex};

use crate::dehacked::Patch;
use crate::merge::Entry;
use crate::name::{Name, shown, trimmed};
use crate::warnings::Warnings;
use crate::{GameMode, Lump, Map, later_engines, lump_name, vanilla};

pub(crate) const LUMPS: [&str; 10] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT",
    "BLOCKMAP",
];

/// How far the end of a map in UDMF format is looked for.
const MAX_UDMF_LUMPS: usize = 16;

/// A map as its WAD has it. A lump that it lacks is empty.
pub(crate) struct RawMap<'a> {
    pub(crate) marker: Entry<'a>,
    pub(crate) lumps: [&'a [u8]; 10],
    /// Why it cannot be played, if its format is another engine's.
    pub(crate) foreign: Option<&'static str>,
}

/// If `marker` starts a map, takes its lumps off the front of `rest`.
pub(crate) fn take<'a>(marker: Entry<'a>, rest: &mut &[Lump<'a>]) -> Option<RawMap<'a>> {
    let next = |rest: &[Lump]| rest.first().map(|lump| shown(&lump.name)).unwrap_or_default();
    let first = next(rest);
    if first == "TEXTMAP" {
        let end =
            rest.iter().take(MAX_UDMF_LUMPS).position(|lump| trimmed(&lump.name) == b"ENDMAP").unwrap_or(0);
        *rest = &rest[end + 1..];
        let foreign = Some("the map is in UDMF format, which a vanilla engine cannot play");
        return Some(RawMap { marker, lumps: [&[]; 10], foreign });
    }
    // What counts as a map reaches a game's identity, so this must not learn of longer names.
    let has_usual_name = matches!(
        trimmed(&marker.name),
        [b'E', b'0'..=b'9', b'M', b'0'..=b'9'] | [b'M', b'A', b'P', b'0'..=b'9', b'0'..=b'9']
    );
    if first != "THINGS" && !(LUMPS.contains(&first.as_str()) && has_usual_name) {
        return None;
    }
    let mut lumps = [None; 10];
    while let Some(slot) =
        LUMPS.iter().position(|name| *name == next(rest)).filter(|&slot| lumps[slot].is_none())
    {
        lumps[slot] = rest.split_off_first().map(|lump| lump.data);
    }
    let foreign = match next(rest).as_str() {
        "BEHAVIOR" => Some("the map is in Hexen format, which a vanilla engine cannot play"),
        "LEAFS" => Some("the map is for DOOM 64 or a console, and a vanilla engine cannot play it"),
        _ => None,
    };
    Some(RawMap { marker, lumps: lumps.map(Option::unwrap_or_default), foreign })
}

/// What some maps name.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) textures: HashSet<Name>,
    pub(crate) flats: HashSet<Name>,
    pub(crate) things: HashSet<i16>,
}

/// What a map may name.
pub(crate) struct Available<'a> {
    pub(crate) mode: GameMode,
    pub(crate) patch: &'a Patch,
    pub(crate) textures: HashSet<Name>,
    /// Those of `textures` that lack a patch.
    pub(crate) incomplete: HashSet<Name>,
    pub(crate) flats: HashSet<Name>,
    /// Shown in place of a missing flat.
    pub(crate) spare_flat: Name,
}

/// A map's ten lumps.
pub(crate) struct Level([Vec<u8>; 10]);

impl Level {
    pub(crate) fn new(lumps: [Vec<u8>; 10]) -> Self {
        Self(lumps)
    }

    /// As in vanilla, bytes after the last whole record do not count.
    pub(crate) fn all<R: Record>(&self) -> &[R] {
        let bytes = &self.0[R::LUMP];
        bytemuck::cast_slice(&bytes[..bytes.len() - bytes.len() % size_of::<R>()])
    }

    pub(crate) fn count<R: Record>(&self) -> usize {
        self.all::<R>().len()
    }

    /// The lowest and the highest of the vertexes' coordinates.
    fn bounds(&self) -> [[i64; 2]; 2] {
        let along = |axis: usize| self.all::<Vertex>().iter().map(move |it| i64::from(it.at[axis].get()));
        [[0, 1].map(|axis| along(axis).min().unwrap_or(0)), [0, 1].map(|axis| along(axis).max().unwrap_or(0))]
    }

    fn all_mut<R: Record>(&mut self) -> &mut [R] {
        let whole = size_of_val(self.all::<R>());
        bytemuck::cast_slice_mut(&mut self.0[R::LUMP][..whole])
    }

    pub(crate) fn pack(&self) -> Vec<u8> {
        Map::pack(self.0.each_ref().map(Vec::as_slice))
    }

    pub(crate) fn note_uses(&self, uses: &mut Uses) {
        let sides = self.all::<Side>().iter();
        uses.textures.extend(sides.flat_map(|side| [side.upper, side.lower, side.middle]).map(lump_name));
        uses.flats.extend(self.all::<Sector>().iter().flat_map(|sector| sector.flats).map(lump_name));
        uses.things.extend(self.all::<Thing>().iter().map(|thing| thing.kind.get()));
    }

    /// Replaces the names of textures and flats that do not exist.
    pub(crate) fn mend_names(&mut self, available: &Available, place: &str, warnings: &mut Warnings) {
        for side in self.all_mut::<Side>() {
            for texture in [&mut side.upper, &mut side.lower, &mut side.middle] {
                *texture = lump_name(*texture);
                if texture[0] == b'-' {
                    continue;
                }
                if !available.textures.contains(texture) {
                    if !trimmed(texture).is_empty() {
                        warnings.add(place, "missing textures are not drawn", shown(texture));
                    }
                    *texture = lump_name("-");
                } else if available.incomplete.contains(texture) {
                    warnings.add(place, "textures are missing some of their patches", shown(texture));
                }
            }
        }
        for flat in self.all_mut::<Sector>().iter_mut().flat_map(|sector| &mut sector.flats) {
            *flat = lump_name(*flat);
            if !available.flats.contains(flat) {
                warnings.add(place, "missing flats are drawn as another", shown(flat));
                *flat = available.spare_flat;
            }
        }
    }

    /// Reports what the map asks for and vanilla does not know: the marks of a map for Boom or later.
    pub(crate) fn warn_of_extensions(&self, available: &Available, place: &str, warnings: &mut Warnings) {
        let patched: HashSet<_> = available.patch.thing_numbers().collect();
        if let Some(rules) = later_engines::needed_by(self, &patched) {
            warnings.add(place, "the map may be impossible to finish, as it needs the rules of", rules);
        }
        for special in self.all::<Line>().iter().map(|line| line.special) {
            if !later_engines::is_line_special(special.get()) {
                warnings.add(
                    place,
                    "unknown line specials (for Boom or a later engine) do nothing",
                    special.index(),
                );
            }
        }
        for special in self.all::<Sector>().iter().map(|sector| sector.special) {
            if !vanilla::is_sector_special(special.get()) {
                warnings.add(
                    place,
                    "unknown sector specials (for Boom or a later engine) do nothing",
                    special.index(),
                );
            }
        }
        for kind in self.all::<Thing>().iter().map(|thing| thing.kind.get()) {
            if available.mode != GameMode::Commercial && vanilla::is_sequel_monster(kind) {
                warnings.add(
                    place,
                    "as in vanilla, no thing after one of DOOM II's monsters is placed",
                    kind,
                );
            } else if !vanilla::is_thing(kind) && !patched.contains(&kind.into()) {
                warnings.add(place, "unknown things are left out", kind);
            }
        }
    }
}
