//! The one thing in which the formats' encoders differ: how a new pixel's colour is found in a list.

use wide::{u8x16, u16x8};

/// Sixteen pixels, and those around each.
#[derive(Clone, Copy)]
pub struct Neighbours {
    pub pixels: u8x16,
    pub lefts: u8x16,
    pub above: u8x16,
    pub above_lefts: u8x16,
}

/// A new pixel is two bytes, which go through these three steps.
pub trait Lists {
    /// The first bytes of sixteen pixels, and the second.
    fn pairs(neighbours: Neighbours) -> [u8x16; 2];

    /// Takes the new pixels in their order.
    fn look_up(&mut self, pixels: &mut [[u8; 2]]);

    /// The bits of eight pixels, and their lengths.
    fn codes(pixels: u16x8) -> [u16x8; 2];
}
