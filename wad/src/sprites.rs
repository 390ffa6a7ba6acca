//! Merges sprites angle by angle into the complete frames that the engine insists on.
//!
//! A sprite's lump is named by four letters, a frame and an angle, and perhaps a second frame and angle
//! that show it mirrored. Angle 0 stands for all eight.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::merge::Entry;
use crate::name::{Named, shown, trimmed};
use crate::warnings::Warnings;
use crate::{Lump, lump_name, oversized, picture};

const ANGLES: usize = 8;
/// The engine has room for `A` to `]`.
const LAST_FRAME: u8 = b']';

/// One of the one or two uses that a lump's name gives it.
#[derive(Clone, Copy, PartialEq)]
struct View {
    lump: usize,
    frame: u8,
    angle: u8,
    mirrored: bool,
}

impl View {
    fn slots(self) -> std::ops::Range<usize> {
        match usize::from(self.angle - b'0') {
            0 => 0..ANGLES,
            angle => angle - 1..angle,
        }
    }
}

type Frames = BTreeMap<u8, [Option<View>; ANGLES]>;

fn views(lump: usize, entry: &Entry) -> Option<Vec<View>> {
    let (pairs, []) = trimmed(&entry.name).get(4..)?.as_chunks() else { return None };
    let views = pairs.iter().zip([false, true]).map(|(&[frame, angle], mirrored)| {
        let known = (b'A'..=LAST_FRAME).contains(&frame) && (b'0'..=b'8').contains(&angle);
        known.then_some(View { lump, frame, angle, mirrored })
    });
    views.collect::<Option<Vec<_>>>().filter(|views| !views.is_empty())
}

pub(crate) fn merge<'a>(entries: &[Entry<'a>], warnings: &mut Warnings) -> Vec<Named<'a>> {
    let mut sprites = BTreeMap::<&[u8], Frames>::new();
    for (lump, entry) in entries.iter().enumerate() {
        let Some(views) = views(lump, entry) else {
            warnings.add(
                entry.file,
                "sprites without a frame and angle in their names are ignored",
                shown(&entry.name),
            );
            continue;
        };
        if !picture::is_sound(entry.data) {
            oversized::report(
                entry.file,
                Lump { name: entry.name, data: entry.data },
                picture::FAULT,
                warnings,
            );
            continue;
        }
        let frames = sprites.entry(&entry.name[..4]).or_default();
        for view in views {
            frames.entry(view.frame).or_default()[view.slots()].fill(Some(view));
        }
    }
    let mut lumps = Vec::new();
    for (sprite, frames) in &sprites {
        write(sprite, frames, entries, &mut lumps, warnings);
    }
    lumps
}

fn write<'a>(
    sprite: &[u8],
    frames: &Frames,
    entries: &[Entry<'a>],
    lumps: &mut Vec<Named<'a>>,
    warnings: &mut Warnings,
) {
    // A lump none of whose uses was replaced keeps its name, and the engine mirrors it.
    let intact = |view: View| {
        let views = views(view.lump, &entries[view.lump]).unwrap_or_default();
        views.iter().all(|&view| frames[&view.frame][view.slots()].iter().all(|&slot| slot == Some(view)))
    };
    for frame in b'A'..=frames.keys().last().copied().unwrap_or(b'A') {
        let name = |angle: u8| lump_name([sprite, &[frame, angle]].concat());
        let slots = frames.get(&frame).copied().unwrap_or_default();
        let Some(any) = slots.into_iter().flatten().next() else {
            lumps.push((name(b'0'), picture::BLANK.into()));
            continue;
        };
        let all_round = any.angle == b'0' && slots == [Some(any); ANGLES];
        for (angle, slot) in if all_round { b'0'..=b'0' } else { b'1'..=b'8' }.zip(slots) {
            let view = slot.unwrap_or(any);
            let entry = &entries[view.lump];
            if slot.is_none() {
                let frame = [sprite, &[frame]].concat();
                warnings.add(
                    entry.file,
                    "sprite frames lack some angles, which show another",
                    frame.escape_ascii(),
                );
            }
            match (slot.is_some_and(intact), view.mirrored) {
                (true, true) => {}
                (true, false) => lumps.push((entry.name, entry.data.into())),
                (false, true) => lumps.push((name(angle), Cow::Owned(picture::mirrored(entry.data)))),
                (false, false) => lumps.push((name(angle), entry.data.into())),
            }
        }
    }
}
