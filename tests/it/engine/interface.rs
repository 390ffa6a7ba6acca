//! A seat: keys, menus, saves, cheats, the automap and sound.

use model::Action::*;
use model::{Cmd, EffectKind, Event, HappeningKind, NewGame, Phase, Start, Tic};
use wad::builder::{Plan, Wad};

use super::{Play, baked, on, request};
use crate::support::freedoom1;

fn e1m1() -> Play {
    Play::new(freedoom1(), on("E1M1"))
}

fn cmd(play: &Play) -> Cmd {
    play.cmds.last().unwrap()[0].unwrap()
}

#[test]
fn a_tap_within_one_tic_counts_once() {
    let mut play = Play::new(freedoom1(), NewGame { nomonsters: true, ..on("E1M1") });
    assert_eq!(cmd(play.wait(20).tap(Fire)).buttons, 1);
    assert_eq!(cmd(play.wait(1)).buttons, 0);
    play.wait(10);
    assert_eq!((play.heard(), play.player().ammo[0]), (vec!["pistol"], 49));
}

#[test]
fn recording_rounds_turns_and_carries_the_rest() {
    let mut play = Play::new(freedoom1(), NewGame { record: true, ..on("E1M1") });
    let turns: Vec<_> = (0..8).map(|_| cmd(play.send([Event::Mouse(12, 0)])).turn).collect();
    assert_eq!(turns, [0, -256, 0, 0, -256, 0, -256, 0]);
    assert_eq!(play.write("idmypos").recording.as_ref().unwrap().spoiled, None);
    assert!(play.write("idkfa").recording.as_ref().unwrap().spoiled.as_ref().unwrap().contains("cheat"));
}

#[test]
fn a_frame_before_any_tic_is_seen_from_eye_height() {
    let depths = |tics: &[Tic]| {
        let mut request = request(Start::New(NewGame { nomonsters: true, ..on("E1M1") }), tics);
        request.step.observe.depth = true;
        let reply = freedoom1().instance().unwrap().step(&request).unwrap();
        // The floor ahead, above the weapon.
        reply.outcome.observation.depth.unwrap()[320 * 130..320 * 150].to_vec()
    };
    assert!(depths(&[]) == depths(&[Tic::default()]) && depths(&[]).iter().all(|&depth| depth > 0));
}

#[test]
fn an_open_menu_stops_the_world_but_not_the_clock() {
    let mut play = e1m1();
    let world = play.wait(10).world_hash;
    assert_eq!(play.tap(Menu).effects(), [EffectKind::ListSaves]);
    play.tap(Forward).wait(50);
    assert_eq!((play.world_hash, play.tic, play.cmds[0]), (world, 62, [None; 4]));
    assert_ne!(play.tap(Menu).world_hash, world);
}

#[test]
fn the_title_plays_demos_until_the_menu_starts_a_game() {
    let mut play = Play::new(freedoom1(), NewGame::default());
    assert_eq!((play.phase, play.map.clone(), play.tune()), (Phase::Title, None, "introa"));
    assert_eq!(play.wait(172).effects(), [EffectKind::Melt]);
    assert!(play.phase == Phase::Title && play.map.is_some());
    assert!(play.wait(100).tap(Fire).interface.menu);
    // New game, second episode, the skill below the usual one.
    play.taps(&[Confirm, Back, Confirm, Back, Confirm]);
    assert_eq!(play.effects(), [EffectKind::NewGame, EffectKind::Melt]);
    let direct = Play::new(freedoom1(), NewGame { skill: 4, ..on("E2M1") }).wait(1).world_hash;
    assert_eq!((play.phase, play.tune(), play.world_hash), (Phase::Level, "e2m1", direct));
    assert_eq!(play.taps(&[EndGame, Confirm]).phase, Phase::Title);
    assert_eq!(play.taps(&[Quit, Confirm]).effects(), [EffectKind::Quit]);
}

#[test]
fn the_menu_names_a_save_and_leaves_keeping_it_to_the_client() {
    let mut play = e1m1();
    assert!(play.taps(&[SaveMenu, Back, Confirm]).interface.typing);
    // W is also forward, and the space bar also use.
    let keys = [Event::Down(Forward), Event::Text("w".into()), Event::Down(Use), Event::Text(" ".into())];
    play.send(keys).write("on!x").tap(Erase).tap(Confirm);
    assert_eq!(play.effects(), [EffectKind::Save { slot: 1, name: "W ON!".into() }]);
    assert_eq!(
        play.taps(&[SaveMenu, Confirm, Confirm]).effects(),
        [EffectKind::Save { slot: 1, name: "E1M1".into() }]
    );

    assert_eq!(play.taps(&[LoadMenu, Confirm]).effects(), [], "an empty slot");
    play.send([Event::Slot(0, "Ünï".into())]);
    assert_eq!(play.tap(Confirm).effects(), [EffectKind::Load { slot: 0 }]);
}

#[test]
fn quick_save_asks_for_a_slot_once() {
    let mut play = e1m1();
    let save = [EffectKind::Save { slot: 2, name: "Q".into() }];
    assert_eq!(play.taps(&[QuickSave, Back, Back, Confirm]).write("q").tap(Confirm).effects(), save);
    assert_eq!(play.tap(QuickSave).write("y").effects(), save);
    assert_eq!(play.tap(QuickLoad).write("n").effects(), []);
    assert_eq!(play.taps(&[QuickLoad, Confirm]).effects(), [EffectKind::Load { slot: 2 }]);
}

#[test]
fn a_cheat_can_be_typed_across_requests() {
    let mut play = e1m1();
    for letter in ["i", "D", "k", "f", "a"] {
        assert_eq!(play.player().keys, 0);
        play.write(letter);
    }
    assert_eq!((play.player().keys, play.player().armor), (0b11_1111, 200));
    assert!(play.wait(138).player().message.is_some() && play.wait(2).player().message.is_none());
    assert_eq!(play.write("idmus23").tune(), "e2m3");
    assert_eq!(play.write("idmus!!").tune(), "e2m3");
    assert_eq!(play.write("idclev35").map.as_deref(), Some("E3M5"));
}

#[test]
fn the_automap_shows_what_was_seen_whether_or_not_it_was_drawn() {
    let walls = |play: &mut Play| {
        let drawn =
            play.tap(Automap).write("0").pixels()[..320 * 160].iter().filter(|&&colour| colour != 0).count();
        assert!(play.interface.automap && !play.tap(Automap).interface.automap);
        drawn
    };
    let mut play = Play::new(freedoom1(), NewGame { nomonsters: true, ..on("E1M1") });
    let at_first = walls(&mut play);
    let turning = Cmd { turn: 512, ..Cmd::default() };
    play.tic(Tic { repeat: 128, cmds: [Some(turning), None, None, None], ..Tic::default() });
    let after_a_turn = walls(&mut play);
    assert!(20 < at_first && at_first < after_a_turn, "{at_first}, then {after_a_turn}");
}

#[test]
fn pausing_stops_the_level_and_the_music() {
    let mut play = e1m1();
    let marks = |play: &Play| (play.level.time, play.music.as_ref().unwrap().position, play.interface.paused);
    assert_eq!(marks(play.wait(10).tap(Pause).wait(20)), (10, 10, true));
    assert_eq!(marks(play.tap(Pause)), (11, 11, false));
}

#[test]
fn a_sound_comes_from_its_side_and_fades_with_distance() {
    // The player faces north, with an imp near on the left and a zombie far on the right.
    let plan = Plan::new(&["........."]).thing(3001, (0, 0), 0).thing(1, (1, 0), 90).thing(3004, (7, 0), 180);
    let game = baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01"]);
    let mut play = Play::new(&game, on("MAP01"));
    play.wait(200);
    let first = |name: &str| play.sounds.iter().find(|sound| sound.name.starts_with(name)).unwrap();
    // Half volume is the menu's default; 768 units away leaves 43% of that.
    assert_eq!((first("bgsit").volume, first("bgsit").pan), (64, 33));
    assert_eq!((first("posit").volume, first("posit").pan), (27, 224));
    assert_ne!(first("bgsit").source, first("posit").source);
    let is_hurt = |kind: &_| matches!(kind, HappeningKind::Damage { player: Some(0), by: None, .. });
    assert!(play.happenings.iter().any(|happening| is_hurt(&happening.kind)));
}
