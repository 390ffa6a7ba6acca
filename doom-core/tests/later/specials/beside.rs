//! Real maps, with random play that starts beside their specials: from a map's own start it would meet few.

use std::collections::BTreeMap;

use fastrand::Rng;
use model::Complevel::{self, Boom, Mbf, Mbf21};
use model::specials::Action;
use wad::builder::Wad;
use wad::{episode_and_map, lump_name};

use super::arena::{KEYS, get};
use super::{first_seed, game, map_name};
use crate::harness::{Pair, STURDY, apart, corpus, random_play};

const FILES: [(&str, &[Complevel]); 22] = [
    ("helion/boomactions.wad", &[Boom, Mbf, Mbf21]),
    ("helion/boomphysics.wad", &[Boom, Mbf, Mbf21]),
    ("helion/silentteleport.wad", &[Boom, Mbf, Mbf21]),
    ("helion/voodoo.wad", &[Boom, Mbf, Mbf21]),
    ("helion/mikoveyor.wad", &[Boom, Mbf21]),
    ("helion/lineeffect.wad", &[Mbf, Mbf21]),
    ("woof/donut.wad", &[Mbf]),
    ("woof/hockey.wad", &[Mbf]),
    ("woof/mbfedit.wad", &[Mbf]),
    ("dsda-doom/analysis_test.wad", &[Boom]),
    ("freedoom-0.7/MAP04.wad", &[Boom]),
    ("freedoom-0.7/MAP10.wad", &[Boom]),
    ("freedoom-0.7/MAP22.wad", &[Mbf]),
    ("freedoom-0.8/MAP03.wad", &[Boom]),
    ("freedoom-0.8/MAP31.wad", &[Mbf21]),
    ("project-damage/maps.wad", &[Boom]),
    ("herschel/MAP01-plain.wad", &[Mbf21]),
    ("residentdoom/MAP01-plain.wad", &[Mbf21]),
    ("intercep3/Benthic_Refinery-plain.wad", &[Mbf21]),
    ("intercep3/Cosmic_Factory-plain.wad", &[Mbf21]),
    ("intercep3/Eleftheria-plain.wad", &[Mbf21]),
    ("intercep3/Manifestation-plain.wad", &[Mbf21]),
];

const TICS: usize = 350;
/// Four players start in each copy of a map, each before a special of its own.
const MOST_COPIES: usize = 12;
const MAP_LUMPS: usize = 10;

/// The place 24 units before each kind of special, with the angle that faces it.
fn places(lines: &[u8], vertexes: &[u8], random: &mut Rng) -> Vec<[i16; 3]> {
    let mut lines = Vec::from_iter(lines.chunks(14).filter(|line| Action::of(get(line, 6)).is_some()));
    random.shuffle(&mut lines);
    let by_type = BTreeMap::from_iter(lines.into_iter().map(|line| (get(line, 6), line)));
    let place = |line: &[u8]| {
        let end =
            |at| [0, 2].map(|axis| f64::from(get(vertexes, 4 * usize::from(get(line, at) as u16) + axis)));
        let ([x1, y1], [x2, y2]) = (end(0), end(2));
        let facing = (x2 - x1).atan2(y1 - y2);
        [
            x1.midpoint(x2) - 24.0 * facing.cos(),
            y1.midpoint(y2) - 24.0 * facing.sin(),
            facing.to_degrees() + 382.0,
        ]
    };
    let mut places = Vec::from_iter(by_type.into_values().map(|line| place(line).map(|it| it as i16)));
    random.shuffle(&mut places);
    places
}

/// The file with its maps replaced by copies in which the players start elsewhere, and how many those are.
fn with_moved_starts(file: Wad, random: &mut Rng) -> (Wad, usize) {
    let (mut wad, mut maps, mut lumps) = (Wad::new(), Vec::new(), &file.lumps[..]);
    while let [lump, rest @ ..] = lumps {
        let is_map = episode_and_map(String::from_utf8_lossy(&lump.0).trim_end_matches('\0')).is_some();
        let (map, rest) = rest.split_at(if is_map { MAP_LUMPS } else { 0 });
        if is_map {
            maps.push(map)
        } else {
            wad.lumps.push(lump.clone())
        }
        lumps = rest;
    }
    let mut copies = Vec::new();
    for map in maps {
        let mut places = places(&map[1].1, &map[3].1, random);
        places.extend(places.is_empty().then(|| [0, 2, 4].map(|at| get(&map[0].1, at))));
        copies.extend(places.chunks(4).map(|four| (map, four.to_vec())));
    }
    random.shuffle(&mut copies);
    copies.truncate(MOST_COPIES);
    for (at, (map, places)) in copies.iter().enumerate() {
        // The map's own start for a player stays, as a voodoo doll.
        let mut things = map[0].1.clone();
        for (start, &[x, y, angle]) in (1..=4).zip(places.iter().cycle()) {
            for kind in KEYS.into_iter().chain([start]) {
                things.extend([x, y, angle, kind, 7].into_iter().flat_map(i16::to_le_bytes));
            }
        }
        wad = wad.marker(&map_name(at));
        wad.lumps.push((lump_name("THINGS"), things));
        wad.lumps.extend_from_slice(&map[1..]);
    }
    (wad, copies.len())
}

#[test]
#[ignore = "takes minutes"]
fn play_beside_the_specials_of_real_maps_is_in_step() {
    let Some(corpus) = corpus() else { return };
    let only = std::env::var("EDGEDOOM_TEST_ONLY").unwrap_or_default();
    let first = first_seed();
    let mut is_in_step = true;
    for (name, _) in FILES.iter().filter(|(name, _)| name.contains(&only)) {
        let said = apart(name, |name| {
            let file = Wad::parse(&std::fs::read(corpus.join(name)).unwrap()).unwrap();
            let (wad, copies) = with_moved_starts(file, &mut Rng::with_seed(first));
            let mut pair = Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[STURDY.as_bytes()]);
            let levels = FILES.iter().find(|file| file.0 == name).unwrap().1;
            let games = levels.iter().flat_map(|&level| (0..copies).map(move |at| (level, at)));
            let play = |((level, at), seed)| {
                pair.play(&random_play(game(map_name(at), level, seed), seed, TICS)).err()
            };
            let faults = Vec::from_iter(games.zip(first..).filter_map(play));
            let (tics, worked) = (levels.len() * copies * TICS, pair.engine.lines_that_worked().len());
            if faults.is_empty() {
                format!("in step: {tics} tics, {worked} types worked")
            } else {
                faults.join("\n")
            }
        });
        eprintln!("{name}: {said}");
        is_in_step &= said.starts_with("in step");
    }
    assert!(is_in_step);
}
