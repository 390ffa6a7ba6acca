//! A demo played through the function.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use model::{Between, Phase, Screen, Start, Step};
use runtime::bake::Keep;
use runtime::{Data, report, user_file};
use wad::Bundle;
use wad::demo::{Demo, Origin, Reading};
use wire::{Encoding, Limits, Request};

use crate::film::Film;

/// A replay has no other requests to leave room for.
pub const MOST_PIXELS: u32 = 7680 * 4320;

/// What to draw, and where to. With neither `frames` nor `animation`, nothing is drawn.
pub struct Options {
    /// By default the seat of the player who recorded.
    pub view: Option<u8>,
    pub screen: Screen,
    pub between: Between,
    /// A folder for PNG files.
    pub frames: Option<PathBuf>,
    /// A GIF.
    pub animation: Option<PathBuf>,
    pub drawn: RangeInclusive<usize>,
    pub every: NonZeroUsize,
}

/// Plays the demo in a file or a lump to its end.
pub fn replay(file: &Path, data: &Data, options: Options) -> Result<Reading> {
    let Options { view, screen, between, frames, animation, drawn, every } = options;
    let loaded = data.load()?;
    let name = file.display().to_string();
    let bundle = Bundle::parse(&loaded.bundle)?;
    let bytes = find(file, &bundle)?;
    let demo = read(&bytes, &bundle).context(name.clone())?;
    let tics = demo.input().context(name.clone())?;
    let view = view.unwrap_or(demo.view);
    ensure!(view < demo.game.players, "{name}: it has no player in seat {view}");

    let drawn = *drawn.start()..=demo.tics.len().min(*drawn.end());
    let filming = frames.is_some() || animation.is_some();
    ensure!(
        !filming || !drawn.is_empty(),
        "{name}: there is nothing to draw: it has {} tics",
        demo.tics.len()
    );

    let limits = Limits { pixels: MOST_PIXELS, ..Limits::default() };
    let site = site::build(&site::Settings { limits, ..site::Settings::default() }, []);
    // The usual limits share their baked game with the library.
    let site = if Limits::default().check_screen(&screen).is_ok() { &[][..] } else { &site };
    let mut instance = runtime::bake_game(&loaded.bundle, site, Keep::Yes)?.instance()?;
    let mut film = Film::new(screen, frames, animation, every.get())?;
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
        let draw = drawn.contains(&tic) && (tic - drawn.start()).is_multiple_of(every.get());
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
    Ok(reading)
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
