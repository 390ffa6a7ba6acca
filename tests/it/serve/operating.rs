//! Installing, help, logs, metrics and shutting down.

use std::net::TcpStream;
use std::os::unix::net::UnixDatagram;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use super::{JSON, Raw, WALK, answer, parse};
use crate::support::{Server, edgedoom, eventually, freedoom1, output, refusal, tool};

#[test]
fn every_command_has_examples_and_completions() {
    let help = output(edgedoom().arg("--help"));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = commands.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"serve"), "{help}");
    let scripts = ["bash", "zsh", "fish"].map(|shell| output(edgedoom().args(["completions", shell])));
    for command in commands {
        let help = output(edgedoom().args([command, "--help"]));
        let (_, examples) = help.split_once("\nExample").unwrap_or_default();
        assert!(examples.contains(&format!("edgedoom {command} ")), "{command} has no example");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command} is not completed");
    }
}

/// With two, `cargo install --git` would refuse to choose.
#[test]
fn only_one_package_has_a_command() {
    let metadata = output(Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]));
    let metadata = parse(metadata.as_bytes());
    let packages = metadata["packages"].as_array().unwrap();
    let targets = packages.iter().flat_map(|package| package["targets"].as_array().unwrap());
    let commands: Vec<_> = targets.filter(|it| it["kind"] == json!(["bin"])).map(|it| &it["name"]).collect();
    assert_eq!(commands, ["edgedoom"]);
}

#[test]
fn metrics_and_the_log_account_for_each_request() {
    let server = Server::start(&["--log-format", "json", "--log-level", "debug"]);
    assert_eq!(server.get("/healthz").body(), b"ok\n");
    let sent = server.post("/v1/step", JSON, WALK).body().len() + server.get("/a%22b").body().len();
    assert_eq!(Raw::open(&server).head("content-length: 999999999").response().status(), 413);

    for (name, value) in [
        (r#"edgedoom_requests_total{status="200"}"#, 2),
        (r#"edgedoom_requests_total{status="404"}"#, 1),
        (r#"edgedoom_refusals_total{cause="large_body"}"#, 1),
        ("edgedoom_call_seconds_count", 2),
        ("edgedoom_received_bytes_total", WALK.len()),
        ("edgedoom_sent_bytes_total", sent),
    ] {
        assert_eq!(server.metric(name), value as f64, "{name}");
    }
    assert!(server.metric("edgedoom_instance_memory_bytes") > 20e6);
    assert!(server.metrics("application/openmetrics-text").ends_with("\n# EOF\n"));

    let events: Vec<_> = server.log().lines().map(|line| parse(line.as_bytes())).collect();
    for wanted in [
        json!({"level": "INFO", "message": "listening", "address": server.address()}),
        json!({"level": "DEBUG", "method": "POST", "path": "/v1/step", "status": 200}),
        json!({"level": "DEBUG", "method": "GET", "path": "/a%22b", "status": 404}),
        json!({"level": "WARN", "message": "refused", "cause": "large_body"}),
    ] {
        let fields = wanted.as_object().unwrap();
        let logged = events.iter().any(|event| fields.iter().all(|(name, value)| event[name] == *value));
        assert!(logged, "{wanted} is not in {}", server.log());
    }
}

#[test]
fn shutting_down_finishes_the_requests_that_have_begun() {
    for signal in [Signal::TERM, Signal::INT] {
        let expected = answer(freedoom1(), WALK);
        let mut server = Server::start(&["--shutdown-notice", "100"]);
        let (mut idle, mut busy) = (Raw::established(&server), Raw::open(&server));
        let head = format!("expect: 100-continue\r\ncontent-length: {}", WALK.len());
        assert_eq!(busy.head(&head).response().status(), 100);

        server.signal(signal);
        idle.assert_closed();
        eventually("the port closed", || TcpStream::connect(server.address()).is_err());
        assert!(*busy.send(WALK).response().body() == expected);
        assert!(server.wait().success());
        assert!(server.log().trim_end().ends_with("stopped"), "{}", server.log());
    }
}

#[test]
fn only_sigterm_fails_the_health_check_first_and_serves_on_meanwhile() {
    // Were this notice waited out, the port would not close in the time that a test has.
    let start = || Server::start(&["--shutdown-notice", "600000"]);
    let (mut terminated, mut interrupted) = (start(), start());
    assert_eq!(terminated.get("/healthz").status(), 200);
    terminated.signal(Signal::TERM);
    eventually("the health check failed", || terminated.get("/healthz").status() == 503);
    assert!(*terminated.post("/v1/step", JSON, WALK).body() == answer(freedoom1(), WALK));
    assert!(terminated.post("/v1/rooms", JSON, "{}").status().is_success());

    for (server, signal) in [(&mut terminated, Signal::TERM), (&mut interrupted, Signal::INT)] {
        server.signal(signal);
        eventually("the port closed", || TcpStream::connect(server.address()).is_err());
        assert!(server.wait().success());
    }
}

#[test]
fn a_service_manager_is_told_when_the_runner_is_ready() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut command, mut message) = (folder.path().join("notify"), edgedoom(), [0; 64]);
    let manager = UnixDatagram::bind(&path).unwrap();
    manager.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    command.env("NOTIFY_SOCKET", &path);
    let _server = Server::start_with(command, &[] as &[&str]);
    let length = manager.recv(&mut message).unwrap();
    assert_eq!(message[..length].trim_ascii(), b"READY=1");
}

#[test]
fn metrics_are_only_at_their_own_address_and_pass_promtool() {
    let server = Server::start(&["--base", "/doom"]);
    let outside = http::Request::get(server.url.replace("/doom", "/metrics")).body(()).unwrap();
    assert_eq!([server.get("/metrics").status(), server.send(outside).status()], [404, 404]);
    assert_eq!(server.get("/v1/steps").status(), 400);

    let check = |accept| {
        let text = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&text, server.metrics(accept)).unwrap();
        Command::new(tool("promtool"))
            .args(["check", "metrics"])
            .stdin(text.reopen().unwrap())
            .output()
            .unwrap()
    };
    let usual = check("*/*");
    assert!(usual.status.success(), "{usual:?}");
    // It does not know the other format, so it can fail.
    assert!(!check("application/openmetrics-text").status.success());
}

#[test]
fn a_file_s_name_cannot_start_a_line_or_steer_the_terminal() {
    const NAME: &str = "a\nerror: \u{1b}[31m\u{202e}b";
    let folder = tempfile::tempdir().unwrap();
    let pwad = format!("{NAME}.wad");
    let map = wad::builder::Plan::new(&["aa"]).thing(1, (0, 0), 0);
    std::fs::write(folder.path().join(&pwad), wad::builder::Wad::new().map("E1M1", &map).to_bytes()).unwrap();
    let (flag, site) = (format!("--{NAME}"), format!("{NAME}\n"));
    let is_plain = |text: &str| !text.contains(['\u{1b}', '\u{202e}']) && !text.contains("a\nerror");
    for args in [
        &["serve", "--addr", "127.0.0.1:0", "--file", NAME][..],
        &["serve", "--addr", "127.0.0.1:0", "--log-format", "json", "--tls-cert", NAME, "--tls-key", NAME],
        &["replay", NAME],
        &["inspect", NAME],
        &["check", &flag],
    ] {
        let said = refusal(edgedoom().args(args));
        assert!(is_plain(&said) && said.contains("31m"), "{args:?}: {said:?}");
    }
    let check = output(edgedoom().current_dir(&folder).args(["check", "--file", &pwad]));
    assert!(is_plain(&check) && check.contains("31m"), "{check:?}");

    let pack = ["pack", "--host", "static", "--maps", "E1M1", "--out", &site];
    let report = output(edgedoom().current_dir(&folder).args(pack));
    let (cd, _) = report.lines().find_map(|line| line.split_once(" && ")).unwrap();
    assert!(is_plain(&report), "{report:?}");
    output(Command::new("sh").current_dir(&folder).args(["-c", &format!("{cd} && test -f index.html")]));
}
