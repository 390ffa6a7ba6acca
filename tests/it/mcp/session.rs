//! A client of `edgedoom mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::maps;
use crate::support::edgedoom;

/// A server, which ends with its input.
pub struct Session {
    process: Child,
    replies: BufReader<ChildStdout>,
}

/// A server for vanilla's rules and one for MBF21's, in turn.
pub fn each_rules() -> impl Iterator<Item = MutexGuard<'static, Session>> {
    static SESSIONS: [LazyLock<Mutex<Session>>; 2] = [
        LazyLock::new(|| Mutex::new(Session::new("vanilla"))),
        LazyLock::new(|| Mutex::new(Session::new("mbf21"))),
    ];
    SESSIONS.iter().map(|session| session.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Session {
    fn new(complevel: &str) -> Self {
        let files = tempfile::tempdir().unwrap();
        let file = files.path().join("maps.wad");
        std::fs::write(&file, maps::wad().to_bytes()).unwrap();
        let mut command = edgedoom();
        command.args(["mcp", "--iwad", "freedoom2.wad", "--complevel", complevel, "--file"]).arg(file);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut session = Self { process, replies };
        let client = json!({"name": "test", "version": "1"});
        session.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: Value) {
        self.process.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        Reply(self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    pub fn begin(&mut self, map: usize) -> Reply {
        self.call("new_game", json!({"map": maps::name(map)}))
    }

    pub fn act(&mut self, arguments: Value) -> Reply {
        self.call("act", arguments)
    }

    pub fn go(&mut self, to: &str) -> Reply {
        self.act(json!({"go": to}))
    }
}

pub struct Reply(pub Value);

impl Reply {
    pub fn text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap()
    }

    pub fn fact(&self, name: &str) -> &Value {
        &self.0["structuredContent"][name]
    }

    pub fn places(&self) -> impl Iterator<Item = &Value> {
        self.fact("places").as_array().into_iter().flatten()
    }

    /// The id of the first place of a kind.
    #[track_caller]
    pub fn id(&self, kind: &str) -> &str {
        let place = self.places().find(|it| it["kind"] == kind);
        place.and_then(|it| it["id"].as_str()).unwrap_or_else(|| panic!("no {kind} in: {}", self.text()))
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in: {}", self.text());
        self
    }
}
