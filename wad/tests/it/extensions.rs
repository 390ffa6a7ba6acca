//! ANIMATED, SWITCHES, UMAPINFO, and maps past vanilla's last.

use wad::builder::{Wad, animated, switches};
use wad::extensions::{Animation, BossAction, Ending, LevelInfo};

use crate::*;

fn with_umapinfo(text: impl Into<Vec<u8>>) -> Loaded {
    let art = Wad::new().lump("MYPIC", solid(99)).lump("D_MINE", "MThd1").lump("TUNE", "MThd2");
    crate::choosing::survey(&[&art.lump("STCFN065", solid(65)).lump("UMAPINFO", text)])
}

#[test]
fn animations_and_switches_are_numbered_and_their_frames_kept() {
    let list =
        [(true, "STARTAN3", "SW2COMP", 4), (false, "NUKAGE1", "NUKAGE3", 8), (true, "ABSENT", "SPARE", 8)];
    let wad =
        Wad::new().lump("ANIMATED", animated(&list)).lump("SWITCHES", switches(&[["STARTAN3", "SPARE"]]));
    let loaded = load(&[&wad]).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let trimmed = bundle(&loaded).only_maps(&["MAP01"]).unwrap();
    let game = Bundle::parse(&trimmed).unwrap();
    let walls = Animation { is_texture: true, first: 1, frames: 3, tics: 4 };
    let floors = Animation { is_texture: false, first: 2, frames: 3, tics: 8 };
    assert_eq!(game.extensions.animations, Some(vec![walls, floors]));
    assert_eq!(game.extensions.switches, Some(vec![[1, 6]]));
    assert_eq!([12, 13, 14, 16].map(|colour| holds(&game, &solid(colour))), [true, true, false, true]);
}

#[test]
fn faulty_animations_and_switches_are_warnings() {
    let list =
        [(true, "SPARE", "STARTAN3", 8), (false, "NUKAGE1", "NUKAGE3", 0), (true, "SW1COMP", "ABSENT", 8)];
    let many = [&[["FIREBLU1", "ABSENT"]][..], &[["SW1COMP", "SW2COMP"]; 1024]].concat();
    let loaded =
        load(&[&Wad::new().lump("ANIMATED", animated(&list)).lump("SWITCHES", switches(&many))]).unwrap();
    assert_warned(&loaded.warnings, &["stand still", "SPARE, NUKAGE1, SW1COMP"]);
    assert_warned(&loaded.warnings, &["lack a texture", "FIREBLU1"]);
    assert_warned(&loaded.warnings, &["first 1,024", "SWITCHES"]);
    let extensions = bundle(&loaded).extensions;
    assert_eq!((extensions.animations.unwrap().len(), extensions.switches.unwrap().len()), (0, 1023));
}

const EVERY_KEY: &str = r#"// A remark
MAP map01 { /* and
another */
    LevelName = "A \"b\"" label = "One" author = "Me"
    next = "MAP40" skytexture = "spare" music = "D_MINE" partime = 90
    exitpic = "MYPIC" enterpic = "MYPIC" levelpic = "MYPIC" endpic = "MYPIC" nointermission = true
    intertext = "one",
        "two"
    intertextsecret = clear interbackdrop = "NUKAGE2" intermusic = "TUNE"
    episode = "ABSENT", "aa", "A"
    bossaction = DoomImp, 23, 666
}
"#;

#[test]
fn every_key_of_umapinfo_is_read() {
    let loaded = with_umapinfo(EVERY_KEY);
    assert_eq!(
        loaded.warnings,
        ["1.wad: UMAPINFO's exits to maps that the game lacks return to the title: MAP01 to MAP40"]
    );
    let trimmed = bundle(&loaded).only_maps(&["MAP01"]).unwrap();
    let game = Bundle::parse(&trimmed).unwrap();
    let level = &game.extensions.levels[0];
    let picture = level.name_picture.clone();
    let expected = LevelInfo {
        place: (1, 1),
        title: Some("One: A \"b\"".into()),
        exit_picture: picture.clone(),
        enter_picture: picture.clone(),
        end_picture: picture.clone(),
        sky: Some("SPARE".into()),
        tune: Some("mine".into()),
        par_seconds: Some(90),
        next: [Some((1, 40)); 2],
        stories: [Some("one\ntwo".into()), Some(String::new())],
        story_picture: None,
        ending: Some(Ending::Picture),
        skips_intermission: true,
        boss_actions: Some(vec![BossAction { thing: 11, special: 23, tag: 666 }]),
        ..level.clone()
    };
    assert_eq!(*level, expected);
    assert_eq!(game.lump(&picture.unwrap()).unwrap(), solid(99));
    assert_eq!(game.lump(level.story_flat.as_ref().unwrap()).unwrap(), flat(22));
    assert_eq!(game.lump(&format!("D_{}", level.story_tune.as_ref().unwrap())).unwrap(), b"MThd2");
    assert!(game.lump("D_MINE").is_some() && holds(&game, &solid(16)));

    let episode = &game.extensions.episodes.as_ref().unwrap()[0];
    assert_eq!((episode.start, episode.key), ((1, 1), b'a'));
    // Its name is two letters of the font.
    assert_eq!(game.lump(&episode.picture).unwrap(), wad::builder::picture(8, 4, (0, 0), |_, _| 65));
}

#[test]
fn umapinfo_means_the_same_from_any_editor() {
    let expected = bundle(&with_umapinfo(EVERY_KEY)).extensions;
    let utf16 =
        "\u{feff}".encode_utf16().chain(EVERY_KEY.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts =
        [EVERY_KEY.replace('\n', "\r\n"), EVERY_KEY.replace('\n', "\r"), format!("\u{feff}{EVERY_KEY}\0")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(bundle(&with_umapinfo(bytes)).extensions, expected);
    }
}

#[test]
fn what_umapinfo_cannot_use_is_refused_if_it_decides_where_the_game_goes() {
    let entry = |body: &str| format!("map MAP01\n{{ {body} }}");
    let skipped = [
        (entry("colour = 3"), "does not have are ignored: line 2 colour"),
        (entry("partime = 1.5"), "wrong or overlong value cannot be used: line 2 partime"),
        (entry(&format!("intertext = \"{}\"", "a".repeat(4097))), "overlong"),
        (entry("music = \"D_NONE\" skytexture = \"NOSKY\""), "NOSKY, D_NONE"),
        (entry("bossaction = Fatso, 97, 1"), "boss actions are ignored"),
        (entry("bossaction = Fatso, 23, 0"), "boss actions are ignored"),
        ("map MAP128 {}".into(), "cannot reach: map128"),
    ];
    let refused = [
        (entry("next = \"E1M1\""), "cannot reach: line 2 next"),
        (entry(&"bossaction = Fatso, 23, 1 ".repeat(17)), "16 boss actions"),
        (entry(&"episode = \"MYPIC\" ".repeat(9)), "8 episodes"),
        (entry("levelname \"a\""), "lump cannot be used: line 2: `=` should come here"),
        (entry("levelname = \"a"), "no closing quotation mark"),
        ("map MAP01 {".into(), "it ends where"),
        (" ".repeat((1 << 20) + 1), "more than 1 MiB"),
    ];
    for (cases, is_refused) in [(skipped, false), (refused, true)] {
        for (text, words) in cases {
            let loaded = with_umapinfo(text);
            assert_warned(&loaded.warnings, &["1.wad: ", words]);
            assert_eq!(loaded.refusal.is_some_and(|why| why.contains(words)), is_refused, "{words}");
        }
    }
}

#[test]
fn a_fifth_episode_gets_its_sky_its_tune_and_a_place_in_the_menu() {
    let [names, list] = textures(&[("SKY5", "SPARE", 8, 8)]);
    let wad =
        Wad::new().map("E5M1", &room()).lump("D_E5M1", "MThd").lump("PNAMES", names).lump("TEXTURE2", list);
    let loaded = wad::load(&sources(&iwad(&["E1M1", "E4M1"]), &[&wad])).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let game = bundle(&loaded);
    let level = &game.extensions.levels[0];
    assert_eq!(
        (level.place, level.sky.as_deref(), level.tune.as_deref()),
        ((5, 1), Some("SKY5"), Some("e5m1"))
    );
    let starts = game.extensions.episodes.iter().flatten().map(|episode| episode.start.0);
    assert_eq!(Vec::from_iter(starts), [1, 2, 3, 4, 5]);
}

#[test]
fn a_plain_game_has_no_extensions() {
    let loaded = wad::load(&sources(&iwad(&["E1M1", "E4M1"]), &[])).unwrap();
    assert_eq!(bundle(&loaded).extensions, Default::default());
}

#[test]
fn maps_with_longer_names_follow_in_the_order_of_their_numbers() {
    let maps = |own: &[&str], names: &[&str]| {
        let wad = names.iter().fold(Wad::new(), |wad, name| wad.map(name, &room()));
        let loaded = wad::load(&sources(&iwad(own), &[&wad])).unwrap();
        assert_warned(&loaded.warnings, &["cannot reach", &names[3..].join(", ")]);
        Vec::from_iter(loaded.maps.into_iter().map(|map| map.name)).join(" ")
    };
    let sequel = ["MAP100", "MAP127", "MAP11", "MAP128", "MAP010", "MAP00"];
    assert_eq!(maps(&["MAP01"], &sequel), "MAP01 MAP11 MAP100 MAP127");
    let episodes = ["E1M10", "E1M2", "E9M99", "E1M100", "E1M02", "E10M1"];
    assert_eq!(maps(&["E1M1", "E4M1"], &episodes), "E1M1 E1M2 E1M10 E4M1 E9M99");
}
