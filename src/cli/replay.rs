//! `edgedoom replay`: a demo played through the function.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use model::{Complevel, TIC_RATE};
use runtime::Data;
use tools::replay::{Options, replay};
use wad::demo::{Reading, Results, clock};

use super::screen::ScreenArgs;

const EXAMPLES: &str = "\
Examples:
  edgedoom replay DEMO1
  edgedoom replay run.lmp --iwad freedoom2.wad --file map.wad
  edgedoom replay run.lmp --animation run.gif --from 350 --to 700 --every 2
  edgedoom replay run.lmp --frames out --screen 1280x720";

/// dsda-doom's `-levelstat` leaves both out, though its categories count them too.
const KILLS: &str = "Kills are the game's own tally, which counts raised and spawned monsters.";

/// Play a demo through the function, and print its category and each level's time, kills, items and secrets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .lmp file, or the name of a lump such as DEMO1
    #[arg(value_hint = ValueHint::FilePath)]
    demo: PathBuf,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Write where every thing is on each tic, as lines of text
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    trace: Option<PathBuf>,
    /// Write frames into this folder as PNG files named after their tics
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    frames: Option<PathBuf>,
    /// Write frames as an animated GIF
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    animation: Option<PathBuf>,
    /// The first tic to draw, of which a second has 35; or a time, such as 0:30
    #[arg(long, value_name = "TIC", default_value = "1", value_parser = moment)]
    from: NonZeroUsize,
    /// The last tic to draw, or a time
    #[arg(long, value_name = "TIC", value_parser = tic_at)]
    to: Option<usize>,
    /// Draw one tic in this many
    #[arg(long, value_name = "TICS", default_value = "1")]
    every: NonZeroUsize,
    /// Whose picture to draw, 0 to 3; without it, that of the player who recorded
    #[arg(long, value_name = "SEAT")]
    view: Option<u8>,
    #[command(flatten)]
    screen: ScreenArgs,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> Result<()> {
    let options = Options {
        view: args.view,
        screen: args.screen.screen()?,
        between: args.screen.between,
        frames: args.frames,
        animation: args.animation,
        drawn: args.from.get()..=args.to.unwrap_or(usize::MAX),
        every: args.every,
        trace: args.trace,
    };
    let (reading, complevel) = replay(&args.demo, &args.data, options)?;
    print(&reading, complevel, args.json)
}

fn print(reading: &Reading, complevel: Complevel, json: bool) -> Result<()> {
    let (results, last) = (reading.results(), reading.outcome());
    let (tics, world_hash) = (last.tic, format!("{:016x}", last.world_hash));
    let mut out = std::io::stdout().lock();
    if json {
        let mut all = serde_json::json!(results);
        (all["tics"], all["world_hash"]) = (tics.into(), world_hash.into());
        all["complevel"] = complevel.number().into();
        return Ok(writeln!(out, "{all:#}")?);
    }
    let Results { levels, time, skill, category } = results;
    let time = time.map_or("no level finished".into(), |tics| format!("time {}", clock(tics)));
    writeln!(out, "{levels}\nSkill {skill}, category {}, {time}", category.unwrap_or_default())?;
    writeln!(out, "Played by the rules of {} (complevel {complevel}). {KILLS}", complevel.engine())?;
    Ok(writeln!(out, "{tics} tics ({}), ending in world {world_hash}", clock(tics))?)
}

/// A count of tics, or a time as `clock` writes it, with or without hours and hundredths.
fn tic_at(text: &str) -> Result<usize> {
    let (text, wrong) = (text.trim(), "expected a tic such as 1050, or a time such as 0:30 or 1:02:03.5");
    let Some((minutes, seconds)) = text.rsplit_once(':') else { return text.parse().context(wrong) };
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let [hours, minutes] = [hours, minutes].map(|part| part.parse::<u16>().map(f64::from).context(wrong));
    let seconds =
        seconds.parse().ok().filter(|seconds: &f64| (0.0..60.0).contains(seconds)).context(wrong)?;
    Ok((((hours? * 60.0 + minutes?) * 60.0 + seconds) * f64::from(TIC_RATE)).round() as usize)
}

/// The start of a demo is its first tic.
fn moment(text: &str) -> Result<NonZeroUsize> {
    Ok(NonZeroUsize::new(tic_at(text)?).unwrap_or(NonZeroUsize::MIN))
}
