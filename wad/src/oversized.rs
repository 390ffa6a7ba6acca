//! Tells a lump that is past a limit of ours from a damaged one, which other ports cannot use either.

use crate::directory::{i16_at, u32_at};
use crate::name::shown;
use crate::warnings::Warnings;
use crate::{Lump, audio, picture};

/// Reports a lump that cannot be used.
pub(crate) fn report(file: &str, Lump { name, data }: Lump, fault: &'static str, warnings: &mut Warnings) {
    let name = shown(&name);
    if audio::is_too_long(data) {
        warnings.lose(file, "a sound or tune may take at most 32 MiB", name);
    } else if sides(data).is_some_and(|sides| sides.iter().any(|&side| side > picture::MAX_SIDE as u32)) {
        warnings.lose(file, "a picture may have at most 4,096 pixels a side", name);
    } else {
        warnings.add(file, fault, name);
    }
}

/// Of what starts as a picture does.
fn sides(data: &[u8]) -> Option<[u32; 2]> {
    if let Some(chunks) = data.strip_prefix(picture::PNG_SIGNATURE) {
        let [_, _, width, height, ..] = chunks.as_chunks().0 else { return None };
        return Some([*width, *height].map(u32::from_be_bytes));
    }
    let [width, height] = [0, 2].map(|at| u32::try_from(i16_at(data, at)?).ok());
    (u32_at(data, 8)? == 8 + 4 * width? as usize).then_some([width?, height?])
}
