//! PNG pictures, turned into DOOM's own formats in the game's palette.

use std::collections::HashMap;
use std::io::Cursor;

use png::{Decoder, Transformations};

use crate::merge::{Entry, Merged};
use crate::name::shown;
use crate::warnings::Warnings;
use crate::{lump_name, picture};

/// Over all of a game's PNG lumps.
const MAX_PIXELS: usize = 64 << 20;
const FLAT_SIDE: u32 = 64;

/// The converted lumps, in the order of [`entries`]. One that is `None` stays as it is, and is reported if it is used.
pub(crate) struct Converted(Vec<Option<Vec<u8>>>);

/// Each PNG lump, and whether it is a flat.
fn entries<'a, 'b>(merged: &'b mut Merged<'a>) -> impl Iterator<Item = (&'b mut Entry<'a>, bool)> {
    let pictures = merged.loose.values_mut().flatten().chain(&mut merged.sprites).map(|entry| (entry, false));
    let flats = merged.flats.iter_mut().map(|entry| (entry, true));
    pictures.chain(flats).filter(|(entry, _)| entry.data.starts_with(picture::PNG_SIGNATURE))
}

impl Converted {
    pub(crate) fn of(merged: &mut Merged, warnings: &mut Warnings) -> Self {
        if entries(merged).next().is_none() {
            return Self(Vec::new());
        }
        let palettes = merged.versions(&lump_name("PLAYPAL")).iter().rev();
        let colours = palettes.filter_map(|lump| lump.data.as_chunks().0.get(..256)).next();
        let Some(mut palette) = colours.map(Palette::new) else { return Self(Vec::new()) };
        let mut room = MAX_PIXELS;
        let convert = |(entry, is_flat): (&mut Entry, bool)| {
            let converted = convert(entry.data, is_flat, &mut palette, &mut room);
            if room == 0 && converted.is_none() {
                warnings.lose(
                    entry.file,
                    "a game's PNG pictures may have at most 64 megapixels in all",
                    shown(&entry.name),
                );
            }
            converted
        };
        Self(entries(merged).map(convert).collect())
    }

    pub(crate) fn put_in<'a>(&'a self, merged: &mut Merged<'a>) {
        for ((entry, _), converted) in entries(merged).zip(&self.0) {
            entry.data = converted.as_deref().unwrap_or(entry.data);
        }
    }
}

fn convert(data: &[u8], is_flat: bool, palette: &mut Palette, room: &mut usize) -> Option<Vec<u8>> {
    let mut decoder = Decoder::new(Cursor::new(data));
    decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    if width.max(height) > picture::MAX_SIDE as u32 || (is_flat && [width, height] != [FLAT_SIDE; 2]) {
        return None;
    }
    *room = room.saturating_sub((width * height) as usize);
    let mut bytes = vec![0; reader.output_buffer_size().filter(|_| *room > 0)?];
    let samples = reader.next_frame(&mut bytes).ok()?.color_type.samples();

    // DOOM has no translucency, so a pixel is there or it is not.
    let pixels = bytes.chunks_exact(samples).map(|pixel| match *pixel {
        [grey, 128..=255] => Some(palette.index([grey; 3])),
        [red, green, blue, 128..=255] => Some(palette.index([red, green, blue])),
        _ => None,
    });
    if is_flat {
        return Some(pixels.map(Option::unwrap_or_default).collect());
    }
    let mut columns = vec![Vec::with_capacity(height as usize); width as usize];
    pixels.zip((0..width as usize).cycle()).for_each(|(pixel, x)| columns[x].push(pixel));
    Some(picture::from_columns(&columns, origin(data).unwrap_or_default()))
}

/// DOOM's editors keep a picture's offsets in a chunk of their own.
fn origin(data: &[u8]) -> Option<[i16; 2]> {
    let mut chunks = &data[picture::PNG_SIGNATURE.len()..];
    loop {
        match chunks.as_chunks::<4>().0 {
            [[0, 0, 0, 8], [b'g', b'r', b'A', b'b'], x, y, ..] => {
                return Some([x, y].map(|it| i32::from_be_bytes(*it) as i16));
            }
            // A chunk is a length, a name, the data and a checksum.
            [length, ..] => chunks = chunks.get(12..)?.get(u32::from_be_bytes(*length) as usize..)?,
            [] => return None,
        }
    }
}

pub(crate) struct Palette {
    colours: Vec<[u8; 3]>,
    exact: HashMap<[u8; 3], u8>,
    /// For colours by the top six bits of each part, as they are met.
    nearest: Vec<Option<u8>>,
}

impl Palette {
    pub(crate) fn new(colours: &[[u8; 3]]) -> Self {
        let exact = colours.iter().copied().zip(0..=u8::MAX).rev().collect();
        Self { colours: colours.into(), exact, nearest: vec![None; 1 << 18] }
    }

    pub(crate) fn index(&mut self, colour: [u8; 3]) -> u8 {
        if let Some(&index) = self.exact.get(&colour) {
            return index;
        }
        let cell = colour.iter().fold(0, |cell, part| cell << 6 | usize::from(part >> 2));
        let distance = |&index: &u8| -> u32 {
            let parts = self.colours[usize::from(index)].into_iter().zip(colour);
            parts.map(|(own, wanted)| u32::from(own.abs_diff(wanted & !3 | 2)).pow(2)).sum()
        };
        *self.nearest[cell].get_or_insert_with(|| (0..=u8::MAX).min_by_key(distance).unwrap_or(0))
    }
}
