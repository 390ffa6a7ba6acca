//! From the user's files to a bundle.

use std::borrow::Cow;
use std::collections::HashSet;

use model::{Complevel, Setting};

use crate::choice::{self, INSIST};
use crate::dehacked::{Field, Patch, Patches, Table, Text};
use crate::draft::Draft;
use crate::extensions::Extensions;
use crate::iwad::{self, Iwad};
use crate::map::Uses;
use crate::merge::{FLAT_BYTES, Merged};
use crate::name::{Named, shown};
use crate::png_lumps::Converted;
use crate::trim::BLANK_FLAT;
use crate::warnings::Warnings;
use crate::{Entrance, Error, GameMode, GameVersion, MapReport, lump_name, refuse};
use crate::{
    captions, directory, extend, identity, interface, later_engines, levels, options, sprites, textures,
    title, vanilla,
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
    /// Overrides the rules that the data asks for, and insists on playing whatever of it can be played.
    pub complevel: Option<Complevel>,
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
    /// Why the game has its complevel, as a clause, unless nothing asked for any.
    pub choice: Option<String>,
    /// Why [`load`] refuses the game, if it does.
    pub refusal: Option<String>,
}

/// What becomes of a game that needs rules which cannot be had, or would lose something that changes play.
#[derive(Clone, Copy, PartialEq)]
enum Unfit {
    Refused,
    Reported,
}

/// Checks and merges a game's files. An error names the file, the map and the cause.
pub fn load(sources: &Sources) -> Result<Loaded, Error> {
    build(sources, None, Unfit::Refused)
}

/// As [`load`], under the rules of a demo's header.
pub fn load_for_demo(sources: &Sources, level: Complevel) -> Result<Loaded, Error> {
    build(sources, Some(level), Unfit::Refused)
}

/// As [`load`], but what that refuses is reported in [`Loaded::maps`] and [`Loaded::refusal`].
pub fn survey(sources: &Sources) -> Result<Loaded, Error> {
    build(sources, None, Unfit::Reported)
}

fn build(sources: &Sources, of_demo: Option<Complevel>, unfit: Unfit) -> Result<Loaded, Error> {
    let mut warnings = Warnings::default();
    let (iwad, mut merged) = merge(sources, &mut warnings)?;
    let patches = read_patches(&merged, &sources.patches, &mut warnings)?;
    let mut textures = textures::merge(&merged)?;
    let identity = identity::of(iwad.rules, &merged, &textures, &patches.vanilla);

    let options = options::read(&merged, &mut warnings);
    let mut needs = later_engines::needs_of_maps(&merged, iwad.rules.mode, &patches.thing_numbers(true));
    needs.add(&patches.needs);
    needs.add(&extend::needs(&merged, iwad.rules.mode));
    let asked = of_demo.or(sources.complevel).or(sources.version.map(GameVersion::complevel));
    let choice = choice::choose(asked, iwad.rules.version, &merged, needs.clone(), &options, &mut warnings);
    if let Some(cause) =
        patches.needs.cause().filter(|_| patches.later.outgrows_vanilla && !choice.level.is_later())
    {
        warnings.lose("DeHackEd", "vanilla's rules lack things, frames or code pointers of a patch", cause);
    } else if let Some(cause) = needs.cause().filter(|_| needs.level() > choice.level) {
        warnings.add(choice.level.engine(), "these rules lack something that the game uses", cause);
    }
    let own_texts = own_texts(&merged, &patches.vanilla);
    let patched_things = patches.thing_numbers(choice.level.is_later());
    let Patches { vanilla: mut patch, later, .. } = patches;

    let converted = Converted::of(&mut merged, &mut warnings);
    converted.put_in(&mut merged);
    later_engines::warn_of_lumps(&merged, &mut warnings);
    textures::find_patches(&mut textures, &merged, &mut warnings);
    let lumps = interface::collect(&merged, iwad.rules.mode, &mut patch, &later, &mut warnings);
    let mut draft = Draft {
        rules: iwad.rules,
        title: title::of(iwad.title, sources.files.iter().chain(&sources.patches).map(|it| &it.name)),
        identity,
        sprites: sprites::merge(&merged.sprites, &mut warnings),
        flats: flats(&merged, &patch, &mut warnings),
        textures,
        lumps: lumps.map_err(|error| error.within(&sources.iwad.name))?,
        maps: Vec::new(),
        complevel: choice.level,
        options,
        patch,
        later,
        extensions: Extensions::default(),
        entrance: Entrance::default(),
    };
    let captions = extend::add(&mut draft, &merged, &mut warnings);
    let (uses, maps) = levels::add(&mut draft, &merged, patched_things, &mut warnings);
    let playable = draft.maps.iter().map(|(name, _)| name);
    draft.entrance.own = captions::own_maps(&merged, playable, captions, &own_texts);
    warn_of_unseen_dogs(&draft, &uses, &mut warnings);
    if unfit == Unfit::Refused {
        levels::check_each_file_plays(&merged, &maps)?;
    }
    let loss = levels::first_dead_end(&draft, &maps).or(warnings.loss().map(String::from));
    let loss = loss.filter(|_| sources.complevel.is_none()).map(|loss| format!("{loss}; {INSIST}"));
    let refusal = choice.refusal.or(loss);
    if let Some(refusal) = refusal.as_ref().filter(|_| unfit == Unfit::Refused) {
        refuse!("{refusal}");
    }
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
        choice: choice.cause,
        refusal,
    })
}

/// MBF came with the dog's pictures, so its maps do not.
fn warn_of_unseen_dogs(draft: &Draft, uses: &Uses, warnings: &mut Warnings) {
    const FIRST_FRAME: Field = Field { table: Table::Thing, index: 139, slot: 1 };
    let has_helpers = draft.later.helper.is_none() && draft.options.get(&Setting::PlayerHelpers) > Some(&0);
    let sprite = draft.later.sprites.get(&139).map_or("DOGS", String::as_str);
    if draft.complevel >= Complevel::Mbf
        && (has_helpers || uses.things.contains(&later_engines::DOG))
        && !draft.later.numbers.contains_key(&FIRST_FRAME)
        && !draft.sprites.iter().any(|(name, _)| name.starts_with(sprite.as_bytes()))
    {
        warnings.add(
            "MBF",
            "its dog cannot be seen, as the game data has no pictures for the sprite",
            sprite,
        );
    }
}

fn merge<'a>(sources: &'a Sources, warnings: &mut Warnings) -> Result<(Iwad, Merged<'a>), Error> {
    let mut merged = Merged::default();
    let Source { name, bytes } = &sources.iwad;
    let version = sources.version.or(sources.complevel.and_then(GameVersion::of));
    if let Some((version, level)) =
        version.zip(sources.complevel.filter(|&level| GameVersion::of(level).is_some()))
        && version.complevel() != level
    {
        refuse!("the game version {} is not that of complevel {level}: name only one", version.name());
    }
    let iwad = directory::read(bytes).and_then(|lumps| {
        let iwad = iwad::identify(&lumps, version)?;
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

fn read_patches(merged: &Merged, files: &[Source], warnings: &mut Warnings) -> Result<Patches, Error> {
    let mut patches = Patches::default();
    let lumps = merged.versions(&lump_name("DEHACKED"));
    if let Some(lump) = lumps.get(MAX_PATCH_LUMPS) {
        refuse!("{}: the game has more than {MAX_PATCH_LUMPS} DEHACKED lumps", lump.file);
    }
    for lump in lumps.iter().filter(|lump| !lump.data.is_empty()) {
        if let Err(error) = patches.read(&format!("{}: DEHACKED", lump.file), lump.data, warnings) {
            // A lump of mere remarks has nothing to lose.
            let is_remark = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#' | b'/', ..]);
            if !lump.data.split(|&byte| byte == b'\n').all(is_remark) {
                warnings.lose(lump.file, "the DEHACKED lump cannot be used", error);
            }
        }
    }
    for Source { name, bytes } in files {
        // No port follows the INCLUDE of a lump.
        patches.included.clear();
        patches.read(name, bytes, warnings).map_err(|error| error.within(name))?;
        let is_loaded =
            |wanted: &&String| files.iter().any(|file| file.name.to_lowercase().ends_with(*wanted));
        if let Some(file) = patches.included.iter().find(|file| !is_loaded(file)) {
            warnings.lose(name, "it includes a patch that must be loaded before it", file.escape_debug());
        }
    }
    patches.finish(warnings);
    Ok(patches)
}

/// The patched strings, but for those that are the IWAD's own.
fn own_texts(merged: &Merged, patch: &Patch) -> Vec<(Text, String)> {
    let mut usual = Patches::default();
    for lump in merged.versions(&lump_name("DEHACKED")).iter().filter(|lump| lump.layer == 0) {
        // `read_patches` has reported its faults.
        let _ = usual.read(lump.file, lump.data, &mut Warnings::default());
    }
    let usual: HashSet<_> = usual.vanilla.texts.iter().collect();
    patch.texts.iter().filter(|text| !usual.contains(text)).cloned().collect()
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
