//! Forged states with right checksums, against one reused instance. `make test-hostile` sends a million.

use edgedoom::Error;
use model::{Action, NewGame, Observe, Phase, Plate, Start, Step, Tic};
use wire::{Encoding, Request};

use super::monkey::{Monkey, rounds};
use super::{Play, map_names, native, on, request};
use crate::support::freedoom2;

#[test]
fn no_state_traps_hangs_or_leaves_a_mark() {
    let mut instance = freedoom2().instance().unwrap();
    let maps = map_names(freedoom2());
    let (mut tried, mut accepted) = (0, 0);
    for seed in rounds(30) {
        let mut monkey = Monkey::new(seed, true);
        let mut start = Start::New(monkey.game(&maps));
        for stage in 0..10 {
            let state = instance.step(&request(start, &monkey.tics(40))).unwrap().outcome.state;
            // On the mutants' own map, where any damage to what is baked would lie.
            let known = request(Start::State(state.clone()), &[Tic::default()]);
            let usual = freedoom2().instance().unwrap().step(&known).unwrap();
            for _ in 0..10 {
                let mutant = native().mutant(&state, monkey.rng.u64(..));
                tried += 1;
                let step = monkey.step(Start::State(mutant));
                let plates = vec![
                    Plate::default(),
                    Plate { look: step.look, wider: 50, scale: 30, quality: 40, taller: 9 },
                ];
                let hostile = match tried % 8 {
                    0 => Request::new(Step { plates, observe: Observe::NOTHING, ..step }, Encoding::Layered),
                    _ => Request::new(step, Encoding::Indexed),
                };
                match instance.step(&hostile) {
                    Ok(reply) => {
                        accepted += 1;
                        let alone = freedoom2().instance().unwrap().step(&hostile).unwrap();
                        assert!(reply == alone, "seed {seed}, stage {stage}: another game shows in a reply");
                    }
                    Err(Error::Refused { status: 400 | 409 | 413 | 422, .. }) => {}
                    Err(other) => panic!("seed {seed}, stage {stage}: {other}"),
                }
                assert!(
                    instance.step(&known).unwrap() == usual,
                    "seed {seed}, stage {stage}: the known game changed"
                );
            }
            start = Start::State(if stage == 5 { native().exited(&state) } else { state });
        }
        if tried % 50_000 == 0 {
            println!("{tried} so far");
        }
    }
    println!(
        "{accepted} of {tried} mutated states were accepted; memory is {} bytes",
        instance.memory_bytes()
    );
    assert!(accepted > tried / 2, "only {accepted} of {tried} reached the engine");
}

/// Where a state's last section starts, which is a seat's.
fn last_section(state: &[u8]) -> usize {
    let next = |at: usize| at + 4 + (u32::from_le_bytes(state[at..at + 4].try_into().unwrap()) >> 8) as usize;
    std::iter::successors(Some(11), |&at| Some(next(at)).filter(|&at| at < state.len() - 4)).last().unwrap()
}

/// Either would give the game to the first seat, which this netgame's state does not describe.
#[test]
fn a_menu_taken_from_a_game_of_one_neither_ends_nor_restarts_a_netgame() {
    for keys in [&[Action::EndGame][..], &[Action::Menu, Action::Confirm]] {
        let mut alone = Play::new(freedoom2(), on("MAP01"));
        alone.wait(10).taps(keys);
        let mut seat = alone.state[last_section(&alone.state)..].to_vec();
        assert!(alone.tap(Action::Confirm).level.time <= 1 && !alone.interface.menu);

        let mut netgame = Play::new(freedoom2(), NewGame { players: 2, ..on("MAP01") });
        netgame.view = 1;
        netgame.tic(Tic { leave: 1, ..Tic::default() }).wait(10);
        let state = &mut netgame.reply.outcome.state;
        let at = last_section(state);
        seat[0] = state[at];
        state.splice(at.., seat);
        doom_core::reseal(state);

        assert!(netgame.wait(1).interface.menu);
        netgame.tap(Action::Confirm);
        assert_eq!((netgame.phase, netgame.level.time), (Phase::Level, 13));
        assert!(netgame.players[0].is_none());
    }
}
