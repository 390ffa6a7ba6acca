//! How many values format 1 has room for, which decides how many bits each takes. None of these may ever change.
//!
//! The engine's tables may outgrow them. A state that needs more cannot be written in this format.

use model::{Mode, SEATS};

use crate::ffi::*;
use crate::game::Title;
use crate::seat::{Keys, MESSAGE_LENGTH};

/// Each size, and how it must compare with the engine's own.
macro_rules! sizes {
    ($($name:ident = $size:literal $fits:tt $own:expr;)*) => {$(
        pub const $name: usize = $size;
        const _: () = assert!($name $fits $own as usize);
    )*};
}

sizes! {
    FRAMES = 967 <= NUMSTATES;
    KINDS = 137 <= NUMMOBJTYPES;
    TUNES = 68 <= NUMMUSIC;
    MODES = 3 <= Mode::ALL.len();
    WEAPONS = 9 == NUMWEAPONS;
    PLAYERS = 4 == SEATS;
    BODIES = 32 == BODY_QUEUE;
    WAITING_ITEMS = 128 == ITEMQUESIZE;
    SWITCH_TICS = 35 == BUTTONTIME;
    TITLE_TURNS = 7 == Title::TURNS;
    HELD_KEYS = 20 == Keys::WIDTH;
    TURNING_TICS = 6 == Keys::SLOW_TURN_TICS;
    MESSAGE_LETTERS = 80 == MESSAGE_LENGTH;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored states would show such a slip only once the engine's constant had grown.
    #[test]
    fn no_record_takes_a_size_from_the_engine() {
        let own = include_str!("sizes.rs").lines().filter_map(|line| {
            let [_, "=", _, "<=" | "==", own] = Vec::from_iter(line.split_whitespace())[..] else {
                return None;
            };
            Some(own.trim_end_matches(';'))
        });
        let banned = Vec::from_iter(own.chain(["states.len()", "mobjinfo.len()", "players.len()"]));
        assert!(banned.contains(&"NUMSTATES") && banned.contains(&"Keys::WIDTH"));
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/state/format1")).unwrap();
        for path in folder.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("sizes.rs")) {
            let text = std::fs::read_to_string(&path).unwrap();
            assert_eq!(banned.iter().find(|name| text.contains(**name)), None, "{path:?}");
        }
    }

    /// A table in `c/` is coded row by row, so a row that is added, moved or given another range is a new format.
    #[test]
    fn the_tables_of_variables_keep_their_shapes() {
        let screens = [&ed_lasting_intermission_variables, &ed_intermission_variables, &ed_finale_variables];
        let shapes = screens.into_iter().chain(crate::seat::tables()).map(|table| {
            let row = |it: &ed_variable_t| (it.len(), it.initial, (it.min, it.max) == (0, 1));
            let rows = format!("{:?}", Vec::from_iter(table.variables().map(row)));
            xxhash_rust::xxh3::xxh3_64(rows.as_bytes()) as u32
        });
        let pinned = [
            0x2c96_1813,
            0x39ff_9dda,
            0x664d_1f1e,
            0x51f5_bbe3,
            0xdc9d_415f,
            0x2901_7f49,
            0x92c9_eca2,
            0x4646_3418,
            0xb1c7_643b,
        ];
        assert_eq!(Vec::from_iter(shapes), pinned);
    }

    #[test]
    fn a_players_arrays_keep_their_lengths() {
        let it = &players[0];
        let arrays = [&it.powers[..], &it.cards, &it.frags, &it.weaponowned, &it.ammo, &it.maxammo];
        assert_eq!((arrays.map(<[_]>::len), it.psprites.len()), ([6, 6, 4, 9, 4, 4], 2));
    }
}
