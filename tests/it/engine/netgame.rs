//! One world and several seats.

use model::Action::*;
use model::{Cmd, Event, Mode, NewGame, Phase, Tic};
use wad::builder::{Plan, Wad};

use super::monkey::Monkey;
use super::{Play, baked, on};
use crate::support::freedoom2;

fn roster(join: u8, leave: u8) -> Tic {
    Tic { join, leave, ..Tic::default() }
}

fn taken(play: &Play) -> Vec<usize> {
    (0..4).filter(|&seat| play.players[seat].is_some()).collect()
}

#[test]
fn seats_differ_while_their_worlds_agree() {
    let rules = NewGame { players: 4, ..on("MAP03") };
    let (mut busy, mut quiet) = (Play::new(freedoom2(), rules.clone()), Play::new(freedoom2(), rules));
    let mut monkey = Monkey::new(3, true);
    monkey.is_netgame = true;
    for _ in 0..600 {
        let tic = monkey.tic();
        let (join, leave) = (tic.join, tic.leave);
        busy.view = monkey.rng.u8(..4);
        let cmds = busy.tic(tic).cmds[0];
        assert_eq!(
            quiet.tic(Tic { cmds, ..roster(join, leave) }).world_hash,
            busy.world_hash,
            "tic {}",
            busy.tic
        );
    }
    assert_ne!(busy.state, quiet.state);
}

#[test]
fn no_seat_can_cheat_stop_or_replace_the_game() {
    let rules = NewGame { players: 2, ..on("MAP01") };
    let mut play = Play::new(freedoom2(), rules.clone());
    play.write("idkfaidclev05").taps(&[Menu, Confirm, Confirm, LoadMenu, Confirm, EndGame, Confirm, Menu]);
    assert_eq!(play.world_hash, Play::new(freedoom2(), rules).wait(9).world_hash);
}

#[test]
fn players_join_and_leave_a_game_that_began_empty() {
    // This map has no deathmatch starts.
    let rules = NewGame { players: 0, netgame: Some(true), mode: Mode::Deathmatch, ..on("MAP12") };
    let mut play = Play::new(freedoom2(), rules);
    assert_eq!((play.wait(10).tic, play.level.time), (10, 0));
    assert_eq!(taken(play.tic(roster(0b1010, 0))), [1, 3]);
    let places: Vec<_> =
        play.players.iter().flatten().map(|player| (player.x, player.y, player.health)).collect();
    assert!(places[0] != places[1] && places[0].2 == 100, "{places:?}");
    assert_eq!(taken(play.wait(50).tic(roster(0b0001, 0b1000))), [0, 1]);
    assert_eq!(taken(play.tic(roster(0, 0b1111)).wait(10)), [0; 0]);
}

#[test]
fn the_frag_limit_ends_the_level() {
    let plan = Plan::new(&["..."]).thing(11, (0, 0), 0).thing(11, (2, 0), 180);
    let game = baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01"]);
    let mut play =
        Play::new(&game, NewGame { players: 2, mode: Mode::Deathmatch, frag_limit: 2, ..on("MAP01") });
    // The second player only ever presses use, to respawn.
    let victim = Some(Cmd { buttons: 2, ..Cmd::default() });
    play.send([Event::Down(Fire)]);
    while play.phase == Phase::Level && play.tic < 2000 {
        play.tic(Tic { repeat: 5, cmds: [None, victim, None, None], ..Tic::default() });
    }
    assert_eq!((play.phase, play.player().frags), (Phase::Intermission, [0, 2, 0, 0]));
}

#[test]
fn the_time_limit_ends_the_level() {
    let mut play =
        Play::new(freedoom2(), NewGame { players: 2, nomonsters: true, time_limit: 1, ..on("MAP01") });
    assert_eq!(play.wait(2100).phase, Phase::Level);
    assert_eq!((play.wait(1).phase, play.level.time), (Phase::Intermission, 2100));
}
