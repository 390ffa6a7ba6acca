//! The frame function for rooms, on a thread of its own so that it never delays a beat.

use std::{io, thread};

use model::Step;
use room::Checkpoint;
use tokio::sync::{mpsc, oneshot};
use wire::{Encoding, Request};

use crate::Instance;

type Job = (Step, oneshot::Sender<Result<Checkpoint, String>>);

/// The queue needs no bound of its own: a room has one step under way at most.
pub struct Checkpoints(mpsc::UnboundedSender<Job>);

impl Checkpoints {
    pub fn start(mut instance: Instance) -> io::Result<Self> {
        let (jobs, mut queue) = mpsc::unbounded_channel::<Job>();
        thread::Builder::new().name("checkpoints".into()).spawn(move || {
            while let Some((step, done)) = queue.blocking_recv() {
                let reply = instance.step(&Request::new(step, Encoding::None));
                // The room may have ended meanwhile.
                let _ = done.send(reply.map(|reply| reply.outcome.into()).map_err(|error| error.to_string()));
            }
        })?;
        Ok(Self(jobs))
    }

    pub async fn run(&self, step: Step) -> Result<Checkpoint, String> {
        let (done, result) = oneshot::channel();
        // If the thread is gone, so is `done`, and the next line says so.
        let _ = self.0.send((step, done));
        result.await.unwrap_or_else(|_| Err("the frame function has stopped".into()))
    }
}
