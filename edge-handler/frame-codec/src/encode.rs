//! The encoder, which runs in every request: it compares sixteen pixels at a time, and branches only to
//! visit the new ones.

use std::ops::Range;

use bits::Writer;
use model::{HEIGHT, Picture, WIDTH};
use wide::u8x16;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::codes::{GROUPS, MISS, RANKS};
use crate::recent::Recent;
use crate::{BAR_HEIGHT, BAR_TOP, FORMAT, MAX_HELD, PARTS, PIECES};

type Row = [u8; WIDTH];

/// Room for nearly every frame of a level, so that `out` is seldom moved.
const USUAL_BYTES: usize = 32 << 10;

const NO_RANK: u8 = 31;

/// For each rank: its code, what to multiply the colour by to append it, and the length of both.
/// The rest, such as [`NO_RANK`], write nothing.
static RANK_BITS: [[u32; 4]; 32] = {
    let mut table = [[0; 4]; 32];
    let mut rank = 0;
    while rank <= MISS {
        let (bits, length) = (RANKS[rank].bits() as u32, RANKS[rank].length());
        table[rank] = if rank == MISS { [bits, 1 << length, length + 8, 0] } else { [bits, 0, length, 0] };
        rank += 1;
    }
    table
};

/// Appends a frame to `out`, leaving out the parts whose tags are in `held`.
pub fn encode(picture: Picture<'_>, held: &[u32], out: &mut Vec<u8>) {
    let held = &held[..held.len().min(MAX_HELD)];
    let (rows, _) = picture.pixels.as_chunks::<WIDTH>();
    let (view, bar) = rows[..HEIGHT].split_at(BAR_TOP);
    let tags: [u32; PARTS] = std::array::from_fn(|part| match part {
        0 => xxh3_64_with_seed(picture.palette, 0) as u32,
        _ => piece_tag(bar, part),
    });
    let sent = tags.map(|tag| !held.contains(&tag));

    out.reserve(USUAL_BYTES);
    out.push(FORMAT);
    out.push(sent.iter().rev().fold(0, |mask, &sent| mask << 1 | u8::from(sent)));
    out.extend(tags.iter().flat_map(|tag| tag.to_le_bytes()));
    if sent[0] {
        out.extend_from_slice(picture.palette);
    }
    let mut recent = Recent::new();
    let mut writer = rectangle(view, 0..WIDTH, &mut recent, Writer::after(std::mem::take(out)));
    for (columns, _) in PIECES.into_iter().zip(&sent[1..]).filter(|(_, sent)| **sent) {
        writer = rectangle(bar, columns, &mut recent, writer);
    }
    *out = writer.finish();
}

fn piece_tag(bar: &[Row], part: usize) -> u32 {
    let columns = &PIECES[part - 1];
    let mut piece = [[0; 16]; BAR_HEIGHT * 6];
    let mut filled = 0;
    for x in columns.clone().step_by(16) {
        for row in bar {
            piece[filled] = load(row, x).to_array();
            filled += 1;
        }
    }
    xxh3_64_with_seed(piece[..filled].as_flattened(), part as u64) as u32
}

#[inline]
fn load(row: &Row, x: usize) -> u8x16 {
    u8x16::from_array(*row[x..].first_chunk().expect("columns come in sixteens"))
}

/// Codes some columns of some rows. Pixels outside them count as 0.
fn rectangle(rows: &[Row], columns: Range<usize>, recent: &mut Recent, mut writer: Writer) -> Writer {
    const ONE_RIGHT: u8x16 = u8x16::from_array([0x80, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
    let groups = GROUPS.as_flattened();
    let mut ranked = [[0; 2]; 512];
    let mut above = &[0; WIDTH];
    // For each sixteen pixels of the row above, which of them repeat their left.
    let mut runs_above = [u16::MAX; WIDTH / 16];
    for row in rows {
        let mut new = [[0; 2]; WIDTH / 16];
        let mut before = 1;
        for chunk in columns.start / 16..(columns.end / 16).min(WIDTH / 16) {
            let x = chunk * 16;
            let pixels = load(row, x);
            let lefts = if x == columns.start { pixels.shuffle_zeroing(ONE_RIGHT) } else { load(row, x - 1) };
            let up = u64::from(pixels.simd_eq(load(above, x)).to_bitmask());
            let left = u64::from(pixels.simd_eq(lefts).to_bitmask());
            let masks =
                up | (left & !up) << 16 | u64::from(runs_above[chunk]) << 32 | (up << 1 | before) << 48;
            for group in 0..4 {
                // The multiplication gathers the group's share of each mask into its symbol and context.
                let index =
                    (masks >> (4 * group) & 0x0001_000f_000f_000f).wrapping_mul(0x0001_0010_0100_1000);
                let code = groups[(index >> 48) as usize % groups.len()];
                writer.add(code.bits(), code.length());
            }
            writer.flush();
            runs_above[chunk] = left as u16;
            new[chunk] = (!(up | left) as u16).to_le_bytes();
            before = up >> 15;
        }

        let count = rank_new_pixels(&new, row, above, recent, &mut ranked);
        for pair in ranked[..count.next_multiple_of(2)].as_chunks::<2>().0 {
            for [rank, colour] in *pair {
                let [bits, append, length, _] = RANK_BITS[usize::from(rank) % RANK_BITS.len()];
                writer.add(u64::from(bits | (u32::from(colour) * append)), length);
            }
            writer.flush();
        }
        above = row;
    }
    writer
}

/// Lists the rank and colour of each pixel marked in `new`, ends the list with [`NO_RANK`], and counts them.
///
/// Kept apart from writing their bits, so that each loop fits in the host's registers.
#[inline(never)]
fn rank_new_pixels(
    new: &[[u8; 2]; WIDTH / 16],
    row: &Row,
    above: &Row,
    recent: &mut Recent,
    ranked: &mut [[u8; 2]; 512],
) -> usize {
    let mut count = 0;
    let (words, _) = new.as_flattened().as_chunks();
    for ((word, row), above) in words.iter().zip(row.as_chunks::<64>().0).zip(above.as_chunks::<64>().0) {
        let mut word = u64::from_le_bytes(*word);
        while word != 0 {
            let x = word.trailing_zeros() as usize;
            word &= word - 1;
            let (colour, above) = (row[x], above[x]);
            let rank = recent.rank(above, colour);
            recent.promote(above, rank, colour);
            ranked[count % 512] = [rank as u8, colour];
            count += 1;
        }
    }
    ranked[count % 512] = [NO_RANK, 0];
    count
}
