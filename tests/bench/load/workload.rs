//! The requests that a page would send while playing an IWAD's demos, with their right answers.

use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use edgedoom::{Data, Game, Instance};
use model::{Start, Step, Tic};
use wire::{Encoding, Frame, Request, binary};
use xxhash_rust::xxh3::xxh3_64;

pub struct Exchange {
    pub request: Bytes,
    pub status: u16,
    pub reply_hash: u64,
}

/// The game that a server plays unless it is told otherwise.
pub const USUAL_IWAD: &str = "freedoom1.wad";

pub type Workload = Arc<[Exchange]>;

/// One exchange for each `tics` tics of the four demos, each with a coded frame.
pub fn demos(iwad: &str, tics: usize) -> Result<Vec<Exchange>> {
    let bundle = Data::iwad(iwad).load()?.bundle;
    let bundle = wad::Bundle::parse(&bundle)?;
    let mut instance = Game::load(&Data::iwad(iwad))?.instance()?;
    let mut exchanges = Vec::new();
    for name in ["DEMO1", "DEMO2", "DEMO3", "DEMO4"] {
        let demo =
            wad::demo::Demo::parse(bundle.lump(name).context("a demo is missing")?, bundle.rules.mode)?;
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
