//! The layered frame, as docs/frame-codec.md specifies it. The page reads it, in web-client/src/picture/layered.js.

use model::{Area, Cutout, DrawnPlate, Image, Layers, Shade, Size, Stamp, View};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::encode::rectangle;
use crate::jpeg;

const FORMAT: u8 = 1;

/// The first number of each kind of part. No client holds those before the shades, which last for one frame.
const SHADES: u32 = 2;
const TABLES: u32 = 36;
const PALETTES: u32 = 136;
const LUMPS: u32 = 256;

/// What a client need not be sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held<'a> {
    /// The tags of pictures.
    pub tags: &'a [u32],
    /// Counting parts from 0: how many it lacks, how many it then holds, and so on.
    pub parts: &'a [u32],
}

impl Held<'_> {
    fn has(&self, part: u32) -> bool {
        let mut end = 0u32;
        let run = self.parts.iter().position(|&count| {
            end = end.saturating_add(count);
            part < end
        });
        part >= SHADES && run.is_some_and(|run| run % 2 == 1)
    }
}

/// `cutout` gives the pixels of a lump that a stamp names.
pub fn encode(layers: &Layers, held: Held, cutout: &dyn Fn(u32) -> Cutout) -> Vec<u8> {
    let Layers { backdrop, palette, bar_top, layer, view, stamps } = *layers;
    let mut frame = Frame { held, sent: Vec::new(), parts: Vec::new(), body: Vec::with_capacity(8192) };
    frame.part(PALETTES + palette, || backdrop.palette.to_vec());
    let Size { width, height } = backdrop.size;
    frame.body.uints([width, height, layer.width, layer.height, bar_top, PALETTES + palette]);
    let (above, bar) = backdrop.pixels.split_at((bar_top * width) as usize);
    frame.picture(above, width);
    frame.picture(bar, width);
    frame.body.uints([view.map_or(0, |view| view.plates.len() as u32)]);
    if let Some(view) = view {
        frame.view(view, backdrop.palette);
    }
    frame.stamps(stamps, cutout);

    let mut out = vec![FORMAT];
    out.uints([frame.sent.len() as u32]);
    [out, frame.parts, frame.body].concat()
}

struct Frame<'a> {
    held: Held<'a>,
    /// The numbers of those in `parts`.
    sent: Vec<u32>,
    parts: Vec<u8>,
    body: Vec<u8>,
}

impl Frame<'_> {
    fn part(&mut self, number: u32, bytes: impl FnOnce() -> Vec<u8>) {
        if !self.held.has(number) && !self.sent.contains(&number) {
            self.sent.push(number);
            self.parts.uints([number]);
            self.parts.block(&bytes());
        }
    }

    /// Its tag, and its pixels unless the client holds them.
    fn picture(&mut self, pixels: &[u8], width: u32) {
        let tag = xxh3_64_with_seed(pixels, width.into()) as u32;
        self.body.extend(tag.to_le_bytes());
        match self.held.tags.contains(&tag) {
            true => self.body.block(&[]),
            false => self.body.block(&rectangle(pixels, width as usize, Vec::new())),
        }
    }

    fn view(&mut self, view: &View, palette: &[u8; 768]) {
        self.body.area(view.area);
        self.body.extend(view.focal.into_iter().flat_map(f32::to_le_bytes));
        self.body.extend(((view.angle >> 16) as u16).to_le_bytes());
        self.body.push(view.frozen);
        for DrawnPlate { plate, size, pixels } in &view.plates {
            self.body.extend(plate.look.to_le_bytes());
            self.body.uints([size.width, size.height, plate.scale.into(), plate.quality.into()]);
            if plate.quality == 0 {
                self.picture(pixels, size.width);
                continue;
            }
            let (tables, rest) =
                jpeg::split(&jpeg::encode(Image { size: *size, pixels, palette }, plate.quality));
            self.part(TABLES + u32::from(plate.quality) - 1, || tables);
            self.body.block(&rest);
        }
    }

    /// A stamp opens with its kind, under how far its picture's number is from the last one's.
    fn stamps(&mut self, stamps: &[Stamp], cutout: &dyn Fn(u32) -> Cutout) {
        let (mut last_lump, mut last_at, mut passing) = (0, [0, 0], 0);
        let mut head = |frame: &mut Self, kind: u32, lump: u32| {
            frame.part(LUMPS + lump, || picture_part(&cutout(lump)));
            frame.body.uints([zigzag(lump.wrapping_sub(last_lump) as i32) << 3 | kind]);
            last_lump = lump;
        };
        for stamp in stamps {
            match *stamp {
                Stamp::Picture { lump, at, is_flipped } => {
                    head(self, is_flipped.into(), lump);
                    self.body.ints([at[0] - last_at[0], at[1] - last_at[1]]);
                    last_at = at;
                }
                Stamp::Erase(area) => {
                    self.body.push(2);
                    self.body.area(area);
                }
                Stamp::Layer { corner, clip } => {
                    self.body.push(3);
                    self.body.ints(corner);
                    self.body.area(clip);
                }
                Stamp::Weapon { lump, ref shade, first, start, step } => {
                    head(self, 4 + u32::from(*shade == Shade::Shadow), lump);
                    self.body.ints([first, start[0], start[1], step[0], step[1]]);
                    if let Shade::Colours(usual, colours) = shade {
                        let number = usual.map_or(passing % SHADES, |usual| SHADES + u32::from(usual));
                        passing += 1;
                        self.part(number, || colours.to_vec());
                        self.body.uints([number]);
                    }
                }
            }
        }
    }
}

/// Its mask lies below its pixels, in one rectangle.
fn picture_part(Cutout { size, pixels, mask }: &Cutout) -> Vec<u8> {
    let mut out = Vec::new();
    out.uints([size.width, size.height]);
    rectangle(&[&pixels[..], mask].concat(), size.width as usize, out)
}

fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

trait Write {
    fn uints<const N: usize>(&mut self, values: [u32; N]);
    fn block(&mut self, bytes: &[u8]);

    fn ints<const N: usize>(&mut self, values: [i32; N]) {
        self.uints(values.map(zigzag));
    }

    fn area(&mut self, Area { left, top, width, height }: Area) {
        self.ints([left, top, width, height]);
    }
}

impl Write for Vec<u8> {
    fn uints<const N: usize>(&mut self, values: [u32; N]) {
        values.into_iter().for_each(|value| bits::push_uint(self, value));
    }

    fn block(&mut self, bytes: &[u8]) {
        self.uints([bytes.len() as u32]);
        self.extend(bytes);
    }
}
