//! Reads a message's fields, and refuses one that is cut short or too long.

use super::DecodeError;

pub struct Reader<'a>(bits::Reader<'a>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bits::Reader::new(bytes))
    }

    pub fn take(&mut self, width: u32) -> Result<u32, DecodeError> {
        let field = self.0.take(width);
        self.0.rest().map(|_| field).ok_or(DecodeError::CutShort)
    }

    pub fn signed(&mut self, width: u32) -> Result<i32, DecodeError> {
        Ok((self.take(width)? << (32 - width)) as i32 >> (32 - width))
    }

    pub fn flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.take(1)? == 1)
    }

    /// The bytes of which no bit was read.
    pub fn rest(&self) -> &'a [u8] {
        self.0.rest().unwrap_or_default()
    }

    pub fn finish(self) -> Result<(), DecodeError> {
        if self.0.is_at_end() { Ok(()) } else { Err(DecodeError::Trailing) }
    }
}
