//! Signs that a demo is played on other game data than it was recorded on. A demo holds only moves, so
//! nothing can prove it.

use std::f64::consts::TAU;

use model::{Outcome, Phase, SEATS, Tic};

/// What a unit of a command's move adds to the speed, and the share of the speed that a tic leaves.
const THRUST: f64 = 1.0 / 32.0;
const FRICTION: f64 = 0.90625;
/// A second whose moves would carry a player this many map units is one of running.
const RUNNING: f64 = 100.0;
/// A runner who covers less than this share of that way has met something.
const BLOCKED: f64 = 0.5;
/// So many seconds of a sign are no accident, if for walls they are also this share of all running.
const LEAST_SECONDS: u32 = 5;
const BLOCKED_SHARE: f64 = 0.35;
/// A hand on a mouse turns at many speeds, and from 70 to 90% of its changes of speed are by one or two steps of
/// a vanilla demo's turn. A program that plays at random runs into walls on any map, so it gives no sign.
const LEAST_SPEEDS: u32 = 6;
const SMOOTH_SHARE: f64 = 0.6;

/// Counts seconds in one level.
#[derive(Default)]
pub(super) struct Fit {
    /// What each player's would be on an open floor.
    speeds: [[f64; 2]; SEATS],
    running: u32,
    blocked: u32,
    /// Of running as a corpse.
    dead: u32,
    /// Each player's last turn, a bit for each speed of turning that was met, and counts of the changes.
    turns: [i16; SEATS],
    turning_speeds: u64,
    changes: u32,
    smooth_changes: u32,
}

impl Fit {
    /// Takes a second of play.
    pub(super) fn note(&mut self, before: &Outcome, tics: &[Tic], after: &Outcome) {
        if before.phase != Phase::Level || after.level.time != before.level.time + tics.len() as u32 {
            return;
        }
        for (seat, speed) in self.speeds.iter_mut().enumerate() {
            let (Some(was), Some(is)) = (&before.players[seat], &after.players[seat]) else { continue };
            let (mut angle, mut way) = (f64::from(was.angle) / 2f64.powi(32) * TAU, [0.0; 2]);
            for cmd in tics.iter().filter_map(|tic| tic.cmds[seat]) {
                let turn = cmd.turn / 256;
                let change = turn.abs_diff(std::mem::replace(&mut self.turns[seat], turn));
                self.turning_speeds |= 1 << turn.unsigned_abs().min(63);
                self.changes += u32::from(change > 0);
                self.smooth_changes += u32::from(matches!(change, 1 | 2));
                angle += f64::from(cmd.turn) / 65536.0 * TAU;
                let ((sin, cos), [forward, side]) = (angle.sin_cos(), [cmd.forward, cmd.side].map(f64::from));
                for (axis, push) in
                    [forward * cos + side * sin, forward * sin - side * cos].iter().enumerate()
                {
                    speed[axis] = speed[axis] * FRICTION + push * THRUST;
                    way[axis] += speed[axis];
                }
            }
            let wanted = way[0].hypot(way[1]);
            let covered = f64::from(is.x.abs_diff(was.x)).hypot(is.y.abs_diff(was.y).into()) / 65536.0;
            if wanted >= RUNNING && was.dead && is.dead {
                self.dead += 1;
            } else if wanted >= RUNNING {
                self.running += 1;
                self.blocked += u32::from(covered < BLOCKED * wanted);
            }
        }
    }

    pub(super) fn sign(&self) -> Option<String> {
        let Self { running, blocked, dead, .. } = *self;
        let is_by_hand = self.turning_speeds.count_ones() >= LEAST_SPEEDS
            && f64::from(self.smooth_changes) >= SMOOTH_SHARE * f64::from(self.changes);
        if !is_by_hand {
            None
        } else if blocked >= LEAST_SECONDS && f64::from(blocked) >= BLOCKED_SHARE * f64::from(running) {
            Some(format!("the player runs into walls in {blocked} of {running} seconds of running"))
        } else {
            (dead >= LEAST_SECONDS).then(|| format!("the player is steered for {dead} seconds while dead"))
        }
    }
}
