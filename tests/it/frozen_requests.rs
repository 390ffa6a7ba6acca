//! Binary requests and replies that a release has made. Each must mean the same in every later release.
//!
//! The requests in `tests/fixtures` are never made again. To add a pair, write its request as
//! `NAME.json` and run the second test with `EDGEDOOM_ADD_FIXTURES=1`.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use http::Request;
use model::{Image, Outcome};
use wire::{Frame, Limits, binary, json};

use crate::fixtures;
use crate::support::freedoom1;

fn requests(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder.join("requests")).unwrap().map(|entry| entry.unwrap().path());
    let requests: Vec<_> = files.filter(|path| path.extension().unwrap() == "json").collect();
    assert!(requests.len() >= 5, "a released request has gone missing");
    requests
}

fn answer(request: &[u8]) -> Vec<u8> {
    freedoom1()
        .instance()
        .unwrap()
        .call(&Request::post("/v1/step").body(request).unwrap())
        .unwrap()
        .into_body()
}

/// A picture's width, and the red, green and blue of each pixel.
type Colours = (u32, Vec<u8>);

/// A reply without what a later release may write differently: the state's format and the frame's packing.
fn meaning(reply: &[u8]) -> (Outcome, Option<Colours>) {
    let reply = binary::decode_reply(reply).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(reply)));
    let colours = |image: Image| {
        let pixels =
            image.pixels.iter().flat_map(|&index| image.palette.as_chunks::<3>().0[usize::from(index)]);
        (image.size.width, pixels.collect())
    };
    let picture = reply.frame.map(|frame| match frame {
        Frame::Coded(bytes) => colours(frame_codec::Decoder::default().decode(&bytes).unwrap()),
        Frame::Png(bytes) => decode_png(&bytes),
        indexed => colours(indexed.image().unwrap()),
    });
    (Outcome { state: Vec::new(), world_hash: 0, ..reply.outcome }, picture)
}

fn decode_png(bytes: &[u8]) -> Colours {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width, pixels)
}

fn meant(path: &Path) -> wire::Request {
    json::decode_request(&fs::read(path).unwrap(), &Limits::default()).unwrap()
}

#[test]
fn every_released_request_is_read_as_it_was() {
    for path in fixtures::of_every_build().flat_map(|folder| requests(&folder)) {
        let request = fs::read(path.with_extension("request")).unwrap();
        assert_eq!(binary::decode_request(&request, &Limits::default()), Ok(meant(&path)), "{path:?}");
    }
}

#[test]
fn every_released_request_plays_to_its_recorded_reply() {
    for path in requests(&fixtures::of_installed("freedoom1.wad")) {
        let [request, reply] = ["request", "reply"].map(|ending| path.with_extension(ending));
        if !request.exists() && std::env::var_os("EDGEDOOM_ADD_FIXTURES").is_some() {
            let bytes = binary::encode_request(&meant(&path));
            fs::write(&reply, answer(&bytes)).unwrap();
            fs::write(&request, bytes).unwrap();
        }
        let recorded = meaning(&fs::read(reply).unwrap());
        let now = meaning(&answer(&fs::read(request).unwrap()));
        assert_eq!(now.0, recorded.0, "{path:?}");
        assert!(now.1 == recorded.1, "{path:?}: the frame differs");
    }
}
