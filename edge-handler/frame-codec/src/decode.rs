//! The decoder for Rust clients. The page has its own, in web-client/src/frame-codec.js.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use bits::Reader;
use model::{HEIGHT, Picture, WIDTH};

use crate::codes::{Code, GROUPS, LONGEST, RANKS};
use crate::recent::Recent;
use crate::{BAR_HEIGHT, BAR_TOP, Error, FORMAT, MAX_HELD, PALETTE_BYTES, PARTS, PIECES};

/// Parts kept. A reply may rely on one that was named many frames ago, so far more are kept than named.
const KEPT: usize = 1024;

/// For each value of the next bits, a symbol and the length of its code.
type Table = Vec<(u8, u8)>;

static GROUP_TABLES: LazyLock<Vec<Table>> =
    LazyLock::new(|| GROUPS.iter().map(|codes| table(codes)).collect());
static RANK_TABLE: LazyLock<Table> = LazyLock::new(|| table(&RANKS));

struct Kept {
    part: usize,
    tag: u32,
    bytes: Vec<u8>,
}

/// Reads one client's frames, in any order.
pub struct Decoder {
    /// Most recently used first.
    kept: VecDeque<Kept>,
    pixels: Box<[u8; WIDTH * HEIGHT]>,
    palette: [u8; PALETTE_BYTES],
}

impl Default for Decoder {
    fn default() -> Self {
        Self { kept: VecDeque::new(), pixels: Box::new([0; _]), palette: [0; _] }
    }
}

impl Decoder {
    /// What to send with the next request.
    pub fn held(&self) -> Vec<u32> {
        self.kept.iter().take(MAX_HELD).map(|kept| kept.tag).collect()
    }

    /// A frame that is refused changes nothing that the decoder holds.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<Picture<'_>, Error> {
        let (&[format, sent], rest) = bytes.split_first_chunk().ok_or(Error::Damaged)?;
        if format != FORMAT {
            return Err(Error::Format(format));
        }
        let (tags, rest) =
            rest.split_first_chunk::<{ 4 * PARTS }>().filter(|_| sent >> PARTS == 0).ok_or(Error::Damaged)?;
        let (palette, rest) =
            rest.split_at_checked(usize::from(sent & 1) * PALETTE_BYTES).ok_or(Error::Damaged)?;

        let (mut reader, mut recent) = (Reader::new(rest), Recent::new());
        let view = rectangle(WIDTH, BAR_TOP, &mut reader, &mut recent);
        let mut parts = Vec::new();
        for (part, tag) in tags.as_chunks().0.iter().copied().map(u32::from_le_bytes).enumerate() {
            let bytes = match (sent >> part & 1, part) {
                (0, _) => self.kept[self.find(part, tag).ok_or(Error::NotHeld)?].bytes.clone(),
                (_, 0) => palette.to_vec(),
                _ => rectangle(PIECES[part - 1].len(), BAR_HEIGHT, &mut reader, &mut recent),
            };
            parts.push(Kept { part, tag, bytes });
        }
        if !reader.is_at_end() {
            return Err(Error::Damaged);
        }

        self.pixels[..view.len()].copy_from_slice(&view);
        for kept in parts {
            match kept.part {
                0 => self.palette.copy_from_slice(&kept.bytes),
                part => self.paste(PIECES[part - 1].clone(), &kept.bytes),
            }
            if let Some(old) = self.find(kept.part, kept.tag) {
                self.kept.remove(old);
            }
            self.kept.push_front(kept);
        }
        self.kept.truncate(KEPT);
        Ok(Picture { pixels: &self.pixels, palette: &self.palette })
    }

    fn find(&self, part: usize, tag: u32) -> Option<usize> {
        self.kept.iter().position(|kept| kept.part == part && kept.tag == tag)
    }

    fn paste(&mut self, columns: Range<usize>, piece: &[u8]) {
        for (row, source) in self.pixels.chunks_mut(WIDTH).skip(BAR_TOP).zip(piece.chunks(columns.len())) {
            row[columns.clone()].copy_from_slice(source);
        }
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

fn rectangle(width: usize, height: usize, reader: &mut Reader<'_>, recent: &mut Recent) -> Vec<u8> {
    let (groups, ranks) = (&*GROUP_TABLES, &*RANK_TABLE);
    let mut pixels = Vec::with_capacity(width * height);
    // Both have a 0 before their first pixel.
    let (mut above, mut row) = ([0; 1 + WIDTH], [0; 1 + WIDTH]);
    let mut symbols = [0; WIDTH / 4];
    for _ in 0..height {
        let mut before = 1;
        for (group, symbol) in symbols[..width / 4].iter_mut().enumerate() {
            let runs = above[group * 4..][..5]
                .windows(2)
                .rfold(0, |runs, pair| runs << 1 | u8::from(pair[0] == pair[1]));
            *symbol = read(reader, &groups[usize::from(before << 4 | runs)]);
            before = *symbol >> 3 & 1;
        }
        for x in 0..width {
            let above = above[x + 1];
            row[x + 1] = match symbols[x / 4] >> (x % 4) & 0x11 {
                0x01 => above,
                0x10 => row[x],
                _ => {
                    let rank = read(reader, ranks).into();
                    let colour = recent.colour(above, rank).unwrap_or_else(|| reader.take(8) as u8);
                    recent.promote(above, rank, colour);
                    colour
                }
            };
        }
        pixels.extend_from_slice(&row[1..=width]);
        above = row;
    }
    pixels
}
