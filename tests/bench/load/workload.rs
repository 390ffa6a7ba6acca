//! Demos to play, and fixed requests with their right answers for a load that must not ease when the server lags.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use edgedoom::{Data, Game, Instance};
use model::{Start, Step, Tic};
use tools::crowd::{Cause, Crowd, Script, Span, Tally, Transport};
use wad::demo::Demo;
use wire::{Encoding, Frame, Request, binary};
use xxhash_rust::xxh3::xxh3_64;

/// For each player. A browser stops at six, but then a slow server would slow its own load.
pub const CONNECTIONS: usize = 24;

pub struct Exchange {
    pub request: Bytes,
    pub status: u16,
    pub reply_hash: u64,
}

/// The game that a server plays unless it is told otherwise.
pub const USUAL_IWAD: &str = "freedoom1.wad";

/// Each step is one exchange, whatever has become of those before it.
pub struct Workload {
    exchanges: Vec<Exchange>,
    wrong: AtomicUsize,
}

impl Workload {
    pub fn new(exchanges: Vec<Exchange>) -> Arc<Self> {
        Arc::new(Self { exchanges, wrong: 0.into() })
    }

    /// Fails for any answer but the library's, or a 503 with `Retry-After`.
    pub async fn play(self: &Arc<Self>, port: u16, players: u32, seconds: u32, seed: u64) -> Result<Tally> {
        let crowd = Crowd { lanes: Some(CONNECTIONS), seed, ..crowd(port, players, seconds) };
        let tally = crowd.play(self.clone()).await?;
        let statuses = tally.errors.iter().filter(|(failure, _)| matches!(failure.cause, Cause::Status(_)));
        let refusals: u64 = statuses.map(|(_, count)| count).sum();
        ensure!(refusals == tally.put_off.count(), "some answers are not the library's: {:?}", tally.errors);
        Ok(tally)
    }

    fn exchange(&self, span: Span) -> &Exchange {
        &self.exchanges[span.last]
    }
}

impl Script for Workload {
    fn steps(&self) -> usize {
        self.exchanges.len()
    }

    fn request(&self, span: Span) -> Bytes {
        self.exchange(span).request.clone()
    }

    fn accept(&self, span: Span, status: u16, body: &[u8]) -> bool {
        let expected = self.exchange(span);
        if status == expected.status && xxh3_64(body) != expected.reply_hash {
            self.wrong.fetch_add(1, Relaxed);
        }
        status == expected.status
    }

    fn verify(&self) -> Result<()> {
        let wrong = self.wrong.load(Relaxed);
        ensure!(wrong == 0, "{wrong} replies differ from the library's");
        Ok(())
    }
}

/// Players who post to a server on loopback, as the page does.
pub fn crowd(port: u16, players: u32, seconds: u32) -> Crowd {
    let url = format!("http://127.0.0.1:{port}");
    Crowd { url, transport: Transport::Http, players, seconds, lanes: None, seed: players.into() }
}

/// The requests that had neither a reply nor a refusal.
pub fn lost(tally: &Tally) -> u64 {
    tally.error_count() - tally.put_off.count()
}

/// An IWAD's four.
pub fn demos(iwad: &str) -> Result<Vec<Demo>> {
    let bundle = Data::iwad(iwad).load()?.bundle;
    let bundle = wad::Bundle::parse(&bundle)?;
    let read = |name| {
        let mut demo = Demo::parse(bundle.lump(name).context("a demo is missing")?, bundle.rules.mode)?;
        // It is the game's own anyway, and an earlier release takes none.
        demo.game.complevel = None;
        Ok(demo)
    };
    ["DEMO1", "DEMO2", "DEMO3", "DEMO4"].into_iter().map(read).collect()
}

/// One for each `tics` tics of the demos, each with a coded frame.
pub fn exchanges(iwad: &str, tics: usize) -> Result<Vec<Exchange>> {
    let mut instance = Game::load(&Data::iwad(iwad))?.instance()?;
    let mut exchanges = Vec::new();
    for demo in demos(iwad)? {
        let mut start = Start::New(demo.game);
        let mut decoder = frame_codec::Decoder::default();
        for cmds in demo.tics.chunks(tics) {
            let tics = cmds.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
            let step = Step { start, tics, ..Step::default() };
            let request = Request { held: decoder.held(), ..Request::new(step, Encoding::Coded) };
            let (exchange, reply) = answer(&mut instance, binary::encode_request(&request))?;
            let reply = binary::decode_reply(&reply)?;
            if let Some(Frame::Coded(frame)) = &reply.frame {
                decoder.decode(frame)?;
            }
            start = Start::State(reply.outcome.state);
            exchanges.push(exchange);
        }
    }
    Ok(exchanges)
}

/// Damages every tenth request, so that refusals have their chance to leak too.
pub fn spoil(exchanges: &mut [Exchange]) -> Result<()> {
    let mut instance = Game::load(&Data::default())?.instance()?;
    let mut dice = fastrand::Rng::with_seed(1);
    for exchange in exchanges.iter_mut().step_by(10) {
        let mut request = exchange.request.to_vec();
        request[dice.usize(..exchange.request.len())] ^= dice.u8(1..);
        *exchange = answer(&mut instance, request)?.0;
    }
    Ok(())
}

pub fn answer(instance: &mut Instance, request: Vec<u8>) -> Result<(Exchange, Vec<u8>)> {
    let request = http::Request::post("/v1/step").header("content-type", binary::MEDIA_TYPE).body(request)?;
    let (head, reply) = instance.call(&request)?.into_parts();
    let exchange = Exchange {
        request: request.into_body().into(),
        status: head.status.as_u16(),
        reply_hash: xxh3_64(&reply),
    };
    Ok((exchange, reply))
}
