//! The fuzz targets without the fuzzer: their seeds, and a fixed series of mutations.

use std::panic::catch_unwind;

use fastrand::Rng;
use fuzz::{TARGETS, Target};

const MUTATIONS: usize = 2000;

#[track_caller]
fn run(target: &Target, input: &[u8]) -> bool {
    catch_unwind(|| (target.run)(input))
        .unwrap_or_else(|_| panic!("the target {} fails on b\"{}\"", target.name, input.escape_ascii()))
}

fn mutate(input: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..input.len());
    let span = at..input.len().min(at + random.usize(1..16));
    match random.u8(..8) {
        0..3 => input[at] ^= 1 << random.u8(..8),
        3..5 => input[at] = random.choice([0, 1, 0x7f, 0x80, 0xff, b'-', b'9']).unwrap(),
        5 => _ = input.drain(span),
        6 => _ = input.splice(at..at, input[span].to_vec()),
        _ => input.truncate(at),
    }
}

#[test]
fn seeds_are_accepted_and_their_mutations_break_nothing() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        for (index, seed) in seeds.iter().enumerate() {
            assert!(run(target, seed), "the target {} refuses its seed {index}", target.name);
        }
        let mut random = Rng::with_seed(1);
        let mut accepted = 0;
        for seed in seeds.iter().cycle().take(MUTATIONS) {
            let mut input = (target.mutate)(seed, random.u64(..)).unwrap_or(seed.clone());
            while !input.is_empty() && (input == *seed || random.bool()) {
                mutate(&mut input, &mut random);
            }
            accepted += usize::from(run(target, &input));
        }
        assert!((1..MUTATIONS).contains(&accepted), "{}: {accepted} mutations were accepted", target.name);
    }
}
