//! How each level of a run went.

use std::fmt;

use model::{HappeningKind, Outcome, Phase, TIC_RATE};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Levels {
    rows: Vec<Row>,
    /// The last row's level is still being played.
    #[serde(skip)]
    playing: bool,
}

/// Kills, items and secrets are those of all players together. Like the time, they start again when a
/// lone player does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    pub map: String,
    pub tics: u32,
    pub kills: Share,
    pub items: Share,
    pub secrets: Share,
    pub deaths: usize,
    pub finished: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub count: i32,
    pub total: u32,
}

impl Share {
    pub(super) fn is_all(self) -> bool {
        i64::from(self.count) >= i64::from(self.total)
    }
}

impl Levels {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Takes each outcome in turn. Returns the level that it enters, if any.
    pub(super) fn note<'a>(&mut self, outcome: &'a Outcome) -> Option<&'a str> {
        let map = outcome.map.as_deref().filter(|_| outcome.phase == Phase::Level);
        let entered = map.filter(|&map| !self.playing || self.rows.last().is_none_or(|row| row.map != map));
        self.rows.extend(entered.map(|map| Row { map: map.into(), ..Row::default() }));
        self.playing = map.is_some();
        let row = self.rows.last_mut().filter(|_| self.playing)?;
        let players = || outcome.players.iter().flatten();
        let level = outcome.level;
        row.deaths += deaths(outcome).count();
        row.tics = level.time;
        row.kills = Share { count: players().map(|player| player.kills).sum(), total: level.kills };
        row.items = Share { count: players().map(|player| player.items).sum(), total: level.items };
        row.secrets = Share { count: players().map(|player| player.secrets).sum(), total: level.secrets };
        entered
    }

    pub(super) fn finish(&mut self) -> Option<&Row> {
        let row = self.rows.last_mut()?;
        (row.finished, self.playing) = (true, false);
        Some(row)
    }

    /// Of the finished levels. As speedrunners add up several, each counts in whole seconds.
    pub(super) fn total_time(&self) -> Option<u32> {
        match Vec::from_iter(self.rows.iter().filter(|row| row.finished).map(|row| row.tics))[..] {
            [] => None,
            [only] => Some(only),
            ref several => Some(several.iter().map(|tics| tics - tics % TIC_RATE).sum()),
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

/// The seats of the players who died.
pub(super) fn deaths(outcome: &Outcome) -> impl Iterator<Item = u8> {
    outcome.happenings.iter().filter_map(|it| match it.kind {
        HappeningKind::Death { player, .. } => player,
        _ => None,
    })
}
