//! Other people's files: each plays, warns or is refused. `exact` plays those that come with demos.

use std::path::Path;

use edgedoom::{Data, Game};

use super::*;
use crate::dsda::{Trace, assert_in_sync, random_play};
use crate::support::{corpus, edgedoom, refusal};

#[track_caller]
fn assert_refused(iwad: &str, file: &Path, words: &[&str]) {
    let message = refusal(edgedoom().args(["replay", "DEMO1", "--iwad", iwad, "--file"]).arg(file));
    let name = file.file_name().unwrap().to_str().unwrap();
    assert!(message.contains(name) && words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn the_command_refuses_what_vanilla_cannot_play_with_the_file_the_map_and_the_cause() {
    let corpus = corpus();
    let cases = [
        ("freedoom2.wad", "unplayable/basic.wad", ["MAP01", "UDMF"]),
        ("freedoom2.wad", "unplayable/hexen-physics.wad", ["MAP01", "Hexen format"]),
        ("freedoom1.wad", "freedoom-0.13.0/map10.wad", ["MAP10", "Doom II"]),
        ("freedoom2.wad", "freedoom-0.13.0/e4m6.wad", ["E4M6", "--iwad freedoom1.wad"]),
    ];
    for (iwad, file, words) in cases {
        assert_refused(iwad, &corpus.join(file), &words);
    }
    let files = Files::new();
    let read = |file| std::fs::read(corpus.join(file)).unwrap();
    assert_refused("freedoom2.wad", &files.put("box.pk3", read("unplayable/box.zip")), &["PK3"]);
    let cut = files.put("cut.wad", &read("freedoom-0.13.0/map22.wad")[..100_000]);
    assert_refused("freedoom2.wad", &cut, &["cut short"]);
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn a_map_for_boom_that_is_made_to_play_by_vanillas_rules_warns_and_plays() {
    let corpus = corpus();
    let data = Data::iwad("freedoom2.wad").file(corpus.join("unplayable/boomactions.wad"));
    let data = Data { complevel: Some(model::Complevel::Vanilla), ..data };
    let warnings = data.load().unwrap().warnings.join("\n");
    for kind in ["line specials that", "sector specials that", "unknown things"] {
        assert!(warnings.contains(&format!("boomactions.wad: MAP01: {kind}")), "{warnings}");
    }
    let game = bake(&data, &["MAP01"]);
    let [one, another] = [0, 1].map(|seed| Trace::of(&game, &random_play(on("MAP01"), seed, 700)));
    assert_ne!(one, another);
    run(&game, "MAP01", [wait(35)]).unwrap();
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn a_wad_in_a_zip_plays() {
    let corpus = corpus();
    let archive = corpus.join("unplayable/box.zip");
    let sources = wad::files::read(None, std::slice::from_ref(&archive), &[], None).unwrap();
    let files = Files::new();
    let unpacked = Data::iwad("freedoom2.wad").file(files.put("box.wad", &sources.files[0].bytes));
    let game = bake(&Data::iwad("freedoom2.wad").file(archive), &["MAP01"]);
    assert_in_sync(&game, &unpacked, &random_play(on("MAP01"), 1, 350));
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn a_minimal_iwad_plays_its_title_and_its_maps() {
    let corpus = corpus();
    let loaded = Data::iwad(corpus.join("miniwad/miniwad.wad")).load().unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let game = Game::from_bundle(&loaded.bundle).unwrap();
    for map in Bundle::parse(&loaded.bundle).unwrap().maps {
        assert_eq!(run(&game, &map.name, [wait(2)]).unwrap().outcome.map, Some(map.name));
    }
    let mut start = Start::default();
    for _ in 0..10 {
        let step = Step { start, tics: vec![wait(200)], ..Step::default() };
        let reply = game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap();
        start = Start::State(reply.outcome.state);
    }
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn a_demos_footer_is_no_part_of_its_moves() {
    let corpus = corpus();
    let bytes = std::fs::read(corpus.join("freedoom-0.13.0/demo3_p2.lmp")).unwrap();
    let clean = Demo::of_title(&bytes, wad::GameMode::Commercial).unwrap().to_bytes().unwrap();
    assert!(bytes.starts_with(&clean) && bytes[clean.len()..].starts_with(b"PWAD"));
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn a_map_with_extended_nodes_plays_as_in_dsda_doom() {
    let data = Data::iwad("freedoom1.wad").file(corpus().join("unplayable/xnod-e3m1.wad"));
    assert_in_sync(&bake(&data, &["E3M1"]), &data, &random_play(on("E3M1"), 1, 700));
}
