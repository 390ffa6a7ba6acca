//! `edgedoom probe`.

use std::io::{self, Write};

use runtime::Data;
use tools::probe::{Hour, Percentiles, Report, probe};

const EXAMPLES: &str = "\
Examples:
  edgedoom probe https://doom.example.com
  edgedoom probe http://127.0.0.1:8080 --iwad freedoom2.wad --demo DEMO3 --tics 2000 --json";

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

    /// Stop after this many tics, each one request
    #[arg(long, value_name = "N", default_value_t = 700, value_parser = clap::value_parser!(u32).range(2..))]
    tics: u32,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let report = probe(&args.url, &args.data, args.demo.as_deref(), args.tics as usize)?;
    let mut out = io::stdout().lock();
    Ok(if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)
    } else {
        print(&mut out, &report)
    }?)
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
