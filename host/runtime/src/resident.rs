//! An instance that is given to one game.

use anyhow::Context;
use model::{Image, Outcome, Start};
use wire::{Request, binary};

use crate::{Error, Instance};

/// One game that stays in its instance between steps. It gives what an [`Instance`] would, without the cost of
/// restoring and saving a state or of copying a frame.
///
/// The engine's limits on work bound a step; [`Caps::deadline`](crate::Caps) does not apply.
pub struct Resident(Instance);

impl Resident {
    /// As a step's `start`: the game as the last step left it.
    pub const GO_ON: Start = Start::State(Vec::new());

    pub(crate) fn new(instance: Instance) -> Self {
        Self(instance)
    }

    /// Runs tics on a new game, a state or [`GO_ON`](Self::GO_ON). The outcome has a state and a world's hash only
    /// if the step gives `state_at`. Unless the request's `frame` is `None`, an indexed frame is lent too.
    ///
    /// A step that is refused before its tics, as for a damaged state, leaves the game as it was. After any other
    /// error the next step must start a game or give a state.
    pub fn step(&mut self, request: &Request) -> Result<(Outcome, Option<Image<'_>>), Error> {
        let answer = self.0.ask("resident", &binary::encode_request(request), None)?;
        let [body, pixels] = answer.body;
        if answer.status != 200 {
            return Err(Error::refusal(body));
        }
        let (reply, palette) = body.split_last_chunk().filter(|_| !pixels.is_empty()).unzip();
        let outcome = binary::decode_reply(reply.unwrap_or(body)).context("the reply is damaged")?.outcome;
        let image = palette.map(|palette| Image { size: outcome.size, pixels, palette });
        Ok((outcome, image))
    }

    /// As [`Instance::memory_bytes`].
    pub fn memory_bytes(&self) -> usize {
        self.0.memory_bytes()
    }
}
