//! A thread that serves its own connections and calls its own instance.
//!
//! A request is read, run and answered on one thread, so nothing is handed over and no lock is contended.
//! While the guest runs, the thread's other connections wait.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Request, Response};
use tokio::runtime::{Builder, Handle};

use super::metrics::{Counted, Metrics};
use super::refusal::Refusal;
use crate::{Error, Game, Instance};

/// A request that has waited this long behind slow ones is refused: its sender has moved on.
const MAX_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Instances {
    /// A new one for each request, as on most edge hosts
    Fresh,
    /// One for each worker, which is faster
    Reuse,
}

pub struct Worker {
    pub runtime: Handle,
    pub connections: AtomicUsize,
    queued: AtomicUsize,
    max_queued: usize,
    game: Game,
    instances: Instances,
    slot: Mutex<Slot>,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Slot {
    instance: Option<Instance>,
    /// The instance must not serve again.
    spent: bool,
}

/// A place in a worker's queue.
struct Place<'a>(&'a AtomicUsize);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Worker {
    /// Starts the thread, which lives as long as the process.
    pub fn start(
        game: Game,
        instances: Instances,
        max_queued: usize,
        metrics: Arc<Metrics>,
    ) -> anyhow::Result<Arc<Self>> {
        // Tokio's defaults suit short tasks: between guests, they would leave new connections and most
        // ready sockets waiting where nothing counts them. Here each round takes in all that has arrived,
        // and only then resumes the requests that yielded in `call`.
        let mut runtime = Builder::new_current_thread();
        runtime.global_queue_interval(1).max_io_events_per_tick(1 << 14).event_interval(u32::MAX);
        let runtime = runtime.enable_all().build()?;
        let worker = Arc::new(Self {
            runtime: runtime.handle().clone(),
            connections: AtomicUsize::new(0),
            queued: AtomicUsize::new(0),
            max_queued,
            game,
            instances,
            slot: Mutex::default(),
            metrics,
        });
        std::thread::Builder::new()
            .name("worker".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(worker)
    }

    /// Must be awaited on this worker's runtime.
    pub async fn call(self: &Arc<Self>, request: &Request<Bytes>) -> Result<Response<Vec<u8>>, Refusal> {
        let ahead = self.queued.fetch_add(1, Relaxed);
        let place = (Place(&self.queued), Counted::new(&self.metrics.queued));
        if ahead >= self.max_queued {
            return Err(Refusal::Queue);
        }
        // First let every other request that has arrived be read. Otherwise the queue would grow unseen in
        // the kernel's buffers, and an overloaded runner would be slow for all instead of refusing some.
        let arrived = Instant::now();
        tokio::task::yield_now().await;
        drop(place);
        let started = Instant::now();
        self.metrics.wait_seconds.observe((started - arrived).as_secs_f64());
        if ahead > 0 && started - arrived > MAX_WAIT {
            return Err(Refusal::Queue);
        }

        let mut slot = self.slot();
        let instance = self.renew(&mut slot)?;
        let response = instance.call(request);
        self.metrics.call_seconds.observe(started.elapsed().as_secs_f64());
        self.metrics.instance_bytes.inner().fetch_max(instance.memory_bytes() as i64, Relaxed);
        if self.instances == Instances::Fresh || response.is_err() {
            slot.spent = true;
            // This runs once the reply has been written, so the client does not wait for it. If it fails,
            // the next request tries again and reports why.
            let worker = self.clone();
            tokio::spawn(async move { worker.renew(&mut worker.slot()).is_ok() });
        }
        Ok(response?)
    }

    fn slot(&self) -> MutexGuard<'_, Slot> {
        // An instance that was in a call during a panic has already let go of its sandbox.
        self.slot.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn renew<'a>(&self, slot: &'a mut Slot) -> Result<&'a mut Instance, Error> {
        // Dropped first, so that the new one gets the same memory, which is still in this core's cache.
        if std::mem::take(&mut slot.spent) {
            slot.instance = None;
        }
        match &mut slot.instance {
            Some(instance) => Ok(instance),
            none => {
                let instance = none.insert(self.game.instance()?);
                self.metrics.instances.inc();
                Ok(instance)
            }
        }
    }
}
