use wad::builder::Wad;

use crate::*;

fn two_maps() -> Loaded {
    let second =
        room().thing(16, (1, 1), 0).sector('a', |room| (room.wall, room.floor_flat) = ("SW1COMP", "NUKAGE2"));
    let wad = Wad::new().map("MAP02", &second.sector('b', |room| room.wall = "FIREBLU2"));
    let tunes = wad.lump("D_RUNNIN", "MThd1").lump("D_STALKS", "MThd2").lump("DSHOOF", [3, 0]);
    load(&[&tunes.lump("ENDOOM", [9; 4000])]).unwrap()
}

#[test]
fn what_no_map_can_show_is_left_out() {
    let loaded = two_maps();
    let game = bundle(&loaded);
    // The wall, both states of the switch and both frames of the fire, but not the spare.
    assert_eq!(
        [11, 12, 13, 14, 15, 16].map(|colour| holds(&game, &solid(colour))),
        [true, true, true, true, true, false]
    );
    assert!([21, 22, 23].into_iter().all(|colour| holds(&game, &flat(colour))));
    assert_eq!(game.lump("ENDOOM"), None);
}

#[test]
fn fewer_maps_keep_the_identity_and_the_numbering() {
    let loaded = two_maps();
    let whole = bundle(&loaded);
    let bytes = whole.only_maps(&["map01"]).unwrap();
    let part = Bundle::parse(&bytes).unwrap();
    assert_eq!((part.identity, &part.maps[..]), (whole.identity, &whole.maps[..1]));
    assert_eq!(between(&part, "S_START", "F_END"), between(&whole, "S_START", "F_END"));
    // Each texture here has one patch, so its name and its height lie at fixed places.
    let textures = |bundle: &Bundle| {
        let definitions = bundle.lump("TEXTURE1").unwrap()[4 + 4 * 7..].chunks(32);
        definitions.map(|texture| [&texture[..8], &texture[14..16]].concat()).collect::<Vec<_>>()
    };
    assert_eq!(textures(&part), textures(&whole));

    assert!(holds(&part, &solid(11)) && !holds(&part, &solid(12)) && !holds(&part, &flat(22)));
    assert!(
        part.lump("D_RUNNIN").is_some() && part.lump("D_STALKS").is_none() && part.lump("DSHOOF").is_none()
    );
    assert_ne!(part.lump("CYBRA0"), whole.lump("CYBRA0"));

    let bytes = whole.only_maps(&["MAP02"]).unwrap();
    let part = Bundle::parse(&bytes).unwrap();
    for name in ["CYBRA0", "DSHOOF", "D_STALKS", "NUKAGE1"] {
        assert_eq!(part.lump(name), whole.lump(name));
    }
}

#[test]
fn a_patch_that_lends_frames_keeps_every_monster() {
    let loaded = load(&[&Wad::new().lump("DEHACKED", "Thing 1\nDeath frame = 691")]).unwrap();
    let bytes = bundle(&loaded).only_maps(&["MAP01"]).unwrap();
    assert_eq!(Bundle::parse(&bytes).unwrap().lump("CYBRA0"), bundle(&loaded).lump("CYBRA0"));
}

#[test]
fn a_map_that_is_not_there_is_refused() {
    assert_refused(bundle(&two_maps()).only_maps(&["E1M1"]), &["E1M1", "MAP01 to MAP02"]);
}

#[test]
fn a_bundle_is_aligned_and_shares_equal_lumps() {
    let loaded = two_maps();
    let game = bundle(&loaded);
    assert!(
        game.lumps
            .iter()
            .all(|lump| (lump.data.as_ptr().addr() - loaded.bundle.as_ptr().addr()).is_multiple_of(4))
    );
    assert_eq!(game.lump("TROOA1").unwrap().as_ptr(), game.lump("TROOA5").unwrap().as_ptr());
    assert_refused(Bundle::parse(&loaded.bundle[..loaded.bundle.len() - 8]), &["cut short"]);
}
