//! `edgedoom check`.

use super::*;
use crate::support::edgedoom;

/// Whether it succeeded, and what it printed.
fn check(wad: &Wad) -> (bool, String) {
    let files = Files::new();
    let output =
        edgedoom().args(["check", "--file"]).arg(files.put("mod.wad", wad.to_bytes())).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn each_map_gets_one_of_three_verdicts() {
    let room = Plan::new(&["ab"]).thing(1, (0, 0), 0);
    let wad =
        Wad::new().map("MAP01", &room).map("MAP02", &room.special('a', 'b', 999, 1)).lump("DECORATE", "");
    let (plays, text) = check(&wad);
    assert!(plays && text.starts_with("Freedoom: Phase 2 with mod.wad\n"), "{text}");
    for words in [
        "MAP01  plays  (",
        "MAP02  plays, but for these things",
        "rules: DOOM 1.9 (complevel 2)\n",
        "DECORATE",
        "starts on MAP01: mod\n",
        "\n30 of the IWAD's maps play",
    ] {
        assert_eq!(text.matches(words).count(), 1, "{words}: {text}");
    }
    assert!(!text.contains("MAP03"), "{text}");
    let (plays, text) = check(&Wad::new().map("MAP03", &Plan::new(&["a"]).thing(9, (0, 0), 0)));
    assert!(!plays && text.contains("MAP03  cannot play: the map has no start"), "{text}");
}

#[test]
fn it_shows_the_rules_and_fails_for_those_that_cannot_be_had() {
    let map = |special| {
        Wad::new().map("MAP01", &Plan::new(&["ab"]).thing(1, (0, 0), 0).special('a', 'b', special, 1))
    };
    let (plays, text) = check(&map(242));
    assert!(
        text.contains("rules: Boom (complevel 9), as ") && text.contains("MAP01 has line type 242\n"),
        "{text}"
    );
    assert!(plays && !check(&map(2048)).0);
}

#[test]
fn a_run_names_what_it_loaded() {
    let files = Files::new();
    let entries: [(_, &[u8]); 2] =
        [("mod.wad", &Wad::new().to_bytes()), ("optional/easy.deh", b"Thing 2\nSpeed = 1\n")];
    let archive = files.put("mod.zip", wad::builder::zip(&entries, true));
    let output = edgedoom().args(["replay", "NODEMO", "--file"]).arg(archive).output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let line = text.lines().find(|line| line.starts_with("loaded: ")).unwrap_or_default();
    for name in ["freedoom1.wad", "mod.zip/mod.wad", "mod.zip/optional/easy.deh"] {
        assert!(line.contains(name), "{text}");
    }
}
