//! Bit streams, lowest bit first.

/// More than the longest row takes: 12 bits for each four pixels and 12 for each new one.
const ROW_BYTES: usize = 1024;

/// Room for one row. Bits are stored eight bytes at a time, so it has that much to spare.
pub type RowBuffer = [u8; ROW_BYTES + 8];

/// The bits not yet moved out of a [`RowBuffer`]. Kept apart from it, so as to live in registers.
#[derive(Clone, Copy, Default)]
pub struct Writer {
    pending: u64,
    count: u32,
    at: usize,
}

impl Writer {
    /// At most 56 bits may be put between flushes.
    #[inline]
    pub fn put(&mut self, bits: u64, count: u32) {
        self.pending |= bits << self.count;
        self.count += count;
    }

    #[inline]
    pub fn flush(&mut self, row: &mut RowBuffer) {
        let at = self.at % ROW_BYTES;
        row[at..at + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.at += self.count as usize / 8;
        self.pending >>= self.count & !7;
        self.count &= 7;
    }

    /// Moves the row's whole bytes to `out`.
    #[inline]
    pub fn end_row(&mut self, row: &RowBuffer, out: &mut Vec<u8>) {
        out.extend_from_slice(&row[..self.at]);
        self.at = 0;
    }

    pub fn finish(self, out: &mut Vec<u8>) {
        if self.count > 0 {
            out.push(self.pending as u8);
        }
    }
}

/// Reads zeros past the end; [`Reader::ended_cleanly`] tells afterwards.
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The next `count` bits, at most 16.
    pub fn peek(&self, count: u32) -> usize {
        let byte =
            |ahead: usize| self.bytes.get(self.position / 8 + ahead).map_or(0, |&byte| usize::from(byte));
        (byte(0) | byte(1) << 8 | byte(2) << 16) >> (self.position % 8) & ((1 << count) - 1)
    }

    pub fn skip(&mut self, count: u32) {
        self.position += count as usize;
    }

    pub fn ended_cleanly(&self) -> bool {
        self.position.div_ceil(8) == self.bytes.len()
    }
}
