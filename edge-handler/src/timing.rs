//! The `Server-Timing` header.

use std::fmt::Write;

use crate::Response;

/// Monotonic nanoseconds.
pub type Clock = fn() -> u64;

/// The first is the whole, and the rest its parts.
const NAMES: [&str; 7] = ["step", "decode", "restore", "tic", "save", "draw", "encode"];

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Decode = 1,
    Restore,
    Tic,
    Save,
    Draw,
    Encode,
}

impl From<model::Stage> for Part {
    fn from(stage: model::Stage) -> Self {
        match stage {
            model::Stage::Restore => Self::Restore,
            model::Stage::Tic => Self::Tic,
            model::Stage::Save => Self::Save,
            model::Stage::Draw => Self::Draw,
        }
    }
}

pub(crate) struct Stopwatch {
    clock: Option<Clock>,
    /// Reading the host's clock takes time too, so the parts are timed only on request.
    by_part: bool,
    start: u64,
    last: u64,
    spent: [u64; NAMES.len()],
}

impl Stopwatch {
    pub(crate) fn start(clock: Option<Clock>, by_part: bool) -> Self {
        let start = clock.map_or(0, |now| now());
        Self { clock, by_part, start, last: start, spent: [0; NAMES.len()] }
    }

    pub(crate) fn done(&mut self, part: Part) {
        // Reading the clock during the tics is also a host's chance to stop a request that has run too long.
        if let (Some(now), true) = (self.clock, self.by_part || matches!(part, Part::Tic)) {
            let now = now();
            self.spent[part as usize] += now.saturating_sub(self.last);
            self.last = now;
        }
    }

    pub(crate) fn report(mut self, response: Response<'_>) -> Response<'_> {
        let Some(now) = self.clock else { return response };
        self.spent[0] = now().saturating_sub(self.start);
        let mut response = response.with("server-timing", "");
        let shown = if self.by_part { NAMES.len() } else { 1 };
        for (index, (name, nanos)) in NAMES.iter().zip(self.spent).take(shown).enumerate() {
            let comma = if index == 0 { "" } else { ", " };
            // Writing to a string cannot fail.
            let _ = write!(response.head, "{comma}{name};dur={}.{:06}", nanos / 1_000_000, nanos % 1_000_000);
        }
        response
    }
}
