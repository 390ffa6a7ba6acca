use model::{Cmd, Mode, NewGame};
use wad::GameMode::{Commercial, Retail};
use wad::demo::Demo;

use crate::*;

/// Skill 4 on E2M7 with fast monsters, players 1, 2 and 4, seen by the second. One tic.
const TRIO: [u8; 26] =
    [109, 3, 2, 7, 2, 0, 1, 0, 1, 1, 1, 0, 1, 50, 0, 254, 1, 206, 24, 1, 0, 0, 0, 0, 2, 128];

#[test]
fn a_demo_is_read_and_written_byte_for_byte() {
    let cmd = |forward, side, turn, buttons| Some(Cmd { forward, side, turn, buttons });
    let map = Some("E2M7".into());
    let expected = Demo {
        game: NewGame { map, skill: 4, players: 4, mode: Mode::Altdeath, fast: true, ..NewGame::default() },
        seats: 0b1011,
        view: 1,
        tics: vec![[cmd(50, 0, -512, 1), cmd(-50, 24, 256, 0), None, cmd(0, 0, 0, 2)]],
    };
    assert_eq!(Demo::parse(&TRIO, Retail).unwrap(), expected);
    assert_eq!(expected.to_bytes().unwrap(), TRIO);
    assert_eq!(Demo::parse(&TRIO, Commercial).unwrap().game.map.unwrap(), "MAP07");
    assert_eq!(Demo::parse(&[&TRIO[..], b"PWAD\x80footer"].concat(), Retail).unwrap(), expected);
}

#[test]
fn long_turns_are_read() {
    let demo =
        Demo::parse(&[111, 2, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0x34, 0x92, 0, 128], Retail).unwrap();
    assert_eq!(demo.tics[0][0].unwrap().turn as u16, 0x9234);
    assert_refused(demo.to_bytes(), &["tic 1", "record"]);
}

#[test]
fn a_demo_that_vanilla_cannot_play_is_refused() {
    for length in 0..TRIO.len() - 1 {
        assert!(Demo::parse(&TRIO[..length], Retail).is_err());
    }
    for (at, value, cause) in
        [(0, 202, "Boom"), (0, 2, "1.2"), (1, 5, "skill"), (4, 3, "deathmatch"), (8, 2, "player 3")]
    {
        let mut bytes = TRIO;
        bytes[at] = value;
        assert_refused(Demo::parse(&bytes, Retail), &[cause]);
    }
}

#[test]
fn a_game_that_no_demo_can_hold_is_refused() {
    let refused = |change: fn(&mut Demo), cause| {
        let mut demo = Demo::parse(&TRIO, Retail).unwrap();
        change(&mut demo);
        assert_refused(demo.to_bytes(), &[cause]);
    };
    refused(|demo| demo.game.seed = 7, "seed 7");
    refused(|demo| demo.game.map = None, "map");
    refused(|demo| demo.game.frag_limit = 1, "limit");
    refused(|demo| demo.game.netgame = Some(false), "multiplayer");
    refused(|demo| demo.tics[0][1] = None, "joins or leaves on tic 1");
    refused(|demo| demo.tics[0][0] = Some(Cmd { forward: -128, ..Cmd::default() }), "-128");
}

#[test]
fn a_demo_may_lack_its_end_marker_or_follow_a_ports_header() {
    let whole = Demo::parse(&TRIO, Retail).unwrap();
    assert_eq!(Demo::parse(&TRIO[..25], Retail).unwrap(), whole);
    assert_refused(Demo::parse(&[&TRIO[..25], &[50; 7]].concat(), Retail), &["cut short within tic 2"]);

    let header = b"\xffPR+UM\0\x01\x01\0\x08UMAPINFOE2M7\0\0\0\0";
    assert_eq!(Demo::parse(&[&header[..], &TRIO].concat(), Retail).unwrap(), whole);
    assert_refused(Demo::parse(&[&header[..], &[202]].concat(), Retail), &["Boom"]);
    assert_refused(Demo::parse(&header[..20], Retail), &["header is cut short"]);
}
