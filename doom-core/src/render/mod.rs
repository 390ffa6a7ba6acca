//! The 3D view, which c/render/ draws.

#![allow(unsafe_code)]

mod art;
mod canvas;
pub mod plates;
mod sight;
mod stamps;

pub use art::{bake_later_sprites, init};
pub use canvas::Canvas;
pub use sight::Sight;
pub use stamps::cutout;

use crate::ffi::*;

unsafe extern "C" {
    fn ed_render_view(player: &player_t, blocks: i32, detail: i32, sight: Option<&sight::Buffers>);
    fn ed_automap_draw(seen: *const u8, rows: i32);
    fn ed_automap_draw_around(player: &player_t, seen: *const u8);
    safe fn ed_view_top(blocks: i32) -> i32;
    safe fn ed_is_false_wall(line: &line_t, side: i32) -> i32;
    fn ed_discover(player: &player_t, seen: *mut u8);
}

/// Draws the view and its border on a canvas that has begun. The player must have a body.
pub fn view(canvas: &mut Canvas, player: &player_t, blocks: i32, detail: i32, sight: Option<&mut Sight>) {
    assert!(player.mo.get().is_some());
    let buffers = sight.map(|sight| sight.buffers(canvas.size()));
    // SAFETY: it has, and the buffers cover the frame.
    unsafe { ed_render_view(player, blocks, detail, buffers.as_ref()) }
}

/// Draws the automap in this many of the canvas's rows, or with 0 as vanilla does. `seen` has a bit for each line.
pub fn automap(canvas: &mut Canvas, seen: &[u8], rows: i32) {
    assert!(seen.len() * 8 >= all_lines().len() && rows as u32 <= canvas.size().height);
    // SAFETY: it reads only the bits of the map's lines, and writes only those rows.
    unsafe { ed_automap_draw(seen.as_ptr(), rows) }
}

/// Fills a canvas that has begun with the automap around a player, who must have a body.
pub fn surroundings(_: &mut Canvas, player: &player_t, seen: &[u8]) {
    assert!(seen.len() * 8 >= all_lines().len() && player.mo.get().is_some());
    // SAFETY: it reads only the bits of the map's lines, and writes only the canvas.
    unsafe { ed_automap_draw_around(player, seen.as_ptr()) }
}

/// Sets the bit of each line in the player's view.
pub fn discover(player: &player_t, seen: &mut [u8]) {
    assert!(seen.len() * 8 >= all_lines().len());
    if player.mo.get().is_some() {
        // SAFETY: it sets only the bits of the map's lines, which `seen` holds.
        unsafe { ed_discover(player, seen.as_mut_ptr()) }
    }
}

/// Whether a solid picture fills the opening in one of the map's lines, from its front and from its back.
pub fn false_walls(line: &line_t) -> [bool; 2] {
    [0, 1].map(|side| ed_is_false_wall(line, side) != 0)
}

/// The top of the view, which the pause sign hangs from.
pub fn top(blocks: i32) -> i32 {
    ed_view_top(blocks)
}
