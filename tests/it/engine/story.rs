//! From level to level: tallies, finales, the cast call, death, and exits that lead nowhere.

use std::sync::LazyLock;

use edgedoom::Game;
use model::Action::*;
use model::{EffectKind, Event, HappeningKind, NewGame, Phase};
use wad::builder::{Plan, Wad};

use super::{Play, baked, on};

/// Maps that are one step from their exit.
fn short_maps(iwad: &str, maps: &[&str]) -> Game {
    let plan = Plan::new(&["ab", "ab"]).special('a', 'b', 52, 0).thing(1, (0, 0), 0).thing(2, (0, 1), 0);
    baked(iwad, &maps.iter().fold(Wad::new(), |wad, name| wad.map(name, &plan)), maps)
}

fn doom_2() -> &'static Game {
    static GAME: LazyLock<Game> =
        LazyLock::new(|| short_maps("freedoom2.wad", &["MAP01", "MAP06", "MAP07", "MAP30"]));
    &GAME
}

fn finished(game: &Game, rules: NewGame) -> Play {
    let mut play = Play::new(game, rules);
    play.send([Event::Down(Forward)]).wait(40).send([Event::Up(Forward)]);
    play
}

#[test]
fn a_level_leads_through_the_tally_and_the_story_to_the_next() {
    let mut play = Play::new(doom_2(), on("MAP06"));
    play.send([Event::Down(Forward)]).wait(40);
    let ended = HappeningKind::LevelEnd { map: "MAP06".into(), secret_exit: false };
    assert_eq!(play.happenings.last().unwrap().kind, ended);
    assert_eq!(
        (play.phase, play.tune(), play.effects()),
        (Phase::Intermission, "dm2int", vec![EffectKind::Melt])
    );
    assert_eq!(play.tap_until(Use, |now| now.phase == Phase::Finale).tune(), "read_m");
    play.tap_until(Use, |now| now.phase == Phase::Level);
    assert_eq!((play.map.as_deref(), play.tune()), (Some("MAP07"), "shawn"));
    assert_eq!(play.wait(1).cmds[0][0].unwrap().forward, 25, "the key is still held");
}

#[test]
fn the_cast_marches_on_and_dies_when_shot() {
    let mut play = finished(doom_2(), on("MAP30"));
    play.tap_until(Use, |now| now.music.as_ref().unwrap().name == "evil");
    assert_eq!(play.wait(5).tap(Fire).heard(), ["podth1"]);
    assert!(play.wait(60).heard().contains(&"posit2"), "the shotgun guy is next");
}

#[test]
fn the_third_episode_ends_with_six_shots() {
    let mut play = finished(&short_maps("freedoom1.wad", &["E3M8"]), on("E3M8"));
    assert_eq!((play.phase, play.tune()), (Phase::Finale, "victor"));
    let shots: usize = (0..20).map(|_| play.wait(250).heard().len()).sum();
    assert_eq!((shots, play.tune()), (6, "bunny"));
}

#[test]
fn an_exit_to_a_missing_map_ends_the_game_with_a_message() {
    let mut play = finished(doom_2(), on("MAP01"));
    play.tap_until(Use, |now| now.phase == Phase::Title);
    assert!(play.interface.menu);
    assert_ne!(play.pixels(), Play::new(doom_2(), NewGame::default()).pixels());
    assert_eq!(play.tap(Confirm).pixels(), Play::new(doom_2(), NewGame::default()).pixels());
}

#[test]
fn a_netgame_with_nowhere_to_go_starts_over() {
    let mut play = finished(doom_2(), NewGame { players: 2, ..on("MAP07") });
    assert_eq!(play.tap_until(Use, |now| now.phase == Phase::Level).map.as_deref(), Some("MAP01"));
}

#[test]
fn a_dead_player_starts_the_level_again() {
    let plan = Plan::new(&["."]).sector('.', |room| room.special = 16).thing(1, (0, 0), 0);
    let mut play =
        Play::new(&baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01"]), on("MAP01"));
    play.tap(Automap).wait(200);
    assert!(play.player().dead && !play.interface.automap);
    play.tap(Use).wait(1);
    assert_eq!((play.player().health, play.level.time, play.effects()), (80, 1, vec![EffectKind::Melt]));
}
