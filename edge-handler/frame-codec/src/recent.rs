//! For each colour, the sixteen colours lately seen under it: one vector, searched and reordered at once.

use bits::{Burst, Writer};
use wide::u8x16;

use crate::codes::{LONGEST, MISS, RANKS};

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

/// All that follows from a rank.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Rank {
    /// The shuffle that makes way for its colour, and a mask of the place made.
    from: u8x16,
    hole: u8x16,
    /// Its code, what to multiply the colour by to append it, and the length of both.
    bits: u64,
    append: u64,
    length: u32,
}

static BY_RANK: [Rank; MISS + 1] = {
    let nothing = u8x16::from_array([0; 16]);
    let mut ranks = [Rank { from: nothing, hole: nothing, bits: 0, append: 0, length: 0 }; MISS + 1];
    let mut rank = 0;
    while rank <= MISS {
        let to = if rank == MISS { ENTRY } else { rank / 2 };
        let (mut from, mut hole) = ([0; 16], [0; 16]);
        let mut place = 0;
        while place < 16 {
            from[place] = if place > to && place <= rank { place - 1 } else { place } as u8;
            place += 1;
        }
        (from[to], hole[to]) = (0x80, 0xff);
        let (from, hole, code) = (u8x16::from_array(from), u8x16::from_array(hole), RANKS[rank]);
        let (append, length) =
            if rank == MISS { (1 << code.length(), code.length() + 8) } else { (0, code.length()) };
        assert!(length <= LONGEST);
        ranks[rank] = Rank { from, hole, bits: code.bits(), append, length };
        rank += 1;
    }
    ranks
};

impl Recent {
    pub fn new() -> Self {
        Self(NEIGHBOURS)
    }

    /// Writes new pixels, each given as the colour above it and its own.
    #[inline(never)]
    pub fn write_all(&mut self, pixels: &[[u8; 2]], writer: &mut Writer) {
        let (fours, rest) = pixels.as_chunks::<4>();
        writer.burst(pixels.len() * LONGEST as usize / 8, |burst| {
            for four in fours {
                four.iter().for_each(|pixel| self.write(pixel, burst));
                burst.flush();
            }
            rest.iter().for_each(|pixel| self.write(pixel, burst));
            burst.flush();
        });
    }

    #[inline(always)]
    fn write(&mut self, &[above, colour]: &[u8; 2], burst: &mut Burst) {
        let found = u8x16::from_array(self.0[usize::from(above)]).simd_eq(u8x16::splat(colour)).to_bitmask();
        let rank = (found | 1 << MISS).trailing_zeros() as usize;
        self.promote(above, rank, colour);
        let Rank { bits, append, length, .. } = BY_RANK[rank];
        burst.add(bits | (u64::from(colour) * append), length);
    }

    pub fn colour(&self, above: u8, rank: usize) -> Option<u8> {
        self.0[usize::from(above)].get(rank).copied()
    }

    /// Moves a colour halfway to the front.
    #[inline(always)]
    pub fn promote(&mut self, above: u8, rank: usize, colour: u8) {
        let (list, Rank { from, hole, .. }) = (&mut self.0[usize::from(above)], BY_RANK[rank]);
        *list = (u8x16::from_array(*list).shuffle_zeroing(from) | u8x16::splat(colour) & hole).to_array();
    }
}
