//! States of format 1 from an engine that read only vanilla's part of their files. They must open whole, and play on.
//!
//! `tests/fixtures/game-data` has a tiny IWAD, and a PWAD with a UMAPINFO, ANIMATED, SWITCHES, a tall patch, a PNG, an
//! Ogg tune, a WAV sound, E1M10, E5M1, and a patch with a decimal in each field that a state is coded against. Beside
//! each state is the world that it held then. None of them is ever made again.

use std::fs;
use std::path::Path;

use model::{Cmd, Observe, Outcome};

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
