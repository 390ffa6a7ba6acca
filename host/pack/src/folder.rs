//! Writes the packed folder without destroying anything of the user's.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail};
use runtime::report;

pub const MODULE: &str = "edgedoom.wasm";
/// Lists what a pack with subfolders wrote, as their names change with their contents and the user may add to them.
pub const LIST: &str = ".edgedoom-files";

#[derive(Clone)]
pub struct File {
    /// Its path in the folder, with slashes.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Deployers add their routes to such a file, and deploy commands their service's id.
    edited: bool,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), edited: false }
    }

    pub fn configuration(name: &str, template: &str, application: &str) -> Self {
        let text = template.replace("{name}", application).replace("{version}", env!("CARGO_PKG_VERSION"));
        Self { edited: true, ..Self::new(name, text) }
    }
}

/// The folder may be new, an earlier pack's, or one where nothing is in the way.
pub fn check(folder: &Path, files: &[File]) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        bail!("--out: {} is not a folder", folder.display());
    }
    let (listed, has_module) = (listed(folder), folder.join(MODULE).exists());
    let is_ours = |name: &str| listed.contains(name) || (has_module && !name.contains('/'));
    let others = files.iter().filter(|file| !file.edited && !is_ours(&file.name));
    match others.map(|file| folder.join(&file.name)).find(|path| path.exists()) {
        Some(path) => bail!(
            "{} is in the way and was not written by `edgedoom pack`; choose another --out",
            path.display()
        ),
        None => Ok(()),
    }
}

pub fn write(folder: &Path, files: &[File]) -> Result<()> {
    check(folder, files)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // All are written before any is put in place, so that a full disk leaves an earlier pack whole.
    let staging = tempfile::Builder::new().prefix(".pack-").tempdir_in(folder);
    let staging = staging.with_context(|| format!("cannot write in {}", folder.display()))?;
    let staged = |number: usize| staging.path().join(number.to_string());
    let cannot_write = |file: &File| format!("cannot write {}", folder.join(&file.name).display());
    for (number, file) in files.iter().enumerate() {
        fs::write(staged(number), &file.bytes).with_context(|| cannot_write(file))?;
    }
    let earlier = listed(folder);
    let names: BTreeSet<_> = files.iter().filter(|file| !file.edited).map(|file| file.name.clone()).collect();
    let needs_list = !earlier.is_empty() || names.iter().any(|name| name.contains('/'));
    let list = |names: &BTreeSet<String>| match needs_list {
        true => fs::write(folder.join(LIST), String::from_iter(names.iter().flat_map(|name| [name, "\n"])))
            .with_context(|| format!("cannot write {}", folder.join(LIST).display())),
        false => Ok(()),
    };
    // With both packs' files, in case this one stops halfway.
    list(&(&earlier | &names))?;
    for (number, file) in files.iter().enumerate() {
        let mut path = folder.join(&file.name);
        if file.edited && fs::read(&path).is_ok_and(|old| old != file.bytes) {
            report::warning(format_args!("kept your {}; compare it with {}.new", path.display(), file.name));
            path.add_extension("new");
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::rename(staged(number), &path))
            .with_context(|| cannot_write(file))?;
    }
    for stale in earlier.difference(&names).map(Path::new) {
        // It may be gone already, and a folder that holds anything else stays.
        let _ = fs::remove_file(folder.join(stale));
        for parent in stale.ancestors().skip(1).filter(|parent| parent.file_name().is_some()) {
            let _ = fs::remove_dir(folder.join(parent));
        }
    }
    list(&names)
}

fn listed(folder: &Path) -> BTreeSet<String> {
    let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let is_inside =
        |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    list.lines().filter(is_inside).map(String::from).collect()
}
