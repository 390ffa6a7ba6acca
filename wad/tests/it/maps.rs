use wad::Verdict;
use wad::builder::{Plan, Wad};

use crate::*;

pub fn pwad() -> Wad {
    Wad::new().map("MAP07", &room())
}

/// The map with one 16-bit number changed.
pub fn poked(lump: &str, offset: usize, value: u16) -> Wad {
    let mut wad = pwad();
    wad.get_mut(lump).unwrap()[offset..][..2].copy_from_slice(&value.to_le_bytes());
    wad
}

pub fn replaced(lump: &str, data: &[u8]) -> Wad {
    let mut wad = pwad();
    *wad.get_mut(lump).unwrap() = data.into();
    wad
}

fn unplayable() -> [(Wad, &'static str); 7] {
    [
        (Wad::new().marker("MAP07").lump("TEXTMAP", "namespace=\"doom\";").marker("ENDMAP"), "UDMF"),
        (pwad().lump("BEHAVIOR", "ACS\0"), "Hexen format"),
        (replaced("THINGS", &[1; 10 * 12_001]), "too large"),
        (replaced("SIDEDEFS", &vec![0; 30 * 65_536]), "not 65535 or fewer"),
        (replaced("SECTORS", b""), "SECTORS lump is missing"),
        (poked("THINGS", 6, 2), "no start for player 1"),
        (poked("LINEDEFS", 2, 9), "line 0 refers to vertex 9, and there are only 9"),
    ]
}

#[test]
fn a_file_whose_only_map_cannot_be_played_is_refused_with_the_map_and_the_cause() {
    assert!(load(&[&pwad()]).unwrap().warnings.is_empty());
    for (wad, cause) in unplayable() {
        assert_refused(load(&[&wad]), &["1.wad: MAP07: ", cause]);
    }
}

#[test]
fn a_map_that_cannot_be_played_refuses_the_game_unless_the_user_insists() {
    for (wad, cause) in unplayable() {
        let game = sources(&iwad(&["MAP01", "MAP07"]), &[&wad.map("MAP08", &room())]);
        assert_refused(wad::load(&game), &["1.wad: MAP07: ", cause, "--complevel"]);
        let loaded = wad::survey(&game).unwrap();
        let insisted = wad::load(&Sources { complevel: Some(model::Complevel::Vanilla), ..game }).unwrap();
        assert_eq!((&insisted.bundle, &insisted.warnings), (&loaded.bundle, &loaded.warnings));
        assert_warned(&loaded.warnings, &["1.wad: MAP07 is left out: ", cause]);
        // The IWAD's map of that name does not take its place.
        assert_eq!(Vec::from_iter(bundle(&loaded).maps.into_iter().map(|map| map.name)), ["MAP01", "MAP08"]);
        assert!(matches!(&loaded.maps[1].verdict, Verdict::CannotPlay(why) if why.contains(cause)));
        assert_eq!(loaded.maps[2].verdict, Verdict::Plays(Vec::new()));
    }
}

#[test]
fn a_map_that_cannot_be_played_does_no_harm_if_nothing_leads_to_it() {
    let wad = pwad().marker("MAP99").lump("TEXTMAP", "").marker("ENDMAP");
    assert_warned(&load(&[&wad]).unwrap().warnings, &["MAP99 is left out"]);
    assert_refused(load(&[&wad.lump("UMAPINFO", "map MAP07 { next = \"MAP99\" }")]), &["MAP99", "UDMF"]);
}

#[test]
fn a_stray_lump_inside_a_map_is_named() {
    let with_notes_at = |at| {
        let mut wad = pwad().map("MAP08", &room());
        wad.lumps.insert(at, (wad::lump_name("NOTES"), b"To do".into()));
        load(&[&wad])
    };
    assert_refused(with_notes_at(4), &["MAP07", "the lump NOTES lies among"]);
    assert_warned(&with_notes_at(9).unwrap().warnings, &["MAP07", "stray", "NOTES"]);
    assert_eq!(with_notes_at(11).unwrap().warnings, [""; 0]);
}

#[test]
fn a_later_file_may_replace_a_map_that_cannot_be_played() {
    for (wad, _) in unplayable() {
        assert_eq!(load(&[&wad, &pwad()]).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn a_side_or_a_sector_that_is_not_there_is_mended() {
    let loaded = load(&[&poked("LINEDEFS", 12, 16)]).unwrap();
    assert_warned(&loaded.warnings, &["MAP07", "lines lose a side", "0"]);
    assert_eq!(bundle(&loaded).maps[1].unpack().unwrap()[1][12..14], [0xff; 2]);

    let loaded = load(&[&poked("SIDEDEFS", 28, 2)]).unwrap();
    assert_warned(&loaded.warnings, &["MAP07", "get sector 0"]);
    assert_eq!(bundle(&loaded).maps[1].unpack().unwrap()[2][28..30], [0; 2]);
}

#[test]
fn one_convex_room_needs_no_nodes() {
    let loaded = load(&[&Wad::new().map("MAP01", &Plan::new(&["."]).thing(1, (0, 0), 0))]).unwrap();
    assert!(bundle(&loaded).maps[0].unpack().unwrap()[6].is_empty());
}

#[test]
fn what_the_rules_in_force_do_not_know_is_a_warning() {
    let plan = room().special('a', 'b', 242, 1).thing(5001, (1, 1), 0).sector('a', |room| {
        (room.special, room.wall, room.floor_flat) = (512, "NOWALL", "NOFLAT");
    });
    let wad = Wad::new().map("MAP01", &plan);
    assert_eq!(crate::choosing::insist(model::Complevel::Boom, &[&wad]).warnings.len(), 2);
    let loaded = crate::choosing::insist(model::Complevel::Vanilla, &[&wad]);
    let cases = [
        ["line specials", "242"],
        ["sector specials", "512"],
        ["things", "5001"],
        ["missing textures", "NOWALL"],
        ["missing flats", "NOFLAT"],
    ];
    for [kind, case] in cases {
        assert_warned(&loaded.warnings, &["1.wad: MAP01: ", kind, case]);
    }
    assert_eq!(loaded.warnings.len(), cases.len() + 1);
    let [_, _, sides, .., sectors, _, _] = bundle(&loaded).maps[0].unpack().unwrap();
    assert_eq!((&sides[20..28], &sectors[4..12]), (&b"-\0\0\0\0\0\0\0"[..], &b"FLOOR4_8"[..]));
}

#[test]
fn a_thing_that_a_patch_numbers_is_known() {
    let wad =
        Wad::new().map("MAP01", &room().thing(5001, (1, 1), 0)).lump("DEHACKED", "Thing 5\nID # = 5001\n");
    assert_eq!(load(&[&wad]).unwrap().warnings, [""; 0]);
}

#[test]
fn slips_that_vanilla_survives_are_mended() {
    assert_warned(&load(&[&poked("LINEDEFS", 10, 0xffff)]).unwrap().warnings, &["no front side", "0"]);
    let mut wad = pwad();
    wad.get_mut("SIDEDEFS").unwrap().extend([b"\0\0\0\0-".as_slice(), &[0; 23], &[0xff; 2]].concat());
    let loaded = load(&[&wad]).unwrap();
    assert!(bundle(&loaded).map("MAP07").unwrap().unpack().unwrap()[2].ends_with(&[0, 0]));
}

#[test]
fn a_crowd_has_as_many_things_as_asked() {
    for things in [1, 500, 5000] {
        let loaded = load(&[&Wad::new().map("MAP01", &Plan::crowd(things))]).unwrap();
        assert_eq!(bundle(&loaded).maps[0].unpack().unwrap()[0].len(), 10 * things);
    }
}

#[test]
fn lumps_for_other_engines_are_named() {
    let wad = pwad().lump("DECORATE", "actor a {}").lump("ZMAPINFO", "");
    let warnings = load(&[&wad]).unwrap().warnings;
    for name in ["DECORATE", "ZMAPINFO"] {
        assert_warned(&warnings, &["1.wad: ", name]);
    }
    assert_eq!(load(&[&pwad().lump("COMPLVL", "vanilla").lump("CREDITS", "me")]).unwrap().warnings, [""; 0]);
}

#[test]
fn later_rules_have_room_for_more_things() {
    for (things, plays) in [(28_000, true), (28_001, false)] {
        let mut wad = pwad().lump("COMPLVL", "boom");
        *wad.get_mut("THINGS").unwrap() = wad.get_mut("THINGS").unwrap().repeat(things);
        assert_eq!(matches!(crate::choosing::survey(&[&wad]).maps[1].verdict, Verdict::Plays(_)), plays);
    }
}
