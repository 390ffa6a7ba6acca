//! The decoder for Rust clients. The page has its own, in web-client/src/api/frame-codec.js.

use std::collections::VecDeque;
use std::sync::LazyLock;

use bits::Reader;
use model::{Image, Size};

use crate::codes::{Code, FIXED_RANKS, GROUPS, LONGEST, RANKS};
use crate::layout::Layout;
use crate::recent::Recent;
use crate::{Error, FIXED_LISTS, MAX_HELD, PALETTE_BYTES, PARTS, fixed};

/// Parts kept. A reply may rely on one that was named many frames ago, so far more are kept than named.
const KEPT: usize = 1024;

/// For each value of the next bits, a symbol and the length of its code.
type Table = Vec<(u8, u8)>;

static GROUP_TABLES: LazyLock<Vec<Table>> =
    LazyLock::new(|| GROUPS.iter().map(|codes| table(codes)).collect());
static RANK_TABLE: LazyLock<Table> = LazyLock::new(|| table(&RANKS));
static FIXED_RANK_TABLE: LazyLock<Table> = LazyLock::new(|| table(&FIXED_RANKS));

struct Kept {
    part: usize,
    tag: u32,
    bytes: Vec<u8>,
}

/// Reads one client's frames, in any order.
pub struct Decoder {
    /// Most recently used first.
    kept: VecDeque<Kept>,
    pixels: Vec<u8>,
    palette: [u8; PALETTE_BYTES],
}

impl Default for Decoder {
    fn default() -> Self {
        Self { kept: VecDeque::new(), pixels: Vec::new(), palette: [0; _] }
    }
}

impl Decoder {
    /// What to send with the next request.
    pub fn held(&self) -> Vec<u32> {
        std::iter::once(FIXED_LISTS).chain(self.kept.iter().map(|kept| kept.tag)).take(MAX_HELD).collect()
    }

    /// A frame that is refused changes nothing that the decoder holds.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<Image<'_>, Error> {
        let (&[format, sent], rest) = bytes.split_first_chunk().ok_or(Error::Damaged)?;
        if !matches!(format, 1..=3) {
            return Err(Error::Format(format));
        }
        let (tags, rest) =
            rest.split_first_chunk::<{ 4 * PARTS }>().filter(|_| sent >> PARTS == 0).ok_or(Error::Damaged)?;
        let (layout, rest) = Layout::read(format, rest)?;
        let (palette, rest) =
            rest.split_at_checked(usize::from(sent & 1) * PALETTE_BYTES).ok_or(Error::Damaged)?;

        let (mut reader, mut recent) = (Reader::new(rest), (format != 3).then(Recent::new));
        let mut pixels = rectangle(layout.stride(), layout.bar_top, &mut reader, &mut recent)?;
        let (pieces, mut parts) = (layout.pieces(), Vec::new());
        for (part, tag) in tags.as_chunks().0.iter().copied().map(u32::from_le_bytes).enumerate() {
            let bytes = match (sent >> part & 1, part) {
                (0, _) => self.kept[self.find(part, tag).ok_or(Error::NotHeld)?].bytes.clone(),
                (_, 0) => palette.to_vec(),
                _ => rectangle(pieces[part - 1].len(), layout.bar_rows(), &mut reader, &mut recent)?,
            };
            if part > 0 && bytes.len() != pieces[part - 1].len() * layout.bar_rows() {
                return Err(Error::NotHeld);
            }
            parts.push(Kept { part, tag, bytes });
        }
        if !reader.is_at_end() {
            return Err(Error::Damaged);
        }

        for row in 0..layout.bar_rows() {
            for (kept, columns) in parts[1..].iter().zip(&pieces) {
                pixels.extend(&kept.bytes[row * columns.len()..][..columns.len()]);
            }
        }
        self.pixels.clear();
        pixels.chunks(layout.stride()).for_each(|row| self.pixels.extend(&row[..layout.width]));
        self.palette.copy_from_slice(&parts[0].bytes);
        parts.into_iter().for_each(|kept| self.keep(kept));
        let size = Size { width: layout.width as u32, height: layout.height as u32 };
        Ok(Image { size, pixels: &self.pixels, palette: &self.palette })
    }

    fn keep(&mut self, kept: Kept) {
        if let Some(old) = self.find(kept.part, kept.tag) {
            self.kept.remove(old);
        }
        self.kept.push_front(kept);
        self.kept.truncate(KEPT);
    }

    fn find(&self, part: usize, tag: u32) -> Option<usize> {
        self.kept.iter().position(|kept| kept.part == part && kept.tag == tag)
    }
}

fn table(codes: &[Code]) -> Table {
    let mut table = vec![(0, 0); 1 << LONGEST];
    for (symbol, code) in codes.iter().enumerate().filter(|(_, code)| code.length() > 0) {
        for entry in table[code.bits() as usize..].iter_mut().step_by(1 << code.length()) {
            *entry = (symbol as u8, code.length() as u8);
        }
    }
    table
}

fn read(reader: &mut Reader<'_>, table: &Table) -> u8 {
    let (symbol, length) = table[reader.peek() as usize % (1 << LONGEST)];
    reader.skip(length.into());
    symbol
}

/// Without `recent` lists, it uses the fixed ones.
fn rectangle(
    width: usize,
    height: usize,
    reader: &mut Reader<'_>,
    recent: &mut Option<Recent>,
) -> Result<Vec<u8>, Error> {
    // Four pixels take at least a bit. So a few damaged bytes cannot ask for much memory.
    if reader.rest().is_none_or(|rest| width * height / 32 > rest.len()) {
        return Err(Error::Damaged);
    }
    let (groups, ranks) = (&*GROUP_TABLES, if recent.is_some() { &*RANK_TABLE } else { &*FIXED_RANK_TABLE });
    let mut pixels = Vec::with_capacity(width * height);
    // Both have a 0 before their first pixel.
    let (mut above, mut row) = (vec![0; 1 + width], vec![0; 1 + width]);
    let mut symbols = vec![0; width / 4];
    for _ in 0..height {
        let mut before = 1;
        for (group, symbol) in symbols.iter_mut().enumerate() {
            let runs = above[group * 4..][..5]
                .windows(2)
                .rfold(0, |runs, pair| runs << 1 | u8::from(pair[0] == pair[1]));
            *symbol = read(reader, &groups[usize::from(before << 4 | runs)]);
            before = *symbol >> 3 & 1;
        }
        for x in 0..width {
            let (left, above_left, above) = (row[x], above[x], above[x + 1]);
            row[x + 1] = match symbols[x / 4] >> (x % 4) & 0x11 {
                0x01 => above,
                0x10 => left,
                _ => {
                    let rank = read(reader, ranks).into();
                    let listed = match recent {
                        Some(recent) => recent.colour(above, rank),
                        None => fixed::LISTS[usize::from(if above == above_left { left } else { above })]
                            .get(rank)
                            .copied(),
                    };
                    let colour = listed.unwrap_or_else(|| reader.take(8) as u8);
                    if let Some(recent) = recent {
                        recent.promote(above, rank, colour);
                    }
                    colour
                }
            };
        }
        pixels.extend_from_slice(&row[1..]);
        std::mem::swap(&mut above, &mut row);
    }
    Ok(pixels)
}
