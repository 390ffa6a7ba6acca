//! A patch's bytes as text, whichever editor saved them.

use crate::directory::{is_wad, is_zip};
use crate::{Error, refuse};

const MAX_BYTES: usize = 4 << 20;

/// Reads UTF-8, UTF-16 with a byte order mark, or Latin-1, with any line ends.
/// By hand, as `encoding_rs` adds 165 KB to the 413 KB that the page downloads for its loader.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Error> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let text = match bytes {
        _ if is_wad(bytes) => refuse!("this is a WAD, not a DeHackEd patch: pass it with --file"),
        _ if is_zip(bytes) => refuse!("this is a ZIP archive, not a DeHackEd patch: unpack it first"),
        _ if bytes.len() > MAX_BYTES => refuse!("the patch is larger than {} MiB", MAX_BYTES >> 20),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => text.into(),
            Err(_) => rest.iter().map(|&byte| char::from(byte)).collect(),
        },
    };
    // DOS editors end a file with Ctrl+Z, and WAD tools pad a lump with zeros.
    let text = text.trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') {
        refuse!(
            "this is not text: a binary patch from before DeHackEd 2.3 must be saved again by a later one"
        );
    }
    Ok(if text.contains('\n') { text.replace('\r', "") } else { text.replace('\r', "\n") })
}

/// Resolves the backslashes of a BEX string.
pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        plain.extend(match letter {
            '\\' => letters.next().map(|next| if next.eq_ignore_ascii_case(&'n') { '\n' } else { next }),
            _ => Some(letter),
        });
    }
    plain
}

/// A whole number, in decimal or after `0x`, signed or not.
pub(super) fn number(word: &str) -> Option<i32> {
    let value = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16),
        None => word.parse(),
    };
    let value = value.ok()?;
    i32::try_from(value).ok().or(u32::try_from(value).ok().map(u32::cast_signed))
}

/// A field's value, which may be written as `16.0`.
#[derive(Clone, Copy)]
pub(super) struct Number {
    /// The whole part.
    pub(super) value: i32,
    pub(super) has_point: bool,
    /// A digit after the point is not zero.
    pub(super) has_fraction: bool,
}

impl Number {
    pub(super) fn parse(word: &str) -> Option<Self> {
        let Some((whole, digits)) = word.split_once('.') else { return number(word).map(Self::from) };
        let value = number(whole).filter(|_| digits.bytes().all(|letter| letter.is_ascii_digit()))?;
        Some(Self { value, has_point: true, has_fraction: digits.bytes().any(|digit| digit != b'0') })
    }

    /// The bits of both.
    pub(super) fn with(self, other: Self) -> Self {
        Self {
            value: self.value | other.value,
            has_point: self.has_point || other.has_point,
            has_fraction: self.has_fraction || other.has_fraction,
        }
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Self {
        Self { value, has_point: false, has_fraction: false }
    }
}
