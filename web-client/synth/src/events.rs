//! What happens in a tune, and when.

use crate::Error;

/// The channel of the drums, as MUS numbers it. Being the last, it is the first to lose its voices.
pub const DRUMS: u8 = 15;

/// Channels are below 16, and all other values below 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub channel: u8,
    pub kind: Kind,
}

/// All that DOOM's driver acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Press {
        key: u8,
        velocity: u8,
    },
    Release {
        key: u8,
    },
    ReleaseAll,
    Program(u8),
    Volume(u8),
    Pan(u8),
    /// In 32nds of a semitone.
    Bend(i8),
    /// Anything else, which still makes the tune last until then.
    Rest,
}

/// Turns ticks into microseconds without gathering rounding errors.
#[derive(Clone)]
pub struct Clock {
    /// Microseconds in a beat.
    pub tempo: u32,
    ticks_in_beat: u64,
    /// Microseconds so far, times `ticks_in_beat`.
    elapsed: u64,
}

impl Clock {
    pub fn new(tempo: u32, ticks_in_beat: u32) -> Result<Self, Error> {
        if ticks_in_beat == 0 {
            return Err(Error::Format);
        }
        Ok(Self { tempo, ticks_in_beat: ticks_in_beat.into(), elapsed: 0 })
    }

    pub fn advance(&mut self, ticks: u64) {
        self.elapsed = self.elapsed.saturating_add(ticks.saturating_mul(self.tempo.into()));
    }

    pub fn now(&self) -> u64 {
        self.elapsed / self.ticks_in_beat
    }
}
