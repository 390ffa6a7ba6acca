//! The state's reader and the engine behind it. An input is a binary request whose state has its checksum
//! repaired, so the fuzzer works on the game and on what is done in it at once.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use doom_core::Engine;
use model::{Action, Error, Event, NewGame, Outcome, Start, Step, Tic};
use wire::{Encoding, Limits, Request, binary};

use crate::monkey::Monkey;

const LIMITS: Limits = Limits { tics: 40, events: 200, body_bytes: 1 << 16, pixels: 1 << 17, work: u32::MAX };

/// Phase 2, unless `EDGEDOOM_TEST_IWAD` names another: a process can hold only one game's data.
fn engine() -> MutexGuard<'static, Engine> {
    static ENGINE: LazyLock<Mutex<Engine>> = LazyLock::new(|| {
        let name = std::env::var("EDGEDOOM_TEST_IWAD").unwrap_or("freedoom2.wad".into());
        let sources = wad::files::read(Some(name.as_ref()), &[], &[], None).unwrap();
        Mutex::new(Engine::boot(wad::load(&sources).unwrap().bundle.leak(), &mut |_, _, _| {}).unwrap())
    });
    ENGINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn decode(input: &[u8]) -> Option<Step> {
    let mut step = binary::decode_request(input, &LIMITS).ok()?.step;
    if let Start::State(state) = &mut step.start {
        doom_core::reseal(state);
    }
    Some(step)
}

fn encode(step: Step) -> Vec<u8> {
    binary::encode_request(&Request::new(step, Encoding::Indexed))
}

fn play(engine: &mut Engine, start: Start, tics: Vec<Tic>) -> Result<Outcome, Error> {
    engine.step(&Step { start, tics, ..Step::default() }, &mut |_| {})
}

fn drawn(engine: &mut Engine, step: &Step) -> Result<(Outcome, Vec<u8>), Error> {
    let outcome = engine.step(&Step { draw: true, ..step.clone() }, &mut |_| {})?;
    Ok((outcome, engine.image().pixels.to_vec()))
}

pub fn run(input: &[u8]) -> bool {
    let Some(step) = decode(input) else { return false };
    let engine = &mut *engine();
    let first = drawn(engine, &step);
    let Ok((outcome, _)) = &first else { return false };
    let reopened = engine.inspect(&outcome.state);
    assert_eq!(reopened.err(), None, "the engine refuses a state that it made");
    // Another game in between, so that whatever a restore forgets to set has changed.
    let map = Some(engine.game().maps[input.len() % 2].name.clone());
    let busy =
        [Event::Stick(9, 9), Event::Down(Action::Run), Event::Down(Action::Gamma), Event::Down(Action::Menu)];
    let events = (0..4).flat_map(|seat| busy.clone().map(|event| (seat, event))).collect();
    let other = Start::New(NewGame { map, players: 4, ..NewGame::default() });
    play(engine, other, vec![Tic { events, ..Tic::default() }]).unwrap();
    assert!(drawn(engine, &step) == first, "the same request got another reply");
    true
}

/// Forges the state by its structure, or plays on from it, and then asks for something else of it.
pub fn mutate(input: &[u8], seed: u64) -> Option<Vec<u8>> {
    let (engine, step) = (&mut *engine(), decode(input)?);
    let mut monkey = Monkey::new(seed, true);
    let tics = if monkey.rng.bool() { step.tics } else { Vec::new() };
    let outcome = play(engine, step.start, tics).ok()?;
    monkey.is_netgame = outcome.players[1..].iter().any(Option::is_some);
    let state = match monkey.rng.u8(..20) {
        0 => engine.exited(&outcome.state),
        1..6 => outcome.state,
        _ => engine.mutant(&outcome.state, seed),
    };
    Some(encode(monkey.step(Start::State(state))))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let engine = &mut *engine();
    let maps: Vec<_> = engine.game().maps.iter().map(|map| map.name.clone()).collect();
    let seed = |seed| {
        let mut monkey = Monkey::new(seed, true);
        let game = monkey.game(&maps);
        let state = play(engine, Start::New(game), monkey.tics(200)).unwrap().state;
        let state = if seed % 4 == 0 { engine.exited(&state) } else { state };
        encode(Step { start: Start::State(state), tics: monkey.tics(3), ..Step::default() })
    };
    (0..64).map(seed).collect()
}
