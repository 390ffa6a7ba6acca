//! From the user's files to a bundle.

use std::borrow::Cow;

use crate::dehacked::Patch;
use crate::draft::Draft;
use crate::extensions::Extensions;
use crate::iwad::{self, Iwad};
use crate::merge::{FLAT_BYTES, Merged};
use crate::name::{Named, shown};
use crate::png_lumps::Converted;
use crate::trim::BLANK_FLAT;
use crate::warnings::Warnings;
use crate::{Error, GameMode, GameVersion, MapReport, lump_name, refuse};
use crate::{
    directory, extend, identity, interface, later_engines, levels, sprites, textures, title, vanilla,
};

const MAX_PATCH_LUMPS: usize = 64;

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
    /// For [`Bundle::parse`](crate::Bundle::parse).
    pub bundle: Vec<u8>,
    /// What will not play as its author meant, a line each.
    pub warnings: Vec<String>,
    /// Each map that the game can reach, in order.
    pub maps: Vec<MapReport>,
    /// The IWAD is one of those that id Software sells, which may not be published.
    pub commercial: bool,
    /// The IWAD is Freedoom or FreeDM, whose licence notice must go with it.
    pub freedoom: bool,
}

/// Checks and merges a game's files. An error names the file, the map and the cause.
pub fn load(sources: &Sources) -> Result<Loaded, Error> {
    build(sources, levels::check_each_file_plays)
}

/// As [`load`], but a file none of whose maps can be played is reported in [`Loaded::maps`] and not refused.
pub fn survey(sources: &Sources) -> Result<Loaded, Error> {
    build(sources, |_, _| Ok(()))
}

fn build(sources: &Sources, judge: fn(&Merged, &[MapReport]) -> Result<(), Error>) -> Result<Loaded, Error> {
    let mut warnings = Warnings::default();
    let (iwad, mut merged) = merge(sources, &mut warnings)?;
    let mut patch = read_patches(&merged, &sources.patches, &mut warnings)?;
    let mut textures = textures::merge(&merged)?;
    let identity = identity::of(iwad.rules, &merged, &textures, &patch);

    let converted = Converted::of(&mut merged, &mut warnings);
    converted.put_in(&mut merged);
    later_engines::warn_of_lumps(&merged, &mut warnings);
    textures::find_patches(&mut textures, &merged, &mut warnings);
    let lumps = interface::collect(&merged, iwad.rules.mode, &mut patch, &mut warnings);
    let mut draft = Draft {
        rules: iwad.rules,
        title: title::of(iwad.title, sources.files.iter().chain(&sources.patches).map(|it| &it.name)),
        identity,
        sprites: sprites::merge(&merged.sprites, &mut warnings),
        flats: flats(&merged, &patch, &mut warnings),
        textures,
        lumps: lumps.map_err(|error| error.within(&sources.iwad.name))?,
        maps: Vec::new(),
        patch,
        extensions: Extensions::default(),
    };
    extend::add(&mut draft, &merged, &mut warnings);
    let (uses, maps) = levels::add(&mut draft, &merged, &mut warnings);
    judge(&merged, &maps)?;
    let last = &sources.files.last().unwrap_or(&sources.iwad).name;
    if draft.maps.is_empty() || draft.textures.is_empty() {
        refuse!("{last}: the game has no maps or no textures");
    }
    draft.trim_scenery(&uses);
    Ok(Loaded {
        bundle: draft.into_bytes().map_err(|error| error.within(last))?,
        warnings: maps.iter().filter_map(MapReport::absence).chain(warnings.into_lines()).collect(),
        maps,
        commercial: iwad.commercial,
        freedoom: iwad.freedoom,
    })
}

fn merge<'a>(sources: &'a Sources, warnings: &mut Warnings) -> Result<(Iwad, Merged<'a>), Error> {
    let mut merged = Merged::default();
    let Source { name, bytes } = &sources.iwad;
    let iwad = directory::read(bytes).and_then(|lumps| {
        let iwad = iwad::identify(&lumps, sources.version)?;
        merged.add(name, &lumps);
        Ok(iwad)
    });
    let iwad = iwad.map_err(|error| error.within(name))?;
    for Source { name, bytes } in &sources.files {
        directory::read(bytes)
            .and_then(|lumps| check_reachable(&iwad, merged.add(name, &lumps), name, warnings))
            .map_err(|error| error.within(name))?;
    }
    Ok((iwad, merged))
}

/// A PWAD none of whose maps can be reached was meant for another IWAD.
fn check_reachable(iwad: &Iwad, maps: &[String], file: &str, warnings: &mut Warnings) -> Result<(), Error> {
    let reachable = vanilla::map_names(iwad.rules.mode);
    let lost: Vec<_> = maps.iter().filter(|map| !reachable.contains(map)).collect();
    if let Some(map) = lost.first().filter(|_| lost.len() == maps.len()) {
        let title = iwad.title;
        if iwad.rules.mode == GameMode::Commercial && vanilla::map_names(GameMode::Retail).contains(map) {
            refuse!(
                "{map}: this is a map for Doom, and the IWAD ({title}) is Doom II's kind: use --iwad freedoom1.wad"
            );
        }
        if vanilla::map_names(GameMode::Commercial).contains(map) {
            refuse!(
                "{map}: this is a map for Doom II, and the IWAD ({title}) is Doom's kind: use --iwad freedoom2.wad"
            );
        }
        let (first, last) = (&reachable[0], &reachable[reachable.len() - 1]);
        let version = iwad.rules.version.name();
        refuse!("{map}: {title} under the rules of version {version} reaches only {first} to {last}");
    }
    for map in lost {
        warnings.add(file, "maps that this game cannot reach are left out", map);
    }
    Ok(())
}

fn read_patches(merged: &Merged, files: &[Source], warnings: &mut Warnings) -> Result<Patch, Error> {
    let mut patch = Patch::default();
    let lumps = merged.versions(&lump_name("DEHACKED"));
    if let Some(lump) = lumps.get(MAX_PATCH_LUMPS) {
        refuse!("{}: the game has more than {MAX_PATCH_LUMPS} DEHACKED lumps", lump.file);
    }
    for lump in lumps.iter().filter(|lump| !lump.data.is_empty()) {
        // Vanilla never reads this lump, so a bad one is no reason to refuse the WAD.
        if let Err(error) = patch.read(&format!("{}: DEHACKED", lump.file), lump.data, warnings) {
            warnings.add(lump.file, "the DEHACKED lump is ignored", error);
        }
    }
    for Source { name, bytes } in files {
        patch.read(name, bytes, warnings).map_err(|error| error.within(name))?;
    }
    Ok(patch)
}

/// The merged flats at their proper size, then a blank for each that the engine would look for in vain.
fn flats<'a>(merged: &Merged<'a>, patch: &Patch, warnings: &mut Warnings) -> Vec<Named<'a>> {
    let mut flats = Vec::new();
    for flat in &merged.flats {
        let usable = flat.data.get(..FLAT_BYTES).filter(|data| !data.starts_with(b"\x89PNG"));
        if usable.is_none() && !flat.data.is_empty() {
            warnings.add(
                flat.file,
                "flats that are damaged or not 64 by 64 pixels are black",
                shown(&flat.name),
            );
        }
        flats.push((flat.name, usable.unwrap_or(&BLANK_FLAT).into()));
    }
    let named = vanilla::NAMED_FLATS.split(' ').map(|name| patch.text(name));
    for name in named.chain(patch.story_flats()).map(lump_name) {
        if flats.iter().all(|flat: &Named| flat.0 != name) {
            flats.push((name, Cow::Borrowed(&BLANK_FLAT[..])));
        }
    }
    flats
}
