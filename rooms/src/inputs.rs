//! One connection's commands, between their arrival and their tic.
//!
//! Commands are not addressed to tics. Each beat takes the oldest, so a late one is used late and not lost,
//! and the clocks of room and client need not agree. The queue grows to the size of the jitter by itself,
//! and shrinks by merging commands once part of it has gone unneeded for a while.

use std::collections::VecDeque;

use model::Cmd;

/// Beats for which a late seat goes on as it was, before it stands still.
const REPEATS: u32 = 8;
/// Beats over which the queue's slack is watched.
const WATCH: u32 = 70;
/// Commands that may wait without being counted as slack.
const RESERVE: usize = 1;
/// A gap of this many beats is an outage and not jitter: what piled up in it is stale.
const OUTAGE: u32 = 16;
const FIRE_AND_USE: u8 = 3;

#[derive(Debug, Default)]
pub(crate) struct Inputs {
    queue: VecDeque<Cmd>,
    received: u16,
    last: Cmd,
    /// Beats in a row that found the queue empty.
    starved: u32,
    watched: u32,
    /// The fewest commands left over after a beat of this watch.
    slack: Option<usize>,
    /// Commands still to merge, one on each beat.
    surplus: usize,
    /// Whether strict lockstep waits for this seat: not before its first command, nor after a timeout.
    awaited: bool,
}

impl Inputs {
    /// The number that the next command must have.
    pub fn expected(&self) -> u16 {
        self.received
    }

    /// Commands that have been used or dropped.
    pub fn acknowledged(&self) -> u16 {
        self.received.wrapping_sub(self.queue.len() as u16)
    }

    pub fn push(&mut self, cmds: &[Cmd], capacity: usize) {
        self.received = self.received.wrapping_add(cmds.len() as u16);
        self.queue.extend(cmds);
        self.shorten_to(capacity);
        self.awaited = true;
    }

    /// Drops what waits, as when the seat is lost.
    pub fn clear(&mut self) {
        *self = Self { received: self.received, ..Self::default() };
    }

    pub fn holds_up_lockstep(&self) -> bool {
        self.awaited && self.queue.is_empty()
    }

    /// The command of this beat.
    pub fn next(&mut self) -> Cmd {
        if self.starved >= OUTAGE {
            self.shorten_to(1 + RESERVE);
        } else if self.surplus > 0 {
            self.surplus -= 1;
            self.shorten_to(self.queue.len().saturating_sub(1).max(1));
        }
        let cmd = match self.queue.pop_front() {
            Some(cmd) => {
                (self.last, self.starved) = (cmd, 0);
                cmd
            }
            None => self.stand_in(),
        };
        self.watch();
        cmd
    }

    /// It never turns: the late command will, and the player's aim must end up where they put it.
    fn stand_in(&mut self) -> Cmd {
        self.starved = self.starved.saturating_add(1);
        self.awaited = false;
        if self.starved > REPEATS {
            return Cmd::default();
        }
        Cmd { turn: 0, buttons: self.last.buttons & FIRE_AND_USE, ..self.last }
    }

    fn watch(&mut self) {
        let slack = self.slack.unwrap_or(usize::MAX).min(self.queue.len());
        self.slack = Some(slack);
        self.watched += 1;
        if self.watched == WATCH {
            (self.surplus, self.watched, self.slack) = (slack.saturating_sub(RESERVE), 0, None);
        }
    }

    /// Merges the oldest commands. A tic of movement is lost, but no turn, press or choice of weapon.
    fn shorten_to(&mut self, length: usize) {
        while self.queue.len() > length
            && let (Some(old), Some(new)) = (self.queue.pop_front(), self.queue.front_mut())
        {
            new.turn = new.turn.wrapping_add(old.turn);
            new.buttons |= if new.buttons > FIRE_AND_USE { old.buttons & FIRE_AND_USE } else { old.buttons };
        }
    }
}
