//! ANIMATED, SWITCHES, UMAPINFO and later episodes, played a request at a time.

use edgedoom::model::{Action, Cmd, Event, Outcome, Phase};
use wad::builder::{animated, picture, switches};

use super::*;
use crate::dsda::{Trace, play};

const USE: u8 = 2;
const FIRE: u8 = 1;

/// A small room whose walls are switches with this special.
fn room(special: i16) -> Plan {
    Plan::new(&["a"]).cell_size(96).special('a', '#', special, 0).thing(1, (0, 0), 0)
}

fn solid(colour: u8) -> Vec<u8> {
    picture(320, 200, (0, 0), |_, _| colour)
}

fn data(files: &Files, iwad: &str, wad: &Wad) -> Data {
    let data = Data::iwad(iwad).file(files.put("mod.wad", wad.to_bytes()));
    assert_eq!(data.load().unwrap().warnings, [""; 0]);
    data
}

fn press(buttons: u8) -> Tic {
    Tic { cmds: [Some(Cmd { buttons, ..Cmd::default() }), None, None, None], ..Tic::default() }
}

/// A demo that presses these buttons on every eighth tic.
fn tapping(map: &str, buttons: u8, tics: usize) -> Demo {
    Demo::new(on(map), (1..=tics).map(|tic| press(if tic % 8 == 0 { buttons } else { 0 }).cmds).collect())
}

fn next(game: &Game, last: &Reply, tic: Tic) -> Reply {
    let step = Step { start: Start::State(last.outcome.state.clone()), tics: vec![tic], ..Step::default() };
    game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap()
}

/// Such as `E5M1 Level e5m1`.
fn scene(outcome: &Outcome) -> String {
    let tune = outcome.music.as_ref().map_or("", |music| &music.name);
    format!("{} {:?} {tune}", outcome.map.as_deref().unwrap_or_default(), outcome.phase)
}

fn scenes(game: &Game, demo: &Demo) -> Vec<String> {
    let mut scenes = Vec::new();
    play(game, demo, Default::default(), |outcome| scenes.push(scene(outcome)));
    scenes.dedup();
    scenes
}

#[test]
fn walls_animate_and_switches_change_as_the_lumps_say() {
    let plan = |wall| room(138).sector('a', |room| room.wall = wall);
    let wad = Wad::new().map("MAP01", &plan("STARTAN2")).map("MAP02", &plan("BROWN1"));
    let wad = wad.map("MAP06", &plan("STARTAN3")).map("MAP07", &plan("GRAY1"));
    let wad = wad.lump("ANIMATED", animated(&[(true, "STARTAN2", "STARTAN3", 8)]));
    let files = Files::new();
    let game =
        bake(&data(&files, "freedoom2.wad", &wad.lump("SWITCHES", switches(&[["BROWN1", "GRAY1"]]))), &MAPS);
    // The middle of the wall ahead, away from those beside it.
    let wall = |map, tics: &[Tic]| {
        let reply = run(&game, map, tics).unwrap();
        Vec::from_iter(pixels(&reply).chunks(320).take(60).flat_map(|row| row[100..220].to_vec()))
    };
    assert!(wall("MAP01", &[wait(1)]) != wall("MAP01", &[wait(9)]));
    assert!(wall("MAP01", &[wait(9)]) == wall("MAP06", &[wait(1)]));
    assert!(wall("MAP02", &[wait(3)]) != wall("MAP07", &[wait(3)]));
    assert!(wall("MAP02", &[wait(2), press(USE)]) == wall("MAP07", &[wait(3)]));
}

#[test]
fn a_fifth_episode_is_played_from_the_menu_to_its_ending() {
    let info = r#"
        map E5M1 { levelname = "First" episode = "M_EPI5", "Fifth", "f" next = "E5M3" music = "D_MINE"
            skytexture = "GRAY1" exitpic = "LEAVING" }
        map E5M3 { next = "E2M8" intertext = "On you go" intermusic = "D_MINE" interbackdrop = "BEHIND" }
        map E2M8 { endpic = "THEEND" intertext = clear }"#;
    let open = room(11).sector('a', |room| (room.ceiling, room.ceiling_flat) = (57, "F_SKY1"));
    let maps = ["E5M1", "E5M2", "E5M3", "E2M8"];
    let wad = maps.iter().fold(Wad::new(), |wad, name| wad.map(name, &open)).lump("UMAPINFO", info);
    let wad = wad
        .lump("D_MINE", "MThd")
        .lump("LEAVING", solid(1))
        .lump("BEHIND", solid(2))
        .lump("THEEND", solid(3));
    let files = Files::new();
    let game = bake(&data(&files, "freedoom1.wad", &wad), &maps);
    let view = |map| pixels(&run(&game, map, [wait(1)]).unwrap())[..320 * 20].to_vec();
    assert!(view("E5M1") != view("E5M2"), "the sky is the usual one");

    let mut reply = game.instance().unwrap().step(&Request::new(Step::default(), Encoding::None)).unwrap();
    for action in [Action::Menu, Action::Confirm, Action::Forward, Action::Confirm, Action::Confirm] {
        let events = vec![(0, Event::Down(action)), (0, Event::Up(action))];
        reply = next(&game, &reply, Tic { events, ..Tic::default() });
    }
    let mut seen = Vec::new();
    for tic in 1..600 {
        // The corner shows which picture is behind an intermission or a story.
        let corner = Some(pixels(&reply)[0]).filter(|_| reply.outcome.phase != Phase::Level);
        seen.push((scene(&reply.outcome), corner));
        reply = next(&game, &reply, press(if tic % 8 == 0 { USE } else { 0 }));
    }
    assert!(pixels(&reply).iter().all(|&pixel| pixel == 3));
    for (words, colour) in [("E5M1 Intermission inter", 1), ("E5M3 Finale mine", 2)] {
        assert!(seen.contains(&(words.into(), Some(colour))), "{words}");
    }
    let mut order = Vec::from_iter(seen.into_iter().map(|(scene, _)| scene));
    order.dedup();
    let expected = "E5M1 Level mine, E5M1 Intermission inter, E5M3 Level e3m3, E5M3 Intermission inter, \
        E5M3 Finale mine, E2M8 Level e2m8, E2M8 Intermission inter, E2M8 Finale victor";
    assert_eq!(order.join(", "), expected);
}

#[test]
fn levels_follow_in_dsda_dooms_order() {
    let info = r#"map MAP01 { next = "MAP06" } map MAP06 { next = "MAP02" nextsecret = "MAP40" intertextsecret = clear }
        map MAP41 { next = "MAP03" }"#;
    let exits = [("MAP01", 11), ("MAP06", 51), ("MAP40", 11), ("MAP41", 51), ("MAP03", 0)];
    let wad = exits.iter().fold(Wad::new(), |wad, (name, special)| wad.map(name, &room(*special)));
    let files = Files::new();
    let data = data(&files, "freedoom2.wad", &wad.lump("UMAPINFO", info));
    let (game, demo) = (bake(&data, &exits.map(|(name, _)| name)), tapping("MAP01", USE, 400));
    let levels = scenes(&game, &demo).into_iter().filter(|scene| scene.contains("Level"));
    assert!(levels.map(|scene| scene[..5].to_owned()).eq(exits.map(|(name, _)| name)));
    let recorded = [&b"\xffPR+UM\0\x01\x01\0\x08UMAPINFOMAP01\0\0\0"[..], &demo.to_bytes().unwrap()].concat();
    assert_eq!(Trace::of(&game, &demo).desync(&data, &recorded), None);
}

#[test]
fn any_map_may_end_the_game_and_the_last_need_not() {
    let info = r#"map MAP01 { endcast = true nointermission = true } map MAP02 { endbunny = true }
        map MAP30 { endgame = false intertext = clear }"#;
    let exits = [("MAP01", 11), ("MAP02", 11), ("MAP30", 11), ("MAP31", 0)];
    let wad = exits.iter().fold(Wad::new(), |wad, (name, special)| wad.map(name, &room(*special)));
    let files = Files::new();
    let game =
        bake(&data(&files, "freedoom2.wad", &wad.lump("UMAPINFO", info)), &exits.map(|(name, _)| name));
    let after = |map| scenes(&game, &tapping(map, USE, 200));
    assert_eq!(after("MAP01"), ["MAP01 Level runnin", "MAP01 Finale evil"]);
    assert_eq!(after("MAP02").last().unwrap(), "MAP02 Finale bunny");
    assert_eq!(after("MAP30")[1..], ["MAP30 Intermission dm2int", "MAP31 Level evil"]);
}

#[test]
fn a_bosss_death_does_what_umapinfo_says() {
    let plan =
        Plan::new(&["aab"]).sector('b', |room| room.tag = 5).thing(1, (0, 0), 0).thing(3003, (1, 0), 0);
    let info = "map MAP01 { bossaction = BaronOfHell, 11, 0 } map MAP02 { bossaction = BaronOfHell, 52, 0 }
        map MAP06 { bossaction = Fatso, 11, 0 bossaction = BaronOfHell, 58, 5 }";
    let wad = MAPS.iter().fold(Wad::new(), |wad, name| wad.map(name, &plan)).lump("UMAPINFO", info);
    let files = Files::new();
    let game =
        bake(&data(&files, "freedoom2.wad", &wad.lump("DEHACKED", "Thing 16\nHit points = 1\n")), &MAPS);
    let ends = MAPS.map(|map| scenes(&game, &tapping(map, FIRE, 120)).len() > 1);
    assert_eq!(ends, [true, true, false, false]);
    let floor = |map| {
        let reply = run(&game, map, [wait(20), Tic { repeat: 4, ..press(FIRE) }, wait(140)]).unwrap();
        pixels(&reply)[320 * 90..320 * 130].to_vec()
    };
    assert!(floor("MAP06") != floor("MAP07"));
}

#[test]
fn a_line_transfers_its_upper_texture_to_the_sky() {
    let plan = |special| {
        let plan = Plan::new(&["aa#bc"]).thing(1, (0, 0), 0).special('b', 'c', special, 7);
        let plan = plan.sector('a', |room| (room.ceiling, room.ceiling_flat, room.tag) = (57, "F_SKY1", 7));
        plan.sector('b', |room| room.wall = "SKY3")
    };
    let wad = MAPS
        .iter()
        .zip([0, 272, 271, 0])
        .fold(Wad::new(), |wad, (name, special)| wad.map(name, &plan(special)));
    let files = Files::new();
    let wad = wad.lump("UMAPINFO", "map MAP07 { skytexture = \"SKY3\" }");
    let game = bake(&data(&files, "freedoom2.wad", &wad), &MAPS);
    for (width, height) in [(320, 200), (400, 240)] {
        let [usual, transferred, flipped, own] = MAPS.map(|map| {
            let screen = edgedoom::model::Screen { width, height, ..Default::default() };
            let step = Step { start: Start::New(on(map)), screen, ..Step::default() };
            let reply = game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap();
            reply.frame.as_ref().unwrap().image().unwrap().pixels[..320 * 60].to_vec()
        });
        assert!(
            transferred == own && transferred != usual && transferred != flipped,
            "at {width} by {height}"
        );
    }
}
