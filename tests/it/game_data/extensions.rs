//! ANIMATED, SWITCHES, UMAPINFO and later episodes, played a request at a time.

use std::process::Command;

use model::{Action, Cmd, Event, Outcome, Phase};
use wad::builder::{animated, picture, switches};

use super::*;
use crate::dsda::{Trace, play};
use crate::support::{output, tool};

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
    let start = Start::State(last.outcome.state.clone());
    let step = Step { start, tics: vec![tic], observe: Trace::observe(), ..Step::default() };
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

/// A quarter of a second of one note, as Ogg Vorbis.
fn ogg_tune(files: &Files) -> Vec<u8> {
    let samples = files.put("note.raw", Vec::from_iter((0..2000).map(|at| (at % 20 * 12) as u8)));
    let flags = ["--quiet", "--raw", "--raw-bits=8", "--raw-chan=1", "--raw-rate=8000"];
    output(Command::new(tool("oggenc")).args(flags).arg(&samples));
    std::fs::read(samples.with_extension("ogg")).unwrap()
}

/// A demo as dsda-doom records it for a game with a UMAPINFO.
fn with_ports_header(demo: &Demo) -> Vec<u8> {
    let map = wad::lump_name(demo.game.map.as_ref().unwrap());
    [&b"\xffPR+UM\0\x01\x01\0\x08UMAPINFO"[..], &map, &demo.to_bytes().unwrap()].concat()
}

fn tap(action: Action) -> Tic {
    Tic { events: vec![(0, Event::Down(action)), (0, Event::Up(action))], ..Tic::default() }
}

#[test]
fn a_fifth_episode_is_played_from_the_menu_to_its_ending_as_in_dsda_doom() {
    let info = r#"
        map E5M1 { levelname = "First" episode = "M_EPI5", "Fifth", "f" next = "E5M10" music = "D_MINE"
            skytexture = "GRAY1" exitpic = "LEAVING" }
        map E5M2 { label = "E5M1" levelname = "First" }
        map E5M10 { levelname = "Tenth" next = "E2M8" intertext = "On you go" intermusic = "D_MINE"
            interbackdrop = "BEHIND" }
        map E2M8 { endpic = "THEEND" intertext = "So it ends" }"#;
    let open = room(11).sector('a', |room| (room.ceiling, room.ceiling_flat) = (57, "F_SKY1"));
    let maps = ["E5M1", "E5M2", "E5M10", "E2M8"];
    let wad = maps.iter().fold(Wad::new(), |wad, name| wad.map(name, &open)).lump("UMAPINFO", info);
    let files = Files::new();
    let tune = ogg_tune(&files);
    let wad = wad.lump("D_MINE", tune.clone()).lump("LEAVING", solid(1)).lump("BEHIND", solid(2));
    let data = data(&files, "freedoom1.wad", &wad.lump("THEEND", solid(3)));
    let game = bake(&data, &maps);

    let mut instance = game.instance().unwrap();
    let mut get =
        |path: &str| instance.call(&http::Request::get(path).body([]).unwrap()).unwrap().into_body();
    let about: serde_json::Value = serde_json::from_slice(&get("/v1/info")).unwrap();
    assert!(get(&format!("{}D_MINE", about["assets"]["lumps"].as_str().unwrap())) == tune);
    let view = |map| pixels(&run(&game, map, [wait(1)]).unwrap())[..320 * 20].to_vec();
    assert!(view("E5M1") != view("E5M2"), "the sky is the usual one");
    let name = |map| pixels(&run(&game, map, [tap(Action::Automap)]).unwrap())[320 * 158..320 * 168].to_vec();
    assert!(name("E5M1") == name("E5M2") && name("E5M1") != name("E5M10"), "the automap has other names");

    let mut reply = game.instance().unwrap().step(&Request::new(Step::default(), Encoding::None)).unwrap();
    for action in [Action::Menu, Action::Confirm, Action::Confirm, Action::Confirm] {
        reply = next(&game, &reply, tap(action));
    }
    let demo = tapping("E5M1", USE, 600);
    let (mut seen, mut trace) = (Vec::new(), Trace::default());
    for &cmds in &demo.tics {
        reply = next(&game, &reply, Tic { cmds, ..Tic::default() });
        trace.push(&reply.outcome);
        // The corner shows which picture is behind an intermission or a story.
        let corner = Some(pixels(&reply)[0]).filter(|_| reply.outcome.phase != Phase::Level);
        seen.push((scene(&reply.outcome), corner));
    }
    assert!(pixels(&reply).iter().all(|&pixel| pixel == 3));
    for (words, colour) in [("E5M1 Intermission inter", 1), ("E5M10 Finale mine", 2)] {
        assert!(seen.contains(&(words.into(), Some(colour))), "{words}");
    }
    let mut order = Vec::from_iter(seen.into_iter().map(|(scene, _)| scene));
    order.dedup();
    let expected = "E5M1 Level mine, E5M1 Intermission inter, E5M10 Level e3m4, E5M10 Intermission inter, \
        E5M10 Finale mine, E2M8 Level e2m8, E2M8 Intermission inter, E2M8 Finale victor";
    assert_eq!(order.join(", "), expected);
    assert_eq!(trace.desync(&data, &with_ports_header(&demo)), None);
}

/// Plays from the first of these maps, each with this exit, and expects them in this order.
#[track_caller]
fn assert_follow(iwad: &str, info: &str, exits: &[(&str, i16)]) {
    let wad = exits.iter().fold(Wad::new(), |wad, (name, special)| wad.map(name, &room(*special)));
    let (files, names) = (Files::new(), Vec::from_iter(exits.iter().map(|(name, _)| *name)));
    let data = data(&files, iwad, &wad.lump("UMAPINFO", info));
    let (game, demo) = (bake(&data, &names), tapping(names[0], USE, 100 * names.len()));
    let scenes = scenes(&game, &demo);
    assert_eq!(Vec::from_iter(scenes.iter().filter_map(|it| Some(it.split_once(" Level")?.0))), names);
    // dsda-doom 0.25 crashes on a name of six letters.
    if names.iter().all(|name| name.len() < 6) {
        assert_eq!(Trace::of(&game, &demo).desync(&data, &with_ports_header(&demo)), None);
    }
    assert_eq!(survive(&game, &demo).unwrap(), demo.tics.len());
}

#[test]
fn levels_follow_in_dsda_dooms_order() {
    let info = r#"map MAP01 { next = "MAP06" } map MAP06 { next = "MAP02" nextsecret = "MAP40" intertextsecret = clear }
        map MAP41 { next = "MAP11" } map MAP11 { levelname = "With its usual story" }"#;
    let exits = [("MAP01", 11), ("MAP06", 51), ("MAP40", 11), ("MAP41", 51), ("MAP11", 11), ("MAP12", 0)];
    assert_follow("freedoom2.wad", info, &exits);
}

#[test]
fn a_secret_exits_text_on_a_last_map_lasts_as_long_as_in_dsda_doom() {
    let info = r#"map MAP01 { nextsecret = "MAP07" intertextsecret = "onward" endgame = true }
        map MAP02 { nextsecret = "MAP07" intertextsecret = "onward" endcast = true }
        map MAP06 { nextsecret = "MAP07" intertextsecret = "onward" }"#;
    let wad =
        MAPS.iter().zip([51, 51, 51, 0]).fold(Wad::new(), |wad, (name, exit)| wad.map(name, &room(exit)));
    let files = Files::new();
    let data = data(&files, "freedoom2.wad", &wad.lump("UMAPINFO", info));
    let game = bake(&data, &MAPS);
    for map in &MAPS[..3] {
        // The player taps through the intermission, and then again at once, or once the text is read.
        for pause in [0..0, 15..320] {
            let taps =
                (0..pause.end + 120).map(|tic| if tic % 2 == 1 && !pause.contains(&tic) { USE } else { 0 });
            let demo = Demo::new(on(map), taps.map(|buttons| press(buttons).cmds).collect());
            assert_eq!(scenes(&game, &demo).last().unwrap(), "MAP07 Level shawn", "{map}, {pause:?}");
            let desync = Trace::of(&game, &demo).desync(&data, &with_ports_header(&demo));
            assert_eq!(desync, None, "{map}, {pause:?}");
        }
    }
}

#[test]
fn maps_may_have_longer_names() {
    let info = r#"map MAP01 { next = "MAP99" } map MAP99 { next = "MAP100" } map MAP100 { next = "MAP127" }"#;
    assert_follow("freedoom2.wad", info, &[("MAP01", 11), ("MAP99", 11), ("MAP100", 11), ("MAP127", 0)]);
    let info = r#"map E1M1 { next = "E1M10" } map E1M10 { next = "E1M11" } map E1M11 { next = "E1M2" }"#;
    assert_follow("freedoom1.wad", info, &[("E1M1", 11), ("E1M10", 11), ("E1M11", 11), ("E1M2", 0)]);
}

#[test]
fn the_exit_of_the_highest_map_returns_to_the_title() {
    for (iwad, map) in [("freedoom2.wad", "MAP127"), ("freedoom1.wad", "E1M99"), ("freedoom1.wad", "E9M99")] {
        let files = Files::new();
        let game = bake(&data(&files, iwad, &Wad::new().map(map, &room(11))), &[map]);
        let mut reply = run(&game, map, [wait(1)]).unwrap();
        for cmds in tapping(map, USE, 100).tics {
            reply = next(&game, &reply, Tic { cmds, ..Tic::default() });
        }
        assert_eq!(reply.outcome.phase, Phase::Title, "{map}");
    }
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
            let screen = model::Screen { width, height, ..Default::default() };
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
