//! `make bench-rooms`: how late the runner's beats are when it is full of rooms. docs/rooms.md has the method.

#[path = "load/parties.rs"]
mod parties;
mod room_traffic;
#[allow(dead_code, reason = "shared with the load generator, which uses the rest")]
#[path = "load/server.rs"]
mod server;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, value_parser};
use model::SEATS;

use crate::parties::{Heard, Parties};
use crate::server::Server;

const OPENING: Duration = Duration::from_secs(6);
const LATE_MS: f64 = 10.0;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=1000))]
    rooms: u32,
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// Make the rooms refereed, and count their frames
    #[arg(long)]
    refereed: bool,
    #[arg(long, default_value = "target/release/edgedoom")]
    edgedoom: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Args { rooms, seconds, refereed, edgedoom } = Args::parse();
    println!("room_bytes_per_s: {:.0}", room_traffic::bytes_per_second()?);
    let server = Server::runner(&edgedoom, &["--instances", "reuse", "--max-rooms", &rooms.to_string()])?;
    let parties = Parties::seat(server.port, rooms, refereed, OPENING).await?;
    let span = Duration::from_secs(seconds);
    let counts =
        || ["edgedoom_room_beats_total", "edgedoom_room_late_beats_total"].map(|name| server.metric(name));
    let ([beats_before, late_before], busy_before) = (counts(), server.busy()?);
    let heard = parties.listen(span).await?;
    let ([beats, late], busy) = (counts(), server.busy()? - busy_before);

    let (Heard { delays, rate }, at) = (&heard, |share| heard.delay_at(share));
    let on_time = delays.partition_point(|&delay| delay < LATE_MS) as f64 / delays.len() as f64;
    let sent_on_time = 1.0 - (late? - late_before?) / (beats? - beats_before?);
    let unit = if refereed { "frames of 320 by 200" } else { "tics" };
    println!("{rooms} rooms of {SEATS} players for {seconds} s: {rate:.1} {unit} a second for each");
    println!("late by, in ms: median {:.2}, 99th percentile {:.2}, most {:.2}", at(0.5), at(0.99), at(1.0));
    println!(
        "under {LATE_MS} ms late: {:.2}% as received, {:.2}% as sent",
        100.0 * on_time,
        100.0 * sent_on_time
    );
    println!("the runner: {:.2} cores, {:.0} MiB", busy.div_duration_f64(span), server.memory("RssAnon")?);
    Ok(())
}
