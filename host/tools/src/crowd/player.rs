//! One player: when it sends, and what it makes of the answers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use model::TIC_RATE;
use tokio::time::{Instant, sleep_until};

use super::answer::{Failure, PATIENCE, patiently};
use super::link::Link;
use super::script::{Script, Span};
use super::tally::Tally;

pub const TIC: Duration = Duration::from_nanos(1_000_000_000 / TIC_RATE as u64);
/// At full speed a player gets a new frame for this many steps in 100, and waits no longer for any than the page
/// would before it stopped the game.
const FULL_SPEED_PERCENT: u32 = 95;
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub struct Player {
    pub link: Link,
    pub lanes: usize,
    pub script: Arc<dyn Script>,
    /// The place of its first step in the script.
    pub offset: usize,
    /// When that step is due.
    pub start: Instant,
    pub steps: u32,
    pub tally: Arc<Mutex<Tally>>,
}

impl Player {
    pub async fn play(self) {
        let (mut flying, mut progress) = (FuturesUnordered::new(), Progress::default());
        let (mut made, mut sent) = (0, 0);
        loop {
            let due = self.start + TIC * made;
            tokio::select! {
                biased;
                Some(served) = flying.next() => if let Some(step) = served {
                    progress.take(step, self.start.elapsed(), &mut self.tally());
                },
                () = sleep_until(due), if made < self.steps => {
                    self.tally().lag.add(due.elapsed());
                    made += 1;
                }
                else => break,
            }
            if sent < made && flying.len() < self.lanes {
                sent = made;
                flying.push(self.send(made - 1, made - progress.answered));
            }
        }
        progress.end(self.steps, self.start.elapsed(), &mut self.tally());
    }

    /// Gives the step back if it was served.
    async fn send(&self, step: u32, unanswered: u32) -> Option<u32> {
        let span = Span {
            last: (self.offset + step as usize) % self.script.steps(),
            unanswered: unanswered as usize,
        };
        let request = self.script.request(span);
        let (bytes_up, sent) = (request.len() as u64, Instant::now());
        let outcome = patiently(self.link.step(request)).await;
        let round_trip = sent.elapsed();
        let is_served =
            outcome.as_ref().is_ok_and(|answer| self.script.accept(span, answer.status, &answer.body));
        let mut tally = self.tally();
        tally.requests += 1;
        match outcome {
            Ok(answer) if is_served => {
                tally.round_trip.add(round_trip);
                answer.function_time.inspect(|&time| tally.add_function_time(step, time));
                tally.bytes_up += bytes_up;
                tally.bytes_down += answer.body.len() as u64;
            }
            Ok(answer) => {
                if answer.is_put_off {
                    tally.put_off.add(round_trip);
                }
                tally.add_error(step, Failure::refusal(answer.status, &answer.body));
            }
            Err(failure) => tally.add_error(step, failure),
        }
        is_served.then_some(step)
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a player has been shown. Times run from when its first step was due.
#[derive(Default)]
struct Progress {
    /// The steps that the newest reply takes in.
    answered: u32,
    frames: u32,
    longest_wait: Duration,
}

impl Progress {
    /// A reply has come that takes in all steps up to `last`. One that was overtaken shows nothing.
    fn take(&mut self, last: u32, now: Duration, tally: &mut Tally) {
        if last < self.answered {
            return;
        }
        for step in self.answered..=last {
            let wait = now.saturating_sub(TIC * step);
            self.longest_wait = self.longest_wait.max(wait);
            tally.add_latency(step, wait);
        }
        (self.answered, self.frames) = (last + 1, self.frames + 1);
        tally.second_of(last).frames += 1;
    }

    /// A step that failed at once must not pass for a quick one.
    fn end(self, steps: u32, now: Duration, tally: &mut Tally) {
        for step in self.answered..steps {
            tally.add_latency(step, now.saturating_sub(TIC * step).max(PATIENCE));
            tally.unanswered += 1;
        }
        let is_held = self.answered == steps
            && self.frames * 100 >= steps * FULL_SPEED_PERCENT
            && self.longest_wait <= LONGEST_WAIT;
        tally.held += u32::from(is_held);
    }
}

#[cfg(test)]
mod tests {
    use super::super::target::Protocol;
    use super::*;

    const STEPS: u32 = 100 * TIC_RATE;

    /// Replies come in this order, each so many milliseconds after its step was due.
    fn tally_of(replies: impl Iterator<Item = (u32, u64)>) -> Tally {
        let (mut progress, mut tally) = (Progress::default(), Tally::new(Protocol::Http1, STEPS / TIC_RATE));
        replies
            .for_each(|(step, ms)| progress.take(step, TIC * step + Duration::from_millis(ms), &mut tally));
        progress.end(STEPS, TIC * STEPS, &mut tally);
        assert_eq!(tally.latency.count(), u64::from(STEPS));
        tally
    }

    #[test]
    fn a_distant_server_holds_full_speed_and_one_that_skips_frames_does_not() {
        let distant = tally_of((0..STEPS).map(|step| (step, 300)));
        assert_eq!((distant.held, distant.latency.percentiles().unwrap().p99.round()), (1, 300.0));
        let skipping =
            |one_in| tally_of((0..STEPS).filter(move |step| step % one_in != 1).map(|step| (step, 2))).held;
        assert_eq!([skipping(20), skipping(19)], [1, 0]);
    }

    #[test]
    fn a_stall_counts_against_every_step_that_was_due_in_it() {
        // For two seconds nothing could be sent, and every request that was sent took 2 ms.
        let tally = tally_of((0..STEPS).filter(|step| !(70..140).contains(step)).map(|step| (step, 2)));
        let times = tally.latency.percentiles().unwrap();
        assert_eq!([times.p90, times.p99 / 1000.0, times.max / 1000.0].map(f64::round), [2.0, 1.0, 2.0]);
        assert_eq!(Vec::from_iter(tally.seconds[1..5].iter().map(|second| second.frames)), [35, 0, 0, 35]);
        assert_eq!(tally.held, 0);
    }

    #[test]
    fn an_overtaken_reply_is_no_frame_and_a_lost_end_is_no_quick_one() {
        let tally = tally_of([(1, 2), (0, 40)].into_iter().chain((2..STEPS - 3).map(|step| (step, 2))));
        assert_eq!((tally.seconds[0].frames, tally.unanswered, tally.held), (34, 3, 0));
        assert!(tally.latency.percentiles().unwrap().max >= 8000.0);
    }
}
