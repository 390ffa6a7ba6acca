//! What became of the players' steps.

use std::collections::BTreeMap;
use std::time::Duration;

use model::TIC_RATE;

use super::answer::Failure;
use super::target::Protocol;
use crate::percentiles::Times;

/// Past this many kinds, errors are told apart by their causes alone.
const KINDS_OF_ERROR: usize = 16;

pub struct Tally {
    pub protocol: Protocol,
    /// The players who were held at full speed.
    pub held: u32,
    /// Of every step, from when it was due until a reply took it in. So a server cannot hide a delay by holding up
    /// the requests that would have shown it.
    pub latency: Times,
    /// The steps that no reply took in.
    pub unanswered: u64,
    pub requests: u64,
    /// Of the requests that were served, from when each was sent.
    pub round_trip: Times,
    /// The same of those that a busy server put off. They are among the errors too.
    pub put_off: Times,
    pub function: Times,
    /// How late the players' own timers were.
    pub lag: Times,
    pub errors: BTreeMap<Failure, u64>,
    /// The bodies of the requests that were served, and of their replies.
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub seconds: Vec<Second>,
}

/// Of the steps that were due in one second.
#[derive(Clone)]
pub struct Second {
    pub latency: Times,
    pub function: Times,
    /// Replies that were newer than any that their player had.
    pub frames: u64,
    pub errors: u64,
}

impl Tally {
    pub(super) fn new(protocol: Protocol, seconds: u32) -> Self {
        let second =
            Second { latency: Times::to_digits(2), function: Times::to_digits(2), frames: 0, errors: 0 };
        Self {
            protocol,
            held: 0,
            latency: Times::default(),
            unanswered: 0,
            requests: 0,
            round_trip: Times::default(),
            put_off: Times::default(),
            function: Times::default(),
            lag: Times::default(),
            errors: BTreeMap::new(),
            bytes_up: 0,
            bytes_down: 0,
            seconds: vec![second; seconds as usize],
        }
    }

    pub fn served(&self) -> u64 {
        self.round_trip.count()
    }

    pub fn error_count(&self) -> u64 {
        self.errors.values().sum()
    }

    pub(super) fn second_of(&mut self, step: u32) -> &mut Second {
        &mut self.seconds[(step / TIC_RATE) as usize]
    }

    pub(super) fn add_latency(&mut self, step: u32, time: Duration) {
        self.latency.add(time);
        self.second_of(step).latency.add(time);
    }

    pub(super) fn add_function_time(&mut self, step: u32, time: Duration) {
        self.function.add(time);
        self.second_of(step).function.add(time);
    }

    pub(super) fn add_error(&mut self, step: u32, mut failure: Failure) {
        if self.errors.len() >= KINDS_OF_ERROR && !self.errors.contains_key(&failure) {
            failure.detail = "others".into();
        }
        *self.errors.entry(failure).or_default() += 1;
        self.second_of(step).errors += 1;
    }
}
