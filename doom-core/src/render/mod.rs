//! The 3D view, which c/render/ draws.

#![allow(unsafe_code)]

mod sight;

pub use sight::Sight;

use crate::ffi::*;

unsafe extern "C" {
    safe fn ed_render_init();
    fn ed_render_view(player: &player_t, blocks: i32, detail: i32, sight: Option<&sight::Buffers<'_>>);
    safe fn ed_view_top(blocks: i32) -> i32;
    fn ed_discover(player: &player_t, seen: *mut u8);
}

pub fn init() {
    ed_render_init();
}

/// Draws the view and its border over a cleared screen. The player must have a body.
pub fn view(player: &player_t, blocks: i32, detail: i32, sight: Option<&mut Sight>) {
    assert!(player.mo.get().is_some());
    // SAFETY: it has, and the buffers cover the screen.
    unsafe { ed_render_view(player, blocks, detail, sight.map(Sight::buffers).as_ref()) }
}

/// Sets the bit of each line in the player's view.
pub fn discover(player: &player_t, seen: &mut [u8]) {
    assert!(seen.len() * 8 >= all_lines().len());
    if player.mo.get().is_some() {
        // SAFETY: it sets only the bits of the map's lines, which `seen` holds.
        unsafe { ed_discover(player, seen.as_mut_ptr()) }
    }
}

/// The top of the view, which the pause sign hangs from.
pub fn top(blocks: i32) -> i32 {
    ed_view_top(blocks)
}
