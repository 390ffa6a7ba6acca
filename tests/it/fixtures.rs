//! Finds the frozen fixtures. A state opens only with its own game data, so each build of Freedoom has a set.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{iwad, output, tool};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// Each known IWAD's SHA-256, name and folder.
fn builds() -> impl Iterator<Item = [&'static str; 3]> {
    let lines = include_str!("../fixtures/freedoom.txt").lines();
    let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| row.split(' ').collect::<Vec<_>>().try_into().unwrap())
}

pub fn of_every_build() -> impl Iterator<Item = PathBuf> {
    builds().filter(|[_, name, _]| *name == "freedoom1.wad").map(|[.., folder]| root().join(folder))
}

/// The fixtures of the IWAD that is installed under this name. An IWAD that has none fails the test.
pub fn of_installed(name: &str) -> PathBuf {
    let path = iwad(name);
    let digest = output(Command::new(tool("openssl")).args(["dgst", "-sha256", "-r"]).arg(&path));
    let Some([.., folder]) = builds().find(|build| build[..2] == [&digest[..64], name]) else {
        panic!(
            "compatibility cannot be checked: {} is none of the builds of Freedoom in \
             tests/fixtures/freedoom.txt. `make test` provides one, unless DOOMWADDIR holds another",
            path.display()
        );
    };
    root().join(folder)
}
