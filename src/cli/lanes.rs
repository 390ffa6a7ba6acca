//! Runs calls of the function on threads of their own, so that a light one never waits for a heavy one.
//!
//! Nothing in a request says how long it will take. So each starts in the quick lane, and one that is still running
//! after a little processor time gives up its place there for one in the slow lane. If that lane is full, the call is
//! stopped, and runs again when its turn comes: the function is pure, so only that little time is lost.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use runtime::ThreadClock;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::sleep;

use crate::{Error, Game, Instance};

/// For each place in a lane, the calls that may be on their way to stopping. One tic or one frame cannot be cut short.
const STOPPING: usize = 2;
/// The most instances that live at once for each place.
pub const INSTANCES_A_PLACE: usize = 2 + STOPPING;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Instances {
    /// A new one for each request, as on most edge hosts
    Fresh,
    /// Each serves many requests, which is faster
    Reuse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Quick,
    Slow,
}

/// The right to run one call.
pub struct Place {
    lane: Lane,
    permit: OwnedSemaphorePermit,
}

pub struct Lanes {
    game: Game,
    instances: Instances,
    /// The processor time that a call may have in the quick lane.
    allowance: Duration,
    quick: Arc<Semaphore>,
    slow: Arc<Semaphore>,
    stopping: Arc<Semaphore>,
    /// The last is the likeliest to be in the processor's cache.
    idle: Mutex<Vec<Instance>>,
    created: Counter,
}

/// What a call's thread shares with the task that watches it.
struct Run {
    permit: Mutex<OwnedSemaphorePermit>,
    clock: OnceLock<ThreadClock>,
    must_stop: Arc<AtomicBool>,
}

impl Lanes {
    /// Each lane has this many `places`.
    pub fn new(
        game: Game,
        instances: Instances,
        places: usize,
        allowance: Duration,
        created: Counter,
    ) -> Arc<Self> {
        let [quick, slow, stopping] = [1, 1, STOPPING].map(|each| Arc::new(Semaphore::new(each * places)));
        Arc::new(Self { game, instances, allowance, quick, slow, stopping, idle: Mutex::default(), created })
    }

    /// Waits its turn.
    pub async fn enter(&self, lane: Lane) -> Place {
        let places = if lane == Lane::Quick { &self.quick } else { &self.slow };
        Place { lane, permit: places.clone().acquire_owned().await.expect("a lane is never closed") }
    }

    /// `None` if it was stopped, and must run again in the slow lane.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        Place { lane, permit }: Place,
        call: impl FnOnce(&mut Instance) -> Result<T, Error> + Send + 'static,
    ) -> Option<Result<T, Error>> {
        let run =
            Arc::new(Run { permit: Mutex::new(permit), clock: OnceLock::new(), must_stop: Arc::default() });
        let (done, result) = oneshot::channel();
        let (lanes, its_run) = (self.clone(), run.clone());
        tokio::task::spawn_blocking(move || lanes.execute(&its_run, call, done));
        // A task of its own, which goes on if the caller has gone.
        let watcher = (lane == Lane::Quick).then(|| tokio::spawn(self.clone().watch(Arc::downgrade(&run))));
        let must_stop = run.must_stop.clone();
        drop(run);
        let result =
            result.await.unwrap_or_else(|_| Err(Error::Host(anyhow::anyhow!("the call's thread failed"))));
        watcher.inspect(|watcher| watcher.abort());
        Some(result).filter(|result| !(must_stop.load(Relaxed) && matches!(result, Err(Error::Deadline(_)))))
    }

    fn execute<T>(
        &self,
        run: &Run,
        call: impl FnOnce(&mut Instance) -> Result<T, Error>,
        done: oneshot::Sender<Result<T, Error>>,
    ) {
        run.clock.get_or_init(ThreadClock::start);
        let idle = lock(&self.idle).pop();
        let mut instance = match idle.map_or_else(|| self.create(), Ok) {
            Ok(instance) => instance,
            Err(error) => return drop(done.send(Err(error))),
        };
        instance.stop_when(run.must_stop.clone());
        let result = call(&mut instance);
        if self.instances == Instances::Fresh {
            // The client need not wait for the next one's instance.
            let _ = done.send(result);
            self.replace(instance);
        } else {
            if result.is_ok() {
                lock(&self.idle).push(instance)
            } else {
                self.replace(instance)
            }
            let _ = done.send(result);
        }
    }

    fn create(&self) -> Result<Instance, Error> {
        self.game.instance().inspect(|_| _ = self.created.inc())
    }

    /// If that fails, the next call tries again and reports why.
    fn replace(&self, spent: Instance) {
        // Dropped first, so that the new one gets the same memory.
        drop(spent);
        let new = self.create();
        lock(&self.idle).extend(new.ok());
    }

    /// Takes a call out of the quick lane once it has had its allowance.
    async fn watch(self: Arc<Self>, run: Weak<Run>) -> Option<()> {
        let used = || Some(run.upgrade()?.clock.get().map_or(Duration::ZERO, ThreadClock::elapsed));
        let mut left = self.allowance;
        while !left.is_zero() {
            sleep(left).await;
            left = self.allowance.saturating_sub(used()?);
        }
        let permit = match self.slow.clone().try_acquire_owned() {
            Ok(permit) => permit,
            Err(_) => {
                run.upgrade()?.must_stop.store(true, Relaxed);
                self.stopping.clone().acquire_owned().await.ok()?
            }
        };
        *lock(&run.upgrade()?.permit) = permit;
        Some(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
