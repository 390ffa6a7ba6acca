//! A run's requests, played again and written as a demo.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use model::{Cmd, Complevel, Outcome, SEATS, Start, Step, TIC_RATE, Tic};
use runtime::bake::Keep;
use runtime::{Data, Instance, user_file};
use serde_json::value::RawValue;
use wad::demo::Demo;
use wire::{Encoding, Limits, Request};

use crate::output::Inputs;

/// One entry of a run may be far longer than a request to a host: up to a day of play.
const LIMITS: Limits = Limits {
    tics: 24 * 60 * 60 * TIC_RATE,
    events: u32::MAX,
    body_bytes: u32::MAX,
    pixels: u32::MAX,
    work: u32::MAX,
};
const TICS_A_STEP: usize = 256;

/// Plays the run in a file, and writes its demo to another. Gives the demo's length in tics.
pub fn export(run: &Path, data: &Data, out: &Path) -> Result<usize> {
    let name = run.display().to_string();
    let steps = read(&user_file::text(&user_file::read(run)?)).context(name.clone())?;
    let sources = data.read()?;
    let mut output = Inputs::new(Some(run), &sources).create(out)?;
    let loaded = wad::load(&sources)?;
    Data::report(&sources, &loaded);
    let mut instance = runtime::bake_game(&loaded.bundle, &[], Keep::Yes)?.instance()?;
    let mut demo = follow(&mut instance, steps).context(name.clone())?;
    // Another port would take the IWAD's own release unless it is told.
    if data.gameversion.is_some() || data.complevel.is_some_and(|level| level != Complevel::Vanilla) {
        demo.game.complevel.get_or_insert(wad::Bundle::parse(&loaded.bundle)?.complevel);
    }
    output.write_all(&demo.to_bytes().context(CANNOT).context(name)?)?;
    output.finish()?;
    Ok(demo.tics.len())
}

const CANNOT: &str = "no demo can hold this run";

/// Requests in a row, as in JSON Lines, or in a list.
fn read(text: &str) -> Result<Vec<Step>> {
    let requests: Vec<&RawValue> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    }
    .context("this is not JSON")?;
    let decode = |(number, request): (usize, &RawValue)| {
        let request = wire::json::decode_request(request.get().as_bytes(), &LIMITS);
        Ok(request.with_context(|| format!("request {number}"))?.step)
    };
    (1..).zip(requests).map(decode).collect()
}

/// What one request added to the run of an earlier one.
struct Leg {
    after: Option<usize>,
    cmds: Vec<[Option<Cmd>; SEATS]>,
}

/// Plays every request. A log may hold forks, rewinds and repeats, so the demo is found by going back
/// from the last request through those whose states it came from.
fn follow(instance: &mut Instance, steps: Vec<Step>) -> Result<Demo> {
    let hasher = RandomState::new();
    let mut makers = HashMap::new();
    let mut legs = Vec::<Leg>::new();
    let mut recording = None;
    for step in steps {
        let place = format!("request {}", legs.len() + 1);
        let after = match &step.start {
            Start::New(_) => None,
            Start::State(state) => Some(*makers.get(&hasher.hash_one(state)).with_context(|| {
                format!("{place}: no earlier request gave its state, and a state holds no commands")
            })?),
        };
        let outcome = play(instance, step).context(place)?;
        makers.entry(hasher.hash_one(&outcome.state)).or_insert(legs.len());
        legs.push(Leg { after, cmds: outcome.cmds });
        recording = outcome.recording;
    }
    ensure!(!legs.is_empty(), "it holds no request");
    let recording = recording.context(r#"the game was not started with "record": true, or has not begun"#)?;
    if let Some(reason) = recording.spoiled {
        bail!("{CANNOT}: {reason}");
    }

    let backwards = std::iter::successors(legs.last(), |leg| Some(&legs[leg.after?]));
    // Whatever came before the recording's own tics was the title's demos, or an earlier game.
    let mut tics: Vec<_> =
        backwards.flat_map(|leg| leg.cmds.iter().rev()).take(recording.tics as usize).copied().collect();
    tics.reverse();
    ensure!(!tics.is_empty(), "no tic of the game has been played");
    Ok(Demo::new(recording.game, tics))
}

/// Runs a step up to its `state_at`, in pieces. The outcome has the commands of all tics that ran any.
fn play(instance: &mut Instance, Step { mut start, tics, state_at, .. }: Step) -> Result<Outcome> {
    let singly = tics.into_iter().flat_map(|tic| {
        let (again, count) = (Tic { cmds: tic.cmds, ..Tic::default() }, tic.repeat as usize);
        std::iter::once(Tic { repeat: 1, ..tic }).chain(std::iter::repeat(again)).take(count)
    });
    let mut tics = singly.take(state_at.map_or(usize::MAX, |count| count as usize)).peekable();
    let mut cmds = Vec::new();
    loop {
        let step = Step { start, tics: tics.by_ref().take(TICS_A_STEP).collect(), ..Step::default() };
        let outcome = instance.step(&Request::new(step, Encoding::None))?.outcome;
        cmds.extend(outcome.cmds.iter().filter(|seats| seats.iter().any(Option::is_some)));
        if tics.peek().is_none() {
            return Ok(Outcome { cmds, ..outcome });
        }
        start = Start::State(outcome.state);
    }
}
