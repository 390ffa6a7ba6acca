//! Each limit of docs/limits.md that the runner keeps: under a cap on memory and time it refuses, and then
//! serves as usual.

use std::time::Duration;

use edgedoom::{Caps, Error};
use http::Request;
use rustix::process::Signal;
use wad::builder::{Plan, Wad};

use super::{JSON, Raw, WALK, answer, assert_problem, assert_serves_as_usual};
use crate::support::{Server, eventually, freedoom1};

#[test]
fn a_request_past_the_deadline_is_stopped_and_its_instance_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let crowd = folder.path().join("crowd.wad");
    std::fs::write(&crowd, Wad::new().map("E1M1", &Plan::crowd(5000)).to_bytes()).unwrap();
    let args = ["--instances", "reuse", "--deadline", "50", "--file", crowd.to_str().unwrap()];
    let server = Server::confined(&args);
    let brief = r#"{"new": {"map": "E1M2"}, "tics": [{"repeat": 5}]}"#;
    let usual = server.post("/v1/step", JSON, brief);
    assert_eq!(usual.status(), 200);

    let long = r#"{"new": {"map": "E1M1", "skill": 5}, "tics": [{"repeat": 1024, "cmds": [[0, 0, 0, 1]]}]}"#;
    assert_problem(&server.post("/v1/step", JSON, long), 413, "deadline of 50 ms");
    assert!(server.post("/v1/step", JSON, brief).body() == usual.body());
    assert_eq!(server.metric("edgedoom_instances_total"), 2.0);
    assert_eq!(server.metric(r#"edgedoom_refusals_total{cause="deadline"}"#), 1.0);
}

#[test]
fn an_instance_past_its_memory_cap_is_stopped_and_replaced() {
    let memory_bytes = freedoom1().instance().unwrap().memory_bytes() + (4 << 20);
    let mut instance =
        freedoom1().with_caps(Caps { memory_bytes, deadline: Duration::MAX }).instance().unwrap();
    let post = |body: Vec<u8>| Request::post("/v1/step").header("content-type", JSON).body(body).unwrap();
    let error = instance.call(&post(vec![0; memory_bytes])).unwrap_err();
    assert!(matches!(error, Error::Memory(cap) if cap == memory_bytes), "{error}");
    assert_eq!(instance.memory_bytes(), 0, "the sandbox that trapped was kept");
    assert!(*instance.call(&post(WALK.into())).unwrap().body() == answer(freedoom1(), WALK));
}

#[test]
fn oversized_requests_are_refused_before_they_have_been_sent() {
    let server = Server::confined(&[]);
    for head in ["content-length: 99999999999", "expect: 100-continue\r\ncontent-length: 5000000"] {
        assert_problem(&Raw::open(&server).head(head).response(), 413, "body");
    }
    let mut endless = Raw::open(&server);
    endless.head("transfer-encoding: chunked").send("fffffff\r\n").send(vec![b' '; 5 << 20]);
    assert_problem(&endless.response(), 413, "body");
    let long_header = format!("cookie: {}", "a".repeat(40 << 10));
    assert_eq!(Raw::open(&server).head(&long_header).response().status(), 431);
    assert_problem(
        &Raw::open(&server).head("transfer-encoding: chunked").send("zz\r\n").response(),
        400,
        "framed",
    );
    let many_headers = (0..101).map(|at| format!("x{at}: y")).collect::<Vec<_>>().join("\r\n");
    assert_eq!(Raw::open(&server).head(&many_headers).response().status(), 431);
    let lobby = "POST /v1/rooms HTTP/1.1\r\nhost: test\r\ntransfer-encoding: chunked\r\n\r\nzz\r\n";
    assert_problem(&Raw::open(&server).send(lobby).response(), 400, "framed");
    assert_serves_as_usual(&server);
}

#[test]
fn silent_slow_and_deaf_clients_time_out() {
    let server = Server::confined(&["--client-timeout", "2000"]);
    let [silent, mut half_head, mut half_body, mut half_rules, mut deaf] =
        [(); 5].map(|()| Raw::open(&server));
    let idle = Raw::established(&server);
    half_head.send("POST /v1/step HTTP/1.1\r\nhost:");
    half_body.head("content-length: 100").send("{");
    half_rules.send("POST /v1/rooms HTTP/1.1\r\nhost: test\r\ncontent-length: 100\r\n\r\n{");
    // More replies than the kernel's buffers hold.
    (0..200).for_each(|_| _ = deaf.step(WALK));

    assert_problem(&half_body.response(), 408, "in time");
    assert_problem(&half_rules.response(), 408, "in time");
    [silent, half_head, half_body, half_rules, idle].iter_mut().for_each(Raw::assert_closed);
    eventually("no connection was left", || server.metric("edgedoom_connections") == 0.0);
    assert!(server.metric("edgedoom_call_seconds_count") < 200.0);
    assert_serves_as_usual(&server);
}

#[test]
fn a_connection_past_the_limit_is_told_to_come_back() {
    let server = Server::confined(&["--max-connections", "3"]);
    let mut held = Vec::from([(); 3].map(|()| Raw::established(&server)));
    let mut extra = Raw::open(&server);
    assert_problem(&extra.step(WALK).response(), 503, "connections");
    extra.assert_closed();
    assert_eq!(held[0].step(WALK).response().status(), 200);
    held.pop();
    eventually("the place was free again", || Raw::open(&server).step(WALK).response().status() == 200);
}

#[test]
fn requests_past_the_queue_are_refused_and_the_rest_served() {
    let server = Server::confined(&["--max-queue", "70"]);
    let mut clients = [(); 200].map(|()| Raw::established(&server));
    // Stopped, the server finds all the requests at once, however fast it is.
    server.suspend();
    clients.iter_mut().for_each(|client| _ = client.step(WALK));
    server.signal(Signal::CONT);

    let (served, refused): (Vec<_>, Vec<_>) =
        clients.iter_mut().map(Raw::response).partition(|it| it.status() == 200);
    assert!((1..100).contains(&served.len()), "{} were served", served.len());
    let expected = answer(freedoom1(), WALK);
    assert!(served.iter().all(|response| *response.body() == expected));
    refused.iter().for_each(|response| assert_problem(response, 503, "waiting"));
    assert_eq!(clients[199].step(WALK).response().status(), 200);
}

#[test]
fn unfinished_bodies_cannot_fill_memory_or_stop_play() {
    let server = Server::confined(&["--client-timeout", "60000"]);
    let almost_all = vec![b' '; 1_999_999];
    let _hoarders = [(); 150].map(|()| {
        let mut hoarder = Raw::open(&server);
        hoarder.head("content-length: 2000000").send(&almost_all);
        hoarder
    });
    eventually("half were refused", || server.metric(r#"edgedoom_refusals_total{cause="buffers"}"#) >= 75.0);
    let memory = server.metric("edgedoom_private_memory_bytes");
    assert!(memory < 250e6, "{memory} bytes, of 300 MB sent");
    assert_serves_as_usual(&server);
}
