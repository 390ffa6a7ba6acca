//! A map's sectors, lines and sides. A field that is a reference to a cell is shared with the renderer.

use std::cell::{Cell, OnceCell};
use std::ops::RangeInclusive;

use crate::geometry::{Bounds, Ray};
use crate::specials::{Baked, SectorWork};
use crate::thing::{Contact, Thing};
use crate::units::{Fixed, Link, identity};

/// The bits of a line's `flags`.
pub mod line_flag {
    pub const BLOCKING: u16 = 1;
    pub const BLOCK_MONSTERS: u16 = 2;
    pub const TWO_SIDED: u16 = 4;
    pub const SECRET: u16 = 32;
    pub const SOUND_BLOCK: u16 = 64;
    pub const PASS_USE: u16 = 512;
    /// Old editors set this bit together with all the others that they did not know.
    pub const RESERVED: u16 = 2048;
    pub const BLOCK_LAND_MONSTERS: u16 = 4096;
    pub const BLOCK_PLAYERS: u16 = 8192;
}

/// What a floor leaves of a thing's speed in a tic, and how much of a step's effort it takes up.
pub const USUAL_FRICTION: Fixed = Fixed(0xe800);
pub const USUAL_MOVE_FACTOR: i32 = 2048;

pub struct Sector {
    pub number: usize,
    pub tag: i16,
    pub floor: &'static Cell<Fixed>,
    pub ceiling: &'static Cell<Fixed>,
    pub floor_flat: &'static Cell<i16>,
    pub ceiling_flat: &'static Cell<i16>,
    pub light: &'static Cell<i16>,
    pub special: &'static Cell<i16>,
    /// How far the flats have scrolled: the floor's x and y, then the ceiling's.
    pub flat_offsets: &'static [Cell<Fixed>; 4],
    /// The middle of its bounds, where its sounds are made.
    pub middle: [Fixed; 2],
    /// The columns and rows of the blockmap in which a thing can touch it.
    pub blocks: [RangeInclusive<i32>; 2],
    pub own_lines: OnceCell<Box<[&'static Line]>>,
    /// The sector that gives it a fake floor and ceiling.
    pub height_sector: Link<Sector>,
    pub friction: Cell<Fixed>,
    pub move_factor: Cell<i32>,
    /// Who was last heard here.
    pub sound_target: Link<Thing>,
    /// The latest of the things that touch it.
    pub contacts: Link<Contact>,
    /// The last search that came here.
    pub mark: Cell<u64>,
    pub work: SectorWork,
}

impl Sector {
    /// In the order of the map's lines.
    #[inline]
    pub fn lines(&self) -> &[&'static Line] {
        self.own_lines.get().map_or(&[], |lines| lines)
    }
}

/// One of a side's three textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Top,
    Middle,
    Bottom,
}

pub struct Side {
    pub number: usize,
    pub sector: &'static Sector,
    pub x_offset: &'static Cell<Fixed>,
    pub y_offset: &'static Cell<Fixed>,
    /// By [`Part`]. Change them with `World::set_texture`.
    pub textures: [&'static Cell<i16>; 3],
}

impl Side {
    pub fn texture(&self, part: Part) -> i16 {
        self.textures[part as usize].get()
    }
}

#[derive(Clone)]
pub struct Line {
    pub bounds: Bounds,
    /// The last search that came here.
    pub mark: Cell<u64>,
    pub v1: [Fixed; 2],
    pub v2: [Fixed; 2],
    pub dx: Fixed,
    pub dy: Fixed,
    /// As the map has them, but that a line with no back is never two-sided. See `World::line_flags`.
    pub flags: u16,
    pub tag: i16,
    /// Change it with `World::set_line_special`.
    pub special: &'static Cell<i16>,
    pub front: &'static Sector,
    pub back: Option<&'static Sector>,
    pub front_side: &'static Side,
    pub back_side: Option<&'static Side>,
    pub number: usize,
}

/// The gap between a line's floors and its ceilings.
#[derive(Clone, Copy)]
pub struct Opening {
    pub top: Fixed,
    pub bottom: Fixed,
    /// The lower of the two floors.
    pub low_floor: Fixed,
}

impl Opening {
    pub fn height(&self) -> Fixed {
        self.top - self.bottom
    }
}

impl Line {
    #[inline]
    pub fn ray(&self) -> Ray {
        Ray { x: self.v1[0], y: self.v1[1], dx: self.dx, dy: self.dy }
    }

    /// 0 for its front, 1 for its back.
    #[inline]
    pub fn side_of(&self, x: Fixed, y: Fixed) -> usize {
        self.ray().side_of_wall(x, y)
    }

    #[inline]
    pub fn is_two_sided(&self) -> bool {
        self.flags & line_flag::TWO_SIDED != 0
    }

    #[inline]
    pub fn cuts(&self, area: &Bounds) -> bool {
        if !area.overlaps(&self.bounds) {
            return false;
        }
        // Overlapping bounds settle it for a line along an axis.
        if self.dx.is_zero() || self.dy.is_zero() {
            return true;
        }
        let (upper, lower) =
            if self.dx.0 ^ self.dy.0 < 0 { (area.right, area.left) } else { (area.left, area.right) };
        self.side_of(upper, area.top) != self.side_of(lower, area.bottom)
    }

    /// `None` if it has no back.
    #[inline]
    pub fn opening(&self) -> Option<Opening> {
        let (front, back) = (self.front, self.back?);
        let (near, far) = (front.floor.get(), back.floor.get());
        let top = front.ceiling.get().min(back.ceiling.get());
        Some(Opening { top, bottom: near.max(far), low_floor: near.min(far) })
    }
}

pub struct Subsector {
    pub sector: &'static Sector,
    /// Where the C has it.
    pub c_address: usize,
    /// Those of its segs.
    pub lines: &'static [&'static Line],
}

pub struct Node {
    pub ray: Ray,
    /// A node's number, or a subsector's with the top bit set.
    pub children: [i32; 2],
}

/// Squares of 128 units, each with the lines that cross it and the things whose middles are in it.
pub struct Blockmap {
    pub left: Fixed,
    pub bottom: Fixed,
    pub columns: i32,
    pub rows: i32,
    /// Where each block's list starts in `lists`.
    pub starts: &'static [i32],
    /// Numbers of lines, each list ending with 65,535.
    pub lists: &'static [u16],
    /// Whether every list begins with a 0, as most node builders write it.
    pub has_leading_zeros: bool,
    pub things: &'static [Link<Thing>],
}

impl Blockmap {
    #[inline]
    pub fn index(&self, column: i32, row: i32) -> Option<usize> {
        ((0..self.columns).contains(&column) && (0..self.rows).contains(&row))
            .then(|| (row * self.columns + column) as usize)
    }

    /// The block at an offset from the origin. In a map over 256 blocks across, the far ones have negative offsets.
    #[inline]
    pub fn step(offset: Fixed, count: i32) -> i32 {
        let block = offset.0 >> 23;
        if count > 255 && block <= count - 512 { block & 511 } else { block }
    }
}

/// An entry of THINGS.
#[derive(Clone, Copy)]
pub struct Record {
    pub x: i16,
    pub y: i16,
    pub degrees: i16,
    pub editor_number: i16,
    pub options: i16,
    /// From 1.
    pub number: u16,
    /// `None` for a start, and for a number that no kind of thing has.
    pub kind: Option<usize>,
}

impl Record {
    #[inline]
    pub fn position(&self) -> [Fixed; 2] {
        [self.x, self.y].map(|units| Fixed::units(units.into()))
    }
}

pub struct Map {
    pub sectors: &'static [Sector],
    pub lines: &'static [Line],
    pub sides: &'static [Side],
    pub subsectors: &'static [Subsector],
    pub nodes: Vec<Node>,
    pub blockmap: Blockmap,
    /// A bit for each pair of sectors that cannot see each other. What is missing is zeros.
    pub reject: &'static [u8],
    pub records: Vec<Record>,
    pub specials: OnceCell<Baked>,
}

impl Map {
    #[inline]
    pub fn block_x(&self, x: Fixed) -> i32 {
        Blockmap::step(x - self.blockmap.left, self.blockmap.columns)
    }

    #[inline]
    pub fn block_y(&self, y: Fixed) -> i32 {
        Blockmap::step(y - self.blockmap.bottom, self.blockmap.rows)
    }

    /// Column by column, as most searches go.
    #[inline]
    pub fn blocks_of(&self, area: &Bounds) -> impl Iterator<Item = (i32, i32)> + use<> {
        let (bottom, top) = (self.block_y(area.bottom), self.block_y(area.top));
        (self.block_x(area.left)..self.block_x(area.right) + 1)
            .flat_map(move |column| (bottom..top + 1).map(move |row| (column, row)))
    }
}

identity!(Sector, Line, Side, Subsector);
