//! The names that programs rely on: flags, routes, and the fields of JSON replies with their types.
//!
//! `tests/fixtures/names.txt` lists those of every release, and only grows. `EDGEDOOM_ADD_FIXTURES=1` adds
//! the new ones.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use wad::builder::{Plan, Wad};

use crate::game_data::Files;
use crate::support::{Server, edgedoom, output};

const FILE: &str = "tests/fixtures/names.txt";

fn flags() -> Vec<String> {
    let of = |command| {
        let help = output(edgedoom().args([command, "--help"]));
        let flags = help.lines().filter_map(|line| line.trim_start().strip_prefix("--")?.split(' ').next());
        Vec::from_iter(flags.map(|flag| format!("edgedoom {command} --{flag}")))
    };
    ["serve", "pack", "probe", "replay", "export", "inspect"].into_iter().flat_map(of).collect()
}

/// A line for each path through `value`, with the type at its end.
fn fields(path: &str, value: &Value, names: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(all) => {
            return all.iter().for_each(|(name, it)| fields(&format!("{path}.{name}"), it, names));
        }
        Value::Array(all) => return all.iter().for_each(|it| fields(&format!("{path}[]"), it, names)),
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    names.insert(format!("{path}: {kind}"));
}

fn current() -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(flags());
    // A map of our own, so that the same things happen on any release of Freedoom.
    let (files, hall) = (Files::new(), Plan::new(&["aaabbb"]).thing(1, (0, 0), 0).thing(3003, (5, 0), 180));
    let pwad = files.put("hall.wad", Wad::new().map("E1M9", &hall).to_bytes());
    let pwad = pwad.to_str().unwrap();
    let server = Server::start(&["--source", "https://example.com/source", "--file", pwad]);
    let mut note = |what: &str, body: &[u8]| {
        let value: Value = serde_json::from_slice(body).unwrap();
        fields(&format!("{what} "), &value, &mut names);
        value
    };
    let post = |path, body: Value| server.post(path, "application/json", body.to_string()).into_body();

    let tics = json!([
        {"events": [{"text": "idkfa"}, {"down": "fire"}], "repeat": 60},
        {"events": [{"down": "save_menu"}, {"down": "confirm"}, {"down": "confirm"}]},
    ]);
    for frame in ["indexed", "png", "coded"] {
        let step = json!({"new": {"map": "E1M9", "record": true}, "tics": tics, "frame": frame,
                          "observe": ["things", "depth", "labels", "lines", "world"]});
        let reply = note("POST /v1/step", &post("/v1/step", step));
        let state = wire::json::decode_state(reply["state"].as_str().unwrap()).unwrap();
        note("POST /v1/inspect", server.post("/v1/inspect", "application/octet-stream", state).body());
    }
    note("an error", &post("/v1/step", json!({"state": "x".repeat(3 << 20)})));
    note("GET /v1/info", server.get("/v1/info").body());
    note("POST /v1/rooms", &post("/v1/rooms", json!({})));
    note("GET /v1/rooms", server.get("/v1/rooms").body());
    note("edgedoom replay --json", output(edgedoom().args(["replay", "DEMO1", "--json"])).as_bytes());
    let probe = output(edgedoom().args(["probe", &server.url, "--tics", "3", "--json", "--file", pwad]));
    note("edgedoom probe --json", probe.as_bytes());
    let many = ["probe", &server.url, "--tics", "3", "--seconds", "1", "--json", "--file", pwad];
    let mut many: Value = serde_json::from_str(&output(edgedoom().args(many))).unwrap();
    // Only a busy machine has any. The tests of `probe` read their fields.
    many["causes"].take();
    note("edgedoom probe --players --json", many.to_string().as_bytes());

    let described: Value = serde_json::from_slice(server.get("/v1/openapi.json").body()).unwrap();
    names.extend(described["paths"].as_object().unwrap().keys().map(|path| format!("route {path}")));
    let metrics = server.metrics("application/openmetrics-text");
    names
        .extend(metrics.lines().filter_map(|line| Some(format!("metric {}", line.strip_prefix("# TYPE ")?))));
    names
}

#[test]
fn no_released_name_has_gone_or_changed_its_type() {
    let (released, mut current) = (fs::read_to_string(FILE).unwrap(), current());
    let gone: Vec<_> = released.lines().filter(|name| !current.contains(*name)).collect();
    assert_eq!(gone, [""; 0], "programs rely on these");
    if std::env::var_os("EDGEDOOM_ADD_FIXTURES").is_some() {
        fs::write(FILE, current.iter().map(|name| format!("{name}\n")).collect::<String>()).unwrap();
    } else {
        current.retain(|name| !released.lines().any(|line| line == name));
        assert!(current.is_empty(), "add these to {FILE} before they are released: {current:#?}");
    }
}
