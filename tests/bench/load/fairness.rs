//! A player beside a client that repeats the heaviest legal request, on a runner with one worker.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use model::{Cmd, NewGame, Observe, Screen, Start, Step, Tic};
use tools::percentiles::Percentiles;
use wire::{Encoding, Limits, Request};

use crate::server::Server;
use crate::workload::{self, Workload};

const SECONDS: u32 = 6;
const IWAD: &str = "freedoom2.wad";

/// Four on Nightmare on Freedoom's heaviest map, for all the tics and pixels allowed, with every observation.
fn heaviest() -> Vec<u8> {
    let cmds = [Some(Cmd { forward: 50, side: 0, turn: 300, buttons: 1 }); 4];
    let step = Step {
        start: Start::New(NewGame { map: Some("MAP12".into()), players: 4, skill: 5, ..NewGame::default() }),
        tics: vec![Tic { repeat: Limits::default().tics, cmds, ..Tic::default() }],
        observe: Observe::EVERYTHING,
        screen: Screen { width: 1920, height: 1200, ..Screen::default() },
        ..Step::default()
    };
    crate::json_client::encode_request(&Request::new(step, Encoding::Png))
}

/// Calls `request` until `is_over`, and gives the times that it took, sorted.
fn repeat(
    is_over: &AtomicBool,
    pause: Duration,
    request: impl Fn(&ureq::Agent) -> Result<()>,
) -> Result<Vec<Duration>> {
    let (client, mut times) = (ureq::Agent::config_builder().proxy(None).build().into(), Vec::new());
    while !is_over.load(Relaxed) {
        let began = Instant::now();
        request(&client)?;
        times.push(began.elapsed());
        std::thread::sleep(pause);
    }
    times.sort();
    Ok(times)
}

pub async fn run(edgedoom: &Path) -> Result<()> {
    let (workload, heaviest) = (Workload::new(workload::exchanges(IWAD, 1)?), heaviest());
    let server = Server::runner(edgedoom, &["--workers", "1", "--iwad", IWAD])?;
    let url = format!("http://127.0.0.1:{}", server.port);
    println!(
        "\n| Heavy clients | Their requests | Steps served | Step p50, ms | p90 | p99 | Slowest /healthz, ms |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for clients in [0, 1, 2] {
        let is_over = std::sync::Arc::new(AtomicBool::new(false));
        let start = |path: &str, body: Option<Vec<u8>>| {
            let (url, is_over) = (format!("{url}{path}"), is_over.clone());
            let pause = Duration::from_millis(if body.is_some() { 0 } else { 20 });
            std::thread::spawn(move || {
                repeat(&is_over, pause, |client| {
                    let response = match &body {
                        Some(body) => client.post(&url).content_type(wire::json::MEDIA_TYPE).send(body)?,
                        None => client.get(&url).call()?,
                    };
                    Ok(std::io::copy(&mut response.into_body().into_reader(), &mut std::io::sink())
                        .map(drop)?)
                })
            })
        };
        let heavy: Vec<_> = (0..clients).map(|_| start("/v1/step", Some(heaviest.clone()))).collect();
        let health = start("/healthz", None);
        let tally = workload.play(server.port, 1, SECONDS, 0).await?;
        is_over.store(true, Relaxed);
        let join = |thread: std::thread::JoinHandle<_>| thread.join().expect("a client does not panic");
        let answered =
            heavy.into_iter().map(|it| join(it).map(|times: Vec<_>| times.len())).sum::<Result<usize>>()?;
        let health = join(health)?;
        let Percentiles { p50, p90, p99, .. } = tally.latency.percentiles().context("no step was due")?;
        let slowest = health.last().context("/healthz was never asked")?.as_secs_f64() * 1e3;
        let (served, due) = (tally.served(), tally.latency.count());
        println!(
            "| {clients} | {answered} | {served} of {due} | {p50:.1} | {p90:.1} | {p99:.1} | {slowest:.1} |"
        );
        ensure!(served == due, "some of the player's steps were not served");
    }
    Ok(())
}
