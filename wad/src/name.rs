//! The eight-byte names of lumps, textures, flats and maps.

use std::borrow::Cow;

pub(crate) type Name = [u8; 8];
pub(crate) type Named<'a> = (Name, Cow<'a, [u8]>);

/// A name as a bundle holds it: cut at the first zero or at eight bytes, in upper case, zero padded.
pub fn lump_name(text: impl AsRef<[u8]>) -> [u8; 8] {
    let mut name = [0; 8];
    for (to, from) in name.iter_mut().zip(text.as_ref().iter().take_while(|&&byte| byte != 0)) {
        *to = from.to_ascii_uppercase();
    }
    name
}

/// A name without its padding.
pub(crate) fn trimmed(name: &Name) -> &[u8] {
    &name[..name.iter().position(|&byte| byte == 0).unwrap_or(name.len())]
}

/// A name that is safe to print on a terminal.
pub(crate) fn shown(name: &Name) -> String {
    trimmed(name).escape_ascii().to_string()
}

/// A map's episode and number. Doom II's episode is 1.
pub type Place = (u8, u8);

/// The numbers in `E2M4`, `E1M10`, `MAP07` or `MAP100`, in any letter case.
pub fn episode_and_map(name: &str) -> Option<Place> {
    let number = |digits: &[u8]| {
        let add =
            |sum: u8, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)? as u8);
        digits.iter().try_fold(0, add)
    };
    match name.to_ascii_uppercase().as_bytes() {
        [b'E', episode, b'M', map @ ..] if matches!(map, [_] | [b'1'..=b'9', _]) => {
            number(&[*episode]).zip(number(map))
        }
        [b'M', b'A', b'P', map @ ..] if matches!(map, [_, _] | [b'1'..=b'9', _, _]) => {
            Some((1, number(map)?))
        }
        _ => None,
    }
}
