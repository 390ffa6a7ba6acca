//! `edgedoom export`.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueHint;
use runtime::Data;
use wad::demo::clock;

const EXAMPLES: &str = r#"Example:
  echo '{"new": {"map": "E1M1", "record": true}, "tics": [{"events": [{"down": "run"}, {"down": "forward"}]},
         {"repeat": 100}]}' > run.json
  edgedoom export run.json --out run.lmp"#;

/// Write a run that was started with `record` as a demo, in the format of its rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The run's JSON requests to /v1/step, one after another; the demo leads to the last one's state
    #[arg(value_hint = ValueHint::FilePath)]
    run: PathBuf,
    /// The .lmp to write
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: PathBuf,
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { run, out, data }: Args) -> anyhow::Result<()> {
    let tics = tools::export::export(&run, &data, &out)?;
    Ok(writeln!(
        std::io::stdout(),
        "Wrote {}: {tics} tics ({})",
        super::report::plain(out.display()),
        clock(tics as u32)
    )?)
}
