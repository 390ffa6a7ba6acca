//! The cache of baked games, through the command.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use super::assert_serves_as_usual;
use crate::support::{Server, edgedoom, iwad, output};

fn caching_in(folder: &Path) -> Command {
    let mut command = edgedoom();
    command.env("EDGEDOOM_CACHE_DIR", folder);
    command
}

/// Starts a server, checks its game, and says whether it had to bake it.
fn bakes(folder: &Path, args: &[&str]) -> bool {
    let server = Server::start_with(caching_in(folder), args);
    assert_serves_as_usual(&server);
    server.log().contains("baking: compiling the snapshot")
}

#[test]
fn the_cache_survives_a_killed_bake_a_race_and_damage() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut victim = caching_in(folder);
    let mut victim = victim.args(["serve", "--addr", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
    let began =
        BufReader::new(victim.stderr.take().unwrap()).lines().any(|line| line.unwrap().contains("baking"));
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(began);

    let racers =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| bakes(folder, &[]))).map(|it| it.join()));
    assert_eq!(racers.into_iter().filter(|baked| *baked.as_ref().unwrap()).count(), 1);

    let renamed = folder.join("Same Contents.WAD");
    fs::copy(iwad("freedoom1.wad"), &renamed).unwrap();
    assert!(!bakes(folder, &["--iwad", renamed.to_str().unwrap()]));

    let mut files = fs::read_dir(folder.join("baked")).unwrap().map(|file| file.unwrap().path());
    let game = files.find(|path| path.extension().is_some_and(|kind| kind == "cwasm")).unwrap();
    File::options().write(true).open(&game).unwrap().set_len(1 << 20).unwrap();
    assert!(bakes(folder, &[]));
    assert!(!bakes(folder, &[]));

    assert_eq!(output(caching_in(folder).args(["serve", "--bake-only", "--max-fps", "20"])), "");
    assert!(!bakes(folder, &["--max-fps", "20"]));

    // A folder in the entry's place makes writing fail, even for root.
    fs::remove_file(&game).unwrap();
    fs::create_dir(&game).unwrap();
    let server = Server::start_with(caching_in(folder), &[] as &[&str]);
    assert_serves_as_usual(&server);
    assert!(server.log().contains("warning: not using the cache: cannot write"), "{}", server.log());
}
