//! Two heaps: one that is baked, and one for requests.
//!
//! While booting, freed memory is zeroed, as a snapshot leaves zeros out. Requests then get a heap of their
//! own. In the holes of the first, their few small allocations would be strewn over many pages, each of
//! which a fresh instance must copy.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::cell::{Cell, UnsafeCell};
use std::ptr;

use dlmalloc::Dlmalloc;

const PAGE: usize = 64 << 10;
/// Enough for a usual request, which then need not grow the memory: a system call on most hosts.
const RESERVE: usize = 1 << 20;

#[global_allocator]
static HEAP: Heap =
    Heap { current: UnsafeCell::new(Dlmalloc::new_with_allocator(Pages)), serving_from: Cell::new(0) };

struct Heap {
    current: UnsafeCell<Dlmalloc<Pages>>,
    /// Everything below is baked. 0 while booting.
    serving_from: Cell<usize>,
}

// SAFETY: a guest has one thread.
unsafe impl Sync for Heap {}

pub(crate) fn start_serving() {
    HEAP.serving_from.set(memory_size::<0>() * PAGE);
    // SAFETY: no allocation is under way, and blocks of the old heap are never given to the new one.
    unsafe { HEAP.current.get().write(Dlmalloc::new_with_allocator(Pages)) };
    drop(std::hint::black_box(Vec::<u8>::with_capacity(RESERVE)));
}

impl Heap {
    fn is_baked(&self, block: *mut u8) -> bool {
        block.addr() < self.serving_from.get()
    }

    fn is_booting(&self) -> bool {
        self.serving_from.get() == 0
    }
}

// SAFETY: dlmalloc keeps the contract, and is given back only its own blocks. It calls nothing that
// allocates, so on one thread each reference to it is the only one.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe { (*self.current.get()).malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above; the caller gives up `layout.size()` bytes at `block`.
        unsafe {
            if self.is_booting() {
                block.write_bytes(0, layout.size());
                // The compiler would drop a write to memory that is about to be freed.
                std::hint::black_box(block);
            }
            if !self.is_baked(block) {
                (*self.current.get()).free(block, layout.size(), layout.align());
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above; the copy is of what both blocks hold, and they are distinct.
        unsafe {
            if !self.is_booting() && !self.is_baked(block) {
                return (*self.current.get()).realloc(block, layout.size(), layout.align(), size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

/// New pages only. dlmalloc's own source would also claim the linker's spare bytes, which belong to libc.
struct Pages;

// SAFETY: each region is new, zeroed, and never taken back.
unsafe impl dlmalloc::Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let pages = size.div_ceil(PAGE);
        match memory_grow::<0>(pages) {
            usize::MAX => (ptr::null_mut(), 0, 0),
            first => (ptr::with_exposed_provenance_mut(first * PAGE), pages * PAGE, 0),
        }
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
