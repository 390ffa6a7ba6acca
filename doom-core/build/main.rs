//! Compiles the C engine: copies it out of the `doomgeneric` package, applies `edits/`, adds `c/`.

mod compile;
mod edits;
mod layout;
mod tokens;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    for input in ["c", "edits", "src/ffi/structs.rs", "src/ffi/constants.txt"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let engine = out.join("engine");
    let mut sources = edits::apply(&stock_engine()?, &engine)?;
    // The files in folders below these two are parts, which others include.
    for folder in ["c", "c/render"] {
        sources.extend(files_in(folder, "c")?);
    }

    let compiler = compile::Compiler::find(&engine, &out)?;
    layout::generate(&compiler, &out)?;
    compiler.library(&sources, "doom")?;

    // For `make engine-source`: every file that was compiled, the engine's at the top and ours under c/.
    println!("cargo::rerun-if-env-changed=EDGEDOOM_ENGINE_SOURCE");
    let Some(folder) = env::var_os("EDGEDOOM_ENGINE_SOURCE").map(PathBuf::from) else { return Ok(()) };
    println!("cargo::rerun-if-changed={}", folder.display());
    for source in &sources {
        for file in compiler.inputs(source).ok_or("the compiler did not list what it read")? {
            let name = file.strip_prefix(&engine).unwrap_or(&file);
            // The rest are the system's headers.
            if name.is_relative() {
                fs::create_dir_all(folder.join(name).with_file_name(""))?;
                fs::copy(&file, folder.join(name))?;
            }
        }
    }
    Ok(())
}

/// The folder of the engine's sources, in the package that Cargo has fetched and checked.
fn stock_engine() -> Result<PathBuf> {
    let output =
        Command::new(env::var("CARGO")?).args(["metadata", "--format-version=1", "--locked"]).output()?;
    if !output.status.success() {
        return Err(format!("cargo metadata failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "doomgeneric")
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("the doomgeneric package is not among the dependencies")?;
    Ok(Path::new(manifest).with_file_name("doomgeneric").join("doomgeneric"))
}

fn files_in(folder: impl AsRef<Path>, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path()));
    let mut found = paths.collect::<std::io::Result<Vec<_>>>()?;
    found.retain(|path| path.extension().is_some_and(|ending| ending == extension));
    found.sort();
    Ok(found)
}

/// Leaves an unchanged file's date alone, so that its object is not compiled again.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).ok().as_deref() != Some(text.as_bytes()) {
        fs::write(path, text)?;
    }
    Ok(())
}
