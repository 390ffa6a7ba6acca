//! The encoder, which runs in every request. Its loops have no branch that depends on a pixel.

use std::borrow::Cow;
use std::ops::Range;

use bits::Writer;
use model::{Image, Screen};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::codes::LONGEST;
use crate::fixed::{self, Fixed};
use crate::groups::{self, Places};
use crate::layout::{CHUNK, Layout};
use crate::lists::Lists;
use crate::recent::Recent;
use crate::{FIXED_LISTS, MAX_HELD, PARTS, ranks};

type Chunk = [u8; CHUNK];

/// Appends a frame to `out`, leaving out the parts whose tags are in `held`. The screen that it was drawn for says
/// where its status bar is.
pub fn encode(image: Image<'_>, screen: &Screen, held: &[u32], out: &mut Vec<u8>) {
    assert_eq!(image.size, screen.size());
    let (layout, held) = (Layout::of(screen), &held[..held.len().min(MAX_HELD)]);
    let pixels = padded(image.pixels, layout.width);
    let across = layout.stride() / CHUNK;
    let (view, bar) = pixels.as_chunks::<CHUNK>().0.split_at(layout.bar_top * across);
    let pieces = layout.pieces().map(|columns| columns.start / CHUNK..columns.end / CHUNK);
    let mut gathered = Vec::with_capacity(bar.len());
    let tags: [u32; PARTS] = std::array::from_fn(|part| {
        if part == 0 {
            return xxh3_64_with_seed(image.palette, 0) as u32;
        }
        gathered.clear();
        for chunk in pieces[part - 1].clone() {
            gathered.extend(bar.chunks_exact(across).map(|row| row[chunk]));
        }
        // Pieces of two shapes may have the same bytes.
        let shape = if layout == Layout::CLASSIC { 0 } else { layout.bar_rows() + 1 };
        xxh3_64_with_seed(gathered.as_flattened(), (shape << 8 | part) as u64) as u32
    });
    let sent = tags.map(|tag| !held.contains(&tag));

    // Room for nearly every frame of a level, so that `out` is seldom moved.
    out.reserve(pixels.len() / 2);
    let is_fixed = held.contains(&FIXED_LISTS) && suits_fixed_lists(view, across);
    let format = if is_fixed {
        3
    } else if layout == Layout::CLASSIC {
        1
    } else {
        2
    };
    out.push(format);
    out.push(sent.iter().rev().fold(0, |mask, &sent| mask << 1 | u8::from(sent)));
    out.extend(tags.iter().flat_map(|tag| tag.to_le_bytes()));
    layout.write(format, out);
    if sent[0] {
        out.extend_from_slice(image.palette);
    }
    let pieces =
        pieces.into_iter().zip(&sent[1..]).filter_map(|(columns, sent)| sent.then_some((bar, columns)));
    let rectangles = std::iter::once((view, 0..across)).chain(pieces);
    *out = match is_fixed {
        true => Coder::new(Fixed, across).stream(rectangles, std::mem::take(out)),
        false => Coder::new(Recent::new(), across).stream(rectangles, std::mem::take(out)),
    };
}

/// The fixed lists are those of DOOM's palette. With another, a new pixel may take eight bits of them, and not the usual
/// four. A few rows tell.
fn suits_fixed_lists(rows: &[Chunk], across: usize) -> bool {
    const SAMPLED_ROWS: usize = 8;
    const MOST_BITS: f32 = 5.5;
    let (mut places, mut new) = (vec![Places::default(); across], vec![[0; 2]; (across + 1) * CHUNK]);
    let (height, mut pixels, mut bits) = (rows.len() / across, 0, 0);
    for sample in 0..SAMPLED_ROWS {
        let top = height.saturating_sub(2) * (2 * sample + 1) / (2 * SAMPLED_ROWS);
        let Some(pair) = rows.get(top * across..(top + 2) * across) else { break };
        let count = groups::compare::<Fixed>(&pair[across..], &pair[..across], &mut places, &mut new);
        pixels += count;
        bits += new[..count].iter().map(|&pixel| fixed::code(pixel).length()).sum::<u32>();
    }
    bits as f32 <= MOST_BITS * pixels as f32
}

/// Appends one rectangle, as a bit stream of its own.
pub(crate) fn rectangle(pixels: &[u8], width: usize, out: Vec<u8>) -> Vec<u8> {
    if pixels.is_empty() {
        return out;
    }
    let across = width.div_ceil(CHUNK);
    Coder::new(Recent::new(), across).stream([(padded(pixels, width).as_chunks().0, 0..across)], out)
}

fn padded(pixels: &[u8], width: usize) -> Cow<'_, [u8]> {
    let stride = width.next_multiple_of(CHUNK);
    if width == stride {
        return pixels.into();
    }
    let mut padded = vec![0; pixels.len() / width * stride];
    for (to, row) in padded.chunks_mut(stride).zip(pixels.chunks(width)) {
        to[..row.len()].copy_from_slice(row);
    }
    padded.into()
}

/// Rows are coded in bands of about so many chunks: enough for long loops, and few enough to stay in the cache.
const BAND: usize = 160;

/// What lasts from one of a frame's rectangles to the next, and room for one band's work.
struct Coder<L> {
    lists: L,
    /// The chunks in a row of the frame.
    across: usize,
    zeros: Vec<Chunk>,
    places: Vec<Places>,
    /// The new pixels, as `lists` has them.
    new: Vec<[u8; 2]>,
    /// For each row, where its new pixels end.
    ends: Vec<usize>,
}

impl<L: Lists> Coder<L> {
    fn new(lists: L, across: usize) -> Self {
        let chunks = BAND.max(across);
        Self {
            lists,
            across,
            zeros: vec![[0; CHUNK]; across],
            places: vec![Places::default(); chunks],
            new: vec![[0; 2]; (chunks + 1) * CHUNK],
            ends: Vec::with_capacity(chunks / across),
        }
    }

    /// Appends these rectangles as one bit stream.
    fn stream<'a>(
        mut self,
        rectangles: impl IntoIterator<Item = (&'a [Chunk], Range<usize>)>,
        out: Vec<u8>,
    ) -> Vec<u8> {
        let mut writer = Writer::after(out);
        rectangles.into_iter().for_each(|(rows, columns)| self.rectangle(rows, columns, &mut writer));
        writer.finish()
    }

    /// Codes some chunks of each of these rows. Pixels outside them count as 0.
    ///
    /// The three loops over a band are functions of their own, so that each fits in the host's registers.
    fn rectangle(&mut self, rows: &[Chunk], columns: Range<usize>, writer: &mut Writer) {
        let Self { lists, across, zeros, places, new, ends } = self;
        let (mut above, width) = (&zeros[columns.clone()], columns.len());
        for band in rows.chunks(places.len() / *across * *across).filter(|_| width > 0) {
            let mut count = 0;
            ends.clear();
            for (row, places) in band.chunks_exact(*across).zip(places.chunks_exact_mut(width)) {
                count += groups::compare::<L>(&row[columns.clone()], above, places, &mut new[count..]);
                ends.push(count);
                above = &row[columns.clone()];
            }
            lists.look_up(&mut new[..count]);
            write_band::<L>(&places[..ends.len() * width], new, ends, writer);
        }
    }
}

#[inline(never)]
fn write_band<L: Lists>(places: &[Places], new: &[[u8; 2]], ends: &[usize], writer: &mut Writer) {
    let codes = 4 * places.len() + ends.last().unwrap_or(&0);
    writer.burst(codes * LONGEST as usize / 8, |burst| {
        let mut start = 0;
        for (row, &end) in places.chunks_exact(places.len() / ends.len()).zip(ends) {
            groups::write(row, burst);
            ranks::write::<L>(&new[start..], end - start, burst);
            start = end;
        }
    });
}
