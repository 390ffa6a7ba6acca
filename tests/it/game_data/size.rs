//! Large game data. `make measure-data` shows the figures that these tests print.

use std::time::Instant;

use model::{Cmd, Observe};
use wad::builder::NodeFormat;

use super::*;
use crate::dsda::{assert_in_sync, random_play};
use crate::support::iwad;

fn megabytes(bytes: usize) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

#[test]
fn a_pwad_of_32_maps_and_8_mb_fits_in_128_mb() {
    // Phase 1's maps are real and large. Under Phase 2's names they make a megawad.
    let lumps = Wad::parse(&std::fs::read(iwad("freedoom1.wad")).unwrap()).unwrap().lumps;
    let maps = lumps.windows(11).filter(|lumps| lumps[1].0 == wad::lump_name("THINGS"));
    let names: Vec<_> = (1..=32).map(|map| format!("MAP{map:02}")).collect();
    let mut pwad = Wad::new();
    for (name, map) in names.iter().zip(maps) {
        pwad = pwad.marker(name);
        pwad.lumps.extend_from_slice(&map[1..]);
    }
    let bytes = pwad.to_bytes();
    assert!(bytes.len() >= 8 << 20);

    let files = Files::new();
    let data = Data::iwad("freedoom2.wad").file(files.put("megawad.wad", &bytes));
    let started = Instant::now();
    let mut instance = Game::from_bundle(&data.load().unwrap().bundle).unwrap().instance().unwrap();
    let baked = started.elapsed();
    for name in &names {
        let step = Step { start: Start::New(on(name)), tics: vec![wait(35)], ..Step::default() };
        instance.step(&Request::new(step, Encoding::Indexed)).unwrap();
    }
    let memory = instance.memory_bytes();
    println!("a PWAD of {} bakes in {baked:.1?} and plays in {}", megabytes(bytes.len()), megabytes(memory));
    assert!(memory < 128_000_000);
}

/// The player starts among the last of its lines and sectors.
#[test]
fn a_map_past_32767_lines_plays_as_in_dsda_doom_and_fits_in_128_mb() {
    let letter = |column: u32, row: u32| match (column % 4, row % 4) {
        (3, 3) => '#',
        _ => char::from_u32(0x1000 + 130 * row + column).unwrap(),
    };
    let rows: Vec<String> =
        (0..130).map(|row| (0..130).map(|column| letter(column, row)).collect()).collect();
    let mut plan = Plan::new(&rows).cell_size(64).thing(1, (125, 128), 90).thing(3001, (120, 122), 0);
    for column in 120..127 {
        plan = plan.sector(letter(column, 126), |room| room.floor = 16);
    }
    let mut wad = Wad::new().map("MAP01", &plan);
    let [lines, sides, segs] = [("LINEDEFS", 14), ("SIDEDEFS", 30), ("SEGS", 12)]
        .map(|(name, size)| wad.get_mut(name).unwrap().len() / size);
    assert!(lines > 32_767 && sides.min(segs) > 40_000);
    wad = wad.nodes(NodeFormat::Extended);
    wad.get_mut("BLOCKMAP").unwrap().clear();
    let files = Files::new();
    let data = Data::iwad("freedoom2.wad").file(files.put("large.wad", wad.to_bytes()));
    let started = Instant::now();
    let loaded = data.load().unwrap();
    let game = Game::from_bundle(&loaded.bundle).unwrap();
    let baked = started.elapsed();
    assert_eq!(loaded.warnings, [""; 0]);

    let demo = random_play(on("MAP01"), 1, 350);
    assert_in_sync(&game, &data, &demo);
    let mut instance = game.instance().unwrap();
    let mut start = Start::New(demo.game);
    for cmds in demo.tics {
        let step = Step { start, tics: vec![Tic { cmds, ..Tic::default() }], ..Step::default() };
        start = Start::State(instance.step(&Request::new(step, Encoding::Indexed)).unwrap().outcome.state);
    }
    let memory = instance.memory_bytes();
    println!(
        "a map of {lines} lines, {sides} sides and {segs} segs bakes in {baked:.1?} and plays in {}",
        megabytes(memory)
    );
    assert!(memory < 128_000_000);
}

#[test]
fn a_map_with_2000_things_plays_as_in_dsda_doom() {
    let files = Files::new();
    let data = files.with_map(&Plan::crowd(2000));
    let game = bake(&data, &["MAP01"]);
    assert_eq!(run(&game, "MAP01", [wait(1)]).unwrap().outcome.level.kills, 999);
    assert_in_sync(&game, &data, &random_play(on("MAP01"), 1, 350));
}

/// The engine passes a noise on by recursion, which here winds through every sector in turn.
#[test]
fn a_shot_is_heard_across_8100_sectors() {
    let letter = |at: u32| char::from_u32(0x1000 + at).unwrap();
    let rows: Vec<String> = (0..90).map(|row| (90 * row..90 * row + 90).map(letter).collect()).collect();
    let plan = Plan::new(&rows).cell_size(32).thing(1, (1, 1), 180).thing(3002, (88, 88), 315);
    let files = Files::new();
    let pwad = files.put("tiles.wad", Wad::new().map("MAP01", &plan).to_bytes());
    let game = bake(&Data::iwad("freedoom2.wad").file(pwad), &["MAP01"]);
    let demon = |buttons| {
        let tics =
            vec![Tic { cmds: [Some(Cmd { buttons, ..Cmd::default() }), None, None, None], ..wait(70) }];
        let observe = Observe { world: true, ..Observe::default() };
        let step = Step { start: Start::New(on("MAP01")), tics, observe, ..Step::default() };
        let reply = game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap();
        reply.outcome.observation.world.unwrap().things[1].x
    };
    assert_ne!(demon(1), demon(0));
}

#[test]
fn a_bundle_is_smaller_than_its_iwad_and_one_map_far_smaller() {
    for (name, map) in [("freedoom1.wad", "E1M1"), ("freedoom2.wad", "MAP01")] {
        let file = iwad(name).metadata().unwrap().len() as usize;
        let whole = Data::iwad(name).load().unwrap().bundle;
        let one = Bundle::parse(&whole).unwrap().only_maps(&[map]).unwrap();
        let [a, b, c] = [file, whole.len(), one.len()].map(megabytes);
        println!("{name} is {a}, its bundle {b}, and {map} alone {c}");
        assert!(whole.len() < file * 3 / 4 && one.len() < file / 4);
    }
}
