//! `edgedoom inspect`: what a state holds and where its bytes go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use model::{Anatomy, Observe, Outcome, Player, Start, Step, WEAPONS};
use wad::GameMode;
use wad::demo::Demo;
use wire::{Encoding, Request};

use crate::cli::replay::clock;
use crate::cli::user_file;
use crate::{Data, Game, Instance};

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
    let (name, state) = if args.state == Path::new("-") || args.state.exists() {
        (args.state.display().to_string(), from_file(user_file::read(&args.state)?))
    } else {
        let text = args.state.to_string_lossy();
        // No state is this short, and none has a dot outside a link.
        ensure!(
            text.contains("://") || text.contains("#state=") || text.len() > 24 && !text.contains('.'),
            "{text}: there is no such file"
        );
        ("the argument, which names no file".into(), from_text(&text))
    };
    let state = state.context(name.clone())?;
    let mut instance = Game::load(&args.data)?.instance()?;
    let observe = Observe { world: true, ..Observe::default() };
    let step = Step { start: Start::State(state.clone()), observe, ..Step::default() };
    let mut reply = instance.step(&Request::new(step, Encoding::None)).context(name)?;
    let anatomy = anatomy(&mut instance, &state)?;

    let mut out = io::stdout().lock();
    if args.json {
        reply.outcome.observation.world = None;
        let game: serde_json::Value = serde_json::from_slice(&wire::json::encode_reply(&reply))?;
        let all = serde_json::json!({ "bytes": state.len(), "format": anatomy.format, "parts": anatomy.parts, "game": game });
        writeln!(out, "{all:#}")?;
    } else {
        write_game(&mut out, &reply.outcome)?;
        write_parts(&mut out, &anatomy, state.len())?;
    }
    Ok(())
}

fn from_file(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(b"EDR")
        && let Ok(reply) = wire::binary::decode_reply(&bytes)
    {
        return Ok(reply.outcome.state);
    }
    let is_demo =
        [GameMode::Retail, GameMode::Commercial].into_iter().any(|mode| Demo::parse(&bytes, mode).is_ok());
    ensure!(!is_demo, "this is a demo, not a state: play it with `edgedoom replay`");
    let text = user_file::text(&bytes);
    if text.chars().any(|letter| letter.is_ascii_control() && !letter.is_ascii_whitespace()) {
        return Ok(bytes);
    }
    from_text(&text)
}

fn from_text(text: &str) -> Result<Vec<u8>> {
    let text = text.trim();
    ensure!(!text.is_empty(), "it is empty");
    if text.starts_with('{') {
        let file: serde_json::Value = serde_json::from_str(text).context("its JSON is damaged")?;
        return from_base64(file["state"].as_str().context("its JSON has no \"state\"")?);
    }
    match text
        .split_once('#')
        .and_then(|(_, fragment)| fragment.split('&').find_map(|it| it.strip_prefix("state=")))
    {
        // Chat programs take the punctuation after a link for part of it.
        Some(state) => from_base64(state.trim_end_matches(|letter| ".,;:!?)]>\"'".contains(letter))),
        None if text.contains("://") => bail!("this link holds no moment: it has no #state="),
        None => from_base64(text.trim_matches('"')),
    }
}

/// Also as the `base64` command writes it: in lines, and in the standard alphabet.
fn from_base64(text: &str) -> Result<Vec<u8>> {
    let text: String = text.split_whitespace().collect();
    Ok(wire::json::decode_state(&text.replace('+', "-").replace('/', "_"))?)
}

fn anatomy(instance: &mut Instance, state: &[u8]) -> Result<Anatomy> {
    let response = instance.call(&http::Request::post("/v1/inspect").body(state)?)?;
    if !response.status().is_success() {
        bail!(serde_json::from_slice::<wire::Problem>(response.body())?);
    }
    Ok(serde_json::from_slice(response.body())?)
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
