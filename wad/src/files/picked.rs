//! Files that someone has picked, with no flags to say what each is.

use super::fit::{self, Game};
use super::{Contents, MAX_FILE_BYTES, archive, has_extension, is_patch_name};
use crate::merge::Merged;
use crate::{
    Error, GameMode, MapReport, Source, Sources, Verdict, demo, directory, iwad, levels, lump_name, refuse,
};

/// What one file turned out to hold.
pub struct Picked {
    pub iwads: Vec<PickedIwad>,
    pub demos: Vec<Source>,
    /// PWADs and patches.
    mods: Contents,
}

pub struct PickedIwad {
    pub source: Source,
    pub title: &'static str,
    pub game: Game,
}

impl Picked {
    /// Whatever is nothing else is taken for a PWAD, and refused as one.
    pub fn sort(file: Source) -> Result<Self, Error> {
        let Source { name, bytes } = &file;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            refuse!("{name}: the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        }
        let mut mods = Contents::default();
        if directory::is_zip(bytes) {
            mods = archive::unpack(name, bytes, true).map_err(|error| error.within(name))?;
        } else if is_patch_name(name) || bytes.starts_with(b"Patch File for DeHackEd") {
            mods.patches.push(file);
        } else if has_extension(name, &["lmp"]) || demo::is_demo(bytes) {
            mods.demos.push(file);
        } else {
            mods.wads.push(file);
        }
        let mut iwads = Vec::new();
        for source in std::mem::take(&mut mods.wads) {
            match identify(&source).map_err(|error| error.within(&source.name))? {
                Some((title, game)) => iwads.push(PickedIwad { source, title, game }),
                None => mods.wads.push(source),
            }
        }
        Ok(Self { iwads, demos: std::mem::take(&mut mods.demos), mods })
    }

    pub fn has_mods(&self) -> bool {
        !(self.mods.wads.is_empty() && self.mods.patches.is_empty())
    }

    /// The game that its PWADs' maps are for, unless it has maps for both or for neither.
    pub fn game(&self) -> Option<Game> {
        match [Game::Doom, Game::Doom2].map(|game| self.mods.has_wad_for(game)) {
            [true, false] => Some(Game::Doom),
            [false, true] => Some(Game::Doom2),
            _ => None,
        }
    }

    /// The refusal that would come even with the right IWAD, so that nobody fetches one in vain.
    pub fn check_formats(&self) -> Result<(), Error> {
        let mut merged = Merged::default();
        for Source { name, bytes } in &self.mods.wads {
            merged.add(name, &directory::read(bytes)?);
        }
        let reports = merged.maps.iter().map(|(name, map)| {
            let verdict = map.foreign.map_or(Verdict::Plays(vec![]), |why| Verdict::CannotPlay(why.into()));
            MapReport { name: name.clone(), file: map.marker.file.into(), verdict }
        });
        levels::check_each_file_plays(&merged, &Vec::from_iter(reports))
    }

    /// The game of these files' PWADs and patches over an IWAD, as `--file` would lay them.
    pub fn over(iwad: Source, files: impl IntoIterator<Item = Self>) -> Sources {
        let mut all = Contents::default();
        all.add(files.into_iter().map(|file| file.mods), fit::game_of(&iwad));
        Sources { iwad, files: all.wads, patches: all.patches, version: None, complevel: None }
    }
}

/// `None` for a PWAD. Some old ones call themselves IWADs.
fn identify(wad: &Source) -> Result<Option<(&'static str, Game)>, Error> {
    let lumps = directory::read(&wad.bytes)?;
    let has = |name| lumps.iter().any(|lump| lump.name == lump_name(name));
    if !wad.bytes.starts_with(b"IWAD") || !["PLAYPAL", "COLORMAP", "TEXTURE1"].into_iter().all(has) {
        return Ok(None);
    }
    let iwad = iwad::identify(&lumps, None)?;
    Ok(Some((iwad.title, if iwad.rules.mode == GameMode::Commercial { Game::Doom2 } else { Game::Doom })))
}
