//! Where everything stood before a step's last tic, so that a frame can be drawn part of the way through that tic.

#![allow(unsafe_code)]

use std::cell::RefCell;

use model::Between;

use super::Map;
use crate::ffi::*;

/// A position, height or angle as it was.
struct Earlier {
    field: &'static Int,
    value: i32,
    /// The thing that it moves with.
    owner: Option<&'static mobj_t>,
}

struct Motion {
    earlier: Vec<Earlier>,
    /// The things that have been teleported since.
    jumped: Vec<&'static mobj_t>,
}

static MOTION: Single<RefCell<Motion>> =
    Single(RefCell::new(Motion { earlier: Vec::new(), jumped: Vec::new() }));

/// Nothing is then drawn on its way. Entering a map does this, so no frame lies between two levels.
pub fn forget() {
    let mut motion = MOTION.borrow_mut();
    motion.earlier.clear();
    motion.jumped.clear();
}

/// For a map that has been animated. `scrolled` are the offsets that scroll, beyond vanilla's.
pub fn remember(map: &Map, scrolled: impl Iterator<Item = &'static Int>) {
    let earlier = &mut MOTION.borrow_mut().earlier;
    let mut note = |owner, field: &'static Int| earlier.push(Earlier { field, value: field.get(), owner });
    for thing in things() {
        [&thing.x, &thing.y, &thing.z].into_iter().for_each(|field| note(Some(thing), field));
    }
    for player in seated().map(|seat| &players[seat]) {
        // A player who is about to get a new body will look from somewhere else.
        if let Some(body) = player.mo.get().filter(|_| player.playerstate.get() != PST_REBORN) {
            [&body.angle, &player.viewz].into_iter().for_each(|field| note(Some(body), field));
            player
                .psprites
                .iter()
                .flat_map(|part| [&part.sx, &part.sy])
                .for_each(|field| note(Some(body), field));
        }
    }
    all_sectors()
        .iter()
        .flat_map(|it| [&it.floorheight, &it.ceilingheight])
        .for_each(|field| note(None, field));
    // Each only once, or it would be moved back twice.
    let mut offsets =
        Vec::from_iter(map.scrollers.iter().map(|(side, ..)| &side.textureoffset).chain(scrolled));
    offsets.sort_unstable_by_key(|offset| offset.as_ptr());
    offsets.dedup_by_key(|offset| offset.as_ptr());
    offsets.into_iter().for_each(|offset| note(None, offset));
}

/// Puts what has moved part of the way back, for as long as `draw` takes, and tells it whether anything has.
pub fn rewound(between: Between, draw: impl FnOnce(bool)) {
    let mut motion = MOTION.borrow_mut();
    let Motion { earlier, jumped } = &mut *motion;
    jumped.sort_unstable_by_key(|&thing| std::ptr::from_ref(thing));
    let is_gone = |owner: &mobj_t| {
        owner.is_removed() || jumped.binary_search_by_key(&std::ptr::from_ref(owner), |&it| it).is_ok()
    };
    earlier.retain(|it| it.field.get() != it.value && !it.owner.is_some_and(is_gone));
    for Earlier { field, value, .. } in earlier.iter_mut() {
        // By the shorter way round, which suits angles and the edges of the world alike.
        let change = i64::from(field.get().wrapping_sub(*value)) * i64::from(between.parts());
        *value = field.replace(value.wrapping_add((change / i64::from(Between::PARTS)) as i32));
    }
    draw(!earlier.is_empty());
    earlier.drain(..).for_each(|Earlier { field, value, .. }| field.set(value));
}

#[unsafe(no_mangle)]
pub extern "C" fn ed_jumped(thing: &'static mobj_t) {
    let mut motion = MOTION.borrow_mut();
    if !motion.earlier.is_empty() {
        motion.jumped.push(thing);
    }
}
