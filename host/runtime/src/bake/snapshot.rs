//! Runs a guest's `boot` (docs/guests.md) and has Wizer write the module that starts where it ended.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use futures_util::FutureExt;
use wasmtime::{Caller, Engine, Instance, Linker, Memory, Module, Store, Val};
use wasmtime_wizer::{InstanceState, SnapshotVal, ValType, Wizer};

use crate::report::Progress;

/// The guest's last words, if it had any.
type Failure = Option<String>;

/// Gets the guest's memory in place of the module, which then has no data. No copy of the memory is made.
pub type MemoryTaker<'a> = &'a mut dyn FnMut(&[u8]);

pub fn take(
    engine: &Engine,
    guest: &[u8],
    bundle: &[u8],
    site: &[u8],
    progress: &Arc<dyn Progress>,
    memory_taker: Option<MemoryTaker>,
) -> Result<Vec<u8>> {
    let wizer = Wizer::new();
    let (layout, instrumented) = wizer.instrument(guest)?;
    let module = Module::new(engine, instrumented)?;

    progress.stage("building tables and maps");
    let mut store = Store::new(engine, None);
    let instance = linker(&module, progress.clone())?.instantiate(&mut store, &module)?;
    let mut guest = Booting { store, instance, hides_memory: memory_taker.is_some() };
    match (guest.boot(bundle, site), guest.store.data_mut().take()) {
        (Ok(true), _) => {}
        (Err(trap), None) => return Err(trap.context("the engine crashed on this game data")),
        (_, cause) => return Err(anyhow!("the engine cannot start: {}", cause.unwrap_or_default())),
    }

    progress.stage("taking the snapshot");
    if let Some(take) = memory_taker {
        take(guest.memory()?.data(&guest.store));
    }
    Ok(wizer.snapshot(&layout, &mut guest).now_or_never().expect("reading an instance never waits")?)
}

fn linker(module: &Module, progress: Arc<dyn Progress>) -> Result<Linker<Failure>> {
    let mut linker = Linker::new(module.engine());
    linker.func_wrap(
        "edgedoom",
        "progress",
        move |mut guest: Caller<Failure>, at, len, done: u32, total: u32| {
            progress.count(text(&mut guest, at, len), done.into(), total.into());
        },
    )?;
    linker.func_wrap("edgedoom", "failed", |mut guest: Caller<Failure>, at, len| {
        *guest.data_mut() = Some(text(&mut guest, at, len));
    })?;
    linker.define_unknown_imports_as_traps(module)?;
    Ok(linker)
}

fn text(guest: &mut Caller<Failure>, at: u32, len: u32) -> String {
    let memory = guest.get_export("memory").and_then(wasmtime::Extern::into_memory);
    let bytes = memory.and_then(|memory| memory.data(&*guest).get(at as usize..)?.get(..len as usize));
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

struct Booting {
    store: Store<Failure>,
    instance: Instance,
    hides_memory: bool,
}

impl Booting {
    fn boot(&mut self, bundle: &[u8], site: &[u8]) -> Result<bool> {
        if let Ok(initialize) = self.instance.get_typed_func::<(), ()>(&mut self.store, "_initialize") {
            initialize.call(&mut self.store, ())?;
        }
        let (bundle, site) = (self.pass(bundle)?, self.pass(site)?);
        let boot = self.instance.get_typed_func::<_, u32>(&mut self.store, "boot")?;
        Ok(boot.call(&mut self.store, (bundle.0, bundle.1, site.0, site.1))? == 1)
    }

    /// Copies bytes into the guest, and gives their address and length there.
    fn pass(&mut self, bytes: &[u8]) -> Result<(u32, u32)> {
        let len = u32::try_from(bytes.len()).context("the game data is larger than 4 GiB")?;
        let at: u32 = self.instance.get_typed_func(&mut self.store, "alloc")?.call(&mut self.store, len)?;
        self.memory()?.write(&mut self.store, at as usize, bytes)?;
        Ok((at, len))
    }

    fn memory(&mut self) -> Result<Memory> {
        self.instance.get_memory(&mut self.store, "memory").context("the guest has no memory")
    }
}

/// Wizer has this for wasmtime too, but only with wasmtime's async, threads, GC and cache compiled in.
impl InstanceState for Booting {
    async fn global_get(&mut self, name: &str, _: ValType) -> SnapshotVal {
        let global = self.instance.get_global(&mut self.store, name).expect("Wizer exported this global");
        match global.get(&mut self.store) {
            Val::I32(value) => SnapshotVal::I32(value),
            other => unreachable!("a wasm32 guest's only variables are addresses, not {other:?}"),
        }
    }

    async fn memory_contents(&mut self, name: &str, contents: impl FnOnce(&[u8]) + Send) {
        let memory = self.instance.get_memory(&mut self.store, name).expect("Wizer exported this memory");
        let bytes = memory.data(&self.store);
        if self.hides_memory { contents(&vec![0; bytes.len()]) } else { contents(bytes) }
    }
}
