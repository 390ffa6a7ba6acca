//! JPEG files of indexed pixels. The encoder uses integers alone, so every host gives the same bytes.

use jpeg_encoder::{
    Encoder, ImageBuffer, JpegColorType, QuantizationTableType, SamplingFactor, rgb_to_ycbcr,
};
use model::Image;

/// A whole file, at a quality from 1 to 100.
pub fn encode(image: Image<'_>, quality: u8) -> Vec<u8> {
    let mut file = Vec::with_capacity(image.pixels.len() / 8);
    let mut encoder = Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(SamplingFactor::F_2_2);
    encoder.set_quantization_tables(steps(quality, 24, 28), steps(quality, 17, 14));
    // At a few thousand bytes, tables that fit the picture save a quarter.
    encoder.set_optimized_huffman_tables(true);
    let (mut lumas, mut chromas) = ([0; _], [0; _]);
    for (index, &[red, green, blue]) in image.palette.as_chunks().0.iter().enumerate() {
        let (luma, blue, red) = rgb_to_ycbcr(red, green, blue);
        (lumas[index], chromas[index]) = (luma, u32::from(blue) | u32::from(red) << 16);
    }
    encoder
        .encode_image(Rows { image, lumas, chromas })
        .expect("a frame's sides fit, and writing to memory cannot fail");
    file
}

/// The quantiser's steps, from `finest` at quality 50. JPEG's usual ones leave out the fine detail that nobody sees in a
/// photograph, but these pixels are shown several times their size, so the steps are nearly even. A block's mean has at
/// most `mean`, as the eye finds even a small step between flat blocks.
fn steps(quality: u8, finest: u32, mean: u32) -> QuantizationTableType {
    let quality = u32::from(quality.clamp(1, 100));
    let percent = if quality < 50 { 5000 / quality } else { 200 - 2 * quality };
    QuantizationTableType::Custom(Box::new(std::array::from_fn(|at| {
        let step = (finest * percent * (10 + at as u32 / 8 + at as u32 % 8) + 500) / 1000;
        step.clamp(1, if at == 0 { mean } else { 255 }) as u16
    })))
}

struct Rows<'a> {
    image: Image<'a>,
    lumas: [u8; 256],
    /// Each index's two, in the halves of a word, where four can be added at once.
    chromas: [u32; 256],
}

impl Rows<'_> {
    fn row(&self, y: usize) -> &[u8] {
        let (width, last) = (self.image.size.width as usize, self.image.size.height as usize - 1);
        &self.image.pixels[y.min(last) * width..][..width]
    }
}

impl ImageBuffer for Rows<'_> {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.image.size.width as u16
    }

    fn height(&self) -> u16 {
        self.image.size.height as u16
    }

    /// The encoder takes the chroma of each square of four from its first pixel, so that one gets their mean.
    fn fill_buffers(&self, y: u16, [lumas, blues, reds, _]: &mut [Vec<u8>; 4]) {
        let (row, start) = (self.row(y.into()), lumas.len());
        [&mut *lumas, blues, reds].into_iter().for_each(|plane| plane.resize(start + row.len(), 0));
        for (luma, &index) in lumas[start..].iter_mut().zip(row) {
            *luma = self.lumas[usize::from(index)];
        }
        if y % 2 == 1 && y + 1 < self.height() {
            return;
        }
        let mean = |square: [u8; 4]| {
            let sum: u32 = square.iter().map(|&index| self.chromas[usize::from(index)]).sum();
            let [blue, _, red, _] = ((sum + 0x0002_0002) >> 2).to_le_bytes();
            (blue, red)
        };
        let below = self.row(usize::from(y) + 1);
        let squares = row.as_chunks().0.iter().zip(below.as_chunks().0);
        let firsts =
            blues[start..].as_chunks_mut::<2>().0.iter_mut().zip(reds[start..].as_chunks_mut::<2>().0);
        for ((&[a, b], &[c, d]), (blue, red)) in squares.zip(firsts) {
            (blue[0], red[0]) = mean([a, b, c, d]);
        }
        // It pads a row with the last pixel, which may also be half a square.
        let (last, first) = (row.len() - 1, (row.len() - 1) / 2 * 2);
        (blues[start + last], reds[start + last]) = mean([row[first], row[last], below[first], below[last]]);
    }
}

/// A file's quantisation tables, which follow from its quality alone, and the rest of it after the JFIF header.
pub(crate) fn split(file: &[u8]) -> (Vec<u8>, Vec<u8>) {
    const JFIF: u8 = 0xe0;
    const TABLE: u8 = 0xdb;
    const SCAN: u8 = 0xda;
    let (mut tables, mut others, mut rest) = (Vec::new(), Vec::with_capacity(file.len()), &file[2..]);
    while let &[_, marker, high, low, ..] = rest
        && marker != SCAN
    {
        let segment;
        (segment, rest) = rest.split_at(2 + usize::from(u16::from_be_bytes([high, low])));
        match marker {
            JFIF | TABLE => tables.extend(segment),
            _ => others.extend(segment),
        }
    }
    others.extend(rest);
    (tables, others)
}
