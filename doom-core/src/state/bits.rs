//! Bits in and out, lowest first.

use super::coder::Coder;

/// A `number` has at most 32 bits, and 33 needs this many bits below its top one.
const LAST_ORDER: u32 = 5;

/// `width` is under 32.
#[inline(always)]
fn mask(width: u32) -> u32 {
    (1 << width) - 1
}

pub struct Writer {
    bytes: Vec<u8>,
    waiting: u64,
    count: u32,
}

impl Writer {
    /// Goes on after `bytes`.
    pub fn after(bytes: Vec<u8>) -> Self {
        Self { bytes, waiting: 0, count: 0 }
    }

    /// Pads the last byte with zeros.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.waiting.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

impl Coder for Writer {
    const READS: bool = false;

    #[inline(always)]
    fn bits(&mut self, value: u32, width: u32) -> u32 {
        debug_assert!(u64::from(value) >> width == 0, "{value} does not fit in {width} bits");
        self.waiting |= u64::from(value) << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.waiting as u32).to_le_bytes());
            self.waiting >>= 32;
            self.count -= 32;
        }
        value
    }

    #[inline(always)]
    fn unary(&mut self, zeros: u32, most: u32) -> u32 {
        let has_end = u32::from(zeros < most);
        self.bits(has_end << zeros, zeros + has_end);
        zeros
    }

    fn number(&mut self, value: u32, low: u32) -> u32 {
        let high = (32 - value.leading_zeros()).saturating_sub(low);
        let order = (high + 1).ilog2();
        let has_end = u32::from(order < LAST_ORDER);
        let prefix = order + has_end;
        self.bits(has_end << order | ((high + 1) & mask(order)) << prefix, prefix + order);
        let width = low + high.saturating_sub(1);
        self.bits(value & mask(width), width);
        value
    }
}

/// Past the end it reads zeros, and `is_spent` tells. Every count is bounded, so that ends soon enough.
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    /// Reads `bytes[start..]`.
    pub fn new(bytes: &'a [u8], start: usize) -> Self {
        Self { bytes, position: start * 8 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether what has been read ends in the last byte, and the rest of that is zeros.
    pub fn is_spent(&self) -> bool {
        self.position.div_ceil(8) == self.bytes.len() && self.peek() == 0
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = rest.first_chunk().map_or_else(|| last_word(rest), |word| u64::from_le_bytes(*word));
        word >> (self.position % 8)
    }
}

#[cold]
fn last_word(rest: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Coder for Reader<'_> {
    const READS: bool = true;

    #[inline(always)]
    fn bits(&mut self, _: u32, width: u32) -> u32 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value as u32
    }

    #[inline(always)]
    fn unary(&mut self, _: u32, most: u32) -> u32 {
        let zeros = self.peek().trailing_zeros().min(most);
        self.position += (zeros + u32::from(zeros < most)) as usize;
        zeros
    }

    fn number(&mut self, _: u32, low: u32) -> u32 {
        let bits = self.peek();
        let order = bits.trailing_zeros().min(LAST_ORDER);
        let prefix = order + u32::from(order < LAST_ORDER);
        let high = (1 << order | (bits >> prefix) as u32 & mask(order)) - 1;
        let width = (low + high.saturating_sub(1)).min(31);
        self.position += (prefix + order + width) as usize;
        u32::from(high > 0) << width | (bits >> (prefix + order)) as u32 & mask(width)
    }
}
