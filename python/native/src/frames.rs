//! What a player has lately seen, in the form that an observation has.

use model::Image;

use crate::look_up::look_up;

#[derive(Clone, Copy)]
pub enum Colors {
    Rgb,
    Gray,
    Indexed,
}

impl Colors {
    pub fn pixel_bytes(self) -> usize {
        if let Self::Rgb = self { 3 } else { 1 }
    }
}

/// Turns palette indexes into colours.
pub struct Painter {
    colors: Colors,
    /// The palette that `grays` is of.
    palette: [u8; 768],
    grays: [u8; 256],
}

impl Painter {
    pub fn new(colors: Colors) -> Self {
        Self { colors, palette: [0; _], grays: [0; _] }
    }

    pub fn paint(&mut self, image: Image, out: &mut [u8]) {
        let rgb = image.palette.as_chunks::<3>().0;
        match self.colors {
            Colors::Indexed => out.copy_from_slice(image.pixels),
            Colors::Rgb => {
                for (to, &index) in out.as_chunks_mut().0.iter_mut().zip(image.pixels) {
                    *to = rgb[usize::from(index)];
                }
            }
            Colors::Gray => {
                if self.palette != *image.palette {
                    self.palette = *image.palette;
                    self.grays = std::array::from_fn(|index| gray(rgb[index]));
                }
                look_up(&self.grays, image.pixels, out);
            }
        }
    }
}

/// As `Frame.gray` of the Python client has it.
fn gray(color: [u8; 3]) -> u8 {
    let [red, green, blue] = color.map(f64::from);
    (0.299 * red + 0.587 * green + 0.114 * blue).round_ties_even() as u8
}

/// The last few frames of one plane: the screen, or one of the buffers.
pub struct Stack {
    ring: Vec<u8>,
    frame_bytes: usize,
    /// Where the oldest starts.
    oldest: usize,
}

impl Stack {
    pub fn new(frame_bytes: usize, frames: usize) -> Self {
        Self { ring: vec![0; frame_bytes * frames], frame_bytes, oldest: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.ring.len()
    }

    /// Adds the frame that `draw` writes. An episode's first also stands for those before it.
    pub fn push(&mut self, is_first: bool, draw: impl FnOnce(&mut [u8])) {
        let newest = self.oldest..self.oldest + self.frame_bytes;
        draw(&mut self.ring[newest.clone()]);
        self.oldest = newest.end % self.ring.len();
        if is_first {
            for at in (0..self.ring.len()).step_by(self.frame_bytes).filter(|&at| at != newest.start) {
                self.ring.copy_within(newest.clone(), at);
            }
        }
    }

    /// The oldest first.
    pub fn write(&self, out: &mut [u8]) {
        let (newer, older) = self.ring.split_at(self.oldest);
        out[..older.len()].copy_from_slice(older);
        out[older.len()..].copy_from_slice(newer);
    }

    /// Takes back what `write` gave.
    pub fn read(&mut self, frames: &[u8]) {
        self.ring.copy_from_slice(frames);
        self.oldest = 0;
    }
}
