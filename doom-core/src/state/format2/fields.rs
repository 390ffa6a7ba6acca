//! Codes for the later rules' kinds of field.

use std::cell::Cell;

use later::Fixed;

use crate::seam;
use crate::state::coder::{Coder, Result};

#[inline(always)]
pub fn flag(c: &mut impl Coder, field: &Cell<bool>) {
    field.set(c.flag(field.get()));
}

#[inline(always)]
pub fn fixed(c: &mut impl Coder, field: &Cell<Fixed>, usual: Fixed) {
    c.fixed(seam::as_int(field), usual.0);
}

/// An entry of the table of frames.
#[inline(always)]
pub fn frame(c: &mut impl Coder, w: &later::World, frame: &later::Frame) -> Result<&'static later::Frame> {
    Ok(w.frame(c.index(frame.number as usize, w.tables.frames.len(), "there is no such frame")? as i32))
}
