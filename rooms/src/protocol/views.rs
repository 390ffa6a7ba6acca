//! What the members of a refereed room send it, besides commands.

use bits::Writer;
use model::Action;
use serde::{Deserialize, Serialize};
use wire::MAX_HELD;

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
