//! Game data on disk.

use std::path::{Path, PathBuf};

use crate::{Error, GameVersion, Source, Sources};

/// Reads a game's files. Without an `iwad` it is Freedoom Phase 1.
pub fn read(
    iwad: Option<&Path>,
    files: &[PathBuf],
    patches: &[PathBuf],
    version: Option<GameVersion>,
) -> Result<Sources, Error> {
    let one = |path: &Path| {
        let name = path.display().to_string();
        let bytes = std::fs::read(find(path)?).map_err(|error| Error(format!("{name}: {error}")))?;
        Ok(Source { name, bytes })
    };
    let all = |paths: &[PathBuf]| paths.iter().map(|path| one(path)).collect::<Result<_, Error>>();
    let iwad = one(iwad.unwrap_or(Path::new("freedoom1.wad")))?;
    Ok(Sources { iwad, files: all(files)?, patches: all(patches)?, version })
}

/// Finds a file as given, or by its bare name where WADs are kept.
pub fn find(path: &Path) -> Result<PathBuf, Error> {
    let places = [path.to_owned(), Path::new("/usr/share/games/doom").join(path)];
    places
        .into_iter()
        .find(|path| path.exists())
        .ok_or_else(|| Error(format!("{}: no such file", path.display())))
}
