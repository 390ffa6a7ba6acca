//! The game in progress, and the forks that were kept.

use anyhow::{Context, Result, ensure};
use model::{Observe, Outcome, Start, Step, Tic};
use runtime::{Game, Instance};
use wire::{Encoding, Reply, Request};

const MOST_FORK_BYTES: usize = 256 << 20;
pub const AGENT: Observe = Observe { agent: true, ..Observe::NOTHING };

pub struct Table {
    instance: Instance,
    pub maps: Vec<String>,
    state: Option<Vec<u8>>,
    /// `f1` is the first.
    forks: Vec<Vec<u8>>,
    fork_bytes: usize,
}

impl Table {
    pub fn new(game: &Game) -> Result<Self> {
        let mut instance = game.instance()?;
        let info = instance.call(&http::Request::get("/v1/info").body([])?)?;
        let maps =
            serde_json::from_value(serde_json::from_slice::<serde_json::Value>(info.body())?["maps"].take())?;
        Ok(Self { instance, maps, state: None, forks: Vec::new(), fork_bytes: 0 })
    }

    pub fn now(&self) -> Result<Start> {
        self.state.clone().map(Start::State).context("no game has begun: call new_game first")
    }

    /// Leaves the game in progress as it is.
    pub fn try_out(&mut self, step: Step, frame: Encoding) -> Result<Reply> {
        Ok(self.instance.step(&Request::new(step, frame))?)
    }

    /// Makes the result the game in progress, unless it fails.
    pub fn play(&mut self, start: Start, tics: Vec<Tic>) -> Result<Outcome> {
        let outcome =
            self.try_out(Step { start, tics, observe: AGENT, ..Step::default() }, Encoding::None)?.outcome;
        self.state = Some(outcome.state.clone());
        Ok(outcome)
    }

    pub fn fork(&mut self) -> Result<String> {
        let state = self.state.as_ref().context("no game has begun: call new_game first")?;
        ensure!(
            self.fork_bytes + state.len() <= MOST_FORK_BYTES,
            "the forks have reached their limit of {} MiB; those that were made still work",
            MOST_FORK_BYTES >> 20
        );
        self.fork_bytes += state.len();
        self.forks.push(state.clone());
        Ok(format!("f{}", self.forks.len()))
    }

    pub fn return_to(&mut self, handle: &str) -> Result<Outcome> {
        let number = handle.strip_prefix('f').and_then(|digits| digits.parse::<usize>().ok());
        let state = number.and_then(|number| self.forks.get(number.checked_sub(1)?));
        let state = state.with_context(|| match self.forks.len() {
            0 => format!("there is no fork {handle:.20}: call fork first"),
            last => format!("there is no fork {handle:.20}: the handles go from f1 to f{last}"),
        })?;
        self.play(Start::State(state.clone()), Vec::new())
    }
}
