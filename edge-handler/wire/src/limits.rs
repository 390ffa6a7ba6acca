//! What both decoders check, so that a request is refused before it costs memory.

use model::{Error, Event, SAVE_SLOTS, SEATS, Screen, Tic};
use serde::{Deserialize, Serialize};

use crate::{Encoding, Request, malformed};

/// The work of an entry of `tics`, an event or a typed character: to read it in JSON and to hand it to its seat.
const WORK_OF_AN_ENTRY: u64 = 60;
const BYTES_FOR_A_UNIT: u64 = 4;
/// To encode a hundred pixels.
const JPEG: u64 = 150;

/// The most that one request may ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Limits {
    pub tics: u32,
    /// Each byte of a text counts as one more.
    pub events: u32,
    pub body_bytes: u32,
    /// A frame's width times its height.
    pub pixels: u32,
    /// All that a request does, in units of about one collision test: its tics, its frame and its observations.
    pub work: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { tics: 1024, events: 16_384, body_bytes: 2 << 20, pixels: 1920 * 1200, work: 200_000_000 }
    }
}

impl Limits {
    pub fn check_body(&self, bytes: u64) -> Result<(), Error> {
        if bytes > u64::from(self.body_bytes) {
            return Err(Error::TooLarge(format!(
                "the request's body is larger than the limit of {} bytes",
                self.body_bytes
            )));
        }
        Ok(())
    }

    pub fn check_screen(&self, screen: &Screen) -> Result<(), Error> {
        if screen.size().pixels() > u64::from(self.pixels) {
            return Err(Error::TooLarge(format!(
                "the screen is {} by {}, which is more than the limit of {} pixels",
                screen.width, screen.height, self.pixels
            )));
        }
        screen.check()
    }

    /// What is left of [`work`](Self::work) for the engine, once a request is read and its frame encoded.
    pub fn work_left(&self, request: &Request, body_bytes: usize) -> u64 {
        let events = request.step.tics.iter().flat_map(|tic| &tic.events);
        let events = events.map(|(_, event)| if let Event::Text(text) = event { 1 + text.len() } else { 1 });
        let entries = request.step.tics.len() + events.sum::<usize>();
        let for_a_hundred_pixels = match request.frame {
            Encoding::None => 0,
            Encoding::Indexed | Encoding::Coded | Encoding::Layered => 15,
            Encoding::Jpeg => JPEG,
            Encoding::Png => 170,
        };
        let reading = body_bytes as u64 / BYTES_FOR_A_UNIT + entries as u64 * WORK_OF_AN_ENTRY;
        let step = &request.step;
        let plates = step.pixels_of(|plate| plate.quality == 0) * 15
            + step.pixels_of(|plate| plate.quality > 0) * JPEG;
        let encoding = (step.screen.size().pixels() * for_a_hundred_pixels + plates) / 100;
        u64::from(self.work).saturating_sub(reading + encoding)
    }
}

/// Counts a request's input against the limits as it is read.
pub(crate) struct Budget<'a> {
    limits: &'a Limits,
    tics: u64,
    events: u64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(limits: &'a Limits) -> Self {
        Self { limits, tics: 0, events: 0 }
    }

    /// Adds a tic to the list, unless it is repeated no times.
    pub(crate) fn push_tic(&mut self, tics: &mut Vec<Tic>, tic: Tic) -> Result<(), Error> {
        self.tics += u64::from(tic.repeat);
        if self.tics > u64::from(self.limits.tics) {
            return Err(Error::TooLarge(format!(
                "the request has more tics than the limit of {}; send the rest in another",
                self.limits.tics
            )));
        }
        if tic.repeat > 0 {
            tics.push(tic);
        } else if !tic.events.is_empty() || tic.join != 0 || tic.leave != 0 {
            return Err(malformed("a tic with a repeat of 0 would lose its events, joins and leaves"));
        }
        Ok(())
    }

    pub(crate) fn push_event(
        &mut self,
        events: &mut Vec<(u8, Event)>,
        seat: u8,
        event: Event,
    ) -> Result<(), Error> {
        check_seat(seat)?;
        match event {
            Event::Stick(x, y) if x.unsigned_abs().max(y.unsigned_abs()) > 100 => {
                return Err(malformed(format!("a stick goes from -100 to 100, not to [{x}, {y}]")));
            }
            Event::Slot(slot, _) if usize::from(slot) >= SAVE_SLOTS => {
                return Err(malformed(format!("there is no save slot {slot}: they go from 0 to 5")));
            }
            Event::Text(ref text) | Event::Slot(_, ref text) => self.events += text.len() as u64,
            _ => {}
        }
        self.events += 1;
        if self.events > u64::from(self.limits.events) {
            return Err(Error::TooLarge(format!(
                "the request has more events and bytes of text than the limit of {}",
                self.limits.events
            )));
        }
        events.push((seat, event));
        Ok(())
    }
}

pub(crate) fn check_seat(seat: u8) -> Result<(), Error> {
    if usize::from(seat) >= SEATS {
        return Err(malformed(format!("there is no player {seat}: seats go from 0 to 3")));
    }
    Ok(())
}
