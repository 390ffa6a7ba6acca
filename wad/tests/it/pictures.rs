//! Pictures in formats after DOOM's.

use wad::builder::{Wad, png};

use crate::*;

/// A PWAD in whose palette colour `n` is `n` parts red.
fn reds() -> Wad {
    Wad::new().lump("PLAYPAL", Vec::from_iter((0..14 * 256).flat_map(|index| [index as u8, 0, 0])))
}

#[test]
fn a_png_becomes_a_sprite_a_patch_or_a_flat() {
    let shade = |x: u32, y: u32| (100 + 10 * x + y) as u8;
    let wad = reds()
        .lump("TROOB0", png(3, 2, (-1, 7), |x, y| [shade(x, y), 0, 0, 255]))
        .lump("STARTAN3", png(4, 4, (0, 0), |_, _| [202, 9, 9, 200]))
        .marker("FF_START")
        .lump("CEIL3_5", png(64, 64, (0, 0), |_, _| [77, 0, 0, 255]))
        .marker("FF_END");
    let loaded = load(&[&wad]).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let game = bundle(&loaded);
    assert_eq!(game.lump("TROOB0").unwrap(), picture(3, 2, (-1, 7), |x, y| shade(x.into(), y.into())));
    assert!(holds(&game, &solid(202)));
    assert_eq!(game.lump("CEIL3_5").unwrap(), flat(77));
}

#[test]
fn its_transparent_pixels_are_left_out() {
    let wad = reds().lump("STBAR", png(1, 3, (0, 0), |_, y| [5, 0, 0, [255, 127, 128][y as usize]]));
    let loaded = load(&[&wad]).unwrap();
    assert_eq!(bundle(&loaded).lump("STBAR").unwrap()[12..], [0, 1, 5, 5, 5, 2, 1, 5, 5, 5, 0xff]);
}

#[test]
fn what_cannot_be_drawn_properly_is_a_warning() {
    let plain = |width, height| png(width, height, (0, 0), |_, _| [1, 0, 0, 255]);
    let wad = reds().lump("STBAR", "no picture").lump("TITLEPIC", &plain(9, 9)[..60]);
    let loaded = load(&[&wad.marker("FF_START").lump("CEIL3_5", plain(128, 128))]).unwrap();
    for words in [["damaged", "STBAR"], ["damaged", "TITLEPIC"], ["64 by 64", "CEIL3_5"]] {
        assert_warned(&loaded.warnings, &words);
    }
    assert_eq!(bundle(&loaded).lump("STBAR").unwrap(), solid(3));
}

#[test]
fn a_png_of_over_254_rows_becomes_a_tall_patch() {
    let dots = png(1, 601, (0, 0), |_, y| [5, 0, 0, if y % 300 == 0 { 255 } else { 0 }]);
    let loaded = load(&[&reds().lump("TROOB0", dots)]).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let (dot, step) = (|row| [row, 1, 5, 5, 5], [254, 0, 0, 0]);
    let posts = [&dot(0)[..], &step, &dot(46), &step, &dot(46), &[0xff]].concat();
    assert_eq!(bundle(&loaded).lump("TROOB0").unwrap()[12..], posts);
}

#[test]
fn a_picture_or_a_sound_that_the_game_uses_is_refused_past_its_limit() {
    let long = [&b"OggS"[..], &vec![0; 32 << 20]].concat();
    let cases = [
        ("STBAR", png(4097, 1, (0, 0), |_, _| [1, 0, 0, 255]), "4,096"),
        ("TROOB0", picture(4097, 1, (0, 0), |_, _| 1), "4,096"),
        ("DSPISTOL", long.clone(), "32 MiB"),
        ("D_RUNNIN", long, "32 MiB"),
    ];
    for (name, data, limit) in cases {
        assert_eq!(load(&[&reds().lump("UNUSED", data.clone())]).unwrap().warnings, [""; 0]);
        assert_refused(load(&[&reds().lump(name, data)]), &["1.wad", name, limit]);
    }
}
