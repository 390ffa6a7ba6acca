use wad::{Episodes, Extent};

use crate::*;

const EPISODES: [&str; 4] = ["E1M1", "E2M1", "E3M1", "E4M1"];

fn maps(names: &[&str]) -> Wad {
    names.iter().fold(Wad::new(), |wad, name| wad.map(name, &room()))
}

/// The title, the author and the start map.
fn heading(game: &Bundle) -> (String, Option<String>, String) {
    let heading = game.heading();
    (heading.title.into(), heading.author.map(String::from), heading.map.into())
}

fn title_with(iwad: &Wad, file: &Wad) -> String {
    heading(&bundle(&wad::load(&sources(iwad, &[file])).unwrap())).0
}

#[test]
fn a_game_begins_on_the_first_map_of_its_pwads() {
    let loaded = load(&[&maps(&["MAP09"]), &maps(&["MAP07", "MAP05"])]).unwrap();
    assert_eq!(heading(&bundle(&loaded)), ("2".into(), None, "MAP05".into()));
    assert_eq!(bundle(&loaded).episodes(), Episodes { starts: vec![(1, 5)], first: 0 });

    let loaded = load(&[&Wad::new().lump("D_RUNNIN", "MThd")]).unwrap();
    let game = bundle(&loaded);
    assert_eq!(
        (game.heading().title, game.heading().map, game.heading().is_featured),
        (&*game.title, "MAP01", false)
    );
}

#[test]
fn each_episode_begins_on_its_own_first_map_and_the_menu_opens_on_the_first_of_those() {
    let episodes = |wad: &Wad| bundle(&wad::load(&sources(&iwad(&EPISODES), &[wad])).unwrap()).episodes();
    let Episodes { starts, first } = episodes(&maps(&["E3M7", "E2M4", "E2M3"]));
    assert_eq!((&starts[..], first), (&[(1, 1), (2, 3), (3, 7), (4, 1)][..], 1));
    // No episode leads to this one.
    assert_eq!(
        episodes(&maps(&["E6M2"])),
        Episodes { starts: vec![(6, 2), (2, 1), (3, 1), (4, 1)], first: 0 }
    );
    let onward = maps(&["E2M8", "E3M2"]).lump("UMAPINFO", r#"map E3M2 { next = "E2M8" }"#);
    assert_eq!(episodes(&onward), Episodes { starts: vec![(1, 1), (2, 1), (3, 2), (4, 1)], first: 2 });
    // The mapper's own menu is followed.
    let menu = r#"map E1M4 { episode = clear episode = "M_NONE", "Mine", "m" }"#;
    assert_eq!(episodes(&maps(&["E1M2", "E1M4"]).lump("UMAPINFO", menu)).starts, [(1, 4)]);
}

#[test]
fn a_start_can_be_chosen_among_the_maps_that_are_kept() {
    let loaded = load(&[&maps(&["MAP05", "MAP07", "MAP09"])]).unwrap();
    let whole = bundle(&loaded);
    let start = |bytes: Vec<u8>| {
        let game = Bundle::parse(&bytes).unwrap();
        assert_eq!(game.identity, whole.identity);
        (heading(&game).2, game.heading().is_featured)
    };
    assert_eq!(start(whole.starting_on(" map01").unwrap()), ("MAP01".into(), true));
    assert_eq!(start(whole.only_maps(&["MAP09", "MAP07", "MAP01"]).unwrap()), ("MAP07".into(), true));
    assert_eq!(start(whole.only_maps(&["MAP01"]).unwrap()), ("MAP01".into(), false));
    assert_refused(whole.starting_on("MAP06"), &["MAP06", "MAP01, MAP05, MAP07, MAP09"]);
}

#[test]
fn a_map_is_called_as_umapinfo_or_a_patch_says_but_never_as_the_iwad_does() {
    let game = iwad(&["MAP01"])
        .lump("DEHACKED", "[STRINGS]\nHUSTR_5 = MAP05: The IWAD's")
        .lump("UMAPINFO", r#"map MAP05 { levelname = "The IWAD's" }"#);
    let map = || maps(&["MAP05"]);
    let patched = |text: &str| title_with(&game, &map().lump("DEHACKED", text));
    assert_eq!(title_with(&game, &map()), "1");
    assert_eq!(
        patched("[STRINGS]\nHUSTR_15 = Another\nHUSTR_5 = level 5: Moo: the return"),
        "Moo: the return"
    );
    assert_eq!(patched("[STRINGS]\nHUSTR_5 = Moo: the\\nreturn"), "Moo: the return");
    assert_eq!(patched("Text 26 10\nlevel 5: the waste tunnelsMAP05: Moo"), "Moo");
    assert_eq!(patched("[STRINGS]\nHUSTR_5 = MAP05:"), "1");
    assert_eq!(patched(&format!("[STRINGS]\nHUSTR_5 = {}", "o".repeat(300))).len(), wad::MAX_CAPTION_LETTERS);

    let described = map().lump("UMAPINFO", r#"map MAP05 { levelname = "Café <b>" author = " Zoë " }"#);
    let loaded = load(&[&described.lump("DEHACKED", "[STRINGS]\nHUSTR_5 = Moo")]).unwrap();
    assert_eq!(heading(&bundle(&loaded)), ("Café <b>".into(), Some("Zoë".into()), "MAP05".into()));
}

#[test]
fn a_bundle_with_an_opening_is_the_same_game_and_its_first_bytes_are_one_map_of_it() {
    let other = room().sector('a', |room| room.wall = "SW1COMP");
    let file = maps(&["MAP05"]).map("MAP06", &other).lump("D_DOOM", "MThd1").lump("DSPISTOL", [3, 0]);
    let loaded = load(&[&file]).unwrap();
    let whole = bundle(&loaded);
    let bytes = whole.with_opening().unwrap();
    let same = Bundle::parse(&bytes).unwrap();
    assert_eq!(Bundle { extent: whole.extent, ..same.clone() }, whole);

    let end = same.extent.opening_bytes().unwrap();
    for len in [end, end + 1, bytes.len() - 4] {
        let opening = Bundle::parse(&bytes[..len]).unwrap();
        assert_eq!((opening.extent, opening.identity), (Extent::Opening, whole.identity));
        assert_eq!((&opening.maps[..], opening.episodes()), (&whole.maps[1..2], whole.episodes()));
        assert!(holds(&opening, &solid(11)) && !holds(&opening, &solid(12)));
        assert!(
            ["D_DOOM", "DSPISTOL"]
                .iter()
                .all(|name| whole.lump(name).is_some() && opening.lump(name).is_none())
        );
    }
    assert_refused(Bundle::parse(&bytes[..end - 8]), &["cut short"]);
}
