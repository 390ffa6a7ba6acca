//! Seeded random play, alone and together, in generated maps with generated patches and in the corpus's maps.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use model::Complevel;
use wad::builder::Wad;

use crate::arena::{self, MONSTERS};
use crate::harness::{Pair, STURDY, apart, corpus, random_play};

pub const LEVELS: [Complevel; 3] = [Complevel::Boom, Complevel::Mbf, Complevel::Mbf21];

/// The `usual` seeds, or those that `EDGEDOOM_SEEDS` gives as `FIRST..END`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("EDGEDOOM_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// A line for each game: how many tics were in step, or where the engines parted.
fn play(
    pair: &mut Pair,
    rng: &mut Rng,
    games: impl IntoIterator<Item = model::NewGame>,
    tics: usize,
) -> String {
    games.into_iter().fold(String::new(), |mut report, game| {
        let (players, mode, skill) = (game.players, game.mode, game.skill);
        match pair.play(&random_play(game, rng.u64(..), tics)) {
            Ok(played) => writeln!(report, "{}", played.tics),
            // dsda-doom 0.25 raises weapon 10, which is none, if no other is asked for when an empty one is put away.
            // Some generated patches crash it, too. Up to then it has been compared.
            Err(fault)
                if fault.contains("'s weapon is ") && fault.contains(", not 10")
                    || fault.contains("The game has crashed") =>
            {
                writeln!(
                    report,
                    "{}",
                    fault.split([' ', ':']).skip_while(|&word| word != "tic").nth(1).unwrap()
                )
            }
            Err(fault) => writeln!(report, "{fault} ({players} in {mode:?} on skill {skill})"),
        }
        .unwrap();
        report
    })
}

/// Runs a job for each seed, and fails unless every game was in step to its end.
fn run(seeds: Range<u64>, job: impl Fn(u64) -> String) {
    let (mut tics, mut faults) = (0, 0);
    for seed in seeds {
        for line in apart(&seed.to_string(), |seed| job(seed.parse().unwrap())).lines() {
            match line.parse::<usize>() {
                Ok(more) => tics += more,
                Err(_) => {
                    println!("seed {seed}: {line}");
                    faults += 1;
                }
            }
        }
    }
    println!("{tics} tics in step");
    assert!(faults == 0 && tics > 0, "{faults} games went out of step");
}

fn in_arenas(seed: u64, maps: usize, tics: usize) -> String {
    let (rng, complevel) = (&mut Rng::with_seed(seed), LEVELS[seed as usize % LEVELS.len()]);
    let names = Vec::from_iter((1..=maps).map(|number| format!("MAP{number:02}")));
    let wad = names.iter().fold(Wad::new(), |wad, name| {
        let plan = arena::plan(rng, &MONSTERS[..MONSTERS.len() - 2 * usize::from(!seed.is_multiple_of(4))]);
        arena::add_map(wad, name, &plan, rng)
    });
    let patch = arena::patch(rng, complevel);
    let mut pair = Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[patch.as_bytes()]);
    let games = Vec::from_iter(names.iter().map(|name| arena::game(rng, name, complevel)));
    play(&mut pair, rng, games, tics)
}

#[test]
fn a_little_random_play_is_in_step() {
    run(seeds(0..3), |seed| in_arenas(seed, 3, 700));
}

#[test]
#[ignore = "long"]
fn random_play_in_generated_maps_is_in_step() {
    run(seeds(0..150), |seed| in_arenas(seed, 12, 2500));
}

/// The corpus's maps that have no demos, each with a patch if it comes with one, and the earliest rules for it.
const UNRECORDED: [(&str, &str, usize); 22] = [
    ("helion/boomactions.wad", "", 0),
    ("helion/boomphysics.wad", "", 0),
    ("helion/dropoff.wad", "", 0),
    ("helion/mikoveyor.wad", "", 0),
    ("helion/silentteleport.wad", "", 0),
    ("helion/voodoo.wad", "", 0),
    ("helion/lineeffect.wad", "", 1),
    ("project-damage/maps.wad", "", 0),
    ("woof/battle.wad", "woof/friend.deh", 1),
    ("woof/battle.wad", "woof/dogfly.deh", 1),
    ("woof/donut.wad", "woof/fly.deh", 1),
    ("woof/hockey.wad", "", 1),
    ("woof/mbfedit.wad", "", 1),
    ("freedoom-0.7/MAP04.wad", "woof/grenade.deh", 1),
    ("freedoom-0.7/MAP10.wad", "woof/mine.deh", 1),
    ("freedoom-0.7/MAP22.wad", "woof/mushroom.deh", 1),
    ("freedoom-0.8/MAP03.wad", "woof/fireplas.deh", 1),
    ("intercep3/Benthic_Refinery-plain.wad", "", 2),
    ("intercep3/Eleftheria-plain.wad", "", 2),
    ("intercep3/Manifestation-plain.wad", "", 2),
    ("intercep3/Cosmic_Factory-plain.wad", "", 2),
    ("herschel/MAP01-plain.wad", "", 2),
];

#[test]
#[ignore = "long"]
fn random_play_in_the_corpus_is_in_step() {
    let Some(corpus) = corpus() else { return };
    run(seeds(0..4 * UNRECORDED.len() as u64), |seed| {
        let (rng, (maps, patch, earliest)) =
            (&mut Rng::with_seed(seed), UNRECORDED[seed as usize % UNRECORDED.len()]);
        let read = |name| std::fs::read(corpus.join(name)).unwrap();
        let (bytes, patch) = (read(maps), if patch.is_empty() { STURDY.into() } else { read(patch) });
        let lumps = Wad::parse(&bytes).unwrap().lumps;
        let names = lumps.windows(2).filter(|pair| pair[1].0.starts_with(b"THINGS"));
        let names = Vec::from_iter(names.map(|pair| String::from_utf8_lossy(&pair[0].0).replace('\0', "")));
        let iwad = if names[0].starts_with("MAP") { "freedoom2.wad" } else { "freedoom1.wad" };
        let mut pair = Pair::new(iwad, &[&bytes], &[STURDY.as_bytes(), &patch]);
        // Few of these maps have starts for more than one.
        let games = LEVELS[earliest..].iter().map(|&level| {
            let name = &names[rng.usize(..names.len())];
            model::NewGame { players: 1, mode: model::Mode::Coop, ..arena::game(rng, name, level) }
        });
        let games = Vec::from_iter(games);
        play(&mut pair, rng, games, 3000)
    });
}
