//! A demo played through the function.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use model::{Between, Complevel, Observe, Phase, Screen, Start, Step};
use runtime::bake::Keep;
use runtime::{Data, report};
use wad::Bundle;
use wad::demo::Reading;
use wire::{Encoding, Limits, Request};

use crate::demo_file::{self, Opened};
use crate::film::Film;
use crate::output::Output;
use crate::trace;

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
    /// A file for the place of every thing on every tic.
    pub trace: Option<PathBuf>,
}

/// Plays the demo in a file or a lump to its end. Also gives the complevel that it was played by.
pub fn replay(file: &Path, data: &Data, options: Options) -> Result<(Reading, Complevel)> {
    let Options { view, screen, between, frames, animation, drawn, every, trace } = options;
    let Opened { tape, loaded, inputs } = demo_file::open(file, data)?;
    let name = file.display().to_string();
    let bundle = Bundle::parse(&loaded.bundle)?;
    let complevel = bundle.rules_of(&tape.game).context(name.clone())?.complevel;
    let view = view.unwrap_or(tape.view);
    ensure!(view < tape.game.players, "{name}: it has no player in seat {view}");

    let drawn = *drawn.start()..=tape.len().min(*drawn.end());
    let filming = frames.is_some() || animation.is_some();
    ensure!(!filming || !drawn.is_empty(), "{name}: there is nothing to draw: it has {} tics", tape.len());
    ensure!(trace.is_none() || trace != animation, "the trace and the animation need a file each");

    let limits = Limits { pixels: MOST_PIXELS, ..Limits::default() };
    let site = site::build(&site::Settings { limits, ..site::Settings::default() }, []);
    // The usual limits share their baked game with the library.
    let site = if Limits::default().check_screen(&screen).is_ok() { &[][..] } else { &site };
    let mut instance = runtime::bake_game(&loaded.bundle, site, Keep::Yes)?.instance()?;
    let mut film = Film::new(&inputs, screen, frames, animation, every.get())?;
    let mut trace = trace.map(|path| inputs.create(&path)).transpose()?;
    let (start, footer) = (Start::New(tape.game.clone()), tape.footer.clone());
    let function = &mut |step| instance.step(&Request::new(step, Encoding::None)).map(|reply| reply.outcome);
    let mut reading = Reading::begin(start, tape, function).context(name.clone())?;
    // The tics that a second pass goes through one at a time.
    let wanted = if trace.is_some() {
        1..=usize::MAX
    } else if filming {
        drawn.clone()
    } else {
        0..=0
    };
    let mut before = (0, reading.outcome().state.clone());
    let mut ending = Ok(());
    while ending.is_ok() && !reading.is_over() {
        ending = reading.advance(function);
        if reading.played() < *wanted.start() {
            before = (reading.played(), reading.outcome().state.clone());
        }
    }

    // Even of a demo that the engine cannot finish.
    let ((done, mut state), mut last) = (before, None);
    let observe = Observe { world: trace.is_some(), ..Observe::default() };
    for tic in done + 1..=reading.played().min(*wanted.end()) {
        let draw = filming && drawn.contains(&tic) && (tic - drawn.start()).is_multiple_of(every.get());
        let tics = vec![reading.input().tic(tic - 1)];
        let step =
            Step { start: Start::State(state), tics, view, screen, between, observe, ..Step::default() };
        let request = Request::new(step, if draw { Encoding::Indexed } else { Encoding::None });
        let reply = instance.step(&request).with_context(|| format!("{name}: tic {tic}"))?;
        if let Some(image) = reply.frame.as_ref().and_then(wire::Frame::image) {
            film.add(tic, image)?;
        }
        if let (Some(out), Some(last)) = (&mut trace, &last) {
            let function = |step| Ok(instance.step(&Request::new(step, Encoding::None))?.outcome);
            trace::write_line(out, tic - 1, [last, &reply.outcome], function)?;
        }
        state = last.insert(reply.outcome).state.clone();
    }
    film.finish()?;
    trace.map(Output::finish).transpose()?;
    ending.with_context(|| format!("{name}: tic {}", reading.played() + 1))?;

    if reading.outcome().phase == Phase::Title {
        report::warning(format_args!("{name}: the game was over after tic {}", reading.played()));
    }
    if let Some(misfit) = reading.misfit(&footer, &bundle.title) {
        report::warning(format_args!("{name}: {misfit}"));
    }
    Ok((reading, complevel))
}
