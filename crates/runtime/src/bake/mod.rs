//! Baking: from a guest and game data to a module that starts with the game ready, and its machine code.

mod cache;
mod functions;
pub mod link;
mod snapshot;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use anyhow::Result;
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3;

use self::cache::{Cache, Entry, Key};
use self::functions::Functions;
use crate::report::{self, Progress};
use crate::{Error, Game, Guest, engine};

/// Boots a guest on a game's bundle and a site, and gives the core module that starts from there.
pub fn snapshot(guest: &[u8], bundle: &[u8], site: &[u8]) -> Result<Vec<u8>> {
    Oven::new(guest, tolerate(Cache::open()).as_ref())?.snapshot(bundle, site)
}

/// Whether a compiled game is worth its tens of megabytes in the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Yes,
    No,
}

/// A game that also serves a site, which may be empty.
pub fn game(bundle: &[u8], site: &[u8], keep: Keep) -> Result<Game, Error> {
    Game::new(&component(bundle, site, keep)?)
}

/// The component that `pack --host wasi-http` would write, compiled for this machine.
fn component(bundle: &[u8], site: &[u8], keep: Keep) -> Result<Component> {
    let engine = engine::shared()?;
    let guest = Guest::WasiHttp.wasm()?;
    let cache = tolerate(Cache::open());
    let entry = cache.as_ref().filter(|_| keep == Keep::Yes).and_then(|cache| {
        // The code that makes an entry is one of its inputs.
        let method = [include_str!("snapshot.rs"), include_str!("link.rs")].map(str::as_bytes);
        let key = Key::of([&compiler(engine)[..], guest, bundle, site].into_iter().chain(method));
        tolerate(cache.entry(key, "cwasm"))
    });
    if let Some(component) = entry.as_ref().and_then(|entry| map(engine, entry)) {
        return Ok(component);
    }

    let oven = Oven::new(guest, cache.as_ref())?;
    let baked = oven.snapshot(bundle, site)?;
    oven.progress.stage("compiling the snapshot");
    let code = oven.engine.precompile_component(&link::component(&baked)?)?;
    drop(oven);
    if let Some(entry) = &entry
        && tolerate(entry.write(&code)).is_some()
        && let Some(component) = map(engine, entry)
    {
        return Ok(component);
    }
    #[expect(unsafe_code)]
    // SAFETY: wasmtime has just made these bytes.
    Ok(unsafe { Component::deserialize(engine, code) }?)
}

/// Maps a compiled component from its file, so that all processes share one copy of its memory image.
fn map(engine: &Engine, entry: &Entry) -> Option<Component> {
    let path = entry.file()?;
    #[expect(unsafe_code)]
    // SAFETY: the file is wasmtime's own output, in a folder that only this user may write. Its checksum
    // has just been verified, and the cache replaces files but never changes one.
    unsafe { Component::deserialize_file(engine, path) }.ok()
}

/// Names the release and settings of wasmtime, and the processor that it compiles for.
fn compiler(engine: &Engine) -> [u8; 8] {
    let mut hash = Xxh3::new();
    engine.precompile_compatibility_hash().hash(&mut hash);
    hash.finish().to_le_bytes()
}

/// The cache only saves time, so its failures stop nothing.
fn tolerate<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| report::warning(format_args!("not using the cache: {error:#}"))).ok()
}

/// A compiler that already knows a guest's functions, if any earlier bake has compiled them.
struct Oven<'a> {
    guest: &'a [u8],
    engine: Engine,
    functions: Arc<Functions>,
    cache: Option<&'a Cache>,
    key: Key,
    /// Held only while the functions are unknown, so that others wait for them and do not compile them too.
    entry: Option<Entry<'a>>,
    progress: Arc<dyn Progress>,
}

impl<'a> Oven<'a> {
    fn new(guest: &'a [u8], cache: Option<&'a Cache>) -> Result<Self> {
        let progress = report::baking();
        progress.stage("compiling the engine");
        let key = Key::of([&compiler(&Engine::new(&engine::config())?)[..], guest]);
        let entry = cache.and_then(|cache| tolerate(cache.entry(key, "functions")));
        let known = entry.as_ref().and_then(Entry::read);
        let functions = Arc::new(Functions::parse(known.as_deref().unwrap_or_default()));
        let engine = Engine::new(engine::config().enable_incremental_compilation(functions.clone())?)?;
        Ok(Self { guest, engine, functions, cache, key, entry: entry.filter(|_| known.is_none()), progress })
    }

    fn snapshot(&self, bundle: &[u8], site: &[u8]) -> Result<Vec<u8>> {
        snapshot::take(&self.engine, self.guest, bundle, site, &self.progress)
    }
}

/// The compiled functions are good even if the game turned out not to be.
impl Drop for Oven<'_> {
    fn drop(&mut self) {
        if let Some(bytes) = self.functions.to_bytes()
            && let Some(entry) =
                self.entry.take().or_else(|| tolerate(self.cache?.entry(self.key, "functions")))
        {
            tolerate(entry.write(&bytes));
        }
    }
}
