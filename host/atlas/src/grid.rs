//! The floor as small cells, which are kept only in the tiles where there is something to keep.

use crate::geometry::{Ends, Point};

/// A column and a row.
pub type Cell = [i32; 2];

/// A cell's width. Maps are drawn on multiples of 8, so a passage of 40 has cells' centres along its middle.
pub const PITCH: f64 = 8.0;
/// The cells of a tile, which is 32 by 32.
pub const TILE: usize = 1024;

pub fn cell_of(point: Point) -> Cell {
    point.map(|it| (it / PITCH + 8192.0) as i32 - 8192)
}

pub fn centre(cell: Cell) -> Point {
    cell.map(|it| (f64::from(it) + 0.5) * PITCH)
}

/// The cells of a square.
pub fn around(point: Point, radius: f64) -> impl Iterator<Item = Cell> {
    let [[west, south], [east, north]] = [-radius, radius].map(|offset| cell_of(point.map(|it| it + offset)));
    (south..=north).flat_map(move |row| (west..=east).map(move |column| [column, row]))
}

/// The cells where a square of this radius may touch a line.
pub fn beside([from, to]: Ends, radius: f64) -> impl Iterator<Item = Cell> {
    let [low, high] = if from[1] < to[1] { [from, to] } else { [to, from] };
    let rows = cell_of([0.0, low[1] - radius])[1]..=cell_of([0.0, high[1] + radius])[1];
    rows.flat_map(move |row| {
        let x_at = |y: f64| low[0] + (high[0] - low[0]) * ((y - low[1]) / (high[1] - low[1])).clamp(0.0, 1.0);
        let y = centre([0, row])[1];
        let [a, b] = if low[1] == high[1] { [low[0], high[0]] } else { [x_at(y - radius), x_at(y + radius)] };
        (cell_of([a.min(b) - radius, 0.0])[0]..=cell_of([a.max(b) + radius, 0.0])[0])
            .map(move |column| [column, row])
    })
}

/// Numbers the cells, a tile at a time. A map is at most 256 tiles wide.
#[derive(Clone)]
pub struct Tiles {
    /// One more than each tile's number; 0 for none.
    numbers: Vec<u32>,
    corners: Vec<Cell>,
}

impl Default for Tiles {
    fn default() -> Self {
        Self { numbers: vec![0; 1 << 16], corners: Vec::new() }
    }
}

impl Tiles {
    pub const BYTES: usize = 4 << 16;

    fn key([column, row]: Cell) -> usize {
        (column >> 5 & 255 | (row >> 5 & 255) << 8) as usize
    }

    pub fn find(&self, cell: Cell) -> Option<usize> {
        let tile = (self.numbers[Self::key(cell)] as usize).checked_sub(1)?;
        Some(tile * TILE + (cell[0] & 31 | (cell[1] & 31) << 5) as usize)
    }

    pub fn add(&mut self, cell: Cell) -> usize {
        self.find(cell).unwrap_or_else(|| {
            self.corners.push(cell.map(|it| it & !31));
            self.numbers[Self::key(cell)] = self.corners.len() as u32;
            self.add(cell)
        })
    }

    pub fn cell(&self, index: usize) -> Cell {
        let [column, row] = self.corners[index / TILE];
        [column + (index & 31) as i32, row + (index >> 5 & 31) as i32]
    }

    pub fn cells(&self) -> usize {
        self.corners.len() * TILE
    }
}
