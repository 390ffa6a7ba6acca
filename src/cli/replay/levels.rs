//! How each level of a run went.

use std::fmt;

use model::{HappeningKind, Outcome, Phase, TIC_RATE};
use serde::Serialize;

#[derive(Default)]
pub struct Levels {
    pub rows: Vec<Row>,
    /// The last row's level is still being played.
    playing: bool,
}

/// Kills, items and secrets are those of all players together. Like the time, they start again when a
/// lone player does.
#[derive(Default, Serialize)]
pub struct Row {
    map: String,
    tics: u32,
    kills: Share,
    items: Share,
    secrets: Share,
    deaths: usize,
    finished: bool,
}

#[derive(Default, Serialize)]
struct Share {
    count: i32,
    total: u32,
}

impl Levels {
    /// Takes the outcome of each tic in turn.
    pub fn note(&mut self, outcome: &Outcome) {
        let map = outcome.map.as_deref().filter(|_| outcome.phase == Phase::Level);
        if let Some(map) =
            map.filter(|&map| !self.playing || self.rows.last().is_none_or(|row| row.map != map))
        {
            self.rows.push(Row { map: map.into(), ..Row::default() });
        }
        self.playing = map.is_some();
        let Some(row) = self.rows.last_mut() else { return };
        for happening in &outcome.happenings {
            row.deaths += usize::from(matches!(happening.kind, HappeningKind::Death { player: Some(_), .. }));
            row.finished |= matches!(happening.kind, HappeningKind::LevelEnd { .. });
        }
        if self.playing {
            let players = || outcome.players.iter().flatten();
            let level = outcome.level;
            row.tics = level.time;
            row.kills = Share { count: players().map(|player| player.kills).sum(), total: level.kills };
            row.items = Share { count: players().map(|player| player.items).sum(), total: level.items };
            row.secrets = Share { count: players().map(|player| player.secrets).sum(), total: level.secrets };
        }
    }
}

impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Map        Time      Kills      Items  Secrets  Deaths  Finished")?;
        for row in &self.rows {
            let [kills, items, secrets] = [&row.kills, &row.items, &row.secrets]
                .map(|share| format!("{}/{}", share.count, share.total));
            let (time, finished) = (clock(row.tics), if row.finished { "yes" } else { "no" });
            writeln!(
                f,
                "{:5} {time:>9} {kills:>10} {items:>10} {secrets:>8} {:>7}  {finished}",
                row.map, row.deaths
            )?;
        }
        Ok(())
    }
}

/// Minutes, seconds and hundredths, as speedrunners write them.
pub fn clock(tics: u32) -> String {
    let (seconds, rest) = (tics / TIC_RATE, tics % TIC_RATE);
    format!("{}:{:02}.{:02}", seconds / 60, seconds % 60, (100 * rest + TIC_RATE / 2) / TIC_RATE)
}
