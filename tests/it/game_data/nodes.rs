//! Nodes and blockmaps in every format, or built.

use std::process::Command;

use wad::builder::NodeFormat;

use super::*;
use crate::dsda::{assert_in_sync, random_play};
use crate::support::{iwad, output, tool};

/// Some of Phase 2's maps, or as many as EDGEDOOM_DATA_ROUNDS says, and a PWAD of them.
fn real_maps() -> (Vec<String>, Wad) {
    let lumps = Wad::parse(&std::fs::read(iwad("freedoom2.wad")).unwrap()).unwrap().lumps;
    let names: Vec<_> = (1..=rounds(3).min(32)).map(|map| format!("MAP{map:02}")).collect();
    let maps = lumps.windows(11).filter(|map| names.iter().any(|name| map[0].0 == wad::lump_name(name)));
    let wad = Wad { iwad: false, lumps: maps.flatten().cloned().collect() };
    (names, wad)
}

/// A line of MAP02 is Boom's, which in a PWAD would choose its rules.
fn phase2(file: PathBuf) -> Data {
    Data { complevel: Some(model::Complevel::Vanilla), ..Data::iwad("freedoom2.wad").file(file) }
}

fn bake_all(data: &Data, names: &[String]) -> Game {
    bake(data, &Vec::from_iter(names.iter().map(String::as_str)))
}

#[test]
fn maps_rebuilt_by_zdbsp_play_as_in_dsda_doom() {
    let (files, (names, wad)) = (Files::new(), real_maps());
    let plain = files.put("plain.wad", wad.to_bytes());
    for (flag, signature) in [("--extended", b"XNOD"), ("--compress", b"ZNOD")] {
        let rebuilt = files.put("rebuilt.wad", "");
        output(Command::new(tool("zdbsp")).arg(flag).arg("-o").arg(&rebuilt).arg(&plain));
        let mut written = Wad::parse(&std::fs::read(&rebuilt).unwrap()).unwrap();
        assert!(written.get_mut("NODES").unwrap().starts_with(signature));
        let data = phase2(rebuilt);
        assert!(!data.load().unwrap().warnings.concat().contains("nodes"));
        let game = bake_all(&data, &names);
        for (name, seed) in names.iter().zip(1..) {
            assert_in_sync(&game, &data, &random_play(on(name), seed, 700));
        }
    }
}

#[test]
fn built_blockmaps_play_as_in_dsda_doom() {
    let (files, (names, mut wad)) = (Files::new(), real_maps());
    wad.lumps.iter_mut().filter(|lump| lump.0 == *b"BLOCKMAP").for_each(|lump| lump.1.clear());
    let data = phase2(files.put("bare.wad", wad.to_bytes()));
    let game = bake_all(&data, &names);
    for (name, seed) in names.iter().zip(1..) {
        assert_in_sync(&game, &data, &random_play(on(name), seed, 700));
    }
}

#[test]
fn built_nodes_show_and_play_the_map_as_its_own_do() {
    let (files, (names, wad)) = (Files::new(), real_maps());
    let whole = phase2(files.put("whole.wad", wad.to_bytes()));
    let bare = phase2(files.put("bare.wad", wad.without("NODES").to_bytes()));
    let games = [&whole, &bare].map(|data| bake_all(data, &names));
    for (name, seed) in names.iter().zip(1..) {
        let [own, built] = games.each_ref().map(|game| run(game, name, [wait(1)]).unwrap());
        // Walls that are split elsewhere round otherwise.
        let alike = pixels(&own).iter().zip(pixels(&built)).filter(|(a, b)| a == b).count();
        assert!(alike > 64_000 * 3 / 4, "{name}: {alike} pixels are alike");
        let game = NewGame { nomonsters: true, ..on(name) };
        assert_in_sync(&games[1], &whole, &random_play(game, seed, 700));
    }
}

#[test]
fn every_format_of_nodes_draws_the_same_frame() {
    let plan = Plan::new(&["aab", "a#c"]).sector('b', |room| room.floor = 16).thing(1, (0, 0), 0);
    let formats = [NodeFormat::Extended, NodeFormat::Compressed, NodeFormat::Deep];
    let wad = MAPS[1..]
        .iter()
        .zip(formats)
        .fold(Wad::new().map(MAPS[0], &plan), |wad, (name, format)| wad.map(name, &plan).nodes(format));
    let files = Files::new();
    let game = bake(&phase2(files.put("formats.wad", wad.to_bytes())), &MAPS);
    let [plain, others @ ..] = MAPS.map(|name| run(&game, name, [wait(1)]).unwrap());
    for (other, format) in others.iter().zip(formats) {
        // An angle worked out from a line can be one part in 2^32 off, which moves a few pixels.
        let differing = pixels(&plain).iter().zip(pixels(other)).filter(|(a, b)| a != b).count();
        assert!(differing < 3200, "{format:?}: {differing} pixels differ");
    }
}
