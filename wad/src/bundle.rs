//! Checked, merged game data as one run of bytes.
//!
//! The layout is private to a build: the length of an index, the index, then the lumps' data. Nothing
//! that outlives a deployment depends on it.
//!
//! A bundle may begin with its *opening*: a bundle of one map, which plays before the rest has been downloaded. The
//! opening's index then points at the whole game's, which follows all the data.

use std::collections::BTreeMap;

use model::{Complevel, NewGame, Options};
use serde::{Deserialize, Serialize};

use crate::dehacked::{Later, Patch};
use crate::extensions::Extensions;
use crate::{Error, Lump, Rules, lump_name, refuse};

const MAGIC: &[u8; 4] = b"EDB1";
/// The magic and the index's length.
const HEADER: usize = 8;
const ALIGNMENT: usize = 4;
/// The renderer may read this far past a picture's column, so that much follows the last lump.
const TAIL: usize = 256;
/// The most that a map's ten lumps may add up to.
pub(crate) const MAX_MAP_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map<'a> {
    /// Such as `E1M1` or `MAP01`.
    pub name: String,
    /// Deflated, as it is only read while baking.
    pub(crate) packed: &'a [u8],
}

impl Map<'_> {
    /// The nodes may be in any format that is read, and a BLOCKMAP that has to be built has at most its header.
    pub(crate) fn inflate(&self) -> Result<[Vec<u8>; 10], Error> {
        miniz_oxide::inflate::decompress_to_vec_with_limit(self.packed, MAX_MAP_BYTES + 64)
            .ok()
            .and_then(|bytes| {
                postcard::from_bytes::<[&[u8]; 10]>(&bytes).ok().map(|lumps| lumps.map(Vec::from))
            })
            .ok_or_else(|| Error(format!("the bundle's {} is damaged", self.name)))
    }

    pub(crate) fn pack(lumps: &[Vec<u8>; 10]) -> Vec<u8> {
        miniz_oxide::deflate::compress_to_vec(&encode(&lumps.each_ref().map(Vec::as_slice)), 2)
    }
}

/// What decides where a new game begins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrance {
    /// The maps that come from PWADs and play, in order.
    pub(crate) own: Vec<OwnMap>,
    /// A map that goes before them.
    pub(crate) chosen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OwnMap {
    /// Such as `MAP05`.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) author: Option<String>,
}

/// How much of its game a bundle holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// If it begins with an opening, that takes so many bytes.
    Whole { opening_bytes: Option<usize> },
    /// The engine refuses any step that would need more.
    Opening,
}

impl Extent {
    pub fn opening_bytes(self) -> Option<usize> {
        if let Self::Whole { opening_bytes } = self { opening_bytes } else { None }
    }
}

/// Everything the engine needs to know about a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle<'a> {
    pub rules: Rules,
    /// That of a new game which names none. Never [`Complevel::Vanilla`].
    pub complevel: Complevel,
    /// From the OPTIONS lump.
    pub options: Options,
    pub title: String,
    /// Equal for the same game however it was packaged. States carry it.
    pub identity: [u8; 16],
    /// Merged, without maps, with one `S_START`..`S_END` and one `F_START`..`F_END`. The last of a name
    /// wins.
    pub lumps: Vec<Lump<'a>>,
    /// Sorted by episode and number.
    pub maps: Vec<Map<'a>>,
    pub patch: Patch,
    pub later: Later,
    pub extensions: Extensions,
    pub entrance: Entrance,
    pub extent: Extent,
}

/// An offset into the data and a length.
type Span = (u32, u32);

#[derive(Serialize, Deserialize)]
struct Index {
    rules: Rules,
    complevel: u8,
    options: Options,
    title: String,
    identity: [u8; 16],
    lumps: Vec<([u8; 8], Span)>,
    maps: Vec<(String, Span)>,
    patch: Patch,
    later: Later,
    extensions: Extensions,
    entrance: Entrance,
    /// In an opening's index: where its own data ends, and the whole game's index.
    whole: Option<(u32, Span)>,
}

/// Lumps' data, in the order in which it was first placed. Lumps with the same contents share their bytes.
#[derive(Default)]
struct Store<'a> {
    pieces: Vec<&'a [u8]>,
    offsets: BTreeMap<(usize, &'a [u8]), usize>,
    end: usize,
}

impl<'a> Store<'a> {
    fn place(&mut self, data: &'a [u8]) -> Span {
        let offset = *self.offsets.entry((data.len(), data)).or_insert_with(|| {
            let offset = self.end;
            self.end += data.len().next_multiple_of(ALIGNMENT);
            self.pieces.push(data);
            offset
        });
        (offset as u32, data.len() as u32)
    }

    fn into_bundle(self, index: &Index) -> Vec<u8> {
        let mut index = encode(index);
        index.resize(index.len().next_multiple_of(ALIGNMENT), 0);
        let mut bytes = Vec::with_capacity(HEADER + index.len() + self.end + TAIL);
        bytes.extend(MAGIC);
        bytes.extend((index.len() as u32).to_le_bytes());
        for piece in [index.as_slice()].into_iter().chain(self.pieces) {
            bytes.extend_from_slice(piece);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        }
        bytes.resize(bytes.len() + TAIL, 0);
        bytes
    }
}

impl<'a> Bundle<'a> {
    /// Reads what [`load`](crate::load) made, borrowing the lumps. They are 4-aligned if `bytes` is.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else { refuse!("this is not a bundle of game data") };
        Self::parse_body(rest).ok_or_else(|| Error("the bundle of game data is cut short or damaged".into()))
    }

    fn parse_body(bytes: &'a [u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (index, data) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let data = &data[..data.len().checked_sub(TAIL)?];
        let at = |(offset, length): Span| data.get(offset as usize..)?.get(..length as usize);
        let first: Index = postcard::from_bytes(index).ok()?;
        let (index, extent) = match first.whole.map(|(end, whole)| (end as usize, at(whole))) {
            None => (first, Extent::Whole { opening_bytes: None }),
            Some((_, None)) => (first, Extent::Opening),
            Some((end, Some(whole))) => (
                postcard::from_bytes(whole).ok()?,
                Extent::Whole { opening_bytes: Some(HEADER + index.len() + end + TAIL) },
            ),
        };
        let lumps = index.lumps.into_iter().map(|(name, span)| Some(Lump { name, data: at(span)? }));
        let maps = index.maps.into_iter().map(|(name, span)| Some(Map { name, packed: at(span)? }));
        Some(Self {
            rules: index.rules,
            complevel: Complevel::from_number(index.complevel)?,
            options: index.options,
            title: index.title,
            identity: index.identity,
            lumps: lumps.collect::<Option<_>>()?,
            maps: maps.collect::<Option<_>>()?,
            patch: index.patch,
            later: index.later,
            extensions: index.extensions,
            entrance: index.entrance,
            extent,
        })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut store = Store::default();
        let index = self.index(&mut store);
        store.into_bundle(&index)
    }

    /// The same, beginning with this opening. What both have is there once.
    pub(crate) fn to_bytes_after(&self, opening: &Bundle) -> Vec<u8> {
        let mut store = Store::default();
        let first = opening.index(&mut store);
        let end = store.end as u32;
        let whole = encode(&self.index(&mut store));
        let whole = Some((end, store.place(&whole)));
        store.into_bundle(&Index { whole, ..first })
    }

    fn index<'s>(&'s self, store: &mut Store<'s>) -> Index {
        Index {
            rules: self.rules,
            complevel: self.complevel.number(),
            options: self.options.clone(),
            title: self.title.clone(),
            identity: self.identity,
            lumps: self.lumps.iter().map(|lump| (lump.name, store.place(lump.data))).collect(),
            maps: self.maps.iter().map(|map| (map.name.clone(), store.place(map.packed))).collect(),
            patch: self.patch.clone(),
            later: self.later.clone(),
            extensions: self.extensions.clone(),
            entrance: self.entrance.clone(),
            whole: None,
        }
    }

    /// The rules that a new game plays by.
    pub fn rules_of(&self, game: &NewGame) -> Result<model::Rules, model::Error> {
        let level = match game.complevel {
            None => self.complevel,
            Some(Complevel::Vanilla) => self.rules.version.complevel(),
            Some(level) => level,
        };
        // The lump came with MBF, and earlier rules do not read it.
        let none = Options::new();
        game.rules(level, if level >= Complevel::Mbf { &self.options } else { &none })
    }

    /// The contents of the last lump of this name, in any letter case.
    pub fn lump(&self, name: &str) -> Option<&'a [u8]> {
        let wanted = (name.len() <= 8 && !name.contains('\0')).then(|| lump_name(name))?;
        self.lumps.iter().rfind(|lump| lump.name == wanted).map(|lump| lump.data)
    }

    /// The map of this name, in any letter case.
    pub fn map(&self, name: &str) -> Option<&Map<'a>> {
        self.maps.iter().find(|map| map.name.eq_ignore_ascii_case(name))
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data always encodes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{GameMode, GameVersion, Mission};

    #[test]
    fn a_bundle_reads_back() {
        let lumps = [("A", &b"odd"[..]), ("B", b""), ("C", b"odd"), ("A", b"other")];
        let bundle = Bundle {
            rules: Rules { mode: GameMode::Retail, mission: Mission::Doom, version: GameVersion::Final },
            complevel: Complevel::Mbf,
            options: [(model::Setting::Monkeys, 1)].into(),
            later: Later { helper: Some(11), ..Later::default() },
            title: "A game".into(),
            identity: [7; 16],
            lumps: lumps.map(|(name, data)| Lump { name: lump_name(name), data }).into(),
            maps: vec![Map { name: "E1M1".into(), packed: b"packed" }],
            patch: Patch { cheats: [(2, "hero".into())].into(), ..Patch::default() },
            extensions: Extensions { switches: Some(vec![[1, 2]]), ..Extensions::default() },
            entrance: Entrance { own: Vec::new(), chosen: Some("E1M1".into()) },
            extent: Extent::Whole { opening_bytes: None },
        };
        assert_eq!(Bundle::parse(&bundle.to_bytes()), Ok(bundle));
    }
}
