//! The texts between levels, whose length decides the tic on which the next level starts.

use model::{Cmd, Complevel, NewGame};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;

use crate::harness::{Pair, apart};

const USE: u8 = 2;

/// The player taps through MAP06 and its intermission, and then presses on some tics only.
#[test]
fn a_press_shows_a_text_whole_and_another_or_time_ends_it() {
    apart("", |_| {
        let room = |exit| Plan::new(&["a"]).cell_size(96).special('a', '#', exit, 0).thing(1, (0, 0), 0);
        let wad = Wad::new().map("MAP06", &room(11)).map("MAP07", &room(0)).to_bytes();
        let mut pair = Pair::new("freedoom2.wad", &[&wad], &[]);
        for complevel in [Complevel::Boom, Complevel::Mbf21] {
            let game =
                NewGame { map: Some("MAP06".into()), complevel: Some(complevel), ..NewGame::default() };
            let mut play = |presses: &[usize], length| {
                let is_down = |tic| (tic < 16 && tic % 2 == 1) || presses.contains(&tic);
                let cmd = |tic| Cmd { buttons: if is_down(tic) { USE } else { 0 }, ..Cmd::default() };
                let tics = (0..length).map(|tic| [Some(cmd(tic)), None, None, None]);
                pair.play(&Demo::new(game.clone(), tics.collect())).unwrap().digest
            };
            // A digest grows only in a level, so it tells whether the next one was reached.
            let stayed = play(&[], 60);
            assert_eq!(play(&[40, 41, 42], 60), stayed);
            assert_ne!(play(&[40, 42], 60), stayed);
            assert_ne!(play(&[40], 1100), stayed);
        }
        String::new()
    });
}
