//! The lossless encoding of a frame.

use model::{HEIGHT, Picture, WIDTH};

/// The most tags that a client may say it holds. The encoder ignores any more.
pub const MAX_HELD: usize = 16;

/// Why bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the frame is damaged")]
    Damaged,
}

/// Appends a frame to `out`, leaving out the parts whose tags are in `held`.
pub fn encode(picture: Picture<'_>, _held: &[u32], out: &mut Vec<u8>) {
    out.push(0);
    out.extend_from_slice(picture.palette);
    out.extend_from_slice(picture.pixels);
}

/// Reads one client's frames, in any order.
#[derive(Default)]
pub struct Decoder {
    frame: Vec<u8>,
}

impl Decoder {
    /// What to send with the next request.
    pub fn held(&self) -> Vec<u32> {
        Vec::new()
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Result<Picture<'_>, Error> {
        self.frame = bytes.to_vec();
        let (palette, pixels) = self.frame.get(1..).and_then(<[u8]>::split_first_chunk).ok_or(Error::Damaged)?;
        let pixels: &[u8; WIDTH * HEIGHT] = pixels.try_into().map_err(|_| Error::Damaged)?;
        Ok(Picture { pixels, palette })
    }
}
