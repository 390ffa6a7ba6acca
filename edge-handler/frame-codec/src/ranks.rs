//! Writes new pixels' ranks. Their codes are joined in pairs, eight at a time.

use bits::Burst;
use wide::bytemuck::cast;
use wide::{i16x8, u8x16, u16x8, u32x4};

use crate::lists::Lists;

const POWERS: u8x16 = u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);

/// The first `count` pixels have been looked up in the lists. Eight more must follow.
#[inline(always)]
pub fn write<L: Lists>(pixels: &[[u8; 2]], count: usize, burst: &mut Burst) {
    let (last, whole) = pixels.as_chunks::<8>().0[..=count / 8].split_last().expect("it is not empty");
    whole.iter().for_each(|&eight| write_eight(L::codes(cast(eight)), burst));
    let is_past = u16x8::from([1, 2, 3, 4, 5, 6, 7, 8]).simd_gt(u16x8::splat(count as u16 % 8));
    write_eight(L::codes(cast(*last)).map(|lanes| lanes & !is_past), burst);
}

#[inline(always)]
fn write_eight(codes: [u16x8; 2], burst: &mut Burst) {
    let [pairs, lengths] = join(codes);
    for first in [0, 2] {
        burst.add(pairs[first].into(), lengths[first]);
        burst.add(pairs[first + 1].into(), lengths[first + 1]);
        burst.flush();
    }
}

/// Looks up both bytes of each lane. A place past the table gives 0.
#[inline(always)]
pub fn look_up(table: u8x16, places: u16x8) -> u16x8 {
    cast(table.shuffle_zeroing(cast(places)))
}

/// Joins each odd code to the one before it. Lanes cannot shift by different amounts, so they multiply.
#[inline(always)]
fn join([bits, lengths]: [u16x8; 2]) -> [[u32; 4]; 2] {
    let shifts: u32x4 = cast::<_, u32x4>(lengths) << 16;
    // A shift becomes a place in `POWERS` for its factor's low byte, and one that is eight less for the high.
    let factors = look_up(POWERS, cast::<_, u16x8>(shifts) * u16x8::splat(0x0101) - u16x8::splat(0x0800));
    [(bits, cast(factors)), (lengths, i16x8::splat(1))]
        .map(|(values, by)| cast(cast::<_, i16x8>(values).dot(by)))
}

#[cfg(test)]
mod tests {
    use bits::Writer;

    use super::*;
    use crate::codes::{MISS, RANKS};
    use crate::recent::Recent;

    #[test]
    fn any_ranks_are_written_as_they_would_be_one_by_one() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for count in 0..300 {
            let pixels: Vec<_> = (0..count + 8).map(|_| [rng.u8(..=MISS as u8), rng.u8(..)]).collect();
            let (mut together, mut singly) = (Writer::default(), Writer::default());
            for &[rank, colour] in &pixels[..count] {
                let code = RANKS[usize::from(rank)];
                singly.put(code.bits() as u32, code.length());
                singly.put(colour.into(), if usize::from(rank) == MISS { 8 } else { 0 });
            }
            together.burst(2 * count, |burst| write::<Recent>(&pixels, count, burst));
            assert_eq!(together.finish(), singly.finish(), "{count} pixels");
        }
    }
}
