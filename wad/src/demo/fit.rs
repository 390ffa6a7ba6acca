//! Signs that a demo is played on other game data than it was recorded on. A demo holds only moves, so
//! nothing can prove it.

use std::f64::consts::TAU;

use model::{Outcome, Phase, SEATS, Tic};

use crate::{directory, lump_name};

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
const MOST_NAMES: usize = 8;
const MOST_LETTERS: usize = 64;

/// Counts seconds in one level.
#[derive(Default)]
pub(super) struct Fit {
    /// What each player's would be on an open floor.
    speeds: [[f64; 2]; SEATS],
    running: u32,
    blocked: u32,
    /// Of running as a corpse.
    dead: u32,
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
        if blocked >= LEAST_SECONDS && f64::from(blocked) >= BLOCKED_SHARE * f64::from(running) {
            Some(format!("the player runs into walls in {blocked} of {running} seconds of running"))
        } else {
            (dead >= LEAST_SECONDS).then(|| format!("the player is steered for {dead} seconds while dead"))
        }
    }
}

/// The files that a demo says it was recorded with. PrBoom+ and dsda-doom note them after its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    iwad: Option<String>,
    mods: Vec<String>,
}

impl Origin {
    pub fn of(demo: &[u8]) -> Self {
        let footer = demo.windows(5).rposition(|bytes| bytes == b"\x80PWAD").map(|end| &demo[end + 1..]);
        let lumps = footer.and_then(|footer| directory::read(footer).ok()).unwrap_or_default();
        let line = lumps.iter().find(|lump| lump.name == lump_name("CMDLINE"));
        let line = String::from_utf8_lossy(line.map_or(&[], |lump| lump.data));
        let (mut origin, mut flag) = (Self::default(), "");
        // Flags lie between the quoted names.
        for (part, is_name) in line.split('"').zip([false, true].into_iter().cycle()) {
            let name = || part.chars().filter(|letter| !letter.is_control()).take(MOST_LETTERS).collect();
            match flag {
                _ if !is_name => flag = part.split_whitespace().last().unwrap_or(flag),
                "-iwad" => origin.iwad = Some(name()),
                "-file" | "-deh" if origin.mods.len() < MOST_NAMES => origin.mods.push(name()),
                _ => {}
            }
        }
        origin
    }

    /// Such as `it was recorded with doom2.wad, maps.wad`.
    pub fn describe(&self) -> Option<String> {
        let names = Vec::from_iter(self.iwad.iter().chain(&self.mods).map(String::as_str));
        (!names.is_empty()).then(|| format!("it was recorded with {}", names.join(", ")))
    }

    /// People rename files, so only their presence counts, and whether the maps are Freedoom's or id's.
    pub(super) fn is_other_than(&self, title: &str) -> bool {
        let is_free = |name: &str| name.to_lowercase().starts_with("freed");
        let other_iwad = self.iwad.as_ref().is_some_and(|iwad| is_free(iwad) != is_free(title));
        !title.contains(" with ") && (other_iwad || !self.mods.is_empty())
    }
}
