//! The colour maps and tables of translucency that Boom's lines name in place of textures.

use std::borrow::Cow;

use super::assets::Assets;
use crate::draft::Draft;
use crate::extensions::Tint;
use crate::map::Level;
use crate::map::records::{Line, Side};
use crate::merge::Merged;
use crate::name::{Name, trimmed};
use crate::png_lumps::Palette;
use crate::warnings::Warnings;
use crate::{Place, lump_name};

const FAKE_HEIGHTS: i16 = 242;
const TRANSLUCENCY: i16 = 260;
const COLOUR_MAP_BYTES: usize = 34 * 256;
const TABLE_BYTES: usize = 256 * 256;

/// What a name on a line's side stands for, if not a texture.
enum Table<'a> {
    Usual,
    Water,
    Own(&'a [u8], usize),
}

/// Finds a map's tints. Their names leave its sides, so that none is reported as a missing texture.
pub(crate) fn take(level: &mut Level, merged: &Merged, textures: impl Fn(&Name) -> bool) -> Vec<Found> {
    let mut found = Vec::new();
    let (lines, mut named) = (level.all::<Line>(), Vec::new());
    for (line, record) in (0..=u16::MAX).zip(lines) {
        let (special, number) = (record.special.get(), record.sides[0].index());
        let side = level.all::<Side>()[number];
        let names = [side.upper, side.lower, side.middle].map(lump_name);
        let parts = match special {
            FAKE_HEIGHTS => 0..3,
            TRANSLUCENCY => 2..3,
            _ => continue,
        };
        for part in parts.filter(|&part| table(special, &names[part], merged).is_some()) {
            found.push(Found { line, part, special, name: names[part] });
            named.extend((!textures(&names[part])).then_some((number, part)));
        }
    }
    for (number, part) in named {
        let side = &mut level.all_mut::<Side>()[number];
        *[&mut side.upper, &mut side.lower, &mut side.middle][part] = lump_name("-");
    }
    found
}

pub(crate) struct Found {
    line: u16,
    part: usize,
    special: i16,
    name: Name,
}

fn table<'a>(special: i16, name: &Name, merged: &Merged<'a>) -> Option<Table<'a>> {
    let sized = |sizes: std::ops::RangeInclusive<usize>| {
        merged.versions(name).iter().rev().map(|lump| lump.data).find(|data| sizes.contains(&data.len()))
    };
    match (special, trimmed(name)) {
        (FAKE_HEIGHTS, b"COLORMAP") | (TRANSLUCENCY, b"TRANMAP") => Some(Table::Usual),
        // Tools leave off the last rows, or add one.
        (FAKE_HEIGHTS, plain) => sized(32 * 256..=35 * 256)
            .map(|data| Table::Own(data, COLOUR_MAP_BYTES))
            .or((plain == b"WATERMAP").then_some(Table::Water)),
        _ => sized(TABLE_BYTES..=TABLE_BYTES).map(|data| Table::Own(data, TABLE_BYTES)),
    }
}

/// Puts the tables in the bundle.
pub(crate) fn add<'a>(
    draft: &mut Draft<'a>,
    merged: &Merged<'a>,
    maps: Vec<(Place, Vec<Found>)>,
    warnings: &mut Warnings,
) {
    let [palette, usual] = ["PLAYPAL", "COLORMAP"].map(|name| draft.lumps[&lump_name(name)].clone());
    let mut assets = Assets::new(draft, merged, warnings);
    let mut stored = std::collections::HashMap::new();
    let mut tints = Vec::<Tint>::new();
    for (place, found) in maps {
        for Found { line, part, special, name } in found {
            let lump = stored.entry((special, name)).or_insert_with(|| {
                let data = match table(special, &name, merged)? {
                    Table::Usual => return None,
                    Table::Water => water(&palette, &usual).into(),
                    Table::Own(data, size) => match data.get(..size) {
                        Some(whole) => Cow::Borrowed(whole),
                        None => [data, &usual[data.len()..size]].concat().into(),
                    },
                };
                Some(assets.store("~", data))
            });
            let Some(lump) = lump.clone() else { continue };
            let mut tint = tints.pop_if(|last| (last.place, last.line) == (place, line));
            tint.get_or_insert(Tint { place, line, lumps: Default::default() }).lumps[part] = Some(lump);
            tints.extend(tint);
        }
    }
    let own = merged.versions(&lump_name("TRANMAP")).iter().rfind(|lump| lump.data.len() == TABLE_BYTES);
    let tranmap = own.map(|lump| assets.store("~", lump.data.into()));
    (draft.extensions.tints, draft.extensions.tranmap) = (tints, tranmap);
}

/// Boom comes with a WATERMAP, so its maps do not. This one is the usual colour map in shades of blue.
fn water(palette: &[u8], usual: &[u8]) -> Vec<u8> {
    let colours = &palette.as_chunks::<3>().0[..256];
    let mut nearest = Palette::new(colours);
    let blue = |&index: &u8| {
        let [red, green, blue] = colours[usize::from(index)].map(u32::from);
        let light = (3 * red + 6 * green + blue) / 10;
        nearest.index([light / 4, light / 4, (light + light / 2).min(255)].map(|part| part as u8))
    };
    usual[..COLOUR_MAP_BYTES].iter().map(blue).collect()
}
