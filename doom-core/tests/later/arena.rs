//! Seeded maps full of monsters, ledges and movers, and seeded patches that use every pointer and flag.

use std::fmt::Write;

use fastrand::Rng;
use model::{Complevel, Mode, NewGame, Options, Setting};
use wad::builder::{Plan, Wad};
use wad::dehacked::Pointer;

pub const MONSTERS: [i16; 19] =
    [3004, 9, 65, 3001, 3002, 58, 3006, 3005, 69, 3003, 68, 71, 66, 67, 64, 84, 888, 16, 7];
const GOODS: [i16; 30] = [
    2001, 82, 2002, 2003, 2004, 2005, 2006, 2007, 2048, 2008, 2049, 2010, 2046, 2047, 17, 8, 2011, 2012,
    2014, 2015, 2018, 2019, 83, 2013, 2022, 2023, 2024, 2025, 2026, 2045,
];
const SCENERY: [i16; 8] = [2035, 2035, 2035, 2028, 15, 49, 72, 5];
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
    if rng.u8(..4) == 0 {
        plan = plan.thing_at(1, spot(rng), 0);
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
        skill: rng.choice([1, 3, 4, 4, 4, 5]).unwrap(),
        players,
        mode: if players > 1 && rng.u8(..4) == 0 { Mode::ALL[rng.usize(1..3)] } else { Mode::Coop },
        fast: rng.u8(..8) == 0,
        respawn: rng.u8(..8) == 0,
        complevel: Some(complevel),
        options,
        ..NewGame::default()
    }
}

const UNIT: i32 = 1 << 16;
/// A missile that nothing is spliced into, so that what spawns it ends.
const DART: i32 = 200;
const DART_FRAME: i32 = 1500;

/// A patch under way, with new frames from 2,000 on.
pub struct Patch {
    text: String,
    pointers: String,
    next_frame: i32,
}

impl Patch {
    pub fn new(health: i32) -> Self {
        let text = format!(
            "Patch File for DeHackEd v3.0\nDoom version = 2021\nPatch format = 6\n\n\
            Misc 0\nInitial Health = {health}\nInitial Bullets = 200\n\n\
            Thing {DART} (Dart)\nInitial frame = {DART_FRAME}\nDeath frame = 99\nSpeed = {}\nWidth = {}\nHeight = {}\n\
            Missile damage = 2\nMass = 100\nHit points = 100\nBits = NOBLOCKMAP+MISSILE+DROPOFF+NOGRAVITY\n\n\
            Frame {DART_FRAME}\nSprite number = 18\nDuration = 70\nNext frame = 99\n\n",
            12 * UNIT,
            6 * UNIT,
            8 * UNIT
        );
        Self { text, pointers: String::new(), next_frame: 2000 }
    }

    pub fn block(&mut self, heading: &str, fields: &[(&str, i32)]) {
        writeln!(self.text, "{heading}").unwrap();
        fields.iter().for_each(|(name, value)| writeln!(self.text, "{name} = {value}").unwrap());
        self.text.push('\n');
    }

    /// A new frame. MBF's pointers take their `arguments` from `misc`, and MBF21's from `args`.
    pub fn frame(&mut self, tics: i32, next: i32, pointer: Option<&str>, arguments: &[i32]) -> i32 {
        let number = self.next_frame;
        self.next_frame += 1;
        let is_mbf = Pointer::ALL[..13].iter().any(|it| Some(it.name()) == pointer);
        let names = (1..).map(|at| if is_mbf { format!("Unknown {at}") } else { format!("Args{at}") });
        let named = Vec::from_iter(names.zip(arguments));
        let usual = [("Sprite number", 0), ("Duration", tics), ("Next frame", next)];
        let fields = Vec::from_iter(
            usual.into_iter().chain(named.iter().map(|(name, value)| (name.as_str(), **value))),
        );
        self.block(&format!("Frame {number}"), &fields);
        pointer.inspect(|pointer| writeln!(self.pointers, "Frame {number} = {pointer}").unwrap());
        number
    }

    /// A frame with this pointer and likely arguments, which leads to `next` whether it jumps or not.
    pub fn frame_with(&mut self, rng: &mut Rng, pointer: Option<Pointer>, tics: i32, next: i32) -> i32 {
        let landing = self.frame(3, next, None, &[]);
        let arguments = pointer.map(|pointer| arguments(rng, pointer, landing)).unwrap_or_default();
        self.frame(tics, next, pointer.map(Pointer::name), &arguments)
    }

    pub fn finish(self) -> String {
        format!("{}[CODEPTR]\n{}", self.text, self.pointers)
    }
}

pub fn is_for_weapons(pointer: Pointer) -> bool {
    pointer == Pointer::FireOldBFG || pointer >= Pointer::WeaponProjectile
}

/// Flags that are safe to change at any time: not those that say what lists a thing is in, or make it an item.
const FLAGS: [i32; 14] = [
    1 << 1,
    1 << 5,
    1 << 9,
    1 << 9,
    1 << 10,
    1 << 10,
    1 << 14,
    1 << 15,
    1 << 18,
    1 << 19,
    1 << 28,
    1 << 29,
    1 << 29,
    1 << 30,
];

fn arguments(rng: &mut Rng, pointer: Pointer, landing: i32) -> Vec<i32> {
    use Pointer::*;
    let [a, b, c, d, e, f] = [(); 6].map(|()| rng.i32(-20 * UNIT..20 * UNIT));
    let [flag, flag2] = [FLAGS[rng.usize(..FLAGS.len())], 1 << rng.u8(..19)];
    let (few, some) = (rng.i32(1..6), rng.i32(1..200));
    match pointer {
        Mushroom => vec![rng.choice([0, 2 * UNIT]).unwrap(), rng.choice([0, UNIT / 4]).unwrap()],
        Spawn => vec![rng.choice([38, 39, 41]).unwrap(), some / 4],
        Turn | Face => vec![rng.i32(-360..360)],
        Scratch => vec![few, 55],
        PlaySound | WeaponSound => vec![1, few % 2],
        RandomJump | WeaponJump => vec![landing, some],
        LineEffect => rng.choice([[62, 3], [10, 3], [73, 4], [74, 4]]).unwrap().into(),
        SpawnObject => vec![rng.choice([DART, DART, 39]).unwrap(), a * 9, b, c, d.abs(), e / 2, f / 2, a / 4],
        MonsterProjectile | WeaponProjectile => vec![DART, a, b, c, d],
        MonsterBulletAttack | WeaponBulletAttack => {
            [a, b / 2, few, rng.i32(1..4), rng.i32(1..5)][..rng.usize(2..6)].into()
        }
        MonsterMeleeAttack => [few, rng.i32(1..9), 55, some * UNIT][..rng.usize(..5)].into(),
        WeaponMeleeAttack => [few, rng.i32(1..9), a.abs() / 4, 55, some * UNIT][..rng.usize(..6)].into(),
        RadiusDamage => vec![some / 8, rng.i32(1..300)],
        HealChase => vec![landing, 31],
        SeekTracer => vec![a.abs(), b.abs()],
        FindTracer => [rng.choice([0, a.abs() * 9]).unwrap(), few][..rng.usize(1..3)].into(),
        JumpIfHealthBelow => vec![landing, some],
        JumpIfTargetInSight | JumpIfTracerInSight => vec![landing, rng.choice([0, a.abs() * 9]).unwrap()],
        JumpIfTargetCloser | JumpIfTracerCloser => vec![landing, 3 * some * UNIT],
        JumpIfFlagsSet => vec![landing, flag, if few == 1 { flag2 } else { 0 }],
        AddFlags | RemoveFlags => vec![flag, flag2],
        ConsumeAmmo => vec![few - 2],
        CheckAmmo => vec![landing, rng.choice([0, some]).unwrap()],
        RefireTo => vec![landing, few % 2],
        GunFlashTo => vec![17, few % 2],
        _ => vec![],
    }
}

/// Monsters and missiles: a patch's number, its flags, and a frame that it often leaves for the next.
const HOSTS: [(i32, i32, i32); 12] = [
    (2, 0x40_0006, 177),
    (3, 0x40_0006, 210),
    (12, 0x40_0006, 445),
    (12, 0x40_0006, 453),
    (13, 0x40_0006, 478),
    (15, 0x40_4206, 504),
    (16, 0x40_0006, 530),
    (31, 0x8_0006, 806),
    (32, 0x1_0610, 97),
    (33, 0x1_0610, 102),
    (35, 0x1_0610, 107),
    (7, 0x1_0610, 316),
];
/// A frame of each weapon's attack that leads to the next.
const TRIGGERS: [i32; 6] = [6, 14, 22, 36, 52, 71];

/// Splices random pointers into monsters, missiles and weapons, and gives them random flags and numbers.
pub fn patch(rng: &mut Rng, complevel: Complevel) -> String {
    let mut patch = Patch::new(rng.choice([100, 1000, 30_000, 30_000]).unwrap());
    let known = match complevel {
        Complevel::Boom => return patch.finish(),
        Complevel::Mbf => &Pointer::ALL[..13],
        _ => Pointer::ALL,
    };
    let splice = |patch: &mut Patch, rng: &mut Rng, after: i32, for_weapons: bool| {
        let fitting = Vec::from_iter(known.iter().copied().filter(|&it| is_for_weapons(it) == for_weapons));
        let mut next = after + 1;
        for _ in 0..rng.usize(..4) {
            let pointer = fitting[rng.usize(..fitting.len())];
            // These would soon leave nothing alive.
            if ![Pointer::Die, Pointer::Mushroom].contains(&pointer) || rng.u8(..3) == 0 && after != 316 {
                let tics = rng.i32(1..4);
                next = patch.frame_with(rng, Some(pointer), tics, next);
            }
        }
        patch.block(&format!("Frame {after}"), &[("Next frame", next)]);
    };
    for (thing, flags, frame) in HOSTS {
        splice(&mut patch, rng, frame, false);
        let flags = (0..rng.usize(..3)).fold(flags, |flags, _| flags ^ FLAGS[rng.usize(..FLAGS.len())]);
        let mut fields = vec![("Bits", flags), ("Mass", rng.i32(20..400))];
        let flags2 = (0..3).fold(0, |flags, _| flags | 1 << rng.u8(..19));
        let of_mbf21 = [
            ("MBF21 Bits", flags2),
            ("Infighting group", rng.i32(0..2)),
            ("Projectile group", rng.i32(-1..2)),
            ("Splash group", rng.i32(0..2)),
            ("Melee range", rng.i32(40..160) * UNIT),
            ("Fast speed", rng.i32(4..20) * if frame > 110 && thing != 7 { 1 } else { UNIT }),
            ("Dropped item", rng.choice([0, 64, 78, 55]).unwrap()),
        ];
        fields.extend(of_mbf21.into_iter().filter(|_| complevel == Complevel::Mbf21 && rng.u8(..3) == 0));
        patch.block(&format!("Thing {thing}"), &fields);
    }
    TRIGGERS.into_iter().for_each(|frame| splice(&mut patch, rng, frame, true));
    for weapon in (0..9).filter(|_| complevel == Complevel::Mbf21) {
        let fields = [("MBF21 Bits", rng.i32(0..64)), ("Ammo per shot", rng.i32(0..5))];
        patch.block(
            &format!("Weapon {weapon}"),
            &Vec::from_iter(fields.into_iter().filter(|_| rng.u8(..3) == 0)),
        );
    }
    patch.finish()
}
