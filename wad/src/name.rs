//! The eight-byte names of lumps, textures and flats.

pub(crate) type Name = [u8; 8];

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
