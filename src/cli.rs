//! The command line.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::report;

const EXAMPLES: &str = "\
Examples:
  edgedoom serve                                  Play Freedoom in a browser
  edgedoom serve --iwad doom2.wad --file mod.zip  Play a mod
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
    Serve(crate::serve::Args),
    Pack(crate::pack::Args),
    Probe(crate::probe::Args),
    Replay(crate::replay::Args),
    Export(crate::replay::export::Args),
    Inspect(crate::inspect::Args),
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
        Command::Serve(args) => crate::serve::run(args),
        Command::Pack(args) => crate::pack::run(args),
        Command::Probe(args) => crate::probe::run(args),
        Command::Replay(args) => crate::replay::run(args),
        Command::Export(args) => crate::replay::export::run(args),
        Command::Inspect(args) => crate::inspect::run(args),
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
