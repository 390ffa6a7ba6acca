//! The 3D view.

#![allow(unsafe_code)]

use std::cell::Cell;

use model::{HEIGHT, Observation, Observe, WIDTH};

use crate::ffi::*;

unsafe extern "C" {
    safe static setblocks: Int;
    safe static setdetail: Int;
    safe fn R_Init();
    safe fn R_SetViewSize(blocks: i32, detail: i32);
    safe fn R_ExecuteSetViewSize();
    safe fn R_RenderPlayerView(player: &player_t);
    safe fn V_RestoreBuffer();
}

pub fn init() {
    I_VideoBuffer.set(Some(Box::leak(Box::new(Cell::new([0; WIDTH * HEIGHT])))));
    V_RestoreBuffer();
    R_Init();
    R_ExecuteSetViewSize();
}

/// Draws the view and its border over a cleared screen.
pub fn view(player: &player_t, blocks: i32, detail: i32, _observe: Observe, _observation: &mut Observation) {
    if (setblocks.get(), setdetail.get()) != (blocks, detail) {
        R_SetViewSize(blocks, detail);
        R_ExecuteSetViewSize();
    }
    R_RenderPlayerView(player);
}

/// Sets the bit of each line in the player's view.
pub fn discover(_player: &player_t, _seen: &mut [u8]) {}

/// The top of the view, which the pause sign hangs from.
pub fn top(blocks: i32) -> i32 {
    if blocks >= 10 { 0 } else { (168 - ((blocks * 168 / 10) & !7)) / 2 }
}
