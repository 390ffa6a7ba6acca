//! Format 3's lists of colours. They never change, so each pixel's code is one look-up that waits for no other.

use wide::{u8x16, u16x8};

use crate::codes::{Code, FIXED_MISS, FIXED_RANKS, LONGEST};
use crate::lists::{Lists, Neighbours};

pub struct Fixed;

/// For each colour, those that follow it most often. The file has a line of hexadecimal digits for each.
pub static LISTS: [[u8; FIXED_MISS]; 256] = {
    const fn digit(at: usize) -> u8 {
        (include_bytes!("fixed-lists.txt")[at] as char).to_digit(16).expect("it is a digit") as u8
    }
    let (mut lists, mut at) = ([[0; FIXED_MISS]; 256], 0);
    while at < 256 * FIXED_MISS {
        let (list, rank) = (at / FIXED_MISS, at % FIXED_MISS);
        lists[list][rank] = digit(2 * at + list) << 4 | digit(2 * at + list + 1);
        at += 1;
    }
    lists
};

/// For each list and colour, all that is written: a miss has its colour after its code.
static CODES: [[Code; 256]; 256] = {
    let missed = FIXED_RANKS[FIXED_MISS];
    assert!(missed.length() + u8::BITS <= LONGEST);
    let (mut spelt, mut colour) = ([missed; 256], 0);
    while colour < 256 {
        spelt[colour] = missed.and_byte(colour as u8);
        colour += 1;
    }
    let (mut codes, mut at) = ([spelt; 256], 0);
    while at < 256 * FIXED_MISS {
        let (list, rank) = (at / FIXED_MISS, at % FIXED_MISS);
        codes[list][LISTS[list][rank] as usize] = FIXED_RANKS[rank];
        at += 1;
    }
    codes
};

#[inline(always)]
pub fn code(pixel: [u8; 2]) -> Code {
    CODES.as_flattened()[usize::from(u16::from_le_bytes(pixel))]
}

impl Lists for Fixed {
    /// Its colour, and that of its list.
    #[inline(always)]
    fn pairs(Neighbours { pixels, lefts, above, above_lefts }: Neighbours) -> [u8x16; 2] {
        [pixels, above.simd_eq(above_lefts).select(lefts, above)]
    }

    /// Each becomes its code.
    #[inline(never)]
    fn look_up(&mut self, pixels: &mut [[u8; 2]]) {
        let look_up = |pixel: &mut [u8; 2]| *pixel = code(*pixel).packed().to_le_bytes();
        let (eights, rest) = pixels.as_chunks_mut::<8>();
        eights.iter_mut().for_each(|eight| eight.iter_mut().for_each(look_up));
        rest.iter_mut().for_each(look_up);
    }

    #[inline(always)]
    fn codes(pixels: u16x8) -> [u16x8; 2] {
        [pixels >> Code::LENGTH_BITS, pixels & u16x8::splat((1 << Code::LENGTH_BITS) - 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_list_has_a_colour_twice() {
        for list in &LISTS {
            assert_eq!(std::collections::BTreeSet::from_iter(list).len(), FIXED_MISS, "{list:?}");
        }
    }
}
