//! The newest checkpoint, the tics since, and the hashes that clients are checked against.

use std::collections::VecDeque;

use model::{Outcome, Start, Step};
use serde::{Deserialize, Serialize};

use crate::CHECKPOINT_TICS;
use crate::protocol::Beat;

const HASHES_KEPT: usize = 32;

/// What a room keeps of a step of the frame function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Stored apart, as bytes.
    #[serde(skip)]
    pub state: Vec<u8>,
    pub world_hash: u64,
    pub map: Option<String>,
}

impl From<Outcome> for Checkpoint {
    fn from(outcome: Outcome) -> Self {
        Self { state: outcome.state, world_hash: outcome.world_hash, map: outcome.map }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct History {
    pub checkpoint: Checkpoint,
    pub checkpoint_tic: u32,
    checkpoint_seats: u8,
    #[serde(skip)]
    since: Vec<Beat>,
    #[serde(skip)]
    hashes: VecDeque<(u32, u64)>,
    /// Older checkpoints with their tics, and every tic from the first of them to the newest checkpoint.
    #[serde(skip)]
    old_states: VecDeque<(u32, Vec<u8>)>,
    #[serde(skip)]
    old_beats: VecDeque<Beat>,
    /// The tics in the step that the host is running.
    #[serde(skip)]
    running: Option<usize>,
    /// The most tics in a step, once the function has refused more as too much work.
    #[serde(skip)]
    affordable: Option<usize>,
}

impl History {
    pub fn new(checkpoint: Checkpoint) -> Self {
        Self { checkpoint, ..Self::default() }
    }

    /// Tics so far.
    pub fn tic(&self) -> u32 {
        self.checkpoint_tic + self.since.len() as u32
    }

    /// The mask of the seats that the world has players in.
    pub fn seats(&self) -> u8 {
        self.since.last().map_or(self.checkpoint_seats, Beat::seats)
    }

    pub fn push(&mut self, beat: Beat) {
        self.since.push(beat);
    }

    /// `tic` must not lie before the checkpoint.
    pub fn since(&self, tic: u32) -> &[Beat] {
        &self.since[(tic - self.checkpoint_tic) as usize..]
    }

    /// The one that follows so many tics, if it has been run and is still kept.
    pub fn beat(&self, tic: u32) -> Option<&Beat> {
        match tic.checked_sub(self.checkpoint_tic) {
            Some(index) => self.since.get(index as usize),
            None => {
                self.old_beats.get(self.old_beats.len().checked_sub((self.checkpoint_tic - tic) as usize)?)
            }
        }
    }

    /// The newest state that is older than `tic`, with its own tic.
    pub fn state_before(&self, tic: u32) -> Option<(u32, &[u8])> {
        let old = self.old_states.iter().map(|(tic, state)| (*tic, &state[..]));
        old.chain([(self.checkpoint_tic, &self.checkpoint.state[..])]).rfind(|state| state.0 < tic)
    }

    pub fn hash_at(&self, tic: u32) -> Option<u64> {
        self.hashes.iter().find(|entry| entry.0 == tic).map(|entry| entry.1)
    }

    /// The step towards the next checkpoint, if one is due and none is running. Where a step may hold fewer
    /// tics than lie between two checkpoints, it takes several. If no more tics will come, one is due for those so far.
    pub fn start_step(&mut self, most_tics: u32, is_last: bool) -> Option<Step> {
        let due = (CHECKPOINT_TICS - self.checkpoint_tic % CHECKPOINT_TICS) as usize;
        let due = if is_last { due.min(self.since.len()) } else { due };
        if self.running.is_some() || !(1..=self.since.len()).contains(&due) {
            return None;
        }
        let count =
            *self.running.insert(due.min(most_tics.max(1) as usize).min(self.affordable.unwrap_or(due)));
        let tics = self.since[..count].iter().map(Into::into).collect();
        Some(Step { start: Start::State(self.checkpoint.state.clone()), tics, ..Step::default() })
    }

    /// The running step was past a limit, so the next has half its tics. False if it had only one.
    pub fn halve_step(&mut self) -> bool {
        self.affordable = self.running.take().map(|count| count / 2).filter(|&half| half > 0);
        self.affordable.is_some()
    }

    /// At least `recall` tics before the new checkpoint can still be played afterwards, once there are so many.
    pub fn finish_step(&mut self, checkpoint: Checkpoint, recall: u32) {
        let Some(count) = self.running.take() else { return };
        self.checkpoint_seats = self.since[count - 1].seats();
        let old = std::mem::replace(&mut self.checkpoint, checkpoint);
        if self.old_states.is_empty() || self.checkpoint_tic.is_multiple_of(CHECKPOINT_TICS) {
            self.old_states.push_back((self.checkpoint_tic, old.state));
        }
        self.old_beats.extend(self.since.drain(..count));
        self.checkpoint_tic += count as u32;
        if self.checkpoint_tic.is_multiple_of(CHECKPOINT_TICS) {
            self.hashes.push_front((self.checkpoint_tic, self.checkpoint.world_hash));
            self.hashes.truncate(HASHES_KEPT);
            // A refused step is work lost, so larger ones are tried by degrees.
            self.affordable = self.affordable.map(|tics| (tics + 1).min(CHECKPOINT_TICS as usize));
        }
        self.forget_before(self.checkpoint_tic.saturating_sub(recall));
    }

    fn forget_before(&mut self, tic: u32) {
        while let Some(&(first, _)) = self.old_states.front() {
            let next = self.old_states.get(1).map_or(self.checkpoint_tic, |state| state.0);
            if next > tic {
                return;
            }
            self.old_states.pop_front();
            self.old_beats.drain(..(next - first) as usize);
        }
    }
}
