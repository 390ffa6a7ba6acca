//! Who is asking: origins, each address's share, and proxies.

use std::net::TcpStream;

use super::{Raw, WALK, assert_problem};
use crate::support::{Server, eventually};

const SOCKET: &str = "upgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-version: 13\r\n\
                      sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// A connection from 127.0.0.`host`.
fn from(server: &Server, host: u8) -> Raw {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let stream: TcpStream = runtime.block_on(async {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, host], 0).into()).unwrap();
        socket.connect(server.address().parse().unwrap()).await.unwrap().into_std().unwrap()
    });
    stream.set_nonblocking(false).unwrap();
    Raw::over(stream)
}

/// Each of the `headers` ends its line.
fn ask(raw: &mut Raw, request: &str, headers: &str) -> http::Response<Vec<u8>> {
    raw.send(format!("{request} HTTP/1.1\r\nhost: doom.example\r\n{headers}\r\n")).response()
}

fn refusals(server: &Server, cause: &str) -> f64 {
    assert!(server.log().lines().any(|line| line.contains("refused") && line.contains(cause)), "{cause}");
    server.metric(&format!(r#"edgedoom_refusals_total{{cause="{cause}"}}"#))
}

#[test]
fn cors_rules_every_route() {
    let server = Server::start(&["--cors", "https://friend.example"]);
    for (request, headers, usual, foreign) in [
        ("GET /v1/rooms", "", 200, 403),
        ("POST /v1/rooms", "", 201, 403),
        ("OPTIONS /v1/rooms/match", "", 200, 403),
        ("GET /v1/rooms/0000000000000000", SOCKET, 101, 403),
        ("GET /v1/steps", SOCKET, 101, 403),
        ("GET /v1/webtransport", "", 200, 200),
        ("GET /iwad.wad", "", 406, 406),
        ("GET /healthz", "", 200, 200),
        ("GET /v1/info", "", 200, 200),
    ] {
        for (origin, status, is_shared) in [
            ("https://friend.example", usual, true),
            ("https://doom.example", usual, false),
            ("https://friend.example.org", foreign, false),
            ("null", foreign, false),
        ] {
            let response = ask(&mut Raw::open(&server), request, &format!("{headers}origin: {origin}\r\n"));
            let readers = Vec::from_iter(response.headers().get_all("access-control-allow-origin"));
            assert_eq!(response.status(), status, "{request} from {origin}");
            assert_eq!(readers, Vec::from_iter(is_shared.then_some(origin)), "{request} from {origin}");
        }
    }
    assert_eq!(server.metric("edgedoom_rooms"), 2.0);
}

#[test]
fn an_address_gets_a_classroom_s_connections_and_leaves_some_for_others() {
    let server = Server::start(&["--max-connections", "640", "--client-timeout", "600000"]);
    let served = |host| {
        Some(from(&server, host))
            .and_then(|mut it| (ask(&mut it, "GET /v1/rooms", "").status() == 200).then_some(it))
    };
    let mut classroom = Vec::from_iter(std::iter::from_fn(|| served(2)));
    assert_eq!(classroom.len(), 40 * 8);
    assert_problem(&from(&server, 2).step(WALK).response(), 503, "its share of 320 connections");
    assert_eq!(refusals(&server, "address_connections"), 2.0);
    assert!(served(3).is_some());
    classroom.pop();
    eventually("the place was free again", || served(2).is_some());
}

#[test]
fn an_address_gets_a_share_of_the_rooms_and_only_a_trusted_proxy_can_name_it() {
    let server = Server::start(&["--max-rooms", "8", "--trusted-proxy", "127.0.0.8/29"]);
    let create = |host, hops: &str| {
        ask(&mut from(&server, host), "POST /v1/rooms", &format!("x-forwarded-for: {hops}\r\n"))
            .status()
            .as_u16()
    };
    assert_eq!([1, 2, 3, 4, 5].map(|it| create(2, &format!("192.0.2.{it}"))), [201, 201, 201, 201, 429]);
    // The last hop that is no proxy counts, whatever it wrote before itself.
    for hops in ["127.0.0.2", "192.0.2.1, 127.0.0.2:4711, 127.0.0.10", "nonsense,::ffff:127.0.0.2"] {
        assert_eq!(create(9, hops), 429, "{hops}");
    }
    assert_eq!(refusals(&server, "address_rooms"), 4.0);
    assert_eq!([1, 2, 3, 4, 5].map(|it| create(9, &format!("192.0.2.{it}"))), [201, 201, 201, 201, 503]);
    assert_eq!(refusals(&server, "rooms"), 1.0);
}

#[test]
fn sockets_through_a_proxy_count_against_those_behind_it() {
    let flags = "--trusted-proxy 127.0.0.1 --max-connections-per-address 2 --client-timeout 600000";
    let server = Server::start(&Vec::from_iter(flags.split(' ')));
    let open = |client: &str| {
        let mut raw = Raw::open(&server);
        let response = ask(&mut raw, "GET /v1/steps", &format!("{SOCKET}x-forwarded-for: {client}\r\n"));
        (response.status().as_u16(), raw)
    };
    let sockets = ["2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.1"].map(open);
    assert_eq!(sockets.each_ref().map(|socket| socket.0), [101, 101, 503, 101]);
    drop(sockets);
    eventually("the places were free again", || open("2001:db8::3").0 == 101);
}
