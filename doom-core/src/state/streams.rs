//! The plain writer and reader of a state's codes.
//!
//! A request codes thousands of fields. So both work in one buffer at a fixed address, where a field needs
//! no check of bounds, no pointer and no call.

#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};

use super::coder::Coder;
use crate::MAX_STATE_BYTES;
use crate::ffi::Single;

const WORD: usize = size_of::<u64>();
/// A `number` has at most 32 bits, and 33 needs this many bits below its top one.
const LAST_ORDER: u32 = 5;

/// All zeros, except while it is leased.
static ROOM: Single<UnsafeCell<[u8; MAX_STATE_BYTES + WORD]>> = Single(UnsafeCell::new([0; _]));
static IS_LEASED: Single<Cell<bool>> = Single(Cell::new(false));

/// The sole use of the room.
struct Lease;

impl Lease {
    fn take() -> Self {
        assert!(!IS_LEASED.replace(true));
        Self
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [u8; MAX_STATE_BYTES + WORD] {
        // SAFETY: there is one lease at a time.
        unsafe { &mut *ROOM.get() }
    }

    fn end(&mut self, used: usize) {
        self.room()[..used.min(MAX_STATE_BYTES) + WORD].fill(0);
        IS_LEASED.set(false);
    }
}

/// The start of a `number`, which tells how many bits it has beyond its lowest.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Head {
    bits: u16,
    width: u8,
    high: u8,
}

impl Head {
    const WIDEST: u32 = 2 * LAST_ORDER;

    const fn of(high: usize) -> Self {
        let order = (high + 1).ilog2();
        let has_end = (order < LAST_ORDER) as u32;
        let bits = has_end << order | ((high as u32 + 1) & mask(order)) << (order + has_end);
        Self { bits: bits as u16, width: (2 * order + has_end) as u8, high: high as u8 }
    }
}

/// By `high`; and by the bits that come next in a state.
static HEADS: ([Head; 33], [Head; 1 << Head::WIDEST]) = {
    let (mut written, mut read, mut high) = ([Head::of(0); _], [Head::of(0); _], 0);
    while high + 1 < 2 << LAST_ORDER {
        let head = Head::of(high);
        if high < written.len() {
            written[high] = head;
        }
        let mut bits = head.bits as usize;
        while bits < read.len() {
            (read[bits], bits) = (head, bits + (1 << head.width));
        }
        high += 1;
    }
    (written, read)
};

/// `width` is under 32.
#[inline(always)]
const fn mask(width: u32) -> u32 {
    (1 << width) - 1
}

/// What does not fit in a state is only counted.
pub struct Writer {
    lease: Lease,
    at: usize,
    /// The bits from `at` on, of which there are under [`Self::MOST_PENDING`].
    pending: u64,
    count: u32,
}

impl Writer {
    /// The longest `number` still fits after them.
    const MOST_PENDING: u32 = 20;

    pub fn new() -> Self {
        Self { lease: Lease::take(), at: 0, pending: 0, count: 0 }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| _ = self.bits(byte.into(), 8));
    }

    /// Pads the last byte with zeros, and counts all that are written.
    pub fn pad(&mut self) -> usize {
        self.count = self.count.next_multiple_of(8);
        self.flush();
        self.at
    }

    /// Pads the last byte. `None` if they are too many for a state.
    pub fn written(&mut self) -> Option<&mut [u8]> {
        let length = self.pad();
        self.lease.room()[..MAX_STATE_BYTES].get_mut(..length)
    }

    #[inline(always)]
    fn add(&mut self, bits: u64, width: u32) {
        debug_assert!(bits >> width == 0, "{bits} does not fit in {width} bits");
        self.pending |= bits << self.count;
        self.count += width;
    }

    /// Without a branch, since where a word fills up cannot be guessed.
    #[inline(always)]
    fn flush(&mut self) {
        self.lease.room()[self.at.min(MAX_STATE_BYTES)..][..WORD]
            .copy_from_slice(&self.pending.to_le_bytes());
        self.at += self.count as usize / 8;
        self.pending >>= self.count & !7;
        self.count &= 7;
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.lease.end(self.at);
    }
}

impl Coder for Writer {
    const READS: bool = false;

    #[inline(always)]
    fn bits(&mut self, value: u32, width: u32) -> u32 {
        self.add(value.into(), width);
        self.flush();
        value
    }

    #[inline(always)]
    fn few_bits(&mut self, value: u32, width: u32) -> u32 {
        self.add(value.into(), width);
        if self.count >= Self::MOST_PENDING {
            self.flush();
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
        let (head, width) = (&HEADS.0[high as usize], low + high.saturating_sub(1));
        self.add(
            u64::from(head.bits) | u64::from(value & mask(width)) << head.width,
            u32::from(head.width) + width,
        );
        self.flush();
        value
    }
}

/// Past the end it reads zeros. Every count is bounded, so that ends soon enough.
pub struct Reader {
    lease: Lease,
    length: usize,
    position: usize,
}

impl Reader {
    /// They must be no more than a state has.
    pub fn new(bytes: &[u8]) -> Self {
        let mut lease = Lease::take();
        lease.room()[..bytes.len()].copy_from_slice(bytes);
        Self { lease, length: bytes.len(), position: 0 }
    }

    /// How many bits have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether all has been read but the zeros that pad the last byte.
    pub fn is_at_end(&mut self) -> bool {
        self.position.div_ceil(8) == self.length && self.peek() == 0
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&mut self) -> u64 {
        let word = self.lease.room()[self.position / 8 % MAX_STATE_BYTES..].as_chunks().0[0];
        u64::from_le_bytes(word) >> (self.position % 8)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.lease.end(self.length);
    }
}

impl Coder for Reader {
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
        let head = &HEADS.1[bits as usize % HEADS.1.len()];
        let (high, top) = (u32::from(head.high), u32::from(head.high > 0));
        let width = (low + high - top).min(31);
        self.position += usize::from(head.width) + width as usize;
        top << width | (bits >> head.width) as u32 & mask(width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By its kind: a value, and its width, its low bits or the most that it may be.
    fn code(c: &mut impl Coder, (kind, value, size): (u8, u32, u32)) -> u32 {
        match kind {
            0 => c.bits(value, size),
            1 => c.few_bits(value, size),
            2 => c.unary(value, size),
            _ => c.number(value, size),
        }
    }

    fn any_field(rng: &mut fastrand::Rng) -> (u8, u32, u32) {
        let kind = rng.u8(..4);
        let size = rng.u32(..=[32, 8, 31, 25][usize::from(kind)]);
        let width = if kind == 3 { rng.u32(..=32) } else { size };
        let value = if kind == 2 { rng.u32(..=size) } else { rng.u32(..).unbounded_shr(32 - width) };
        (kind, value, size)
    }

    /// One test, as there is one room.
    #[test]
    fn any_fields_are_read_back_and_nothing_is_left_in_the_room() {
        for seed in 0..200 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let fields = Vec::from_iter((0..rng.usize(..3000)).map(|_| any_field(rng)));
            let mut writer = Writer::new();
            fields.iter().for_each(|&field| _ = code(&mut writer, field));
            let bytes = writer.written().unwrap().to_vec();
            drop(writer);

            let mut reader = Reader::new(&bytes);
            for &(kind, value, size) in &fields {
                assert_eq!(code(&mut reader, (kind, 0, size)), value, "seed {seed}");
            }
            assert!(reader.is_at_end(), "seed {seed}");
            assert!((0..4000).all(|_| reader.bits(0, 32) == 0) && !reader.is_at_end(), "seed {seed}");
        }

        let mut writer = Writer::new();
        writer.bytes(&vec![0xff; MAX_STATE_BYTES]);
        assert!(writer.written().unwrap().iter().all(|&byte| byte == 0xff));
        writer.bytes(&[0xff; 100]);
        assert_eq!((writer.pad(), writer.written()), (MAX_STATE_BYTES + 100, None));
        drop(writer);
        assert!(Lease::take().room().iter().all(|&byte| byte == 0));
    }
}
