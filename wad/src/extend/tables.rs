//! Boom's ANIMATED and SWITCHES.

use std::collections::HashMap;

use crate::draft::Draft;
use crate::extensions::{Animation, MAX_TABLE_ENTRIES};
use crate::merge::{Entry, Merged};
use crate::name::{Name, shown};
use crate::warnings::Warnings;
use crate::{GameMode, lump_name};

/// Every frame of every animation is set for each picture that is drawn.
const MAX_FRAMES: u16 = 256;
const TOO_LONG: &str = "all after the first 1,024 entries of a lump is ignored";

/// A record is a kind, the last frame's name and the first's in nine bytes each, and the tics of a frame.
pub(super) fn animations(draft: &Draft, merged: &Merged, warnings: &mut Warnings) -> Option<Vec<Animation>> {
    let lump = merged.versions(&lump_name("ANIMATED")).last()?;
    let flats: HashMap<_, _> = draft.flats.iter().map(|flat| flat.0).zip(0..=u16::MAX).collect();
    let textures = texture_numbers(draft);
    let records = records::<23>(lump, |record| record[0] == 0xff, warnings);
    let animations = records.iter().filter_map(|record| {
        let is_texture = record[0] & 1 != 0;
        let numbers = if is_texture { &textures } else { &flats };
        let [first_name, last_name] = [10, 1].map(|at| lump_name(&record[at..]));
        // The usual list has the animations of every IWAD, so a missing one is no fault.
        let first = *numbers.get(&first_name)?;
        let frames = numbers.get(&last_name).and_then(|last| last.checked_sub(first)?.checked_add(1));
        let tics = u16::try_from(u32::from_le_bytes(*record.last_chunk()?));
        if let (Some(frames @ 2..=MAX_FRAMES), Ok(tics @ 1..)) = (frames, tics) {
            return Some(Animation { is_texture, first, frames, tics });
        }
        let fault = "animations stand still unless they have 2 to 256 frames of 1 to 65,535 tics";
        warnings.add(lump.file, fault, shown(&first_name));
        None
    });
    Some(animations.collect())
}

/// A record is two names in nine bytes each, and the first game that has them.
pub(super) fn switches(draft: &Draft, merged: &Merged, warnings: &mut Warnings) -> Option<Vec<[u16; 2]>> {
    let lump = merged.versions(&lump_name("SWITCHES")).last()?;
    let game = match draft.rules.mode {
        GameMode::Shareware => 1,
        GameMode::Registered | GameMode::Retail => 2,
        GameMode::Commercial => 3,
    };
    let textures = texture_numbers(draft);
    let records = records::<20>(lump, |record| record[18..] == [0, 0], warnings);
    let wanted = records.iter().filter(|record| i16::from_le_bytes([record[18], record[19]]) <= game);
    let switches = wanted.filter_map(|record| {
        let names = [0, 9].map(|at| lump_name(&record[at..]));
        // Texture 0 is what a bare wall has.
        match names.map(|name| textures.get(&name).filter(|&&number| number != 0)) {
            [Some(&off), Some(&on)] => return Some([off, on]),
            [None, None] => {}
            _ => warnings.add(lump.file, "switches that lack a texture do not change", shown(&names[0])),
        }
        None
    });
    Some(switches.collect())
}

/// Those before the end marker, which may be cut short or missing.
fn records<'a, const N: usize>(
    lump: &Entry<'a>,
    is_end: fn(&[u8; N]) -> bool,
    warnings: &mut Warnings,
) -> &'a [[u8; N]] {
    let all = lump.data.as_chunks().0;
    let count = all.iter().position(is_end).unwrap_or(all.len());
    if count > MAX_TABLE_ENTRIES {
        warnings.add(lump.file, TOO_LONG, shown(&lump.name));
    }
    &all[..count.min(MAX_TABLE_ENTRIES)]
}

/// As in the engine, the first of a name wins.
fn texture_numbers(draft: &Draft) -> HashMap<Name, u16> {
    draft.textures.iter().enumerate().rev().map(|(number, texture)| (texture.name, number as u16)).collect()
}
