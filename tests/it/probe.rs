//! `edgedoom probe`, alone and with many players. web-client/tests/browser/hosts.test.js aims it at the other hosts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use http::Request;
use serde_json::{Value, json};
use wire::{Reply, binary};

use crate::support::{Server, edgedoom, freedoom1, output, refusal};

#[test]
fn probe_reports_on_a_deployment_of_the_same_game_only() {
    let server = Server::start(&[]);
    let probe = |flags: &[&str]| {
        let mut command = edgedoom();
        command.args(["probe", &server.url, "--tics", "50"]).args(flags);
        command
    };
    assert!(output(&mut probe(&["--demo", "demo2"])).starts_with("demo2: all 50 replies match"));
    let report: Value = serde_json::from_str(&output(&mut probe(&["--json"]))).unwrap();
    assert_eq!(report["hour"]["requests"], 126_000);
    assert_eq!(report["hour"]["bytes_down"], 126_000 * report["bytes_down"].as_u64().unwrap());
    assert!(report["function_ms"]["p50"].as_f64().unwrap() < report["latency_ms"]["p50"].as_f64().unwrap());
    assert!(refusal(&mut probe(&["--iwad", "freedoom2.wad"])).contains("runs other game data"));
    assert!(refusal(&mut probe(&["--demo", "DEMO9"])).contains("DEMO9: there is no such file"));
}

/// What a mock does about a step, given its number from 1 and the right reply. It may give another status than 200,
/// or 0 to hang up.
type Meddling = fn(usize, &mut Reply) -> u16;

/// Serves the real function, but for that.
fn mock(meddle: Meddling) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, steps) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(1)));
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let (mut socket, steps) = (BufReader::new(socket.unwrap()), steps.clone());
            std::thread::spawn(move || while answer(&mut socket, &steps, meddle).is_some() {});
        }
    });
    url
}

fn answer(socket: &mut BufReader<TcpStream>, steps: &AtomicUsize, meddle: Meddling) -> Option<()> {
    let head: Vec<_> = socket.lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    socket.read_exact(&mut body).ok()?;
    let is_step = head.first()?.starts_with("POST /v1/step ");
    let request = if is_step { Request::post("/v1/step") } else { Request::get("/v1/info") };
    let mut body = freedoom1().instance().unwrap().call(&request.body(body).unwrap()).unwrap().into_body();
    let mut status = 200;
    if is_step {
        let mut reply = binary::decode_reply(&body).unwrap();
        status = meddle(steps.fetch_add(1, Relaxed), &mut reply);
        body = match status {
            0 => return None,
            200 => binary::encode_reply(&reply),
            _ => wire::Problem::new(status, "not\n\u{1b}now").to_json(),
        };
    }
    let head = format!("HTTP/1.1 {status} Mock\r\ncontent-length: {}\r\n\r\n", body.len());
    socket.get_mut().write_all(&[head.as_bytes(), &body].concat()).ok()
}

fn many(url: &str, players: &str, seconds: &str) -> Command {
    let mut command = edgedoom();
    command.args(["probe", url, "--tics", "100", "--players", players, "--seconds", seconds]);
    command
}

fn report(command: &mut Command) -> Value {
    serde_json::from_str(&output(command.arg("--json"))).unwrap()
}

fn third(number: usize, spoil: impl FnOnce()) -> u16 {
    (number == 3).then(spoil);
    200
}

#[test]
fn probe_names_the_tic_and_the_part_that_is_wrong() {
    let check = |part: &str, spoil| {
        let message = refusal(edgedoom().args(["probe", &mock(spoil)]));
        assert!(message.contains(&format!("tic 3: the deployment's {part}")), "{message}");
        let message = refusal(&mut many(&mock(spoil), "3", "1"));
        assert!(message.contains(&format!(": the deployment's {part}")), "{message}");
    };
    check("state", |number, reply| third(number, || reply.outcome.state[9] ^= 1));
    check("description", |number, reply| third(number, || reply.outcome.level.kills += 1));
    check("frame", |number, reply| {
        let mut blank = Vec::new();
        let screen = model::Screen::default();
        let image = model::Image { size: screen.size(), pixels: &[0; 64_000], palette: &[0; 768] };
        frame_codec::encode(image, &screen, &[], &mut blank);
        third(number, || reply.frame = Some(wire::Frame::Coded(blank)))
    });
}

#[test]
fn many_players_are_counted_as_the_runner_counts_them() {
    let (server, folder) = (Server::start(&[]), tempfile::tempdir().unwrap());
    let served = || server.metric(r#"edgedoom_requests_total{status="200"}"#);
    let report = report(&mut many(&server.url, "3", "2"));
    // With `/v1/info`.
    assert_eq!(served(), report["replies"].as_f64().unwrap() + 1.0, "{report}");
    assert_eq!([&report["steps"], &report["protocol"]], [&json!(3 * 2 * 35), &json!("HTTP/1.1")]);
    assert_eq!(report["by_second"].as_array().unwrap().len(), 2);
    let [function, trip] = ["function_ms", "round_trip_ms"].map(|it| report[it]["p50"].as_f64().unwrap());
    assert!(function < trip, "{report}");

    let (before, chart) = (served(), folder.path().join("load.svg"));
    let table = output(many(&server.url, "3", "1").args(["--transport", "socket", "--chart"]).arg(&chart));
    assert!(table.starts_with(&format!("DEMO1: all {} replies match", served() - before - 1.0)), "{table}");
    assert!(
        table.contains("of 3 players, for 1 s over WebSocket") && table.contains("round trip"),
        "{table}"
    );
    let svg = std::fs::read_to_string(&chart).unwrap();
    assert!(svg.contains("of 3 players at full speed") && svg.contains("Latency, p99"), "{svg}");
}

#[test]
fn steps_that_a_stalled_server_kept_from_being_sent_count_as_late() {
    // All six of the player's connections, for a second and a half.
    let stalling = mock(|number, _| {
        std::thread::sleep(Duration::from_millis(if number <= 6 { 1500 } else { 0 }));
        200
    });
    let report = report(&mut many(&stalling, "1", "2"));
    assert!(report["requests"].as_u64().unwrap() < 35 && report["steps"] == 70, "{report}");
    assert!(report["latency_ms"]["p50"].as_f64().unwrap() > 400.0, "{report}");
    assert_eq!(report["players_at_full_speed"], 0);
}

#[test]
fn errors_are_counted_by_cause_and_the_games_go_on() {
    let failing = mock(|number, _| match number {
        2..=4 => 503,
        6 | 7 => 0,
        9 => 500,
        _ => 200,
    });
    let report = report(&mut many(&failing, "2", "1"));
    let causes = report["causes"].as_array().unwrap().iter().map(|it| json!([it["cause"], it["count"]]));
    assert_eq!(Value::from_iter(causes), json!([["503", 3], ["broken", 2], ["500", 1]]));
    assert_eq!(report["causes"][0]["detail"], "not  now");
    assert_eq!(report["replies"].as_u64().unwrap() + 6, report["requests"]);

    let message = refusal(&mut many(&mock(|_, _| 429), "1", "1"));
    assert!(message.contains("served none of") && message.contains("answered 429: not  now"), "{message}");
}

#[test]
fn what_cannot_be_measured_is_refused_by_its_cause() {
    let (url, folder) = (mock(|_, _| 200), tempfile::tempdir().unwrap());
    for (flags, cause) in [
        (&["--transport", "socket"][..], "use --transport http"),
        (&["--players", "0"], "1..=1000"),
        (&["--players", "1001"], "1..=1000"),
        (&["--seconds", "3601"], "1..=3600"),
        (&["--players", "2", "--tics", "10501"], "at most 10500"),
        (&["--chart", "load.png"], "name the file load.svg"),
        (&["--chart", "missing/load.svg"], "missing/load.svg"),
        (&["--chart", "load.svg", "--iwad", "freedoom2.wad"], "runs other game data"),
    ] {
        let message = refusal(edgedoom().current_dir(&folder).args(["probe", &url]).args(flags));
        assert!(message.contains(cause), "{flags:?}: {message}");
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
