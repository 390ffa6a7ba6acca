//! A WAD file's header and directory.

use crate::name::{Name, shown};
use crate::{Error, lump_name, refuse};

const MAX_LUMPS: usize = 65_536;
/// Lumps may share bytes, so a small file could otherwise ask for any amount of work.
const MAX_TOTAL_BYTES: u64 = 512 << 20;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    offset: [u8; 4],
    length: [u8; 4],
    name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lump<'a> {
    /// Upper case, zero padded.
    pub name: [u8; 8],
    pub data: &'a [u8],
}

/// A WAD's lumps, in order.
pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Lump<'_>>, Error> {
    if !is_wad(bytes) {
        refuse!("{}", what_else(bytes));
    }
    let cut = format!("the file is cut short at {} bytes", bytes.len());
    let (Some(count), Some(start)) = (u32_at(bytes, 4), u32_at(bytes, 8)) else {
        refuse!("{cut}, within its header")
    };
    if count > MAX_LUMPS {
        refuse!("the file is damaged or too large: it claims {count} lumps, and the limit is {MAX_LUMPS}");
    }
    let Some(entries) = slice(bytes, start, count * size_of::<Entry>()) else {
        refuse!("{cut}: its directory of {count} lumps should start at byte {start}")
    };
    let lumps = bytemuck::cast_slice::<_, Entry>(entries).iter().map(|entry| {
        let name = lump_name(entry.name);
        let [offset, length] = [entry.offset, entry.length].map(|word| u32::from_le_bytes(word) as usize);
        // Editors give markers any offset.
        match slice(bytes, if length == 0 { 0 } else { offset }, length) {
            Some(data) => Ok(Lump { name, data }),
            None => refuse!("{cut}, or damaged: the lump {} lies past its end", shown(&name)),
        }
    });
    let lumps = lumps.collect::<Result<Vec<_>, _>>()?;
    if lumps.iter().map(|lump| lump.data.len() as u64).sum::<u64>() > MAX_TOTAL_BYTES {
        refuse!("its lumps add up to more than {} MiB", MAX_TOTAL_BYTES >> 20);
    }
    Ok(lumps)
}

pub(crate) fn is_wad(bytes: &[u8]) -> bool {
    bytes.starts_with(b"IWAD") || bytes.starts_with(b"PWAD")
}

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") || bytes.starts_with(b"PK00PK")
}

/// Names what people get hold of in place of a WAD.
fn what_else(bytes: &[u8]) -> &'static str {
    let starts = |text: &str| {
        bytes.trim_ascii_start().get(..text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text.as_bytes()))
    };
    match bytes {
        [] => "the file is empty",
        _ if is_zip(bytes) => "this is a ZIP archive, not a WAD: unpack it first",
        [b'7', b'z', 0xbc, 0xaf, ..] => "this is a 7z archive or a PK7, not a WAD: unpack it first",
        [b'R', b'a', b'r', b'!', ..] => "this is a RAR archive, not a WAD: unpack it first",
        [0x1f, 0x8b, ..] => "this is a gzip file, not a WAD: unpack it first",
        [b'W', b'A', b'D', b'2' | b'3', ..] => "this is a WAD of Quake or Half-Life, not of DOOM",
        _ if starts("<!doctype") || starts("<html") => "this is a web page, not a WAD: download it again",
        _ if starts("version https://git-lfs") => "this is a Git LFS pointer, not a WAD: run `git lfs pull`",
        _ if starts("Patch File for DeHackEd") => "this is a DeHackEd patch, not a WAD: pass it with --deh",
        _ => "this is not a WAD: it starts with neither IWAD nor PWAD",
    }
}

pub(crate) fn slice(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}

pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

pub(crate) fn i16_at(bytes: &[u8], offset: usize) -> Option<i16> {
    Some(i16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
