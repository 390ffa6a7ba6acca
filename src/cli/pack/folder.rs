//! Writes the packed folder without destroying anything of the user's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::cli::report;

pub const MODULE: &str = "edgedoom.wasm";

pub struct File {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    /// Deployers add their routes to such a file, and deploy commands their service's id.
    edited: bool,
}

impl File {
    pub fn new(name: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name, bytes: bytes.into(), edited: false }
    }

    pub fn configuration(name: &'static str, text: String) -> Self {
        Self { edited: true, ..Self::new(name, text) }
    }
}

/// The folder may be new, an earlier pack's, or one where nothing is in the way.
pub fn check(folder: &Path, files: &[File]) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        bail!("--out: {} is not a folder", folder.display());
    }
    let mut in_the_way = files.iter().filter(|file| !file.edited).map(|file| folder.join(file.name));
    match in_the_way.find(|path| path.exists()) {
        Some(path) if !folder.join(MODULE).exists() => {
            bail!(
                "{} is in the way and was not written by `edgedoom pack`; choose another --out",
                path.display()
            )
        }
        _ => Ok(()),
    }
}

pub fn write(folder: &Path, files: &[File]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // All are written before any is put in place, so that a full disk leaves an earlier pack whole.
    let staging = tempfile::Builder::new().prefix(".pack-").tempdir_in(folder);
    let staging = staging.with_context(|| format!("cannot write in {}", folder.display()))?;
    let cannot_write = |file: &File| format!("cannot write {}", folder.join(file.name).display());
    for file in files {
        fs::write(staging.path().join(file.name), &file.bytes).with_context(|| cannot_write(file))?;
    }
    for file in files {
        let mut path = folder.join(file.name);
        if file.edited && fs::read(&path).is_ok_and(|old| old != file.bytes) {
            report::warning(format_args!("kept your {}; compare it with {}.new", path.display(), file.name));
            path.add_extension("new");
        }
        fs::rename(staging.path().join(file.name), path).with_context(|| cannot_write(file))?;
    }
    Ok(())
}
