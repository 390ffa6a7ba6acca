//! DOOM's picture format: a header, an offset for each column, and columns of posts.
//!
//! A post's first byte is its row. In a *tall patch*, as DeePsea first wrote them, a row that is not below the last
//! post's counts from that one.

use std::borrow::Cow;

use crate::directory::{i16_at, slice, u32_at};

/// One transparent pixel. It stands in for what is missing or trimmed, so the engine has no special case.
pub(crate) const BLANK: &[u8] = &[1, 0, 1, 0, 0, 0, 0, 0, 12, 0, 0, 0, END];

pub(crate) const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub(crate) const FAULT: &str = "pictures that are damaged, or neither DOOM's nor PNG, are ignored";

/// The greatest width or height, of textures too.
pub(crate) const MAX_SIDE: i16 = 4096;
const HEADER: usize = 8;
const END: u8 = 0xff;
/// The most that a post's first byte can say.
const LAST_ROW: usize = 254;
/// The engine is quickest with posts of no more pixels.
const LONGEST_POST: usize = 128;

/// Whether every column can be walked to its end without leaving the lump.
pub(crate) fn is_sound(data: &[u8]) -> bool {
    let sides = [0, 2].map(|offset| i16_at(data, offset).filter(|side| (1..=MAX_SIDE).contains(side)));
    let [Some(width), Some(_)] = sides else { return false };
    // Columns may share their posts. Walking each post once keeps the work linear.
    let mut walked = vec![false; data.len()];
    (0..width as usize).all(|column| {
        let Some(mut at) = u32_at(data, HEADER + 4 * column) else { return false };
        loop {
            match data.get(at..) {
                Some([END, ..]) => return true,
                Some([_, _, ..]) if std::mem::replace(&mut walked[at], true) => return true,
                Some([_, length, ..]) => at += usize::from(*length) + 4,
                _ => return false,
            }
        }
    })
}

/// A sound picture, flipped left to right about its middle as the engine flips a sprite.
pub(crate) fn mirrored(data: &[u8]) -> Vec<u8> {
    let mut flipped = data.to_vec();
    flipped[HEADER..][..4 * width(data)].as_chunks_mut::<4>().0.reverse();
    flipped
}

/// The middle of a sound picture that is wider than the screen, as art for wide screens is.
pub(crate) fn cropped_to_screen(data: &[u8]) -> Cow<'_, [u8]> {
    let margin = width(data).saturating_sub(model::WIDTH).div_ceil(2);
    let Some(columns) = slice(data, HEADER + 4 * margin, 4 * model::WIDTH).filter(|_| margin > 0) else {
        return data.into();
    };
    // The picture follows the new header whole, as its posts may lie anywhere in it.
    let shift = (HEADER + columns.len()) as u32;
    let mut cropped = [&(model::WIDTH as u16).to_le_bytes(), &data[2..4], &[0, 0], &data[6..8]].concat();
    cropped
        .extend(columns.as_chunks().0.iter().flat_map(|&at| (u32::from_le_bytes(at) + shift).to_le_bytes()));
    cropped.extend(data);
    cropped.into()
}

/// The sound picture that [`cropped_to_screen`] made this one of, if it did.
pub fn uncropped(data: &[u8]) -> Option<&[u8]> {
    let whole = data.get(HEADER + 4 * model::WIDTH..).filter(|_| width(data) == model::WIDTH)?;
    (is_sound(whole) && width(whole) > model::WIDTH && cropped_to_screen(whole) == data).then_some(whole)
}

fn width(data: &[u8]) -> usize {
    u16::from_le_bytes([data[0], data[1]]).into()
}

/// Each column of a sound picture from the top, as far as its last pixel. `None` is transparent.
pub(crate) fn columns(data: &[u8]) -> impl Iterator<Item = Vec<Option<u8>>> {
    (0..width(data)).map(move |column| {
        let mut pixels = Vec::new();
        let mut at = u32_at(data, HEADER + 4 * column).unwrap_or(data.len());
        let mut top = 0;
        // Only a damaged column has more posts, or one that starts lower.
        for _ in 0..MAX_SIDE {
            let Some(&[row @ ..=254, length, _, ref rest @ ..]) = data.get(at..) else { break };
            let (row, length) = (usize::from(row), usize::from(length));
            top = if row <= top { top + row } else { row };
            if top >= MAX_SIDE as usize {
                break;
            }
            pixels.resize(pixels.len().max(top + length), None);
            pixels[top..top + length].iter_mut().zip(rest).for_each(|(to, &from)| *to = Some(from));
            at += length + 4;
        }
        pixels.truncate(MAX_SIDE as usize);
        pixels
    })
}

/// A picture that hangs from `origin`.
pub(crate) fn from_columns(columns: &[Vec<Option<u8>>], origin: [i16; 2]) -> Vec<u8> {
    let Some(height) = columns.iter().map(Vec::len).max().filter(|&height| height > 0) else {
        return BLANK.into();
    };
    let header = [columns.len() as i16, height as i16, origin[0], origin[1]];
    let mut data: Vec<_> = header.into_iter().flat_map(i16::to_le_bytes).collect();
    data.resize(HEADER + 4 * columns.len(), 0);
    for (number, column) in columns.iter().enumerate() {
        let offset = (data.len() as u32).to_le_bytes();
        data[HEADER + 4 * number..][..4].copy_from_slice(&offset);
        write_posts(column, &mut data);
    }
    data
}

fn write_posts(column: &[Option<u8>], data: &mut Vec<u8>) {
    let (mut top, mut last_top) = (0, 0);
    while top < column.len() {
        let run: Vec<_> = column[top..].iter().take(LONGEST_POST).map_while(|&pixel| pixel).collect();
        if let (Some(&first), Some(&last)) = (run.first(), run.last()) {
            // Empty posts lead down to one that is out of reach.
            while top > LAST_ROW && (last_top < LAST_ROW || top - last_top > LAST_ROW) {
                data.extend([LAST_ROW as u8, 0, 0, 0]);
                last_top = if last_top < LAST_ROW { LAST_ROW } else { last_top + LAST_ROW };
            }
            let row = if top > LAST_ROW { top - last_top } else { top };
            data.extend(
                [row as u8, run.len() as u8, first].into_iter().chain(run.iter().copied()).chain([last]),
            );
            last_top = top;
        }
        top += run.len().max(1);
    }
    data.push(END);
}

#[test]
fn columns_of_any_height_are_read_as_they_were_written() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut column = Vec::new();
        for _ in 0..random.usize(..6) {
            let [gap, run] =
                [(); 2].map(|()| random.choice([0, 1, 2, 127, 128, 253, 254, 255, 400]).unwrap());
            column.resize(column.len() + gap, None);
            column.extend((0..run).map(|_| Some(random.u8(..))));
        }
        column.push(Some(1));
        let data = from_columns(std::slice::from_ref(&column), [0, 0]);
        assert!(is_sound(&data));
        assert_eq!(Vec::from_iter(columns(&data)), [column]);
    }
}
