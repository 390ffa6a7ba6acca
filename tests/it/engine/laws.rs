//! Pure, composable and portable, under seeded random input through every menu, cheat and screen. Each
//! check is also shown a function that breaks its law.

use edgedoom::Game;
use model::{Action, Between, Complevel, Event, Observe, Start, Step, Tic};
use wad::builder::Wad;
use wire::{Encoding, Frame, Reply, Request};

use super::arena::Arena;
use super::monkey::{Monkey, rounds};
use super::patches::splices;
use super::{baked, map_names, native, request};
use crate::support::{freedoom1, freedoom2};

type Function<'a> = &'a mut dyn FnMut(&Request) -> Reply;

fn reused(game: &Game) -> impl FnMut(&Request) -> Reply + use<> {
    let mut instance = game.instance().unwrap();
    move |request| instance.step(request).unwrap()
}

fn agree<T: PartialEq>(what: &str, tic: u32, a: T, b: T) -> Result<(), String> {
    if a == b { Ok(()) } else { Err(format!("the {what} differs at tic {tic}")) }
}

/// Five games take turns on `function`, and each reply must be the one that `reference` gives.
fn check_pure(function: Function, reference: Function, maps: &[String], seed: u64) -> Result<(), String> {
    let mut games: Vec<_> = (0..5)
        .map(|game| {
            let mut monkey = Monkey::new(5 * seed + game, game % 2 == 0);
            (Start::New(monkey.game(maps)), monkey)
        })
        .collect();
    for _ in 0..25 {
        for (start, monkey) in &mut games {
            let count = monkey.rng.usize(..20);
            let mut request = request(std::mem::take(start), &monkey.tics(count));
            let step = &mut request.step;
            (step.screen, step.between, step.observe.labels) =
                (monkey.screen(), monkey.between(), monkey.rng.bool());
            step.observe.depth = step.observe.labels;
            step.look = monkey.rng.i16(..);
            let (reply, expected) = (function(&request), reference(&request));
            agree("outcome", reply.outcome.tic, &reply.outcome, &expected.outcome)?;
            let [frame, right] = [&reply, &expected].map(|it| it.frame.as_ref().and_then(Frame::image));
            agree("frame", reply.outcome.tic, frame, right)?;
            *start = Start::State(reply.outcome.state);
        }
    }
    Ok(())
}

/// A game goes on a tic at a time, drawn in any way or not at all, and again in leaps.
fn check_composable(function: Function, maps: &[String], seed: u64) -> Result<(), String> {
    let mut monkey = Monkey::new(seed, seed.is_multiple_of(2));
    let rules = monkey.game(maps);
    let views = if rules.netgame == Some(true) { 4 } else { 1 };
    let mut start = Start::New(rules);
    for _ in 0..6 {
        let count = monkey.rng.usize(1..80);
        let tics = monkey.tics(count);
        let (screen, between) = (monkey.screen(), monkey.between());
        let drawn = |start, tics: &[Tic], between| {
            let step = Step { start, tics: tics.to_vec(), screen, between, ..Step::default() };
            Request::new(step, Encoding::Indexed)
        };
        let early = function(&drawn(start.clone(), &tics, between));
        let mut leap = drawn(start.clone(), &tics, Between::default());
        let whole = function(&leap);
        let state_at = monkey.rng.usize(1..=count);
        leap.step.state_at = Some(state_at as u32);
        let rolled_back = function(&leap);
        agree("frame with state_at", whole.outcome.tic, &rolled_back.frame, &whole.frame)?;

        let (mut cmds, mut happenings) = (Vec::new(), Vec::new());
        for (tic, done) in tics.iter().zip(1..) {
            if done == count {
                let last = function(&drawn(start.clone(), std::slice::from_ref(tic), between));
                agree("state with between", last.outcome.tic, &early.outcome.state, &whole.outcome.state)?;
                agree("frame with between", last.outcome.tic, &last.frame, &early.frame)?;
            }
            let (screen, between, rng) = (monkey.screen(), monkey.between(), &mut monkey.rng);
            let observe = Observe { labels: rng.u8(..20) == 0, ..Observe::default() };
            let step = Step {
                start,
                tics: vec![tic.clone()],
                view: rng.u8(..views),
                observe,
                screen,
                between,
                look: rng.i16(..),
                ..Step::default()
            };
            let encoding =
                [Encoding::None, Encoding::None, Encoding::Indexed, Encoding::Coded][rng.usize(..4)];
            let outcome = function(&Request::new(step, encoding)).outcome;
            if done == state_at {
                let (there, here) = (&rolled_back.outcome, &outcome);
                agree(
                    "state at state_at",
                    outcome.tic,
                    (&there.state, there.world_hash),
                    (&here.state, here.world_hash),
                )?;
            }
            cmds.extend(outcome.cmds);
            happenings.extend(outcome.happenings);
            start = Start::State(outcome.state);
        }
        let still = function(&drawn(start.clone(), &[], between));
        let tic = whole.outcome.tic;
        agree("state", tic, &still.outcome.state, &whole.outcome.state)?;
        agree("world's hash", tic, still.outcome.world_hash, whole.outcome.world_hash)?;
        agree("frame", tic, &still.frame, &whole.frame)?;
        agree("list of commands", tic, cmds, whole.outcome.cmds)?;
        agree("list of happenings", tic, happenings, whole.outcome.happenings)?;
        // Random play seldom finds an exit.
        if let (Start::State(state), true) = (&mut start, maps[0] == "MAP01" && monkey.rng.u8(..4) == 0) {
            *state = native().exited(state);
        }
    }
    Ok(())
}

#[test]
fn a_reused_instance_answers_as_a_fresh_one_does() {
    for game in [freedoom1(), freedoom2()] {
        let (mut function, maps) = (reused(game), map_names(game));
        for seed in rounds(4) {
            let fresh = &mut |request: &Request| reused(game)(request);
            assert_eq!(check_pure(&mut function, fresh, &maps, seed), Ok(()), "seed {seed}");
        }
    }
}

#[test]
fn a_pixel_left_from_another_game_is_caught() {
    let (mut function, mut left) = (reused(freedoom2()), None);
    let leaky = &mut |request: &Request| {
        let mut reply = function(request);
        if let Some(Frame::Indexed { pixels, .. }) = &mut reply.frame {
            pixels[2000] = left.replace(pixels[2000]).unwrap_or(pixels[2000]);
        }
        reply
    };
    let found = check_pure(leaky, &mut reused(freedoom2()), &map_names(freedoom2()), 0);
    assert!(found.unwrap_err().starts_with("the frame differs"));
}

#[test]
fn many_tics_in_one_request_are_as_many_requests_of_one() {
    for game in [freedoom1(), freedoom2()] {
        let (mut function, maps) = (reused(game), map_names(game));
        for seed in rounds(40) {
            assert_eq!(check_composable(&mut function, &maps, seed), Ok(()), "seed {seed}");
        }
    }
}

/// The other tests play Freedoom under the later rules too, but it has none of their specials or pointers.
#[test]
fn the_laws_hold_among_booms_specials_with_a_patch_for_mbf21() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let maps = ["MAP02", "MAP03"];
    let wad = maps.into_iter().zip(0..).fold(Wad::new(), |wad, (map, seed)| {
        let line_types = &Vec::from_iter((0..50).flat_map(|_| [rng.i16(199..270), rng.i16(0x2f80..)]));
        Arena { seed, size: 8, line_types, sector_types: &[0x300, 0x3e4, 0x89, 0x2000] }.add_to(wad, map)
    });
    let game = &baked("freedoom2.wad", &wad.lump("DEHACKED", splices(rng, Complevel::Mbf21)), &maps);
    let (mut function, maps) = (reused(game), maps.map(String::from));
    for seed in rounds(12) {
        assert_eq!(check_composable(&mut function, &maps, seed), Ok(()), "seed {seed}");
    }
    for seed in rounds(2) {
        let fresh = &mut |request: &Request| reused(game)(request);
        assert_eq!(check_pure(&mut function, fresh, &maps, seed), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_state_that_forgets_a_held_key_is_caught() {
    let mut function = reused(freedoom2());
    let forgetful = &mut |request: &Request| {
        let mut request = request.clone();
        if let Some(Tic { events, .. }) = request.step.tics.first_mut() {
            events.insert(0, (0, Event::Up(Action::Forward)));
        }
        function(&request)
    };
    let found = (0..8).find_map(|seed| check_composable(forgetful, &map_names(freedoom2()), seed).err());
    assert!(found.unwrap().starts_with("the state"));
}

/// With 64-bit pointers, another compiler and other addresses, no state or pixel changes.
#[test]
fn a_native_build_answers_as_the_guest_does() {
    let elsewhere = &mut |request: &Request| {
        let mut engine = native();
        let outcome = engine.step(&request.step, &mut |_| {}).unwrap();
        let model::Image { size, pixels, palette } = engine.image();
        Reply {
            outcome,
            frame: Some(Frame::Indexed { size, pixels: pixels.to_vec(), palette: Box::new(*palette) }),
        }
    };
    for seed in rounds(4) {
        let found = check_pure(&mut reused(freedoom2()), elsewhere, &map_names(freedoom2()), 100 + seed);
        assert_eq!(found, Ok(()), "seed {seed}");
    }
}
