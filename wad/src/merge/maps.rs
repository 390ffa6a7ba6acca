//! Finds which lumps make a map.

use super::Entry;
use crate::Lump;
use crate::map::LUMPS;
use crate::name::{shown, trimmed};

/// How far the end of a map in UDMF format is looked for.
const MAX_UDMF_LUMPS: usize = 16;
/// How far the rest of a map is looked for.
const MAX_STRAY_LUMPS: usize = 8;

/// A map as its WAD has it. A lump that it lacks is empty.
pub(crate) struct RawMap<'a> {
    pub(crate) marker: Entry<'a>,
    pub(crate) lumps: [&'a [u8]; 10],
    /// Why it cannot be played, if its format is another engine's.
    pub(crate) foreign: Option<&'static str>,
    /// A lump of another kind that cuts it off from the rest of its own.
    pub(crate) stray: Option<String>,
}

/// If `marker` starts a map, takes its lumps off the front of `rest`.
pub(super) fn take<'a>(marker: Entry<'a>, rest: &mut &[Lump<'a>]) -> Option<RawMap<'a>> {
    let next = |rest: &[Lump]| rest.first().map(|lump| shown(&lump.name)).unwrap_or_default();
    let first = next(rest);
    if first == "TEXTMAP" {
        let end =
            rest.iter().take(MAX_UDMF_LUMPS).position(|lump| trimmed(&lump.name) == b"ENDMAP").unwrap_or(0);
        *rest = &rest[end + 1..];
        let foreign = Some("the map is in UDMF format, which edgedoom cannot play");
        return Some(RawMap { marker, lumps: [&[]; 10], foreign, stray: None });
    }
    // What counts as a map reaches a game's identity, so this must not learn of longer names.
    let has_usual_name = matches!(
        trimmed(&marker.name),
        [b'E', b'0'..=b'9', b'M', b'0'..=b'9'] | [b'M', b'A', b'P', b'0'..=b'9', b'0'..=b'9']
    );
    if first != "THINGS" && !(LUMPS.contains(&first.as_str()) && has_usual_name) {
        return None;
    }
    let mut lumps = [None; 10];
    while let Some(slot) =
        LUMPS.iter().position(|name| *name == next(rest)).filter(|&slot| lumps[slot].is_none())
    {
        lumps[slot] = rest.split_off_first().map(|lump| lump.data);
    }
    let foreign = match next(rest).as_str() {
        "BEHAVIOR" => Some("the map is in Hexen format, which edgedoom cannot play"),
        "LEAFS" => Some("the map is for DOOM 64 or a console, and edgedoom cannot play it"),
        _ => None,
    };
    let slot_of = |lump: &Lump| LUMPS.iter().position(|name| name.as_bytes() == trimmed(&lump.name));
    let following = rest.iter().take(MAX_STRAY_LUMPS).find_map(slot_of);
    let stray = following.filter(|&slot| lumps[slot].is_none()).map(|_| next(rest));
    Some(RawMap { marker, lumps: lumps.map(Option::unwrap_or_default), foreign, stray })
}
