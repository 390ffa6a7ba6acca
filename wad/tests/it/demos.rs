use model::{Cmd, Complevel, Mode, NewGame, Rules, Setting};
use wad::GameMode::{Commercial, Retail};
use wad::demo::{Demo, Tape};

use crate::*;

/// Skill 4 on E2M7 with fast monsters, players 1, 2 and 4, seen by the second. One tic.
const TRIO: [u8; 26] =
    [109, 3, 2, 7, 2, 0, 1, 0, 1, 1, 1, 0, 1, 50, 0, 254, 1, 206, 24, 1, 0, 0, 0, 0, 2, 128];

#[test]
fn a_demo_is_read_and_written_byte_for_byte() {
    let cmd = |forward, side, turn, buttons| Some(Cmd { forward, side, turn, buttons });
    let map = Some("E2M7".into());
    let expected = Demo {
        game: NewGame {
            map,
            skill: 4,
            players: 4,
            mode: Mode::Altdeath,
            fast: true,
            complevel: Some(Complevel::Vanilla),
            ..NewGame::default()
        },
        seats: 0b1011,
        view: 1,
        tics: vec![[cmd(50, 0, -512, 1), cmd(-50, 24, 256, 0), None, cmd(0, 0, 0, 2)]],
    };
    assert_eq!(Demo::parse(&TRIO, Retail).unwrap(), expected);
    assert_eq!(expected.to_bytes().unwrap(), TRIO);
    assert_refused(Demo::parse(&TRIO, Commercial), &["E2M7", "Doom II"]);
    let first_episode = [&TRIO[..2], &[1], &TRIO[3..]].concat();
    assert_eq!(Demo::parse(&first_episode, Commercial).unwrap().game.map.unwrap(), "MAP07");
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
    for (at, value, cause) in [
        (0, 201, "Boom 2.01"),
        (0, 214, "PrBoom"),
        (0, 224, "ID24"),
        (0, 2, "1.2"),
        (1, 5, "skill"),
        (4, 3, "deathmatch"),
        (8, 2, "player 3"),
    ] {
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
    assert_refused(Demo::parse(&[&header[..], &[213]].concat(), Retail), &["PrBoom"]);
    assert_refused(Demo::parse(&header[..20], Retail), &["header is cut short"]);
}

fn hex(text: &str) -> Vec<u8> {
    Vec::from_iter((0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()))
}

/// The options of each header are those that dsda-doom records with when nothing sets any.
#[test]
fn the_usual_options_are_dsda_dooms() {
    let headers = [
        (Complevel::Boom, "ca1d426f6f6de600030101000001010001000100000000000007c9", 77),
        (
            Complevel::Mbf,
            "cb1d4d4246e60000030101000001010001000100000000000007c901000000008000010100010000000000000000000000000000000001",
            77,
        ),
        (
            Complevel::Mbf21,
            "dd1d4d4246e6000301010000010001000000000007c9010000800001010001001900000000000000000000000001000001000000000001010001",
            58,
        ),
    ];
    for (level, header, players_at) in headers {
        let mut bytes = hex(header);
        bytes.resize(players_at + 32, 0);
        bytes[players_at] = 1;
        bytes.push(0x80);
        let game = NewGame { map: Some("MAP01".into()), skill: 4, ..NewGame::default() };
        assert_eq!(Demo::parse(&bytes, Commercial).unwrap().game, game.under(&Rules::of(level)), "{level}");
    }
}

#[test]
fn a_later_demo_keeps_every_option_and_mbf21s_its_fine_turns() {
    let mut random = fastrand::Rng::with_seed(1);
    for level in [Complevel::Boom, Complevel::Mbf, Complevel::Mbf21].repeat(50) {
        let options = Setting::ALL.iter().map(|&setting| (setting, random.u32(..=setting.most()))).collect();
        let [fast, respawn, nomonsters] = [(); 3].map(|()| random.bool());
        let game =
            NewGame { map: Some("E3M2".into()), players: 2, fast, respawn, nomonsters, ..NewGame::default() };
        let turn = random.i16(..) & if level == Complevel::Mbf21 { !0 } else { !0xff };
        let cmd = Some(Cmd { forward: 50, side: -3, turn, buttons: 1 });
        let demo = Demo::new(game.under(&Rules::of(level).with(&options)), vec![[cmd, cmd, None, None]; 2]);
        let bytes = demo.to_bytes().unwrap();
        assert_eq!(Demo::parse(&bytes, Retail).unwrap(), demo);
        assert!(Demo::parse(&bytes[..random.usize(..90)], Retail).is_err());
    }
}

#[test]
fn another_ports_version_is_read_only_if_the_user_insists() {
    let game = NewGame { map: Some("MAP01".into()), complevel: Some(Complevel::Mbf), ..NewGame::default() };
    let mut bytes = Demo::new(game, vec![[Some(Cmd::default()), None, None, None]]).to_bytes().unwrap();
    bytes[0] = 213;
    assert_refused(Tape::read(bytes.clone(), Some(Complevel::Doom2)), &["PrBoom", "213", "--complevel"]);
    let tape = Tape::read(bytes, Some(Complevel::Mbf21)).unwrap();
    assert_eq!((tape.game.complevel, tape.len()), (Some(Complevel::Mbf21), 1));
}

#[test]
fn each_switch_of_a_footer_is_followed_or_refused() {
    let solo = [109, 3, 1, 7, 0, 0, 0, 0, 0, 1, 0, 0, 0, 50, 0, 0, 0, 128];
    let with = |line: &str| {
        let footer = Wad::new().lump("PORTNAME", "a port").lump("CMDLINE", line).to_bytes();
        Demo::parse(&[&solo[..], &footer].concat(), Commercial)
            .map(|demo| (demo.game.complevel, demo.game.netgame))
    };
    let followed = [
        (r#"-iwad "doom2.wad" -file "-solo-net.wad" -fast"#, Complevel::Vanilla, None),
        ("-solo-net -complevel 2", Complevel::Doom2, Some(true)),
        (r#"-iwad "doom2.wad" -complevel 3 -set overrun_spechit_emulate = 1"#, Complevel::Ultimate, None),
        (r#"-iwad "C:\wads\PLUTONIA.WAD""#, Complevel::Final, None),
        ("-complevel vanilla -gameversion final2", Complevel::Final, None),
    ];
    for (line, level, netgame) in followed {
        assert_eq!(with(line), Ok((Some(level), netgame)), "{line}");
    }
    for line in [
        "-coop_spawns",
        "-complevel 1",
        "-emulate 2.2.6",
        "-spechit 5",
        "-set overrun_reject_emulate = 0",
        "-new",
    ] {
        assert_refused(with(line), &[line]);
    }
    assert_refused(with(r#"-iwad "DOOM.WAD""#), &["DOOM.WAD"]);

    let mut demo = Demo::parse(&solo, Commercial).unwrap();
    demo.game.complevel = Some(Complevel::Final);
    assert_eq!(Demo::parse(&demo.to_bytes().unwrap(), Commercial).unwrap(), demo);
}
