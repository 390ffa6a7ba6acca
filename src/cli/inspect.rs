//! `edgedoom inspect`: what a state holds and where its bytes go.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use model::{Anatomy, Outcome, Player, WEAPONS};
use runtime::Data;
use tools::inspect::{Inspection, inspect};
use wad::demo::clock;

const EXAMPLES: &str = "\
Examples:
  edgedoom inspect save.json --iwad freedoom2.wad
  edgedoom inspect 'http://localhost/#state=...'";

/// Show what a state holds and where its bytes go
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A link or base64url; or a file (- for standard input) with either, a save, a reply or raw bytes
    #[arg(value_hint = ValueHint::FilePath)]
    state: PathBuf,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> Result<()> {
    let Inspection { mut reply, anatomy, bytes } = inspect(&args.state, &args.data)?;
    let mut out = io::stdout().lock();
    if args.json {
        reply.outcome.observation.world = None;
        let game: serde_json::Value = serde_json::from_slice(&wire::json::encode_reply(&reply))?;
        let all = serde_json::json!({ "bytes": bytes, "format": anatomy.format, "parts": anatomy.parts, "game": game });
        writeln!(out, "{all:#}")?;
    } else {
        write_game(&mut out, &reply.outcome)?;
        write_parts(&mut out, &anatomy, bytes)?;
    }
    Ok(())
}

fn write_game(out: &mut impl Write, game: &Outcome) -> io::Result<()> {
    let phase = format!("{:?}", game.phase).to_lowercase();
    let ui = game.interface;
    let open = [(ui.menu, ", in the menu"), (ui.automap, ", on the automap"), (ui.paused, ", paused")];
    let open: String = open.iter().filter(|(open, _)| *open).map(|(_, words)| *words).collect();
    writeln!(out, "Phase      {phase}{open}\nTic        {} ({})", game.tic, clock(game.tic))?;
    if let Some(map) = &game.map {
        writeln!(out, "Map        {map}, {} in", clock(game.level.time))?;
    }
    if let Some(level) = game.observation.rules.as_ref().and_then(|rules| rules.complevel) {
        writeln!(out, "Rules      {} (complevel {level})", level.engine())?;
    }
    write!(out, "World      {:016x}", game.world_hash)?;
    match &game.observation.world {
        Some(world) => writeln!(out, ", {} things, {} sectors", world.things.len(), world.sectors.len())?,
        None => writeln!(out)?,
    }
    for (seat, player) in game.players.iter().enumerate() {
        let Some(Player { x, y, health, armor, kills, items, secrets, weapon, .. }) = player else {
            continue;
        };
        let weapon = WEAPONS.get(usize::from(*weapon)).unwrap_or(&"no weapon");
        writeln!(
            out,
            "Seat {seat}     at {}, {}; health {health}, armor {armor}, {weapon}",
            x >> 16,
            y >> 16
        )?;
        let all = game.level;
        writeln!(
            out,
            "           kills {kills}/{}, items {items}/{}, secrets {secrets}/{}",
            all.kills, all.items, all.secrets
        )?;
    }
    if let Some(music) = &game.music {
        writeln!(out, "Music      {}, {} in", music.name, clock(music.position))?;
    }
    if let Some(recording) = &game.recording {
        let spoiled = recording.spoiled.as_ref().map(|why| format!(", spoiled: {why}")).unwrap_or_default();
        writeln!(out, "Recording  {} tics{spoiled}", recording.tics)?;
    }
    Ok(())
}

fn write_parts(out: &mut impl Write, anatomy: &Anatomy, size: usize) -> io::Result<()> {
    let width = anatomy.parts.iter().map(|part| part.name.len()).max().unwrap_or(0).max(5);
    writeln!(out, "\n{:width$}  Records     Bytes   Share", "Part")?;
    for part in &anatomy.parts {
        let bytes = f64::from(part.bits) / 8.0;
        writeln!(
            out,
            "{:width$} {:8} {bytes:9.1} {:6.1}%",
            part.name,
            part.count,
            100.0 * bytes / size as f64
        )?;
    }
    writeln!(out, "{:width$} {size:16} bytes in format {}", "Total", anatomy.format)
}
