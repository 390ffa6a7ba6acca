//! A map's records as they lie in a WAD.

use bytemuck::{Pod, Zeroable};

use crate::name::Name;
use crate::{Error, refuse};

/// A little-endian 16-bit number at any address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Short([u8; 2]);

impl Short {
    /// No side, or the end of a block's list.
    pub(crate) const NONE: Self = Self([0xff; 2]);

    pub(crate) fn get(self) -> i16 {
        i16::from_le_bytes(self.0)
    }

    pub(crate) fn index(self) -> usize {
        u16::from_le_bytes(self.0).into()
    }
}

impl From<i16> for Short {
    fn from(value: i16) -> Self {
        Self(value.to_le_bytes())
    }
}

/// A little-endian 32-bit number at any address.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Long([u8; 4]);

impl Long {
    pub(crate) fn get(self) -> i32 {
        i32::from_le_bytes(self.0)
    }

    pub(crate) fn index(self) -> usize {
        u32::from_le_bytes(self.0) as usize
    }
}

impl From<usize> for Long {
    fn from(index: usize) -> Self {
        Self((index as u32).to_le_bytes())
    }
}

/// A record, and the place among a map's lumps of the one that holds it.
pub(crate) trait Record: Pod {
    const LUMP: usize;
}

macro_rules! records {
    ($($lump:literal $name:ident { $($field:ident: $kind:ty),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
        #[repr(C)]
        pub(crate) struct $name { $(pub(crate) $field: $kind),* }

        impl Record for $name {
            const LUMP: usize = $lump;
        }
    )*};
}

records! {
    0 Thing { at: [Short; 2], angle: Short, kind: Short, options: Short }
    1 Line { ends: [Short; 2], flags: Short, special: Short, tag: Short, sides: [Short; 2] }
    2 Side { offsets: [Short; 2], upper: Name, lower: Name, middle: Name, sector: Short }
    3 Vertex { at: [Short; 2] }
    4 Seg { ends: [Short; 2], angle: Short, line: Short, side: Short, offset: Short }
    5 Subsector { count: Short, first: Short }
    6 Node { at: [Short; 2], towards: [Short; 2], boxes: [[Short; 4]; 2], children: [Short; 2] }
    7 Sector { heights: [Short; 2], flats: [Name; 2], light: Short, special: Short, tag: Short }
}

pub(crate) const REJECT: usize = 8;

/// BLOCKMAP is read as bare numbers.
impl Record for Short {
    const LUMP: usize = 9;
}

/// Set in a node's child that is a subsector.
pub(crate) const LEAF: usize = 0x8000;

pub(super) fn refers(from: &str, number: usize, to: &str, index: usize, count: usize) -> Result<(), Error> {
    if index >= count {
        refuse!("{from} {number} refers to {to} {index}, and there are only {count}");
    }
    Ok(())
}
