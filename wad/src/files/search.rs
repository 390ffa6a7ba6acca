//! Where people keep their WADs.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, refuse};

/// Finds a file as given, or by its bare name where WADs are kept. Letter case does not matter, and
/// `.wad` may be left off.
pub fn find(path: &Path) -> Result<PathBuf, Error> {
    if path.exists() && !path.is_dir() {
        return Ok(path.into());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let given = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folders = given.map_or_else(folders, |folder| vec![folder.into()]);
    for wanted in [name.clone(), format!("{name}.wad")] {
        if let Some(found) = folders.iter().find_map(|folder| look_in(folder, &wanted)) {
            return Ok(found);
        }
    }
    if path.is_dir() {
        refuse!("{}: this is a folder: name a file in it", path.display());
    }
    let mut message = format!("{}: no such file", path.display());
    if given.is_none() {
        message +=
            " here, in DOOMWADDIR or DOOMWADPATH, or in the usual folders such as /usr/share/games/doom";
    }
    Err(Error(message))
}

fn look_in(folder: &Path, lower_case: &str) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == lower_case);
    // Of several spellings the last in order is the one in lower case.
    named.map(|entry| entry.path()).filter(|path| path.is_file()).max()
}

fn folders() -> Vec<PathBuf> {
    let one = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let list = |name: &str| one(name).map_or(Vec::new(), |paths| env::split_paths(&paths).collect());
    let mut folders = vec![PathBuf::from(".")];
    folders.extend(one("DOOMWADDIR"));
    folders.extend(list("DOOMWADPATH"));

    let own = one("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")));
    let system = ["/usr/local/share", "/usr/share", "/opt/homebrew/share"].map(PathBuf::from);
    for data in own.into_iter().chain(list("XDG_DATA_DIRS")).chain(system) {
        folders.extend(["games/doom", "doom", "games/freedoom"].map(|folder| data.join(folder)));
    }
    folders
}
