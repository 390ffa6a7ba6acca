//! Fits a member's frames to their link: smaller before fewer. A layered frame keeps its size and loses quality.
//!
//! A member acknowledges each frame. While one is overdue no other is drawn, so little ever waits in a queue. Frames
//! get smaller when, twice in a row, many were held back or all of them met a queue. They get larger after a calm
//! that must be longer each time that a rise does not hold.

use std::collections::VecDeque;
use std::time::Duration;

use model::{HEIGHT, Screen, WIDTH};

use crate::protocol::Seen;
use crate::{MAX_UNSEEN_FRAMES, Time};

/// The heights of frames, from the largest.
const LADDER: [u32; 6] = [200, 160, 125, 100, 80, 65];
/// The qualities that take no more bytes than those heights. The first is exact.
const QUALITIES: [u8; LADDER.len()] = [0, 72, 55, 40, 28, 18];
/// Stands for a rung in an exact frame that is drawn only because the player is still.
pub const STILL: usize = LADDER.len();
/// Of any screen.
const LEAST_HEIGHT: u32 = 40;
/// Frames that go out before anything is known of the link.
const FIRST_FRAMES: usize = 4;
/// A frame that takes this much longer than the quickest is overdue. One that takes half of that met a queue.
const SLACK: Duration = Duration::from_millis(100);
const WINDOW: Duration = Duration::from_millis(1500);
/// The windows for which the quickest frame is remembered.
const MEMORY: usize = 8;
/// The share of the tics below which too few got a frame.
const ENOUGH: f64 = 0.9;
/// A frame's bytes go about as its height to this power.
const GROWTH: f64 = 1.5;
const FIRST_HOLD: Duration = Duration::from_secs(8);
const LONGEST_HOLD: Duration = Duration::from_secs(240);
/// A rise that is taken back within this time was a mistake.
const TRIAL: Duration = Duration::from_secs(20);

#[derive(Debug)]
struct Window {
    began: Time,
    tics: u32,
    held_back: u32,
    quickest: Duration,
}

#[derive(Debug, Default)]
pub struct Gauge {
    /// The parts of a frame that the member's decoder holds.
    pub held: Vec<u32>,
    rung: usize,
    paused: bool,
    next_serial: u16,
    /// When each frame that is not yet acknowledged was sent, and its rung.
    unseen: VecDeque<(Time, usize)>,
    /// The quickest round trip of each of the last windows.
    floors: VecDeque<Duration>,
    window: Option<Window>,
    /// The share of the last window's tics that got a frame, if that window went badly.
    warning: Option<f64>,
    counted_tic: u32,
    hold: Duration,
    held_until: Time,
    rose: Option<Time>,
}

impl Gauge {
    /// Where the top rung would have more than `most_pixels`, the whole ladder shrinks.
    pub fn screen(rung: usize, most_pixels: u32) -> Screen {
        let tallest = (most_pixels.saturating_mul(HEIGHT as u32) / WIDTH as u32).isqrt().min(LADDER[0]);
        let height = (LADDER[rung] * tallest / LADDER[0]).max(LEAST_HEIGHT);
        Screen { width: height * WIDTH as u32 / HEIGHT as u32, height, ..Screen::default() }
    }

    pub fn quality(rung: usize) -> u8 {
        QUALITIES.get(rung).copied().unwrap_or(0)
    }

    /// Text cannot be read with fewer rows than it was drawn for.
    pub fn rung(&self, shows_text: bool) -> usize {
        if shows_text { 0 } else { self.rung }
    }

    /// Whether a frame of this tic may be drawn now. One that is too large for the link to carry many goes `alone`.
    pub fn admits(&mut self, now: Time, tic: u32, alone: bool) -> bool {
        let has_room = match (self.floor(), self.unseen.front()) {
            (_, None) => true,
            _ if alone => false,
            (None, _) => self.unseen.len() < FIRST_FRAMES,
            (Some(floor), Some(&(sent, _))) => {
                self.unseen.len() < MAX_UNSEEN_FRAMES && now < sent + floor + SLACK
            }
        };
        let is_new = std::mem::replace(&mut self.counted_tic, tic) != tic;
        if let Some(window) = self.window.as_mut().filter(|_| is_new) {
            window.tics += 1;
            window.held_back += u32::from(!has_room);
        }
        has_room && !self.paused
    }

    /// Gives the frame's serial number.
    pub fn sent(&mut self, now: Time, rung: usize) -> u16 {
        self.unseen.push_back((now, rung));
        self.next_serial = self.next_serial.wrapping_add(1);
        self.next_serial
    }

    pub fn seen(&mut self, now: Time, Seen { serial, more, held }: Seen) {
        self.paused = !more;
        self.held = held.unwrap_or_else(|| std::mem::take(&mut self.held));
        self.window.take_if(|_| !more);
        let settled = self.unseen.len().saturating_sub(self.next_serial.wrapping_sub(serial).into());
        let Some((sent, rung)) = self.unseen.drain(..settled).next_back() else { return };
        let trip = now.saturating_sub(sent);
        match self.floors.back_mut() {
            Some(floor) => *floor = trip.min(*floor),
            None => self.floors.push_back(trip),
        }
        // A frame of another size says nothing of this one.
        if rung != self.rung || !more {
            self.window = None;
            return;
        }
        let window = self.window.get_or_insert(Window { began: now, tics: 0, held_back: 0, quickest: trip });
        window.quickest = window.quickest.min(trip);
        if let Some(window) = self.window.take_if(|window| now >= window.began + WINDOW) {
            self.judge(now, &window, trip);
        }
    }

    fn floor(&self) -> Option<Duration> {
        self.floors.iter().min().copied()
    }

    fn judge(&mut self, now: Time, window: &Window, latest: Duration) {
        let share = 1.0 - f64::from(window.held_back) / f64::from(window.tics.max(1));
        let is_queued = self.floor().is_some_and(|floor| window.quickest > floor + SLACK / 2);
        let (went_badly, warning) = (share < ENOUGH || is_queued, self.warning.take());
        // One bad window may be a page that was busy for a moment.
        if went_badly && warning.is_none() {
            self.warning = Some(share);
        } else if let Some(earlier) = warning.filter(|_| went_badly) {
            let share = share.max(earlier);
            let was_mistake = self.rose.take().is_some_and(|rose| now < rose + TRIAL);
            self.hold = (self.hold * if was_mistake { 4 } else { 1 }).clamp(FIRST_HOLD, LONGEST_HOLD);
            self.held_until = now + self.hold;
            let most = f64::from(LADDER[self.rung]) * (ENOUGH * share).powf(1.0 / GROWTH);
            let fitting = LADDER.iter().position(|&rows| f64::from(rows) <= most).unwrap_or(LADDER.len() - 1);
            self.rung = if was_mistake { self.rung + 1 } else { fitting };
            // It may be the path that has grown longer. If not, smaller frames find the old floor again.
            self.floors = [window.quickest].into();
        } else if window.held_back == 0 && self.rung > 0 && now >= self.held_until {
            (self.rung, self.rose) = (self.rung - 1, Some(now));
        }
        self.floors.push_back(latest);
        self.floors.drain(..self.floors.len().saturating_sub(MEMORY));
    }
}
