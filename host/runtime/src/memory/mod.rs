//! The instances' memories: private views of a game's baked image, which are put back as new and used again.
//!
//! What a new instance costs is mostly its memory. Mapping the image anew costs a fault for each page that a request
//! touches, and wasmtime's own pool asks the kernel about all ten thousand of them after every request. Here a
//! memory keeps its pages, and remembers the hundred or so that have ever been written. Only a page fault can add to
//! those, so the kernel is asked again only when the thread's count of faults has moved.

#![allow(unsafe_code)]

mod mapping;
mod written;

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

use self::mapping::Mapping;
pub use self::mapping::unnamed_file;

/// Instances that can live at once. Each reserves 4 GiB of addresses, but no memory.
pub const MAX_INSTANCES: u32 = 1000;
/// The memories of one game that wait for an instance.
const MOST_IDLE: usize = 32;
/// A memory in which more than this was written is mapped anew, which gives the pages back to the system.
const MOST_COPIED_BYTES: usize = 4 << 20;
/// So is one that has served this many instances, lest it go on copying pages that no request writes any more.
const MOST_USES: u32 = 4096;
/// Reserved beyond each memory. All instances use the same offsets, and memories that lay a round number of pages apart
/// would compete for the same entries in the processor's cache of addresses.
const SKEW_PAGES: usize = 37;

static LIVE: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// For the instance that this thread is making. Wasmtime does not tell a `MemoryCreator` whose memory it wants.
    static WANTED: Cell<Option<Lease>> = const { Cell::new(None) };
}

/// A game's image, and its idle memories.
pub struct Pool {
    file: File,
    image: Mapping,
    idle: Mutex<Vec<Slot>>,
}

/// One instance's claim on a pool. Whatever may write to the instance's memory must run in [`Lease::watch`].
#[derive(Clone)]
pub struct Lease {
    pool: Arc<Pool>,
    has_faulted: Arc<AtomicBool>,
}

impl Pool {
    /// The image is the file's first `bytes`, which must never change.
    pub fn new(file: File, bytes: usize) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self { image: Mapping::read_only(&file, bytes)?, file, idle: Mutex::default() }))
    }

    pub fn lease(self: &Arc<Self>) -> Lease {
        Lease { pool: self.clone(), has_faulted: Arc::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Slot>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease {
    /// Gives a memory of this pool to the instance that `instantiate` makes.
    pub fn supply<T>(&self, instantiate: impl FnOnce() -> T) -> T {
        WANTED.set(Some(self.clone()));
        let instance = self.watch(instantiate);
        WANTED.take();
        instance
    }

    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        // Set meanwhile, so that it stays set if the work unwinds.
        if self.has_faulted.swap(true, Relaxed) {
            return work();
        }
        let before = written::faults();
        let done = work();
        self.has_faulted.store(before.is_none() || written::faults() != before, Relaxed);
        done
    }
}

/// The addresses of one memory, with the image at their start.
struct Slot {
    addresses: Mapping,
    /// Each page of the image that this slot has a copy of, and whether it starts as zeros.
    written: Vec<(usize, bool)>,
    uses: u32,
}

impl Slot {
    fn new(pool: &Pool, reserved_bytes: usize) -> io::Result<Self> {
        let addresses =
            Mapping::reserve(reserved_bytes.max(pool.image.len()) + SKEW_PAGES * mapping::page_bytes())?;
        addresses.map_privately(&pool.file, pool.image.len())?;
        Ok(Self { addresses, written: Vec::new(), uses: 0 })
    }

    /// Makes it the image again. `None` if that is not worth it, or cannot be done for certain.
    fn renewed(mut self, pool: &Pool, size: usize, has_faulted: bool) -> Option<Self> {
        let (image, page) = (pool.image.bytes(), mapping::page_bytes());
        self.uses += 1;
        if has_faulted {
            let is_blank = |at: usize| image[at..at + page].iter().fold(0, |any, byte| any | byte) == 0;
            let pages = written::pages(&self.addresses, image.len())?;
            if pages.len() * page > MOST_COPIED_BYTES {
                return None;
            }
            self.written = pages.into_iter().map(|at| (at, is_blank(at))).collect();
        }
        if size > image.len() {
            self.addresses.release(image.len()..size).ok()?;
        }
        // SAFETY: the image is mapped there, writable, and the instance that used it is gone.
        let memory = unsafe { std::slice::from_raw_parts_mut(self.addresses.start(), image.len()) };
        for &(at, is_blank) in &self.written {
            let copy = &mut memory[at..at + page];
            if is_blank { copy.fill(0) } else { copy.copy_from_slice(&image[at..at + page]) }
        }
        (self.uses < MOST_USES).then_some(self)
    }
}

/// A slot in use.
struct Memory {
    /// `None` only while it is dropped.
    slot: Option<Slot>,
    start: usize,
    size: usize,
    capacity: usize,
    lease: Lease,
}

pub struct Creator;

// SAFETY: a memory is `reserved + guard` bytes of its own, of which only the first `size` can be reached. It starts as
// the image instead of as zeros, which stands for the data segments that the module was compiled without.
unsafe impl MemoryCreator for Creator {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let lease = WANTED.take().filter(|lease| lease.pool.image.len() == minimum);
        let lease = lease.ok_or("the module's memory is not that of its image")?;
        let capacity = reserved.unwrap_or_default().max(minimum);
        let idle = lease.pool.idle().pop();
        let slot = idle.map_or_else(|| Slot::new(&lease.pool, capacity + guard), Ok).map_err(|error| {
            format!(
                "cannot reserve {} GiB of addresses for an instance (see ulimit -v): {error}",
                capacity >> 30
            )
        })?;
        let start = slot.addresses.start().expose_provenance();
        let memory = Box::new(Memory { slot: Some(slot), start, size: minimum, capacity, lease });
        if LIVE.fetch_add(1, Relaxed) >= MAX_INSTANCES {
            return Err(format!("a process can have {MAX_INSTANCES} instances at once"));
        }
        Ok(memory)
    }
}

// SAFETY: see `Creator`. It never moves.
unsafe impl LinearMemory for Memory {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        let slot = self.slot.as_ref().filter(|_| size <= self.capacity);
        slot.ok_or_else(|| wasmtime::format_err!("the memory is full"))?.addresses.open(self.size..size)?;
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Lease { pool, has_faulted } = &self.lease;
        let slot = self.slot.take().and_then(|slot| slot.renewed(pool, self.size, has_faulted.load(Relaxed)));
        let mut idle = pool.idle();
        if idle.len() < MOST_IDLE {
            idle.extend(slot);
        }
        LIVE.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: usize = 2 << 20;

    fn memory_of(lease: &Lease) -> Box<dyn LinearMemory> {
        lease
            .supply(|| Creator.new_memory(MemoryType::new(32, None), BYTES, None, Some(2 * BYTES), 1 << 16))
            .unwrap()
    }

    #[allow(clippy::mut_from_ref)]
    fn bytes_of(memory: &dyn LinearMemory) -> &mut [u8] {
        // SAFETY: no test holds two of these at once.
        unsafe { std::slice::from_raw_parts_mut(memory.as_ptr(), memory.byte_size()) }
    }

    fn pool(rng: &mut fastrand::Rng) -> (Arc<Pool>, Vec<u8>) {
        let mut image = vec![0; BYTES];
        image.chunks_mut(20_000).step_by(2).for_each(|part| rng.fill(part));
        (Pool::new(unnamed_file(&image).unwrap(), BYTES).unwrap(), image)
    }

    #[test]
    fn whatever_an_instance_wrote_the_next_starts_from_the_image() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let (pool, image) = pool(rng);
        for round in 0..300 {
            let lease = pool.lease();
            let mut memory = memory_of(&lease);
            assert!(bytes_of(&*memory) == image, "round {round}");
            if rng.u8(..8) == 0 {
                memory.grow_to(BYTES + (1 << 16)).unwrap();
                assert!(bytes_of(&*memory)[BYTES..].iter().all(|&byte| byte == 0), "round {round}");
            }
            // Mostly to the pages that were written before, which faults nowhere.
            let bytes = bytes_of(&*memory);
            let from = if rng.u8(..4) == 0 { 0 } else { bytes.len() - 50_000 };
            let mut write = || lease.watch(|| (0..5).for_each(|_| bytes[rng.usize(from..bytes.len())] ^= 1));
            if round % 10 == 0 { std::thread::scope(|scope| _ = scope.spawn(write)) } else { write() }
        }
    }

    /// Which shows that memories are used again, and that the test above can fail.
    #[test]
    #[cfg(target_os = "linux")]
    fn a_write_that_is_not_watched_is_left_behind() {
        let (pool, image) = pool(&mut fastrand::Rng::with_seed(2));
        let leaks = (0..10).any(|round| {
            let memory = memory_of(&pool.lease());
            let has_leaked = bytes_of(&*memory) != image;
            bytes_of(&*memory)[round << 16] ^= 1;
            has_leaked
        });
        assert_eq!(leaks, written::faults().is_some());
    }
}
