//! `edgedoom mcp`.

use runtime::{Data, Game};

const EXAMPLES: &str = "\
Examples:
  edgedoom mcp
  edgedoom mcp --iwad freedoom2.wad --file maps.zip";

/// Let a language model play, as an MCP server on standard input and output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { data }: Args) -> anyhow::Result<()> {
    mcp::serve(&Game::load(&data)?)
}
