//! The routes beside the function: the page, lumps and the bundle, with their caching and policies.

use edgedoom::Data;
use http::{Request, Response};
use serde_json::{Value, json};

use crate::support::Server;

fn send(server: &Server, method: &str, path: &str, headers: &[(&str, &str)]) -> Response<Vec<u8>> {
    let request = Request::builder().method(method).uri(format!("{}{path}", server.url));
    server.send(
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value)).body(()).unwrap(),
    )
}

fn info(server: &Server) -> Value {
    serde_json::from_slice(server.get("/v1/info").body()).unwrap()
}

#[test]
fn the_game_s_data_can_be_had_in_lumps_and_pieces() {
    let server = &Server::start(&[]);
    let bundle = Data::default().load().unwrap().bundle;
    let game = wad::Bundle::parse(&bundle).unwrap();
    let info = info(server);
    assert_eq!(info["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(info["game"]["title"], game.title);
    assert_eq!((info["maps"].as_array().unwrap().len(), &info["maps"][0]), (36, &json!("E1M1")));
    assert!(
        info["limits"]["tics"].as_u64() >= Some(256)
            && info["limits"]["body_bytes"].as_u64() <= Some(4 << 20)
    );

    let (lumps, pieces) = (info["assets"]["lumps"].as_str().unwrap(), &info["assets"]["bundle"]);
    for name in ["DSPISTOL", "d_e1m1", "GENMIDI"] {
        let lump = server.get(&format!("{lumps}{name}"));
        assert!(lump.body() == game.lump(name).unwrap(), "{name}");
        assert_eq!(lump.headers()["cache-control"], "public, max-age=31536000, immutable");
    }
    let piece = |number| format!("{}{number}", pieces["url"].as_str().unwrap());
    let count = pieces["pieces"].as_u64().unwrap();
    assert!((0..count).flat_map(|number| server.get(&piece(number)).into_body()).eq(bundle.iter().copied()));
    assert_eq!(pieces["bytes"], bundle.len());

    let stale = "/v1/lumps/0000000000000000/DSPISTOL".into();
    for path in [piece(count), format!("{lumps}DSNONE"), format!("{lumps}DSPISTOL2"), lumps.into(), stale] {
        let refusal = server.get(&path);
        assert!(refusal.status() == 404 && refusal.headers()["cache-control"] == "no-store", "{path}");
    }
}

#[test]
fn the_page_is_revalidated_and_what_it_links_to_is_immutable() {
    let server = &Server::start(&[]);
    let page = server.get("/?map=E1M1");
    assert_eq!(page.headers()["content-type"], "text/html; charset=utf-8");
    assert_eq!(page.headers()["cache-control"], "no-cache");
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("connect-src 'self';") && !policy.contains("unsafe-inline"), "{policy}");
    assert!(policy.ends_with("frame-ancestors 'self'"), "{policy}");

    let html = str::from_utf8(page.body()).unwrap();
    let links: Vec<_> =
        html.split('"').filter(|link| link.starts_with("./app/")).map(|link| &link[1..]).collect();
    assert!(links.iter().any(|link| link.ends_with(".js")), "{html}");
    for link in links {
        assert!(
            server.get(link).headers()["cache-control"].to_str().unwrap().ends_with("immutable"),
            "{link}"
        );
    }

    let tag = page.headers()["etag"].to_str().unwrap();
    for (held, status) in [(tag, 304), (&format!("\"other\", W/{tag}"), 304), ("\"other\"", 200)] {
        assert_eq!(send(server, "GET", "/", &[("if-none-match", held)]).status(), status, "{held}");
    }
    for (accepted, gzip) in [("br, GZIP;q=0.5", true), ("gzip; q=0.0", false), ("br", false)] {
        let response = send(server, "GET", "/", &[("accept-encoding", accepted)]);
        assert_eq!(response.headers().contains_key("content-encoding"), gzip, "{accepted}");
        assert_eq!(response.body() != page.body(), gzip, "{accepted}");
    }

    assert_eq!(server.get("/../Cargo.toml").status(), 404);
    assert_eq!(server.get("/v1/step").headers()["allow"], "POST, OPTIONS");
    assert_eq!(server.post("/", "text/plain", "").status(), 405);
    let stranger = send(server, "GET", "/v1/info", &[("origin", "https://stranger.example")]);
    assert!(!stranger.headers().contains_key("access-control-allow-origin"));
}

#[test]
fn the_deployer_s_settings_reach_the_page_and_the_headers() {
    let flags = "--max-fps 20 --engine page --max-tics 300 --rooms https://rooms.example/ \
                 --max-frame 854x400 --embed https://blog.example \
                 --cors https://a.example,http://b.example:81 --source https://code.example/fork";
    let server = &Server::start(&flags.split_whitespace().collect::<Vec<_>>());
    let info = info(server);
    let expected = json!({
        "max_fps": 20, "frame_pixels": 854 * 400, "engine": "page", "function": "/", "socket": "offered",
        "rooms": "https://rooms.example", "source": "https://code.example/fork", "embed": true, "watch": false,
    });
    assert_eq!(info["settings"], expected);
    assert_eq!(info["limits"]["tics"], 300);
    assert_eq!(
        server.post("/v1/step", "application/json", r#"{"new":{},"tics":[{"repeat":301}]}"#).status(),
        413
    );
    let policy = server.get("/").headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(policy.contains("connect-src 'self' https://rooms.example wss://rooms.example;"), "{policy}");
    assert!(policy.ends_with("frame-ancestors 'self' https://blog.example"), "{policy}");

    for (origin, allowed) in
        [("http://b.example:81", true), ("https://a.example.org", false), ("null", false)]
    {
        // A page must be able to read a refusal too.
        for (method, status) in [("OPTIONS", 204), ("GET", 405)] {
            let response = send(server, method, "/v1/step", &[("origin", origin)]);
            assert!(response.status() == status && response.headers()["vary"] == "origin");
            let granted = response.headers().get("access-control-allow-origin");
            assert_eq!(granted.map(|origin| origin.to_str().unwrap()), allowed.then_some(origin));
        }
    }
}

#[test]
fn under_a_base_every_route_answers_with_it_or_without() {
    let server = &Server::start(&["--base", "games/doom/"]);
    let origin = server.url.strip_suffix("/games/doom").unwrap();
    let get = |path: &str| server.send(Request::get(format!("{origin}{path}")).body(()).unwrap());
    for route in ["/", "/v1/info", "/v1/rooms", "/healthz"] {
        let (with, without) = (get(&format!("/games/doom{route}")), get(route));
        assert!(with.status() == 200 && with.body() == without.body(), "{route}");
    }
    assert_eq!(get("/games/doomed/").status(), 404);
    let request = Request::get(format!("{origin}/games/doom?map=E1M2")).body(()).unwrap();
    let client = crate::support::http_client();
    let moved = client.run(client.configure_request(request).max_redirects(0).build()).unwrap();
    assert_eq!(moved.headers()["location"], "/games/doom/?map=E1M2");
}
