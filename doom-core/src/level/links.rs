//! The lists of things in each sector and block.
//!
//! A thing goes to the head of both lists when it is linked, and their order decides which of two things
//! is hit first, or drawn on top. So the order in which things were last linked is all that a state needs
//! to rebuild every list.

#![allow(non_snake_case, unsafe_code)]

use std::cell::RefCell;

use crate::ffi::*;

/// Every linking since the level was set up or restored. An entry is stale once its thing is linked again.
static ORDER: Single<RefCell<Vec<&'static mobj_t>>> = Single(RefCell::new(Vec::new()));

pub fn forget_order() {
    ORDER.borrow_mut().clear();
}

/// Declares that the things so far were linked in the order in which they think, which needs no record.
pub fn settle() {
    ORDER.borrow_mut().drain(..).for_each(|thing| thing.linked_at.set(0));
}

/// Closes the gaps in the values of `linked_at`, and returns the highest.
pub fn number_in_order() -> usize {
    let mut order = ORDER.borrow_mut();
    drop_stale(&mut order);
    order.len()
}

fn drop_stale(order: &mut Vec<&'static mobj_t>) {
    let (mut seen, mut kept) = (0, 0);
    order.retain(|thing| {
        seen += 1;
        let is_current = thing.linked_at.get() == seen && !thing.is_removed();
        if is_current {
            kept += 1;
            thing.linked_at.set(kept);
        }
        is_current
    });
}

/// The value of `block` for a thing with these flags that is linked here.
pub fn block_for(x: i32, y: i32, flags: i32) -> i32 {
    let column = x.wrapping_sub(bmaporgx.get()) >> MAPBLOCKSHIFT;
    let row = y.wrapping_sub(bmaporgy.get()) >> MAPBLOCKSHIFT;
    let block = row.wrapping_mul(bmapwidth.get()).wrapping_add(column);
    let is_inside = (0..bmapwidth.get()).contains(&column)
        && (0..bmapheight.get()).contains(&row)
        && (0..ed_block_count.get()).contains(&block);
    if is_inside && flags & MF_NOBLOCKMAP == 0 { block + 1 } else { 0 }
}

/// Puts a thing in the lists that its `in_sector` and `block` name. Whether a list is empty cannot be guessed, so
/// that is no branch: with no next thing, the link back is written to this one, and then replaced.
#[inline(always)]
pub fn link(thing: &'static mobj_t, sector: &sector_t) {
    if thing.in_sector.get() != 0 {
        let next = sector.thinglist.replace(Some(thing));
        next.unwrap_or(thing).sprev.set(Some(thing));
        thing.sprev.set(None);
        thing.snext.set(next);
    }
    if let Some(head) = all_blocks().get((thing.block.get() - 1) as usize) {
        let next = head.replace(Some(thing));
        next.unwrap_or(thing).bprev.set(Some(thing));
        thing.bprev.set(None);
        thing.bnext.set(next);
    }
}

/// Links a thing, and notes that it is the latest.
pub fn link_last(thing: &'static mobj_t) {
    link(thing, thing.sector());
    let mut order = ORDER.borrow_mut();
    if order.len() == order.capacity() {
        drop_stale(&mut order);
        let room = order.len().max(256);
        order.reserve(room);
    }
    order.push(thing);
    thing.linked_at.set(order.len() as i32);
}

#[unsafe(no_mangle)]
pub extern "C" fn P_SetThingPosition(thing: &'static mobj_t) {
    let (x, y, flags) = (thing.x.get(), thing.y.get(), thing.flags.get());
    thing.subsector.set(Some(R_PointInSubsector(x, y)));
    if thing.is_removed() {
        return;
    }
    thing.in_sector.set((flags & MF_NOSECTOR == 0).into());
    thing.block.set(block_for(x, y, flags));
    if thing.block.get() == 0 && flags & MF_NOBLOCKMAP == 0 {
        thing.bnext.set(None);
    }
    link_last(thing);
}

/// Leaves the thing's own `snext` and `bnext`, since the engine may be walking through it.
#[unsafe(no_mangle)]
pub extern "C" fn P_UnsetThingPosition(thing: &mobj_t) {
    if thing.in_sector.replace(0) != 0 {
        let (previous, next) = (thing.sprev.get(), thing.snext.get());
        next.inspect(|next| next.sprev.set(previous));
        previous.map_or(&thing.sector().thinglist, |previous| &previous.snext).set(next);
    }
    if let Some(head) = all_blocks().get((thing.block.replace(0) - 1) as usize) {
        let (previous, next) = (thing.bprev.get(), thing.bnext.get());
        next.inspect(|next| next.bprev.set(previous));
        previous.map_or(head, |previous| &previous.bnext).set(next);
    }
}
