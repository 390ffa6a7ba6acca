//! The stock engine, built for this machine, and the demos that it is compared on. The benchmark and the
//! tests share this module.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use model::{Start, Step, Tic};
use wad::Bundle;
use wad::demo::Demo;

pub const IWADS: [&str; 2] = ["freedoom1.wad", "freedoom2.wad"];

/// A demo in an IWAD.
pub struct Track {
    pub lump: String,
    pub demo: Demo,
}

impl Track {
    /// The single-player demos in a bundle.
    pub fn all_in(bundle: &[u8]) -> Result<Vec<Self>> {
        let bundle = Bundle::parse(bundle)?;
        let mut tracks = Vec::new();
        for lump in (1..=4).map(|number| format!("DEMO{number}")) {
            let Some(bytes) = bundle.lump(&lump) else { continue };
            tracks.push(Self { demo: Demo::parse(bytes, bundle.rules.mode)?, lump });
        }
        tracks.retain(|track| track.demo.seats == 1);
        Ok(tracks)
    }

    /// The step that runs one tic of the demo on the state before it, which is empty for the first.
    pub fn step(&self, tic: usize, state: Vec<u8>) -> Step {
        let start = if tic == 0 { Start::New(self.demo.game.clone()) } else { Start::State(state) };
        Step { start, tics: vec![Tic { cmds: self.demo.tics[tic], ..Tic::default() }], ..Step::default() }
    }
}

/// `timed` or `frames`, from the C files beside this one, set to run in `folder` with its output piped.
pub fn command(program: &str, iwad: &Path, folder: &Path) -> Result<Command> {
    static BUILT: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let built = BUILT.get_or_init(|| build().map_err(|error| format!("{error:#}")));
    let mut command = Command::new(built.clone().map_err(anyhow::Error::msg)?.join(program));
    // With memory enough that it never has to read a lump twice.
    command.arg("-iwad").arg(iwad.canonicalize()?).args(["-mb", "96", "-nogui"]);
    command.current_dir(folder).stdout(Stdio::piped());
    Ok(command)
}

fn build() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cargo = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--locked"])
        .current_dir(root)
        .output()?;
    ensure!(cargo.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&cargo.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&cargo.stdout)?;
    let package =
        metadata["packages"].as_array().into_iter().flatten().find(|it| it["name"] == "doomgeneric");
    let manifest =
        package.and_then(|it| it["manifest_path"].as_str()).context("doomgeneric is no dependency")?;

    let out = root.join("target/stock");
    std::fs::create_dir_all(&out)?;
    // Another process may be building it too.
    let lock = std::fs::File::create(out.join("lock"))?;
    lock.lock()?;
    let source = Path::new(manifest).with_file_name("doomgeneric").join("doomgeneric");
    let mut make = Command::new("make");
    make.args(["-s", "-j2", "-f", "tests/bench/stock/Makefile", "OUT=target/stock"])
        .arg(format!("SRC={}", source.display()));
    ensure!(
        make.current_dir(root).status().context("cannot run make")?.success(),
        "the stock engine did not build"
    );
    Ok(out)
}
