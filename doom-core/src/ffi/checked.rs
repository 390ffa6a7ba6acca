//! The C functions that trust a pointer or an index, each behind the check that it lacks.

#![allow(non_snake_case)]

use std::ffi::c_void;

use model::SAVE_SLOTS;

use super::*;

mod c {
    use super::*;

    unsafe extern "C" {
        pub fn ed_reserve_geometry(most_sectors: i32, most_lines: i32, most_blocks: i32);
        pub fn ed_load_geometry(things_lump: i32, named_lumps: *const [Option<&u8>; 3]) -> &'static Geometry;
        pub fn P_SpawnMobj(x: i32, y: i32, z: i32, kind: i32) -> &'static mobj_t;
        pub fn P_CheckSight(looker: &mobj_t, target: &mobj_t) -> i32;
        pub fn G_DeathMatchSpawnPlayer(seat: i32);
        pub fn G_DoReborn(seat: i32);
        pub fn ed_menu_name_slot(slot: i32, name: *const u8);
        pub fn ed_draw_message(text: *const u8);
        pub fn W_CacheLumpName(name: Text, tag: i32) -> *const c_void;
        pub fn V_DrawPatch(x: i32, y: i32, patch: *const c_void);
    }
}

// These two depend on what the lumps hold, which no check here could know.
pub use c::{ed_load_geometry, ed_reserve_geometry};

pub fn P_SpawnMobj(x: i32, y: i32, z: i32, kind: i32) -> &'static mobj_t {
    assert!((kind as usize) < mobjinfo.len());
    // SAFETY: there is such a kind.
    unsafe { c::P_SpawnMobj(x, y, z, kind) }
}

pub fn P_CheckSight(looker: &mobj_t, target: &mobj_t) -> bool {
    // SAFETY: each is in a sector.
    [looker, target].iter().all(|it| it.subsector.get().is_some())
        && unsafe { c::P_CheckSight(looker, target) != 0 }
}

pub fn G_DeathMatchSpawnPlayer(seat: usize) {
    assert!(seat < players.len());
    // SAFETY: there is such a seat.
    unsafe { c::G_DeathMatchSpawnPlayer(seat as i32) }
}

pub fn G_DoReborn(seat: usize) {
    assert!(seat < players.len());
    // SAFETY: there is such a seat.
    unsafe { c::G_DoReborn(seat as i32) }
}

pub fn ed_menu_name_slot(slot: usize, name: &[u8]) {
    assert!(slot < SAVE_SLOTS && name.last() == Some(&0));
    // SAFETY: there is such a slot, and the name ends.
    unsafe { c::ed_menu_name_slot(slot as i32, name.as_ptr()) }
}

pub fn ed_draw_message(text: &[u8]) {
    assert_eq!(text.last(), Some(&0));
    // SAFETY: the text ends.
    unsafe { c::ed_draw_message(text.as_ptr()) }
}

/// Draws one of the interface's pictures.
pub fn V_DrawPatch(x: i32, y: i32, name: Text) {
    // SAFETY: the `wad` crate has checked the interface's pictures, and a missing one is an empty patch.
    unsafe { c::V_DrawPatch(x, y, c::W_CacheLumpName(name, 0)) }
}
