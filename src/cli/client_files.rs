//! Which files of a folder make up the page. build.rs shares this module.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// What lies beside the page in web-client/, to build and check it, and to make the JavaScript package.
const TOOLING: [&str; 9] = [
    "LICENSE",
    "eslint.config.js",
    "node_modules",
    "package",
    "package-lock.json",
    "package.json",
    "synth",
    "tests",
    "tsconfig.json",
];

/// Each file's name in URLs and its path.
pub fn list(folder: &Path) -> walkdir::Result<BTreeMap<String, PathBuf>> {
    let name =
        |entry: &DirEntry| entry.path().strip_prefix(folder).unwrap_or(folder).to_string_lossy().into_owned();
    let is_aside = |name: String| {
        let is_hidden = name.starts_with('.') || name.contains("/.");
        is_hidden || [".md", ".ts", "~"].iter().any(|end| name.ends_with(end)) || TOOLING.contains(&&*name)
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|it| !is_aside(name(it)));
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|it| it.file_type().is_dir()));
    files.map(|entry| entry.map(|it| (name(&it), it.into_path()))).collect()
}
