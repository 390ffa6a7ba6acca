//! Words in the game's font, as a picture: for a level or an episode that has a name and no picture of it.

use crate::draft::Lumps;
use crate::{lump_name, picture};

/// The width of a space, and of a letter that the font lacks.
const SPACE: usize = 4;

/// As much of them as fits on the screen.
pub(super) fn picture_of(words: &str, lumps: &Lumps) -> Vec<u8> {
    let mut columns = Vec::new();
    for letter in words.chars().map(|letter| letter.to_ascii_uppercase()) {
        let name = ('!'..='_').contains(&letter).then(|| lump_name(format!("STCFN{:03}", u32::from(letter))));
        match name.and_then(|name| lumps.get(&name)) {
            Some(glyph) => columns.extend(picture::columns(glyph)),
            None => columns.resize(columns.len() + SPACE, Vec::new()),
        }
        columns.truncate(model::WIDTH);
    }
    picture::from_columns(&columns, [0, 0])
}
