//! How many refereed rooms of four a runner holds at full speed.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use model::TIC_RATE;

use crate::parties::Parties;
use crate::server::Server;

/// At full speed the players get a frame of the full size for this share of the tics.
const FULL_SPEED: f64 = 0.99;
const COUNTS: [u32; 20] = [4, 8, 12, 16, 18, 20, 22, 24, 27, 30, 33, 36, 40, 44, 50, 55, 60, 66, 72, 80];
const OPENING: Duration = Duration::from_secs(1);

/// A runner that is being given more and more rooms.
struct Climber<'a> {
    name: &'static str,
    program: &'a Path,
    flags: Vec<&'static str>,
    misses: u32,
    /// The most rooms that were held, and the processor time of a frame then.
    held: Option<(u32, f64)>,
}

/// The runners take turns at each count, until each has missed two in a row.
pub async fn run(edgedoom: &Path, earlier: Option<&Path>, seconds: u32) -> Result<()> {
    let climber = |name, program, more: &[&'static str]| {
        let flags =
            [&["--instances", "reuse", "--max-rooms", "1000", "--max-connections", "16000"], more].concat();
        Climber { name, program, flags, misses: 0, held: None }
    };
    let mut climbers = vec![climber("edgedoom serve", edgedoom, &["--max-rooms-per-address", "1000"])];
    climbers.extend(earlier.map(|program| climber("the earlier release", program, &[])));
    for rooms in COUNTS {
        for climber in climbers.iter_mut().filter(|climber| climber.misses < 2) {
            climber.try_with(rooms, Duration::from_secs(seconds.into())).await?;
        }
    }
    println!("\n| Server | Refereed rooms | Processor time a frame, µs |\n|---|--:|--:|");
    for Climber { name, held, .. } in climbers {
        match held {
            Some((rooms, busy_us)) => println!("| {name} | {rooms} | {busy_us:.0} |"),
            None => println!("| {name} | under {} | |", COUNTS[0]),
        }
    }
    Ok(())
}

impl Climber<'_> {
    async fn try_with(&mut self, rooms: u32, span: Duration) -> Result<()> {
        // A new one for each count, as rooms outlast their players.
        let server = Server::start(self.program, &self.flags)?;
        let parties = Parties::seat(server.port, rooms, true, OPENING).await?;
        let before = server.busy()?;
        let heard = parties.listen(span).await?;
        let busy_us = (server.busy()? - before).as_secs_f64() * 1e6 / heard.delays.len().max(1) as f64;
        let (name, rate, p99_ms) = (self.name, heard.rate, heard.delay_at(0.99));
        eprintln!(
            "{rooms:5} rooms on {name}: {rate:.1} frames, 99th percentile {p99_ms:.1} ms, {busy_us:.0} µs busy"
        );
        self.misses += 1;
        if rate >= FULL_SPEED * f64::from(TIC_RATE) {
            (self.misses, self.held) = (0, Some((rooms, busy_us)));
        }
        Ok(())
    }
}
