//! Wall textures: PNAMES, TEXTURE1 and TEXTURE2, read and written.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::directory::{i16_at, slice, u32_at};
use crate::merge::{Entry, Merged};
use crate::name::{Name, Named, shown};
use crate::picture::{self, BLANK, MAX_SIDE};
use crate::warnings::Warnings;
use crate::{Error, lump_name, refuse};

/// The engine numbers textures in 16 bits, with a sign.
const MAX_TEXTURES: usize = i16::MAX as usize;
/// Over all of a lump's textures, whose definitions may overlap.
const MAX_PARTS: usize = 1 << 18;
const HEADER: usize = 22;
const PART: usize = 10;
/// Starts the names that patches get in a bundle, where they could otherwise be taken for flats.
pub(crate) const RESERVED: u8 = 0x7f;

#[derive(Clone, Debug)]
pub(crate) struct Texture<'a> {
    pub(crate) name: Name,
    pub(crate) width: i16,
    pub(crate) height: i16,
    pub(crate) parts: Vec<Part<'a>>,
}

/// A patch and its place in a texture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a> {
    pub(crate) x: i16,
    pub(crate) y: i16,
    pub(crate) patch: Name,
    /// `None` until it is found.
    pub(crate) picture: Option<&'a [u8]>,
}

impl Texture<'_> {
    /// Keeps the height, which moving floors measure.
    pub(crate) fn blank(&mut self) {
        self.width = 1;
        self.parts.clear();
    }
}

/// The newest TEXTURE1 and TEXTURE2, as in vanilla, and then what only older ones define: a PWAD made for
/// id's IWADs would otherwise strip the walls of Freedoom's own maps.
pub(crate) fn merge<'a>(merged: &Merged<'a>) -> Result<Vec<Texture<'a>>, Error> {
    let lists = ["TEXTURE1", "TEXTURE2"].map(|name| merged.versions(&lump_name(name)));
    let newest = lists.iter().filter_map(|versions| versions.last());
    let older = lists.iter().flat_map(|versions| versions.iter().rev().skip(1));
    let mut textures = Vec::new();
    let mut names = HashSet::new();
    let mut parts = 0;
    for (list, all) in newest.map(|list| (list, true)).chain(older.map(|list| (list, false))) {
        for texture in read_list(merged, list)? {
            parts += texture.parts.len();
            if names.insert(texture.name) || all {
                textures.push(texture);
            }
        }
        if textures.len() > MAX_TEXTURES || parts > 4 * MAX_PARTS {
            // The older lists were within the limit until this one came.
            let last = lists.iter().copied().flatten().max_by_key(|list| list.layer).unwrap_or(list);
            refuse!("{}: there are more textures than the engine can number", last.file);
        }
    }
    Ok(textures)
}

/// A list names its patches by their places in the PNAMES that it was made with.
fn read_list<'a>(merged: &Merged<'a>, list: &Entry) -> Result<Vec<Texture<'a>>, Error> {
    let names = merged.versions(&lump_name("PNAMES")).iter().rfind(|names| names.layer <= list.layer);
    read(list.data, names.map_or(&[], |names| names.data)).ok_or_else(|| {
        Error(format!("{}: the {} lump is cut short or damaged", list.file, shown(&list.name)))
    })
}

pub(crate) fn read<'a>(list: &[u8], names: &[u8]) -> Option<Vec<Texture<'a>>> {
    let patch = |number: i16| slice(names, 4 + 8 * usize::from(number as u16), 8).map_or([0; 8], lump_name);
    let mut room = MAX_PARTS;
    let textures = (0..u32_at(list, 0).filter(|&count| count <= MAX_TEXTURES)?).map(|index| {
        let data = list.get(u32_at(list, 4 + 4 * index)?..)?;
        let count = usize::try_from(i16_at(data, 20)?).ok()?;
        room = room.checked_sub(count)?;
        let parts = (0..count).map(|part| {
            let [x, y, number] = [0, 2, 4].map(|field| i16_at(data, HEADER + PART * part + field));
            Some(Part { x: x?, y: y?, patch: patch(number?), picture: None })
        });
        Some(Texture {
            name: lump_name(&data[..8]),
            width: i16_at(data, 12)?.clamp(1, MAX_SIDE),
            height: i16_at(data, 14)?.clamp(1, MAX_SIDE),
            parts: parts.collect::<Option<_>>()?,
        })
    });
    textures.collect()
}

/// Gives each part its picture, which as in vanilla may be a sprite.
pub(crate) fn find_patches<'a>(textures: &mut [Texture<'a>], merged: &Merged<'a>, warnings: &mut Warnings) {
    let sprites: HashMap<_, _> = merged.sprites.iter().map(|sprite| (sprite.name, sprite.data)).collect();
    let mut found = HashMap::new();
    for part in textures.iter_mut().flat_map(|texture| &mut texture.parts) {
        part.picture = *found.entry(part.patch).or_insert_with(|| {
            let sprite = || sprites.get(&part.patch).copied().filter(|data| picture::is_sound(data));
            merged.newest(&part.patch, picture::is_sound, picture::FAULT, warnings).or_else(sprite)
        });
    }
}

/// PNAMES, TEXTURE1 and the patches that they use.
pub(crate) fn write<'a>(textures: &[Texture<'a>]) -> Vec<Named<'a>> {
    let mut patches = Vec::<Named>::new();
    let mut numbers = BTreeMap::new();
    let mut offsets = (textures.len() as u32).to_le_bytes().to_vec();
    let mut definitions = Vec::new();
    for texture in textures {
        let found = texture.parts.iter().filter_map(|part| Some((part.x, part.y, part.patch, part.picture?)));
        let mut parts: Vec<_> = found.collect();
        if parts.is_empty() {
            parts.push((0, 0, [RESERVED; 8], BLANK));
        }
        offsets.extend(((4 + 4 * textures.len() + definitions.len()) as u32).to_le_bytes());
        definitions.extend(texture.name);
        let mut fields = vec![0, 0, texture.width, texture.height, 0, 0, parts.len() as i16];
        for (x, y, patch, picture) in parts {
            let number = *numbers.entry(patch).or_insert_with(|| {
                patches
                    .push((lump_name(format!("{}{}", char::from(RESERVED), patches.len())), picture.into()));
                patches.len() - 1
            });
            fields.extend([x, y, number as i16, 0, 0]);
        }
        definitions.extend(fields.into_iter().flat_map(i16::to_le_bytes));
    }
    let names =
        (patches.len() as u32).to_le_bytes().into_iter().chain(patches.iter().flat_map(|patch| patch.0));
    let mut lumps = vec![
        (lump_name("PNAMES"), names.collect()),
        (lump_name("TEXTURE1"), [offsets, definitions].concat().into()),
    ];
    lumps.extend(patches);
    lumps
}
