//! The runner on a machine that gives it less than usual, and beside the program that started it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use http::Request;

use super::{JSON, WALK, assert_problem};
use crate::support::{Server, edgedoom, eventually, refusal};

fn with_addresses(gibibytes: u64) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {} && exec \"$0\" \"$@\"", gibibytes << 20);
    command.args(["-c", &script]).arg(edgedoom().get_program());
    command
}

#[test]
fn with_too_few_addresses_it_refuses_to_start_and_names_the_limit() {
    // Baked beforehand, which takes addresses too.
    drop(Server::start(&[]));
    let message = refusal(with_addresses(8).args(["serve", "--addr", "127.0.0.1:0", "--workers", "2"]));
    assert!(message.contains("ulimit -v"), "{message}");
    let server = Server::start_with(with_addresses(64), &["--workers", "2"]);
    assert_eq!(server.post("/v1/step", JSON, WALK).status(), 200);
}

#[test]
fn it_can_end_when_its_input_closes() {
    let mut command = edgedoom();
    command.args(["serve", "--addr", "127.0.0.1:0", "--until-stdin-closes"]);
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let ready = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(ready.starts_with("Play at") && server.try_wait().unwrap().is_none());
    drop(server.stdin.take());
    eventually("the server ended", || server.try_wait().unwrap().is_some());
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_compressed_body_is_refused_by_name() {
    let (server, gzip) = (Server::start(&[]), site::gzip(WALK.as_bytes(), 1));
    assert_problem(&server.post("/v1/step", JSON, &gzip), 415, "gzip");
    let request = Request::post(format!("{}/v1/inspect", server.url)).header("content-encoding", "br");
    assert_problem(&server.send(request.body("anything").unwrap()), 415, "br");
}
