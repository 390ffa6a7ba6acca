//! Memory for the engine.
//!
//! What is allocated while baking stays for good. Thinkers come from slots that are handed out in order,
//! zeroed, and taken back all at once when a level is entered. So a removed thing stays readable through
//! the references that vanilla leaves dangling, and no result depends on what was allocated before.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;

use super::journal;
use crate::MAX_THINKERS;
use crate::ffi::*;

const CHUNK: usize = 1024;

struct Slots {
    chunks: RefCell<Vec<&'static [mobj_t]>>,
    /// What is left of the newest chunk.
    free: Cell<&'static [mobj_t]>,
    used: Cell<usize>,
    loading_geometry: Cell<bool>,
    /// The things of the later rules, which have slots of their own.
    elsewhere: Cell<usize>,
}

static SLOTS: Single<Slots> = Single(Slots {
    chunks: RefCell::new(Vec::new()),
    free: Cell::new(&[]),
    used: Cell::new(0),
    loading_geometry: Cell::new(false),
    elsewhere: Cell::new(0),
});

/// Runs the engine's map loader, whose `PU_LEVEL` blocks must outlive the level.
pub fn keeping_level_blocks<T>(load: impl FnOnce() -> T) -> T {
    SLOTS.loading_geometry.set(true);
    let loaded = load();
    SLOTS.loading_geometry.set(false);
    loaded
}

/// Takes back every slot.
pub fn reset() {
    SLOTS.used.set(0);
    SLOTS.elsewhere.set(0);
    SLOTS.free.set(&[]);
}

/// Slots handed out since the last reset, to thinkers that are gone too.
pub fn used() -> usize {
    SLOTS.used.get() + SLOTS.elsewhere.get()
}

#[inline]
pub fn count_one_elsewhere() {
    SLOTS.elsewhere.set(SLOTS.elsewhere.get() + 1);
}

/// Hands out the first `count` slots at once, zeroed. For use after `reset`.
pub fn first_slots(count: usize) -> impl Iterator<Item = &'static [mobj_t]> {
    SLOTS.used.set(count);
    (0..count).step_by(CHUNK).map(move |start| {
        let (slots, free) = chunk(start / CHUNK).split_at(CHUNK.min(count - start));
        SLOTS.free.set(free);
        mobj_t::zero(slots);
        slots
    })
}

/// The slots that are handed out. A thinker joins the end of the list as it gets one, so but for those that are
/// removed, these are the list in its order.
pub fn slots() -> impl Iterator<Item = &'static [mobj_t]> {
    let count = SLOTS.used.get();
    (0..count).step_by(CHUNK).map(move |start| &chunk(start / CHUNK)[..CHUNK.min(count - start)])
}

fn chunk(number: usize) -> &'static [mobj_t] {
    let mut chunks = SLOTS.chunks.borrow_mut();
    if number == chunks.len() {
        chunks.push(Box::leak(mobj_t::zeroed(CHUNK)));
    }
    chunks[number]
}

/// A zeroed slot. A thing is the largest thinker.
pub fn slot() -> &'static mobj_t {
    let used = SLOTS.used.replace(SLOTS.used.get() + 1);
    let (slot, rest) = SLOTS.free.get().split_first().unwrap_or_else(|| next_chunk(used));
    SLOTS.free.set(rest);
    slot.clear();
    slot
}

#[cold]
fn next_chunk(used: usize) -> (&'static mobj_t, &'static [mobj_t]) {
    if used >= 3 * MAX_THINKERS {
        journal::fault("things are spawning without end");
    }
    let chunk = chunk(used / CHUNK);
    (&chunk[0], &chunk[1..])
}

#[unsafe(no_mangle)]
extern "C" fn Z_Malloc(size: i32, tag: i32, user: Option<&Cell<*const c_void>>) -> *const c_void {
    let size = size as usize;
    let block = if (tag == PU_LEVEL || tag == PU_LEVSPEC) && !SLOTS.loading_geometry.get() {
        assert!(size <= size_of::<mobj_t>());
        ptr::from_ref(slot()).cast()
    } else {
        vec![0u64; size.div_ceil(8).max(1)].leak().as_mut_ptr().cast_const().cast()
    };
    if let Some(user) = user {
        user.set(block);
    }
    block
}

#[unsafe(no_mangle)]
extern "C" fn Z_Free(_block: *const c_void) {}

#[unsafe(no_mangle)]
extern "C" fn Z_ChangeTag2(_block: *const c_void, _tag: i32, _file: *const c_void, _line: i32) {}
