//! Game data on disk: found, read, and taken out of ZIP archives.

mod archive;
mod fit;
mod picked;
mod search;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use self::fit::Game;
pub use self::picked::{Picked, PickedIwad};
pub use self::search::find;
use crate::directory::is_zip;
use crate::{Error, GameVersion, Source, Sources, refuse};

/// The most that a file may hold, or an archive's WADs and patches together.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

const HOW_TO_GET_FREEDOOM: &str = "Freedoom is free: install your system's package (`sudo apt install freedoom \
    freedm`, `sudo dnf install freedoom`), or download it from https://freedoom.github.io/download.html and \
    set DOOMWADDIR to the folder with its WADs. Or name another game's IWAD with --iwad.";

/// What a file holds.
#[derive(Default)]
struct Contents {
    wads: Vec<Source>,
    patches: Vec<Source>,
    demos: Vec<Source>,
}

/// Reads a game's files, any of which may be a ZIP archive. Without an `iwad` it is Freedoom: Phase 2
/// if one of the `files` has maps for Doom II alone, and otherwise Phase 1.
pub fn read(
    iwad: Option<&Path>,
    files: &[PathBuf],
    patches: &[PathBuf],
    version: Option<GameVersion>,
) -> Result<Sources, Error> {
    read_with_fallback(iwad, files, patches, version, None)
}

/// The same, with a folder of IWADs. One that is named is looked for there last, and the default nowhere else.
pub fn read_with_fallback(
    iwad: Option<&Path>,
    files: &[PathBuf],
    patches: &[PathBuf],
    version: Option<GameVersion>,
    folder: Option<&Path>,
) -> Result<Sources, Error> {
    let files = files.iter().map(|path| open(path, is_patch_name(&path.to_string_lossy())));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let is_sequel = || files.iter().any(|it| it.has_wad_for(Game::Doom2) && !it.has_wad_for(Game::Doom));
    let path = iwad.unwrap_or_else(|| Path::new(if is_sequel() { "freedoom2.wad" } else { "freedoom1.wad" }));
    let own = folder.filter(|_| iwad.is_none()).map(|folder| folder.join(path));
    let found = find(own.as_deref().unwrap_or(path))
        .or_else(|error| folder.and_then(|it| find(&it.join(path)).ok()).ok_or(error));
    let path = found.map_err(|error| Error(format!("{error}. {HOW_TO_GET_FREEDOOM}")))?;
    let mut all = open(&path, false)?;
    let iwad = take_iwad(&mut all.wads).map_err(|error| error.within(path.display()))?;
    all.add(files, fit::game_of(&iwad));
    for path in patches {
        let contents = open(path, true)?;
        if contents.patches.is_empty() {
            refuse!("{}: the archive has no .deh or .bex file: pass it with --file", path.display());
        }
        all.patches.extend(contents.patches);
    }
    Ok(Sources { iwad, files: all.wads, patches: all.patches, version, complevel: None })
}

fn open(path: &Path, patch: bool) -> Result<Contents, Error> {
    let path = find(path)?;
    let name = path.display().to_string();
    let bytes = read_file(&path).map_err(|error| Error(format!("{name}: cannot read it: {error}")))?;
    let Some(bytes) = bytes else { refuse!("{name}: the file is larger than {} MiB", MAX_FILE_BYTES >> 20) };
    if is_zip(&bytes) {
        return archive::unpack(&name, &bytes, false).map_err(|error| error.within(&name));
    }
    let mut contents = Contents::default();
    if patch { &mut contents.patches } else { &mut contents.wads }.push(Source { name, bytes });
    Ok(contents)
}

/// `None` if it holds more than [`MAX_FILE_BYTES`]. Only a pipe or a device is read to find that out.
fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_FILE_BYTES).then_some(bytes))
}

/// Of the WADs in what `--iwad` named, the one that is the game.
fn take_iwad(wads: &mut Vec<Source>) -> Result<Source, Error> {
    let marked: Vec<_> =
        (0..wads.len()).filter(|&at| wads.len() == 1 || wads[at].bytes.starts_with(b"IWAD")).collect();
    match marked[..] {
        [only] => Ok(wads.remove(only)),
        [] => refuse!("the archive has no IWAD: pass it with --file"),
        _ => {
            let names: Vec<_> = marked.iter().map(|&at| wads[at].name.as_str()).collect();
            refuse!("the archive has several IWADs ({}): unpack it and name one", names.join(", "))
        }
    }
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

fn is_patch_name(name: &str) -> bool {
    has_extension(name, &["deh", "bex"])
}
