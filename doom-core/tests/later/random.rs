//! Seeded random play, alone and together, in generated maps with generated patches and in the corpus's maps.

use std::fmt;
use std::ops::Range;

use fastrand::Rng;
use model::{Complevel, NewGame};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;

use crate::arena::{self, MONSTERS};
use crate::harness::{Pair, STURDY, apart, corpus, random_play};
use crate::patches;

pub const LEVELS: [Complevel; 3] = [Complevel::Boom, Complevel::Mbf, Complevel::Mbf21];

/// The `usual` seeds, or those that `EDGEDOOM_SEEDS` gives as `FIRST..END`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("EDGEDOOM_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// What has been compared, through the state.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub tics: usize,
    /// Of those, the ones with more than one player.
    pub together: usize,
    pub games: usize,
    /// By faults of dsda-doom's own, or by more things than a state holds.
    pub cut_short: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tics, together, games, cut_short } = self;
        write!(f, "{tics} tics in step ({together} of several players) in {games} games, ")?;
        write!(f, "{cut_short} of them ended early by dsda-doom's own faults or too many things")
    }
}

/// A line for [`run`]: how the game went, or where the engines parted.
pub fn report(pair: &mut Pair, demo: &Demo) -> String {
    let NewGame { players, mode, skill, .. } = demo.game;
    match pair.play_as_far_as_it_can(demo) {
        Ok(played) => format!("{} {players} {}\n", played.tics, u8::from(played.cut_short.is_some())),
        Err(fault) => format!("{fault} ({players} in {mode:?} on skill {skill})\n"),
    }
}

/// Runs a job for one seed after another until so many tics have been compared, or for those of `EDGEDOOM_SEEDS`.
/// Fails unless every game was in step, and dsda-doom saw most of them through.
pub fn run(what: &str, tics: usize, job: impl Fn(u64) -> String) -> Tally {
    let (mut tally, mut faults, usual) = (Tally::default(), 0, 0..u64::MAX);
    let is_chosen = seeds(usual.clone()) != usual;
    for seed in seeds(usual) {
        for line in apart(&seed.to_string(), |seed| job(seed.parse().unwrap())).lines() {
            if let Ok(&[tics, players, cut_short]) =
                line.split(' ').map(str::parse).collect::<Result<Vec<usize>, _>>().as_deref()
            {
                tally.tics += tics;
                tally.together += if players > 1 { tics } else { 0 };
                tally.games += 1;
                tally.cut_short += cut_short;
            } else {
                println!("seed {seed}: {line}");
                faults += 1;
            }
        }
        if !is_chosen && (tally.tics >= tics || faults > 20) {
            break;
        }
    }
    println!("{what}: {tally}");
    assert!(faults == 0, "{faults} games went out of step");
    assert!(tally.tics > 0 && tally.cut_short < tally.games.div_ceil(2), "too little was compared");
    tally
}

/// Under Boom, every other patch changes nothing but the player's health.
fn in_arenas(seed: u64, complevel: Complevel, maps: usize, tics: usize) -> String {
    let rng = &mut Rng::with_seed(seed * 100 + u64::from(complevel.number()));
    let names = Vec::from_iter((1..=maps + 1).map(|number| format!("MAP{number:02}")));
    let wad = names.iter().fold(Wad::new(), |wad, name| {
        let plan = arena::plan(rng, &MONSTERS[..MONSTERS.len() - 2 * usize::from(!seed.is_multiple_of(5))]);
        arena::add_map(wad, name, &plan, rng)
    });
    let patch = [patches::splices, patches::remix][seed as usize % 2](rng, complevel);
    let mut pair = Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[patch.as_bytes()]);
    let mut play =
        |name| report(&mut pair, &random_play(arena::game(rng, name, complevel), rng.u64(..), tics));
    names[..maps].iter().map(|name| play(name)).collect()
}

#[test]
fn a_little_random_play_is_in_step() {
    run("generated maps", 12_000, |seed| in_arenas(seed, LEVELS[seed as usize % LEVELS.len()], 3, 700));
}

/// Where lines and lines of sight are thousands of units long, the engines' arithmetic overflows.
#[test]
fn play_in_vast_halls_is_in_step() {
    run("vast halls", 3000, |seed| {
        let rng = &mut Rng::with_seed(seed);
        let size = rng.i16(3000..5000);
        let halls = ('a'..='i').fold(Plan::new(&["abc", "def", "ghi"]).cell_size(size), |plan, letter| {
            plan.sector(letter, |it| (it.floor, it.ceiling) = (rng.i16(-90..90), rng.i16(160..400)))
        });
        let plan = (0..60).fold(halls.thing(1, (1, 1), 0), |plan, _| {
            let kind = MONSTERS[rng.usize(..MONSTERS.len())];
            plan.thing_at(
                kind,
                (rng.i16(200..3 * size - 200), -rng.i16(200..3 * size - 200)),
                rng.i16(0..360),
            )
        });
        let mut pair =
            Pair::new("freedoom2.wad", &[&Wad::new().map("MAP01", &plan).to_bytes()], &[STURDY.as_bytes()]);
        let play = |level| {
            let game = NewGame { map: Some("MAP01".into()), complevel: Some(level), ..NewGame::default() };
            report(&mut pair, &random_play(game, seed, 1000))
        };
        LEVELS.map(play).concat()
    });
}

/// Chainsaw and fist meet imps that shoot when they are hurt. A barrel that has no target sprays as the BFG does.
#[test]
fn what_a_victim_does_in_the_middle_of_a_blow_is_in_step() {
    run("blows", 3000, |seed| {
        let room = Plan::new(&["aa", "aa"]).cell_size(96).thing(1, (1, 1), 135).thing(2005, (1, 1), 0);
        let room = room.thing_at(2035, (180, -180), 315);
        let room = [(0, 0), (0, 1), (1, 0)].into_iter().fold(room, |room, cell| room.thing(3001, cell, 135));
        let patch = format!(
            "{STURDY}\nThing 12\nHit points = 90000\n\n[CODEPTR]\nFrame 455 = PosAttack\nFrame 807 = BFGSpray\n"
        );
        let mut pair =
            Pair::new("freedoom2.wad", &[&Wad::new().map("MAP01", &room).to_bytes()], &[patch.as_bytes()]);
        let play = |level| {
            let game = NewGame { map: Some("MAP01".into()), complevel: Some(level), ..NewGame::default() };
            report(&mut pair, &random_play(game, seed, 1000))
        };
        LEVELS.map(play).concat()
    });
}

fn play_long(complevel: Complevel, tics: usize) {
    let what = format!("{}, generated maps and patches", complevel.engine());
    let tally = run(&what, tics, |seed| in_arenas(seed, complevel, 16, 2500));
    assert!((tally.tics / 4..tally.tics * 3 / 4).contains(&tally.together));
}

#[test]
#[ignore = "long"]
fn five_million_tics_of_boom_are_in_step() {
    play_long(Complevel::Boom, 5_000_000);
}

#[test]
#[ignore = "long"]
fn two_million_tics_of_mbf_are_in_step() {
    play_long(Complevel::Mbf, 2_000_000);
}

#[test]
#[ignore = "long"]
fn three_million_tics_of_mbf21_are_in_step() {
    play_long(Complevel::Mbf21, 3_000_000);
}

/// The corpus's maps that have no demos, each with a patch if it comes with one, and the earliest rules for it.
const UNRECORDED: [(&str, &str, usize); 25] = [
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
    ("woof/battle.wad", "woof/playbud.deh", 1),
    ("woof/battle.wad", "woof/possbud.deh", 1),
    ("freedoom-0.7/MAP04.wad", "woof/touchy.deh", 1),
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
    // That is each row twice.
    let games: usize = UNRECORDED.iter().map(|&(.., earliest)| 2 * (LEVELS.len() - earliest)).sum();
    run("the corpus's maps and patches", games * 3000, |seed| {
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
        let play = |&level| {
            let name = &names[rng.usize(..names.len())];
            let game = NewGame { players: 1, mode: model::Mode::Coop, ..arena::game(rng, name, level) };
            report(&mut pair, &random_play(game, rng.u64(..), 3000))
        };
        LEVELS[earliest..].iter().map(play).collect()
    });
}
