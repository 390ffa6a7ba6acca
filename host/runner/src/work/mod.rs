//! The requests that wait for the function, and how long they may.

mod instances;
mod lanes;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Request, Response};
use runtime::{Error, Game, Instance};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub use self::instances::Supply;
pub use self::lanes::{INSTANCES_A_PLACE, Lane, Lanes, Turn};
use crate::config::Instances;
use crate::metrics::{Counted, Metrics};
use crate::refusal::Refusal;

/// A request that takes more processor time than this is heavy. A player's step takes a tenth of it.
const LIGHT: Duration = Duration::from_millis(5);
/// A request that has waited this long for its first turn is refused: its sender has moved on.
const MAX_WAIT: Duration = Duration::from_secs(1);
/// Whoever sends a heavy one expects to wait.
const MAX_HEAVY_WAIT: Duration = Duration::from_secs(10);

pub struct Queue {
    lanes: Arc<Lanes>,
    /// Each lane has its own, so that heavy requests cannot crowd light ones out.
    room_for_light: Arc<Semaphore>,
    room_for_heavy: Arc<Semaphore>,
    metrics: Arc<Metrics>,
}

impl Queue {
    /// `max_queued` is for each worker.
    pub fn new(
        game: Game,
        instances: Instances,
        workers: usize,
        max_queued: u32,
        metrics: Arc<Metrics>,
    ) -> Self {
        let lanes = Lanes::new(Supply::new(game, instances, metrics.instances.clone()), workers, LIGHT);
        let room = || Arc::new(Semaphore::new(workers * max_queued as usize));
        Self { lanes, room_for_light: room(), room_for_heavy: room(), metrics }
    }

    pub async fn call(&self, request: &Arc<Request<Bytes>>) -> Result<Response<Vec<u8>>, Refusal> {
        self.run(request, |instance, request| instance.call(request)).await
    }

    /// A refereed room's steps for up to four seats.
    pub async fn step_shared(&self, requests: Vec<wire::Request>) -> Vec<Result<wire::Reply, wire::Problem>> {
        let requests = Arc::new(requests);
        let replies = self.run(&requests, |instance, requests| instance.step_shared(requests)).await;
        replies.unwrap_or_else(|refusal| vec![Err(refusal.problem()); requests.len()])
    }

    async fn run<R: Send + Sync + 'static, T: Send + 'static>(
        &self,
        request: &Arc<R>,
        call: fn(&mut Instance, &R) -> Result<T, Error>,
    ) -> Result<T, Refusal> {
        let mut lane = Lane::Quick;
        loop {
            let (room, patience) = match lane {
                Lane::Quick => (&self.room_for_light, MAX_WAIT),
                Lane::Slow => (&self.room_for_heavy, MAX_HEAVY_WAIT),
            };
            let waiting = Waiting {
                _room: room.clone().try_acquire_owned().map_err(|_| Refusal::Queue)?,
                _counted: Counted::new(&self.metrics.queued),
                arrived: Instant::now(),
                metrics: self.metrics.clone(),
            };
            let (request, metrics) = (request.clone(), self.metrics.clone());
            let turn = self.lanes.run(lane, patience, waiting, move |instance| {
                let started = Instant::now();
                let response = call(instance, &request);
                metrics.call_seconds.observe(started.elapsed().as_secs_f64());
                metrics.instance_bytes.inner().fetch_max(instance.memory_bytes() as i64, Relaxed);
                response
            });
            match turn.await {
                Turn::Taken(response) => return Ok(response?),
                Turn::Stopped => lane = Lane::Slow,
                Turn::Missed => return Err(Refusal::Queue),
            }
        }
    }
}

/// A place in the queue, which the metrics count and time.
struct Waiting {
    _room: OwnedSemaphorePermit,
    _counted: Counted,
    arrived: Instant,
    metrics: Arc<Metrics>,
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.metrics.wait_seconds.observe(self.arrived.elapsed().as_secs_f64());
    }
}
