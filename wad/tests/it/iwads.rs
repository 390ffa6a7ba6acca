use wad::builder::Wad;
use wad::{GameMode::*, GameVersion::*, Mission::*, Rules};

use crate::*;

#[test]
fn an_iwad_is_known_by_its_lumps() {
    let episodes = ["E1M1", "E2M1", "E3M1", "E4M1"];
    let cases: [(&[&str], &[&str], _, _, _); 9] = [
        (&episodes[..1], &[], "DOOM Shareware", (Shareware, Doom, V1_9), false),
        (&episodes[..3], &[], "DOOM", (Registered, Doom, V1_9), true),
        (&episodes, &[], "The Ultimate DOOM", (Retail, Doom, Ultimate), true),
        (&episodes, &["FREEDOOM"], "Freedoom: Phase 1", (Retail, Doom, Ultimate), false),
        (&["MAP01"], &[], "DOOM II: Hell on Earth", (Commercial, Doom2, V1_9), true),
        (&["MAP01"], &["REDTNT2"], "Final DOOM: TNT Evilution", (Commercial, Tnt, Final), true),
        (&["MAP01"], &["CAMO1"], "Final DOOM: The Plutonia Experiment", (Commercial, Plutonia, Final), true),
        (
            &["MAP01"],
            &["FREEDOOM", "REDTNT2", "CAMO1"],
            "Freedoom: Phase 2",
            (Commercial, Doom2, V1_9),
            false,
        ),
        (&["MAP01"], &["FREEDOOM", "FREEDM"], "FreeDM", (Commercial, Doom2, V1_9), false),
    ];
    for (maps, marks, title, (mode, mission, version), commercial) in cases {
        let wad = marks.iter().fold(iwad(maps), |wad, mark| wad.lump(mark, solid(0)));
        let loaded = wad::load(&sources(&wad, &[])).unwrap();
        let game = bundle(&loaded);
        assert_eq!((game.title.as_str(), game.rules), (title, Rules { mode, mission, version }));
        assert_eq!((loaded.commercial, loaded.warnings.len()), (commercial, 0), "{title}");
    }
}

#[test]
fn a_pwad_does_not_change_which_game_it_is() {
    let loaded = load(&[&Wad::new().lump("REDTNT2", solid(0)).marker("FREEDOOM")]).unwrap();
    assert_eq!((bundle(&loaded).rules.mission, loaded.commercial), (Doom2, true));
}

#[test]
fn version_1_9_has_no_fourth_episode() {
    let ultimate = sources(&iwad(&["E1M1", "E3M1", "E4M1"]), &[]);
    let loaded = wad::load(&Sources { version: Some("1.9".parse().unwrap()), ..ultimate }).unwrap();
    let game = bundle(&loaded);
    assert_eq!(game.rules, Rules { mode: Registered, mission: Doom, version: V1_9 });
    assert!(game.map("e3m1").is_some() && game.map("E4M1").is_none());
}

#[test]
fn what_is_no_doom_iwad_is_refused() {
    let refused = |wad: Wad, words: &[&str]| assert_refused(wad::load(&sources(&wad, &[])), words);
    refused(iwad(&["E1M1"]).marker("MUS_E1M1"), &["game.wad", "Heretic"]);
    refused(iwad(&[]), &["game.wad", "neither E1M1 nor MAP01"]);
    refused(Wad::new().map("MAP01", &room()), &["game.wad", "--file"]);
    refused(
        iwad(&["E1M1"]).without("PLAYPAL").lump("PLAYPAL", [0; 9]),
        &["game.wad", "PLAYPAL", "cut short"],
    );
}

#[test]
fn maps_of_the_other_game_are_refused_unless_some_can_be_played() {
    let (first, second) = (Wad::new().map("E1M1", &room()), Wad::new().map("MAP01", &room()));
    assert_refused(
        wad::load(&sources(&iwad(&["E1M1"]), &[&second])),
        &["1.wad", "MAP01", "Doom II", "freedoom2"],
    );
    assert_refused(load(&[&first]), &["1.wad", "E1M1", "freedoom1"]);
    assert_refused(load(&[&Wad::new().map("MAP00", &room())]), &["1.wad", "MAP00", "MAP01 to MAP127"]);
    assert_warned(
        &load(&[&first.map("MAP02", &room())]).unwrap().warnings,
        &["1.wad", "cannot reach", "E1M1"],
    );
}
