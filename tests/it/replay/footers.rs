//! What a demo's footer says is followed, or the demo is refused.

use super::*;

fn demo(map: &str, tics: Vec<[Option<Cmd>; 4]>, line: &str) -> Vec<u8> {
    let moves = Demo::new(NewGame { map: Some(map.into()), ..NewGame::default() }, tics).to_bytes().unwrap();
    [moves, Wad::new().lump("CMDLINE", line).to_bytes()].concat()
}

fn running() -> Vec<[Option<Cmd>; 4]> {
    alone(Cmd { forward: 50, ..Cmd::default() }, 35)
}

#[test]
fn solo_net_places_the_things_of_a_netgame() {
    let mut wad = Wad::new().map("MAP01", &Plan::new(&["aaaa"]).thing(1, (0, 0), 0).thing(2014, (1, 0), 0));
    wad.get_mut("THINGS").unwrap()[18] |= 16;
    let folder = Folder::new();
    folder.put("map.wad", wad.to_bytes());
    for (line, items) in [("-complevel 2", 0), ("-solo-net -complevel 2", 1)] {
        let report =
            folder.put("run.lmp", demo("MAP01", running(), line)).json("replay run.lmp --file map.wad");
        assert_eq!(report["levels"][0]["items"], json!({ "count": items, "total": items }), "{line}");
    }
    folder.put("run.lmp", demo("MAP01", running(), "-coop_spawns"));
    folder.assert_refused("replay run.lmp --file map.wad", &["run.lmp", "-coop_spawns"]);
}

#[test]
fn its_complevel_is_followed_unless_a_flag_names_another() {
    // Only Final DOOM's teleporters leave a player at the height that he came from.
    let plan = Plan::new(&["ab#c"]).special('a', 'b', 97, 1).thing(1, (0, 0), 0).thing(14, (3, 0), 0);
    let plan = plan.sector('c', |room| (room.tag, room.floor) = (1, -512));
    let folder = Folder::new();
    folder.put("map.wad", Wad::new().map("MAP01", &plan).to_bytes());
    let play = |line: &str, flags: &str| {
        folder.put("run.lmp", demo("MAP01", running()[..20].into(), line));
        let report = folder.json(&format!("replay run.lmp --file map.wad --trace trace{flags}"));
        (report["complevel"].as_u64().unwrap(), fs::read_to_string(folder.path("trace")).unwrap())
    };
    let (usual, last) = (play("", ""), play("", " --gameversion final"));
    assert!(usual.0 == 2 && last.0 == 4 && usual.1 != last.1);
    assert_eq!(play("-complevel 4", ""), last);
    assert_eq!(play(r#"-iwad "plutonia.wad""#, ""), last);
    assert_eq!(play("-complevel 4", " --complevel 2"), usual);
}

#[test]
fn its_iwad_is_found_or_refused_by_name() {
    let folder = Folder::new();
    folder.put("free.lmp", demo("MAP01", running(), r#"-iwad "freedoom2.wad""#));
    assert_eq!(folder.json("replay free.lmp")["levels"][0]["map"], "MAP01");
    folder.assert_refused("replay free.lmp --iwad freedoom1.wad", &["free.lmp", "freedoom2.wad"]);
    folder.put("id.lmp", demo("MAP01", running(), r#"-iwad "DOOM2.WAD""#));
    folder.assert_refused("replay id.lmp --iwad freedoom2.wad", &["id.lmp", "DOOM2.WAD", "another map"]);
    folder.put("fourth.lmp", demo("E4M6", running(), ""));
    folder.assert_refused("replay fourth.lmp --iwad freedoom2.wad", &["fourth.lmp", "E4M6"]);
}
