//! The plain writer and reader of a state's codes.

use bits::{Reader, Writer};

use super::coder::Coder;

/// A `number` has at most 32 bits, and 33 needs this many bits below its top one.
const LAST_ORDER: u32 = 5;

/// `width` is under 32.
#[inline(always)]
fn mask(width: u32) -> u32 {
    (1 << width) - 1
}

impl Coder for Writer {
    const READS: bool = false;

    #[inline(always)]
    fn bits(&mut self, value: u32, width: u32) -> u32 {
        self.put_fitting(value, width);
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
        let (head, head_width) = (has_end << order | ((high + 1) & mask(order)) << prefix, prefix + order);
        let width = low + high.saturating_sub(1);
        // Without a branch, since where a word fills up cannot be guessed.
        self.burst(size_of::<u64>(), |burst| {
            burst.add(u64::from(head) | u64::from(value & mask(width)) << head_width, head_width + width);
            burst.flush();
        });
        value
    }
}

/// Past the end it reads zeros. Every count is bounded, so that ends soon enough.
impl Coder for Reader<'_> {
    const READS: bool = true;

    #[inline(always)]
    fn bits(&mut self, _: u32, width: u32) -> u32 {
        self.take(width)
    }

    #[inline(always)]
    fn unary(&mut self, _: u32, most: u32) -> u32 {
        let zeros = self.peek().trailing_zeros().min(most);
        self.skip(zeros + u32::from(zeros < most));
        zeros
    }

    fn number(&mut self, _: u32, low: u32) -> u32 {
        let bits = self.peek();
        let order = bits.trailing_zeros().min(LAST_ORDER);
        let prefix = order + u32::from(order < LAST_ORDER);
        let high = (1 << order | (bits >> prefix) as u32 & mask(order)) - 1;
        let width = (low + high.saturating_sub(1)).min(31);
        self.skip(prefix + order + width);
        u32::from(high > 0) << width | (bits >> (prefix + order)) as u32 & mask(width)
    }
}
