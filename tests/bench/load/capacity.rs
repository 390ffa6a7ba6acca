//! How many players a server holds with 99 of 100 requests answered in time.
//!
//! A request's time runs from when it was due, so it includes 1 to 2 ms of the generator's own timer. One that is
//! refused or lost counts as infinitely late.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use model::TIC_RATE;

use crate::players::play;
use crate::server::Server;
use crate::workload::{self, Workload};

pub const TARGET_MS: f64 = 10.0;
const COUNTS: [u32; 18] = [5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 140, 160, 200, 250, 300, 400, 500];

pub struct Curve {
    pub name: &'static str,
    pub points: Vec<Point>,
}

impl Curve {
    /// The most players that met the target.
    fn capacity(&self) -> Option<&Point> {
        self.points.iter().rfind(|point| point.p99_ms < TARGET_MS)
    }
}

pub struct Point {
    pub players: u32,
    pub p99_ms: f64,
    median_ms: f64,
    busy_us: f64,
    reply_bytes: usize,
}

pub async fn run(edgedoom: &Path, wasmtime: &Path, seconds: u64, plot: &Path) -> Result<()> {
    let workload: Workload = workload::demos(workload::USUAL_IWAD, 1)?.into();
    let packed = tempfile::tempdir()?;
    let mut pack = Command::new(edgedoom);
    pack.args(["pack", "--host", "wasi-http", "--out"]).arg(packed.path()).stdout(Stdio::null());
    ensure!(pack.status()?.success(), "{pack:?} failed");
    let component = packed.path().join("edgedoom.wasm").display().to_string();

    let mut curves = Vec::new();
    for (name, program, args) in [
        ("edgedoom serve, reused", edgedoom, &["--instances", "reuse"][..]),
        ("edgedoom serve, fresh", edgedoom, &["--instances", "fresh"]),
        ("wasmtime serve, reused", wasmtime, &["--max-instance-reuse-count", "1000000", &component]),
        ("wasmtime serve, fresh", wasmtime, &[&component]),
    ] {
        eprintln!("{name}");
        let start = if program == edgedoom { Server::runner } else { Server::start };
        curves.push(Curve { name, points: climb(&start(program, args)?, &workload, seconds).await? });
    }

    println!(
        "| Server | Players | Median, ms | 99th percentile, ms | Processor time a request, µs | Reply, bytes |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for curve @ Curve { name, .. } in &curves {
        match curve.capacity() {
            Some(Point { players, median_ms, p99_ms, busy_us, reply_bytes }) => {
                println!(
                    "| {name} | {players} | {median_ms:.1} | {p99_ms:.1} | {busy_us:.0} | {reply_bytes} |"
                );
            }
            None => println!("| {name} | under {} | | | | |", COUNTS[0]),
        }
    }
    println!("\n| A million players on | Cores | Replies, Tbit/s |\n|---|--:|--:|");
    let cores = std::thread::available_parallelism()?.get() as f64;
    for (curve, point) in curves.iter().filter_map(|curve| Some((curve, curve.capacity()?))) {
        let terabits = f64::from(TIC_RATE) * point.reply_bytes as f64 * 8.0 / 1e6;
        println!("| {} | {:.0} | {terabits:.1} |", curve.name, 1e6 / f64::from(point.players) * cores);
    }
    crate::plot::draw(&curves, plot)?;
    eprintln!("wrote {}", plot.display());
    Ok(())
}

/// Adds players until two counts in a row miss the target.
async fn climb(server: &Server, workload: &Workload, seconds: u64) -> Result<Vec<Point>> {
    // The first requests also map the game's pages in.
    play(server.port, workload, 20, 1, 0).await?;
    let mut points: Vec<Point> = Vec::new();
    for players in COUNTS {
        let before = server.busy()?;
        let tally = play(server.port, workload, players, seconds, players.into()).await?;
        let served = tally.served.len().max(1);
        let busy_us = (server.busy()? - before).as_secs_f64() * 1e6 / served as f64;
        let (median_ms, p99_ms) = (tally.latency(50), tally.latency(99));
        eprintln!(
            "{players:5} players: median {median_ms:.1} ms, 99th percentile {p99_ms:.1} ms, {busy_us:.0} µs busy"
        );
        points.push(Point { players, p99_ms, median_ms, busy_us, reply_bytes: tally.reply_bytes / served });
        if points.last_chunk::<2>().is_some_and(|last| last.iter().all(|point| point.p99_ms >= TARGET_MS)) {
            break;
        }
    }
    Ok(points)
}
