//! Demos as a script: the requests that a page would send for them, checked against the local engine.
//!
//! They are played once beforehand, so a player can start from any tic. Replies that are the local engine's byte for byte
//! cost only a hash while the clock runs. Any other is kept, once, and looked into afterwards.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use frame_codec::Decoder;
use model::{Start, Step, TIC_RATE, Tic};
use runtime::Game;
use wad::demo::Demo;
use wire::{Encoding, Frame, Reply, Request, binary};
use xxhash_rust::xxh3::xxh3_64;

use super::script::{Script, Span};
use crate::replies::difference;

/// The most that a request carries. The page stops its clock when it has had no answer for about so many.
const MOST_TICS: usize = TIC_RATE as usize;

pub struct Demos {
    local: Game,
    demos: Vec<Demo>,
    moments: Vec<Moment>,
    evidence: Mutex<Evidence>,
}

/// A tic of a demo.
struct Moment {
    demo: usize,
    tic: usize,
    /// What a client's decoder holds before it.
    held: Vec<u32>,
    /// These two are after it.
    state: Vec<u8>,
    frame: Vec<u8>,
}

/// A request's first moment and its last.
type Moments = (usize, usize);

#[derive(Default)]
struct Evidence {
    /// Replies by their hashes, which are right or are in one of the fields below.
    seen: HashSet<(Moments, u64)>,
    /// Each without its state, which was right, and with the hash of its frame in place of that.
    doubtful: BTreeMap<Moments, Vec<(Reply, u64)>>,
    /// Requests that end on the same tic mostly get the same.
    frames: HashMap<u64, Frame>,
    /// The first that was wrong at a glance, and in what.
    wrong: Option<(Moments, &'static str)>,
}

impl Demos {
    pub fn new(local: Game, demos: Vec<Demo>) -> Result<Self> {
        let mut instance = local.instance()?;
        let mut script = Self { local, demos, moments: Vec::new(), evidence: Mutex::default() };
        for demo in 0..script.demos.len() {
            let mut decoder = Decoder::default();
            for tic in 0..script.demos[demo].tics.len() {
                let at = script.moments.len();
                script.moments.push(Moment {
                    demo,
                    tic,
                    held: decoder.held(),
                    state: Vec::new(),
                    frame: Vec::new(),
                });
                let request = http::Request::post("/v1/step").header("content-type", binary::MEDIA_TYPE);
                let response = instance.call(&request.body(script.encode((at, at)))?)?;
                let reply = binary::decode_response(response.status().as_u16(), response.body());
                let reply = reply.with_context(|| format!("tic {} of the demo, here", tic + 1))?;
                let Some(Frame::Coded(frame)) = reply.frame else { bail!("the local engine drew no frame") };
                decoder.decode(&frame)?;
                (script.moments[at].state, script.moments[at].frame) = (reply.outcome.state, frame);
                script.evidence().seen.insert(((at, at), xxh3_64(response.body())));
            }
        }
        ensure!(!script.moments.is_empty(), "the demos have no tics");
        Ok(script)
    }

    /// None reaches back into an earlier demo.
    fn moments(&self, Span { last, unanswered }: Span) -> Moments {
        (last + 1 - unanswered.min(MOST_TICS).min(self.moments[last].tic + 1), last)
    }

    fn step(&self, (first, last): Moments) -> Step {
        let Moment { demo, tic, .. } = self.moments[first];
        let demo = &self.demos[demo];
        let start = match tic {
            0 => Start::New(demo.game.clone()),
            _ => Start::State(self.moments[first - 1].state.clone()),
        };
        let tics = demo.tics[tic..=self.moments[last].tic].iter().map(|&cmds| Tic { cmds, ..Tic::default() });
        Step { start, tics: tics.collect(), view: demo.view, ..Step::default() }
    }

    fn encode(&self, moments: Moments) -> Vec<u8> {
        let held = self.moments[moments.0].held.clone();
        binary::encode_request(&Request { held, ..Request::new(self.step(moments), Encoding::Coded) })
    }

    fn evidence(&self) -> MutexGuard<'_, Evidence> {
        self.evidence.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the part that is wrong at a glance, or keeps the rest for later.
    fn glance(&self, moments: Moments, body: &[u8], evidence: &mut Evidence) -> Result<(), &'static str> {
        let mut reply = binary::decode_reply(body).map_err(|_| "reply")?;
        if std::mem::take(&mut reply.outcome.state) != self.moments[moments.1].state {
            return Err("state");
        }
        let Some(Frame::Coded(frame)) = reply.frame.take() else { return Err("frame") };
        let hash = xxh3_64(&frame);
        evidence.frames.entry(hash).or_insert(Frame::Coded(frame));
        evidence.doubtful.entry(moments).or_default().push((reply, hash));
        Ok(())
    }

    fn first_difference(&self) -> Result<Option<(Moments, &'static str)>> {
        let mut evidence = self.evidence();
        if evidence.wrong.is_some() {
            return Ok(evidence.wrong);
        }
        let (doubtful, frames) =
            (std::mem::take(&mut evidence.doubtful), std::mem::take(&mut evidence.frames));
        let (mut local, mut decoder, mut decoded) = (self.local.instance()?, Decoder::default(), 0);
        for (moments @ (first, last), replies) in doubtful {
            // So that it holds what the request said that it did.
            for moment in &self.moments[std::mem::replace(&mut decoded, first)..first] {
                decoder.decode(&moment.frame)?;
            }
            let expected = local.step(&Request::new(self.step(moments), Encoding::Indexed))?;
            for (mut reply, frame) in replies {
                (reply.outcome.state, reply.frame) =
                    (self.moments[last].state.clone(), frames.get(&frame).cloned());
                if let Some(what) = difference(&reply, &expected, &mut decoder) {
                    evidence.wrong = Some((moments, what));
                    return Ok(evidence.wrong);
                }
            }
        }
        Ok(None)
    }
}

impl Script for Demos {
    fn steps(&self) -> usize {
        self.moments.len()
    }

    fn request(&self, span: Span) -> Bytes {
        self.encode(self.moments(span)).into()
    }

    fn accept(&self, span: Span, status: u16, body: &[u8]) -> bool {
        if status == 200 {
            let (moments, hash) = (self.moments(span), xxh3_64(body));
            let evidence = &mut *self.evidence();
            if evidence.wrong.is_none() && evidence.seen.insert((moments, hash)) {
                evidence.wrong = self.glance(moments, body, evidence).err().map(|what| (moments, what));
            }
        }
        status == 200
    }

    fn verify(&self) -> Result<()> {
        let Some(((_, last), what)) = self.first_difference()? else { return Ok(()) };
        bail!("tic {}: the deployment's {what} differs from the local engine's", self.moments[last].tic + 1)
    }
}
