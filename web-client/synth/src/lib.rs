//! DOOM's music: a MUS or MIDI lump, played on an emulated OPL3 with the instruments of a GENMIDI lump.
//!
//! The lumps are read in place and nothing is allocated, so the WebAssembly build, which the page runs in
//! a worker, is small and imports nothing.

#![cfg_attr(target_arch = "wasm32", no_std)]

mod driver;
mod events;
#[cfg(target_arch = "wasm32")]
mod exports;
mod genmidi;
mod midi;
mod mus;
mod score;

use driver::Driver;
use events::Event;
use genmidi::Bank;
use score::Score;

const MICROSECONDS: u128 = 1_000_000;

/// Why a tune cannot be played. The discriminants are what the module's `start` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// GENMIDI is too short to hold its 175 instruments.
    Instruments = 1,
    /// The lump is neither MUS nor MIDI, or its header is damaged.
    Format = 2,
    /// The MIDI file has more than 256 tracks.
    Tracks = 3,
}

/// A tune being played.
pub struct Player<'a> {
    bank: Bank<'a>,
    driver: Driver<'a>,
    top: Score<'a>,
    score: Score<'a>,
    /// The score's next event and the frame at which it is due.
    next: Option<(u64, Event)>,
    rate: u32,
    looping: bool,
    /// Frames from the top of the score: to its end, and to the next one rendered.
    length: u64,
    now: u64,
}

impl<'a> Player<'a> {
    /// Prepares `tune` at `rate` frames a second. A score that is damaged further on ends there.
    pub fn new(genmidi: &'a [u8], tune: &'a [u8], rate: u32, looping: bool) -> Result<Self, Error> {
        let bank = Bank::parse(genmidi)?;
        let top = Score::parse(tune)?;
        let rate = rate.max(1);
        let end = top.clone().last().map_or(0, |(time, _)| frames(time, rate));
        let mut player = Self {
            bank,
            driver: Driver::new(bank, rate),
            score: top.clone(),
            top,
            next: None,
            rate,
            looping,
            // A score that takes no time must not loop without end between two frames.
            length: end.max(u64::from(rate.div_ceil(10))),
            now: 0,
        };
        player.rewind();
        Ok(player)
    }

    /// Frames in one pass through the tune.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Goes to the place reached after playing `frame` frames. The last second of the way is played unheard,
    /// so that the notes held there are met in their decay.
    pub fn seek(&mut self, frame: u64) {
        let target = self.place(frame);
        self.skip_to(target.saturating_sub(self.rate.into()));
        while self.now < target {
            self.frame();
        }
    }

    /// Goes there by the events alone, which is quick, but strikes the held notes anew.
    pub fn skip_to(&mut self, frame: u64) {
        self.driver = Driver::new(self.bank, self.rate);
        self.rewind();
        self.now = self.place(frame);
    }

    fn place(&self, frame: u64) -> u64 {
        if self.looping { frame % self.length } else { frame.min(self.last_frame()) }
    }

    /// Fills `out` with left and right samples. Returns how many frames it wrote: fewer than fit only
    /// at the end of a tune that does not loop.
    pub fn render(&mut self, out: &mut [[i16; 2]]) -> usize {
        for (written, frame) in out.iter_mut().enumerate() {
            if !self.looping && self.now >= self.last_frame() {
                return written;
            }
            *frame = self.frame();
        }
        out.len()
    }

    /// The last notes are given two seconds to die away.
    fn last_frame(&self) -> u64 {
        self.length.saturating_add(2 * u64::from(self.rate))
    }

    fn frame(&mut self) -> [i16; 2] {
        self.play_due_events();
        if self.now >= self.length {
            self.driver.reset();
            if self.looping {
                self.rewind();
                self.play_due_events();
            }
        }
        self.now += 1;
        self.driver.frame()
    }

    fn play_due_events(&mut self) {
        while let Some((_, event)) = self.next.filter(|&(due, _)| due <= self.now) {
            self.driver.play(event);
            self.advance();
        }
    }

    fn rewind(&mut self) {
        self.score.clone_from(&self.top);
        self.now = 0;
        self.advance();
    }

    fn advance(&mut self) {
        self.next = self.score.next().map(|(time, event)| (frames(time, self.rate), event));
    }
}

fn frames(microseconds: u64, rate: u32) -> u64 {
    u64::try_from(u128::from(microseconds) * u128::from(rate) / MICROSECONDS).unwrap_or(u64::MAX)
}
