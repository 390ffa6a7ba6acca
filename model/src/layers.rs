//! A frame in layers: the world apart from the flat pictures over it, so that a client can turn the one and keep the
//! other sharp.

use serde::{Deserialize, Serialize};

use crate::{Error, Image, Size};

/// One picture of the world in a layered frame. By default, just what the view shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Plate {
    /// Turns its camera by this much of a command's `turn`.
    pub look: i16,
    /// How much wider than the view it is, in percent.
    #[cfg_attr(feature = "schema", schemars(range(max = Self::MOST_MARGIN)))]
    pub wider: u8,
    /// How much taller, in percent.
    #[cfg_attr(feature = "schema", schemars(range(max = Self::MOST_MARGIN)))]
    pub taller: u8,
    /// Its pixels along each side, in percent of the view's.
    #[cfg_attr(feature = "schema", schemars(range(min = Self::LEAST_SCALE, max = 100)))]
    pub scale: u8,
    /// Of its JPEG, or 0 for exact pixels.
    #[cfg_attr(feature = "schema", schemars(range(max = 100)))]
    pub quality: u8,
}

impl Default for Plate {
    fn default() -> Self {
        Self { look: 0, wider: 0, taller: 0, scale: 100, quality: 0 }
    }
}

impl Plate {
    /// In one frame.
    pub const MOST: usize = 2;
    pub const MOST_MARGIN: u8 = 50;
    pub const LEAST_SCALE: u8 = 10;

    pub fn check_all(plates: &[Self]) -> Result<(), Error> {
        if plates.len() > Self::MOST {
            return Err(Error::Malformed(format!("a frame has at most {} plates", Self::MOST)));
        }
        let fields = plates.iter().flat_map(|plate| {
            [
                ("wider", plate.wider, 0, Self::MOST_MARGIN),
                ("taller", plate.taller, 0, Self::MOST_MARGIN),
                ("scale", plate.scale, Self::LEAST_SCALE, 100),
                ("quality", plate.quality, 0, 100),
            ]
        });
        match fields.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => Err(Error::Malformed(format!(
                "a plate's {name} is {value}, but it goes from {least} to {most}"
            ))),
            None => Ok(()),
        }
    }

    /// The view's own pixels, at this plate's quality.
    pub fn plain(self) -> Self {
        Self { quality: self.quality, ..Self::default() }
    }

    /// Its size for a view of this one. Any but a plain plate is rounded up to JPEG's blocks.
    pub fn size(self, view: Size) -> Size {
        let side = |pixels: u32, margin: u8, block: u32| {
            let wanted = (pixels * (100 + u32::from(margin)) * u32::from(self.scale)).div_ceil(100 * 100);
            wanted.next_multiple_of(block).min(Size::LONGEST_SIDE)
        };
        match self == self.plain() {
            true => view,
            false => {
                Size { width: side(view.width, self.wider, 16), height: side(view.height, self.taller, 8) }
            }
        }
    }
}

/// A layered frame, lent by the engine. Each field lies over the one before.
#[derive(Clone, Copy, Debug)]
pub struct Layers<'a> {
    /// Borders, the empty status bar, the automap or a page's background.
    pub backdrop: Image<'a>,
    /// Tells the backdrop's palette from the game's others.
    pub palette: u32,
    /// The first row of the status bar's place.
    pub bar_top: u32,
    /// What 320 by 200 of a flat picture's pixels are scaled to.
    pub layer: Size,
    pub view: Option<&'a View>,
    pub stamps: &'a [Stamp],
}

/// A rectangle of pixels. It may lie partly outside the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn meets(self, other: Self) -> bool {
        let overlap = |a: i32, a_extent: i32, b: i32, b_extent: i32| a < b + b_extent && b < a + a_extent;
        overlap(self.left, self.width, other.left, other.width)
            && overlap(self.top, self.height, other.top, other.height)
    }
}

/// The part of a frame that shows the world.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub area: Area,
    /// The columns and the rows that a map unit covers at a distance of one unit.
    pub focal: [f32; 2],
    /// Where the camera points.
    pub angle: u32,
    /// For how many more tics the player cannot turn, as after a teleport.
    pub frozen: u8,
    pub plates: Vec<DrawnPlate>,
}

#[derive(Clone, Debug)]
pub struct DrawnPlate {
    pub plate: Plate,
    pub size: Size,
    /// Palette indexes, row by row.
    pub pixels: Vec<u8>,
}

/// One step in drawing what lies over the view. A picture is named by the number of its lump.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stamp {
    /// Those that follow are on a layer with its corner at this pixel of the frame, and show only within `clip`.
    Layer { corner: [i32; 2], clip: Area },
    /// With its corner at this pixel of the layer.
    Picture { lump: u32, at: [i32; 2], is_flipped: bool },
    /// Shows the backdrop again in this part of the layer.
    Erase(Area),
    /// A part of the weapon, from the view's `first` column and its top row.
    Weapon {
        lump: u32,
        shade: Shade,
        first: i32,
        /// The picture's column and row there, and how each goes on from pixel to pixel, in 16.16 fixed point.
        start: [i32; 2],
        step: [i32; 2],
    },
}

/// How the weapon is lit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shade {
    /// It only darkens what is behind it.
    Shadow,
    /// A colour for each index, with its number if it is one of the game's usual colour maps.
    Colours(Option<u8>, Box<[u8; 256]>),
}

/// A flat picture's pixels, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cutout {
    pub size: Size,
    pub pixels: Vec<u8>,
    /// 1 where it has a pixel, and else 0.
    pub mask: Vec<u8>,
}
