//! Runs calls of the function on threads of their own, so that a light one never waits for a heavy one.
//!
//! Nothing in a request says how long it will take. So each starts in the quick lane, and one that is still running
//! after a little processor time gives up its place there for one in the slow lane. If that lane is full, the call is
//! stopped, and runs again when its turn comes: the function is pure, so only that little time is lost.
//!
//! A thread keeps its place while calls wait in its lane, and takes the next by itself. If it had to be handed each
//! one, its core would stand idle until the thread that serves the sockets was scheduled. Running a step on that
//! thread itself would save about 4%, but a heavy frame would then hold up its other clients.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use runtime::{Error, Instance, ThreadClock};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::instances::Supply;

/// For each place in a lane, the calls that may be on their way to stopping. One tic or one frame cannot be cut short.
const STOPPING: usize = 2;
/// The most instances that live at once for each place.
pub const INSTANCES_A_PLACE: usize = 2 + STOPPING;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Quick,
    Slow,
}

/// What became of a call.
pub enum Turn<T> {
    Taken(Result<T, Error>),
    /// It must run again, in the slow lane.
    Stopped,
    /// Its patience ran out before it began.
    Missed,
}

pub struct Lanes {
    supply: Supply,
    /// In each lane.
    places: usize,
    /// The processor time that a call may have in the quick lane.
    allowance: Duration,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    tickets: u64,
    /// For each lane, by ticket.
    waiting: [BTreeMap<u64, Queued>; 2],
    /// By the ticket of each one's first call.
    threads: BTreeMap<u64, Thread>,
    /// How many of them are in each lane.
    taken: [usize; 2],
}

struct Queued {
    call: Call,
    /// What the caller holds only while it waits.
    _held: Box<dyn Send>,
}

struct Call {
    run: Box<dyn FnOnce(&Supply) + Send>,
    must_stop: Arc<AtomicBool>,
}

struct Thread {
    /// `None` on its way to stopping.
    lane: Option<Lane>,
    /// Its call's clock, and the flag that stops it.
    running: Option<(ThreadClock, Arc<AtomicBool>)>,
}

/// Takes its call out of the queue when the caller has gone.
struct Ticket<'a>(&'a Lanes, Lane, u64);

impl Lanes {
    pub fn new(supply: Supply, places: usize, allowance: Duration) -> Arc<Self> {
        Arc::new(Self { supply, places, allowance, board: Mutex::default() })
    }

    /// Runs `call` in its turn. `while_waiting` is dropped when it leaves the queue.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        lane: Lane,
        patience: Duration,
        while_waiting: impl Send + 'static,
        call: impl FnOnce(&mut Instance) -> Result<T, Error> + Send + 'static,
    ) -> Turn<T> {
        let ((done, mut result), must_stop) = (oneshot::channel(), Arc::<AtomicBool>::default());
        let flag = must_stop.clone();
        let run = Box::new(move |supply: &Supply| supply.lend(flag, call, |result| drop(done.send(result))));
        let ticket = self.queue(lane, Call { run, must_stop: must_stop.clone() }, Box::new(while_waiting));
        let result = match timeout(patience, &mut result).await {
            Ok(result) => result,
            Err(_) if ticket.withdraw() => return Turn::Missed,
            Err(_) => result.await,
        };
        match result {
            Ok(Err(Error::Deadline(_))) if must_stop.load(Relaxed) => Turn::Stopped,
            Ok(result) => Turn::Taken(result),
            Err(_) => Turn::Taken(Err(Error::Host(anyhow::anyhow!("the call's thread failed")))),
        }
    }

    fn queue(self: &Arc<Self>, lane: Lane, call: Call, while_waiting: Box<dyn Send>) -> Ticket<'_> {
        let mut board = self.board();
        board.tickets += 1;
        let number = board.tickets;
        board.waiting[lane as usize].insert(number, Queued { call, _held: while_waiting });
        self.fill(board, lane);
        Ticket(self, lane, number)
    }

    /// Starts a thread, if the lane has a free place and a call for it.
    fn fill(self: &Arc<Self>, mut board: MutexGuard<Board>, lane: Lane) {
        if board.taken[lane as usize] == self.places {
            return;
        }
        let Some((number, Queued { call, .. })) = board.waiting[lane as usize].pop_first() else { return };
        board.taken[lane as usize] += 1;
        board.threads.insert(number, Thread { lane: Some(lane), running: None });
        drop(board);
        let lanes = self.clone();
        tokio::task::spawn_blocking(move || lanes.work(number, call));
        if lane == Lane::Quick {
            tokio::spawn(self.clone().watch(number));
        }
    }

    fn work(&self, thread: u64, first: Call) {
        let mut first = Some(first);
        loop {
            let clock = ThreadClock::start();
            let Some(call) = self.board().begin(thread, first.take(), clock) else { return };
            // Whoever waits for it learns of a panic by getting no result.
            let _ = catch_unwind(AssertUnwindSafe(|| (call.run)(&self.supply)));
        }
    }

    /// Takes a thread out of the quick lane once one of its calls has had the allowance.
    async fn watch(self: Arc<Self>, number: u64) -> Option<()> {
        let mut left = self.allowance;
        loop {
            sleep(left).await;
            let mut board = self.board();
            let [quick, slow] = board.taken;
            let has_room_to_stop = board.threads.len() - quick - slow < STOPPING * self.places;
            let thread = board.threads.get_mut(&number)?;
            let Some((clock, must_stop)) = &thread.running else { continue };
            left = self.allowance.saturating_sub(clock.elapsed());
            if !left.is_zero() {
                continue;
            }
            let lane = (slow < self.places).then_some(Lane::Slow);
            must_stop.fetch_or(lane.is_none(), Relaxed);
            if lane.is_some() || has_room_to_stop {
                thread.lane = lane;
                board.taken = [quick - 1, slow + usize::from(lane.is_some())];
                self.fill(board, Lane::Quick);
                return Some(());
            }
            left = self.allowance;
        }
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Board {
    /// Gives a thread its `first` call, or the next in its lane. With neither, it leaves its place.
    fn begin(&mut self, number: u64, first: Option<Call>, clock: ThreadClock) -> Option<Call> {
        let thread = self.threads.get_mut(&number)?;
        let call = first.or_else(|| Some(self.waiting[thread.lane? as usize].pop_first()?.1.call));
        match &call {
            Some(call) => thread.running = Some((clock, call.must_stop.clone())),
            None => self.taken[self.threads.remove(&number)?.lane? as usize] -= 1,
        }
        call
    }
}

impl Ticket<'_> {
    /// False if the call has begun.
    fn withdraw(&self) -> bool {
        let Self(lanes, lane, number) = self;
        lanes.board().waiting[*lane as usize].remove(number).is_some()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.withdraw();
    }
}

#[cfg(test)]
mod tests;
