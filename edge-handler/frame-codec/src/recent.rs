//! For each colour, the sixteen colours lately seen under it: one vector, searched and reordered at once.

use wide::u8x16;

use crate::codes::MISS;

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

/// For each rank, the shuffle that makes way for its colour, and a mask of the place made.
static MOVES: [[u8x16; 2]; MISS + 1] = {
    let mut moves = [[u8x16::from_array([0; 16]); 2]; MISS + 1];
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
        moves[rank] = [u8x16::from_array(from), u8x16::from_array(hole)];
        rank += 1;
    }
    moves
};

impl Recent {
    pub fn new() -> Self {
        Self(NEIGHBOURS)
    }

    #[inline]
    pub fn rank(&self, above: u8, colour: u8) -> usize {
        let found = u8x16::from_array(self.0[usize::from(above)]).simd_eq(u8x16::splat(colour)).to_bitmask();
        (found | 1 << MISS).trailing_zeros() as usize
    }

    pub fn colour(&self, above: u8, rank: usize) -> Option<u8> {
        self.0[usize::from(above)].get(rank).copied()
    }

    /// Moves a colour halfway to the front.
    #[inline]
    pub fn promote(&mut self, above: u8, rank: usize, colour: u8) {
        let list = &mut self.0[usize::from(above)];
        let [from, hole] = MOVES[rank];
        *list = (u8x16::from_array(*list).shuffle_zeroing(from) | u8x16::splat(colour) & hole).to_array();
    }
}
