//! Both formats of a request to `/v1/step`.

use model::Error;
use wire::{Limits, Request, binary, json};

const LIMITS: Limits = Limits { tics: 300, events: 64, body_bytes: 1 << 20, pixels: 1 << 17, work: u32::MAX };

const SEEDS: [&str; 5] = [
    r#"{"new": {}}"#,
    r#"{"new": {"map": "E1M1", "skill": 4, "players": 2, "mode": "altdeath", "nomonsters": true, "fast": true,
        "respawn": true, "seed": 7, "record": true, "netgame": false, "frag_limit": 300, "time_limit": 9},
        "tics": [{}, {"repeat": 200}, {"cmds": [[50, -24, -512, 1], null, [0, 0, 0, 0]], "join": [2], "leave": [1]}],
        "frame": "png"}"#,
    r#"{"new": {"map": "MAP01", "players": 2, "starts": [null, {"x": -192, "y": 300, "angle": 45}],
        "spawn": [{"type": "imp", "x": 64, "y": -64}, {"type": "medikit", "x": 0, "y": 1, "angle": -90}]}}"#,
    r#"{"state": "AQIDBAUGBwg", "tics": [{"events": [{"down": "forward"}, {"up": "gamma", "player": 3},
        {"mouse": [-300, 12]}, {"stick": [100, -7]}, {"text": "idd\u00e9"}, {"slot": [5, "E1M2"]}]}]}"#,
    r#"{"state": "AQ", "state_at": 1, "view": 2, "frame": "coded", "held": [1, 4000000000],
        "observe": ["things", "depth", "labels", "lines", "world"]}"#,
];

pub fn binary(input: &[u8]) -> bool {
    check(binary::decode_request(input, &LIMITS))
}

pub fn json(input: &[u8]) -> bool {
    check(json::decode_request(input, &LIMITS))
}

/// What one format accepts is within the limits, and both formats carry it unchanged.
fn check(decoded: Result<Request, Error>) -> bool {
    let Ok(request) = &decoded else { return false };
    let tics = &request.step.tics;
    assert!(tics.iter().map(|tic| u64::from(tic.repeat)).sum::<u64>() <= LIMITS.tics.into());
    assert!(tics.iter().map(|tic| tic.events.len()).sum::<usize>() <= LIMITS.events as usize);
    assert_eq!(binary::decode_request(&binary::encode_request(request), &LIMITS), decoded);
    assert_eq!(json::decode_request(&crate::json_client::encode_request(request), &LIMITS), decoded);
    true
}

pub fn binary_seeds() -> Vec<Vec<u8>> {
    let convert =
        |text: &str| binary::encode_request(&json::decode_request(text.as_bytes(), &LIMITS).unwrap());
    SEEDS.map(convert).into()
}

pub fn json_seeds() -> Vec<Vec<u8>> {
    SEEDS.map(Vec::from).into()
}
