//! A bundle in the making, with its parts still apart.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use model::{Complevel, Options};

use crate::dehacked::{Later, Patch};
use crate::extensions::Extensions;
use crate::name::{Name, Named};
use crate::textures::{self, RESERVED, Texture};
use crate::{Bundle, Entrance, Error, Extent, Lump, Map, Rules, lump_name, refuse};

/// The engine keeps a patch's lump number in 16 bits, with a sign.
const MAX_LUMPS: usize = i16::MAX as usize;
/// Both are far more than any host would take.
const MAX_BYTES: usize = 256 << 20;
const MAX_TEXTURE_PIXELS: u64 = 256 << 20;

pub(crate) type Lumps<'a> = BTreeMap<Name, Cow<'a, [u8]>>;

pub(crate) struct Draft<'a> {
    pub(crate) rules: Rules,
    pub(crate) title: String,
    pub(crate) identity: [u8; 16],
    pub(crate) complevel: Complevel,
    pub(crate) options: Options,
    pub(crate) patch: Patch,
    pub(crate) later: Later,
    pub(crate) extensions: Extensions,
    pub(crate) entrance: Entrance,
    pub(crate) sprites: Vec<Named<'a>>,
    pub(crate) flats: Vec<Named<'a>>,
    pub(crate) textures: Vec<Texture<'a>>,
    /// Those that are asked for by name.
    pub(crate) lumps: Lumps<'a>,
    /// Packed.
    pub(crate) maps: Vec<(String, Cow<'a, [u8]>)>,
}

impl<'a> Draft<'a> {
    pub(crate) fn from_bundle(bundle: &Bundle<'a>) -> Option<Self> {
        let mut rest = bundle.lumps.as_slice();
        let mut section = |end: &str| {
            let (lumps, after) = rest.split_at(rest.iter().position(|lump| lump.name == lump_name(end))?);
            rest = &after[1..];
            Some(lumps.iter().skip(1).map(|lump| (lump.name, lump.data.into())).collect())
        };
        let (sprites, flats) = (section("S_END")?, section("F_END")?);
        let mut named: HashMap<_, _> = rest.iter().map(|lump| (lump.name, lump.data)).collect();
        let [list, names] = ["TEXTURE1", "PNAMES"].map(|name| named.remove(&lump_name(name)));
        let mut textures = textures::read(list?, names?)?;
        for part in textures.iter_mut().flat_map(|texture| &mut texture.parts) {
            part.picture = named.get(&part.patch).copied();
        }
        let lumps = named.into_iter().filter(|(name, _)| name[0] != RESERVED);
        Some(Self {
            rules: bundle.rules,
            title: bundle.title.clone(),
            identity: bundle.identity,
            complevel: bundle.complevel,
            options: bundle.options.clone(),
            patch: bundle.patch.clone(),
            later: bundle.later.clone(),
            extensions: bundle.extensions.clone(),
            entrance: bundle.entrance.clone(),
            sprites,
            flats,
            textures,
            lumps: lumps.map(|(name, data)| (name, data.into())).collect(),
            maps: bundle.maps.iter().map(|map| (map.name.clone(), map.packed.into())).collect(),
        })
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>, Error> {
        let marker = |name: &str| [(lump_name(name), Cow::Borrowed(&[][..]))];
        let mut all = Vec::new();
        all.extend(marker("S_START").into_iter().chain(self.sprites).chain(marker("S_END")));
        all.extend(marker("F_START").into_iter().chain(self.flats).chain(marker("F_END")));
        all.extend(self.lumps);
        all.extend(textures::write(&self.textures));

        if all.len() > MAX_LUMPS {
            refuse!("the game has {} lumps in use, and the engine can number {MAX_LUMPS}", all.len());
        }
        let pixels: u64 =
            self.textures.iter().map(|texture| texture.width as u64 * texture.height as u64).sum();
        let bytes: usize = all.iter().map(|(_, data)| data.len()).sum();
        if pixels > MAX_TEXTURE_PIXELS || bytes > MAX_BYTES {
            refuse!("the game's pictures and sounds take more than {} MiB", MAX_BYTES >> 20);
        }
        let bundle = Bundle {
            rules: self.rules,
            title: self.title,
            identity: self.identity,
            lumps: all.iter().map(|(name, data)| Lump { name: *name, data }).collect(),
            maps: self.maps.iter().map(|(name, packed)| Map { name: name.clone(), packed }).collect(),
            complevel: self.complevel,
            options: self.options,
            patch: self.patch,
            later: self.later,
            extensions: self.extensions,
            entrance: self.entrance,
            extent: Extent::Whole { opening_bytes: None },
        };
        Ok(bundle.to_bytes())
    }
}
