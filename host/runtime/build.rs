//! Builds the WebAssembly guests, and writes the table that embeds them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TARGET: &str = "wasm32-wasip1";
/// Each guest's name and package. The first is the one that this crate runs.
const GUESTS: &[(&str, &str)] = &[
    ("wasi-http", "guest-wasi-http"),
    ("fastly", "guest-fastly"),
    ("plain", "guest-plain"),
    ("room", "guest-room"),
    ("synth", "synth"),
    ("files", "guest-files"),
];

fn main() -> ExitCode {
    embed().map_or_else(
        |error| {
            eprintln!("\nerror: {error}\n");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn embed() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package.ancestors().nth(2).ok_or("this crate is not in its workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let guests = chosen_guests()?;
    let built = out.join("guests");
    if !guests.is_empty() {
        build(&guests, root, &built)?;
    }

    let mut watched = BTreeSet::from(["Cargo.toml", "Cargo.lock"].map(PathBuf::from));
    let mut table = String::from("static GUESTS: &[(&str, &[u8])] = &[\n");
    for (name, package) in guests {
        let wasm = built.join(TARGET).join("guest").join(package.replace('-', "_")).with_extension("wasm");
        watched.extend(inputs(&wasm, root, &out)?);
        writeln!(table, "({name:?}, include_bytes!({wasm:?})),")?;
    }
    fs::write(out.join("guests.rs"), table + "];\n")?;

    for path in watched {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
    }
    for variable in ["EDGEDOOM_GUESTS", "RUSTC_WORKSPACE_WRAPPER", "WASI_SDK_PATH"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    Ok(())
}

/// Those that the features ask for, unless `EDGEDOOM_GUESTS` lists some or this is a run of clippy, which runs none.
fn chosen_guests() -> Result<Vec<(&'static str, &'static str)>> {
    if env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy")) {
        return Ok(Vec::new());
    }
    let Ok(names) = env::var("EDGEDOOM_GUESTS") else {
        return Ok(if cfg!(feature = "all-guests") { GUESTS } else { &GUESTS[..1] }.to_vec());
    };
    let find = |name| {
        let known = || GUESTS.iter().map(|guest| guest.0).collect::<Vec<_>>().join(", ");
        let guest = GUESTS.iter().find(|guest| guest.0 == name).copied();
        Ok(guest.ok_or_else(|| format!("EDGEDOOM_GUESTS names \"{name}\", which is none of {}", known()))?)
    };
    names.split([',', ' ']).filter(|name| !name.is_empty()).map(find).collect()
}

fn build(guests: &[(&str, &str)], root: &Path, folder: &Path) -> Result<()> {
    let library =
        Command::new(env::var("RUSTC")?).args(["--print=target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8_lossy(&library.stdout).trim()).is_dir() {
        return Err(format!(
            "Rust's {TARGET} target is missing. Get it with `rustup target add {TARGET}`, or run \
             `make build`, which installs all that is missing."
        )
        .into());
    }

    // Modules are published, so the paths in their panic messages must not name the builder's folders.
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or(env::home_dir()).unwrap_or_default();
    let flags = [
        "-Ctarget-feature=+simd128".into(),
        format!("--remap-path-prefix={}=cargo", cargo_home.display()),
        format!("--remap-path-prefix={}=build", folder.display()),
    ];
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["build", "--locked", "--profile", "guest", "--target", TARGET]);
    for (_, package) in guests {
        cargo.args(["--package", package]);
    }
    // The outer build holds the lock of its own folders, and its flags are meant for this machine.
    cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env_remove("CFLAGS");
    match cargo.status()?.success() {
        true => Ok(()),
        false => Err("the WebAssembly guests did not build; the cause is above".into()),
    }
}

/// The files of this repository that a module was made from, as cargo lists them beside it, and their
/// crates' manifests.
fn inputs(wasm: &Path, root: &Path, out: &Path) -> Result<BTreeSet<PathBuf>> {
    let rule = fs::read_to_string(wasm.with_extension("d"))?.replace("\\ ", "\0");
    let paths = rule.trim_end().split(' ').skip(1).map(|path| PathBuf::from(path.replace('\0', " ")));
    let mut inputs = BTreeSet::new();
    for path in paths.filter(|path| !path.starts_with(out)) {
        let Ok(path) = path.strip_prefix(root) else { continue };
        inputs.extend(
            path.ancestors().map(|folder| folder.join("Cargo.toml")).filter(|file| root.join(file).exists()),
        );
        inputs.insert(path.into());
    }
    Ok(inputs)
}
