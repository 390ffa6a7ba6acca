//! `make bench`: the function beside the stock engine. docs/performance.md explains the figures.

mod crowds;
mod demos;
mod later;
mod native;
mod own_native;
mod room_traffic;
mod samples;
mod sizes;
mod stock;

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::crowds::Crowd;
use crate::samples::{STAGES, Samples};

const TIMES: [(&str, &str); 10] = [
    ("native_us", "stock engine, native, state in memory"),
    ("own_native_us", "our engine, native, raw frame"),
    ("warm_us", "reused instance, raw frame"),
    ("in_a_row_us", "the same, with one game's requests in a row"),
    ("fresh_us", "new instance, raw frame"),
    ("coded_us", "reused instance, coded frame"),
    ("default_us", "new instance, coded frame: what `make play` does"),
    ("jpeg_us", "reused instance, layered frame with a JPEG view"),
    ("wide_us", "reused instance, raw frame of 1280x600"),
    ("naive_us", "stock engine: start, load, tic, save"),
];
const SIZES: [(&str, &str); 4] = [
    ("state_bytes", "state"),
    ("frame_bytes", "coded frame"),
    ("jpeg_bytes", "layered frame with a JPEG view"),
    ("naive_state_bytes", "vanilla savegame"),
];
const LATER: [(&str, &str); 4] = [
    ("later_us", "reused instance, raw frame"),
    ("later_state_bytes", "state"),
    ("later_tic_us", "a tic alone: the mean"),
    ("later_native_tic_us", "the same in dsda-doom"),
];
const CROWD_COLUMNS: [&str; 6] = ["state_bytes", "restore_us", "tic_us", "save_us", "draw_us", "warm_us"];

fn main() -> Result<()> {
    if let [role, iwad] = &std::env::args().skip(1).collect::<Vec<_>>()[..]
        && role == own_native::ROLE
    {
        return own_native::serve(iwad);
    }
    let mut samples = Samples::default();
    let (hosts, demos) = demos::measure(&mut samples)?;
    later::measure(&mut samples)?;
    let crowds = crowds::measure()?;
    let room_bytes_per_s = room_traffic::bytes_per_second()?;

    let data =
        hosts.iter().map(|host| format!("{} {}", host.name, host.release)).collect::<Vec<_>>().join(", ");
    let tics = samples.count("warm_us");
    println!("{tics} tics of the {demos} single-player demos in {data}\n");
    print_demos(&samples);
    println!("{:<18}{room_bytes_per_s:>10.0}  to and from one player of four", "room_bytes_per_s");
    let memory = hosts.iter().map(|host| host.instance.memory_bytes()).max().unwrap_or_default();
    println!("{:<18}{:>10.1}  the larger of the reused instances\n", "memory_mib", mebibytes(memory));
    sizes::print(&samples);
    print_crowds(&crowds);

    let mut report = percentiles(&samples, 50);
    report.extend([
        ("room_bytes_per_s".into(), json!(room_bytes_per_s)),
        ("memory_mib".into(), json!(mebibytes(memory))),
        ("p99".into(), percentiles(&samples, 99).into()),
        ("crowds".into(), crowds.iter().map(crowd_json).collect()),
        ("data".into(), json!(data)),
        ("tics".into(), json!(tics)),
    ]);
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/bench.json");
    std::fs::write(&path, serde_json::to_string_pretty(&report)? + "\n")?;
    println!("\nWrote {}", path.display());
    Ok(())
}

fn print_demos(samples: &Samples) {
    let row = |key: &str, times: String, what: &str| {
        let (median, p99) = (samples.median(key), samples.percentile(key, 99));
        println!("{}", format!("{key:<18}{median:>10.1}{p99:>10.1}{times:>10}  {what}").trim_end());
    };
    println!("{:<18}{:>10}{:>10}{:>10}", "", "median", "99th", "x native");
    for (key, what) in TIMES {
        row(key, format!("{:.2}", samples.median(key) / samples.median("native_us")), what);
    }
    println!("\nwithin a coded request");
    for stage in STAGES {
        row(&format!("{stage}_us"), String::new(), "");
    }
    println!();
    for (key, what) in SIZES {
        row(key, String::new(), what);
    }
    println!("\nunder Boom's rules");
    for (key, what) in LATER {
        row(key, String::new(), what);
    }
}

fn print_crowds(crowds: &[Crowd]) {
    println!("things  monsters{}", CROWD_COLUMNS.map(|key| format!("{key:>13}")).concat());
    for Crowd { things, awake, samples } in crowds {
        let medians = CROWD_COLUMNS.map(|key| format!("{:>13.1}", samples.median(key))).concat();
        println!("{things:>6}  {:<8}{medians}", if *awake { "awake" } else { "asleep" });
    }
}

fn percentiles(samples: &Samples, percent: usize) -> Map<String, Value> {
    samples.keys().map(|key| (key.into(), json!(samples.percentile(key, percent)))).collect()
}

fn crowd_json(crowd: &Crowd) -> Value {
    let mut entry = percentiles(&crowd.samples, 50);
    entry.extend([("things".into(), json!(crowd.things)), ("awake".into(), json!(crowd.awake))]);
    entry.into()
}

fn mebibytes(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
