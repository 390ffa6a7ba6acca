//! For each colour, the sixteen colours lately seen under it: one vector, searched and reordered at once.

use wide::bytemuck::cast;
use wide::{u8x16, u16x8};

use crate::codes::{Code, LONGEST, MISS, RANKS};
use crate::lists::{Lists, Neighbours};
use crate::ranks::look_up;

/// Where a colour that was not in the list enters it.
const ENTRY: usize = 6;

pub struct Recent([[u8; 16]; 256]);

/// Neighbours in the palette are mostly shades of one colour, so each list starts with those.
static NEIGHBOURS: [[u8; 16]; 256] = {
    let mut lists = [[0; 16]; 256];
    let mut at = 0;
    while at < 256 * 16 {
        let (colour, rank) = ((at / 16) as u8, at % 16);
        let away = rank as u8 / 2 + 1;
        lists[at / 16][rank] =
            if rank % 2 == 0 { colour.wrapping_add(away) } else { colour.wrapping_sub(away) };
        at += 1;
    }
    lists
};

/// For each rank, the shuffle that makes way for its colour, and leaves a zero there.
static PROMOTIONS: [u8x16; MISS + 1] = {
    let mut promotions = [u8x16::from_array([0; 16]); MISS + 1];
    let mut rank = 0;
    while rank <= MISS {
        let to = if rank == MISS { ENTRY } else { rank / 2 };
        let (mut from, mut place) = ([0; 16], 0);
        while place < 16 {
            from[place] = if place > to && place <= rank { place - 1 } else { place } as u8;
            place += 1;
        }
        from[to] = 0x80;
        promotions[rank] = u8x16::from_array(from);
        rank += 1;
    }
    promotions
};

const MISSED: Code = RANKS[MISS];

/// For each rank but a miss, its code's bits; and their lengths.
const FOUND: [u8x16; 2] = {
    let (mut bits, mut lengths, mut rank) = ([0; MISS], [0; MISS], 0);
    while rank < MISS {
        assert!(RANKS[rank].length() <= u8::BITS && MISSED.length() + u8::BITS <= LONGEST);
        (bits[rank], lengths[rank]) = (RANKS[rank].bits() as u8, RANKS[rank].length() as u8);
        rank += 1;
    }
    [u8x16::from_array(bits), u8x16::from_array(lengths)]
};

impl Recent {
    pub fn new() -> Self {
        Self(NEIGHBOURS)
    }

    #[inline(always)]
    fn rank(&mut self, above: u8, colour: u8x16) -> u8 {
        let found = u8x16::from_array(self.0[usize::from(above)]).simd_eq(colour).to_bitmask();
        let rank = (found | 1 << MISS).trailing_zeros();
        self.move_up(above, rank as usize, colour);
        rank as u8
    }

    pub fn colour(&self, above: u8, rank: usize) -> Option<u8> {
        self.0[usize::from(above)].get(rank).copied()
    }

    /// Moves a colour halfway to the front.
    pub fn promote(&mut self, above: u8, rank: usize, colour: u8) {
        self.move_up(above, rank, u8x16::splat(colour));
    }

    /// The list is shuffled as differences from the colour, so the zero that is left in it becomes the colour.
    #[inline(always)]
    fn move_up(&mut self, above: u8, rank: usize, colour: u8x16) {
        let list = &mut self.0[usize::from(above)];
        *list = ((u8x16::from_array(*list) ^ colour).shuffle_zeroing(PROMOTIONS[rank]) ^ colour).to_array();
    }
}

impl Lists for Recent {
    /// The colour above it, and its own.
    #[inline(always)]
    fn pairs(Neighbours { pixels, above, .. }: Neighbours) -> [u8x16; 2] {
        [above, pixels]
    }

    /// The first byte of each becomes its rank.
    #[inline(never)]
    fn look_up(&mut self, pixels: &mut [[u8; 2]]) {
        let (eights, rest) = pixels.as_chunks_mut::<8>();
        for eight in eights {
            let all: u8x16 = cast(*eight);
            for (at, [above, _]) in eight.iter_mut().enumerate() {
                *above = self.rank(*above, all.shuffle(u8x16::splat(2 * at as u8 + 1)));
            }
        }
        for [above, colour] in rest {
            *above = self.rank(*above, u8x16::splat(*colour));
        }
    }

    /// A miss has its colour after its code.
    #[inline(always)]
    fn codes(pixels: u16x8) -> [u16x8; 2] {
        let ranks = pixels | u16x8::splat(0xff00);
        let missed = ranks.simd_eq(u16x8::splat(0xff00 | MISS as u16));
        let spelt: u16x8 = (pixels >> 8) << MISSED.length() | u16x8::splat(MISSED.bits() as u16);
        [
            look_up(FOUND[0], ranks) | missed & spelt,
            look_up(FOUND[1], ranks) | missed & u16x8::splat((MISSED.length() + u8::BITS) as u16),
        ]
    }
}
