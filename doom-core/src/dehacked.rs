//! Applies DeHackEd patches to the engine's tables, while baking.
//!
//! The `wad` crate has kept every index in range. What else a patch can do wrong, such as putting a weapon's
//! action on a monster, the engine guards against as it plays.

use wad::dehacked::{self as limits, ACTION, Field, Patch, Table, Text as Key};

use crate::ffi::*;
use crate::pace::Pace;
use crate::platform::strings::{self, latin1};

const _: () = assert!(
    limits::THINGS as usize == NUMMOBJTYPES
        && limits::FRAMES as usize == NUMSTATES
        && limits::SOUNDS as usize == NUMSFX
);

/// What a patch's numbers with a decimal point change in the tables that a state is coded against.
///
/// A game plays by them, but format 1 is read and written without them.
#[derive(Default)]
pub struct Decimals(Vec<Decimal>);

struct Decimal {
    number: &'static Int,
    skipped: i32,
    meant: i32,
}

impl Decimals {
    /// Runs `action` on the tables as format 1 has them.
    #[inline(always)]
    pub fn skipped<T>(&self, pace: &Pace, action: impl FnOnce() -> T) -> T {
        self.put(pace, |decimal| decimal.skipped);
        let result = action();
        self.put(pace, |decimal| decimal.meant);
        result
    }

    fn put(&self, pace: &Pace, value: fn(&Decimal) -> i32) {
        if !self.0.is_empty() {
            pace.alter_tables(|| self.0.iter().for_each(|decimal| decimal.number.set(value(decimal))));
        }
    }
}

/// Whether format 1 codes anything against this number. A thing's radius and a frame's sprite are not among them:
/// a reader takes those from the tables.
fn shapes_states(&Field { table, slot, .. }: &Field) -> bool {
    match table {
        // Its editor number, first frame, health, reaction time, height and flags.
        Table::Thing => matches!(slot, 0 | 1 | 2 | 5 | 17 | 21),
        // Its duration and its next frame.
        Table::Frame => matches!(slot, 2 | 4),
        // The most that can be carried.
        Table::Ammo => slot == 0,
        _ => false,
    }
}

pub fn apply(patch: &Patch) -> Decimals {
    // A frame borrows the action that another had before any patch.
    let actions: Vec<_> = states.iter().map(|frame| frame.action.get()).collect();
    let number_at =
        |field: &Field| ed_patched_number(field.table as u32, field.index.into(), field.slot.into());
    let set = |field: &Field, value: i32| {
        if (field.table, field.slot) == (Table::Frame, ACTION) {
            states[usize::from(field.index)].action.set(actions[value as usize]);
        } else if let Some(number) = number_at(field) {
            number.set(value);
        }
    };
    patch.numbers.iter().for_each(|(field, &value)| set(field, value));
    let mut decimals = Decimals::default();
    for (field, &meant) in &patch.decimals {
        let number = number_at(field).filter(|_| shapes_states(field));
        decimals.0.extend(number.map(|number| Decimal { number, skipped: number.get(), meant }));
        set(field, meant);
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
    decimals
}
