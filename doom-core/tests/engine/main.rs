//! Tests that need the engine in this process: its symbols, and its memory under a sanitizer. The laws
//! themselves are tested on the real guest, in the root crate.

mod hostile;
mod monkey;
mod symbols;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use doom_core::Engine;
use model::{Error, Outcome, Start, Step, Tic};

/// Phase 2, unless `EDGEDOOM_TEST_IWAD` names another: a process can hold only one game's data.
fn engine() -> MutexGuard<'static, Engine> {
    static ENGINE: LazyLock<Mutex<Engine>> = LazyLock::new(|| {
        let name = std::env::var("EDGEDOOM_TEST_IWAD").unwrap_or("freedoom2.wad".into());
        let bytes = std::fs::read(wad::files::find(name.as_ref()).unwrap()).unwrap();
        let sources = wad::Sources {
            iwad: wad::Source { name, bytes },
            files: vec![],
            patches: vec![],
            version: None,
            complevel: None,
        };
        let bundle = wad::load(&sources).unwrap().bundle.leak();
        Mutex::new(Engine::boot(bundle, &mut |_, _, _| {}).unwrap())
    });
    ENGINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn map_names(engine: &Engine) -> Vec<String> {
    engine.game().maps.iter().map(|map| map.name.clone()).collect()
}

fn step(engine: &mut Engine, start: Start, tics: &[Tic], draw: bool) -> Result<Outcome, Error> {
    engine.step(&Step { start, tics: tics.to_vec(), draw, ..Step::default() }, &mut |_| {})
}
