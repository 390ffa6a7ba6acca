//! MUS, DOOM's own score format: one stream of events at 140 ticks a second.

use crate::Error;
use crate::events::{Clock, Event, Kind};

#[derive(Clone)]
pub struct Mus<'a> {
    rest: &'a [u8],
    clock: Clock,
    /// A note that names no velocity takes its channel's last.
    velocities: [u8; 16],
}

impl<'a> Mus<'a> {
    pub fn parse(lump: &'a [u8]) -> Result<Self, Error> {
        // The header's length field is not used: it overflows in long tunes.
        let &[_, _, _, _, _, _, low, high, ..] = lump else { return Err(Error::Format) };
        let rest = lump.get(usize::from(u16::from_le_bytes([low, high]))..).ok_or(Error::Format)?;
        Ok(Self { rest, clock: Clock::new(1_000_000, 140)?, velocities: [127; 16] })
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn kind(&mut self, code: u8, channel: usize) -> Option<Kind> {
        Some(match code {
            0 => Kind::Release { key: self.byte()? & 127 },
            1 => {
                let key = self.byte()?;
                if key & 128 != 0 {
                    self.velocities[channel] = self.byte()? & 127;
                }
                Kind::Press { key: key & 127, velocity: self.velocities[channel] }
            }
            2 => Kind::Bend((self.byte()? / 2).cast_signed() - 64),
            3 => match self.byte()? {
                10 | 11 => Kind::ReleaseAll,
                _ => Kind::Rest,
            },
            4 => match (self.byte()?, self.byte()?) {
                (0, program) => Kind::Program(program & 127),
                (3, volume) => Kind::Volume(volume.min(127)),
                (4, pan) => Kind::Pan(pan.min(127)),
                _ => Kind::Rest,
            },
            // The end of a measure.
            5 => Kind::Rest,
            // The end of the score.
            _ => {
                self.rest = &[];
                Kind::Rest
            }
        })
    }

    fn wait(&mut self) {
        let mut ticks = 0u32;
        while let Some(byte) = self.byte() {
            ticks = ticks.saturating_mul(128) | u32::from(byte & 127);
            if byte < 128 {
                break;
            }
        }
        self.clock.advance(ticks.into());
    }
}

impl Iterator for Mus<'_> {
    type Item = (u64, Event);

    fn next(&mut self) -> Option<Self::Item> {
        let head = self.byte()?;
        let channel = head & 15;
        let kind = self.kind(head >> 4 & 7, channel.into())?;
        let time = self.clock.now();
        if head & 128 != 0 {
            self.wait();
        }
        Some((time, Event { channel, kind }))
    }
}
