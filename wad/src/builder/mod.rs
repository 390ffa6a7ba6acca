//! Small WADs, maps and pictures, for tests and benchmarks.
//!
//! ```
//! use wad::builder::{Plan, Wad};
//!
//! // Two rooms with a door between them. Using the far room's walls ends the level.
//! let plan = Plan::new(&["aaDbb", "aa#bb"])
//!     .sector('D', |door| door.ceiling = 0)
//!     .special('a', 'D', 1, 0)
//!     .special('b', '#', 11, 0)
//!     .thing(1, (0, 0), 0);
//! let bytes = Wad::new().map("MAP01", &plan).to_bytes();
//! assert!(bytes.starts_with(b"PWAD"));
//! ```

mod formats;
mod nodes;
mod plan;

pub use formats::NodeFormat;
pub use plan::{Plan, Room};

use crate::dehacked::{Patch, Patches};
use crate::map::records::Short;
use crate::name::Name;
use crate::warnings::Warnings;
use crate::{Error, directory, lump_name, map};

/// A WAD to write, or one to alter.
#[derive(Clone, Debug, Default)]
pub struct Wad {
    pub iwad: bool,
    pub lumps: Vec<(Name, Vec<u8>)>,
}

impl Wad {
    /// An empty PWAD.
    pub fn new() -> Self {
        Self::default()
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let lumps = directory::read(bytes)?.into_iter().map(|lump| (lump.name, lump.data.into())).collect();
        Ok(Self { iwad: bytes.starts_with(b"IWAD"), lumps })
    }

    /// Appends a lump. Its name keeps its letter case.
    #[must_use]
    pub fn lump(mut self, name: &str, data: impl Into<Vec<u8>>) -> Self {
        self.lumps
            .push((std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0)), data.into()));
        self
    }

    #[must_use]
    pub fn marker(self, name: &str) -> Self {
        self.lump(name, [])
    }

    #[must_use]
    pub fn map(self, name: &str, plan: &Plan) -> Self {
        map::LUMPS
            .into_iter()
            .zip(plan.build())
            .fold(self.marker(name), |wad, (name, data)| wad.lump(name, data))
    }

    /// Removes every lump of this name.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.lumps.retain(|lump| lump_name(lump.0) != lump_name(name));
        self
    }

    /// The contents of the last lump of this name.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Vec<u8>> {
        self.lumps.iter_mut().rfind(|lump| lump_name(lump.0) == lump_name(name)).map(|lump| &mut lump.1)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        const HEADER: usize = 12;
        let word = |value: usize| (value as u32).to_le_bytes();
        let (mut data, mut directory) = (Vec::new(), Vec::new());
        for (name, bytes) in &self.lumps {
            directory.extend([&word(HEADER + data.len())[..], &word(bytes.len()), name].concat());
            data.extend_from_slice(bytes);
        }
        let magic = if self.iwad { b"IWAD" } else { b"PWAD" };
        [magic, &word(self.lumps.len())[..], &word(HEADER + data.len()), &data, &directory].concat()
    }
}

/// Lays `bytes` over a patch with no game around it, and gives the warnings.
pub fn read_patch(patch: &mut Patch, bytes: &[u8]) -> Result<Vec<String>, Error> {
    let mut warnings = Warnings::default();
    let mut patches = Patches { vanilla: patch.clone(), ..Patches::default() };
    patches.read("patch", bytes, &mut warnings)?;
    patches.finish(&mut warnings);
    *patch = patches.vanilla;
    Ok(warnings.into_lines())
}

/// A picture whose palette index at each `x` and `y` is `colour(x, y)`. It hangs from `origin`, which for a
/// sprite is the middle of its feet.
pub fn picture(width: u16, height: u8, origin: (i16, i16), colour: impl Fn(u16, u8) -> u8) -> Vec<u8> {
    let header = [width as i16, height.into(), origin.0, origin.1];
    let mut bytes: Vec<_> = header.into_iter().flat_map(i16::to_le_bytes).collect();
    let first = 8 + 4 * u32::from(width);
    bytes.extend((0..u32::from(width)).flat_map(|x| (first + x * (u32::from(height) + 5)).to_le_bytes()));
    for x in 0..width {
        bytes.extend([0, height, colour(x, 0)]);
        bytes.extend((0..height).map(|y| colour(x, y)));
        bytes.extend([colour(x, height.saturating_sub(1)), 0xff]);
    }
    bytes
}

/// The PNAMES and TEXTURE1 of textures that are one patch each: a name, the patch's, a width and a height.
pub fn textures(list: &[(&str, &str, i16, i16)]) -> [Vec<u8>; 2] {
    let mut names = (list.len() as u32).to_le_bytes().to_vec();
    let mut textures = names.clone();
    textures.extend((0..list.len()).flat_map(|at| ((4 + 4 * list.len() + 32 * at) as u32).to_le_bytes()));
    for (number, &(name, patch, width, height)) in (0..).zip(list) {
        names.extend(lump_name(patch));
        textures.extend(lump_name(name));
        textures.extend(
            [0, 0, width, height, 0, 0, 1, 0, 0, number, 0, 0].into_iter().flat_map(i16::to_le_bytes),
        );
    }
    [names, textures]
}

/// A ZIP archive of these files, deflated or stored.
#[cfg(feature = "files")]
pub fn zip(files: &[(&str, &[u8])], deflates: bool) -> Vec<u8> {
    use std::io::Write;

    use rawzip::{CompressionMethod, ZipArchiveWriter};

    let write = || -> Result<_, rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        for &(name, data) in files {
            let (method, stored) = match deflates {
                true => (CompressionMethod::DEFLATE, miniz_oxide::deflate::compress_to_vec(data, 1)),
                false => (CompressionMethod::STORE, data.into()),
            };
            let (mut entry, config) = archive.new_file(name).compression_method(method).start()?;
            entry.write_all(&stored)?;
            let mut counter = config.wrap(std::io::sink());
            counter.write_all(data)?;
            entry.finish(counter.finish()?.1)?;
        }
        archive.finish()
    };
    write().expect("writing to memory cannot fail")
}

/// An ANIMATED lump. Each animation is whether it is of textures, its first and last frame, and a frame's tics.
pub fn animated(list: &[(bool, &str, &str, u32)]) -> Vec<u8> {
    let record = |&(is_texture, first, last, tics): &(bool, &str, &str, u32)| {
        [&[is_texture.into()][..], &lump_name(last), &[0], &lump_name(first), &[0], &tics.to_le_bytes()]
            .concat()
    };
    list.iter().flat_map(record).chain([0xff]).collect()
}

/// A SWITCHES lump, of switches that every game has.
pub fn switches(list: &[[&str; 2]]) -> Vec<u8> {
    let record = |[off, on]: &[&str; 2]| [&lump_name(off)[..], &[0], &lump_name(on), &[0, 1, 0]].concat();
    list.iter().flat_map(record).chain([0; 20]).collect()
}

/// A PNG whose red, green, blue and alpha at each `x` and `y` are `colour(x, y)`, and which hangs from `origin`.
pub fn png(width: u32, height: u32, origin: (i32, i32), colour: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let pixels: Vec<_> = (0..width * height).flat_map(|at| colour(at % width, at / width)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        let offsets = [origin.0, origin.1].map(i32::to_be_bytes).concat();
        writer.write_chunk(png::chunk::ChunkType(*b"grAb"), &offsets)?;
        writer.write_image_data(&pixels)
    });
    written.expect("a picture with any pixels can be written to memory");
    bytes
}

fn short(index: usize) -> Short {
    (index as i16).into()
}

fn bytes<R: bytemuck::Pod>(records: &[R]) -> Vec<u8> {
    bytemuck::cast_slice(records).into()
}
