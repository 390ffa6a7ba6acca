//! Rust's view of the C engine.
//!
//! Every field and global is a [`Cell`], since C may change it during any call, and every pointer is a
//! `'static` reference, since nothing is ever freed. That makes the rest of the crate safe code, on one
//! condition: only the holder of the single [`Engine`](crate::Engine) touches any of it.

#![allow(non_camel_case_types, non_upper_case_globals, unsafe_code)]

mod checked;
mod engine;
mod structs;
mod thinkers;
mod variables;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ops::Deref;
use std::ptr::{self, NonNull};

pub use checked::*;
pub use engine::*;
pub use structs::*;
pub use thinkers::*;
pub use variables::{Cells, Table, Values};

include!(concat!(env!("OUT_DIR"), "/layout.rs"));

/// For the checks in layout.rs.
const fn size_of_field<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

pub type Int = Cell<i32>;
pub type Short = Cell<i16>;
pub type Ref<T> = Cell<Option<&'static T>>;

/// A C string that is never freed.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Text(NonNull<c_char>);

impl Text {
    pub fn new(text: &'static CStr) -> Self {
        Self(NonNull::from_ref(text).cast())
    }

    pub fn as_c_str(self) -> &'static CStr {
        // SAFETY: a `Text` is a C literal, a static buffer or a leaked `CStr`.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }
    }
}

/// Lets the platform layer keep statics beside the C globals, under the same rule.
pub struct Single<T>(pub T);

// SAFETY: only reached through `&mut Engine`, of which there is one.
unsafe impl<T> Sync for Single<T> {}

impl<T> Deref for Single<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// An array that C holds as a pointer, with its length elsewhere.
#[repr(transparent)]
pub struct Array<T>(Cell<*const T>);

impl<T> Array<T> {
    /// # Safety
    /// C must have allocated at least `length` elements.
    unsafe fn slice(&self, length: &Int) -> &'static [T] {
        // SAFETY: the caller vouches for the length, and nothing is freed.
        unsafe { std::slice::from_raw_parts(self.0.get(), length.get() as usize) }
    }
}

macro_rules! arrays {
    ($($accessor:ident: $array:ident[$length:ident] of $element:ty;)*) => {$(
        /// Of the map in use.
        pub fn $accessor() -> &'static [$element] {
            // SAFETY: `ed_use_geometry` sets each length with its array, and baking leaves a map in use.
            unsafe { $array.slice(&$length) }
        }
    )*};
}

arrays! {
    all_sectors: sectors[numsectors] of sector_t;
    all_subsectors: subsectors[numsubsectors] of subsector_t;
    all_lines: lines[numlines] of line_t;
    all_sides: sides[numsides] of side_t;
    all_blocks: blocklinks[ed_block_count] of Ref<mobj_t>;
    line_marks: ed_line_marks[numlines] of Int;
}

/// The seats that have a player in the world.
pub fn seated() -> impl Iterator<Item = usize> {
    (0..playeringame.len()).filter(|&seat| playeringame[seat].get() != 0)
}

/// The position in `array` of the element that is, or holds, `part`.
pub fn position<T, U>(array: &[T], part: &U) -> Option<usize> {
    let offset = ptr::from_ref(part).addr().wrapping_sub(array.as_ptr().addr());
    Some(offset / size_of::<T>()).filter(|&index| index < array.len())
}

pub fn same<T>(a: Option<&T>, b: Option<&T>) -> bool {
    a.map(ptr::from_ref) == b.map(ptr::from_ref)
}

impl sector_t {
    /// The bytes of its heights, flats, light and special, to compare at once.
    #[inline(always)]
    pub fn surfaces(&self) -> [u64; 2] {
        const { assert!(std::mem::offset_of!(sector_t, tag) == size_of::<[u64; 2]>()) };
        // SAFETY: they are its first fields, and have no padding.
        unsafe { ptr::from_ref(self).cast::<[u64; 2]>().read_unaligned() }
    }
}

/// A C struct or array made of cells, for which all zeros is a value.
///
/// # Safety
/// Every byte of it must be inside a [`Cell`] or padding, and valid when zero.
pub unsafe trait Plain: Sized {
    fn zero(values: &[Self]) {
        // SAFETY: by the trait's contract.
        unsafe { values.as_ptr().cast_mut().write_bytes(0, values.len()) }
    }

    fn copy(from: &[Self], to: &[Self]) {
        assert_eq!(from.len(), to.len());
        // SAFETY: by the trait's contract; the lengths agree.
        unsafe { ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), to.len()) }
    }

    fn clear(&self) {
        Self::zero(std::slice::from_ref(self));
    }

    fn assign(&self, from: &Self) {
        Self::copy(std::slice::from_ref(from), std::slice::from_ref(self));
    }

    fn zeroed(count: usize) -> Box<[Self]> {
        // SAFETY: by the trait's contract.
        unsafe { Box::new_zeroed_slice(count).assume_init() }
    }

    fn duplicate(values: &[Self]) -> Box<[Self]> {
        let copy = Self::zeroed(values.len());
        Self::copy(values, &copy);
        copy
    }
}

macro_rules! plain {
    ($($name:ty),*) => {$(
        // SAFETY: all its fields are cells of integers or of optional references.
        unsafe impl Plain for $name {}
    )*};
}

plain!(
    Int,
    Ref<mobj_t>,
    Ref<plat_t>,
    Ref<ceiling_t>,
    mobj_t,
    sector_t,
    player_t,
    ticcmd_t,
    mapthing_t,
    button_t
);
plain!(lightflash_t, lumpinfo_t);
