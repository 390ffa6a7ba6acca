//! A tune as timed events, whichever format it came in.

use crate::Error;
use crate::events::Event;
use crate::midi::Midi;
use crate::mus::Mus;

/// Yields each event with its time in microseconds.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is no heap to box it in")]
pub enum Score<'a> {
    Mus(Mus<'a>),
    Midi(Midi<'a>),
}

impl<'a> Score<'a> {
    pub fn parse(lump: &'a [u8]) -> Result<Self, Error> {
        if lump.starts_with(b"MUS\x1a") {
            Mus::parse(lump).map(Self::Mus)
        } else {
            Midi::parse(lump).map(Self::Midi)
        }
    }
}

impl Iterator for Score<'_> {
    type Item = (u64, Event);

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Mus(mus) => mus.next(),
            Self::Midi(midi) => midi.next(),
        }
    }
}
