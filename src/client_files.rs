//! Which files of a folder make up the page. build.rs shares this module.

use std::io;
use std::path::{Path, PathBuf};

/// Each file's name in URLs and its path, in the order of the names.
pub fn list(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if name.starts_with('.') || [".md", ".ts", "~"].iter().any(|end| name.ends_with(end)) {
            continue;
        }
        if path.is_dir() {
            files.extend(list(&path)?.into_iter().map(|(inner, path)| (format!("{name}/{inner}"), path)));
        } else {
            files.push((name, path));
        }
    }
    files.sort();
    Ok(files)
}
