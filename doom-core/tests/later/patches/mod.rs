//! Seeded patches that use every pointer and flag.

mod remix;

use std::fmt::Write;

use fastrand::Rng;
use model::Complevel;
use wad::dehacked::Pointer;

pub use self::remix::remix;

const UNIT: i32 = 1 << 16;
/// A missile that nothing is spliced into, so that what spawns it ends.
const DART: i32 = 200;
const DART_FRAME: i32 = 1500;

/// Generalised stairs of one step, with a switch that works again and again.
const STAIRS_BY_TURNS: i32 = 0x3000 | 0x100 | 3 << 3 | 3;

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
        pointer.inspect(|pointer| self.point(number, pointer));
        number
    }

    pub fn point(&mut self, frame: i32, pointer: &str) {
        writeln!(self.pointers, "Frame {frame} = {pointer}").unwrap();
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
        LineEffect => rng.choice([[62, 3], [10, 3], [73, 4], [74, 4], [STAIRS_BY_TURNS, 7]]).unwrap().into(),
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
        JumpIfFlagsSet => {
            let flag = rng.choice([flag, 1 << 2, 1 << 16]).unwrap();
            vec![landing, flag, if few == 1 { flag2 } else { 0 }]
        }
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

/// The pointers that these rules add to vanilla's.
fn pointers_of(complevel: Complevel) -> impl Iterator<Item = Pointer> {
    Pointer::ALL.iter().copied().filter(move |pointer| pointer.origin() <= complevel)
}

/// Splices random pointers into monsters, missiles and weapons, and gives them random flags and numbers.
pub fn splices(rng: &mut Rng, complevel: Complevel) -> String {
    let mut patch = Patch::new(rng.choice([100, 1000, 30_000, 30_000]).unwrap());
    if complevel == Complevel::Boom {
        return patch.finish();
    }
    let splice = |patch: &mut Patch, rng: &mut Rng, after: i32, for_weapons: bool| {
        let fitting = Vec::from_iter(pointers_of(complevel).filter(|&it| is_for_weapons(it) == for_weapons));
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
