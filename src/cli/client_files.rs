//! Which files of a folder make up the page. build.rs shares this module.

use std::io;
use std::path::{Path, PathBuf};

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

/// Each file's name in URLs and its path, in the order of the names.
pub fn list(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    collect(folder, "", &mut files)?;
    files.sort();
    Ok(files)
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (own_name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let name = format!("{prefix}{own_name}");
        let is_aside = own_name.starts_with('.') || [".md", ".ts", "~"].iter().any(|end| name.ends_with(end));
        if is_aside || TOOLING.contains(&&*name) {
            continue;
        }
        if path.is_dir() {
            collect(&path, &(name + "/"), files)?;
        } else {
            files.push((name, path));
        }
    }
    Ok(())
}
