//! Every tic of the demos, through the stock engine and through the function.
//!
//! The run goes in rounds, each a short stretch of every demo measured in every way, so that whatever else
//! the machine is doing slows all the figures alike.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use edgedoom::http::{Request, Response};
use edgedoom::wad::builder::Wad;
use edgedoom::wire::{self, Encoding, Frame};
use edgedoom::{Data, Game, Instance, wad};
use frame_codec::Decoder;
use indicatif::ProgressIterator;
use xxhash_rust::xxh3::xxh3_64;

use crate::native::Native;
use crate::samples::Samples;
use crate::stock::{IWADS, Track};

const ROUNDS: usize = 20;

/// An IWAD, and the instance that is reused for all its games.
pub struct Host {
    pub name: &'static str,
    pub release: String,
    pub instance: Instance,
    game: Game,
}

/// A demo being played.
struct Player {
    host: usize,
    track: Track,
    native: Native,
    state: Vec<u8>,
    decoder: Decoder,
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
            players.push(Player { host, track, native, state: Vec::new(), decoder: Decoder::default() });
        }
        let release = Wad::parse(&std::fs::read(&path)?)?.get_mut("FREEDOOM").cloned().unwrap_or_default();
        let release = String::from_utf8_lossy(&release);
        let game = Game::load(&data)?;
        hosts.push(Host { name, release: release.trim().into(), instance: game.instance()?, game });
    }

    for round in (0..ROUNDS).progress() {
        let mut calls = Vec::new();
        for (number, player) in players.iter_mut().enumerate() {
            let [first, end] = [round, round + 1].map(|round| player.track.demo.tics.len() * round / ROUNDS);
            calls.extend(player.prepare(number, first..end, &mut hosts[player.host].instance, samples)?);
            player.native.run(end - first, samples)?;
            player.native.run_naively(samples)?;
        }
        calls.sort_by(|a, b| a.moment.total_cmp(&b.moment));

        let mut bodies = Vec::new();
        reuse(
            &mut hosts,
            &calls,
            |call| &call.raw,
            |response, time| {
                samples.add("warm_us", time);
                bodies.push(digest(response));
                Ok(())
            },
        )?;
        for (call, body) in calls.iter().zip(bodies) {
            let (response, time) = timed(|| hosts[call.host].game.instance()?.call(&call.raw))?;
            samples.add("fresh_us", time);
            ensure!(digest(&response) == body, "a fresh instance and a reused one disagree");
        }
        reuse(
            &mut hosts,
            &calls,
            |call| &call.coded,
            |_, time| {
                samples.add("coded_us", time);
                Ok(())
            },
        )?;
        reuse(&mut hosts, &calls, |call| &call.profiled, |response, _| samples.add_stages(response))?;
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
            let coded =
                wire::Request { held: self.decoder.held(), ..wire::Request::new(step, Encoding::Coded) };
            let reply = instance.step(&coded)?;
            let Some(Frame::Coded(frame)) = reply.frame else { bail!("the reply has no coded frame") };
            self.decoder.decode(&frame)?;
            self.state = reply.outcome.state;
            samples.add("state_bytes", self.state.len() as f64);
            samples.add("frame_bytes", frame.len() as f64);
            calls.push(Call {
                host: self.host,
                player,
                moment: (tic - tics.start) as f64 / tics.len() as f64,
                raw: post("/v1/step", &raw)?,
                coded: post("/v1/step", &coded)?,
                profiled: post("/v1/step?profile", &coded)?,
            });
        }
        Ok(calls)
    }
}

/// Times calls on the reused instances. No timed request follows one of its own game on its instance: where
/// a long demo would, an untimed one from another game comes between.
fn reuse(
    hosts: &mut [Host],
    calls: &[Call],
    request: fn(&Call) -> &Request<Vec<u8>>,
    mut record: impl FnMut(&Response<Vec<u8>>, f64) -> Result<()>,
) -> Result<()> {
    let mut last = vec![None; hosts.len()];
    for (at, call) in calls.iter().enumerate() {
        let instance = &mut hosts[call.host].instance;
        if last[call.host].replace(call.player).is_none_or(|player| player == call.player) {
            let mut earlier = calls[..at].iter().rev().chain(calls.iter().rev());
            let other = earlier.find(|other| other.host == call.host && other.player != call.player);
            instance.call(request(other.context("an IWAD has only one demo")?))?;
        }
        let (response, time) = timed(|| instance.call(request(call)))?;
        record(&response, time)?;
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

fn digest(response: &Response<Vec<u8>>) -> u64 {
    xxh3_64(response.body())
}
