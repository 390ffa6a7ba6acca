//! How wasmtime is set up: one way to compile, and one engine in a process that runs all games.

use std::sync::{Arc, OnceLock};

use wasmtime::{Config, Engine};

use crate::memory;

/// All that affects compiled code.
///
/// It has no checks for a deadline, which would take a sixth of a request's time. The engine meters its own work, and
/// reads the clock between tics, which is where `instance` stops it.
pub fn config() -> Config {
    let mut config = Config::new();
    // The baked memory is mapped by `memory`, not by wasmtime.
    config.memory_init_cow(false);
    // Backtraces need only the functions' names.
    config.generate_address_map(false).native_unwind_info(false);
    config
}

pub fn shared() -> anyhow::Result<&'static Engine> {
    static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();
    let engine = ENGINE.get_or_init(|| {
        let engine = Engine::new(config().with_host_memory(Arc::new(memory::Creator)));
        engine.map_err(|error| format!("cannot start wasmtime: {error:#}"))
    });
    engine.as_ref().map_err(|error| anyhow::anyhow!("{error}"))
}
