//! `GET /v1/frame`, in the real guest. hosts.test.js asks each host for it.

use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use edgedoom::Instance;
use http::{Request, Response};
use serde_json::{Value, json};

use crate::support::{Server, freedoom1, freedoom2};

fn get(instance: &mut Instance, query: &str, held: &str) -> Response<Vec<u8>> {
    let request = Request::get(format!("/v1/frame?{query}")).header("accept-encoding", "gzip");
    instance.call(&request.header("if-none-match", held).body([]).unwrap()).unwrap()
}

/// The state and the PNG that a step gives.
fn step(instance: &mut Instance, mut request: Value) -> (String, Vec<u8>) {
    request["frame"] = "png".into();
    let request =
        Request::post("/v1/step").header("content-type", "application/json").body(request.to_string());
    let reply: Value = serde_json::from_slice(instance.call(&request.unwrap()).unwrap().body()).unwrap();
    let png = BASE64_STANDARD.decode(reply["frame"]["png"].as_str().unwrap()).unwrap();
    (reply["state"].as_str().unwrap().into(), png)
}

#[test]
fn it_is_the_picture_that_a_step_gives() {
    let instance = &mut freedoom1().instance().unwrap();
    let walk = json!([{"events": [{"down": "forward"}], "repeat": 30}]);
    let (state, _) = step(instance, json!({"new": {"map": "E1M1", "players": 2}, "tics": walk}));
    let luggage =
        [BASE64_URL_SAFE_NO_PAD.decode(&state).unwrap(), b"mine\x04\0\0\0\0luggage".into()].concat();
    let wide = json!({"width": 427, "height": 240, "aspect": [16, 9], "hud": false});
    let shapes = ["16,9", "16%2C9", "16:9", "[16,9]", "16&aspect=9"];
    let shaped = shapes.map(|aspect| {
        (
            format!("width=427&height=240&aspect={aspect}&hud=false&state={state}"),
            json!({"state": state, "screen": wide}),
        )
    });
    let others = [
        ("map=e1m2".into(), json!({"new": {"map": "E1M2"}})),
        (format!("state={state}&seat=1&needs=Freedoom%3A+Phase+1"), json!({"state": state, "view": 1})),
        (format!("state={}", BASE64_URL_SAFE_NO_PAD.encode(luggage)), json!({"state": state})),
    ];
    for (query, request) in shaped.into_iter().chain(others) {
        let response = get(instance, &query, "");
        assert_eq!(response.headers()["content-type"], "image/png", "{query}");
        assert!(*response.body() == step(instance, request).1, "{query}");
    }
}

#[test]
fn a_cache_keeps_it_for_as_long_as_it_is_true() {
    let instance = &mut freedoom1().instance().unwrap();
    let first = get(instance, "map=E1M1", "");
    let tag = first.headers()["etag"].to_str().unwrap();
    assert_eq!(first.headers()["cache-control"], "no-cache");
    assert_eq!(
        [get(instance, "map=E1M1", tag).status(), get(instance, "map=E1M1&hud=0", tag).status()],
        [304, 200]
    );

    let files = crate::game_data::Files::new();
    let other = wad::builder::Wad::new().map("E1M1", &wad::builder::Plan::new(&["a"]).thing(1, (0, 0), 0));
    let data = edgedoom::Data::default().file(files.put("other.wad", other.to_bytes()));
    assert_eq!(
        get(&mut crate::game_data::bake(&data, &["E1M1"]).instance().unwrap(), "map=E1M1", tag).status(),
        200
    );

    let query = format!("state={}", step(instance, json!({"new": {"map": "E1M1"}})).0);
    assert_eq!(get(instance, &query, "").headers()["cache-control"], "public, max-age=86400");
    assert_eq!(get(&mut freedoom2().instance().unwrap(), &query, "").status(), 409);
}

#[test]
fn a_bad_address_is_told_why_and_is_not_kept() {
    let instance = &mut freedoom1().instance().unwrap();
    for (query, status, cause) in [
        ("", 400, "neither `state` nor `map`"),
        ("map=E1M1&state=AAAA", 400, "one `state` or one `map`"),
        ("map=", 400, "unknown map"),
        ("map=MAP01", 400, "this game has E1M1"),
        ("state=AAAA", 400, "state"),
        ("state=a*b", 400, "base64url"),
        ("map=E1M1&with=640", 400, "no parameter \"with\""),
        ("map=E1M1&width=-1", 400, "width: \"-1\""),
        ("map=E1M1&width=8", 400, "the smallest is 64 by 40"),
        ("map=E1M1&aspect=16", 400, "two numbers"),
        ("map=E1M1&hud=maybe", 400, "true or false"),
        ("map=E1M1&seat=2", 400, "only seat 0"),
        ("map=E1M1&width=4000&height=4000", 413, "limit of 2304000 pixels"),
        (&format!("state={}", "A".repeat(30_000)), 414, "the limit is 30000"),
    ] {
        let response = get(instance, query, "*");
        let problem: Value = serde_json::from_slice(response.body()).unwrap();
        assert!(
            response.status() == status && problem["detail"].as_str().unwrap().contains(cause),
            "{problem}"
        );
        assert_eq!(response.headers()["cache-control"], "no-store");
    }
}

#[test]
fn the_runner_holds_it_to_a_step_s_limits() {
    let server = Server::start(&["--deadline", "1", "--base", "/doom"]);
    let slow = server.get("/v1/frame?map=E4M7&width=1920&height=1200");
    assert_eq!(slow.status(), 413);
    assert_eq!(server.metric(r#"edgedoom_refusals_total{cause="deadline"}"#), 1.0);
    assert_eq!(server.get(&format!("/v1/frame?state={}", "A".repeat(30_000))).status(), 414);
}
