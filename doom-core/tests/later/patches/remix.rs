//! Patches that deal vanilla's own frames, pointers and numbers out anew, as most people's patches do.

use fastrand::Rng;
use model::Complevel;

use super::{FLAGS, Patch, UNIT, is_for_weapons, pointers_of};

const OF_THINGS: &str = "NULL Explode Pain PlayerScream Fall XScream Look Chase Chase FaceTarget PosAttack Scream \
    SPosAttack VileChase VileStart VileTarget VileAttack StartFire Fire FireCrackle Tracer SkelWhoosh SkelFist \
    SkelMissile FatRaise FatAttack1 FatAttack2 FatAttack3 BossDeath CPosAttack CPosRefire TroopAttack SargAttack \
    HeadAttack BruisAttack SkullAttack Metal SpidRefire BabyMetal BspiAttack Hoof CyberAttack PainAttack PainDie \
    KeenDie BrainPain BrainAwake BrainSpit BrainExplode BFGSpray SpawnFly SpawnSound";
const OF_WEAPONS: &str = "NULL Light0 Light1 Light2 Punch Saw FirePistol FireShotgun FireShotgun2 OpenShotgun2 \
    LoadShotgun2 GunFlash FireMissile FirePlasma BFGsound FireBFG";

/// A monster's number in a patch, and the first frame of its walk, of its attack, of its pain and of its death.
const MONSTERS: [(i32, [i32; 4]); 15] = [
    (2, [176, 184, 187, 189]),
    (3, [209, 217, 220, 222]),
    (4, [243, 255, 269, 271]),
    (6, [323, 339, 343, 345]),
    (9, [364, 376, 386, 388]),
    (11, [408, 416, 420, 422]),
    (12, [444, 452, 455, 457]),
    (13, [477, 485, 488, 490]),
    (15, [503, 504, 507, 510]),
    (16, [529, 537, 540, 542]),
    (18, [558, 566, 569, 571]),
    (19, [587, 589, 593, 595]),
    (21, [634, 647, 651, 653]),
    (23, [702, 708, 712, 714]),
    (24, [728, 736, 742, 744]),
];
/// A missile's number, and its first frame.
const MISSILES: [(i32, i32); 9] =
    [(7, 316), (10, 357), (17, 522), (32, 97), (33, 102), (34, 114), (35, 107), (36, 115), (37, 667)];
/// A barrel, some items, a lamp and a corpse.
const OBJECTS: [i32; 9] = [31, 44, 46, 54, 64, 70, 78, 82, 119];
/// The frames in which weapons attack, but for those that end an attack.
const SHOTS: [i32; 22] =
    [5, 6, 7, 13, 14, 15, 21, 22, 23, 24, 35, 36, 39, 41, 52, 53, 60, 61, 71, 72, 77, 86];
/// Out of the sector's list and the block's; hanging; picking up; through walls; dropped; a corpse; counted twice.
const RARE_FLAGS: [i32; 9] = [1 << 3, 1 << 4, 1 << 8, 1 << 11, 1 << 12, 1 << 17, 1 << 20, 1 << 22, 1 << 23];

pub fn remix(rng: &mut Rng, complevel: Complevel) -> String {
    let mut patch = Patch::new(rng.choice([100, 1000, 30_000, 30_000]).unwrap());
    things(&mut patch, rng, complevel);
    frames(&mut patch, rng, complevel);
    arms(&mut patch, rng, complevel);
    patch.finish()
}

/// Each field, one time in `odds`.
fn some(patch: &mut Patch, rng: &mut Rng, odds: u8, heading: &str, fields: &[(&str, i32)]) {
    patch.block(heading, &Vec::from_iter(fields.iter().copied().filter(|_| rng.u8(..odds) == 0)));
}

fn word<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(words.split_whitespace())).unwrap()
}

fn things(patch: &mut Patch, rng: &mut Rng, complevel: Complevel) {
    let flags = |rng: &mut Rng, usual: i32| {
        let rare = rng.choice(RARE_FLAGS).filter(|_| rng.bool()).unwrap_or(0);
        usual ^ rare ^ FLAGS[rng.usize(..FLAGS.len())]
    };
    let frame = |rng: &mut Rng, part: usize| MONSTERS[rng.usize(..MONSTERS.len())].1[part];
    for (number, _) in MONSTERS {
        let fields = [
            ("Hit points", rng.i32(1..600)),
            ("Speed", rng.i32(0..30)),
            ("Width", rng.i32(4..56) * UNIT),
            ("Height", rng.i32(8..100) * UNIT),
            ("Mass", rng.i32(1..2000)),
            ("Missile damage", rng.i32(0..12)),
            ("Reaction time", rng.i32(0..20)),
            ("Pain chance", rng.i32(0..300)),
            ("First moving frame", frame(rng, 0)),
            ("Close attack frame", frame(rng, 1) * rng.i32(0..2)),
            ("Far attack frame", frame(rng, 1) * rng.i32(0..2)),
            ("Injury frame", frame(rng, 2)),
            ("Death frame", if rng.bool() { frame(rng, 3) } else { rng.choice([808, 127]).unwrap() }),
            ("Exploding frame", frame(rng, 3) * rng.i32(0..2)),
            ("Respawn frame", rng.choice([0, 203, 470]).unwrap()),
            ("Alert sound", rng.i32(0..60)),
            ("Death sound", rng.i32(50..70)),
            ("Action sound", rng.choice([0, 75]).unwrap()),
            ("Bits", flags(rng, 0x40_0006)),
        ];
        some(patch, rng, 6, &format!("Thing {number}"), &fields);
    }
    for (number, _) in MISSILES {
        let fields = [
            ("Speed", rng.i32(UNIT..45 * UNIT)),
            ("Width", rng.i32(1..30) * UNIT),
            ("Height", rng.i32(1..40) * UNIT),
            ("Missile damage", rng.i32(0..25)),
            ("Death frame", rng.choice([99, 127, 117, 109]).unwrap()),
            ("Bits", flags(rng, 0x1_0610)),
            ("MBF21 Bits", 1 << rng.choice([0, 4, 17, 17]).unwrap()),
        ];
        let known = fields.len() - usize::from(complevel < Complevel::Mbf21);
        some(patch, rng, 5, &format!("Thing {number}"), &fields[..known]);
    }
    for number in OBJECTS {
        let is_item = (44..82).contains(&number);
        let fields = [
            ("Bits", flags(rng, if is_item { 1 } else { 0x8_0006 })),
            ("Width", rng.i32(4..40) * UNIT),
            ("Height", rng.i32(4..80) * UNIT),
            ("Hit points", rng.i32(1..60)),
        ];
        some(patch, rng, 3, &format!("Thing {number}"), &fields);
    }
}

fn frames(patch: &mut Patch, rng: &mut Rng, complevel: Complevel) {
    let later = Vec::from_iter(pointers_of(complevel).filter(|&it| !is_for_weapons(it)));
    for _ in 0..rng.usize(5..40) {
        let (part, starts) = (rng.usize(..4), MONSTERS[rng.usize(..MONSTERS.len())].1);
        let frame = starts[part] + rng.i32(0..[6, 3, 2, 5][part]);
        // An action that starts a walk must not be in a walk's first frame, where it would call itself.
        let is_first = MONSTERS.iter().any(|(_, starts)| starts[0] == frame);
        match rng.u8(..4) {
            _ if is_first => {}
            0 => patch.block(&format!("Frame {frame}"), &[("Duration", rng.i32(0..3).pow(3))]),
            // As people write them: several at once, in frames that take no time.
            1 if !later.is_empty() && part != 0 && frame == starts[part] => {
                let mut add = |next, _| {
                    let pointer = later[rng.usize(..later.len())];
                    patch.frame_with(rng, Some(pointer), 0, next)
                };
                let next = (0..3).fold(frame + 1, &mut add);
                patch.block(&format!("Frame {frame}"), &[("Next frame", next)]);
            }
            _ => patch.point(frame, word(rng, OF_THINGS)),
        }
    }
    for (_, frame) in MISSILES {
        if rng.u8(..5) == 0 {
            patch.point(
                frame,
                word(rng, "Tracer Tracer Explode Fire Fall FaceTarget PosAttack BFGSpray NULL"),
            );
        }
    }
}

fn arms(patch: &mut Patch, rng: &mut Rng, complevel: Complevel) {
    let later = Vec::from_iter(pointers_of(complevel).filter(|&it| is_for_weapons(it)));
    for frame in SHOTS {
        match rng.u8(..10) {
            0 | 1 => patch.point(frame, word(rng, OF_WEAPONS)),
            2 => patch.block(&format!("Frame {frame}"), &[("Duration", rng.i32(1..9))]),
            3 if !later.is_empty() => {
                let pointer = later[rng.usize(..later.len())];
                let next = patch.frame_with(rng, Some(pointer), 0, frame + 1);
                patch.block(&format!("Frame {frame}"), &[("Next frame", next)]);
            }
            _ => {}
        }
    }
    for weapon in 0..9 {
        let ammo = rng.choice([0, 1, 2, 3, 5]).unwrap();
        some(patch, rng, 6, &format!("Weapon {weapon}"), &[("Ammo type", ammo)]);
    }
    for ammo in 0..4 {
        let fields = [("Max ammo", rng.i32(10..900)), ("Per ammo", rng.i32(0..40))];
        some(patch, rng, 3, &format!("Ammo {ammo}"), &fields);
    }
    let fields = [
        ("Max Health", rng.i32(50..40_000)),
        ("Max Armor", rng.i32(0..500)),
        ("Green Armor Class", rng.i32(0..4)),
        ("Blue Armor Class", rng.i32(0..4)),
        ("Max Soulsphere", rng.i32(50..40_000)),
        ("Soulsphere Health", rng.i32(0..300)),
        ("Megasphere Health", rng.i32(1..9000)),
        ("BFG Cells/Shot", rng.i32(0..60)),
        ("Monsters Infight", 221),
    ];
    some(patch, rng, 3, "Misc 0", &fields);
}
