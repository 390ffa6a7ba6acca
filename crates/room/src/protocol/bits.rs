//! Fields of up to 32 bits, least significant bit first.

use super::DecodeError;

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    at: usize,
}

impl Writer {
    pub fn put(&mut self, value: u32, width: usize) -> &mut Self {
        self.bytes.resize((self.at + width).div_ceil(8), 0);
        let field = (u64::from(value) & ((1 << width) - 1)) << (self.at % 8);
        for (byte, part) in self.bytes[self.at / 8..].iter_mut().zip(field.to_le_bytes()) {
            *byte |= part;
        }
        self.at += width;
        self
    }

    /// Writes one bit, and hands it back to branch on.
    pub fn flag(&mut self, set: bool) -> bool {
        self.put(set.into(), 1);
        set
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn take(&mut self, width: usize) -> Result<u32, DecodeError> {
        let span = self.bytes.get(self.at / 8..(self.at + width).div_ceil(8)).ok_or(DecodeError::CutShort)?;
        let field = span.iter().rev().fold(0, |field, &byte| field << 8 | u64::from(byte)) >> (self.at % 8);
        self.at += width;
        Ok((field & ((1 << width) - 1)) as u32)
    }

    pub fn signed(&mut self, width: usize) -> Result<i32, DecodeError> {
        Ok((self.take(width)? << (32 - width)) as i32 >> (32 - width))
    }

    pub fn flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.take(1)? == 1)
    }

    /// The bytes of which no bit was read.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.div_ceil(8)..]
    }

    pub fn finish(self) -> Result<(), DecodeError> {
        if self.rest().is_empty() { Ok(()) } else { Err(DecodeError::Trailing) }
    }
}
