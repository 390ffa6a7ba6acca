//! The `edgedoom` command. Start reading at [`main`].

mod check;
mod client_files;
mod embedded;
mod inspect;
mod instances;
mod lanes;
mod mcp;
mod pack;
mod probe;
mod replay;
mod report;
mod rooms;
mod serve;
mod user_file;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  edgedoom serve                                  Play Freedoom in a browser
  edgedoom serve --iwad doom2.wad --file mod.zip  Play a mod
  edgedoom check --file mod.zip                   See which of its maps play
  edgedoom pack --host cloudflare --out site      Make a folder to deploy
  edgedoom replay DEMO1                           Play a demo through the function
  edgedoom help serve                             More on one command";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  source <(edgedoom completions bash)
  edgedoom completions fish > ~/.config/fish/completions/edgedoom.fish";

/// DOOM as a stateless function for edge hosts
#[derive(Parser)]
#[command(name = "edgedoom", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    Pack(pack::Args),
    Probe(probe::Args),
    Replay(replay::Args),
    Export(replay::export::Args),
    Inspect(inspect::Args),
    Check(check::Args),
    Mcp(mcp::Args),
    /// Print a shell's completion script
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    report::to(report::Audience::Person);
    let outcome = match command {
        Command::Serve(args) => serve::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Export(args) => replay::export::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Check(args) => check::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Completions { shell } => completions(shell),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output, such as `head`, has seen enough.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            report::error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics when it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "edgedoom", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

#[test]
fn the_flags_are_consistent() {
    Cli::command().debug_assert();
}
