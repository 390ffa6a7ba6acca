//! The game in progress, and the forks that were kept.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use atlas::{Memory, Place};
use model::{Complevel, Line, Observe, Step};
use runtime::{Game, Instance};
use serde::Deserialize;
use wire::{Encoding, Reply, Request};

const MOST_FORK_BYTES: usize = 256 << 20;
pub const AGENT: Observe = Observe { agent: true, ..Observe::NOTHING };

/// A game, and what its player knows.
#[derive(Clone, Default)]
pub struct Moment {
    pub state: Vec<u8>,
    /// All of the map's, seen or not. They serve only to tell what is in sight.
    pub lines: Arc<Vec<Line>>,
    pub memory: Memory,
    pub places: Vec<Place>,
}

#[derive(Deserialize)]
pub struct Info {
    pub maps: Vec<String>,
    pub complevel: Complevel,
}

pub struct Table {
    instance: Instance,
    pub info: Info,
    now: Option<Arc<Moment>>,
    /// `f1` is the first.
    forks: Vec<Arc<Moment>>,
    fork_bytes: usize,
}

impl Table {
    pub fn new(game: &Game) -> Result<Self> {
        let mut instance = game.instance()?;
        let info = serde_json::from_slice(instance.call(&http::Request::get("/v1/info").body([])?)?.body())?;
        Ok(Self { instance, info, now: None, forks: Vec::new(), fork_bytes: 0 })
    }

    pub fn now(&self) -> Result<Arc<Moment>> {
        self.now.clone().context("no game has begun: call new_game first")
    }

    /// Leaves the game in progress as it is.
    pub fn try_out(&mut self, step: Step, frame: Encoding) -> Result<Reply> {
        Ok(self.instance.step(&Request::new(step, frame))?)
    }

    pub fn go_on_from(&mut self, moment: Moment) {
        self.now = Some(Arc::new(moment));
    }

    pub fn fork(&mut self) -> Result<String> {
        let now = self.now()?;
        let lines = if Arc::strong_count(&now.lines) == 1 { size_of_val(&now.lines[..]) } else { 0 };
        let bytes = now.state.len() + lines + now.memory.own_bytes() + size_of_val(&now.places[..]);
        ensure!(
            self.fork_bytes + bytes <= MOST_FORK_BYTES,
            "the forks have reached their limit of {} MiB; those that were made still work",
            MOST_FORK_BYTES >> 20
        );
        self.fork_bytes += bytes;
        self.forks.push(now);
        Ok(format!("f{}", self.forks.len()))
    }

    pub fn return_to(&mut self, handle: &str) -> Result<()> {
        let number = handle.strip_prefix('f').and_then(|digits| digits.parse::<usize>().ok());
        let fork = number.and_then(|number| self.forks.get(number.checked_sub(1)?));
        let fork = fork.with_context(|| match self.forks.len() {
            0 => format!("there is no fork {handle:.20}: call fork first"),
            last => format!("there is no fork {handle:.20}: the handles go from f1 to f{last}"),
        })?;
        self.now = Some(fork.clone());
        Ok(())
    }
}
