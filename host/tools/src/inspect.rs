//! Finds a state in whatever a user has at hand, and asks the function what it holds.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use model::{Anatomy, Observe, Start, Step};
use runtime::{Data, Game, Instance, user_file};
use wire::{Encoding, Reply, Request};

pub struct Inspection {
    /// To a step of no tics that observes the world and the rules.
    pub reply: Reply,
    pub anatomy: Anatomy,
    pub bytes: usize,
}

/// `argument` is a link or base64url, or names a file with either, a save, a reply or raw bytes.
pub fn inspect(argument: &Path, data: &Data) -> Result<Inspection> {
    let (name, state) = if argument == Path::new("-") || argument.exists() {
        (argument.display().to_string(), from_file(user_file::read(argument)?))
    } else {
        let text = argument.to_string_lossy();
        // No state is this short, and none has a dot outside a link.
        ensure!(
            text.contains("://") || text.contains("#state=") || text.len() > 24 && !text.contains('.'),
            "{text}: there is no such file"
        );
        ("the argument, which names no file".into(), from_text(&text))
    };
    let state = wire::without_luggage(&state.context(name.clone())?).to_vec();
    let mut instance = Game::load(data)?.instance()?;
    let observe = Observe { world: true, rules: true, ..Observe::default() };
    let step = Step { start: Start::State(state.clone()), observe, ..Step::default() };
    let reply = instance.step(&Request::new(step, Encoding::None)).context(name)?;
    Ok(Inspection { reply, anatomy: anatomy(&mut instance, &state)?, bytes: state.len() })
}

fn from_file(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(b"EDR")
        && let Ok(reply) = wire::binary::decode_reply(&bytes)
    {
        return Ok(reply.outcome.state);
    }
    ensure!(!wad::demo::is_demo(&bytes), "this is a demo, not a state: play it with `edgedoom replay`");
    let text = user_file::text(&bytes);
    if text.chars().any(|letter| letter.is_ascii_control() && !letter.is_ascii_whitespace()) {
        return Ok(bytes);
    }
    from_text(&text)
}

fn from_text(text: &str) -> Result<Vec<u8>> {
    let text = text.trim();
    ensure!(!text.is_empty(), "it is empty");
    if text.starts_with('{') {
        let file: serde_json::Value = serde_json::from_str(text).context("its JSON is damaged")?;
        return from_base64(file["state"].as_str().context("its JSON has no \"state\"")?);
    }
    let (_, fragment) = text.split_once('#').unwrap_or_default();
    match form_urlencoded::parse(fragment.as_bytes()).find(|(name, _)| name == "state") {
        // Chat programs take the punctuation after a link for part of it.
        Some((_, state)) => from_base64(state.trim_end_matches(|letter| ".,;:!?)]>\"'".contains(letter))),
        None if text.contains("://") => bail!("this link holds no moment: it has no #state="),
        None => from_base64(text.trim_matches('"')),
    }
}

/// Also as the `base64` command writes it: in lines, and in the standard alphabet.
fn from_base64(text: &str) -> Result<Vec<u8>> {
    let text: String = text.split_whitespace().collect();
    Ok(wire::json::decode_state(&text.replace('+', "-").replace('/', "_"))?)
}

fn anatomy(instance: &mut Instance, state: &[u8]) -> Result<Anatomy> {
    let response = instance.call(&http::Request::post("/v1/inspect").body(state)?)?;
    if !response.status().is_success() {
        bail!(serde_json::from_slice::<wire::Problem>(response.body())?);
    }
    Ok(serde_json::from_slice(response.body())?)
}
