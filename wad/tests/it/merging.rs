use wad::builder::{Wad, picture, textures};

use crate::*;

fn sprites(names: &[&str], colour: u8) -> Wad {
    names
        .iter()
        .fold(Wad::new().marker("SS_START"), |wad, name| wad.lump(name, solid(colour)))
        .marker("SS_END")
}

fn imp(bundle: &Bundle) -> String {
    let mut names = between(bundle, "S_START", "S_END");
    names.retain(|name| name.starts_with("TROO"));
    names.join(" ")
}

#[test]
fn a_sprite_for_all_angles_replaces_the_eight() {
    let loaded = load(&[&sprites(&["trooa0"], 7)]).unwrap();
    assert_eq!(imp(&bundle(&loaded)), "TROOA0 TROOB0");
    assert_eq!(bundle(&loaded).lump("TROOA0").unwrap(), solid(7));
}

#[test]
fn one_new_angle_leaves_the_other_seven() {
    let loaded = load(&[&sprites(&["TROOB3"], 7)]).unwrap();
    let game = bundle(&loaded);
    assert!(imp(&game).ends_with("TROOA5 TROOB1 TROOB2 TROOB3 TROOB4 TROOB5 TROOB6 TROOB7 TROOB8"));
    assert_eq!(game.lump("TROOB3").unwrap(), solid(7));
    assert_eq!(game.lump("TROOB4"), game.lump("TROOA1"));
}

#[test]
fn half_of_a_mirrored_pair_stays_mirrored() {
    let loaded = load(&[&sprites(&["TROOA2"], 7)]).unwrap();
    let game = bundle(&loaded);
    assert_eq!(imp(&game), "TROOA1 TROOA2 TROOA3A7 TROOA4A6 TROOA5 TROOA8 TROOB0");
    let mirrored = game.lump("TROOA8").unwrap();
    let colours = [0, 1, 2, 3].map(|column| mirrored[usize::from(mirrored[8 + 4 * column]) + 3]);
    assert_eq!(colours, [33, 32, 31, 30]);
}

#[test]
fn gaps_and_bad_names_among_sprites_do_not_stop_the_engine() {
    let loaded = load(&[&sprites(&["TROOD1", "TROOPER", "S1_START"], 7)]).unwrap();
    assert!(imp(&bundle(&loaded)).contains("TROOB0 TROOC0 TROOD1 TROOD2"));
    assert_warned(&loaded.warnings, &["1.wad", "lack some angles", "TROOD"]);
    assert_warned(&loaded.warnings, &["1.wad", "ignored", "TROOPER"]);
    assert_eq!(loaded.warnings.len(), 2);
}

#[test]
fn later_files_win_with_or_without_markers() {
    let unmarked = Wad::new().lump("TROOB0", solid(8)).lump("CEIL3_5", flat(9));
    let loaded = load(&[&sprites(&["TROOB0", "CYBRA0"], 7), &unmarked]).unwrap();
    let game = bundle(&loaded);
    assert_eq!([game.lump("TROOB0").unwrap(), game.lump("CYBRA0").unwrap()], [solid(8), solid(7)]);
    assert_eq!(game.lump("CEIL3_5").unwrap(), flat(9));
}

#[test]
fn flats_merge_under_every_style_of_marker() {
    let markers = [
        [Some("FF_START"), Some("FF_END")],
        [Some("FF_START"), Some("F_END")],
        [None, Some("F_END")],
        [Some("F_START"), None],
    ];
    for [start, end] in markers {
        let wad = Wad::new().map("MAP01", &room().sector('a', |room| room.floor_flat = "NEW"));
        let wad = start.into_iter().fold(wad, Wad::marker).lump("NEW", flat(1)).lump("CEIL3_5", flat(2));
        let loaded = load(&[&end.into_iter().fold(wad, Wad::marker)]).unwrap();
        let game = bundle(&loaded);
        assert_eq!(between(&game, "F_START", "F_END")[5..9], ["CEIL3_5", "F_SKY1", "F1_END", "NEW"]);
        assert_eq!([game.lump("NEW").unwrap(), game.lump("CEIL3_5").unwrap()], [flat(1), flat(2)]);
    }
}

#[test]
fn the_iwads_flats_keep_the_numbers_that_set_an_animations_phase() {
    let loaded = load(&[]).unwrap();
    assert_eq!(between(&bundle(&loaded), "F_START", "F_END")[..3], ["F1_START", "FLOOR4_8", "NUKAGE1"]);
}

#[test]
fn an_animation_keeps_its_frames_or_takes_the_pwads() {
    let frames = |names: &[&str]| {
        let wad = names.iter().fold(Wad::new().marker("FF_START"), |wad, name| wad.lump(name, flat(1)));
        between(&bundle(&load(&[&wad]).unwrap()), "NUKAGE1", "NUKAGE3")
    };
    assert_eq!(frames(&["NUKAGE2"]), ["NUKAGE2"]);
    assert_eq!(frames(&["NUKAGE1", "NUKAGE3"]), ["NUKAGE2"]);
    assert_eq!(frames(&["NUKAGE1", "EXTRA", "NUKAGE2", "NUKAGE3"]), ["EXTRA", "NUKAGE2"]);
}

#[test]
fn a_pwads_textures_leave_the_iwads_maps_their_walls() {
    let [names, list] =
        textures(&[("AASHITTY", "MINE", 8, 8), ("MYWALL", "MINE", 8, 8), ("HOLED", "ABSENT", 8, 8)]);
    let plan = room().sector('a', |room| room.wall = "MYWALL").sector('b', |room| room.wall = "HOLED");
    let wad =
        Wad::new().lump("PNAMES", names).lump("TEXTURE1", list).lump("MINE", solid(99)).map("MAP02", &plan);
    let loaded = load(&[&wad]).unwrap();
    assert!(holds(&bundle(&loaded), &solid(99)) && holds(&bundle(&loaded), &solid(11)));
    assert_eq!(loaded.warnings, ["1.wad: MAP02: textures are missing some of their patches: HOLED"]);
}

#[test]
fn a_patch_and_a_flat_may_share_a_name() {
    let [names, list] = textures(&[("AASHITTY", "CEIL3_5", 8, 8), ("STARTAN3", "CEIL3_5", 8, 8)]);
    let loaded =
        load(&[&Wad::new().lump("PNAMES", names).lump("TEXTURE1", list).lump("CEIL3_5", solid(99))]).unwrap();
    assert_eq!(bundle(&loaded).lump("CEIL3_5").unwrap(), flat(24));
    assert!(holds(&bundle(&loaded), &solid(99)));
}

#[test]
fn formats_that_are_not_read_fall_back_on_the_older_lump() {
    let older = Wad::new().lump("D_RUNNIN", "MUS\x1a").lump("DSPISTOL", [3; 1]);
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice();
    let newer =
        Wad::new().lump("STBAR", png).lump("D_RUNNIN", "Extended Module: ").lump("DSPISTOL", "RIFF....AVI ");
    let loaded = load(&[&older, &newer]).unwrap();
    let game = bundle(&loaded);
    assert_eq!(game.lump("STBAR").unwrap(), solid(3));
    assert_eq!((game.lump("D_RUNNIN"), game.lump("DSPISTOL")), (Some(&b"MUS\x1a"[..]), Some(&[3][..])));
    for words in [["PNG", "STBAR"], ["MIDI", "D_RUNNIN"], ["WAV", "DSPISTOL"]] {
        assert_warned(&loaded.warnings, &[&["2.wad"], &words[..]].concat());
    }
}

#[test]
fn a_wide_screen_title_shows_its_middle() {
    let loaded = load(&[&Wad::new().lump("TITLEPIC", picture(426, 200, (53, 0), |x, _| x as u8))]).unwrap();
    let title = bundle(&loaded).lump("TITLEPIC").unwrap();
    assert_eq!(title[..8], [64, 1, 200, 0, 0, 0, 0, 0]);
    assert_eq!(title[u32::from_le_bytes(title[8..12].try_into().unwrap()) as usize + 3], 53);
}

#[test]
fn recordings_are_kept_as_they_are() {
    for start in [&b"RIFF....WAVE"[..], b"OggS", b"fLaC", b"ID3", b"\xff\xfb"] {
        let data = [start, &[7; 16]].concat();
        let loaded =
            load(&[&Wad::new().lump("D_RUNNIN", data.clone()).lump("DSPISTOL", data.clone())]).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        assert_eq!(["D_RUNNIN", "DSPISTOL"].map(|name| bundle(&loaded).lump(name)), [Some(&data[..]); 2]);
    }
}
