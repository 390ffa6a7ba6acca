//! `edgedoom probe`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;
use runtime::Data;
use tools::crowd::Transport;
use tools::percentiles::Percentiles;
use tools::probe::{self, Chart, CrowdReport, Hour, Report, Subject};

use super::report::plain;
use super::{Choices, one_of};

/// Many players' demo is held in memory, with its frames.
const MOST_SHARED_TICS: u32 = 5 * 60 * model::TIC_RATE;
/// If its timers are later than this, the probe is what holds the players back.
const OWN_LAG_MS: f64 = 1000.0 / model::TIC_RATE as f64;

const TRANSPORTS: Choices<Transport> = &[
    ("http", Transport::Http, "A POST for each step, over HTTP/2 where https offers it"),
    ("socket", Transport::Socket, "A WebSocket for each player"),
];

const EXAMPLES: &str = "\
Examples:
  edgedoom probe https://doom.example.com
  edgedoom probe http://127.0.0.1:8080 --iwad freedoom2.wad --demo DEMO3 --tics 2000 --json
  edgedoom probe https://doom.example.com --players 50 --seconds 60 --transport socket --chart load.svg";

/// Play a demo against a deployment, check every reply, and report its speed and traffic
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The deployment, such as https://doom.example.com or https://example.com/games/doom
    #[arg(value_parser = super::site::deployment)]
    url: String,

    /// A demo's file or lump [default: the first of the game's own on a map that is deployed]
    #[arg(long)]
    demo: Option<String>,

    /// Play this many tics of it, each one request; many players go round and round them
    #[arg(long, value_name = "N", default_value_t = 700, value_parser = value_parser!(u32).range(2..))]
    tics: u32,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    crowd: CrowdArgs,

    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Many players, each at 35 steps a second")]
struct CrowdArgs {
    /// How many, up to 1000 [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    players: Option<u32>,

    /// For how long, up to 3600 [default: 10]
    #[arg(long, value_name = "S", value_parser = value_parser!(u32).range(1..=3600))]
    seconds: Option<u32>,

    /// How their steps travel [default: as the deployment's page starts]
    #[arg(long, value_parser = one_of(TRANSPORTS))]
    transport: Option<Transport>,

    /// Draw each second's times, frames and errors in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { url, demo, tics, json, crowd, data } = args;
    let subject = || Subject::open(&url, &data, demo.as_deref(), tics as usize);
    let out = &mut io::stdout();
    if crowd == CrowdArgs::default() {
        let report = probe::alone(&subject()?)?;
        return Ok(match json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?),
            false => print(out, &report),
        }?);
    }
    ensure!(
        tics <= MOST_SHARED_TICS,
        "--tics is at most {MOST_SHARED_TICS} for many players; --seconds sets their time"
    );
    let chart = crowd.chart.map(|path| Chart::create(&path, &data, demo.as_deref())).transpose()?;
    let report =
        probe::many(&subject()?, crowd.players.unwrap_or(1), crowd.seconds.unwrap_or(10), crowd.transport)?;
    let printed = match json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?),
        false => print_crowd(out, &report),
    };
    if let Some(Percentiles { p99, .. }) = report.probe_lag_ms.filter(|lag| lag.p99 > OWN_LAG_MS) {
        runtime::report::warning(format_args!(
            "this machine was too busy to keep time (p99 {p99:.0} ms late), which counts against the deployment"
        ));
    }
    chart.map(|chart| chart.draw(&report)).transpose()?;
    Ok(printed?)
}

fn print_crowd(out: &mut impl Write, report: &CrowdReport) -> io::Result<()> {
    let CrowdReport { players, seconds, protocol, replies, requests, bytes_up, bytes_down, .. } = report;
    writeln!(out, "{}: all {replies} replies match the local engine's", plain(&report.demo))?;
    writeln!(
        out,
        "  at full speed  {} of {players} players, for {seconds} s over {protocol}",
        report.players_at_full_speed
    )?;
    writeln!(out, "  frames         {:.1} a second for each, of 35", report.frames_per_second)?;
    writeln!(
        out,
        "  steps          {} in {requests} requests, {} unanswered",
        report.steps, report.unanswered_steps
    )?;
    writeln!(out, "  a request      {bytes_up} bytes up, {bytes_down} bytes down")?;
    writeln!(out, "  errors         {}", report.errors)?;
    for errors in &report.causes {
        writeln!(out, "  {:>13}  {}: {}", errors.count, errors.cause, plain(&errors.detail))?;
    }
    writeln!(out, "\n  {:32}{:>9}{:>9}{:>9}{:>9}", "milliseconds", "p50", "p90", "p99", "max")?;
    let untimed = match report.transport {
        Transport::Http => "this host does not say",
        Transport::Socket => "only --transport http says",
    };
    for (name, times) in [
        ("latency, from when a step is due", report.latency_ms),
        ("round trip", report.round_trip_ms),
        ("in the function", report.function_ms),
        ("the probe's own lag", report.probe_lag_ms),
    ] {
        match times {
            Some(Percentiles { p50, p90, p99, max }) => {
                writeln!(out, "  {name:32}{p50:9.2}{p90:9.2}{p99:9.2}{max:9.2}")
            }
            None => writeln!(out, "  {name:32}{untimed:>36}"),
        }?;
    }
    Ok(())
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let spread = |Percentiles { p50, p90, p99, max }: &_| {
        format!("p50 {p50:.2} ms, p90 {p90:.2} ms, p99 {p99:.2} ms, max {max:.2} ms")
    };
    writeln!(out, "{}: all {} replies match the local engine's", report.demo, report.requests)?;
    writeln!(out, "  first request    {:.1} ms, with connecting", report.first_request_ms)?;
    writeln!(out, "  latency          {}", spread(&report.latency_ms))?;
    if let Some(function) = &report.function_ms {
        writeln!(out, "  in the function  {}", spread(function))?;
    }
    writeln!(out, "  a request        {} bytes up, {} bytes down", report.bytes_up, report.bytes_down)?;
    let Hour { fps, requests, bytes_up, bytes_down } = report.hour;
    let (up, down) = (bytes_up as f64 / 1e9, bytes_down as f64 / 1e9);
    writeln!(
        out,
        "  an hour of play  {requests} requests, {up:.2} GB up, {down:.2} GB down, at {fps} frames a second"
    )
}
