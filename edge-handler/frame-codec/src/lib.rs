//! The lossless encoding of a frame, as specified in docs/frame-codec.md.
//!
//! DOOM magnifies its textures and shades them through a small palette, so most pixels repeat the one
//! above or to the left, and the rest are among the few colours lately seen under the one above. Both
//! facts are coded with fixed tables: a frame carries none, and the encoder makes a single pass.

mod codes;
mod decode;
mod encode;
mod recent;

use std::ops::Range;

pub use decode::Decoder;
pub use encode::encode;
use model::{HEIGHT, WIDTH};

/// The most tags that a client may say it holds. The encoder ignores any more.
pub const MAX_HELD: usize = 16;

/// Why bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the frame is damaged")]
    Damaged,
    #[error("the frame is in format {0}, which this release cannot read")]
    Format(u8),
    #[error("the frame leaves out a part that this decoder does not hold")]
    NotHeld,
}

const FORMAT: u8 = 1;
const PALETTE_BYTES: usize = 768;

/// The first row of the status bar. What is above it is sent in every frame.
const BAR_TOP: usize = 168;
const BAR_HEIGHT: usize = HEIGHT - BAR_TOP;
/// The columns of the status bar's pieces, which change at different times: ammo, health and arms, face,
/// armour and keys, ammo table.
const PIECES: [Range<usize>; 5] = [0..48, 48..144, 144..176, 176..240, 240..WIDTH];
/// What a client can hold: the palette, then the pieces.
const PARTS: usize = 1 + PIECES.len();
