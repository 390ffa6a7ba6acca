//! What the members of a refereed room send it, besides commands.

use bits::Writer;
use model::{Action, Plate};
use serde::{Deserialize, Serialize};
use wire::{MAX_HELD, MAX_PARTS};

use super::DecodeError;
use super::fields::Reader;

/// Something done to a player's own menu or automap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Down(Action),
    Up(Action),
    Text(String),
    Click(i16, i16),
}

/// Acknowledges a view, and all before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seen {
    pub serial: u16,
    /// False stops the frames, until another says otherwise.
    pub more: bool,
    /// The tags that the client's frame decoder holds, if they have changed.
    pub held: Option<Vec<u32>>,
}

impl Seen {
    pub(super) fn write(&self, out: &mut Writer) {
        out.put(self.serial.into(), 16).flag(self.more);
        out.flag(self.held.is_some());
        if let Some(tags) = &self.held {
            out.put(tags.len() as u32, 6);
            tags.iter().for_each(|&tag| _ = out.put(tag, 32));
        }
    }

    pub(super) fn read(bits: &mut Reader) -> Result<Self, DecodeError> {
        let (serial, more, has_tags) = (bits.take(16)? as u16, bits.flag()?, bits.flag()?);
        let count = if has_tags { bits.take(6)? as usize } else { 0 };
        if count > MAX_HELD {
            return Err(DecodeError::Held(count));
        }
        let tags = (0..count).map(|_| bits.take(32)).collect::<Result<_, _>>()?;
        Ok(Self { serial, more, held: has_tags.then_some(tags) })
    }
}

/// Asks for layered frames, until another says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wish {
    /// With none, frames are coded ones again. The room chooses their quality, and draws a second one only once.
    pub plates: Vec<Plate>,
    /// The player is doing nothing, and would rather have exact frames than many.
    pub is_still: bool,
    /// The parts that the client holds, as in a step, if they have changed.
    pub parts: Option<Vec<u32>>,
}

/// The widths of a small number of parts and of any other.
const COUNT_BITS: [u32; 2] = [4, 20];

impl Wish {
    pub(super) fn write(&self, out: &mut Writer) {
        out.put(self.plates.len() as u32, 2);
        for plate in &self.plates {
            out.put(plate.look as u32, 16).put(plate.wider.into(), 6).put(plate.taller.into(), 6);
            out.put(plate.scale.into(), 7);
        }
        out.flag(self.is_still);
        out.flag(self.parts.is_some());
        if let Some(parts) = &self.parts {
            out.put(parts.len() as u32, 9);
            for &count in parts {
                let is_large = count >> COUNT_BITS[0] != 0;
                out.flag(is_large);
                out.put(count, COUNT_BITS[usize::from(is_large)]);
            }
        }
    }

    pub(super) fn read(bits: &mut Reader) -> Result<Self, DecodeError> {
        let mut plates = Vec::new();
        for _ in 0..bits.take(2)? {
            let (look, wider, taller) = (bits.signed(16)? as i16, bits.take(6)? as u8, bits.take(6)? as u8);
            plates.push(Plate { look, wider, taller, scale: bits.take(7)? as u8, quality: 0 });
        }
        Plate::check_all(&plates).map_err(|error| DecodeError::Wish(error.to_string()))?;
        let (is_still, has_parts) = (bits.flag()?, bits.flag()?);
        let mut parts = Vec::new();
        for _ in 0..if has_parts { bits.take(9)? } else { 0 } {
            let width = COUNT_BITS[usize::from(bits.flag()?)];
            parts.push(bits.take(width)?);
        }
        // To hold fewer is always safe.
        parts.truncate(MAX_PARTS);
        Ok(Self { plates, is_still, parts: has_parts.then_some(parts) })
    }
}
