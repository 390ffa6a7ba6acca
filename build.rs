//! Writes the tables that embed the page and the project's source in the command.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/cli/client_files.rs"]
mod client_files;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// All that the command is built from, and the rest of its workspace. Nothing else that lies in a checkout is
/// ever published.
const SOURCE: &str = "Cargo.lock Cargo.toml LICENSE Makefile build.rs docs/examples/fork.rs doom-core \
                      edge-handler host model python/native rooms scripts src tests/fuzz wad web-client";
const NOT_SOURCE: [&str; 5] = ["artifacts", "corpus", "node_modules", "target", "tests"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "command") {
        return Ok(());
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut table = String::from("static CLIENT: &[(&str, &[u8])] = &[\n");
    for (name, path) in client_files::list(&root.join("web-client"))? {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
        // A new file of the page is noticed by its folder. web-client itself also holds the tools' packages.
        if let Some((folder, _)) = name.split_once('/') {
            println!("cargo::rerun-if-changed=web-client/{folder}");
        }
    }
    table += "];\npub static SOURCE: &[(&str, &[u8])] = &[\n";
    for path in source()? {
        writeln!(table, "({path:?}, include_bytes!({:?})),", root.join(&path))?;
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table + "];\n")?)
}

/// The files that `pack` publishes beside what it deploys.
fn source() -> Result<BTreeSet<PathBuf>> {
    let mut pending: Vec<_> = SOURCE.split(' ').map(PathBuf::from).collect();
    let mut files = BTreeSet::new();
    while let Some(path) = pending.pop() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || NOT_SOURCE.contains(&&*name) {
            continue;
        }
        if path.is_dir() {
            pending.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
        } else if path.is_file() {
            files.insert(path);
        }
    }
    Ok(files)
}
