//! Bit streams, lowest bit first: [`Writer`] and [`Reader`].
//!
//! They are the innermost loops of saving, restoring and coding a frame. So neither returns a `Result` for each
//! field, as the libraries' streams do.

/// How much room a writer makes at a time.
const ROOM: usize = 2048;

/// Appends a number as LEB128: seven bits a byte, lowest first.
#[inline]
pub fn push_uint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[derive(Default)]
pub struct Writer {
    /// What is written, and then room for more.
    bytes: Vec<u8>,
    at: usize,
    /// The bits from `at` on, of which there are under 32.
    pending: u64,
    count: u32,
}

impl Writer {
    /// Goes on after `bytes`.
    pub fn after(bytes: Vec<u8>) -> Self {
        Self { at: bytes.len(), bytes, ..Self::default() }
    }

    /// The lowest `width` bits of `value`; up to 32.
    #[inline(always)]
    pub fn put(&mut self, value: u32, width: u32) -> &mut Self {
        self.put_fitting((u64::from(value) & ((1 << width) - 1)) as u32, width);
        self
    }

    /// A quicker `put`, for `bits` that fit their `width`.
    #[inline(always)]
    pub fn put_fitting(&mut self, bits: u32, width: u32) {
        debug_assert!(u64::from(bits) >> width == 0, "{bits} does not fit in {width} bits");
        self.pending |= u64::from(bits) << self.count;
        self.count += width;
        if self.count >= 32 {
            self.spill();
        }
    }

    /// Writes one bit, and hands it back to branch on.
    #[inline(always)]
    pub fn flag(&mut self, is_set: bool) -> bool {
        self.put_fitting(is_set.into(), 1);
        is_set
    }

    fn spill(&mut self) {
        self.burst(0, |_| {});
    }

    /// For a loop that writes up to `most_bytes` without a branch.
    #[inline(always)]
    pub fn burst<T>(&mut self, most_bytes: usize, write: impl FnOnce(&mut Burst) -> T) -> T {
        let needed = self.at + most_bytes + 2 * size_of::<u64>();
        if self.bytes.len() < needed {
            self.bytes.resize(needed + ROOM, 0);
        }
        let room = &mut self.bytes[self.at..];
        let mut burst = Burst { room, pending: self.pending, count: self.count };
        burst.flush();
        let written = write(&mut burst);
        let Burst { room, pending, count } = burst;
        let left = room.len();
        (self.at, self.pending, self.count) = (self.bytes.len() - left, pending, count);
        written
    }

    /// Pads the last byte with zeros.
    pub fn finish(mut self) -> Vec<u8> {
        self.spill();
        self.bytes.truncate(self.at + usize::from(self.count > 0));
        self.bytes
    }
}

/// A writer that lives in registers. It must be flushed at the end.
pub struct Burst<'a> {
    /// From the first byte that is not full.
    room: &'a mut [u8],
    pending: u64,
    count: u32,
}

impl Burst<'_> {
    /// The `bits` must fit their `width`. Up to 56 may be added before a `flush`.
    #[inline(always)]
    pub fn add(&mut self, bits: u64, width: u32) {
        debug_assert!(bits >> width == 0 && self.count + width < 64, "{bits} does not fit in {width} bits");
        self.pending |= bits << self.count;
        self.count += width;
    }

    #[inline(always)]
    pub fn flush(&mut self) {
        let room = std::mem::take(&mut self.room);
        *room.first_chunk_mut().expect("the burst has room") = self.pending.to_le_bytes();
        self.room = &mut room[self.count as usize / 8 % 8..];
        self.pending >>= self.count & !7;
        self.count &= 7;
    }
}

/// Past the end it reads zeros, and [`Reader::rest`] tells afterwards.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// How many bits have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// At least the next 57 bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let at = self.position / 8;
        let word = self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk);
        word.map_or_else(|| last_word(self.bytes, at), |word| u64::from_le_bytes(*word))
            >> (self.position % 8)
    }

    #[inline(always)]
    pub fn skip(&mut self, width: u32) {
        self.position += width as usize;
    }

    /// Up to 32 bits.
    #[inline(always)]
    pub fn take(&mut self, width: u32) -> u32 {
        let value = self.peek() & ((1 << width) - 1);
        self.skip(width);
        value as u32
    }

    /// The bytes of which no bit was read. `None` if it has read past the end.
    pub fn rest(&self) -> Option<&'a [u8]> {
        self.bytes.get(self.position.div_ceil(8)..)
    }

    /// Whether what has been read ends in the last byte.
    pub fn is_at_end(&self) -> bool {
        self.rest().is_some_and(<[u8]>::is_empty)
    }
}

#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_bit_is_the_lowest() {
        let mut writer = Writer::after(vec![7]);
        writer.put(1, 1).put(0xffff_fffe, 3).put(0xabc, 12).put(1, 2);
        assert_eq!(writer.finish(), [7, 0xcd, 0xab, 0x01]);
    }

    #[test]
    fn any_fields_are_read_back_and_the_end_is_noticed() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let fields: Vec<_> = (0..rng.usize(..3000)).map(|_| (rng.u32(..), rng.u32(..=32))).collect();
            let mut writer = Writer::default();
            fields.iter().for_each(|&(value, width)| _ = writer.put(value, width));
            let bytes = writer.finish();

            let mut reader = Reader::new(&bytes);
            for (value, width) in fields {
                assert_eq!(u64::from(reader.take(width)), u64::from(value) % (1 << width), "seed {seed}");
            }
            assert!(reader.is_at_end(), "seed {seed}");
            assert_eq!((reader.take(8), reader.rest()), (0, None), "seed {seed}");
        }
    }
}
