//! Seeded maps full of monsters, ledges and movers.

use fastrand::Rng;
use model::{Complevel, Mode, NewGame, Options, Setting};
use wad::builder::{Plan, Wad};

pub const MONSTERS: [i16; 19] =
    [3004, 9, 65, 3001, 3002, 58, 3006, 3005, 69, 3003, 68, 71, 66, 67, 64, 84, 888, 16, 7];
const GOODS: [i16; 30] = [
    2001, 82, 2002, 2003, 2004, 2005, 2006, 2007, 2048, 2008, 2049, 2010, 2046, 2047, 17, 8, 2011, 2012,
    2014, 2015, 2018, 2019, 83, 2013, 2022, 2023, 2024, 2025, 2026, 2045,
];
const SCENERY: [i16; 12] = [2035, 2035, 2035, 2035, 2028, 15, 18, 49, 72, 5, 5001, 14101];
/// The last boss's brain, eye and two targets.
const ICON: [i16; 4] = [88, 89, 87, 87];
const SIDE: i16 = 7;
const CELL: i16 = 128;

/// A square hall of rooms at many heights, with ice, mud, a conveyor, a lift, a crusher, a door and a teleporter.
pub fn plan(rng: &mut Rng, monsters: &[i16]) -> Plan {
    let letter = |rng: &mut Rng| char::from(*rng.choice(b"aaaaaaabbcdefimLCDTwk#").unwrap());
    let rows = Vec::from_iter((0..SIDE).map(|row| {
        String::from_iter((0..SIDE).map(|column| if row < 2 && column < 2 { 'a' } else { letter(rng) }))
    }));
    let mut plan = Plan::new(&rows).cell_size(CELL);
    for (letter, floor, special, tag) in [
        ('a', 0, 0, 0),
        ('b', 16, 0, 0),
        ('c', 40, 0, 0),
        ('d', -24, 0, 0),
        ('e', -64, 0, 0),
        ('f', 24, 0, 0),
        ('i', 0, 256, 1),
        ('m', 0, 256, 2),
        ('L', 64, 0, 3),
        ('C', 0, 0, 4),
        ('D', 0, 0, 0),
        ('T', 8, 0, 5),
        ('w', 8, 0, 6),
        ('k', 0, 0, 7),
    ] {
        let ceiling = if letter == 'D' { 0 } else { rng.choice([128, 160, 256]).unwrap() };
        let ceiling_flat = if rng.u8(..4) == 0 { "F_SKY1" } else { "CEIL3_5" };
        plan = plan.sector(letter, |room| {
            (room.floor, room.ceiling, room.special, room.tag) = (floor, ceiling, special, tag);
            room.ceiling_flat = ceiling_flat;
        });
    }
    let lines =
        [('i', 'a', 223, 1), ('m', 'a', 223, 2), ('a', 'L', 88, 3), ('b', 'L', 62, 3), ('a', 'C', 73, 4)];
    let more =
        [('a', 'D', 1, 0), ('b', 'D', 117, 0), ('f', 'a', 97, 5), ('w', 'a', 252, 6), ('c', 'a', 242, 7)];
    for (front, back, special, tag) in lines.into_iter().chain(more) {
        plan = plan.special(front, back, special, tag);
    }
    plan = plan.special('a', 'b', 88, 3);
    let cells = (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE));
    let cells = Vec::from_iter(cells.map(|(x, y)| (rows[y as usize].as_bytes()[x as usize], (x, y))));
    let open = Vec::from_iter(cells.iter().filter(|(letter, _)| !b"#D".contains(letter)).map(|it| it.1));
    let spot = |rng: &mut Rng| {
        let (x, y) = open[rng.usize(..open.len())];
        (x * CELL + rng.i16(8..CELL - 8), -y * CELL - rng.i16(8..CELL - 8))
    };
    // Voodoo dolls, of which some start on the conveyor.
    for &(_, cell) in cells.iter().filter(|(letter, _)| *letter == b'w' && rng.u8(..3) == 0) {
        plan = plan.thing(1, cell, 0);
    }
    if rng.u8(..4) == 0 {
        plan = plan.thing_at(1, spot(rng), 0);
    }
    if rng.u8(..12) == 0 {
        plan = ICON.into_iter().fold(plan, |plan, kind| plan.thing_at(kind, spot(rng), 0));
    }
    for seat in 0..4 {
        plan =
            plan.thing(seat + 1, (seat % 2, seat / 2), rng.i16(0..8) * 45).thing_at(11, spot(rng), seat * 90);
    }
    for &(_, cell) in cells.iter().filter(|(letter, _)| *letter == b'T') {
        plan = plan.thing(14, cell, 90);
    }
    for (kinds, count) in [(monsters, rng.usize(6..20)), (&GOODS, 24), (&SCENERY, 8)] {
        for _ in 0..count {
            plan = plan.thing_at(kinds[rng.usize(..kinds.len())], spot(rng), rng.i16(0..360));
        }
    }
    plan
}

/// Adds a plan as a map, and does to it what a plan cannot say: flags on things and lines, and mud.
pub fn add_map(wad: Wad, name: &str, plan: &Plan, rng: &mut Rng) -> Wad {
    let mut wad = wad.map(name, plan);
    let mut set_bits = |record: &mut [u8], at: usize, choices: &[u16], odds: u8| {
        let bits = if rng.u8(..odds) == 0 { choices[rng.usize(..choices.len())] } else { 0 };
        record[at..at + 2].iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    };
    for thing in wad.get_mut("THINGS").unwrap().chunks_mut(10) {
        set_bits(thing, 8, &[8, 16, 32, 64, 128, 128, 128, 128, 256 | 128], 3);
    }
    for line in wad.get_mut("LINEDEFS").unwrap().chunks_mut(14) {
        set_bits(line, 4, &[1, 2, 64, 512, 4096, 8192, 2048 | 4096 | 8192], 12);
    }
    // A line of friction makes mud if it is short. Pulling some corners in does that, and makes walls slant.
    let is_muddy = rng.bool();
    for vertex in wad.get_mut("VERTEXES").unwrap().chunks_mut(2).filter(|_| is_muddy && rng.u8(..6) == 0) {
        let moved = i16::from_le_bytes([vertex[0], vertex[1]]) + 40;
        vertex.copy_from_slice(&moved.to_le_bytes());
    }
    wad
}

/// A game with its options drawn at random, mostly near the usual.
pub fn game(rng: &mut Rng, map: &str, complevel: Complevel) -> NewGame {
    let usual = model::Rules::of(complevel).options();
    let draw = |(setting, usual): (Setting, u32)| {
        (setting, if rng.u8(..3) == 0 { rng.u32(..=setting.most()) } else { usual })
    };
    let options = Options::from_iter(usual.into_iter().map(draw));
    let players = rng.choice([1, 1, 1, 2, 3, 4]).unwrap();
    NewGame {
        map: Some(map.into()),
        skill: rng.choice([1, 2, 3, 4, 4, 4, 4, 5]).unwrap(),
        players,
        mode: if players > 1 && rng.u8(..4) == 0 { Mode::ALL[rng.usize(1..3)] } else { Mode::Coop },
        fast: rng.u8(..8) == 0,
        nomonsters: rng.u8(..40) == 0,
        respawn: rng.u8(..8) == 0,
        complevel: Some(complevel),
        options,
        ..NewGame::default()
    }
}
