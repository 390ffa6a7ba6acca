//! Law 1: stepped through its state, one request a tic, the game is the one that vanilla DOOM plays.

mod hashes;
mod recording;

use edgedoom::{Data, Game};
use model::{Mode, NewGame};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;
use wad::{Bundle, GameMode};

use crate::dsda::{Trace, assert_in_sync, can_tap, random_play};
use crate::game_data::{Files, bake};
use crate::support::{corpus, freedoom1, freedoom2};

fn own_demos_stay_in_sync(game: &Game, data: &Data) {
    let bytes = data.load().unwrap().bundle;
    let bundle = Bundle::parse(&bytes).unwrap();
    for name in ["DEMO1", "DEMO2", "DEMO3", "DEMO4"] {
        let lump = bundle.lump(name).unwrap();
        let trace = Trace::of(game, &Demo::parse(lump, bundle.rules.mode).unwrap());
        assert_eq!(trace.desync(data, lump), None, "{name}");
    }
}

#[test]
fn the_demos_of_phase_1_stay_in_sync() {
    own_demos_stay_in_sync(freedoom1(), &Data::default());
}

#[test]
fn the_demos_of_phase_2_stay_in_sync() {
    own_demos_stay_in_sync(freedoom2(), &Data::iwad("freedoom2.wad"));
}

#[test]
fn the_deathmatch_demos_of_freedm_stay_in_sync() {
    let data = Data::iwad("freedm.wad");
    own_demos_stay_in_sync(&Game::load(&data).unwrap(), &data);
}

/// `doom-core/tests/later` plays all that the corpus has, natively.
#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn peoples_demos_of_boom_and_mbf21_stay_in_sync() {
    for (folder, map, name) in
        [("freedoom-0.7", "MAP22.wad", "demo3_d2-MAP22.lmp"), ("herschel", "MAP01-plain.wad", "DEMO1.lmp")]
    {
        let folder = corpus().join("later-rules").join(folder);
        let (data, lump) =
            (Data::iwad("freedoom2.wad").file(folder.join(map)), std::fs::read(folder.join(name)).unwrap());
        let demo = Demo::parse(&lump, GameMode::Commercial).unwrap();
        let game = bake(&data, &[demo.game.map.as_deref().unwrap()]);
        assert_eq!(Trace::of(&game, &demo).desync(&data, &lump), None, "{name}");
    }
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn demos_of_a_later_freedoom_stay_in_sync_on_its_maps() {
    let corpus = corpus();
    let file = |name| corpus.join("freedoom-0.13.0").join(name);
    let first = Data::default().file(file("e4m6.wad"));
    let second = Data::iwad("freedoom2.wad").file(file("map10.wad")).file(file("map22.wad"));
    let cases = [
        (first, GameMode::Retail, &[("demo4_p1.lmp", 3)][..]),
        (second, GameMode::Commercial, &[("demo2_p2.lmp", 2), ("demo3_p2.lmp", 1)]),
    ];
    for (data, mode, demos) in cases {
        let game = Game::from_bundle(&data.load().unwrap().bundle).unwrap();
        for &(name, players) in demos {
            let demo = Demo::parse(&std::fs::read(file(name)).unwrap(), mode).unwrap();
            assert_eq!(demo.game.players, players, "{name}");
            assert_in_sync(&game, &data, &demo);
        }
    }
}

/// Rules that between them use every skill, mode and switch.
fn rules(map: &str, turn: usize) -> NewGame {
    let game = NewGame { map: Some(map.into()), ..NewGame::default() };
    match turn % 7 {
        0 => NewGame { skill: 1, ..game },
        1 => NewGame { skill: 4, players: 4, ..game },
        2 => NewGame { skill: 2, fast: true, ..game },
        // Phase 2's MAP12 has no deathmatch starts, which is fatal to the reference.
        3 if map != "MAP12" => NewGame { players: 3, mode: Mode::Altdeath, ..game },
        4 => NewGame { skill: 5, players: 2, ..game },
        5 if map != "MAP12" => NewGame { players: 4, mode: Mode::Deathmatch, nomonsters: true, ..game },
        _ => NewGame { skill: 4, respawn: true, ..game },
    }
}

/// `make test-exact` plays every map under three sets of rules, and `make test` every fifth map under one.
fn random_play_stays_in_sync(game: &Game, data: &Data, maps: &[String]) {
    let all = std::env::var_os("EDGEDOOM_EXACT").is_some_and(|value| value == "all");
    let (stride, rounds, tics) = if all { (1, 3, 3500) } else { (5, 1, 1400) };
    let mut desyncs = Vec::new();
    for (number, map) in maps.iter().enumerate().step_by(stride) {
        for turn in (0..rounds).map(|round| number + 2 * round) {
            let demo = random_play(rules(map, turn), turn as u64, tics);
            let desync = Trace::of(game, &demo).desync(data, &demo.to_bytes().unwrap());
            desyncs.extend(desync.map(|desync| format!("{desync}, with seed {turn} in {:?}", demo.game)));
        }
    }
    assert!(desyncs.is_empty(), "{}", desyncs.join("\n"));
}

#[test]
fn random_play_on_the_maps_of_phase_1_stays_in_sync() {
    let maps: Vec<_> = (0..36).map(|map| format!("E{}M{}", map / 9 + 1, map % 9 + 1)).collect();
    random_play_stays_in_sync(freedoom1(), &Data::default(), &maps);
}

#[test]
fn random_play_on_the_maps_of_phase_2_stays_in_sync() {
    let maps: Vec<_> = (1..=32).map(|map| format!("MAP{map:02}")).collect();
    random_play_stays_in_sync(freedoom2(), &Data::iwad("freedoom2.wad"), &maps);
}

/// The floor kills the players again and again, and each comes back with a fog before him.
#[test]
fn a_start_may_face_any_way() {
    let files = Files::new();
    for angles in [[360, 405, -45, 180], [720, 630, -180, -315]] {
        let plan = Plan::new(&["aaaa"]).sector('a', |room| room.special = 16);
        let plan = (0..).zip(angles).fold(plan, |plan, (seat, angle)| plan.thing(seat + 1, (seat, 0), angle));
        let data = Data::default().file(files.put("starts.wad", Wad::new().map("E1M1", &plan).to_bytes()));
        assert_in_sync(&bake(&data, &["E1M1"]), &data, &random_play(rules("E1M1", 1), 1, 700));
    }
}

#[test]
fn the_comparison_notices_one_changed_command_and_another_random_index() {
    let mut demo = random_play(rules("E1M1", 1), 1, 1400);
    let original = demo.to_bytes().unwrap();
    let desync = |demo: &Demo| Trace::of(freedoom1(), demo).desync(&Data::default(), &original);
    assert!(desync(&Demo { game: NewGame { seed: 1, ..demo.game.clone() }, ..demo.clone() }).is_some());
    demo.tics[29][2].as_mut().unwrap().turn += 256;
    assert!(desync(&demo).unwrap().starts_with("tic 30, player 2"));
}

/// The player is in a room apart, so only the world shows what differs next door.
#[test]
fn the_comparison_notices_a_thing_and_a_sector_that_no_player_meets() {
    assert!(can_tap(), "things are compared only with dsda-doom 0.25 on 64-bit Linux, as Debian 12 has it");
    let plan = Plan::new(&["a#bb"]).thing(1, (0, 0), 0);
    let files = Files::new();
    let data =
        |name, plan: &Plan| Data::default().file(files.put(name, Wad::new().map("E1M1", plan).to_bytes()));
    let ours = data("ours.wad", &plan.clone().thing(3001, (2, 0), 0));
    let demo = random_play(rules("E1M1", 0), 1, 100);
    let trace = assert_in_sync(&bake(&ours, &["E1M1"]), &ours, &demo);
    let desync = |plan: Plan| trace.desync(&data("theirs.wad", &plan), &demo.to_bytes().unwrap()).unwrap();

    assert!(desync(plan.clone().thing(3001, (3, 0), 0)).starts_with("tic 1, thing 1: x is"));
    let plan = plan.thing(3001, (2, 0), 0);
    assert_eq!(desync(plan.clone().thing(2035, (3, 0), 0)), "tic 1, 2 things, not 3");
    assert_eq!(desync(plan.sector('b', |room| room.light = 9)), "tic 1, sector 1: light is 255, not 9");

    let cut = Demo::new(demo.game.clone(), demo.tics[..99].to_vec()).to_bytes().unwrap();
    assert!(trace.desync(&ours, &cut).is_some(), "the last tic is not compared");
}
