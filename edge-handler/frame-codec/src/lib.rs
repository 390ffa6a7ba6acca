//! The encodings of a frame, as specified in docs/frame-codec.md: the lossless one, [`jpeg`], and [`layered`], which
//! is made of those two.
//!
//! DOOM magnifies its textures and shades them through a small palette, so most pixels repeat the one
//! above or to the left, and the rest are among a few colours that go with a neighbour's. Both
//! facts are coded with fixed tables: a frame carries none, and the encoder makes a single pass.

mod codes;
mod decode;
mod encode;
mod fixed;
mod groups;
pub mod jpeg;
pub mod layered;
mod layout;
mod lists;
mod ranks;
mod recent;

pub use decode::Decoder;
pub use encode::encode;

/// The most tags that a client may say it holds. The encoder ignores any more.
pub const MAX_HELD: usize = 16;
/// The tag of format 3's fixed lists. Only a client that says it holds them gets that format.
pub const FIXED_LISTS: u32 = 3_333_333_333;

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

const PALETTE_BYTES: usize = 768;
/// What a client can hold: the palette, then the pieces of the status bar.
const PARTS: usize = 1 + layout::PIECES;
