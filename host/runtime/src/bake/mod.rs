//! Baking: from a guest and game data to a module that starts with the game ready, and its machine code.

mod cache;
mod functions;
pub mod lazy;
pub mod link;
mod snapshot;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use anyhow::{Context, Result};
use wasmtime::{Engine, Module};
use xxhash_rust::xxh3::Xxh3;

use self::cache::{Cache, Entry, Key};
use self::functions::Functions;
use self::snapshot::MemoryTaker;
use crate::memory::{self, Pool};
use crate::report::{self, Progress};
use crate::sandbox::Template;
use crate::{Error, Guest, engine};

/// Boots a guest on a game's bundle and a site, and gives the core module that starts from there.
pub fn snapshot(guest: &[u8], bundle: &[u8], site: &[u8]) -> Result<Vec<u8>> {
    Oven::new(guest, tolerate(Cache::open()).as_ref())?.snapshot(bundle, site, None)
}

/// Whether a compiled game is worth its tens of megabytes in the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Yes,
    No,
}

/// A game that also serves a site, which may be empty.
///
/// Its code is that of the module in the component that `pack --host wasi-http` would write, compiled for this machine. Its memory
/// is mapped from a file of its own, so that all processes share one copy.
pub(crate) fn template(bundle: &[u8], site: &[u8], keep: Keep) -> Result<Template, Error> {
    let engine = engine::shared()?;
    let guest = Guest::WasiHttp.wasm()?;
    let cache = tolerate(Cache::open());
    let entries = cache.as_ref().filter(|_| keep == Keep::Yes).map(|cache| {
        // The code that makes an entry is one of its inputs.
        let method = [include_str!("snapshot.rs"), include_str!("link.rs")].map(str::as_bytes);
        let key = Key::of([&compiler(engine)[..], guest, bundle, site].into_iter().chain(method));
        ["cwasm", "memory"].map(|kind| cache.entry(key, kind))
    });
    if let Some([code, memory]) = &entries
        && let Some((module, memories)) =
            code.read().and_then(|code| load_code(engine, &code).ok()).zip(map_memory(memory))
    {
        return Template::new(&module, memories);
    }

    let (oven, mut memories) = (Oven::new(guest, cache.as_ref())?, None);
    let mut keep_memory = |image: &[u8]| {
        let kept = entries
            .as_ref()
            .and_then(|[_, entry]| tolerate(entry.write(image)).and_then(|()| map_memory(entry)));
        memories = Some(kept.map_or_else(|| Pool::new(memory::unnamed_file(image)?, image.len()), Ok));
    };
    let module = oven.snapshot(bundle, site, Some(&mut keep_memory))?;
    let memories = memories.context("the snapshot has no memory")?.context("cannot map the game's memory")?;
    oven.progress.stage("compiling the snapshot");
    let code = oven.engine.precompile_module(&link::seal(&module)?)?;
    drop(oven);
    entries.and_then(|[entry, _]| tolerate(entry.write(&code)));
    Template::new(&load_code(engine, &code)?, memories)
}

/// The code must be wasmtime's own output.
fn load_code(engine: &Engine, code: &[u8]) -> wasmtime::Result<Module> {
    #[expect(unsafe_code)]
    // SAFETY: wasmtime has just made it, or it comes with its checksum from a file that only this user may write.
    unsafe {
        Module::deserialize(engine, code)
    }
}

fn map_memory(entry: &Entry) -> Option<Arc<Pool>> {
    let (file, bytes) = entry.open()?;
    Pool::new(file, bytes.try_into().ok()?).ok()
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
        let entry = cache.map(|cache| cache.entry(key, "functions"));
        let known = entry.as_ref().and_then(Entry::read);
        let functions = Arc::new(Functions::parse(known.as_deref().unwrap_or_default()));
        let engine = Engine::new(engine::config().enable_incremental_compilation(functions.clone())?)?;
        Ok(Self { guest, engine, functions, cache, key, entry: entry.filter(|_| known.is_none()), progress })
    }

    fn snapshot(&self, bundle: &[u8], site: &[u8], memory_taker: Option<MemoryTaker>) -> Result<Vec<u8>> {
        snapshot::take(&self.engine, self.guest, bundle, site, &self.progress, memory_taker)
    }
}

/// The compiled functions are good even if the game turned out not to be.
impl Drop for Oven<'_> {
    fn drop(&mut self) {
        if let Some(bytes) = self.functions.to_bytes()
            && let Some(entry) = self.entry.take().or_else(|| Some(self.cache?.entry(self.key, "functions")))
        {
            tolerate(entry.write(&bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::Store;
    use wasmtime::component::{Component, Linker};

    use super::*;
    use crate::{Data, Game};

    #[test]
    fn the_component_answers_as_the_module_in_it_does() -> Result<()> {
        let (bundle, cache) = (Data::default().load()?.bundle, Cache::open()?);
        let oven = Oven::new(Guest::WasiHttp.wasm()?, Some(&cache))?;
        let component = Component::new(&oven.engine, link::component(&oven.snapshot(&bundle, &[], None)?)?)?;
        let (mut linker, mut store) = (Linker::new(&oven.engine), Store::new(&oven.engine, ()));
        for (name, _) in component.component_type().imports(&oven.engine) {
            let mut interface = linker.instance(name)?;
            if name.starts_with("wasi:clocks/monotonic-clock@") {
                interface.func_wrap("now", |_, ()| Ok((0u64,)))?;
            }
        }
        linker.define_unknown_imports_as_traps(&component)?;
        let call = linker.instantiate(&mut store, &component)?.get_typed_func(&mut store, "call")?;
        drop(oven);

        let head = "POST /v1/step\ncontent-type: application/json";
        let body = &br#"{"new": {"map": "E1M2"}, "tics": [{"repeat": 70}]}"#[..];
        let ((status, _, first, second),): ((u16, String, Vec<u8>, Vec<u8>),) =
            call.call(&mut store, (head, body))?;
        let mut instance = Game::from_bundle(&bundle)?.instance()?;
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&first));
        assert!(instance.ask(head, body, None)?.body == [first, second]);
        Ok(())
    }
}
