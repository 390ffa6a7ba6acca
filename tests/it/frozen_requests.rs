//! Binary requests and replies that a release has made. Each must mean the same in every later release.
//!
//! The files in `tests/fixtures/requests` are never made again. To add a pair, write its request as
//! `NAME.json` and run this with `EDGEDOOM_ADD_FIXTURES=1`.

use std::fs;
use std::path::PathBuf;

use edgedoom::http::Request;
use model::{Observation, Outcome};
use wire::{Frame, Limits, binary, json};

use crate::support::{freedoom1, iwad};

fn fixtures() -> Vec<PathBuf> {
    let files = fs::read_dir("tests/fixtures/requests").unwrap().map(|entry| entry.unwrap().path());
    let fixtures: Vec<_> = files.filter(|path| path.extension().unwrap() == "json").collect();
    assert!(fixtures.len() >= 5, "a released request has gone missing");
    fixtures
}

fn answer(request: &[u8]) -> Vec<u8> {
    freedoom1()
        .instance()
        .unwrap()
        .call(&Request::post("/v1/step").body(request).unwrap())
        .unwrap()
        .into_body()
}

/// A reply without what a later release may write differently: the state's format and the frame's packing.
fn meaning(reply: &[u8]) -> (Outcome, Vec<u8>) {
    let reply = binary::decode_reply(reply).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(reply)));
    let pixels = match &reply.frame {
        Some(Frame::Coded(bytes)) => frame_codec::Decoder::default().decode(bytes).unwrap().pixels.to_vec(),
        Some(Frame::Indexed { pixels, .. }) => pixels.to_vec(),
        Some(Frame::Png(bytes)) => bytes[..24].to_vec(),
        None => Vec::new(),
    };
    let observation = Observation { things: reply.outcome.observation.things, ..Observation::default() };
    (Outcome { state: Vec::new(), world_hash: 0, observation, ..reply.outcome }, pixels)
}

#[test]
fn every_released_request_is_read_as_it_was_and_plays_to_its_recorded_reply() {
    // The replies are of Freedoom 0.12.1.
    let plays = fs::metadata(iwad("freedoom1.wad")).unwrap().len() == 27_284_992;
    for path in fixtures() {
        let meant = json::decode_request(&fs::read(&path).unwrap(), &Limits::default()).unwrap();
        let [request, reply] = ["request", "reply"].map(|ending| path.with_extension(ending));
        if plays && !request.exists() && std::env::var_os("EDGEDOOM_ADD_FIXTURES").is_some() {
            fs::write(&request, binary::encode_request(&meant)).unwrap();
            fs::write(&reply, answer(&binary::encode_request(&meant))).unwrap();
        }
        let request = fs::read(request).unwrap();
        assert_eq!(binary::decode_request(&request, &Limits::default()), Ok(meant), "{path:?}");
        let recorded = meaning(&fs::read(reply).unwrap());
        if plays {
            let now = meaning(&answer(&request));
            assert_eq!(now.0, recorded.0, "{path:?}");
            assert!(now.1 == recorded.1, "{path:?}: the frame differs");
        } else {
            println!("{path:?} was read but not played: it is for Freedoom 0.12.1");
        }
    }
}
