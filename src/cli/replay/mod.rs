//! `edgedoom replay`: a demo played through the function.

pub mod export;
mod film;
mod screen;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use model::{Phase, Start, Step, TIC_RATE};
use wad::Bundle;
pub use wad::demo::clock;
use wad::demo::{Demo, Origin, Reading, Results};
use wire::{Encoding, Limits, Request};

use crate::Data;
use crate::cli::{report, user_file};
use film::Film;
use runtime::bake::{self, Keep};
use screen::ScreenArgs;

const EXAMPLES: &str = "\
Examples:
  edgedoom replay DEMO1
  edgedoom replay run.lmp --iwad freedoom2.wad --file map.wad
  edgedoom replay run.lmp --animation run.gif --from 350 --to 700 --every 2
  edgedoom replay run.lmp --frames out --screen 1280x720";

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
    let (screen, between) = (args.screen.screen()?, args.screen.between);
    let loaded = args.data.load()?;
    let name = args.demo.display().to_string();
    let bundle = Bundle::parse(&loaded.bundle)?;
    let bytes = find(&args.demo, &bundle)?;
    let demo = read(&bytes, &bundle).context(name.clone())?;
    let tics = demo.input().context(name.clone())?;
    let view = args.view.unwrap_or(demo.view);
    ensure!(view < demo.game.players, "{name}: it has no player in seat {view}");

    let drawn = args.from.get()..=args.to.unwrap_or(usize::MAX).min(demo.tics.len());
    let filming = args.frames.is_some() || args.animation.is_some();
    ensure!(
        !filming || !drawn.is_empty(),
        "{name}: there is nothing to draw: it has {} tics",
        demo.tics.len()
    );

    let limits = Limits { pixels: screen::MOST_PIXELS, ..Limits::default() };
    let site = site::build(&site::Settings { limits, ..site::Settings::default() }, []);
    // The usual limits share their baked game with the library.
    let site = if Limits::default().check_screen(&screen).is_ok() { &[][..] } else { &site };
    let mut instance = bake::game(&loaded.bundle, site, Keep::Yes)?.instance()?;
    let mut film = Film::new(screen, args.frames, args.animation, args.every.get())?;
    let start = Start::New(demo.game.clone());
    let function = &mut |step| instance.step(&Request::new(step, Encoding::None)).map(|reply| reply.outcome);
    let mut reading = Reading::begin(start, tics.clone(), function).context(name.clone())?;
    let mut before_film = (0, reading.outcome().state.clone());
    let mut ending = Ok(());
    while ending.is_ok() && !reading.is_over() {
        ending = reading.advance(function);
        if reading.played() < *drawn.start() {
            before_film = (reading.played(), reading.outcome().state.clone());
        }
    }

    // Even of a demo that the engine cannot finish.
    let (done, mut state) = before_film;
    for tic in (done + 1..=reading.played().min(*drawn.end())).take_while(|_| filming) {
        let draw = drawn.contains(&tic) && (tic - drawn.start()).is_multiple_of(args.every.get());
        let tics = vec![tics[tic - 1].clone()];
        let step = Step { start: Start::State(state), tics, view, screen, between, ..Step::default() };
        let request = Request::new(step, if draw { Encoding::Indexed } else { Encoding::None });
        let reply = instance.step(&request).with_context(|| format!("{name}: tic {tic}"))?;
        if let Some(image) = reply.frame.as_ref().and_then(wire::Frame::image) {
            film.add(tic, image)?;
        }
        state = reply.outcome.state;
    }
    film.finish()?;
    ending.with_context(|| format!("{name}: tic {}", reading.played() + 1))?;

    if reading.outcome().phase == Phase::Title {
        report::warning(format_args!("{name}: the game was over after tic {}", reading.played()));
    }
    if let Some(misfit) = reading.misfit(&Origin::of(&bytes), &bundle.title) {
        report::warning(format_args!("{name}: {misfit}"));
    }
    print(&reading, args.json)
}

fn print(reading: &Reading, json: bool) -> Result<()> {
    let (results, last) = (reading.results(), reading.outcome());
    let (tics, world_hash) = (last.tic, format!("{:016x}", last.world_hash));
    let mut out = std::io::stdout().lock();
    if json {
        let mut all = serde_json::json!(results);
        (all["tics"], all["world_hash"]) = (tics.into(), world_hash.into());
        return Ok(writeln!(out, "{all:#}")?);
    }
    let Results { levels, time, skill, category } = results;
    let time = time.map_or("no level finished".into(), |tics| format!("time {}", clock(tics)));
    writeln!(out, "{levels}\nSkill {skill}, category {}, {time}", category.unwrap_or_default())?;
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

/// A file comes before a lump of the same name, and as in vanilla it may be named without `.lmp`.
pub(crate) fn find(name: &Path, bundle: &Bundle) -> Result<Vec<u8>> {
    if name == "-" {
        return user_file::read(name);
    }
    let files = [name.to_owned(), name.with_added_extension("lmp"), name.with_added_extension("LMP")];
    if let Some(file) = files.iter().find(|file| file.exists() && !file.is_dir()) {
        return user_file::read(file);
    }
    match name.to_str().filter(|name| name.len() <= 8).and_then(|name| bundle.lump(name)) {
        Some(lump) => Ok(lump.to_vec()),
        None => bail!("{}: there is no such file, and no such lump in the game data", name.display()),
    }
}

fn read(bytes: &[u8], bundle: &Bundle) -> Result<Demo> {
    let demo = Demo::parse(bytes, bundle.rules.mode)?;
    let map = demo.game.map.as_deref().unwrap_or_default();
    ensure!(
        bundle.map(map).is_some(),
        "it plays {map}, which {} does not have: name the demo's own WADs with --iwad and --file",
        bundle.title
    );
    Ok(demo)
}
