//! Light work does not wait for heavy work. These tests compare the order in which things end, and time nothing.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use wad::builder::{Plan, Wad};

use super::JSON;
use crate::support::{Server, eventually};

const LIGHT: &str = r#"{"new": {"map": "E1M2"}, "frame": "none"}"#;
const HEAVY: &str = r#"{"new": {"map": "E1M1", "skill": 5}, "tics": [{"repeat": 400, "cmds": [[0, 0, 0, 1]]}], "frame": "none"}"#;

fn crowded_server() -> Server {
    let crowd = tempfile::NamedTempFile::with_suffix(".wad").unwrap();
    std::fs::write(&crowd, Wad::new().map("E1M1", &Plan::crowd(5000)).to_bytes()).unwrap();
    Server::start(&["--workers", "1", "--deadline", "60000", "--file", crowd.path().to_str().unwrap()])
}

#[test]
fn light_steps_and_health_checks_pass_heavy_requests_and_all_are_answered() {
    let (server, ended) = (crowded_server(), AtomicUsize::new(0));
    let (light, heavy) = (server.post("/v1/step", JSON, LIGHT), server.post("/v1/step", JSON, HEAVY));
    assert!(light.status() == 200 && heavy.status() == 200);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                assert!(server.post("/v1/step", JSON, HEAVY).body() == heavy.body());
                ended.fetch_add(1, Relaxed);
            });
        }
        eventually("a heavy request waited", || server.metric("edgedoom_queued_requests") > 0.0);
        for _ in 0..5 {
            assert!(server.post("/v1/step", JSON, LIGHT).body() == light.body());
            assert_eq!(server.get("/healthz").status(), 200);
        }
        assert!(ended.load(Relaxed) < 3, "the light requests waited for all the heavy ones");
    });
}
