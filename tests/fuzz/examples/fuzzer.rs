//! libFuzzer on the target that `FUZZ_TARGET` names. Its seeds are written to the folder `corpus`.

#![no_main]

use std::sync::LazyLock;

use fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == wanted).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        std::process::exit(if wanted.is_empty() { 0 } else { 2 })
    })
});

fn plant_seeds() {
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(format!("corpus/seed-{index}"), seed).expect("run.sh makes the folder");
    }
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    let changed = (!seed.is_multiple_of(4)).then(|| (TARGET.mutate)(&input[..size], seed.into())).flatten();
    match changed.filter(|changed| changed.len() <= room) {
        Some(changed) => {
            input[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, room),
    }
});
