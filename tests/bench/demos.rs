//! Every tic of the demos, through the stock engine and through the function.
//!
//! The run goes in rounds, each a short stretch of every demo measured in every way, so that whatever else
//! the machine is doing slows all the figures alike.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use edgedoom::{Data, Game, Instance};
use frame_codec::Decoder;
use http::{Request, Response};
use indicatif::ProgressIterator;
use model::{Plate, Step};
use wad::builder::Wad;
use wire::{Encoding, Frame};
use xxhash_rust::xxh3::xxh3_64;

use crate::native::Native;
use crate::own_native::OwnNative;
use crate::samples::Samples;
use crate::sizes::{self, WIDE};
use crate::stock::{IWADS, Track};

const ROUNDS: usize = 20;
/// What the page asks for in a fight at 1.5 Mbit/s: see `make bench-browser`.
const QUALITY: u8 = 50;

/// An IWAD, and the instance that is reused for all its games.
pub struct Host {
    pub name: &'static str,
    pub release: String,
    pub instance: Instance,
    game: Game,
    own_native: OwnNative,
}

/// A demo being played.
struct Player {
    host: usize,
    track: Track,
    native: Native,
    state: Vec<u8>,
    decoder: Decoder,
    /// The tags of the last layered frame's backdrop.
    backdrop: Vec<u32>,
}

/// One tic's requests.
struct Call {
    host: usize,
    player: usize,
    /// How far into its round it comes.
    moment: f64,
    raw: Request<Vec<u8>>,
    coded: Request<Vec<u8>>,
    profiled: Request<Vec<u8>>,
    wide: Request<Vec<u8>>,
    lossy: Request<Vec<u8>>,
    step: Step,
}

pub fn post(path: &str, request: &wire::Request) -> Result<Request<Vec<u8>>> {
    let builder = Request::post(path).header("content-type", wire::binary::MEDIA_TYPE);
    Ok(builder.body(wire::binary::encode_request(request))?)
}

/// Gives the hosts, and the number of demos.
pub fn measure(samples: &mut Samples) -> Result<(Vec<Host>, usize)> {
    let (mut hosts, mut players) = (Vec::new(), Vec::new());
    for (host, name) in IWADS.into_iter().enumerate() {
        let (path, data) = (wad::files::find(Path::new(name))?, Data::iwad(name));
        let bundle = data.load()?.bundle;
        for track in Track::all_in(&bundle)? {
            let native = Native::start(&path, &track.lump)?;
            players.push(Player {
                host,
                track,
                native,
                state: Vec::new(),
                decoder: Decoder::default(),
                backdrop: Vec::new(),
            });
        }
        let release = Wad::parse(&std::fs::read(&path)?)?.get_mut("FREEDOOM").cloned().unwrap_or_default();
        let release = String::from_utf8_lossy(&release);
        let game = Game::load(&data)?;
        hosts.push(Host {
            name,
            release: release.trim().into(),
            instance: game.instance()?,
            game,
            own_native: OwnNative::start(name)?,
        });
    }

    for round in (0..ROUNDS).progress() {
        let mut calls = Vec::new();
        for (number, player) in players.iter_mut().enumerate() {
            let [first, end] = [round, round + 1].map(|round| player.track.demo.tics.len() * round / ROUNDS);
            calls.extend(player.prepare(number, first..end, &mut hosts[player.host].instance, samples)?);
            player.native.run(end - first, samples)?;
            player.native.run_naively(samples)?;
        }
        for call in &calls {
            samples.add("in_a_row_us", timed(|| hosts[call.host].instance.call(&call.raw))?.1);
        }
        calls.sort_by(|a, b| a.moment.total_cmp(&b.moment));
        measure_round(&mut hosts, &in_turns(&calls)?, samples)?;
        let steps: Vec<_> = calls.iter().step_by(sizes::ONE_IN).map(|call| (call.host, &call.step)).collect();
        sizes::measure(&mut hosts, &steps, samples)?;
    }
    Ok((hosts, players.len()))
}

impl Player {
    /// Plays some tics untimed, as the page would, and keeps their requests.
    fn prepare(
        &mut self,
        player: usize,
        tics: Range<usize>,
        instance: &mut Instance,
        samples: &mut Samples,
    ) -> Result<Vec<Call>> {
        let mut calls = Vec::new();
        for tic in tics.clone() {
            let step = self.track.step(tic, std::mem::take(&mut self.state));
            let raw = wire::Request::new(step.clone(), Encoding::Indexed);
            let coded = wire::Request {
                held: self.decoder.held(),
                ..wire::Request::new(step.clone(), Encoding::Coded)
            };
            let reply = instance.step(&coded)?;
            let Some(Frame::Coded(frame)) = reply.frame else { bail!("the reply has no coded frame") };
            self.decoder.decode(&frame)?;
            self.state = reply.outcome.state;
            samples.add("state_bytes", self.state.len() as f64);
            samples.add("frame_bytes", frame.len() as f64);
            let plates = vec![Plate { quality: QUALITY, ..Plate::default() }];
            let lossy = wire::Request {
                held: self.backdrop.clone(),
                parts: vec![0, u32::MAX],
                ..wire::Request::new(Step { plates, ..step.clone() }, Encoding::Layered)
            };
            let Some(Frame::Layered(frame)) = instance.step(&lossy)?.frame else {
                bail!("the reply has no layers")
            };
            self.backdrop = backdrop_tags(&frame).context("the layered frame is cut short")?;
            samples.add("jpeg_bytes", frame.len() as f64);
            calls.push(Call {
                lossy: post("/v1/step", &lossy)?,
                host: self.host,
                player,
                moment: (tic - tics.start) as f64 / tics.len() as f64,
                raw: post("/v1/step", &raw)?,
                coded: post("/v1/step", &coded)?,
                profiled: post("/v1/step?profile", &coded)?,
                wide: post(
                    "/v1/step",
                    &wire::Request::new(Step { screen: WIDE, ..step.clone() }, Encoding::Indexed),
                )?,
                step,
            });
        }
        Ok(calls)
    }
}

/// Of a layered frame, as docs/frame-codec.md lays it out.
fn backdrop_tags(frame: &[u8]) -> Option<Vec<u32>> {
    let uint = |rest: &mut &[u8]| {
        let bytes = rest.split_off(..=rest.iter().position(|&byte| byte < 128)?)?;
        Some(bytes.iter().rev().fold(0, |value, &byte| value << 7 | usize::from(byte & 127)))
    };
    let skip_block = |rest: &mut &[u8]| uint(rest).and_then(|length| rest.split_off(..length).map(drop));
    let rest = &mut frame.get(1..)?;
    for _ in 0..uint(rest)? {
        uint(rest).and_then(|_| skip_block(rest))?;
    }
    (0..6).try_for_each(|_| uint(rest).map(drop))?;
    let mut band = |_| {
        let tag = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        skip_block(rest).map(|()| tag)
    };
    (0..2).map(&mut band).collect()
}

/// The calls, each with whether to time it. No timed one follows one of its own game on its host: where a long demo
/// would, an untimed one from another game comes between.
fn in_turns(calls: &[Call]) -> Result<Vec<(&Call, bool)>> {
    let (mut turns, mut last) = (Vec::new(), [None; IWADS.len()]);
    for (at, call) in calls.iter().enumerate() {
        if last[call.host].replace(call.player).is_none_or(|player| player == call.player) {
            let mut earlier = calls[..at].iter().rev().chain(calls.iter().rev());
            let other = earlier.find(|other| other.host == call.host && other.player != call.player);
            turns.push((other.context("an IWAD has only one demo")?, false));
        }
        turns.push((call, true));
    }
    Ok(turns)
}

type Pick = fn(&Call) -> &Request<Vec<u8>>;

fn measure_round(hosts: &mut [Host], turns: &[(&Call, bool)], samples: &mut Samples) -> Result<()> {
    // Gives a digest of every reply.
    let mut run = |key: &str, request: Pick, is_fresh: bool| -> Result<Vec<u64>> {
        let run_one = |&(call, is_timed): &(&Call, bool)| {
            let host = &mut hosts[call.host];
            let (response, time) = match is_fresh {
                true => timed(|| host.game.instance()?.call(request(call)))?,
                false => timed(|| host.instance.call(request(call)))?,
            };
            match key {
                _ if !is_timed => {}
                "stages" => samples.add_stages(&response)?,
                _ => samples.add(key, time),
            }
            Ok(digest(response.body()))
        };
        turns.iter().map(run_one).collect()
    };
    let raw = run("warm_us", |call| &call.raw, false)?;
    ensure!(run("fresh_us", |call| &call.raw, true)? == raw, "a fresh instance and a reused one disagree");
    let coded = run("coded_us", |call| &call.coded, false)?;
    ensure!(
        run("default_us", |call| &call.coded, true)? == coded,
        "a fresh instance and a reused one disagree"
    );
    run("stages", |call| &call.profiled, false)?;
    run("jpeg_us", |call| &call.lossy, false)?;
    run("wide_us", |call| &call.wide, false)?;

    for (number, host) in hosts.iter_mut().enumerate() {
        let own: Vec<_> = turns.iter().zip(&raw).filter(|((call, _), _)| call.host == number).collect();
        let answers = host.own_native.run(own.iter().map(|((call, _), _)| &call.raw.body()[..]))?;
        for (((_, is_timed), expected), (time, body)) in own.into_iter().zip(answers) {
            ensure!(body == *expected, "the native build and the guest disagree");
            is_timed.then(|| samples.add("own_native_us", time));
        }
    }
    Ok(())
}

/// The response, which must be a success, and the microseconds that it took.
pub fn timed(
    call: impl FnOnce() -> Result<Response<Vec<u8>>, edgedoom::Error>,
) -> Result<(Response<Vec<u8>>, f64)> {
    let began = Instant::now();
    let response = call()?;
    let time = began.elapsed().as_secs_f64() * 1e6;
    ensure!(response.status().is_success(), "refused: {}", String::from_utf8_lossy(response.body()));
    Ok((response, time))
}

pub fn digest(body: &[u8]) -> u64 {
    xxh3_64(body)
}
