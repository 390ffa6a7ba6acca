//! The two formats of `/v1/step`, binary and JSON, in both directions.
//!
//! `docs/wire.md` specifies the first and `docs/api.md` the second. Both carry the same [`Request`] and
//! [`Reply`], and refuse the same things.

pub mod binary;
pub mod json;
mod limits;

use model::{Error, Image, Outcome, Plate, Size, Step};
use serde::{Deserialize, Serialize};

pub use limits::Limits;

const BOTH_STARTS: &str = "the request has both `new` and `state`; send one of them";
const TOO_MANY_STARTS: &str = "a game has at most four starts, one for each seat";
const TOO_MANY_PARTS: &str = "a client's parts are at most 510 numbers";
const NO_START: &str = "the request has neither `new` nor `state`; send one of them";

/// The most tags in [`Request::held`].
pub const MAX_HELD: usize = 16;
/// The most numbers in [`Request::parts`].
pub const MAX_PARTS: usize = 510;
/// Of a JPEG frame whose request names none.
pub const USUAL_QUALITY: u8 = 75;

/// A call of the function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// Whether to draw travels as `frame`: encoding ignores `step.draw`, and decoding sets it.
    pub step: Step,
    pub frame: Encoding,
    /// What the client's frame decoder holds, for a coded frame to leave out.
    pub held: Vec<u32>,
    /// The parts that a layered frame may leave out: from 0, how many the client lacks, how many it then holds, and so on.
    pub parts: Vec<u32>,
    /// Of a JPEG frame, from 1 to 100.
    pub quality: Option<u8>,
}

impl Request {
    pub fn new(mut step: Step, frame: Encoding) -> Self {
        if frame == Encoding::Layered && step.plates.is_empty() {
            step.plates.push(Plate::default());
        }
        Self { step: Step { draw: frame != Encoding::None, ..step }, frame, ..Self::default() }
    }

    /// Refuses what one encoding needs beside another, rather than ignore it.
    fn checked(self) -> Result<Self, Error> {
        Plate::check_all(&self.step.plates)?;
        match self.quality {
            Some(quality @ (0 | 101..)) => {
                Err(malformed(format!("quality is {quality}, but it goes from 1 to 100")))
            }
            Some(_) if self.frame != Encoding::Jpeg => Err(malformed("quality is only for a `jpeg` frame")),
            _ if self.frame != Encoding::Layered && !self.step.plates.is_empty() => {
                Err(malformed("plates are only for a `layered` frame"))
            }
            _ => Ok(self),
        }
    }
}

/// How the frame is returned.
///
/// The discriminants are those of the binary format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Encoding {
    None = 0,
    #[default]
    Indexed = 1,
    Png = 2,
    Coded = 3,
    Jpeg = 4,
    Layered = 5,
}

impl Encoding {
    /// Every encoding, indexed by its discriminant.
    pub const ALL: [Self; 6] = [Self::None, Self::Indexed, Self::Png, Self::Coded, Self::Jpeg, Self::Layered];
}

/// The function's answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub outcome: Outcome,
    pub frame: Option<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    Indexed {
        size: Size,
        pixels: Vec<u8>,
        palette: Box<[u8; 768]>,
    },
    Png(Vec<u8>),
    /// For `frame_codec::Decoder`.
    Coded(Vec<u8>),
    Jpeg(Vec<u8>),
    Layered(Vec<u8>),
}

impl Frame {
    /// The picture in an indexed frame.
    pub fn image(&self) -> Option<Image<'_>> {
        match self.lend() {
            FrameRef::Indexed(image) => Some(image),
            _ => None,
        }
    }

    fn indexed(size: Size, pixels: Vec<u8>, palette: &[u8]) -> Result<Self, Error> {
        let palette =
            Box::<[u8]>::from(palette).try_into().ok().filter(|_| pixels.len() as u64 == size.pixels());
        let palette = palette.ok_or_else(|| {
            malformed(format!("an indexed frame has {} pixels and 768 bytes of palette", size.pixels()))
        })?;
        Ok(Self::Indexed { size, pixels, palette })
    }

    pub fn lend(&self) -> FrameRef<'_> {
        match self {
            Self::Indexed { size, pixels, palette } => {
                FrameRef::Indexed(Image { size: *size, pixels, palette })
            }
            Self::Png(bytes) => FrameRef::Png(bytes),
            Self::Coded(bytes) => FrameRef::Coded(bytes),
            Self::Jpeg(bytes) => FrameRef::Jpeg(bytes),
            Self::Layered(bytes) => FrameRef::Layered(bytes),
        }
    }
}

/// A [`Frame`] that lies somewhere else.
#[derive(Clone, Copy, Debug)]
pub enum FrameRef<'a> {
    Indexed(Image<'a>),
    Png(&'a [u8]),
    Coded(&'a [u8]),
    Jpeg(&'a [u8]),
    Layered(&'a [u8]),
}

impl FrameRef<'_> {
    fn bytes(self) -> usize {
        match self {
            Self::Indexed(image) => image.palette.len() + image.pixels.len(),
            Self::Png(bytes) | Self::Coded(bytes) | Self::Jpeg(bytes) | Self::Layered(bytes) => bytes.len(),
        }
    }
}

/// The body of an error response, `application/problem+json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    pub status: u16,
    pub title: String,
    /// The cause.
    pub detail: String,
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        let title = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Self { status, title: title.unwrap_or("Error").into(), detail: detail.into() }
    }

    pub fn to_json(&self) -> Vec<u8> {
        to_json(self)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Malformed(detail) => Self::new(400, detail),
            Error::Foreign(detail) => Self::new(409, detail),
            Error::TooLarge(detail) => Self::new(413, detail),
            Error::Stuck(detail) => Self::new(422, detail),
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({} {})", self.detail, self.status, self.title)
    }
}

impl std::error::Error for Problem {}

/// A state without what a client keeps behind it: any bytes, their length, and a mark.
pub fn without_luggage(state: &[u8]) -> &[u8] {
    let parts = state.strip_suffix(b"\0luggage").and_then(<[u8]>::split_last_chunk);
    let bare =
        parts.and_then(|(rest, &len)| rest.get(..rest.len().checked_sub(u32::from_le_bytes(len) as usize)?));
    bare.unwrap_or(state)
}

#[cold]
fn malformed(detail: impl Into<String>) -> Error {
    Error::Malformed(detail.into())
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("plain data with string keys is always JSON")
}

fn words_to_bytes(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn bytes_to_words(bytes: &[u8], size: Size) -> Result<Vec<u16>, Error> {
    if bytes.len() as u128 != 2 * u128::from(size.pixels()) {
        return Err(malformed(format!(
            "a depth or label buffer has two bytes for each of {} pixels",
            size.pixels()
        )));
    }
    Ok(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect())
}
