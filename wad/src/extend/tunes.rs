//! MUSINFO: a map's name, then pairs of a number and the tune that the thing of that number starts.

use std::collections::BTreeMap;

use super::assets::Assets;
use super::keys::place_of;
use crate::draft::Draft;
use crate::merge::Merged;
use crate::warnings::Warnings;
use crate::{dehacked, lump_name};

/// Things 14101 to 14164 start them.
const MOST: u8 = 64;

/// Only the newest lump counts.
pub(super) fn add<'a>(draft: &mut Draft<'a>, merged: &Merged<'a>, warnings: &mut Warnings) {
    let Some(lump) = merged.versions(&lump_name("MUSINFO")).last() else { return };
    let Ok(text) = dehacked::decode(lump.data) else {
        return warnings.add(lump.file, "a lump that is not text is ignored", "MUSINFO");
    };
    let lines = text.lines().filter_map(|line| line.split("//").next()?.split(';').next());
    let mut words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches('"'));
    let (mut named, mut place) = (BTreeMap::new(), None);
    while let Some(word) = words.next() {
        match word.parse::<u32>() {
            Err(_) => place = place_of(word, draft.rules.mode),
            Ok(number) => match (place, u8::try_from(number), words.next()) {
                (Some(place), Ok(number @ 1..=MOST), Some(tune)) if tune.len() <= 8 => {
                    named.insert((place, number), tune.to_ascii_uppercase());
                }
                _ => warnings.add(lump.file, "MUSINFO's tunes need a map and a number from 1 to 64", number),
            },
        }
    }
    let mut assets = Assets::new(draft, merged, warnings);
    let mut stored = BTreeMap::new();
    let tunes = named.into_iter().filter_map(|((place, number), name)| {
        let tune = stored.entry(name).or_insert_with_key(|name| assets.named_by(lump.file).tune(name));
        Some((place, number, tune.clone()?))
    });
    draft.extensions.tunes = tunes.collect();
}
