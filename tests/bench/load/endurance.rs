//! The runner under too much load, and under load for a long time. Each fails if memory does not hold.

use std::path::Path;

use anyhow::{Result, ensure};
use model::TIC_RATE;

use crate::players::{CONNECTIONS, Tally, percentile, play};
use crate::server::Server;
use crate::workload::{self, Workload};

/// The process's own memory, without the game's image, which is a mapped file.
const PRIVATE: &str = "RssAnon";
/// What docs/limits.md allows a connection.
const CONNECTION_MIB: f64 = 0.125;
/// What an allocator's unevenness may add during a soak.
const DRIFT_MIB: f64 = 2.0;

/// One worker, and requests of 35 tics: on two cores the generator could not offer ten times what two
/// workers serve of single tics. The limit on connections is out of the way, so that the queue is tested.
pub async fn overload(edgedoom: &Path) -> Result<()> {
    let workload: Workload = workload::demos(workload::USUAL_IWAD, 35)?.into();
    let server = Server::start(edgedoom, &["--workers", "1", "--max-connections", "20000"])?;
    let before = server.busy()?;
    let served = play(server.port, &workload, 10, 3, 0).await?.served.len();
    let capacity = served as f64 / (server.busy()? - before).as_secs_f64();
    let players = (capacity / f64::from(TIC_RATE)).ceil() as u32;
    println!("The runner can serve {capacity:.0} of these requests a second: {players} players.\n");

    println!(
        "| Load | Sent a second | Served | Refused | Failed | Served in, ms | Refused in, ms | Memory, MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let phase = async |name: &str, players: u32, seconds: u64| -> Result<(Tally, f64)> {
        let mut peak: f64 = 0.0;
        let mut playing = std::pin::pin!(play(server.port, &workload, players, seconds, players.into()));
        let tally = loop {
            peak = peak.max(server.memory(PRIVATE)?);
            if let Ok(tally) = tokio::time::timeout(std::time::Duration::from_millis(100), &mut playing).await
            {
                break tally?;
            }
        };
        let rate = |count: usize| count as u64 / seconds;
        let spread = |times: &[_]| match times {
            [] => String::new(),
            _ => format!("{:.0} / {:.0}", percentile(times, 50), percentile(times, 99)),
        };
        println!(
            "| {name} | {} | {} | {} | {} | {} | {} | {peak:.0} |",
            rate(tally.due() - tally.unsent),
            rate(tally.served.len()),
            rate(tally.refused.len()),
            rate(tally.failed),
            spread(&tally.served),
            spread(&tally.refused),
        );
        Ok((tally, peak))
    };
    let (_, calm) = phase("Half", players.div_ceil(2), 3).await?;
    let (flood, peak) = phase("Ten times", 10 * players, 15).await?;
    let (after, _) = phase("Half, straight after", players.div_ceil(2), 3).await?;

    ensure!(
        !flood.refused.is_empty() && !flood.served.is_empty(),
        "the runner must serve some and refuse the rest"
    );
    ensure!(flood.failed == 0, "{} requests had neither a reply nor a refusal", flood.failed);
    ensure!(
        peak - calm < f64::from(10 * players) * CONNECTIONS as f64 * CONNECTION_MIB,
        "memory grew past what its connections need"
    );
    ensure!(after.served.len() == after.due(), "the runner did not recover");
    Ok(())
}

/// Every ten seconds the players leave, and others come on new connections.
pub async fn soak(edgedoom: &Path, minutes: u64, players: u32) -> Result<()> {
    let mut exchanges = workload::demos(workload::USUAL_IWAD, 1)?;
    workload::spoil(&mut exchanges)?;
    let workload: Workload = exchanges.into();
    let fresh = Server::start(edgedoom, &["--instances", "fresh"])?;
    let reused = Server::start(edgedoom, &["--instances", "reuse"])?;

    println!("| Minute | Requests | Fresh, MiB | Reused, MiB | A reused instance, MiB |");
    println!("|--:|--:|--:|--:|--:|");
    let (mut requests, mut samples) = (0, Vec::new());
    for minute in 1..=minutes {
        for seed in minute * 6..minute * 6 + 6 {
            let round = |server: &Server| play(server.port, &workload, players, 10, seed);
            let (one, other) = tokio::try_join!(round(&fresh), round(&reused))?;
            ensure!(one.failed + other.failed == 0, "{} requests had no reply", one.failed + other.failed);
            requests += one.served.len() + other.served.len();
        }
        let instance = reused.metric("edgedoom_instance_memory_bytes")? / f64::from(1 << 20);
        let sample = [fresh.memory(PRIVATE)?, reused.memory(PRIVATE)?, instance];
        println!("| {minute} | {requests} | {:.1} | {:.1} | {:.2} |", sample[0], sample[1], sample[2]);
        samples.push(sample);
    }

    // By a tenth of the way every map has been played, and its pages touched.
    let (settled, last) = (samples[samples.len() / 10], samples[samples.len() - 1]);
    ensure!(settled.iter().zip(last).all(|(settled, last)| last - settled < DRIFT_MIB), "memory grew");
    let cores = std::thread::available_parallelism()?.get() as f64;
    ensure!(reused.metric("edgedoom_instances_total")? <= cores * 2.0, "a reused instance was replaced");
    Ok(())
}
