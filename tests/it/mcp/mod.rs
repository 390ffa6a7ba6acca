//! `edgedoom mcp` on maps that are built for the purpose. python/tests has the tools' arguments and whole levels.

mod secrecy;
mod senses;
mod travel;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use wad::builder::{Plan, Wad};

use crate::support::edgedoom;

/// A server, which ends with its input.
struct Session {
    process: Child,
    replies: BufReader<ChildStdout>,
    _files: TempDir,
}

/// The name of a WAD's map, from 0.
fn map_name(index: usize) -> String {
    format!("MAP{:02}", index + 1)
}

fn wad_of(plans: &[Plan]) -> Wad {
    plans.iter().enumerate().fold(Wad::new(), |wad, (index, plan)| wad.map(&map_name(index), plan))
}

impl Session {
    fn new(wad: &Wad, complevel: &str) -> Self {
        let files = tempfile::tempdir().unwrap();
        let file = files.path().join("maps.wad");
        std::fs::write(&file, wad.to_bytes()).unwrap();
        let mut command = edgedoom();
        command.args(["mcp", "--iwad", "freedoom2.wad", "--complevel", complevel, "--file"]).arg(file);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut session = Self { process, replies, _files: files };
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

    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        Reply(self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    fn begin(&mut self, index: usize) -> Reply {
        self.call("new_game", json!({"map": map_name(index)}))
    }

    fn act(&mut self, arguments: Value) -> Reply {
        self.call("act", arguments)
    }

    fn go(&mut self, to: &str) -> Reply {
        self.act(json!({"go": to}))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.process.stdin.take();
        let _ = self.process.wait();
    }
}

struct Reply(Value);

impl Reply {
    fn text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap()
    }

    fn fact(&self, name: &str) -> &Value {
        &self.0["structuredContent"][name]
    }

    fn places(&self) -> impl Iterator<Item = &Value> {
        self.fact("places").as_array().into_iter().flatten()
    }

    /// The id of the first place of a kind.
    #[track_caller]
    fn id(&self, kind: &str) -> &str {
        let place = self.places().find(|it| it["kind"] == kind);
        place.and_then(|it| it["id"].as_str()).unwrap_or_else(|| panic!("no {kind} in: {}", self.text()))
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in: {}", self.text());
        self
    }
}
