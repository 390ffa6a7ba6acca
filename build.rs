//! Writes the tables that embed the page and the project's source in the command.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/cli/client_files.rs"]
mod client_files;
#[path = "src/cli/source_files.rs"]
mod source_files;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "command") {
        return Ok(());
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut table = String::from("static CLIENT: &[(&str, &[u8])] = &[\n");
    let mut source = source_files::list(&root);
    for (name, path) in client_files::list(&root.join("web-client"))? {
        let own = Path::new("web-client").join(&name);
        if !source.contains(&own) && !source_files::is_of_our_kind(&own) {
            continue;
        }
        source.insert(own);
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
        // A new file of the page is noticed by its folder. web-client itself also holds the tools' packages.
        if let Some((folder, _)) = name.split_once('/') {
            println!("cargo::rerun-if-changed=web-client/{folder}");
        }
    }
    table += "];\npub static SOURCE: &[(&str, &[u8])] = &[\n";
    for path in source {
        writeln!(table, "({path:?}, include_bytes!({:?})),", root.join(&path))?;
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table + "];\n")?)
}
