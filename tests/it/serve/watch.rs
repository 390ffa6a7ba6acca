//! `serve --watch`.

use wad::builder::{Plan, Wad};

use super::{JSON, parse};
use crate::game_data::Files;
use crate::support::{Server, edgedoom};

/// Two maps. The player starts in this cell of the first.
fn maps(start: usize) -> Wad {
    let plan = |cell| Plan::new(&["aaaa"]).thing(1, (cell, 0), 0);
    Wad::new().map("E1M1", &plan(start as _)).map("E1M2", &plan(0))
}

#[test]
fn each_save_is_served_and_a_broken_one_keeps_the_game_before() {
    let (files, cache) = (Files::new(), tempfile::tempdir().unwrap());
    let path = files.put("maps.wad", maps(0).to_bytes());
    let mut command = edgedoom();
    command.env("EDGEDOOM_CACHE_DIR", cache.path());
    let server = Server::start_with(command, &["--watch", "--file", path.to_str().unwrap()]);
    let place = || {
        let reply = server.post("/v1/step", JSON, r#"{"new": {"map": "E1M1"}, "frame": "none"}"#);
        parse(reply.body())["players"][0]["x"].as_i64().unwrap()
    };
    let mut seen = parse(server.get("/v1/watch").body())["number"].clone();
    let mut save = |bytes: Vec<u8>| {
        // As editors do.
        std::fs::rename(files.put("maps.tmp", bytes), &path).unwrap();
        loop {
            let bulletin = parse(server.get(&format!("/v1/watch?seen={seen}")).body());
            if bulletin["number"] != seen {
                seen = bulletin["number"].clone();
                return bulletin["error"].as_str().map(String::from);
            }
        }
    };

    let first = place();
    assert_eq!(save(maps(2).to_bytes()), None);
    let second = place();
    assert!(second > first);

    assert!(save(b"PWAD".into()).unwrap().contains("maps.wad"));
    let mut one_broken = maps(1);
    one_broken.get_mut("SECTORS").unwrap().clear();
    assert!(save(one_broken.to_bytes()).unwrap().contains("E1M2"));
    assert_eq!(place(), second);

    assert_eq!(save(maps(0).to_bytes()), None);
    assert_eq!(place(), first);
    let kept = std::fs::read_dir(cache.path().join("baked")).unwrap().map(|file| file.unwrap().path());
    let kept: Vec<_> = kept.filter(|path| path.extension().is_some_and(|kind| kind != "lock")).collect();
    assert!(kept.len() == 1 && kept[0].extension().unwrap() == "functions", "{kept:?}");
}
