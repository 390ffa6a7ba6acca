//! A resident game is only a faster way to the same bytes.

use edgedoom::{Error, Game, Resident};
use model::{Cmd, Event, Outcome, Start, Step, Tic};
use wire::{Encoding, Frame, Request};

use super::monkey::{Monkey, rounds};
use super::{map_names, on};
use crate::support::{freedoom1, freedoom2, native};

fn run(resident: &mut Resident, start: Start, tics: Vec<Tic>) -> Result<Outcome, Error> {
    let state_at = Some(tics.iter().map(|tic| tic.repeat).sum());
    let step = Step { start, tics, state_at, ..Step::default() };
    Ok(resident.step(&Request::new(step, Encoding::None))?.0)
}

/// One game, by its states and resident. `meddle` may change what the resident is sent.
fn check_alike(game: &Game, seed: u64, meddle: fn(&mut Step)) -> Result<(), String> {
    let (mut instance, mut resident) = (game.instance().unwrap(), game.resident().unwrap());
    let (mut monkey, maps) = (Monkey::new(seed, seed.is_multiple_of(2)), map_names(game));
    let mut start = Start::New(monkey.game(&maps));
    let mut is_resident = false;
    for _ in 0..150 {
        let mut request = Request::new(monkey.step(start), Encoding::Indexed);
        let mut expected = instance.step(&request).unwrap();
        let state_at = request.step.state_at.take();
        let mut state = instance.step(&request).unwrap().outcome.state;
        if state_at.is_none() {
            (expected.outcome.state, expected.outcome.world_hash) = (Vec::new(), 0);
        }

        request.step.state_at = state_at;
        if std::mem::replace(&mut is_resident, true) {
            request.step.start = Resident::GO_ON;
        }
        meddle(&mut request.step);
        let (outcome, image) = resident.step(&request).unwrap();
        if outcome != expected.outcome || image != expected.frame.as_ref().and_then(Frame::image) {
            return Err(format!("the replies differ at tic {}", outcome.tic));
        }
        // Random play seldom finds an exit.
        if maps[0] == "MAP01" && monkey.rng.u8(..80) == 0 {
            (state, is_resident) = (native().exited(&state), false);
        }
        start = Start::State(state);
    }
    Ok(())
}

#[test]
fn it_answers_as_the_function_does() {
    for game in [freedoom1(), freedoom2()] {
        for seed in rounds(16) {
            assert_eq!(check_alike(game, seed, |_| {}), Ok(()), "seed {seed}");
        }
    }
}

#[test]
fn a_lost_event_is_caught() {
    let forget = |step: &mut Step| step.tics.iter_mut().take(1).for_each(|tic| _ = tic.events.pop());
    assert!(check_alike(freedoom2(), 1, forget).is_err());
}

#[test]
fn a_long_game_stays_small_and_exact() {
    let (mut instance, mut resident) = (freedoom2().instance().unwrap(), freedoom2().resident().unwrap());
    let armed = Tic { events: vec![(0, Event::Text("iddqdidfa".into()))], ..Tic::default() };
    let mut state = run(&mut resident, Start::New(on("MAP01")), vec![armed]).unwrap().state;
    let before = resident.memory_bytes();
    // Each shot of the shotgun spawns seven puffs.
    let cmds = [Some(Cmd { turn: 64, buttons: 1 | 4 | 2 << 3, ..Cmd::default() }), None, None, None];
    let tics =
        vec![Tic { repeat: 1000, cmds, events: vec![(0, Event::Text("idfa".into()))], ..Tic::default() }];
    for round in 0..60 {
        let step = Step { start: Start::State(state), tics: tics.clone(), ..Step::default() };
        state = instance.step(&Request::new(step, Encoding::None)).unwrap().outcome.state;
        assert!(run(&mut resident, Resident::GO_ON, tics.clone()).unwrap().state == state, "round {round}");
    }
    assert_eq!(resident.memory_bytes(), before);
}

#[test]
fn a_refused_start_leaves_the_game_as_it_was() {
    let mut resident = freedoom2().resident().unwrap();
    let refusal = run(&mut resident, Resident::GO_ON, vec![]).unwrap_err();
    assert!(refusal.to_string().starts_with("no game is resident"), "{refusal}");

    let walk =
        vec![Tic { repeat: 50, cmds: [Some(Cmd { forward: 50, ..Cmd::default() }); 4], ..Tic::default() }];
    let state = run(&mut resident, Start::New(on("MAP01")), walk).unwrap().state;
    // With a right checksum, it is refused only once the reader has replaced most of the game.
    let mut cut = run(&mut freedoom2().resident().unwrap(), Start::New(on("MAP02")), vec![]).unwrap().state;
    cut.truncate(cut.len() - 5);
    doom_core::reseal(&mut cut);
    for start in [Start::State(cut), Start::State(vec![1]), Start::New(on("E1M1"))] {
        assert!(matches!(run(&mut resident, start, vec![]), Err(Error::Refused { .. })));
        assert!(run(&mut resident, Resident::GO_ON, vec![]).unwrap().state == state);
    }
}

#[test]
fn no_request_over_http_reaches_it() {
    let step = Step { start: Start::New(on("MAP01")), ..Step::default() };
    let mut instance = freedoom2().instance().unwrap();
    let body = wire::binary::encode_request(&Request::new(step.clone(), Encoding::None));
    let request = http::Request::builder().method("resident").uri("/").body(body).unwrap();
    assert_eq!(instance.call(&request).unwrap().status(), 404);
    instance.step(&Request::new(step, Encoding::None)).unwrap();
    let going_on = Request::new(Step { start: Resident::GO_ON, ..Step::default() }, Encoding::None);
    assert!(matches!(instance.step(&going_on), Err(Error::Refused { status: 400, .. })));
}
