//! The laws and the limits, with patches. The engine's other tests try the later rules on unpatched data.

use doom_core::{Crowd, Engine};
use fastrand::Rng;
use model::{Cmd, Complevel, Error, NewGame, Outcome, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;

use crate::arena::{self, MONSTERS};
use crate::harness::{Pair, apart, random_play};
use crate::patches::{self, Patch};
use crate::random::{LEVELS, seeds};
use crate::specials;

fn step(engine: &mut Engine, start: Start, tics: &[Tic]) -> Result<Outcome, Error> {
    engine.step(&Step { start, tics: tics.to_vec(), draw: true, ..Step::default() }, &mut |_| {})
}

fn on_first_map(complevel: Complevel) -> NewGame {
    NewGame { map: Some("MAP01".into()), complevel: Some(complevel), ..NewGame::default() }
}

/// Calls `check` for games of random play under each of the rules, with a generated patch: among monsters, and among
/// specials of every kind.
fn in_arena(seed: &str, check: fn(&mut Engine, &mut Rng, NewGame, &[Tic])) -> String {
    let seed = seed.parse().unwrap();
    let rng = &mut Rng::with_seed(seed);
    let wad = arena::add_map(Wad::new(), "MAP01", &arena::plan(rng, &MONSTERS), rng);
    let wad = specials::add_any(wad, "MAP02", seed).to_bytes();
    let mut pair = Pair::new("freedoom2.wad", &[&wad], &[patches::splices(rng, Complevel::Mbf21).as_bytes()]);
    for (level, map) in LEVELS.into_iter().flat_map(|level| [(level, "MAP01"), (level, "MAP02")]) {
        let demo = random_play(arena::game(rng, map, level), rng.u64(..), 400);
        let tics = Vec::from_iter(demo.tics.iter().map(|&cmds| Tic { cmds, ..Tic::default() }));
        check(&mut pair.engine, rng, demo.game, &tics);
    }
    String::new()
}

#[test]
fn one_step_of_many_tics_is_many_steps_of_one() {
    let check = |engine: &mut Engine, _: &mut Rng, game: NewGame, tics: &[Tic]| {
        let mut state = step(engine, Start::New(game), &[]).unwrap().state;
        assert_eq!(state[2], 2, "the later rules have a format of their own");
        for stretch in tics.chunks(40) {
            let at_once = (
                step(engine, Start::State(state.clone()), stretch).unwrap().state,
                engine.image().pixels.to_vec(),
            );
            assert_ne!(at_once.0, state);
            state = stretch
                .chunks(1)
                .fold(state, |state, tic| step(engine, Start::State(state), tic).unwrap().state);
            assert!(at_once == (state.clone(), engine.image().pixels.to_vec()));
        }
    };
    seeds(0..1).for_each(|seed| _ = apart(&seed.to_string(), |seed| in_arena(seed, check)));
}

#[test]
fn a_forged_state_that_is_accepted_steps_draws_and_saves() {
    let check = |engine: &mut Engine, rng: &mut Rng, game: NewGame, tics: &[Tic]| {
        let (mut start, mut accepted) = (Start::New(game), 0);
        for stretch in tics.chunks(40) {
            let state = step(engine, start, stretch).unwrap().state;
            for _ in 0..20 {
                let mutant = engine.mutant(&state, rng.u64(..));
                if let Ok(outcome) = step(engine, Start::State(mutant), &stretch[..8]) {
                    accepted += 1;
                    assert_eq!(step(engine, Start::State(outcome.state), &[]).err(), None);
                }
            }
            start = Start::State(state);
        }
        assert!(accepted > 60, "only {accepted} of 200 reached the rules");
    };
    seeds(0..1).for_each(|seed| _ = apart(&seed.to_string(), |seed| in_arena(seed, check)));
    println!("{} forged states", seeds(0..1).count() * 6 * 200);
}

#[test]
fn endless_work_fails_the_step_and_a_crowd_does_not() {
    apart("", |_| {
        // A zombieman jumps to the frame that it is in, and a shotgun guy fires two billion bullets.
        let mut patch = Patch::new(100);
        let endless = patch.frame(1, 2000, Some("RandomJump"), &[2000, 256]);
        let volley = patch.frame(1, 0, Some("MonsterBulletAttack"), &[0, 0, i32::MAX, 0, 1]);
        patch.block("Thing 2", &[("First moving frame", endless)]);
        patch.block("Thing 3", &[("First moving frame", volley)]);
        let room = Plan::new(&["aaa"]).thing(1, (0, 0), 0);
        let maps = [("MAP02", 3004), ("MAP03", 9)].into_iter();
        let wad =
            maps.fold(Wad::new(), |wad, (name, kind)| wad.map(name, &room.clone().thing(kind, (2, 0), 180)));
        let wad =
            wad.map("MAP01", &Plan::new(&vec!["a".repeat(20); 20]).cell_size(512).thing(1, (10, 10), 0));
        let engine = &mut Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[patch.finish().as_bytes()]).engine;
        let second = [Tic { repeat: 35, ..Tic::default() }];
        for (map, cause) in [("MAP02", "call each other"), ("MAP03", "spawning")] {
            let game = NewGame { map: Some(map.into()), ..on_first_map(Complevel::Mbf21) };
            let error = step(engine, Start::New(game), &second).expect_err("the step fails").to_string();
            assert!(error.contains(cause), "{error}");
        }

        let empty = step(engine, Start::New(on_first_map(Complevel::Mbf21)), &[]).unwrap().state;
        let crowd = engine
            .crowded(&empty, Crowd { thing: "imp", total: 10_000, reach: 4800, is_solid: true, tics: 8 });
        assert!(step(engine, Start::State(crowd), &second).unwrap().state.len() > 100_000);
        String::new()
    });
}

/// A demon treads on a touchy zombieman beside a step, whose clip is dropped in the middle of that move.
#[test]
fn a_thing_spawned_in_the_middle_of_a_move_hides_no_line_from_it() {
    apart("", |_| {
        let hall = Plan::new(&["aaba"]).sector('b', |it| it.floor = 16).thing(1, (3, 0), 180);
        let wad = Wad::new().map("MAP01", &hall.thing(3002, (0, 0), 0).thing_at(3004, (244, -64), 0));
        let mut patch = Patch::new(100);
        patch.block("Thing 2", &[("Bits", 0x1040_0006), ("Initial frame", 967)]);
        let mut pair = Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[patch.finish().as_bytes()]);
        let still = vec![[Some(Cmd::default()), None, None, None]; 150];
        pair.play(&Demo::new(on_first_map(Complevel::Mbf), still)).unwrap();
        String::new()
    });
}

#[test]
fn a_chain_of_blasts_far_deeper_than_actions_may_nest_is_in_step() {
    apart("", |_| {
        let hall = Plan::new(&vec!["a".repeat(10); 10]).thing(1, (0, 0), 0);
        let barrels =
            (0..900).fold(hall, |hall, at| hall.thing_at(2035, (200 + at % 30 * 30, -64 - at / 30 * 30), 0));
        let mut patch = Patch::new(30_000);
        patch.block("Thing 31", &[("Death frame", 811), ("Hit points", 1)]);
        let mut pair = Pair::new(
            "freedoom2.wad",
            &[&Wad::new().map("MAP01", &barrels).to_bytes()],
            &[patch.finish().as_bytes()],
        );
        let [idle, firing] =
            [0, 1].map(|buttons| vec![[Some(Cmd { buttons, ..Cmd::default() }), None, None, None]; 50]);
        for level in LEVELS {
            let [idle, firing] = [&idle, &firing]
                .map(|tics| pair.play(&Demo::new(on_first_map(level), tics.clone())).unwrap());
            assert_ne!(idle.digest, firing.digest);
        }
        String::new()
    });
}
