//! A mapper's link: what the page is called, its preview, and the ZIP. mapper.test.js has the rest, in a browser.

use std::fs;

use http::Request;
use serde_json::{Value, json};
use wad::builder::{Plan, Wad};

use crate::game_data::Files;
use crate::support::{Server, edgedoom, output, refusal};

fn moo(files: &Files) -> String {
    let wad = Wad::new().map("MAP05", &Plan::new(&["a"]).thing(1, (0, 0), 0));
    let wad = wad.lump("UMAPINFO", r#"map MAP05 { levelname = "Moo" author = "A cow" }"#);
    files.put("moo.wad", wad.to_bytes()).to_str().unwrap().into()
}

fn meta<'a>(page: &'a str, property: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("property=\"og:{property}\" content=\"")).unwrap();
    rest.split('"').next().unwrap()
}

#[test]
fn the_runner_names_the_page_and_finds_the_preview_s_address_in_the_request() {
    let files = Files::new();
    let server = Server::start(&["--file", &moo(&files), "--base", "/doom", "--max-pixels", "300000"]);
    let json = |response: http::Response<Vec<u8>>| serde_json::from_slice::<Value>(response.body()).unwrap();
    let info = json(server.get("/v1/info"));
    assert_eq!(json!([info["title"], info["author"], info["start_map"]]), json!(["Moo", "A cow", "MAP05"]));
    assert_eq!(json(server.post("/v1/rooms", "application/json", ""))["map"], "MAP05");
    assert_eq!(json(server.get("/manifest.webmanifest"))["name"], "Moo");

    let page = String::from_utf8(server.get("/").into_body()).unwrap();
    assert!(page.contains("<title>Moo · edgedoom</title>") && meta(&page, "description").contains("A cow"));
    let picture = meta(&page, "image").replace("&amp;", "&");
    let picture = server.get(picture.strip_prefix(&server.url).unwrap()).into_body();
    assert_eq!(
        png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap().info().size(),
        (640, 336)
    );

    let behind = |host: &str| {
        let request = Request::get(format!("{}/", server.url)).header("x-forwarded-proto", "https");
        let page = String::from_utf8(server.send(request.header("host", host).body(()).unwrap()).into_body());
        meta(&page.unwrap(), "image").split('?').next().unwrap().to_owned()
    };
    assert_eq!(behind("moo.example"), "https://moo.example/doom/v1/frame");
    assert_eq!(behind("moo.example\"><b>"), "v1/frame");
}

#[test]
fn a_zip_replaces_only_an_earlier_one() {
    let files = Files::new();
    let (wad, own) = (moo(&files), files.put("own.zip", wad::builder::zip(&[("notes.txt", b"mine")], true)));
    let pack = |out: &std::path::Path, flags: &[&str]| {
        let mut command = edgedoom();
        command.args(["pack", "--file", &wad, "--maps", "MAP05", "--out"]).arg(out).args(flags);
        command
    };
    let before = fs::read(&own).unwrap();
    assert!(refusal(&mut pack(&own, &[])).contains("own.zip is in the way"));
    assert_eq!(fs::read(&own).unwrap(), before);

    let new = own.with_file_name("new.ZIP");
    let long = "é".repeat(101);
    for (flags, cause) in [
        (["--host", "fastly"], "a ZIP holds plain files"),
        (["--start-map", "MAP01"], "the maps are MAP05"),
        (["--title", &long], "101 characters, and the limit is 100"),
        (["--title", " "], "it is empty"),
        (["--author", "a\nb"], "one line"),
        (["--url", "moo.example"], "a scheme and a host"),
    ] {
        assert!(refusal(&mut pack(&new, &flags)).contains(cause), "{flags:?}");
    }
    assert!(refusal(&mut pack(&own.with_file_name("site"), &[])).contains("needs --host"));
    assert!(!new.exists());

    assert!(output(&mut pack(&new, &[])).contains("Moo, by A cow; a new game begins on MAP05"));
    let first = fs::read(&new).unwrap();
    output(&mut pack(&new, &[]));
    assert!(fs::read(&new).unwrap() == first, "the same input packs to other bytes");
}
