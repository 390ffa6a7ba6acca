//! For each colour, the sixteen colours lately seen under it: one vector, searched and reordered at once.

use wide::bytemuck::cast;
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

impl Recent {
    pub fn new() -> Self {
        Self(NEIGHBOURS)
    }

    /// Takes new pixels, each as the colour above it and its own, and replaces the first with its rank.
    #[inline(never)]
    pub fn rank_all(&mut self, pixels: &mut [[u8; 2]]) {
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
