//! The lines and sides that play has changed.
//!
//! They are changed in place, in the baked map, and only a few ever are. This list of them is what saving
//! looks through, and what entering the next map undoes.

#![allow(unsafe_code)]

use std::cell::RefCell;

use crate::ffi::*;

/// A line's special or a side's texture.
#[derive(Clone, Copy)]
pub struct Change {
    /// Counts the lines, and then each side's top, middle and bottom.
    pub place: u32,
    pub field: &'static Short,
    pub original: i16,
}

static CHANGES: Single<RefCell<Vec<Change>>> = Single(RefCell::new(Vec::new()));

/// How many places the map in use has.
pub fn places() -> u32 {
    (all_lines().len() + 3 * all_sides().len()) as u32
}

/// Notes that a place is about to change.
pub fn note(place: u32) -> Change {
    let mut changes = CHANGES.borrow_mut();
    let at = changes.binary_search_by_key(&place, |change| change.place).unwrap_or_else(|at| {
        let field = match (place as usize).checked_sub(all_lines().len()) {
            None => &all_lines()[place as usize].special,
            Some(texture) => {
                let side = &all_sides()[texture / 3];
                [&side.toptexture, &side.midtexture, &side.bottomtexture][texture % 3]
            }
        };
        changes.insert(at, Change { place, field, original: field.get() });
        at
    });
    changes[at]
}

/// The places that differ from the baked map, in order.
pub fn differing() -> Vec<u32> {
    CHANGES
        .borrow()
        .iter()
        .filter(|change| change.field.get() != change.original)
        .map(|change| change.place)
        .collect()
}

pub fn undo() {
    CHANGES.borrow_mut().drain(..).for_each(|change| change.field.set(change.original));
}

#[unsafe(no_mangle)]
extern "C" fn ed_line_changes(line: &line_t) {
    note(line.number.get() as u32);
}

#[unsafe(no_mangle)]
pub extern "C" fn ed_side_changes(side: i32) {
    let top = all_lines().len() as u32 + 3 * side as u32;
    for place in top..top + 3 {
        note(place);
    }
}
