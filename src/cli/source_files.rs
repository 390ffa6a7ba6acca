//! Which files of a checkout are the project's own. build.rs embeds them, and `pack` publishes them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::{DirEntry, WalkDir};

/// All that the command is built from, and the rest of its workspace.
const ROOTS: &str = "Cargo.lock Cargo.toml LICENSE Makefile build.rs docs/examples/fork.rs doom-core \
                     edge-handler host model python/native rooms scripts src tests/fuzz wad web-client";
const ASIDE: [&str; 5] = ["artifacts", "corpus", "node_modules", "target", "tests"];
/// The endings of code, anywhere.
const CODE: [&str; 5] = ["c", "h", "js", "rs", "toml"];
/// The project's other files: where they lie, and how their names end.
const OTHERS: [(&str, &[&str]); 6] = [
    ("doom-core/src", &[".txt"]),
    ("edge-handler/frame-codec/src", &[".txt"]),
    ("host/pack/notices", &[".txt"]),
    ("scripts", &[".sh"]),
    ("tests/fuzz", &[".sh"]),
    (
        "web-client",
        &[
            ".css",
            ".html",
            ".png",
            ".svg",
            ".webmanifest",
            "README.md",
            "package-lock.json",
            "package.json",
            "tsconfig.json",
        ],
    ),
];

/// Their paths from `root`. An unpacked archive has no Git to ask, so there a file's kind and place decide.
pub fn list(root: &Path) -> BTreeSet<PathBuf> {
    let tracked = tracked(root);
    let is_own = |path: &Path| match &tracked {
        // A module that is not committed yet is still built into the command.
        Some(tracked) => tracked.contains(path) || has_extension(path, &["c", "h", "rs"]),
        None => is_of_our_kind(path),
    };
    let is_aside = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with('.') || ASIDE.contains(&&*name))
    };
    let walk = |start| WalkDir::new(root.join(start)).into_iter().filter_entry(|entry| !is_aside(entry));
    let files = ROOTS.split(' ').flat_map(walk).flatten().filter(|entry| entry.path().is_file());
    let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()));
    paths.filter(|path| is_own(path)).collect()
}

pub fn is_of_our_kind(path: &Path) -> bool {
    let ends = |ending: &&str| path.to_string_lossy().ends_with(ending);
    ROOTS.split(' ').any(|name| path == Path::new(name))
        || has_extension(path, &CODE)
        || OTHERS.iter().any(|(folder, endings)| path.starts_with(folder) && endings.iter().any(ends))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
}

/// `None` unless this project is in a repository.
fn tracked(root: &Path) -> Option<BTreeSet<PathBuf>> {
    let list = Command::new("git").args(["ls-files", "-z"]).current_dir(root).output().ok()?.stdout;
    let files: BTreeSet<_> = String::from_utf8_lossy(&list).split('\0').map(PathBuf::from).collect();
    files.contains(Path::new("build.rs")).then_some(files)
}
