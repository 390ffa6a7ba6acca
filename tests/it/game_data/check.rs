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
        Wad::new().map("MAP01", &room).map("MAP02", &room.special('a', 'b', 242, 1)).lump("DECORATE", "");
    let (plays, text) = check(&wad);
    assert!(plays && text.starts_with("Freedoom: Phase 2 with mod.wad\n"), "{text}");
    for words in ["MAP01  plays  (", "MAP02  plays, but for these things", "rules of: Boom", "DECORATE"] {
        assert_eq!(text.matches(words).count(), 1, "{words}: {text}");
    }
    let (plays, text) = check(&Wad::new().map("MAP03", &Plan::new(&["a"]).thing(9, (0, 0), 0)));
    assert!(!plays && text.contains("MAP03  cannot play: the map has no start"), "{text}");
}
