//! Hostile states against the native engine, where a sanitizer can watch every access: `make test-hostile`
//! runs many more than this does by default. The root crate does the same to the real guest.

use model::{Error, Start};

use crate::monkey::{Monkey, rounds};
use crate::{engine, map_names, step};

#[test]
fn a_state_that_is_accepted_steps_draws_and_saves() {
    let engine = &mut *engine();
    let maps = map_names(engine);
    let (mut accepted, mut tried) = (0, 0);
    for seed in rounds(20) {
        let mut monkey = Monkey::new(seed, true);
        let mut start = Start::New(monkey.game(&maps));
        for stage in 0..10 {
            let mut state = step(engine, start, &monkey.tics(60), false).unwrap().state;
            for _ in 0..10 {
                let mutant = engine.mutant(&state, monkey.rng.u64(..));
                tried += 1;
                match engine.step(&monkey.step(Start::State(mutant)), &mut |_| {}) {
                    Ok(outcome) => {
                        accepted += 1;
                        let reopened = step(engine, Start::State(outcome.state), &[], false);
                        assert_eq!(
                            reopened.err(),
                            None,
                            "seed {seed}: the engine refuses a state that it made"
                        );
                    }
                    Err(Error::Malformed(cause)) => {
                        assert!(
                            cause.starts_with("the state is damaged") || cause.starts_with("view"),
                            "{cause}"
                        )
                    }
                    Err(_) => {}
                }
            }
            if stage == 4 {
                state = engine.exited(&state);
            }
            start = Start::State(state);
        }
    }
    println!("{accepted} of {tried} mutated states were accepted");
    assert!(accepted > tried / 2, "only {accepted} of {tried} reached the engine");
}
