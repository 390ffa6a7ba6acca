//! The `edgedoom` command: arguments in, text out. Each subcommand calls a library of `host/`.

mod check;
mod client_files;
mod embedded;
mod export;
mod inspect;
mod mcp;
mod pack;
mod probe;
mod replay;
mod report;
mod screen;
mod serve;
mod site;
mod uncommented;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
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
    Export(export::Args),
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
    let command = parse().command;
    report::start();
    let outcome = match command {
        Command::Serve(args) => serve::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Export(args) => export::run(args),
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
            runtime::report::error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // An error quotes the arguments, so it is made again from ones that are safe to print.
        let plain = std::env::args_os().map(|argument| report::plain(argument.display()));
        Cli::try_parse_from(plain).err().unwrap_or(error).exit()
    })
}

/// The values that a flag may have, each with its name and its help.
type Choices<T> = &'static [(&'static str, T, &'static str)];

fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _, help)| PossibleValue::new(name).help(help)))
        .map(|name| choices.iter().find(|choice| choice.0 == name).expect("the parser took it").1)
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
