//! The metronome: commands in, tics out.

use std::time::Duration;

use model::{Cmd, TIC_RATE};

use super::{ConnectionId, Output, Room};
use crate::protocol::{Beat, RoomMessage};
use crate::{CHECKPOINT_TICS, MAX_COMMANDS, Time};

/// Beats missed by a busy host, or held up by lockstep, are made up for this far back.
const CATCH_UP: Duration = Duration::from_secs(1);
/// Commands of one seat that may wait when the room waits for nobody.
const QUEUE: usize = 16;
/// The game slows down to its host's pace once the checkpoint is a minute behind.
const MAX_UNCHECKED_TICS: u32 = 60 * TIC_RATE;

#[derive(Debug)]
pub(super) struct Metronome {
    /// Beats are counted from here, so that rounding never adds up.
    origin: Time,
    beats: u32,
    /// Since when strict lockstep has held up the beat that is due.
    waiting_since: Option<Time>,
}

impl Metronome {
    fn new(now: Time) -> Self {
        Self { origin: now, beats: 1, waiting_since: None }
    }

    fn due(&self) -> Time {
        self.origin + Duration::from_secs(self.beats.into()) / TIC_RATE
    }
}

impl Room {
    /// When the next tic is due, or `None` while the room stands still.
    pub fn next_beat(&self) -> Option<Time> {
        let metronome = self.metronome.as_ref()?;
        Some(metronome.waiting_since.map_or(metronome.due(), |since| since + self.patience()))
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(self.kept.rules.lockstep_ms.into())
    }

    pub(super) fn accept_input(
        &mut self,
        now: Time,
        from: ConnectionId,
        member: usize,
        first: u16,
        cmds: &[Cmd],
    ) -> Result<(), String> {
        let capacity = if self.patience().is_zero() { QUEUE } else { MAX_COMMANDS };
        let seated = self.kept.members[member].seat.is_some();
        let inputs = &mut self.connection(from).inputs;
        if first != inputs.expected() {
            return Err(format!("command {first} came where {} was due", inputs.expected()));
        }
        inputs.push(cmds, capacity);
        // Not an error: they may have been on their way when the seat was freed.
        if !seated {
            inputs.clear();
        } else if cmds.iter().any(|&cmd| cmd != Cmd::default()) {
            self.kept.members[member].seen = now;
        }
        Ok(())
    }

    /// Starts or stops the metronome, and runs every beat that is due.
    pub(super) fn keep_time(&mut self, now: Time, playing: bool) {
        let Some(mut metronome) = self.metronome.take().filter(|_| playing) else {
            self.metronome = playing.then_some(Metronome::new(now));
            return self.send_tics();
        };
        if now > metronome.due() + CATCH_UP {
            (metronome.origin, metronome.beats) = (now - CATCH_UP, 0);
        }
        while now >= metronome.due() {
            if self.tic() - self.kept.history.checkpoint_tic >= MAX_UNCHECKED_TICS {
                metronome = Metronome::new(now);
                break;
            }
            let late = self.connections.values().any(|connection| connection.inputs.holds_up_lockstep());
            if late && now < *metronome.waiting_since.get_or_insert(now) + self.patience() {
                break;
            }
            (metronome.beats, metronome.waiting_since) = (metronome.beats + 1, None);
            self.beat();
        }
        self.metronome = Some(metronome);
    }

    fn beat(&mut self) {
        let mut beat = Beat::default();
        for member in &self.kept.members {
            let Some(seat) = member.seat else { continue };
            let connection = member.connection.and_then(|id| self.connections.get_mut(&id));
            beat.cmds[usize::from(seat)] = Some(connection.map_or_else(Cmd::default, |c| c.inputs.next()));
        }
        let before = self.kept.history.seats();
        let staying = before & beat.seats() & !std::mem::take(&mut self.newly_seated);
        (beat.join, beat.leave) = (beat.seats() & !staying, before & !staying);
        self.kept.history.push(beat);
        // Before a checkpoint too, which drops the tics that lead up to it.
        let ends_a_batch = |every| self.tic().is_multiple_of(every);
        if ends_a_batch(self.kept.rules.tics_per_message.into()) || ends_a_batch(CHECKPOINT_TICS) {
            self.send_tics();
        }
    }

    fn send_tics(&mut self) {
        for id in self.connections_where(|connection| connection.member.is_some()) {
            self.send_tics_to(id);
        }
    }

    fn send_tics_to(&mut self, id: ConnectionId) {
        if self.kept.rules.refereed {
            return;
        }
        let tic = self.tic();
        let connection = self.connection(id);
        let (first, ack) = (std::mem::replace(&mut connection.sent, tic), connection.inputs.acknowledged());
        if first != tic {
            let frame = RoomMessage::encode_tics(first, ack, self.kept.history.since(first));
            self.outputs.push_back(Output::Send(id, frame));
        }
    }

    /// Brings a connection up to date from nothing. Neither a state nor a tic ever leaves a refereed room.
    pub(super) fn send_checkpoint(&mut self, to: ConnectionId) {
        if self.kept.rules.refereed {
            return;
        }
        let history = &self.kept.history;
        let (tic, state, now) = (history.checkpoint_tic, history.checkpoint.state.clone(), history.tic());
        self.send(to, RoomMessage::Checkpoint { tic, state });
        let connection = self.connection(to);
        connection.sent = tic;
        connection.checks.start_over(now);
        self.send_tics_to(to);
    }
}
