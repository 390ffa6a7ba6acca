//! How a frame is cut into rectangles. Format 1 has one layout, and the others spell theirs out.

use std::ops::Range;

use model::{HEIGHT, Screen, Size, WIDTH};

use crate::Error;

/// Pixels are coded this many at a time, so rows are padded with zeros to a multiple, and are cut at multiples.
pub const CHUNK: usize = 16;
/// The status bar's pieces, which change at different times: ammo, health and arms, face, armour and keys, ammo table.
pub const PIECES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    /// The first row of the status bar. What is above it is sent in every frame.
    pub bar_top: usize,
    /// The columns between the pieces.
    cuts: [usize; PIECES - 1],
}

impl Layout {
    pub const CLASSIC: Self = Self { width: WIDTH, height: HEIGHT, bar_top: 168, cuts: [48, 144, 176, 240] };

    pub fn of(screen: &Screen) -> Self {
        if screen.size() == Size::default() {
            return Self::CLASSIC;
        }
        let (width, height, layer) = (screen.width as usize, screen.height as usize, screen.layer());
        let (across, down) = (layer.width as usize, layer.height as usize);
        let bar_rows = if screen.hud { (HEIGHT - Self::CLASSIC.bar_top) * down / HEIGHT } else { 0 };
        let cut = |at| ((width - across) / 2 + at * across / WIDTH + CHUNK / 2) / CHUNK * CHUNK;
        Self { width, height, bar_top: height - bar_rows, cuts: Self::CLASSIC.cuts.map(cut) }
    }

    pub fn write(&self, format: u8, out: &mut Vec<u8>) {
        if format != 1 {
            let numbers = [self.width, self.height, self.bar_top].into_iter().chain(self.cuts);
            out.extend(numbers.flat_map(|number| (number as u16).to_le_bytes()));
        }
    }

    /// Gives the bytes that follow too.
    pub fn read(format: u8, bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        if format == 1 {
            return Ok((Self::CLASSIC, bytes));
        }
        let (numbers, rest) = bytes.split_first_chunk::<{ 2 * (2 + PIECES) }>().ok_or(Error::Damaged)?;
        let [width, height, bar_top, cuts @ ..]: [usize; 2 + PIECES] =
            std::array::from_fn(|at| u16::from_le_bytes([numbers[2 * at], numbers[2 * at + 1]]).into());
        let layout = Self { width, height, bar_top, cuts };
        let is_sound = [width, height].iter().all(|side| (1..=Size::LONGEST_SIDE as usize).contains(side))
            && bar_top <= height
            && layout
                .pieces()
                .iter()
                .all(|piece| piece.start <= piece.end && piece.start.is_multiple_of(CHUNK));
        if is_sound { Ok((layout, rest)) } else { Err(Error::Damaged) }
    }

    /// The length of a padded row.
    pub fn stride(&self) -> usize {
        self.width.next_multiple_of(CHUNK)
    }

    /// The columns of each piece.
    pub fn pieces(&self) -> [Range<usize>; PIECES] {
        let [a, b, c, d] = self.cuts;
        [0..a, a..b, b..c, c..d, d..self.stride()]
    }

    pub fn bar_rows(&self) -> usize {
        self.height - self.bar_top
    }
}
