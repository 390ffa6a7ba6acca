use wad::builder::{Plan, Wad};

use crate::*;

fn pwad() -> Wad {
    Wad::new().map("MAP07", &room())
}

/// The map with one 16-bit number changed.
fn poked(lump: &str, offset: usize, value: u16) -> Wad {
    let mut wad = pwad();
    wad.get_mut(lump).unwrap()[offset..][..2].copy_from_slice(&value.to_le_bytes());
    wad
}

fn replaced(lump: &str, data: &[u8]) -> Wad {
    let mut wad = pwad();
    *wad.get_mut(lump).unwrap() = data.into();
    wad
}

#[test]
fn what_vanilla_cannot_play_is_refused_with_the_file_the_map_and_the_cause() {
    let unbuilt = ["SEGS", "SSECTORS", "NODES", "REJECT", "BLOCKMAP"].into_iter().fold(pwad(), Wad::without);
    let cases = [
        (Wad::new().marker("MAP07").lump("TEXTMAP", "namespace=\"doom\";").marker("ENDMAP"), "UDMF"),
        (pwad().lump("BEHAVIOR", "ACS\0"), "Hexen format"),
        (replaced("NODES", b"XNOD...."), "extended nodes (XNOD)"),
        (replaced("NODES", b"ZNOD...."), "extended nodes (ZNOD)"),
        (replaced("NODES", b"xNd4\0\0\0\0"), "DeePBSP"),
        (replaced("SSECTORS", b"XGL3...."), "GL nodes"),
        (unbuilt, "unbuilt"),
        (replaced("NODES", b""), "unbuilt, as its NODES"),
        (replaced("BLOCKMAP", b""), "unbuilt, as its BLOCKMAP"),
        (replaced("THINGS", &[1; 10 * 12_001]), "too large"),
        (poked("THINGS", 6, 2), "no start for player 1"),
        (poked("LINEDEFS", 2, 9), "line 0 refers to vertex 9, and there are only 9"),
        (poked("LINEDEFS", 12, 16), "line 0 refers to side 16"),
        (poked("SIDEDEFS", 28, 2), "side 0 refers to sector 2"),
        (poked("SEGS", 0, 0xffff), "seg 0 refers to vertex 65535"),
        (poked("SEGS", 6, 12), "seg 0 refers to line 12"),
        (poked("SEGS", 8, 1), "seg 0 lies on a side that line 0 does not have"),
        (poked("SSECTORS", 12, 5), "subsector 3 refers to seg 16"),
        (poked("NODES", 24, 0x8004), "node 0 refers to subsector 4"),
        (poked("NODES", 24, 3), "node 0 refers to node 3"),
        (poked("NODES", 24, 2), "not a tree"),
        (poked("BLOCKMAP", 4, 3000), "BLOCKMAP"),
        (poked("BLOCKMAP", 8, 3000), "BLOCKMAP"),
        (poked("BLOCKMAP", 2 * (4 + 9), 12), "BLOCKMAP"),
    ];
    assert!(load(&[&pwad()]).unwrap().warnings.is_empty());
    for (wad, cause) in cases {
        assert_refused(load(&[&wad]), &["1.wad: MAP07: ", cause]);
    }
}

#[test]
fn a_block_whose_list_never_ends_is_refused() {
    let mut wad = pwad();
    let blockmap = wad.get_mut("BLOCKMAP").unwrap();
    blockmap.truncate(blockmap.len() - 2);
    assert_refused(load(&[&wad]), &["MAP07", "BLOCKMAP"]);
}

#[test]
fn one_convex_room_needs_no_nodes() {
    let loaded = load(&[&Wad::new().map("MAP01", &Plan::new(&["."]).thing(1, (0, 0), 0))]).unwrap();
    assert!(bundle(&loaded).maps[0].unpack().unwrap()[6].is_empty());
}

#[test]
fn what_vanilla_does_not_know_is_a_warning() {
    let plan = room().special('a', 'b', 242, 1).thing(5001, (1, 1), 0).sector('a', |room| {
        (room.special, room.wall, room.floor_flat) = (512, "NOWALL", "NOFLAT");
    });
    let loaded = load(&[&Wad::new().map("MAP01", &plan)]).unwrap();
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
    assert_eq!(loaded.warnings.len(), cases.len());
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
