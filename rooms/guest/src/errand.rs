//! A room's step, run in as many parts as the function's limit on work asks for.

use model::{Start, Step};

pub struct Errand {
    /// What is still to be run.
    rest: Step,
    most_tics: usize,
}

impl Errand {
    pub fn new(step: Step) -> Self {
        Self { most_tics: step.tics.len(), rest: step }
    }

    pub fn next_part(&self) -> Step {
        let mut part = self.rest.clone();
        part.tics.truncate(self.most_tics);
        part
    }

    /// The last part was refused. False if it cannot be made smaller.
    pub fn halve(&mut self) -> bool {
        self.most_tics = self.most_tics.min(self.rest.tics.len()) / 2;
        self.most_tics > 0
    }

    /// The last part led to this state. False if it was the end.
    pub fn advance(&mut self, state: &[u8]) -> bool {
        self.rest.tics.drain(..self.most_tics.min(self.rest.tics.len()));
        self.rest.start = Start::State(state.to_vec());
        !self.rest.tics.is_empty()
    }
}
