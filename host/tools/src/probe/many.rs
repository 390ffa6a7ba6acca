//! Many players at once, and the report on them.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::subject::Subject;
use crate::crowd::{Crowd, Demos, Second, Transport};
use crate::percentiles::Percentiles;

/// Times are in milliseconds, and bytes are those of bodies. [`crate::crowd::Tally`] says what the times run between.
#[derive(Serialize)]
pub struct CrowdReport {
    pub demo: String,
    pub transport: Transport,
    pub protocol: &'static str,
    pub players: u32,
    pub seconds: u32,
    pub players_at_full_speed: u32,
    /// For a player, on average.
    pub frames_per_second: f64,
    pub steps: u64,
    pub unanswered_steps: u64,
    pub requests: u64,
    /// All were right, or there would be no report.
    pub replies: u64,
    pub errors: u64,
    /// The commonest first.
    pub causes: Vec<Errors>,
    /// `/v1/info`, with connecting and any cold start.
    pub first_request_ms: f64,
    pub latency_ms: Option<Percentiles>,
    pub round_trip_ms: Option<Percentiles>,
    pub function_ms: Option<Percentiles>,
    pub probe_lag_ms: Option<Percentiles>,
    /// For a request that was served, on average.
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub by_second: Vec<SecondReport>,
}

#[derive(Serialize)]
pub struct Errors {
    /// A status, `connect`, `broken` or `timeout`.
    pub cause: String,
    pub detail: String,
    pub count: u64,
}

#[derive(Serialize)]
pub struct SecondReport {
    pub frames_per_second: f64,
    pub errors: u64,
    pub latency_ms: Option<Percentiles>,
    pub function_ms: Option<Percentiles>,
}

/// Without a `transport` they use the one that the deployment's page starts with.
pub fn many(
    subject: &Subject,
    players: u32,
    seconds: u32,
    transport: Option<Transport>,
) -> Result<CrowdReport> {
    let url = subject.remote.url;
    let transport = match (transport, subject.info.settings["socket"].as_str()) {
        (Some(Transport::Socket), None | Some("none")) => {
            bail!("{url} takes no steps over a WebSocket, as its host has none; use --transport http")
        }
        (Some(transport), _) => transport,
        (None, Some("preferred")) => Transport::Socket,
        (None, _) => Transport::Http,
    };
    let script = Arc::new(Demos::new(subject.local.clone(), vec![subject.demo.clone()])?);
    let crowd = Crowd { url: url.into(), transport, players, seconds, lanes: None, seed: 0 };
    let tally = tokio::runtime::Runtime::new()?
        .block_on(crowd.play(script))
        .map_err(|error| subject.explain(error))?;

    let mut errors = Vec::from_iter(&tally.errors);
    errors.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let replies = tally.served();
    if let (0, Some((failure, _))) = (replies, errors.first()) {
        bail!("{url} served none of {} requests: {failure}", tally.requests);
    }
    let frames: u64 = tally.seconds.iter().map(|second| second.frames).sum();
    let second = |Second { latency, function, frames, errors }: &Second| SecondReport {
        frames_per_second: *frames as f64 / f64::from(players),
        errors: *errors,
        latency_ms: latency.percentiles(),
        function_ms: function.percentiles(),
    };
    Ok(CrowdReport {
        demo: subject.demo_name.clone(),
        transport,
        protocol: tally.protocol.name(),
        players,
        seconds,
        players_at_full_speed: tally.held,
        frames_per_second: frames as f64 / f64::from(players * seconds),
        steps: tally.latency.count(),
        unanswered_steps: tally.unanswered,
        requests: tally.requests,
        replies,
        errors: tally.error_count(),
        causes: Vec::from_iter(errors.into_iter().map(|(failure, &count)| Errors {
            cause: failure.cause.to_string(),
            detail: failure.detail.clone(),
            count,
        })),
        first_request_ms: subject.first_request_ms,
        latency_ms: tally.latency.percentiles(),
        round_trip_ms: tally.round_trip.percentiles(),
        function_ms: tally.function.percentiles(),
        probe_lag_ms: tally.lag.percentiles(),
        bytes_up: tally.bytes_up / replies.max(1),
        bytes_down: tally.bytes_down / replies.max(1),
        by_second: tally.seconds.iter().map(second).collect(),
    })
}
