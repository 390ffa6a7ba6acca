//! The size, shape and moment of a frame. None of them reaches the state.

use serde::{Deserialize, Serialize};

use crate::{Error, HEIGHT, WIDTH};

/// The frame's size and shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Screen {
    /// In pixels. Times `height`, it is at most `limits.pixels`.
    #[cfg_attr(feature = "schema", schemars(range(min = Size::LEAST.width, max = Size::LONGEST_SIDE)))]
    pub width: u32,
    #[cfg_attr(feature = "schema", schemars(range(min = Size::LEAST.height, max = Size::LONGEST_SIDE)))]
    pub height: u32,
    /// The shape at which it will be shown, from 9 by 24 to 24 by 9. A wider one sees more at the sides.
    #[cfg_attr(feature = "schema", schemars(inner(range(min = 1))))]
    pub aspect: [u32; 2],
    /// False gives the view the whole frame, with no status bar or message.
    pub hud: bool,
}

impl Default for Screen {
    fn default() -> Self {
        Self { width: WIDTH as u32, height: HEIGHT as u32, aspect: [4, 3], hud: true }
    }
}

impl Screen {
    /// The widest shape. On its side, it is the tallest.
    pub const WIDEST: [u32; 2] = [24, 9];

    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// Whether it can be drawn at all. A deployment also limits its pixels.
    pub fn check(&self) -> Result<(), Error> {
        let (Self { width, height, aspect: [across, down], .. }, least) = (*self, Size::LEAST);
        let [long, short] = Self::WIDEST.map(u64::from);
        let (longer, shorter) = (u64::from(across.max(down)), u64::from(across.min(down)));
        if width < least.width || height < least.height {
            Err(Error::Malformed(format!(
                "the screen is {width} by {height}, and the smallest is {} by {}",
                least.width, least.height
            )))
        } else if shorter == 0 || longer * short > shorter * long {
            Err(Error::Malformed(format!(
                "the screen's aspect is [{across}, {down}]; shapes go from [{short}, {long}] to [{long}, {short}]"
            )))
        } else if width.max(height) > Size::LONGEST_SIDE {
            Err(Error::TooLarge(format!(
                "the screen is {width} by {height}, and the limit for a side is {} pixels",
                Size::LONGEST_SIDE
            )))
        } else {
            Ok(())
        }
    }

    /// The largest part of the frame that is shown at 4:3. Menus and the status bar are scaled from 320 by 200 to
    /// this. The screen must have passed [`check`](Self::check).
    pub fn layer(&self) -> Size {
        let (across, down) = (3 * u64::from(self.aspect[0]), 4 * u64::from(self.aspect[1]));
        let part = |side: u32, share: u64, whole: u64| {
            side.min(((u64::from(side) * share + whole / 2) / whole) as u32)
        };
        Size { width: part(self.width, down, across), height: part(self.height, across, down) }
    }
}

/// A frame's pixels. By default, 320 by 200.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Default for Size {
    fn default() -> Self {
        Screen::default().size()
    }
}

impl Size {
    pub const LEAST: Self = Self { width: 64, height: 40 };
    pub const LONGEST_SIDE: u32 = 16_384;

    pub fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

/// How far through a step's last tic its frame is drawn. By default, at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Between(u32);

impl Default for Between {
    fn default() -> Self {
        Self(Self::PARTS)
    }
}

impl Between {
    /// A tic is divided into this many parts.
    pub const PARTS: u32 = 1 << 16;

    /// From 0 to 1, rounded to the nearest part.
    pub fn new(fraction: f64) -> Result<Self, Error> {
        match (0.0..=1.0).contains(&fraction) {
            true => Ok(Self((fraction * f64::from(Self::PARTS)).round() as u32)),
            false => Err(Error::Malformed(format!("between is {fraction}, but it goes from 0 to 1"))),
        }
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / f64::from(Self::PARTS)
    }

    pub fn parts(self) -> u32 {
        self.0
    }
}

/// A frame, lent by whatever holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    pub size: Size,
    /// Palette indexes, row by row.
    pub pixels: &'a [u8],
    /// Red, green and blue of each index, tinted and gamma-corrected.
    pub palette: &'a [u8; 768],
}
