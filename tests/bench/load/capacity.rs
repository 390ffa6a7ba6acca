//! How many players a server holds with 99 of 100 steps answered in time. They are those of `probe --players`.
//!
//! A step's time runs from when it was due, so it includes 1 to 2 ms of the players' own timer.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use edgedoom::{Data, Game};
use model::TIC_RATE;
use tools::crowd::Demos;
use tools::percentiles::Percentiles;

use crate::server::Server;
use crate::workload::{self, USUAL_IWAD, crowd};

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

    /// Whether its last two counts missed the target.
    fn has_ended(&self) -> bool {
        self.points.last_chunk::<2>().is_some_and(|last| last.iter().all(|point| point.p99_ms >= TARGET_MS))
    }
}

pub struct Point {
    pub players: u32,
    pub p99_ms: f64,
    median_ms: f64,
    busy_us: f64,
    reply_bytes: u64,
}

pub async fn run(
    edgedoom: &Path,
    earlier: Option<&Path>,
    wasmtime: &Path,
    seconds: u32,
    plot: &Path,
) -> Result<()> {
    let demos = Arc::new(Demos::new(Game::load(&Data::iwad(USUAL_IWAD))?, workload::demos(USUAL_IWAD)?)?);
    let packed = tempfile::tempdir()?;
    let mut pack = Command::new(edgedoom);
    pack.args(["pack", "--host", "wasi-http", "--out"]).arg(packed.path()).stdout(Stdio::null());
    ensure!(pack.status()?.success(), "{pack:?} failed");
    let component = packed.path().join("edgedoom.wasm").display().to_string();

    // Only flags that every release has. One address's share of these connections is enough for the largest count.
    let runner = |instances| ["--instances", instances, "--max-connections", "16000"];
    let (mut servers, mut curves) = (Vec::new(), Vec::new());
    for (name, program, args) in [
        ("edgedoom serve, reused", Some(edgedoom), &runner("reuse")[..]),
        ("the earlier release, reused", earlier, &runner("reuse")),
        ("edgedoom serve, fresh", Some(edgedoom), &runner("fresh")),
        ("the earlier release, fresh", earlier, &runner("fresh")),
        ("wasmtime serve, reused", Some(wasmtime), &["--max-instance-reuse-count", "1000000", &component]),
        ("wasmtime serve, fresh", Some(wasmtime), &[&component]),
    ] {
        let Some(program) = program else { continue };
        let server = Server::start(program, args)?;
        // The first requests also map the game's pages in.
        crowd(server.port, 20, 1).play(demos.clone()).await?;
        servers.push(server);
        curves.push(Curve { name, points: Vec::new() });
    }
    // They take turns at each count, so that a slow minute of the machine is slow for all.
    for players in COUNTS {
        for (server, curve) in servers.iter().zip(&mut curves).filter(|(_, curve)| !curve.has_ended()) {
            let point @ Point { median_ms, p99_ms, busy_us, .. } =
                try_with(server, &demos, players, seconds).await?;
            eprintln!(
                "{players:5} players on {}: median {median_ms:.1} ms, 99th percentile {p99_ms:.1} ms, {busy_us:.0} µs busy",
                curve.name
            );
            curve.points.push(point);
        }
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

async fn try_with(server: &Server, demos: &Arc<Demos>, players: u32, seconds: u32) -> Result<Point> {
    let before = server.busy()?;
    let tally = crowd(server.port, players, seconds).play(demos.clone()).await?;
    let served = tally.served().max(1);
    let busy_us = (server.busy()? - before).as_secs_f64() * 1e6 / served as f64;
    let Percentiles { p50: median_ms, p99: p99_ms, .. } =
        tally.latency.percentiles().context("no step was due")?;
    Ok(Point { players, p99_ms, median_ms, busy_us, reply_bytes: tally.bytes_down / served })
}
