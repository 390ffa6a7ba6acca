//! The frame function for rooms, on threads of its own so that it never delays a beat.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use model::Step;
use room::Checkpoint;
use runtime::Game;
use wire::{Encoding, Problem, Request};

use crate::config::Instances;
use crate::refusal::Refusal;
use crate::work::{Lane, Lanes, Supply, Turn};

/// A room whose checkpoint takes more processor time than this waits with the other heavy ones.
const LIGHT: Duration = Duration::from_millis(50);

/// Its queues need no bound: a room has one step under way at most.
pub struct Checkpoints {
    lanes: Arc<Lanes>,
    /// When each step that is under way was asked for, and its number.
    pending: Mutex<BTreeSet<(Instant, u64)>>,
    asked: AtomicU64,
}

impl Checkpoints {
    pub fn new(game: Game) -> Self {
        let lanes = Lanes::new(Supply::new(game, Instances::Reuse, Default::default()), 1, LIGHT);
        Self { lanes, pending: Mutex::default(), asked: AtomicU64::new(0) }
    }

    pub async fn run(&self, step: Step) -> Result<Checkpoint, Problem> {
        let (request, mut lane) = (Arc::new(Request::new(step, Encoding::None)), Lane::Quick);
        let ticket = (Instant::now(), self.asked.fetch_add(1, Relaxed));
        self.pending().insert(ticket);
        let reply = loop {
            let request = request.clone();
            match self.lanes.run(lane, Duration::MAX, (), move |instance| instance.step(&request)).await {
                Turn::Taken(reply) => break reply,
                Turn::Stopped | Turn::Missed => lane = Lane::Slow,
            }
        };
        self.pending().remove(&ticket);
        reply.map(|reply| reply.outcome.into()).map_err(|error| Refusal::from(error).problem())
    }

    /// How long the oldest step that is under way has taken so far.
    pub fn lag(&self) -> Duration {
        self.pending().first().map_or(Duration::ZERO, |(asked, _)| asked.elapsed())
    }

    fn pending(&self) -> MutexGuard<'_, BTreeSet<(Instant, u64)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
