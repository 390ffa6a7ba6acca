//! Lines and sectors, in generated maps and in real ones.

mod arena;
mod beside;
mod gallery;
mod words;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;
use model::specials::{Action, Activation, Effect, LineType, Property};
use model::{Complevel, NewGame, Rules, Setting};
use wad::builder::Wad;
use wad::demo::Demo;

use self::arena::Arena;
use crate::harness::{Pair, STURDY, apart, random_play};

const FIRST_GENERALISED: i16 = 0x2f80;
const LEVELS: [Complevel; 3] = [Complevel::Boom, Complevel::Mbf, Complevel::Mbf21];

/// Those that lines and sectors heed in a way that shows in the world.
const OPTIONS: [Setting; 8] = [
    Setting::CompFloors,
    Setting::CompModel,
    Setting::CompStairs,
    Setting::CompZerotags,
    Setting::CompDoorlight,
    Setting::CompZombie,
    Setting::VariableFriction,
    Setting::AllowPushers,
];

/// Vanilla's, but for those that end the level; and Boom's and MBF21's bits, alone and mixed.
const SECTOR_TYPES: [i16; 30] = [
    1, 2, 3, 4, 5, 7, 8, 9, 10, 12, 13, 16, 17, 0x20, 0x40, 0x60, 0x80, 0x100, 0x200, 0x300, 0x300, 0x300,
    0x89, 0x3e4, 0x1a8, 0x251, 0x85, 0x38a, 0x1000, 0x2000,
];

fn numbered_types() -> impl Iterator<Item = i16> {
    (1..FIRST_GENERALISED).filter(|&number| LineType::of(number).is_some())
}

fn is_exit(number: i16) -> bool {
    matches!(Action::of(number), Some(Action { effect: Effect::Exit { .. }, .. }))
}

fn map_name(at: usize) -> String {
    format!("MAP{:02}", at + 1)
}

/// With one to four players, and with the options of lines and sectors at random for every other seed.
fn game(map: String, level: Complevel, seed: u64) -> NewGame {
    let random = &mut Rng::with_seed(seed);
    let mut rules = Rules { rngseed: random.u32(..), ..Rules::of(level) };
    for option in OPTIONS.into_iter().filter(|option| seed & 2 != 0 && option.applies_to(level)) {
        rules.set(option, random.u32(..2));
    }
    let players = random.choice([1, 2, 4, 4, 4]).unwrap();
    NewGame { map: Some(map), skill: 4, players, ..NewGame::default() }.under(&rules)
}

fn pair_of(arenas: &[Arena], patch: &str) -> Pair {
    let wad = arenas.iter().enumerate().fold(Wad::new(), |wad, (at, arena)| arena.add_to(wad, &map_name(at)));
    Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[patch.as_bytes()])
}

/// A map with lines of any types but exits, numbered and generalised.
pub fn add_any(wad: Wad, name: &str, seed: u64) -> Wad {
    let (random, numbered) =
        (&mut Rng::with_seed(seed), Vec::from_iter(numbered_types().filter(|&it| !is_exit(it))));
    let pair = |_| [numbered[random.usize(..numbered.len())], random.i16(FIRST_GENERALISED..)];
    let line_types = &Vec::from_iter((0..50).flat_map(pair));
    Arena { seed, size: 8, line_types, sector_types: &SECTOR_TYPES }.add_to(wad, name)
}

fn spaced(numbers: impl IntoIterator<Item = i16>) -> String {
    String::from_iter(numbers.into_iter().map(|number| format!("{number} ")))
}

/// For the long runs, which `EDGEDOOM_TEST_SEED` sends through other maps.
fn first_seed() -> u64 {
    std::env::var("EDGEDOOM_TEST_SEED").map_or(0, |seed| seed.parse().unwrap())
}

/// As many maps as one process plays, made to set off the `wanted` types of line.
struct Round {
    level: Complevel,
    seed: u64,
    maps: usize,
    wanted: Vec<i16>,
}

impl Round {
    /// Fails unless the engines agree. Gives the tics, and the types that had an effect.
    fn play(&self, here: fn(&Self) -> (Pair, Vec<Demo>)) -> (usize, BTreeSet<i16>) {
        let input = format!("{} {} {} {}", self.level, self.seed, self.maps, spaced(self.wanted.clone()));
        let output = apart(&input, |input| {
            let numbers = Vec::from_iter(input.split_whitespace().map(|word| word.parse::<usize>().unwrap()));
            let [level, seed, maps, ref wanted @ ..] = numbers[..] else { unreachable!() };
            let level = Complevel::from_number(level as u8).unwrap();
            let mut wanted = Vec::from_iter(wanted.iter().map(|&number| number as i16));
            Rng::with_seed(seed as u64).shuffle(&mut wanted);
            let (mut pair, demos) = here(&Self { level, seed: seed as u64, maps, wanted });
            let faults = Vec::from_iter(demos.iter().filter_map(|demo| pair.play(demo).err()));
            let tics: usize = demos.iter().map(|demo| demo.tics.len()).sum();
            format!("{tics}\n{}\n{}", spaced(pair.engine.lines_that_worked()), faults.join("\n"))
        });
        let [tics, worked, faults] = Vec::from_iter(output.splitn(3, '\n'))[..] else { unreachable!() };
        assert!(faults.is_empty(), "round {}:\n{faults}", self.seed);
        (tics.parse().unwrap(), worked.split_whitespace().map(|word| word.parse().unwrap()).collect())
    }

    fn seeds(&self) -> impl Iterator<Item = (usize, u64)> {
        (0..self.maps).zip(self.seed * 100..)
    }

    fn demo(&self, at: usize, seed: u64, tics: usize) -> Demo {
        random_play(game(map_name(at), self.level, seed), seed, tics)
    }

    /// A third of the specials are wanted ones. The others are any numbered ones, and any generalised ones.
    fn in_arenas(&self) -> (Pair, Vec<Demo>) {
        let random = &mut Rng::with_seed(self.seed);
        // An exit ends an arena early, so it waits until little else is wanted.
        let is_due = |number: &i16| !is_exit(*number) || self.wanted.len() < 20;
        let mut wanted = self.wanted.iter().copied().filter(is_due).cycle();
        let numbered = Vec::from_iter(numbered_types().filter(|&number| !is_exit(number)));
        let mut deal = |at: usize| match at % 3 {
            0 => wanted.next().unwrap_or(0),
            1 => numbered[random.usize(..numbered.len())],
            // Floors and ceilings have four fifths of the numbers, and get half of the lines.
            _ => random.i16(FIRST_GENERALISED..=[0x3fff, i16::MAX][at % 2]),
        };
        let types = Vec::from_iter(self.seeds().map(|_| Vec::from_iter((0..100).map(&mut deal))));
        let arena = |(at, seed): (usize, u64)| Arena {
            seed,
            size: 8,
            line_types: &types[at],
            sector_types: &SECTOR_TYPES,
        };
        let pair = pair_of(&Vec::from_iter(self.seeds().map(arena)), STURDY);
        (pair, self.seeds().map(|(at, seed)| self.demo(at, seed, 700)).collect())
    }

    /// UMAPINFO has the wanted ones set off, every 20 tics, by zombiemen who are dead from the start.
    fn by_bosses(&self) -> (Pair, Vec<Demo>) {
        const DEAD_BOSSES: &str = "\nThing 2\nHit points = 0\n\n[CODEPTR]\nFRAME 175 = BossDeath\n";
        let (mut wad, mut info) = (Wad::new(), String::new());
        for ((at, seed), types) in self.seeds().zip(self.wanted.chunks(12).cycle()) {
            let arena = Arena { seed, size: 8, line_types: &[], sector_types: &SECTOR_TYPES };
            wad = arena.add_to(wad, &map_name(at));
            // The first line stands in for a boss's. dsda-doom crashes when a switch on it pops back.
            for side in wad.get_mut("SIDEDEFS").unwrap().chunks_mut(30) {
                side[4..28].copy_from_slice(&[wad::lump_name("STEP1"); 3].concat());
            }
            let actions = types
                .iter()
                .zip(1..)
                .map(|(special, tag)| format!("bossaction = ZombieMan, {special}, {tag}\n"));
            info += &format!("map {}\n{{\n{}}}\n", map_name(at), String::from_iter(actions));
        }
        let (wad, patch) = (wad.lump("UMAPINFO", info).to_bytes(), STURDY.to_owned() + DEAD_BOSSES);
        let demos = self.seeds().map(|(at, seed)| self.demo(at, seed, 200)).collect();
        (Pair::new("freedoom2.wad", &[&wad], &[patch.as_bytes()]), demos)
    }

    fn in_galleries(&self) -> (Pair, Vec<Demo>) {
        let galleries = Vec::from_iter(self.seeds().zip(self.wanted.chunks(gallery::LINES)));
        let add = |wad, &((at, seed), types): &(_, &[i16])| gallery::add(wad, &map_name(at), seed, types);
        let wad = galleries.iter().fold(Wad::new(), add).to_bytes();
        // Now and then for as long as the longest wait of a door.
        let tics = |at| if at % 16 == 3 { 1300 } else { 250 };
        let demos = galleries.iter().map(|&((at, seed), _)| gallery::direct(self.demo(at, seed, tics(at))));
        (Pair::new("freedoom2.wad", &[&wad], &[STURDY.as_bytes()]), demos.collect())
    }
}

/// Those of these types that can be set off under some rules.
fn actions(level: Complevel, numbers: RangeInclusive<i16>) -> BTreeSet<i16> {
    let is_dead = |action: Action| {
        let is_walked_crusher = action.by == Activation::Walk && matches!(action.effect, Effect::Crusher(_));
        action.is_generalised && is_walked_crusher && level != Complevel::Mbf21
    };
    numbers.filter(|&number| Action::of(number).is_some_and(|action| !is_dead(action))).collect()
}

#[test]
fn random_play_among_random_specials_is_in_step() {
    for (level, seed) in LEVELS.into_iter().zip(1..) {
        let wanted = Vec::from_iter(actions(level, 1..=FIRST_GENERALISED - 1));
        let (tics, worked) = Round { level, seed, maps: 4, wanted }.play(Round::in_arenas);
        assert!(
            tics == 2800 && worked.len() > 40,
            "only {} types of line worked in {tics} tics",
            worked.len()
        );
    }
}

/// A large map's own cannot be used. Of these two, one has its corners on the grid and the other off it.
#[test]
fn a_blockmap_that_is_built_is_dsda_dooms() {
    apart("", |_| {
        let add = |wad, at: usize| {
            let mut wad = add_any(wad, &map_name(at), at as u64);
            wad.get_mut("BLOCKMAP").unwrap().clear();
            for coordinate in wad.get_mut("VERTEXES").unwrap().chunks_mut(2).filter(|_| at == 0) {
                arena::put(coordinate, 0, arena::get(coordinate, 0) & !63);
            }
            wad
        };
        let mut pair = Pair::new("freedoom2.wad", &[&(0..2).fold(Wad::new(), add).to_bytes()], &[]);
        for (at, level) in [(0, Complevel::Boom), (1, Complevel::Mbf21)] {
            pair.play(&random_play(game(map_name(at), level, 0), 0, 100)).unwrap();
        }
        String::new()
    });
}

/// Many of an arena's pools begin with a wall, which a donut skips unless `comp_model` is set.
#[test]
fn donuts_heed_comp_model_and_not_comp_floors() {
    apart("", |_| {
        let mut pair =
            pair_of(&[Arena { seed: 0, size: 6, line_types: &[9, 146], sector_types: &[] }], STURDY);
        let rules = Rules { comp_floors: true, ..Rules::of(Complevel::Mbf) };
        let game = NewGame { map: Some(map_name(0)), players: 4, ..NewGame::default() };
        pair.play(&random_play(game.under(&rules), 0, 1500)).unwrap();
        assert!(pair.engine.lines_that_worked().contains(&9));
        String::new()
    });
}

#[test]
fn a_sample_of_generalised_lines_works_in_step() {
    for (level, seed) in LEVELS.into_iter().zip(1..) {
        let wanted = Vec::from_iter(actions(level, FIRST_GENERALISED..=i16::MAX));
        let (_, worked) = Round { level, seed, maps: 2, wanted }.play(Round::in_galleries);
        assert!(worked.len() > 150, "only {} types of line worked", worked.len());
    }
}

#[test]
#[ignore = "takes a minute"]
fn bosses_set_off_lines_in_step() {
    for (level, seed) in LEVELS.into_iter().zip(first_seed()..) {
        // dsda-doom 0.25 lets a boss cross no numbered line, and crashes on a manual door.
        let is_wanted = |&number: &i16| match Action::of(number).unwrap() {
            Action { is_generalised: true, .. } => number % 103 == 0,
            Action { by, .. } => matches!(by, Activation::Switch | Activation::Gun) && !is_exit(number),
        };
        let wanted = Vec::from_iter(actions(level, 1..=i16::MAX).into_iter().filter(is_wanted));
        let (tics, worked) = Round { level, seed, maps: 29, wanted }.play(Round::by_bosses);
        eprintln!("complevel {level}: {tics} tics in step, {} types", worked.len());
        assert!(worked.len() > 60);
    }
}

/// Plays on until each type has had an effect.
fn play_until_all_work(numbers: RangeInclusive<i16>, here: fn(&Round) -> (Pair, Vec<Demo>)) {
    let only = std::env::var("EDGEDOOM_TEST_ONLY").ok();
    for level in
        LEVELS.into_iter().filter(|level| only.as_ref().is_none_or(|only| *only == level.to_string()))
    {
        let (mut wanted, mut tics) = (actions(level, numbers.clone()), 0);
        let (all, mut seeds) = (wanted.len(), (first_seed() + 1000 * u64::from(level.number())..).take(60));
        while !wanted.is_empty() {
            let seed =
                seeds.next().unwrap_or_else(|| panic!("these never worked: {}", spaced(wanted.clone())));
            let (more, worked) =
                Round { level, seed, maps: 29, wanted: Vec::from_iter(wanted.clone()) }.play(here);
            (tics, wanted) = (tics + more, &wanted - &worked);
            eprintln!(
                "complevel {level}, seed {seed}: {tics} tics in step, {} of {all} types",
                all - wanted.len()
            );
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_numbered_line_works_in_step() {
    play_until_all_work(1..=FIRST_GENERALISED - 1, Round::in_arenas);
}

#[test]
#[ignore = "takes minutes"]
fn every_generalised_line_works_in_step() {
    play_until_all_work(FIRST_GENERALISED..=i16::MAX, Round::in_galleries);
}

/// Something that is never set off, and so is shown to work by the difference that it makes.
#[derive(Clone, Copy, Debug)]
enum Cause {
    Line(i16),
    Sector(i16),
    Option(Setting),
}

impl Cause {
    fn all(level: Complevel) -> Vec<Self> {
        use Property::*;

        let is_only_drawn = |it| matches!(it, Light(_) | Translucency | Sky { .. });
        let lines = numbered_types()
            .filter(|&it| matches!(LineType::of(it), Some(LineType::Property(it)) if !is_only_drawn(it)));
        let deaths =
            [0x1000, 0x1020, 0x1040, 0x1060, 0x2000].into_iter().filter(|_| level == Complevel::Mbf21);
        let sectors =
            (1..=17).filter(|it| ![6, 15].contains(it)).chain([0x20, 0x40, 0x60, 0x80, 0x100, 0x200]);
        let options = OPTIONS.into_iter().filter(|option| option.applies_to(level));
        lines
            .map(Self::Line)
            .chain(sectors.chain(deaths).map(Self::Sector))
            .chain(options.map(Self::Option))
            .collect()
    }

    /// The types of an arena's lines and sectors, with this cause or without it.
    fn types(self, is_there: bool) -> [Vec<i16>; 2] {
        // Lifts drive scrollers and open pits; water, friction and pushers need their sectors' bits.
        let mut lines = vec![88, 120, 90, 242, 223, 224, 225, 226, 253];
        let mut sectors = vec![0x300];
        match self {
            Self::Line(number) => {
                lines.retain(|&it| it != number);
                lines.extend([if is_there { number } else { 0 }; 3]);
            }
            Self::Sector(number) => sectors = vec![if is_there { number } else { 0 }],
            // Dead players' dolls are carried over exits.
            Self::Option(Setting::CompZombie) => {
                (lines, sectors) = (vec![253, 253, 253, 52, 253, 253, 0, 0], vec![0x60])
            }
            Self::Option(_) => lines.extend([1, 1, 256, 257, 258, 259, 96, 83, 94, 80, 155, 95, 152, 151]),
        }
        [lines, sectors]
    }

    fn tics(self) -> usize {
        match self {
            Self::Sector(10) => 1300,
            Self::Sector(14) => 10_900,
            _ => 500,
        }
    }

    /// Plays arenas with it and without it, both in step, until they differ. Gives the tics that took.
    fn show(self, level: Complevel) -> Result<usize, String> {
        let types = [true, false].map(|is_there| self.types(is_there));
        let both = |seed| {
            types.iter().map(move |[line_types, sector_types]| Arena {
                seed,
                size: 8,
                line_types,
                sector_types,
            })
        };
        let arenas = Vec::from_iter((0..14).flat_map(both));
        // What needs a death gets no patch.
        let patch = match self {
            Self::Sector(11) | Self::Option(Setting::CompZombie) => STURDY.replace("30000", "20"),
            _ => STURDY.into(),
        };
        let (mut pair, mut tics) = (pair_of(&arenas, &patch), 0);
        for first in (0..arenas.len()).step_by(2) {
            let mut play = |at: usize| {
                let mut rules = Rules::of(level);
                if let Self::Option(option) = self {
                    rules.set(option, at as u32 % 2);
                }
                let game = NewGame { map: Some(map_name(at)), skill: 4, players: 4, ..NewGame::default() };
                pair.play(&random_play(game.under(&rules), first as u64, self.tics()))
            };
            let (with, without) = (play(first)?, play(first + 1)?);
            tics += with.tics + without.tics;
            if with.digest != without.digest {
                return Ok(tics);
            }
        }
        Err("it made no difference".into())
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_property_and_sector_type_and_option_makes_a_difference_in_step() {
    let cases = Vec::from_iter(
        LEVELS.into_iter().flat_map(|level| Cause::all(level).into_iter().map(move |it| (level, it))),
    );
    let only = std::env::var("EDGEDOOM_TEST_ONLY").unwrap_or_default();
    let (mut shown, mut tics, mut faults) = (0, 0, Vec::new());
    for (at, case) in cases.iter().enumerate().filter(|(_, case)| format!("{case:?}").contains(&only)) {
        let said = apart(&at.to_string(), |at| {
            let (level, cause) = cases[at.parse::<usize>().unwrap()];
            cause.show(level).map_or_else(|fault| fault, |tics| tics.to_string())
        });
        match said.parse::<usize>() {
            Ok(more) => (shown, tics) = (shown + 1, tics + more),
            Err(_) => faults.push(format!("{case:?}: {said}")),
        }
    }
    eprintln!("{shown} causes made a difference, in {tics} tics in step");
    assert!(faults.is_empty() && tics > 0, "{}", faults.join("\n"));
}
