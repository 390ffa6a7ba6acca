//! Loads the runner over loopback: `make capacity`, `make overload` and `make soak`.
//!
//! It starts the servers that it measures, takes no address, and stops by itself.

mod capacity;
mod endurance;
mod fairness;
#[path = "../../../edge-handler/wire/tests/json_client/mod.rs"]
mod json_client;
mod large;
mod parties;
mod plot;
mod refereed;
mod server;
mod workload;

use std::path::PathBuf;

use clap::{Parser, Subcommand, value_parser};

#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    experiment: Experiment,
    /// The command to measure
    #[arg(long, global = true, default_value = "target/release/edgedoom")]
    edgedoom: PathBuf,
}

#[derive(Subcommand)]
enum Experiment {
    /// Find how many players each server holds, and how many refereed rooms the runner does
    Capacity {
        /// The stock `wasmtime` command
        #[arg(long)]
        wasmtime: PathBuf,
        /// An earlier release's command, to measure in turn with this one
        #[arg(long)]
        earlier: Option<PathBuf>,
        /// How long each count of players is tried
        #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(1..=60))]
        seconds: u32,
        /// Where to draw the results
        #[arg(long, default_value = "target/capacity.svg")]
        plot: PathBuf,
    },
    /// Offer ten times what the runner can serve, and see that it recovers; then play beside heavy requests
    Overload,
    /// Play for a long time, beside large frames over sockets, and see that memory stays flat and within its bound
    Soak {
        #[arg(long, default_value_t = 20, value_parser = value_parser!(u64).range(1..=240))]
        minutes: u64,
        /// For each kind of instance
        #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=100))]
        players: u32,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let Args { experiment, edgedoom } = Args::parse();
    match experiment {
        Experiment::Capacity { wasmtime, earlier, seconds, plot } => {
            capacity::run(&edgedoom, earlier.as_deref(), &wasmtime, seconds, &plot).await?;
            refereed::run(&edgedoom, earlier.as_deref(), seconds).await
        }
        Experiment::Overload => {
            endurance::overload(&edgedoom).await?;
            fairness::run(&edgedoom).await
        }
        Experiment::Soak { minutes, players } => endurance::soak(&edgedoom, minutes, players).await,
    }
}
