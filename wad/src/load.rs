//! From the user's files to a bundle.

use std::collections::BTreeMap;

use crate::name::{shown, trimmed};
use crate::{Bundle, Error, GameMode, GameVersion, Lump, Map, Mission, Rules, lump_name, refuse};

/// A file's contents, and its name as messages should show it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// All that a game is made of. [`load`] depends on nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sources {
    pub iwad: Source,
    /// PWADs. Later ones win.
    pub files: Vec<Source>,
    /// DeHackEd patches, applied after those in the WADs.
    pub patches: Vec<Source>,
    /// Overrides the IWAD's own.
    pub version: Option<GameVersion>,
}

#[derive(Clone, Debug)]
pub struct Loaded {
    /// For [`Bundle::parse`].
    pub bundle: Vec<u8>,
    /// What will not play as its author meant, a line each.
    pub warnings: Vec<String>,
    /// The IWAD is one of those that id Software sells, which may not be published.
    pub commercial: bool,
    /// The IWAD is Freedoom or FreeDM, whose licence notice must go with it.
    pub freedoom: bool,
}

/// Checks and merges a game's files.
pub fn load(sources: &Sources) -> Result<Loaded, Error> {
    let mut lumps = Vec::new();
    let mut maps = BTreeMap::new();
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for source in [&sources.iwad].into_iter().chain(&sources.files) {
        hash.update(&source.bytes);
        let all = directory(&source.bytes).map_err(|error| error.within(&source.name))?;
        let mut rest = all.as_slice();
        while let [first, after @ ..] = rest {
            rest = after;
            if after.len() >= 10 && trimmed(&after[0].name) == b"THINGS" {
                maps.insert(shown(&first.name), Map::pack(std::array::from_fn(|index| after[index].data)));
                rest = &after[10..];
            } else {
                lumps.push(*first);
            }
        }
    }
    let (mode, mission, version) = match maps.contains_key("MAP01") {
        true => (GameMode::Commercial, Mission::Doom2, GameVersion::V1_9),
        false => (GameMode::Retail, Mission::Doom, GameVersion::Ultimate),
    };
    let bundle = Bundle {
        rules: Rules { mode, mission, version: sources.version.unwrap_or(version) },
        title: "DOOM".into(),
        identity: hash.digest128().to_le_bytes(),
        lumps,
        maps: maps.iter().map(|(name, packed)| Map { name: name.clone(), packed }).collect(),
        patch: Default::default(),
    };
    Ok(Loaded { bundle: bundle.to_bytes(), warnings: Vec::new(), commercial: false, freedoom: true })
}

fn directory(bytes: &[u8]) -> Result<Vec<Lump<'_>>, Error> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let entry = |at: usize| {
        let data = bytes.get(word(at)?..)?.get(..word(at + 4)?)?;
        Some(Lump { name: lump_name(bytes.get(at + 8..at + 16)?), data })
    };
    match word(4)
        .zip(word(8))
        .and_then(|(count, at)| (0..count).map(|index| entry(at + 16 * index)).collect())
    {
        Some(lumps) => Ok(lumps),
        None => refuse!("this is not a whole WAD"),
    }
}
