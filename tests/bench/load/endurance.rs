//! The runner under too much load, and under load for a long time. Each fails if memory does not hold.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use model::TIC_RATE;
use tools::crowd::Tally;
use tools::percentiles::Times;

use crate::large;
use crate::server::Server;
use crate::workload::{self, CONNECTIONS, Workload, lost};

/// The process's own memory, without the game's image, which is a mapped file.
const PRIVATE: &str = "RssAnon";
/// What docs/limits.md allows a connection.
const CONNECTION_MIB: f64 = 0.125;
/// And the rest of its bound: the program, all large bodies, and a connection's unread bytes.
const PROGRAM_MIB: f64 = 32.0;
const BODIES_MIB: f64 = 128.0;
const UNREAD_MIB: f64 = 0.25;
/// Four for the one worker. There are no rooms.
const INSTANCES: f64 = 4.0;
/// What an allocator's unevenness may add during a soak.
const DRIFT_MIB: f64 = 2.0;

/// One worker, and requests of 35 tics: on two cores the generator could not offer ten times what two
/// workers serve of single tics. The limit on connections is out of the way, so that the queue is tested.
pub async fn overload(edgedoom: &Path) -> Result<()> {
    let workload = Workload::new(workload::exchanges(workload::USUAL_IWAD, 35)?);
    let server = Server::runner(edgedoom, &["--workers", "1", "--max-connections", "20000"])?;
    let before = server.busy()?;
    let served = workload.play(server.port, 10, 3, 0).await?.served();
    let capacity = served as f64 / (server.busy()? - before).as_secs_f64();
    let players = (capacity / f64::from(TIC_RATE)).ceil() as u32;
    println!("The runner can serve {capacity:.0} of these requests a second: {players} players.\n");

    println!(
        "| Load | Sent a second | Served | Refused | Failed | Served in, ms | Refused in, ms | Memory, MiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let phase = async |name: &str, players: u32, seconds: u32| -> Result<(Tally, f64)> {
        let mut peak: f64 = 0.0;
        let mut playing = std::pin::pin!(workload.play(server.port, players, seconds, players.into()));
        let tally = loop {
            peak = peak.max(server.memory(PRIVATE)?);
            if let Ok(tally) = tokio::time::timeout(std::time::Duration::from_millis(100), &mut playing).await
            {
                break tally?;
            }
        };
        let rate = |count: u64| count / u64::from(seconds);
        let spread = |times: &Times| {
            times.percentiles().map_or(String::new(), |it| format!("{:.0} / {:.0}", it.p50, it.p99))
        };
        println!(
            "| {name} | {} | {} | {} | {} | {} | {} | {peak:.0} |",
            rate(tally.requests),
            rate(tally.served()),
            rate(tally.put_off.count()),
            rate(lost(&tally)),
            spread(&tally.round_trip),
            spread(&tally.put_off),
        );
        Ok((tally, peak))
    };
    let (_, calm) = phase("Half", players.div_ceil(2), 3).await?;
    let (flood, peak) = phase("Ten times", 10 * players, 15).await?;
    let (after, _) = phase("Half, straight after", players.div_ceil(2), 3).await?;

    ensure!(
        flood.put_off.count() > 0 && flood.served() > 0,
        "the runner must serve some and refuse the rest"
    );
    ensure!(lost(&flood) == 0, "{} requests had neither a reply nor a refusal", lost(&flood));
    ensure!(
        peak - calm < f64::from(10 * players) * CONNECTIONS as f64 * CONNECTION_MIB,
        "memory grew past what its connections need"
    );
    ensure!(after.served() == after.latency.count(), "the runner did not recover");
    Ok(())
}

/// Every ten seconds the players leave, and others come on new connections. Once a minute large frames come beside them.
pub async fn soak(edgedoom: &Path, minutes: u64, players: u32) -> Result<()> {
    let mut exchanges = workload::exchanges(workload::USUAL_IWAD, 1)?;
    workload::spoil(&mut exchanges)?;
    let (workload, large) = (Workload::new(exchanges), Arc::new(large::exchange()?));
    let start = |instances| Server::runner(edgedoom, &["--instances", instances, "--workers", "1"]);
    let servers @ [fresh, reused] = &[start("fresh")?, start("reuse")?];
    let instance_mib =
        |server: &Server| anyhow::Ok(server.metric("edgedoom_instance_memory_bytes")? / f64::from(1 << 20));

    println!(
        "| Minute | Requests | Large | Fresh, MiB | Reused, MiB | A reused instance, MiB | Peak, MiB | Bound, MiB |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    let (mut requests, mut large_frames, mut samples) = (0, 0, Vec::new());
    for minute in 1..=minutes {
        let mut peak: f64 = 0.0;
        let load = async {
            // A heavy request that finds the slow lane full is stopped, which would replace a reused instance.
            let readers = [(fresh.port, 4), (reused.port, 1)].map(|(port, at_once)| {
                let large = large.clone();
                tokio::spawn(async move { large::read(port, &large, at_once).await })
            });
            for seed in minute * 6..minute * 6 + 6 {
                let round = |server: &Server| workload.play(server.port, players, 10, seed);
                let (one, other) = tokio::try_join!(round(fresh), round(reused))?;
                let lost = lost(&one) + lost(&other);
                ensure!(lost == 0, "{lost} requests had no reply");
                requests += one.served() + other.served();
            }
            for reader in readers {
                let served = reader.await??;
                ensure!(served > large::SOCKETS / 2, "only {served} large frames were served");
                large_frames += served;
            }
            Ok(())
        };
        tokio::select! {
            outcome = load => outcome?,
            Err(error) = note_peak(servers, &mut peak) => return Err(error),
        }

        let sample = [fresh.memory(PRIVATE)?, reused.memory(PRIVATE)?, instance_mib(reused)?];
        let connections = (players as usize * CONNECTIONS + large::SOCKETS) as f64;
        let instances = INSTANCES * sample[2].min(instance_mib(fresh)?);
        let bound = PROGRAM_MIB + instances + BODIES_MIB + connections * (CONNECTION_MIB + UNREAD_MIB);
        let [first, second, instance] = sample;
        println!(
            "| {minute} | {requests} | {large_frames} | {first:.1} | {second:.1} | {instance:.2} | {peak:.0} | {bound:.0} |"
        );
        ensure!(peak <= bound, "memory passed the bound of docs/limits.md");
        samples.push(sample);
    }

    // By a tenth of the way every map has been played, and its pages touched.
    let (settled, last) = (samples[samples.len() / 10], samples[samples.len() - 1]);
    ensure!(settled.iter().zip(last).all(|(settled, last)| last - settled < DRIFT_MIB), "memory grew");
    ensure!(reused.metric("edgedoom_instances_total")? <= INSTANCES, "a reused instance was replaced");
    Ok(())
}

/// Of either server. It runs until it is dropped.
async fn note_peak(servers: &[Server], peak: &mut f64) -> Result<()> {
    loop {
        for server in servers {
            *peak = peak.max(server.memory(PRIVATE)?);
        }
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}
