//! The rules that turn events into commands. The page's copy of them is tested on the same cases.

use model::NewGame;
use serde_json::{Value, json};
use wire::Limits;
use wire::json::{decode_request, encode_reply};

use super::{Play, on};
use crate::support::freedoom2;

#[test]
fn the_engine_builds_the_commands_of_every_shared_case() {
    let fixture: Value = serde_json::from_str(include_str!("../../fixtures/commands.json")).unwrap();
    let cases = fixture["cases"].as_object().unwrap();
    assert!(!cases.is_empty());
    for (rule, rows) in cases {
        let mut play = Play::new(freedoom2(), NewGame { nomonsters: true, ..on("MAP01") });
        for row in rows.as_array().unwrap() {
            let request =
                json!({ "new": {}, "tics": [{ "events": row["events"], "repeat": row["repeat"] }] });
            let tic = decode_request(request.to_string().as_bytes(), &Limits::default())
                .unwrap()
                .step
                .tics
                .remove(0);
            let expected = json!(vec![[&row["cmd"]]; tic.repeat as usize]);
            let reply: Value = serde_json::from_slice(&encode_reply(&play.tic(tic).reply)).unwrap();
            assert_eq!(reply["cmds"], expected, "{rule}: {row}");
            for (field, value) in row["then"].as_object().into_iter().flatten() {
                assert_eq!(&reply["players"][0][field], value, "{rule}: {row}");
            }
        }
    }
}
