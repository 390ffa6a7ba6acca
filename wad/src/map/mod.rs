//! Maps: found in a WAD, checked, and mended where vanilla would have got by.

mod blockmap;
mod check;
mod partition;
pub(crate) mod records;
pub(crate) mod tree;
mod wide;

use std::collections::HashSet;

use model::Complevel;
use records::{Record, Sector, Side, Thing, Vertex};

use crate::name::{Name, shown, trimmed};
use crate::warnings::Warnings;
use crate::{GameMode, lump_name};

pub(crate) const LUMPS: [&str; 10] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT",
    "BLOCKMAP",
];

/// What some maps name.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) textures: HashSet<Name>,
    pub(crate) flats: HashSet<Name>,
    pub(crate) things: HashSet<i16>,
}

/// What a map may name.
pub(crate) struct Available {
    pub(crate) mode: GameMode,
    pub(crate) complevel: Complevel,
    /// The numbers that patches give to things.
    pub(crate) patched_things: HashSet<i32>,
    pub(crate) textures: HashSet<Name>,
    /// Those of `textures` that lack a patch.
    pub(crate) incomplete: HashSet<Name>,
    pub(crate) flats: HashSet<Name>,
    /// Shown in place of a missing flat.
    pub(crate) spare_flat: Name,
}

/// A map's ten lumps.
pub(crate) struct Level(pub(crate) [Vec<u8>; 10]);

impl Level {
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

    pub(crate) fn all_mut<R: Record>(&mut self) -> &mut [R] {
        let whole = size_of_val(self.all::<R>());
        bytemuck::cast_slice_mut(&mut self.0[R::LUMP][..whole])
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
}
