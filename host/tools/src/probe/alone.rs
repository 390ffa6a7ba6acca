//! One client, which posts each step when the last is answered.

use anyhow::{Context, Result, bail};
use model::{Start, Step, TIC_RATE, Tic};
use runtime::Game;
use serde::{Deserialize, Serialize};
use wad::demo::Demo;
use wire::{Encoding, Request};

use super::remote::{Remote, Sample};
use super::subject::Subject;
use crate::percentiles::{Percentiles, Times};
use crate::replies::difference;

/// Times are in milliseconds, and bytes are those of bodies.
#[derive(Serialize)]
pub struct Report {
    pub demo: String,
    pub requests: usize,
    /// `/v1/info`, with connecting and any cold start.
    pub first_request_ms: f64,
    pub latency_ms: Percentiles,
    /// From `Server-Timing`, where the host has a clock.
    pub function_ms: Option<Percentiles>,
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub hour: Hour,
}

#[derive(Serialize)]
pub struct Hour {
    pub fps: u32,
    pub requests: u64,
    pub bytes_up: u64,
    pub bytes_down: u64,
}

/// Stops at the first reply that differs.
pub fn alone(subject: &Subject) -> Result<Report> {
    let Subject { remote, info, local, demo, .. } = subject;
    let samples = play(remote, local, demo).map_err(|error| subject.explain(error))?;

    let requests = samples.len();
    let mean =
        |bytes: fn(&Sample) -> usize| (samples.iter().map(bytes).sum::<usize>() / requests.max(1)) as u64;
    let (bytes_up, bytes_down) = (mean(|sample| sample.up), mean(|sample| sample.down));
    let fps = u32::deserialize(&info.settings["max_fps"])?.min(TIC_RATE);
    let hourly = u64::from(fps) * 3600;
    Ok(Report {
        latency_ms: Times::from_iter(samples.iter().map(|sample| sample.latency))
            .percentiles()
            .context("no step was sent")?,
        function_ms: Times::from_iter(samples.iter().filter_map(|sample| sample.function)).percentiles(),
        demo: subject.demo_name.clone(),
        requests,
        first_request_ms: subject.first_request_ms,
        bytes_up,
        bytes_down,
        hour: Hour { fps, requests: hourly, bytes_up: hourly * bytes_up, bytes_down: hourly * bytes_down },
    })
}

/// Sends what the page would on a fast network: one tic a request, for a coded frame.
fn play(remote: &Remote, local: &Game, demo: &Demo) -> Result<Vec<Sample>> {
    let mut local = local.instance()?;
    let mut decoder = frame_codec::Decoder::default();
    let mut start = Start::New(demo.game.clone());
    let mut samples = Vec::new();
    for (number, &cmds) in (1..).zip(&demo.tics) {
        let step =
            Step { start, tics: vec![Tic { cmds, ..Tic::default() }], view: demo.view, ..Step::default() };
        let request = Request { held: decoder.held(), ..Request::new(step.clone(), Encoding::Coded) };
        let (reply, sample) = remote.step(&request).with_context(|| format!("tic {number}"))?;
        let expected = local.step(&Request::new(step, Encoding::Indexed))?;
        if let Some(what) = difference(&reply, &expected, &mut decoder) {
            bail!("tic {number}: the deployment's {what} differs from the local engine's");
        }
        samples.push(sample);
        start = Start::State(reply.outcome.state);
    }
    Ok(samples)
}
