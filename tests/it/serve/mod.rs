//! `edgedoom serve`, as its clients and its operator see it.

mod addresses;
mod cache;
mod fairness;
mod limits;
mod operating;
mod steps;
mod surroundings;
mod tls;
mod watch;
mod webtransport;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use edgedoom::Game;
use http::{Request, Response};
use serde_json::{Value, json};

use crate::support::{Server, edgedoom, freedoom1, freedoom2, refusal};

const JSON: &str = "application/json";
const WALK: &str = r#"{"new": {"map": "E1M1"}, "tics": [{"events": [{"down": "forward"}], "repeat": 20}]}"#;

/// The library's answer.
fn answer(game: &Game, body: &str) -> Vec<u8> {
    let request = Request::post("/v1/step").header("content-type", JSON).body(body).unwrap();
    let response = game.instance().unwrap().call(&request).unwrap();
    assert_eq!(response.status(), 200);
    response.into_body()
}

fn parse(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap()
}

#[track_caller]
fn assert_serves_as_usual(server: &Server) {
    let response = server.post("/v1/step", JSON, WALK);
    assert_eq!(response.status(), 200);
    assert!(*response.body() == answer(freedoom1(), WALK), "the reply differs from the library's");
}

#[track_caller]
fn assert_problem(response: &Response<Vec<u8>>, status: u16, cause: &str) {
    assert_eq!(response.status(), status, "{cause}: {}", String::from_utf8_lossy(response.body()));
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let problem = parse(response.body());
    assert!(problem["detail"].as_str().unwrap().contains(cause), "{problem} does not say \"{cause}\"");
    assert_eq!(response.headers().get("retry-after").is_some(), status == 503);
}

/// A connection that sends exactly what it is told to.
struct Raw(BufReader<TcpStream>);

impl Raw {
    fn open(server: &Server) -> Self {
        Self::over(TcpStream::connect(server.address()).unwrap())
    }

    fn over(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    /// A connection that the server is known to have taken up.
    fn established(server: &Server) -> Self {
        let mut raw = Self::open(server);
        assert_eq!(raw.send("GET /healthz HTTP/1.1\r\nhost: test\r\n\r\n").response().status(), 200);
        raw
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    fn head(&mut self, headers: &str) -> &mut Self {
        self.send(format!(
            "POST /v1/step HTTP/1.1\r\nhost: test\r\ncontent-type: {JSON}\r\n{headers}\r\n\r\n"
        ))
    }

    fn step(&mut self, body: &str) -> &mut Self {
        self.head(&format!("content-length: {}", body.len())).send(body)
    }

    fn response(&mut self) -> Response<Vec<u8>> {
        let mut lines = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let mut response = Response::builder().status(&lines.next().expect("the server hung up")[9..12]);
        for line in lines {
            let (name, value) = line.split_once(": ").unwrap();
            response = response.header(name, value);
        }
        let length = response.headers_ref().unwrap().get("content-length");
        let mut body = vec![0; length.map_or(0, |length| length.to_str().unwrap().parse().unwrap())];
        self.0.read_exact(&mut body).unwrap();
        response.body(body).unwrap()
    }

    #[track_caller]
    fn assert_closed(&mut self) {
        match self.0.read(&mut [0]) {
            Ok(bytes) => assert_eq!(bytes, 0, "the server sent more"),
            Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset),
        }
    }
}

#[test]
fn fresh_means_an_instance_for_each_request_and_reuse_one_for_all() {
    for (args, instances) in [(&[][..], 5.0..=6.0), (&["--instances", "reuse", "--workers", "1"], 1.0..=1.0)]
    {
        let server = Server::start(args);
        (0..5).for_each(|_| assert_serves_as_usual(&server));
        let made = server.metric("edgedoom_instances_total");
        assert!(instances.contains(&made), "{args:?} made {made}");
    }
}

#[test]
fn a_bad_request_gets_its_error_and_the_next_is_served_as_usual() {
    let state = |game, body| {
        let reply = crate::json_client::decode_reply(&answer(game, body));
        reply.outcome.state
    };
    let from = |state: &[u8]| json!({"state": wire::json::encode_state(state), "tics": [{}]}).to_string();
    let good = state(freedoom1(), WALK);
    let mut altered = good.clone();
    altered[good.len() / 2] ^= 4;
    let foreign = state(freedoom2(), r#"{"new": {"map": "MAP01"}}"#);

    for instances in ["fresh", "reuse"] {
        let server = Server::start(&["--instances", instances, "--workers", "1"]);
        let limits = &parse(server.get("/v1/info").body())["limits"];
        let past = |limit: &str| limits[limit].as_u64().unwrap() as usize + 1;
        let padded = |bytes: usize| WALK.to_owned() + &" ".repeat(bytes - WALK.len());
        let events = vec![json!({"up": "use"}); past("events")];
        for (body, status, cause) in [
            (from(&good[..good.len() - 1]), 400, "state"),
            (from(&good[..3]), 400, "state"),
            (from(&altered), 400, "state"),
            (from(&foreign), 409, "game data"),
            (r#"{"new": {"map": "E9M9"}}"#.into(), 400, "E9M9"),
            (WALK[..20].into(), 400, ""),
            (json!({"new": {}, "tics": [{"repeat": past("tics")}]}).to_string(), 413, "tics"),
            (json!({"new": {}, "tics": [{"repeat": u32::MAX}]}).to_string(), 413, "tics"),
            (json!({"new": {}, "tics": [{"events": events}]}).to_string(), 413, "events"),
            (padded(past("body_bytes")), 413, "body"),
            (padded(10 * past("body_bytes")), 413, "body"),
        ] {
            assert_problem(&server.post("/v1/step", JSON, body), status, cause);
            assert_serves_as_usual(&server);
        }
        assert_eq!(server.post("/v1/step", JSON, padded(past("body_bytes") - 1)).status(), 200);
        if instances == "reuse" {
            assert_eq!(server.metric("edgedoom_instances_total"), 1.0);
        }
    }
}

#[test]
fn a_request_may_come_in_chunks_or_from_a_client_that_has_closed_its_side() {
    let server = Server::start(&[]);
    let mut raw = Raw::open(&server);
    raw.head("transfer-encoding: chunked");
    for piece in [&WALK[..10], &WALK[10..], ""] {
        raw.send(format!("{:x}\r\n{piece}\r\n", piece.len()));
    }
    assert!(*raw.response().body() == answer(freedoom1(), WALK));
    raw.step(WALK).0.get_ref().shutdown(Shutdown::Write).unwrap();
    assert!(*raw.response().body() == answer(freedoom1(), WALK));
}

#[test]
fn the_deployers_flags_reach_the_page_and_the_runners_own_refusals() {
    let server = Server::start(&["--engine", "page", "--max-fps", "20", "--cors", "https://friend.example"]);
    let page = server.get("/");
    assert!(page.headers()["content-type"].to_str().unwrap().starts_with("text/html"));
    assert!(String::from_utf8_lossy(page.body()).contains("<canvas"));
    let settings = &parse(server.get("/v1/info").body())["settings"];
    assert_eq!((&settings["engine"], &settings["max_fps"]), (&json!("page"), &json!(20)));

    for (origin, allowed) in [("https://friend.example", true), ("https://friend.example.net", false)] {
        for (length, body, status) in [(WALK.len(), WALK, 200), (1 << 30, "", 413)] {
            let headers = format!("origin: {origin}\r\ncontent-length: {length}");
            let response = Raw::open(&server).head(&headers).send(body).response();
            let reader = response.headers().get("access-control-allow-origin").map(|it| it.to_str().unwrap());
            assert_eq!((response.status().as_u16(), reader), (status, allowed.then_some(origin)));
        }
    }
}

/// A busy machine can only make these slower, so the times are lower bounds.
#[test]
fn a_simulated_network_delays_throttles_doubles_and_loses() {
    let least = |net, milliseconds| {
        let server = Server::start(&["--net", net]);
        let mut raw = Raw::open(&server);
        let started = Instant::now();
        let response = raw.step(WALK).response();
        assert!(started.elapsed() >= Duration::from_millis(milliseconds), "{net}");
        assert!(*response.body() == answer(freedoom1(), WALK), "{net}");
        server.metric("edgedoom_call_seconds_count")
    };
    assert_eq!(least("rtt=300", 300), 1.0);
    assert_eq!(least("rtt=150,reorder=100", 300), 1.0);
    // The reply is 87 KB.
    assert_eq!(least("bandwidth=2mbit", 340), 1.0);
    assert_eq!(least("duplicate=100", 0), 2.0);

    let server = Server::start(&["--net", "loss=100"]);
    assert_eq!(server.get("/v1/info").status(), 200);
    Raw::open(&server).step(WALK).assert_closed();
}

#[test]
fn a_refusal_to_start_names_its_cause() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    for (args, causes) in [
        (&["--addr", &taken][..], &[&taken, "in use"][..]),
        (&["--addr", "8080"], &["8080", "HOST:PORT"]),
        (&["--addr", "127.0.0.1:0", "--iwad", "absent.wad"], &["absent.wad"]),
        (&["--addr", "127.0.0.1:0", "--max-memory", "8"], &["8 MiB", "--max-memory"]),
        (&["--net", "5g"], &["5g", "awful"]),
        (&["--workers", "0"], &["--workers"]),
    ] {
        let message = refusal(edgedoom().arg("serve").args(args));
        assert!(causes.iter().all(|cause| message.contains(cause)), "{args:?}: {message}");
    }
}

#[test]
fn the_usual_port_is_not_swapped_for_another_when_it_is_busy() {
    // If this fails, the port is busy already.
    let _taken = std::net::TcpListener::bind("127.0.0.1:8666");
    let message = refusal(edgedoom().arg("serve"));
    assert!(["127.0.0.1:8666", "--addr", "in use"].iter().all(|it| message.contains(it)), "{message}");
}
