//! Sorts a row's pixels into *up*, *left* and *new*, sixteen at a time, and writes the codes of their groups.

use bits::Burst;
use wide::bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

use crate::codes::GROUPS;
use crate::layout::CHUNK;
use crate::lists::{Lists, Neighbours};

/// For each of a chunk's four groups, where its code starts in [`CODES`]: two to a word.
pub type Places = [u32; 2];

/// What each of a group's pixels adds to the group's number: if it is *left*, and twice that if it is *up*; if the
/// pixel above it equals its own left; and if it is the first, and follows one that is *up*.
const LEFT: [u8; 4] = [1, 12, 1, 6];
const RUN: [u8; 4] = [3, 36, 3, 18];
const FOLLOWS_UP: [u8; 4] = [6, 0, 0, 0];
/// The first two pixels' share is under this, and the others' is multiplied by it.
const HALVES: usize = 72;
const CODE_BYTES: usize = size_of::<u64>();

/// Each group's code, as the top bits of a word whose bottom ones are its length. A third of it is used. The rest
/// spares a check, as any `u16` is a place in it.
static CODES: [u8; (1 << 16) + CODE_BYTES] = {
    let (mut codes, mut at) = ([0; _], 0);
    while at < GROUPS.len() * 256 {
        let (context, symbol) = (at / 256, at % 256);
        let (code, mut number, mut pixel) =
            (GROUPS[context][symbol], context / 16 * FOLLOWS_UP[0] as usize, 0);
        while pixel < 4 {
            let kind = 2 * (symbol >> pixel & 1) + (symbol >> 4 >> pixel & 1);
            let share = kind * LEFT[pixel] as usize + (context >> pixel & 1) * RUN[pixel] as usize;
            (number, pixel) = (number + share * if pixel < 2 { 1 } else { HALVES }, pixel + 1);
        }
        if code.length() > 0 {
            let word = code.bits() << (u64::BITS - code.length()) | code.length() as u64;
            codes.as_chunks_mut().0[number] = word.to_le_bytes();
        }
        at += 1;
    }
    codes
};

/// For each set of eight pixels, the shuffle that brings the pairs of bytes of the others to the front.
static GATHERS: [[u8; 16]; 256] = {
    let (mut gathers, mut at) = ([[0; 16]; 256], 0usize);
    while at < 256 * 8 {
        let (set, pixel) = (at / 8, at % 8);
        if set >> pixel & 1 == 0 {
            let place = 2 * (!set & ((1 << pixel) - 1)).count_ones() as usize;
            (gathers[set][place], gathers[set][place + 1]) = (2 * pixel as u8, 2 * pixel as u8 + 1);
        }
        at += 1;
    }
    gathers
};

/// Works out a row's groups. It lists the new pixels, and counts them. `new` must have room for a chunk more than the row.
#[inline(never)]
pub fn compare<L: Lists>(
    row: &[[u8; CHUNK]],
    above: &[[u8; CHUNK]],
    places: &mut [Places],
    new: &mut [[u8; 2]],
) -> usize {
    let (room, mut new) = (new.len(), new);
    let lefts = |row: &[[u8; CHUNK]]| -> [u8; CHUNK] {
        std::array::from_fn(|at| at.checked_sub(1).map_or(0, |left| row[0][left]))
    };
    places[0] = compare_chunk::<L>([row[0], lefts(row), above[0], lefts(above)], &mut new);
    let [lefts, above_lefts] = [row, above].map(|row| row.as_flattened()[CHUNK - 1..].as_chunks().0);
    let chunks = row[1..].iter().zip(lefts).zip(&above[1..]).zip(above_lefts);
    for ((((&pixels, &lefts), &above), &above_lefts), places) in chunks.zip(&mut places[1..]) {
        *places = compare_chunk::<L>([pixels, lefts, above, above_lefts], &mut new);
    }
    room - new.len()
}

#[inline(always)]
fn compare_chunk<L: Lists>(neighbours: [[u8; CHUNK]; 4], new: &mut &mut [[u8; 2]]) -> Places {
    let [pixels, lefts, above, above_lefts] = neighbours.map(u8x16::from_array);
    let (up, left) = (pixels.simd_eq(above), pixels.simd_eq(lefts));

    let old = (up | left).to_bitmask() as usize;
    let room = std::mem::take(new);
    assert!(room.len() >= CHUNK);
    let mut list = |at: usize, pairs: u8x16, old: usize| {
        let gathered = pairs.shuffle(u8x16::from_array(GATHERS[old]));
        room[at..][..8].as_flattened_mut().copy_from_slice(&gathered.to_array());
    };
    let [first, second] = L::pairs(Neighbours { pixels, lefts, above, above_lefts });
    list(0, first.interleave_low(second), old % 256);
    list(8 - (old % 256).count_ones() as usize, first.interleave_high(second), old / 256 % 256);
    *new = &mut room[CHUNK - (old as u16).count_ones() as usize..];

    let each = |shares: [u8; 4]| cast::<_, u8x16>([shares; 4]);
    let kinds = (up & each(LEFT.map(|share| 2 * share))).max(left & each(LEFT));
    let contexts = (above.simd_eq(above_lefts) & each(RUN)) + (lefts.simd_eq(above_lefts) & each(FOLLOWS_UP));
    // The product's top byte is the sum of a pair.
    let halves: u16x8 = (cast::<_, u16x8>(kinds + contexts) * u16x8::splat(0x0101)) >> 8;
    let places = cast::<_, i16x8>(halves).dot(cast([[CODE_BYTES as i16, (HALVES * CODE_BYTES) as i16]; 4]));
    let packed = cast::<_, u8x16>(places)
        .shuffle(u8x16::from_array(std::array::from_fn(|at| (at % 8 + at % 8 / 2 * 2) as u8)));
    cast::<_, [Places; 2]>(packed)[0]
}

/// A word's bottom bits are all that a shift looks at, so neither part of a code need be masked out.
#[inline(always)]
pub fn write(row: &[Places], burst: &mut Burst) {
    for places in row {
        let code = |group: usize| {
            let place = places[group / 2] >> (group % 2 * 16) & 0xffff;
            u64::from_le_bytes(CODES[place as usize..].as_chunks().0[0])
        };
        let (mut bits, mut length) = (code(0), code(0) as u32);
        for code in [1, 2, 3].map(code) {
            (bits, length) = (bits.wrapping_shr(code as u32) | code, length.wrapping_add(code as u32));
        }
        burst.add(bits.wrapping_shr(length.wrapping_neg()), length);
        burst.flush();
    }
}
