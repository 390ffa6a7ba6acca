//! The requests that wait for the function, and how long they may.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Request, Response};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::metrics::{Counted, Metrics};
use super::refusal::Refusal;
use crate::Game;
use crate::cli::lanes::{Instances, Lane, Lanes, Place};

/// A request that takes more processor time than this is heavy. A player's step takes a tenth of it.
const LIGHT: Duration = Duration::from_millis(5);
/// A request that has waited this long for its first turn is refused: its sender has moved on.
const MAX_WAIT: Duration = Duration::from_secs(1);
/// Whoever sends a heavy one expects to wait.
const MAX_HEAVY_WAIT: Duration = Duration::from_secs(10);

pub struct Queue {
    lanes: Arc<Lanes>,
    /// Each lane has its own, so that heavy requests cannot crowd light ones out.
    room_for_light: Semaphore,
    room_for_heavy: Semaphore,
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
        let lanes = Lanes::new(game, instances, workers, LIGHT, metrics.instances.clone());
        let room = || Semaphore::new(workers * max_queued as usize);
        Self { lanes, room_for_light: room(), room_for_heavy: room(), metrics }
    }

    pub async fn call(&self, request: &Arc<Request<Bytes>>) -> Result<Response<Vec<u8>>, Refusal> {
        let mut lane = Lane::Quick;
        loop {
            let place = self.wait(lane).await?;
            let (request, metrics) = (request.clone(), self.metrics.clone());
            let call = self.lanes.run(place, move |instance| {
                let started = Instant::now();
                let response = instance.call(&request);
                metrics.call_seconds.observe(started.elapsed().as_secs_f64());
                metrics.instance_bytes.inner().fetch_max(instance.memory_bytes() as i64, Relaxed);
                response
            });
            match call.await {
                Some(response) => return Ok(response?),
                None => lane = Lane::Slow,
            }
        }
    }

    /// A step of the runner's own.
    pub async fn step(&self, request: &wire::Request) -> Result<wire::Reply, wire::Problem> {
        let request = Request::post("/v1/step").body(wire::binary::encode_request(request).into());
        let response = self.call(&Arc::new(request.expect("the route is an address"))).await;
        let response = response.map_err(|refusal| refusal.problem())?;
        wire::binary::decode_response(response.status().as_u16(), response.body())
    }

    async fn wait(&self, lane: Lane) -> Result<Place, Refusal> {
        let (room, patience) = match lane {
            Lane::Quick => (&self.room_for_light, MAX_WAIT),
            Lane::Slow => (&self.room_for_heavy, MAX_HEAVY_WAIT),
        };
        let _waiting = (room.try_acquire().map_err(|_| Refusal::Queue)?, Counted::new(&self.metrics.queued));
        let arrived = Instant::now();
        let place = timeout(patience, self.lanes.enter(lane)).await;
        self.metrics.wait_seconds.observe(arrived.elapsed().as_secs_f64());
        place.map_err(|_| Refusal::Queue)
    }
}
