//! The engine trusts whatever the loader accepts, so a map may be nonsense in all but its indexes.

use super::*;
use crate::dsda::random_play;

/// A lump, the 16-bit words in each of its records, and those of them that the loader leaves free.
const FREE: [(&str, usize, &[usize]); 7] = [
    ("THINGS", 5, &[0, 1, 2, 4]),
    ("LINEDEFS", 7, &[2, 3, 4]),
    ("SIDEDEFS", 15, &[0, 1]),
    ("VERTEXES", 2, &[0, 1]),
    ("SEGS", 6, &[2, 5]),
    ("NODES", 14, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
    ("SECTORS", 13, &[0, 1, 10, 11, 12]),
];
/// Likewise the words that are indexes, which stay in range as small numbers.
const INDEXES: [(&str, usize, &[usize]); 3] =
    [("LINEDEFS", 7, &[0, 1, 5, 6]), ("SIDEDEFS", 15, &[14]), ("SEGS", 6, &[0, 1])];

fn scrambled(name: &str, random: &mut fastrand::Rng) -> Wad {
    let mut plan = Plan::new(&["aabc", "adbc", "aeef"]).thing(1, (0, 1), 0).thing(14, (3, 2), 0);
    for (letter, cell) in "bcdef".chars().zip([(2, 0), (3, 0), (1, 1), (1, 2), (3, 2)]) {
        let kind = random.choice([3001, 3004, 3006, 64, 66, 71, 87, 89, 2035]).unwrap();
        plan = plan.thing(kind, cell, 180).special('a', letter, random.i16(0..142), random.i16(0..3));
        plan = plan.sector(letter, |room| (room.floor, room.tag) = (random.i16(-24..24), random.i16(0..3)));
    }
    let mut wad = Wad::new().map(name, &plan);
    for _ in 0..random.usize(1..40) {
        let free = [0, -1, i16::MIN, i16::MAX, random.i16(..), random.i16(0..142), random.i16(-600..600)];
        let ((lump, words, fields), value) = match random.u8(..4) {
            0 => (random.choice(INDEXES).unwrap(), random.i16(0..6)),
            _ => (random.choice(FREE).unwrap(), random.choice(free).unwrap()),
        };
        let data = wad.get_mut(lump).unwrap().as_chunks_mut().0;
        data[random.usize(..data.len() / words) * words + random.choice(fields).unwrap()] =
            value.to_le_bytes();
    }
    wad
}

#[test]
fn maps_of_nonsense_never_trap() {
    let files = Files::new();
    let names: Vec<_> = (1..=32).map(|map| format!("MAP{map:02}")).collect();
    let levels = [model::Complevel::Vanilla, model::Complevel::Mbf21];
    for (seed, level) in (0..rounds(1)).flat_map(|seed| levels.map(|level| (seed, level))) {
        let mut random = fastrand::Rng::with_seed(seed);
        let lumps = names.iter().flat_map(|name| scrambled(name, &mut random).lumps).collect();
        let data = Data::iwad("freedoom2.wad")
            .file(files.put("nonsense.wad", Wad { iwad: false, lumps }.to_bytes()));
        let data = Data { complevel: Some(level), ..data };
        let game = Game::from_bundle(&data.load().unwrap().bundle).unwrap();
        let mut ran = 0;
        for name in &names {
            ran += survive(&game, &random_play(on(name), seed, 200))
                .unwrap_or_else(|error| panic!("seed {seed}, complevel {level}, {name}: {error}"));
        }
        assert!(ran > names.len() * 200 / 2, "seed {seed}: only {ran} tics ran");
    }
}
