//! States of format 1 from an engine that read only vanilla's part of their files. They must open whole, and play on.
//!
//! `tests/fixtures/game-data` has a tiny IWAD, and a PWAD with a UMAPINFO, ANIMATED, SWITCHES, a tall patch, a PNG, an
//! Ogg tune, a WAV sound, E1M10, E5M1, and a patch with a decimal in each field that a state is coded against. Beside
//! each state is the world that it held then. None of them is ever made again.

use std::fs;
use std::path::Path;

use model::{Cmd, Complevel, Observe, Outcome};
use serde_json::Value;

use super::*;
use crate::engine::rewritten;

fn describe(outcome: &Outcome) -> String {
    let world = outcome.observation.world.as_ref().unwrap();
    let mut lines = vec![format!("{:?} {:?} at tic {}", outcome.phase, outcome.map, outcome.tic)];
    let players = outcome.players.iter().flatten();
    lines.extend(players.map(|it| format!("player {:?} {:?}", [it.x, it.y, it.health], it.ammo)));
    lines.extend(world.things.iter().map(|it| {
        let numbers =
            [it.x, it.y, it.z, it.angle as i32, it.momx, it.momy, it.sprite, it.tics, it.flags, it.health];
        format!("thing {numbers:?}")
    }));
    lines.extend(world.sectors.iter().map(|it| format!("sector {:?}", [it.floor, it.ceiling])));
    lines.join("\n") + "\n"
}

#[test]
fn they_open_whole_with_all_of_their_files_read() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/game-data");
    let loaded = Data::iwad(folder.join("game.wad")).file(folder.join("mod.wad")).load().unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let bundle = Bundle::parse(&loaded.bundle).unwrap();
    assert!(bundle.map("E1M10").and(bundle.map("E5M1")).and(bundle.lump("DSPISTOL")).is_some());
    assert!(bundle.lump("D_E1M1").unwrap().starts_with(b"OggS") && bundle.patch.decimals.len() >= 9);

    let game = Game::from_bundle(&loaded.bundle).unwrap();
    let mut instance = game.instance().unwrap();
    let mut step = |state: Vec<u8>, tics| {
        let observe = Observe { world: true, ..Observe::default() };
        let step = Step { start: Start::State(state), tics, observe, ..Step::default() };
        instance.step(&Request::new(step, Encoding::Indexed)).unwrap().outcome
    };
    for name in ["start", "fight", "fast-fight", "intermission", "finale"] {
        let state = fs::read(folder.join(name).with_extension("state")).unwrap();
        let mut outcome = step(state.clone(), Vec::new());
        assert_eq!(describe(&outcome), fs::read_to_string(folder.join(name).with_extension("txt")).unwrap());
        assert!(rewritten(&game, &state) == state, "{name} is written again otherwise");
        for tic in 0..300 {
            let cmd = Cmd { buttons: if tic % 8 == 0 { 3 } else { 0 }, ..Cmd::default() };
            outcome =
                step(outcome.state, vec![Tic { cmds: [Some(cmd), None, None, None], ..Tic::default() }]);
        }
    }
}

/// `tests/fixtures/later-data` has a map for Boom and a patch for MBF21. Each JSON file has a state that release
/// 019026a made on them under vanilla's rules, some tics, and that release's reply.
#[test]
fn one_made_on_data_for_later_rules_goes_on_as_it_did() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let boom = Data::iwad(fixtures.join("game-data/game.wad")).file(fixtures.join("later-data/boom.wad"));
    let mbf21 = boom.clone().patch(fixtures.join("later-data/mbf21.deh"));
    for (name, data, level) in [("boom", boom, Complevel::Boom), ("mbf21", mbf21, Complevel::Mbf21)] {
        let loaded = wad::survey(&data.read().unwrap()).unwrap();
        assert_eq!(Bundle::parse(&loaded.bundle).unwrap().complevel, level);
        let frozen = fs::read(fixtures.join(format!("later-data/{name}.json"))).unwrap();
        let frozen: Value = serde_json::from_slice(&frozen).unwrap();
        let request = http::Request::post("/v1/step").header("content-type", "application/json");
        let request = request.body(frozen["request"].to_string()).unwrap();
        let response = Game::from_bundle(&loaded.bundle).unwrap().instance().unwrap().call(&request).unwrap();
        let reply: Value = serde_json::from_slice(response.body()).unwrap();
        for field in ["players", "world_hash", "state"] {
            assert_eq!(reply[field], frozen["reply"][field], "{name}: {field}: {reply}");
        }
    }
}
