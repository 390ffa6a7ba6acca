//! How wasmtime is set up: one way to compile, and one engine in a process that runs all games.

use std::sync::OnceLock;
use std::time::Duration;

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// How often a running guest is asked whether its time is up.
pub const TICK: Duration = Duration::from_millis(10);
/// Instances that can live at once. Each reserves 4 GiB of addresses, but no memory.
pub const MAX_INSTANCES: u32 = 1000;
/// The most that is copied back to reset an instance's memory; the kernel resets the rest by page faults.
const KEEP_RESIDENT_BYTES: usize = 4 << 20;

/// All that affects compiled code.
pub fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true);
    // Always map the baked memory copy-on-write, however many zeros it holds.
    config.memory_guaranteed_dense_image_size(1 << 32);
    // Backtraces need only the functions' names.
    config.generate_address_map(false).native_unwind_info(false);
    config
}

pub fn shared() -> anyhow::Result<&'static Engine> {
    static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();
    let engine = ENGINE.get_or_init(|| start().map_err(|error| format!("cannot start wasmtime: {error:#}")));
    engine.as_ref().map_err(|error| anyhow::anyhow!("{error}"))
}

fn start() -> anyhow::Result<Engine> {
    // Some systems will not reserve the pool's addresses. There each instance maps its own, more slowly.
    let engine = Engine::new(config().allocation_strategy(pool())).or_else(|error| {
        crate::report::warning(format_args!("instances are not pooled: {error:#}"));
        Engine::new(&config())
    })?;
    let ticking = engine.clone();
    std::thread::Builder::new().name("deadlines".into()).spawn(move || {
        loop {
            std::thread::sleep(TICK);
            ticking.increment_epoch();
        }
    })?;
    Ok(engine)
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    // A component is the guest and two small modules that wire up its imports through a second table.
    pool.total_component_instances(MAX_INSTANCES).total_memories(MAX_INSTANCES);
    pool.total_core_instances(4 * MAX_INSTANCES).total_tables(2 * MAX_INSTANCES);
    pool.table_keep_resident(1 << 20).max_unused_warm_slots(32);
    // A fresh instance's cost is mostly page faults. Where the kernel can list the pages that were written
    // (Linux 6.7), copying just those back leaves everything mapped for the next one. Elsewhere the same
    // setting would copy the start of memory blindly.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Yes).linear_memory_keep_resident(KEEP_RESIDENT_BYTES);
    }
    pool
}
