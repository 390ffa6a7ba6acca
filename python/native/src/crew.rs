//! Threads that share out a batch.
//!
//! A batch takes a few hundred microseconds, and waking a thread takes tens. So the caller works too, and the others
//! stay awake for a moment after each batch. Each thread starts on the same jobs every time, whose memory is in its
//! core's cache, and then takes what is left of the others'. It goes through its own forwards and backwards in turn: when
//! they do not all fit in the cache, the same order would find none of them there. A pool of rayon's would wait for ever in a child that
//! Python has forked.

#![allow(unsafe_code)]

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// How long a thread waits for the next batch before it sleeps.
const WAKEFUL: Duration = Duration::from_micros(200);

type Work<'a> = &'a (dyn Fn(usize) + Sync);

pub struct Crew {
    board: Arc<Board>,
    helpers: Vec<Thread>,
}

struct Board {
    threads: usize,
    /// The number of the batch.
    round: AtomicUsize,
    /// Points to a [`Work`], for as long as `unfinished` is above 0.
    work: AtomicPtr<()>,
    /// Of this batch. A late thread may see another batch's, and then only looks in another order.
    jobs: AtomicUsize,
    is_backwards: AtomicBool,
    /// For each job, whether it is still to be claimed.
    is_open: Vec<AtomicBool>,
    unfinished: AtomicUsize,
    has_panicked: AtomicBool,
    is_dismissed: AtomicBool,
}

impl Crew {
    /// `threads` includes the caller's.
    pub fn new(threads: usize, most_jobs: usize) -> std::io::Result<Self> {
        let board = Board {
            threads,
            round: 0.into(),
            work: AtomicPtr::default(),
            jobs: 0.into(),
            is_backwards: false.into(),
            is_open: (0..most_jobs).map(|_| false.into()).collect(),
            unfinished: 0.into(),
            has_panicked: false.into(),
            is_dismissed: false.into(),
        };
        let mut crew = Self { board: Arc::new(board), helpers: Vec::new() };
        for place in 1..threads {
            let board = crew.board.clone();
            let helper = thread::Builder::new().name("edgedoom".into()).spawn(move || board.attend(place))?;
            crew.helpers.push(helper.thread().clone());
        }
        Ok(crew)
    }

    /// Calls `work` once with each job's number. It waits for no thread that has not claimed a job, so it also ends
    /// in a forked process, which has none of them.
    pub fn run(&mut self, jobs: usize, work: Work) {
        let board = &self.board;
        if jobs == board.is_open.len() {
            board.is_backwards.fetch_not(Relaxed);
        }
        if jobs == 1 || self.helpers.is_empty() {
            return board.in_turn(0..jobs).for_each(work);
        }
        board.jobs.store(jobs, Relaxed);
        board.work.store((&raw const work).cast_mut().cast(), Relaxed);
        board.unfinished.store(jobs, Relaxed);
        board.is_open[..jobs].iter().for_each(|job| job.store(true, Release));
        board.round.fetch_add(1, Release);
        self.helpers.iter().for_each(Thread::unpark);
        board.take_jobs(0);
        while board.unfinished.load(Acquire) > 0 {
            thread::yield_now();
        }
        assert!(!board.has_panicked.swap(false, Relaxed), "a job panicked");
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.is_dismissed.store(true, Relaxed);
        self.helpers.iter().for_each(Thread::unpark);
    }
}

impl Board {
    fn attend(&self, place: usize) {
        let (mut seen, mut idle_since) = (0, Instant::now());
        while !self.is_dismissed.load(Relaxed) {
            let round = self.round.load(Acquire);
            if round != seen {
                self.take_jobs(place);
                (seen, idle_since) = (round, Instant::now());
            } else if idle_since.elapsed() < WAKEFUL {
                thread::yield_now();
            } else {
                thread::park();
            }
        }
    }

    fn in_turn(&self, jobs: Range<usize>) -> impl Iterator<Item = usize> {
        let (Range { start, end }, is_backwards) = (jobs.clone(), self.is_backwards.load(Relaxed));
        jobs.map(move |job| if is_backwards { start + end - 1 - job } else { job })
    }

    fn take_jobs(&self, place: usize) {
        let jobs = self.jobs.load(Relaxed);
        let [first, end] = [place, place + 1].map(|place| place * jobs / self.threads);
        for job in self.in_turn(first..end).chain((0..first).rev()).chain((end..jobs).rev()) {
            if self.is_open[job].load(Relaxed) && self.is_open[job].swap(false, Acquire) {
                // SAFETY: `run` stored it before it opened this job, and does not return until the job is finished.
                let work = unsafe { *self.work.load(Relaxed).cast::<Work>() };
                if catch_unwind(AssertUnwindSafe(|| work(job))).is_err() {
                    self.has_panicked.store(true, Relaxed);
                }
                self.unfinished.fetch_sub(1, AcqRel);
            }
        }
    }
}
