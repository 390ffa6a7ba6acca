//! Which rules a game gets.

use model::Complevel::{self, Boom, Doom2, Final, Mbf, Mbf21, Vanilla};
use model::{NewGame, Setting};

use crate::maps::{poked, pwad};
use crate::*;

pub fn survey(files: &[&Wad]) -> Loaded {
    wad::survey(&sources(&iwad(&["MAP01"]), files)).unwrap()
}

pub fn insist(level: Complevel, files: &[&Wad]) -> Loaded {
    wad::load(&Sources { complevel: Some(level), ..sources(&iwad(&["MAP01"]), files) }).unwrap()
}

pub fn chosen(files: &[&Wad]) -> Complevel {
    bundle(&survey(files)).complevel
}

/// A map whose two-sided lines have a door's special, with these flags added to some of its lines and things.
fn flagged(lines: &[u16], things: &[(i16, u16)]) -> Wad {
    let plan =
        things.iter().fold(room().special('a', 'b', 1, 0), |plan, &(kind, _)| plan.thing(kind, (1, 1), 0));
    let mut wad = Wad::new().map("MAP07", &plan);
    let add = |field: &mut [u8], flags: u16| {
        field.iter_mut().zip(flags.to_le_bytes()).for_each(|(to, it)| *to |= it)
    };
    let doors = wad.get_mut("LINEDEFS").unwrap().chunks_mut(14).filter(|line| line[6] == 1);
    doors.zip(lines).for_each(|(line, &flags)| add(&mut line[4..], flags));
    let placed = wad.get_mut("THINGS").unwrap().chunks_mut(10).skip(1);
    placed.zip(things).for_each(|(thing, &(_, flags))| add(&mut thing[8..], flags));
    wad
}

#[test]
fn a_map_gets_the_earliest_rules_that_have_all_that_it_uses() {
    let thing = |kind| flagged(&[], &[(kind, 0)]);
    let cases = [
        (pwad(), Doom2, ""),
        (poked("LINEDEFS", 6, 271), Doom2, ""),
        (poked("LINEDEFS", 6, 999), Doom2, ""),
        (thing(14101), Doom2, ""),
        (poked("LINEDEFS", 6, 242), Boom, "1.wad: MAP07 has line type 242"),
        (poked("LINEDEFS", 6, 0x3c00), Boom, "line type 15360"),
        (poked("SECTORS", 22, 512), Boom, "sector type 512"),
        (flagged(&[0x200], &[]), Boom, "flag 512"),
        (flagged(&[], &[(2014, 0x40)]), Boom, "flag 64"),
        (thing(5001), Boom, "type 5001"),
        (thing(888), Mbf, "type 888"),
        (flagged(&[], &[(3003, 0x80)]), Mbf, "friendly thing of type 3003"),
        (poked("LINEDEFS", 6, 1024), Mbf21, "line type 1024"),
        (poked("SECTORS", 22, 0x2000), Mbf21, "sector type 8192"),
        (flagged(&[0x1000], &[]), Mbf21, "flag 4096"),
        (pwad().lump("UMAPINFO", "map MAP07 { bossaction = Fatso, 159, 1 }"), Boom, "boss action"),
        (pwad().lump("UMAPINFO", "map MAP07 { bossaction = Deh_Actor_150, 23, 1 }"), Mbf, "boss action"),
    ];
    for (wad, level, cause) in cases {
        let loaded = survey(&[&wad]);
        assert_eq!(bundle(&loaded).complevel, level, "{cause}");
        assert!(loaded.choice.as_deref().unwrap_or_default().contains(cause), "{:?}", loaded.choice);
        assert_eq!(loaded.refusal, None);
    }
}

#[test]
fn stray_flags_of_old_editors_do_not_count() {
    let strays = [
        flagged(&[0xfe00], &[]),
        flagged(&[0x200, 0x8000], &[]),
        flagged(&[0x1000, 0x400], &[]),
        // On a plain wall they would do nothing.
        poked("LINEDEFS", 4, 0x3201),
        flagged(&[], &[(3001, 0xffe0)]),
        flagged(&[], &[(3001, 0x80), (2014, 0x100)]),
        flagged(&[], &[(2014, 0x80), (11, 0x40)]),
    ];
    for (number, wad) in strays.iter().enumerate() {
        let loaded = load(&[wad]).unwrap();
        assert_eq!((bundle(&loaded).complevel, loaded.warnings.len()), (Doom2, 0), "case {number}");
    }
}

#[test]
fn one_verdict_holds_for_all_maps_but_not_for_one_that_is_replaced() {
    let boom = poked("LINEDEFS", 6, 242);
    assert_eq!(chosen(&[&boom, &Wad::new().map("MAP08", &room())]), Boom);
    assert_eq!(chosen(&[&boom, &pwad()]), Doom2);
}

#[test]
fn an_iwad_needs_later_rules_only_if_most_of_its_maps_do() {
    let of = |plain: &[&str]| {
        let game = iwad(plain).map("MAP08", &room().special('a', 'b', 242, 1));
        bundle(&wad::survey(&sources(&game.map("MAP09", &room().thing(5001, (1, 1), 0)), &[])).unwrap())
            .complevel
    };
    assert_eq!([of(&["MAP01"]), of(&["MAP01", "MAP02"])], [Boom, Doom2]);
}

#[test]
fn the_flag_comes_before_complvl_and_that_before_what_the_maps_use() {
    let boom = || poked("LINEDEFS", 6, 242);
    for (word, level) in
        [("vanilla", Doom2), ("boom\r\n", Boom), ("MBF", Mbf), ("\u{feff}mbf21\0", Mbf21), ("x", Boom)]
    {
        assert_eq!(chosen(&[&boom().lump("COMPLVL", word)]), level, "{word}");
    }
    assert_warned(&survey(&[&boom().lump("COMPLVL", "vanilla")]).warnings, &["rules lack", "242"]);
    let declared = boom().lump("COMPLVL", "mbf21");
    for (asked, level) in [(Vanilla, Doom2), (Final, Final), (Boom, Boom)] {
        assert_eq!(bundle(&insist(asked, &[&declared])).complevel, level);
    }
    let both =
        Sources { version: "final".parse().ok(), complevel: Some(Doom2), ..sources(&iwad(&["MAP01"]), &[]) };
    assert_refused(wad::load(&both), &["final", "complevel 2"]);
}

#[test]
fn the_rules_in_force_are_no_part_of_the_identity() {
    let wad = poked("LINEDEFS", 6, 242).lump("DEHACKED", "Thing 1\nSpeed = 1\nThing 200\nSpeed = 2\n");
    let identities = [Vanilla, Doom2, Boom, Mbf21].map(|level| bundle(&insist(level, &[&wad])).identity);
    assert_eq!(identities, [identities[0]; 4]);
}

#[test]
fn id24_is_refused_by_name_unless_the_user_insists() {
    let wads = [
        poked("LINEDEFS", 6, 2048),
        pwad().lump("COMPLVL", "id24"),
        pwad().lump("GAMECONF", r#"{"data": {"executable": "id24"}}"#),
        pwad().lump("DEHACKED", "Doom version = 2024\n"),
        pwad().lump("DEHACKED", "Thing 1\nID24 Bits = 1\n"),
        pwad().lump("DEHACKED", "Frame -1879048192\nDuration = 1\n"),
    ];
    for wad in &wads {
        assert_refused(load(&[wad]), &["1.wad", "ID24", "--complevel"]);
        assert_refused(wad::load(&sources(&iwad(&["MAP01"]), &[wad])), &["ID24"]);
        assert_eq!(bundle(&insist(Mbf21, &[wad])).complevel, Mbf21);
    }
}

#[test]
fn options_are_read_and_need_only_the_rules_that_differ_for_them() {
    let with = |text: &str| pwad().lump("OPTIONS", text);
    let cases = [
        ("comp_vile 1", Doom2),
        ("comp_vile 0", Boom),
        ("monkeys 1", Mbf),
        ("comp_ledgeblock 1\nmonkeys 1", Mbf21),
    ];
    for (text, level) in cases {
        assert_eq!(chosen(&[&with(text)]), level, "{text}");
    }
    let loaded = insist(
        Mbf21,
        &[&with("# A remark\r\n\r\nplayer_helpers 9\r\ncomp_pursuit  0\r\ncomp_terrain 1\r\nrngseed 4")],
    );
    assert_warned(&loaded.warnings, &["OPTIONS", "comp_terrain, rngseed"]);
    assert_warned(&loaded.warnings, &["dog cannot be seen", "DOGS"]);
    let game = bundle(&loaded);
    let rules = game.rules_of(&NewGame { seed: 7, ..NewGame::default() }).unwrap();
    assert_eq!((rules.player_helpers, rules.comp_pursuit, rules.rngseed), (3, false, 2000));

    let new = |complevel, value| NewGame {
        complevel,
        options: [(Setting::CompPursuit, value)].into(),
        ..NewGame::default()
    };
    assert!(game.rules_of(&new(None, 1)).unwrap().comp_pursuit);
    assert!(game.rules_of(&new(None, 2)).unwrap_err().to_string().contains("comp_pursuit is 2"));
    assert!(
        game.rules_of(&new(Some(Boom), 1)).unwrap_err().to_string().contains("9 has no option comp_pursuit")
    );
}

#[test]
fn a_dog_without_pictures_is_said() {
    let dog = || flagged(&[], &[(888, 0)]);
    assert_warned(&survey(&[&dog()]).warnings, &["dog cannot be seen"]);
    assert_eq!(survey(&[&dog().marker("SS_START").lump("DOGSA0", solid(1))]).warnings, [""; 0]);
    assert_eq!(survey(&[&dog().lump("DEHACKED", "Thing 140\nInitial frame = 442")]).warnings, [""; 0]);
}

#[test]
fn the_tables_that_booms_lines_name_are_in_the_bundle() {
    let plan = Plan::new(&["abcd"]).thing(1, (0, 0), 0).special('a', 'b', 242, 1).special('c', 'd', 260, 0);
    let mut wad = Wad::new().map("MAP01", &plan);
    let lines = wad.get_mut("LINEDEFS").unwrap().clone();
    let find = |special: u16| lines.chunks(14).position(|line| line[6..8] == special.to_le_bytes()).unwrap();
    for (special, part, name) in
        [(242, 0, "REDMAP"), (242, 1, "WATERMAP"), (242, 2, "COLORMAP"), (260, 2, "GLASS")]
    {
        let side = usize::from(lines[14 * find(special) + 10]);
        wad.get_mut("SIDEDEFS").unwrap()[30 * side + 4 + 8 * part..][..8]
            .copy_from_slice(&wad::lump_name(name));
    }
    let wad = wad.marker("C_START").lump("REDMAP", [7; 33 * 256]).marker("C_END").lump("GLASS", [8; 65536]);
    let wad =
        wad.lump("TRANMAP", [9; 65536]).lump("MUSINFO", "MAP01 // A remark\n2 D_MINE").lump("D_MINE", "MThd");
    let loaded = insist(Boom, &[&wad]);
    assert_eq!(loaded.warnings, [""; 0]);
    let trimmed = bundle(&loaded).only_maps(&["MAP01"]).unwrap();
    let game = Bundle::parse(&trimmed).unwrap();
    let lumps = |special| {
        let tint = game.extensions.tints.iter().find(|tint| usize::from(tint.line) == find(special)).unwrap();
        tint.lumps.each_ref().map(|name| game.lump(name.as_ref()?))
    };
    let [red, water, usual] = lumps(242);
    assert_eq!(red.unwrap(), [&[7; 33 * 256][..], &[2; 256]].concat());
    assert_eq!((water.unwrap().len(), usual), (34 * 256, None));
    assert_eq!(lumps(260), [None, None, Some(&[8; 65536][..])]);
    assert_eq!(game.lump(game.extensions.tranmap.as_ref().unwrap()).unwrap(), [9; 65536]);
    assert_eq!(
        (&game.extensions.tunes[..], game.lump("D_MINE").is_some()),
        (&[((1, 1), 2, "mine".into())][..], true)
    );
}
