//! The encoder, which runs in every request: it compares sixteen pixels at a time, and branches only to
//! visit the new ones.

use std::borrow::Cow;
use std::ops::Range;

use bits::{Burst, Writer};
use model::{Image, Screen};
use wide::bytemuck::cast;
use wide::{ShuffleExt, u8x16, u32x4};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::codes::{GROUPS, LONGEST};
use crate::layout::{CHUNK, Layout};
use crate::recent::Recent;
use crate::{MAX_HELD, PARTS, ranks};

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
    out.push(layout.format());
    out.push(sent.iter().rev().fold(0, |mask, &sent| mask << 1 | u8::from(sent)));
    out.extend(tags.iter().flat_map(|tag| tag.to_le_bytes()));
    layout.write(out);
    if sent[0] {
        out.extend_from_slice(image.palette);
    }
    let (mut coder, mut writer) = (Coder::new(across), Writer::after(std::mem::take(out)));
    coder.rectangle(view, 0..across, &mut writer);
    for (columns, _) in pieces.into_iter().zip(&sent[1..]).filter(|(_, sent)| **sent) {
        coder.rectangle(bar, columns, &mut writer);
    }
    *out = writer.finish();
}

/// Appends one rectangle, as a bit stream of its own.
pub(crate) fn rectangle(pixels: &[u8], width: usize, out: Vec<u8>) -> Vec<u8> {
    if pixels.is_empty() {
        return out;
    }
    let (across, mut writer) = (width.div_ceil(CHUNK), Writer::after(out));
    Coder::new(across).rectangle(padded(pixels, width).as_chunks().0, 0..across, &mut writer);
    writer.finish()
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

/// What lasts from one of a frame's rectangles to the next, and room for one row's work.
struct Coder {
    recent: Recent,
    /// The chunks in a row of the frame.
    across: usize,
    zeros: Vec<Chunk>,
    groups: Vec<Groups>,
    /// Each new pixel of a row: the colour above it, which becomes its rank, and its own.
    new: Vec<[u8; 2]>,
}

/// A chunk's four groups.
#[derive(Clone, Copy, Default)]
struct Groups {
    /// Each one's context and symbol.
    places: [u32; 4],
    /// Which of each one's pixels repeat their left, which is context for the row below.
    runs: [u32; 4],
}

impl Coder {
    fn new(across: usize) -> Self {
        let (zeros, new) = (vec![[0; CHUNK]; across], vec![[0; 2]; (across + 1) * CHUNK]);
        Self { recent: Recent::new(), across, zeros, groups: vec![Groups::default(); across], new }
    }

    /// Codes some chunks of each of these rows. Pixels outside them count as 0.
    ///
    /// The four loops over a row are functions of their own, so that each fits in the host's registers.
    fn rectangle(&mut self, rows: &[Chunk], columns: Range<usize>, writer: &mut Writer) {
        let (mut above, groups) = (&self.zeros[columns.clone()], &mut self.groups[columns.clone()]);
        groups.fill(Groups { runs: [15 << 8; 4], ..Groups::default() });
        for row in rows.chunks_exact(self.across).map(|row| &row[columns.clone()]) {
            let count = compare(row, above, groups, &mut self.new);
            write_groups(groups, writer);
            self.recent.rank_all(&mut self.new[..count]);
            ranks::write(&mut self.new, count, writer);
            above = row;
        }
    }
}

/// For each set of eight pixels, the shuffle that brings their pairs of bytes to the front.
static GATHERS: [[u8; 16]; 256] = {
    let mut gathers = [[0; 16]; 256];
    let mut at = 0usize;
    while at < 256 * 8 {
        let (set, pixel) = (at / 8, at % 8);
        if set >> pixel & 1 != 0 {
            let place = 2 * (set & ((1 << pixel) - 1)).count_ones() as usize;
            (gathers[set][place], gathers[set][place + 1]) = (2 * pixel as u8, 2 * pixel as u8 + 1);
        }
        at += 1;
    }
    gathers
};

/// Works out a row's groups, and lists and counts its new pixels.
#[inline(never)]
fn compare(row: &[Chunk], above: &[Chunk], groups: &mut [Groups], new: &mut [[u8; 2]]) -> usize {
    // Each byte moved one place on, after the last of the chunk before.
    let lefts = |before: u8x16, now: u8x16| {
        [before, now].shuffle(u8x16::from_array(std::array::from_fn(|at| 15 + at as u8)))
    };
    // Multiplying gathers the bits of a group's four bytes in its top one.
    let gather = |bytes: u8x16| -> u32x4 { (cast::<_, u32x4>(bytes) * u32x4::splat(0x0101_0101)) >> 24 };
    let [low, high]: [u8x16; 2] = [0x0804_0201, 0x8040_2010].map(|bits| cast(u32x4::splat(bits)));
    let (mut pixels_before, mut up_before, mut count) = (u8x16::splat(0), u8x16::splat(0xff), 0);
    for ((&pixels, &above), groups) in row.iter().zip(above).zip(groups) {
        let (pixels, above) = (u8x16::from_array(pixels), u8x16::from_array(above));
        let (up, left) = (pixels.simd_eq(above), pixels.simd_eq(lefts(pixels_before, pixels)));
        let follows_up: u32x4 = cast::<_, u32x4>(lefts(up_before, up)) << 12 & u32x4::splat(1 << 12);
        let symbols = gather(up & low | left & !up & high);
        groups.places = (symbols | u32x4::from(groups.runs) | follows_up).to_array();
        groups.runs = u32x4::to_array(gather(left & low) << 8);
        (pixels_before, up_before) = (pixels, up);

        let [first, second] = (!(up | left).to_bitmask() as u16).to_le_bytes();
        let room = new[count..][..CHUNK].as_flattened_mut();
        let mut list = |at: usize, pairs: u8x16, set: u8| {
            let gathered = pairs.shuffle(u8x16::from_array(GATHERS[usize::from(set)]));
            room[2 * at..][..16].copy_from_slice(&gathered.to_array());
            at + set.count_ones() as usize
        };
        let half = list(0, above.interleave_low(pixels), first);
        count += list(half, above.interleave_high(pixels), second);
    }
    count
}

#[inline(never)]
fn write_groups(row: &[Groups], writer: &mut Writer) {
    let codes = GROUPS.as_flattened();
    writer.burst(row.len() * 4 * LONGEST as usize / 8, |burst: &mut Burst| {
        for groups in row {
            for place in groups.places {
                let code = codes[place as usize % codes.len()];
                burst.add(code.bits(), code.length());
            }
            burst.flush();
        }
    });
}
