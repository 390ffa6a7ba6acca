//! Applies DeHackEd patches to the engine's tables, while baking.
//!
//! The `wad` crate has kept every index in range. What else a patch can do wrong, such as putting a weapon's
//! action on a monster, the engine guards against as it plays.

use wad::dehacked::{self as limits, ACTION, Field, Patch, Table, Text as Key};

use crate::ffi::*;
use crate::platform::strings;

const _: () = assert!(
    limits::THINGS as usize == NUMMOBJTYPES
        && limits::FRAMES as usize == NUMSTATES
        && limits::SOUNDS as usize == NUMSFX
);

pub fn apply(patch: &Patch) {
    // A frame borrows the action that another had before any patch.
    let actions: Vec<_> = states.iter().map(|frame| frame.action.get()).collect();
    for (&Field { table, index, slot }, &value) in &patch.numbers {
        if (table, slot) == (Table::Frame, ACTION) {
            states[usize::from(index)].action.set(actions[value as usize]);
        } else if let Some(number) = ed_patched_number(table as u32, index.into(), slot.into()) {
            number.set(value);
        }
    }
    for info in &mobjinfo {
        info.coded_health.set(info.spawnhealth.get());
        info.coded_reactiontime.set(info.reactiontime.get());
        info.coded_height.set(info.height.get());
    }
    for (&Field { table, index, slot }, &value) in &patch.decimals {
        ed_patched_number(table as u32, index.into(), slot.into()).inspect(|number| number.set(value));
    }
    for (key, text) in &patch.texts {
        let original = match key {
            Key::Original(original) => Some(latin1(original)),
            Key::Named(name) => {
                ed_named_string(strings::leak(name.as_bytes())).map(|text| text.as_c_str().to_bytes().into())
            }
        };
        if let Some(original) = original {
            strings::replace(&original, &latin1(text));
        }
    }
    for (&place, letters) in &patch.cheats {
        ed_patch_cheat(place.into(), strings::leak(letters.as_bytes()));
    }
}

pub fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect()
}
