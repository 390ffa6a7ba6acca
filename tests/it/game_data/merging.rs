//! PWADs' sprites, flats and textures, seen in the frame.

use wad::builder::{picture, textures};

use super::*;
use crate::dsda::{assert_in_sync, random_play};

/// Magentas, which nothing in these rooms has.
const SPRITE: u8 = 250;
const FLAT: u8 = 251;
const WALL: u8 = 252;
const OVERRIDDEN: u8 = 253;

fn count(reply: &Reply, colour: u8) -> usize {
    pixels(reply).iter().filter(|&&pixel| pixel == colour).count()
}

#[test]
fn sprites_flats_and_textures_of_several_pwads_show_and_play_as_in_dsda_doom() {
    let plan = Plan::new(&["aab", "aab", "aab"]).thing(1, (0, 1), 0).thing(3001, (1, 1), 180);
    let plan = plan.sector('a', |room| room.floor_flat = "MINE").sector('b', |room| room.wall = "MYWALL");
    let imp = |colour| {
        let wad = Wad::new().marker("SS_START");
        let sprite = picture(40, 56, (20, 56), |_, _| colour);
        wad.lump("TROOA1", sprite.clone()).lump("trooB0", sprite).marker("SS_END")
    };
    let [names, list] = textures(&[("MYWALL", "MYPATCH", 64, 128)]);
    let scenery = Wad::new().lump("PNAMES", names).lump("TEXTURE2", list);
    let scenery = scenery.lump("MYPATCH", picture(64, 128, (0, 0), |_, _| WALL));
    let scenery = scenery.marker("FF_START").lump("MINE", [FLAT; 4096]).marker("F_END");

    let files = Files::new();
    let plain = files.with_map(&plan.clone().sector('a', |room| *room = Default::default()));
    let plain = run(&bake(&plain, &["MAP01"]), "MAP01", []).unwrap();
    assert_eq!([SPRITE, FLAT, WALL].map(|colour| count(&plain, colour)), [0; 3]);

    let mut data = files.with_map(&plan);
    data = data.file(files.put("first.wad", imp(OVERRIDDEN).to_bytes()));
    data = data.file(files.put("Zweite Größe.WAD", imp(SPRITE).to_bytes()));
    data = data.file(files.put("scenery.wad", scenery.to_bytes()));
    assert_eq!(data.load().unwrap().warnings, [""; 0]);
    let game = bake(&data, &["MAP01"]);
    let first = run(&game, "MAP01", []).unwrap();
    for colour in [SPRITE, FLAT, WALL] {
        assert!(count(&first, colour) > 1000, "{} pixels of colour {colour}", count(&first, colour));
    }
    assert_eq!(count(&first, OVERRIDDEN), 0);

    // dsda-doom takes the newest PNAMES for all texture lists, so it is given the map without this one.
    data.files.pop();
    assert_in_sync(&game, &data, &random_play(on("MAP01"), 1, 500));
}

#[test]
fn a_map_with_missing_textures_and_unknown_specials_plays() {
    let plan =
        Plan::new(&["ab", "ab"]).special('a', 'b', 0x4000, 1).thing(1, (0, 0), 0).thing(7777, (1, 1), 0);
    let plan = plan.sector('a', |room| (room.wall, room.floor_flat, room.special) = ("NOWALL", "NOFLAT", 15));
    let files = Files::new();
    let data = Data { complevel: Some(model::Complevel::Vanilla), ..files.with_map(&plan) };
    let warnings = data.load().unwrap().warnings;
    // For each map the five faults, and once that the game needs other rules.
    assert_eq!(warnings.len(), 5 * MAPS.len() + 1, "{warnings:#?}");
    let game = bake(&data, &["MAP01"]);
    run(&game, "MAP01", [wait(35)]).unwrap();
    assert_in_sync(&game, &data, &random_play(on("MAP01"), 2, 350));
}
