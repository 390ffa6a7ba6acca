//! The JSON API as programs see it, and every error of it, in the real guest.

use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use edgedoom::Instance;
use http::{Request, Response};
use serde_json::{Value, json};
use wire::{Limits, binary};

use crate::support::{freedoom1, freedoom2};

fn post(instance: &mut Instance, media_type: &str, body: impl AsRef<[u8]>) -> Response<Vec<u8>> {
    instance.call(&Request::post("/v1/step").header("content-type", media_type).body(body).unwrap()).unwrap()
}

#[track_caller]
fn step(instance: &mut Instance, request: Value) -> Value {
    let response = post(instance, "application/json", request.to_string());
    assert_eq!(response.status(), 200, "{}", String::from_utf8_lossy(response.body()));
    assert_eq!(response.headers()["content-type"], "application/json");
    assert_eq!(response.headers()["cache-control"], "no-store");
    serde_json::from_slice(response.body()).unwrap()
}

fn bytes(base64: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(base64.as_str().unwrap()).unwrap()
}

fn walk() -> Value {
    json!({
        "new": {"map": "E1M1", "skill": 3, "players": 1, "mode": "coop", "nomonsters": false, "fast": false,
                "respawn": false, "seed": 0, "record": false},
        "tics": [{"events": [{"down": "forward"}, {"mouse": [12, 0]}]}, {"repeat": 34}, {"cmds": [[50, 0, -512, 1]]}],
        "view": 0,
        "frame": "indexed",
    })
}

#[test]
fn a_step_gives_the_state_the_game_and_the_frame() {
    let instance = &mut freedoom1().instance().unwrap();
    let reply = step(instance, walk());
    assert_eq!(
        [&reply["tic"], &reply["phase"], &reply["map"]],
        [&json!(36), &json!("level"), &json!("E1M1")]
    );
    assert_eq!(reply["players"].as_array().unwrap().len(), 1);
    assert_eq!(reply["players"][0]["health"], 100);
    assert_eq!(reply["players"][0]["weapons"], json!(["fist", "pistol"]));
    assert_eq!([&reply["frame"]["width"], &reply["frame"]["height"]], [320, 200]);
    assert_eq!(
        [&reply["frame"]["pixels"], &reply["frame"]["palette"]].map(|it| bytes(it).len()),
        [64_000, 768]
    );
    let cmds = reply["cmds"].as_array().unwrap();
    assert_eq!(cmds.len(), 36);
    assert_eq!(
        json!([cmds[0], cmds[34], cmds[35]]),
        json!([[[25, 0, -96, 0]], [[25, 0, 0, 0]], [[50, 0, -512, 1]]])
    );

    let shot = step(instance, json!({"state": reply["state"], "tics": [{"repeat": 10}], "frame": "none"}));
    assert_eq!(shot["players"][0]["ammo"]["bullets"], 49);
    assert!(
        shot["sounds"]
            .as_array()
            .unwrap()
            .iter()
            .any(|sound| sound["name"] == "pistol" && sound["tic"] == 40)
    );
    assert_eq!(shot.get("frame"), None);

    // The commands that a reply lists are a request's.
    let tics: Vec<_> = cmds.iter().map(|cmds| json!({ "cmds": cmds })).collect();
    let again = step(instance, json!({"new": {"map": "E1M1"}, "tics": tics}));
    assert_eq!(again["world_hash"], reply["world_hash"]);
}

#[test]
fn defaults_no_tics_and_state_at() {
    let instance = &mut freedoom1().instance().unwrap();
    let title = step(instance, json!({"new": {}}));
    assert_eq!(json!([title["tic"], title["phase"], title["map"]]), json!([0, "title", null]));

    let reply = step(instance, walk());
    let same = step(instance, json!({"state": reply["state"]}));
    assert!(same["state"] == reply["state"] && same["frame"] == reply["frame"]);

    let mut request = walk();
    request["state_at"] = json!(20);
    let rollback = step(instance, request);
    let mut request = walk();
    request["tics"] = json!([request["tics"][0], {"repeat": 19}]);
    let twenty = step(instance, request);
    assert!(rollback["state"] == twenty["state"] && rollback["world_hash"] == twenty["world_hash"]);
    assert!(rollback["frame"] == reply["frame"] && rollback["frame"] != twenty["frame"]);
}

#[test]
fn players_and_commands_are_listed_by_seat() {
    let instance = &mut freedoom1().instance().unwrap();
    let tics = json!([
        {"join": [2]},
        {"repeat": 3},
        {"cmds": [[1, 2, 3, 0], null, null], "events": [{"down": "back", "player": 2}]},
    ]);
    let reply = step(instance, json!({"new": {"map": "E1M1", "netgame": true}, "tics": tics, "view": 2}));
    let taken: Vec<_> = reply["players"].as_array().unwrap().iter().map(Value::is_object).collect();
    assert_eq!(taken, [true, false, true]);
    assert_eq!(reply["cmds"][4], json!([[1, 2, 3, 0], null, [-25, 0, 0, 0]]));
}

#[test]
fn every_format_and_encoding_carries_the_same_game_and_picture() {
    let instance = &mut freedoom1().instance().unwrap();
    let indexed = step(instance, walk());
    let expected = (bytes(&indexed["frame"]["pixels"]), bytes(&indexed["frame"]["palette"]));
    for encoding in ["indexed", "png", "coded", "none"] {
        let mut request = walk();
        request["frame"] = json!(encoding);
        request["observe"] = json!(["things", "depth", "labels", "lines", "world"]);
        let text = request.to_string();
        let reply =
            crate::json_client::decode_reply(post(instance, "Application/JSON; charset=utf-8", &text).body());
        let request = wire::json::decode_request(text.as_bytes(), &Limits::default()).unwrap();
        assert!(instance.step(&request).unwrap() == reply, "{encoding}");
        assert_eq!(indexed["state"], BASE64_URL_SAFE_NO_PAD.encode(&reply.outcome.state));
        let picture = match reply.frame {
            None => continue,
            Some(wire::Frame::Indexed { pixels, palette, .. }) => (pixels, palette.to_vec()),
            Some(wire::Frame::Coded(bytes)) => {
                let mut decoder = frame_codec::Decoder::default();
                let picture = decoder.decode(&bytes).unwrap();
                (picture.pixels.to_vec(), picture.palette.to_vec())
            }
            Some(other @ (wire::Frame::Jpeg(_) | wire::Frame::Layered(_))) => {
                panic!("{other:?} for {encoding}")
            }
            Some(wire::Frame::Png(bytes)) => {
                let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
                let mut pixels = vec![0; 64_000];
                reader.next_frame(&mut pixels).unwrap();
                (pixels, reader.info().palette.as_deref().unwrap().to_vec())
            }
        };
        assert!(picture == expected, "{encoding}");
    }
}

#[test]
fn each_refusal_names_its_cause_and_the_next_request_is_served_as_usual() {
    let instance = &mut freedoom1().instance().unwrap();
    let usual = step(instance, walk());
    let state = BASE64_URL_SAFE_NO_PAD.decode(usual["state"].as_str().unwrap()).unwrap();
    let from = |state: &[u8]| json!({"state": BASE64_URL_SAFE_NO_PAD.encode(state), "tics": [{}]});
    let mut altered = state.clone();
    altered[state.len() / 2] ^= 1;
    let foreign = step(&mut freedoom2().instance().unwrap(), json!({"new": {"map": "MAP01"}}));
    let Limits { tics, events, body_bytes, .. } = Limits::default();
    let text = "x".repeat(events as usize);

    let mut check = |status: u16, cause: &str, media_type: &str, body: &[u8]| {
        let response = post(instance, media_type, body);
        let problem: Value = serde_json::from_slice(response.body()).unwrap();
        assert!(response.status() == status && problem["status"] == status, "{cause}: {problem}");
        assert!(problem["detail"].as_str().unwrap().contains(cause), "{cause}: {problem}");
        assert!(response.body().len() < 2000);
        assert_eq!(response.headers()["content-type"], "application/problem+json");
        assert!(step(instance, walk()) == usual, "after {problem}");
    };
    for (status, cause, request) in [
        (400, "state", from(&state[..state.len() - 1])),
        (400, "state", from(&state[..3])),
        (400, "state", from(&[])),
        (400, "state", from(&altered)),
        (409, "game data", json!({"state": foreign["state"]})),
        (400, "E9M9", json!({"new": {"map": "E9M9"}})),
        (400, "MAP01", json!({"new": {"map": "MAP01"}})),
        (400, "map", json!({"new": {"map": "M".repeat(100_000)}})),
        (400, "skill", json!({"new": {"map": "E1M1", "skill": 6}})),
        (400, "player", json!({"new": {"map": "E1M1", "players": 5}})),
        (400, "view", json!({"new": {"map": "E1M1"}, "view": 4})),
        (400, "state_at", json!({"new": {}, "tics": [{}], "state_at": 2})),
        (413, "tics", json!({"new": {}, "tics": [{"repeat": tics}, {}]})),
        (413, "events", json!({"new": {}, "tics": [{"events": [{"text": text}]}]})),
        (413, "body", from(&vec![0; body_bytes as usize])),
    ] {
        let text = request.to_string();
        check(status, cause, "application/json", text.as_bytes());
        let no_limits =
            Limits { tics: u32::MAX, events: u32::MAX, body_bytes: u32::MAX, ..Limits::default() };
        let request = wire::json::decode_request(text.as_bytes(), &no_limits).unwrap();
        check(status, cause, binary::MEDIA_TYPE, &binary::encode_request(&request));
    }
    check(400, "not JSON", "application/json", b"{\"new\":");
    check(400, "Content-Type: application/json", "application/x-www-form-urlencoded", b"{\"new\":{}}");
    check(400, "cut short", binary::MEDIA_TYPE, b"EDQ\x01\x02\x09state");
    check(409, "newer", binary::MEDIA_TYPE, b"EDQ\x02");
    assert_eq!(step(instance, json!({"new": {}, "tics": [{"repeat": tics}]}))["tic"], tics);
}

#[test]
fn a_usual_step_does_not_grow_a_fresh_instance() {
    for encoding in ["indexed", "coded"] {
        let instance = &mut freedoom1().instance().unwrap();
        let at_first = instance.memory_bytes();
        step(instance, json!({"new": {"map": "E1M1"}, "tics": [{"repeat": 10}], "frame": encoding}));
        assert_eq!(instance.memory_bytes(), at_first);
    }
}

#[test]
fn profiling_times_each_stage_and_leaves_the_body_alone() {
    let instance = &mut freedoom1().instance().unwrap();
    let mut call = |target| {
        let request =
            Request::post(target).header("content-type", "application/json").body(walk().to_string());
        let response = instance.call(&request.unwrap()).unwrap();
        let timings = response.headers()["server-timing"].to_str().unwrap().split(", ");
        let timings = timings.map(|timing| timing.split_once(";dur=").unwrap());
        let (names, times): (Vec<_>, Vec<f64>) =
            timings.map(|(name, ms)| (name.to_owned(), ms.parse::<f64>().unwrap())).unzip();
        (names, times, response.into_body())
    };
    let (plain, (names, times, body)) = (call("/v1/step"), call("/v1/step?profile"));
    assert_eq!(plain.0, ["step"]);
    assert_eq!(names, ["step", "decode", "restore", "tic", "save", "draw", "encode"]);
    assert!(
        times.iter().all(|&ms| ms > 0.0) && times[1..].iter().sum::<f64>() <= times[0] + 1e-5,
        "{times:?}"
    );
    assert!(body == plain.2);
}
