//! Forged states with right checksums, against one reused instance. `make test-hostile` sends a million.

use edgedoom::Error;
use model::{Start, Tic};

use super::monkey::{Monkey, rounds};
use super::{map_names, native, on, request};
use crate::support::freedoom2;

#[test]
fn no_state_traps_hangs_or_leaves_a_mark() {
    let mut instance = freedoom2().instance().unwrap();
    let maps = map_names(freedoom2());
    let known_start =
        instance.step(&request(Start::New(on("MAP01")), &Monkey::new(7, false).tics(200))).unwrap();
    let known = request(Start::State(known_start.outcome.state), &[Tic::default()]);
    let usual = instance.step(&known).unwrap();

    let (mut tried, mut accepted) = (0, 0);
    for seed in rounds(30) {
        let mut monkey = Monkey::new(seed, true);
        let mut start = Start::New(monkey.game(&maps));
        for stage in 0..10 {
            let state = instance.step(&request(start, &monkey.tics(40))).unwrap().outcome.state;
            for _ in 0..10 {
                let mutant = native().mutant(&state, monkey.rng.u64(..));
                let count = monkey.rng.usize(..6);
                tried += 1;
                match instance.step(&request(Start::State(mutant), &monkey.tics(count))) {
                    Ok(_) => accepted += 1,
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
    }
    println!(
        "{accepted} of {tried} mutated states were accepted; memory is {} bytes",
        instance.memory_bytes()
    );
    assert!(accepted > tried / 2, "only {accepted} of {tried} reached the engine");
}
