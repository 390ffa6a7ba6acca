//! Replaces each byte by its entry in a table, many at a time where the processor can.

#![allow(unsafe_code)]

pub fn look_up(table: &[u8; 256], indexes: &[u8], out: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    let done = x86::look_up(table, indexes, out);
    #[cfg(not(target_arch = "x86_64"))]
    let done = 0;
    for (to, &index) in out[done..].iter_mut().zip(&indexes[done..]) {
        *to = table[usize::from(index)];
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    /// Returns how many it did, from the start.
    pub fn look_up(table: &[u8; 256], indexes: &[u8], out: &mut [u8]) -> usize {
        if is_x86_feature_detected!("avx512vbmi") {
            // SAFETY: the processor has what it needs.
            unsafe { by_64(table, indexes, out) }
        } else {
            0
        }
    }

    #[target_feature(enable = "avx512vbmi")]
    fn by_64(table: &[u8; 256], indexes: &[u8], out: &mut [u8]) -> usize {
        // SAFETY: any bytes are a vector, here and below, and any vector is bytes.
        let [first, second, third, fourth] = unsafe { transmute::<[u8; 256], [__m512i; 4]>(*table) };
        let pairs = out.as_chunks_mut().0.iter_mut().zip(indexes.as_chunks().0);
        let done = 64 * pairs.len();
        for (to, &indexes) in pairs {
            // SAFETY: as above.
            let indexes = unsafe { transmute::<[u8; 64], __m512i>(indexes) };
            let low = _mm512_permutex2var_epi8(first, indexes, second);
            let high = _mm512_permutex2var_epi8(third, indexes, fourth);
            let found = _mm512_mask_blend_epi8(_mm512_movepi8_mask(indexes), low, high);
            // SAFETY: as above.
            *to = unsafe { transmute::<__m512i, [u8; 64]>(found) };
        }
        done
    }
}
