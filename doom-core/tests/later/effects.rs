//! That random play does try each pointer, flag and option: each alone changes some game, which stays in step.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use model::{Cmd, Complevel, NewGame, Observe, Rules, Setting, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wad::dehacked::Pointer;
use wad::demo::Demo;

use crate::arena::{self, MONSTERS};
use crate::harness::{Pair, apart, random_play};
use crate::patches::{Patch, is_for_weapons};

const GAMES: u64 = 26;
/// The buttons that ask for it.
const PISTOL: u8 = 4 | 1 << 3;
const TICS: usize = 1400;
/// The maps on which MBF21's flags from the eleventh on make a boss.
const BOSS_MAPS: [&str; 7] = ["MAP07", "MAP07", "E1M8", "E2M8", "E3M8", "E4M6", "E4M8"];
/// These are shown among the specials, which the arenas lack; or in `interface`, as no demo holds a cheat or a picture.
const ELSEWHERE: [Setting; 9] = {
    use Setting::*;
    [
        AllowPushers,
        CompDoorlight,
        CompModel,
        CompZombie,
        CompStairs,
        CompZerotags,
        CompGod,
        CompSkymap,
        CompInfcheat,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Nothing,
    Pointer(Pointer),
    /// Of things, in a field of a patch.
    Field(&'static str, i32),
    /// A flag of things that MBF adds, or one of MBF21's, of weapons or of frames, by its bit.
    Flag(u8),
    Flag2(u8),
    WeaponFlag(u8),
    FrameFlag,
    AmmoPerShot,
    Option(Setting),
}

impl Change {
    fn all() -> Vec<Self> {
        let fields = [
            ("Infighting group", 1),
            ("Projectile group", -1),
            ("Splash group", 1),
            ("Melee range", 200 << 16),
            ("Fast speed", 3),
            ("Dropped item", 64),
        ];
        let options = Setting::ALL.iter().copied().filter(|setting| !ELSEWHERE.contains(setting));
        let mut all = vec![Self::FrameFlag, Self::AmmoPerShot];
        all.extend(Pointer::ALL.iter().copied().map(Self::Pointer).chain(options.map(Self::Option)));
        all.extend(
            (28..31).map(Self::Flag).chain((0..19).map(Self::Flag2)).chain((0..6).map(Self::WeaponFlag)),
        );
        all.extend(fields.map(|(name, value)| Self::Field(name, value)));
        all
    }

    fn boss_map(self) -> Option<&'static str> {
        let Self::Flag2(bit) = self else { return None };
        BOSS_MAPS.get(usize::from(bit).checked_sub(10)?).copied()
    }

    fn complevel(self) -> Complevel {
        match self {
            Self::Option(setting) if !setting.applies_to(Complevel::Mbf21) => Complevel::Mbf,
            // MBF21's own option for ledges hides it.
            Self::Option(Setting::CompDropoff | Setting::Monkeys | Setting::DogJumping) => Complevel::Mbf,
            _ => Complevel::Mbf21,
        }
    }

    /// An imp, its fireball and the pistol each have frames to spare. The first two seek any tracer after them.
    fn patch(self, is_for_boss: bool) -> String {
        let mut patch = Patch::new(30_000);
        for (after, for_weapons) in [(445, false), (97, false), (14, true)] {
            let mut next = after + 1;
            if !for_weapons {
                next = patch.frame(1, next, Some("SeekTracer"), &[5 << 16, 9 << 16]);
            }
            let pointer = if let Self::Pointer(it) = self { Some(it) } else { None };
            let (rng, pointer) =
                (&mut Rng::with_seed(after as u64), pointer.filter(|&it| is_for_weapons(it) == for_weapons));
            next = (0..4).fold(next, |next, _| patch.frame_with(rng, pointer, 1, next));
            if after == 97 {
                next = patch.frame(1, next, Some("FindTracer"), &[]);
            }
            patch.block(&format!("Frame {after}"), &[("Next frame", next)]);
        }
        // A dog that wakes spawns a zombieman, the pistol is silent, the shotgun comes with too few shells to fire, and
        // the super shotgun is not put away when empty.
        let waking = patch.frame(1, 974, Some("Spawn"), &[2]);
        patch.block("Thing 140", &[("First moving frame", waking)]);
        patch.block("Weapon 1", &[("MBF21 Bits", 18)]);
        patch.block("Weapon 2", &[("Ammo per shot", 12)]);
        patch.block("Frame 37", &[("Next frame", 39)]);
        if is_for_boss {
            let (death, first) =
                (patch.frame(-1, 0, Some("BossDeath"), &[]), patch.frame(9, 0, Some("Die"), &[]));
            let first = patch.frame(9, first, None, &[]);
            patch.block("Thing 12", &[("Initial frame", first), ("Death frame", death)]);
        }
        // The zombieman, the imp, the demon, the barrel and the imp's fireball, with their flags.
        for (thing, flags) in
            [(2, 0x40_0006), (12, 0x40_0006), (13, 0x40_0006), (31, 0x8_0006), (32, 0x1_0610)]
        {
            match self {
                Self::Field(name, value) => patch.block(&format!("Thing {thing}"), &[(name, value)]),
                Self::Flag(bit) => patch.block(&format!("Thing {thing}"), &[("Bits", flags | 1 << bit)]),
                Self::Flag2(bit) => patch.block(&format!("Thing {thing}"), &[("MBF21 Bits", 1 << bit)]),
                _ => {}
            }
        }
        for (weapon, usual) in [56, 18, 0, 0, 4, 0, 4, 41, 0].into_iter().enumerate() {
            match self {
                Self::WeaponFlag(bit) => {
                    patch.block(&format!("Weapon {weapon}"), &[("MBF21 Bits", usual ^ 1 << bit)])
                }
                Self::AmmoPerShot => patch.block(&format!("Weapon {weapon}"), &[("Ammo per shot", 3)]),
                _ => {}
            }
        }
        if self == Self::FrameFlag {
            patch.block("Frame 446", &[("MBF21 Bits", 1)]);
        }
        patch.finish()
    }

    fn game(self, seed: u64, map: &str, complevel: Complevel) -> Demo {
        let mut options = Rules::of(complevel).options();
        options.insert(Setting::PlayerHelpers, 2 * u32::from(seed % 2 == 1));
        options.insert(Setting::MonsterBacking, u32::from(seed % 4 == 3));
        if let Self::Option(setting) = self {
            options.entry(setting).and_modify(|value| *value = u32::from(*value == 0));
        }
        let (map, complevel) = (Some(map.into()), Some(complevel));
        let skill = if seed % 3 == 2 { 5 } else { 4 };
        let mut demo =
            random_play(NewGame { map, skill, complevel, options, ..NewGame::default() }, seed, TICS);
        // In the hall, the player takes the shotgun, goes back to the pistol, and walks on to the shells.
        for (tic, cmds) in demo.tics.iter_mut().enumerate().take_while(|_| seed == 1) {
            let (forward, buttons) =
                (if (1..100).contains(&tic) { 0 } else { 25 }, if tic == 60 { PISTOL } else { 0 });
            cmds[0] = Some(Cmd { forward, buttons, ..Cmd::default() });
        }
        demo
    }
}

/// What no arena has: a doll on a slow conveyor, imps far beyond a shotgun and its shells, a
/// pain elemental among many lost souls, a fast door to play with, and a boss's eye whose target is taken.
fn rare_plans() -> [Plan; 5] {
    let belt =
        Plan::new(&["wwwwwwww#aaaa#x", "wwwwwwww#aaaa#y", "wwwwwwww#aaaa", "wwwwwwww#aaaa"]).cell_size(16);
    let belt = belt.sector('w', |it| it.tag = 1).special('x', 'y', 252, 1);
    let hall = Plan::new(&["a".repeat(12)]).cell_size(256).thing(1, (0, 0), 0);
    let shells = (0..21)
        .fold(hall.clone(), |hall, at| hall.thing_at(2049, (240 + at / 7 * 200, -20 - at % 7 * 36), 0));
    let armoury = shells.thing(2001, (0, 0), 0);
    [
        belt.thing_at(1, (64, -32), 0).thing_at(1, (176, -32), 0),
        (6..12).fold(armoury, |hall, at| hall.thing(3001, (at, 0), 180)),
        (0..24).fold(hall.thing(71, (2, 0), 180), |hall, at| hall.thing_at(3006, (2000 + 40 * at, -128), 0)),
        Plan::new(&["aD"]).sector('D', |it| it.ceiling = 0).special('a', 'D', 117, 0).thing(1, (0, 0), 0),
        [(1, 0), (89, 1), (87, 4), (2035, 4)]
            .into_iter()
            .fold(Plan::new(&["a"; 5]), |shaft, (kind, row)| shaft.thing(kind, (0, row), 90)),
    ]
}

/// Of where things go, how they fare and what is heard.
fn digest(pair: &mut Pair, demo: &Demo) -> u64 {
    let (mut start, mut hasher) = (Start::New(demo.game.clone()), DefaultHasher::new());
    for cmds in demo.tics.chunks(70) {
        let tics = cmds.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
        let step =
            Step { start, tics, observe: Observe { world: true, ..Observe::default() }, ..Step::default() };
        let Ok(outcome) = pair.engine.step(&step, &mut |_| {}) else { break };
        let world = outcome.observation.world.unwrap();
        world.things.iter().for_each(|it| [it.x, it.y, it.z, it.health, it.tics].hash(&mut hasher));
        world.sectors.iter().for_each(|it| [it.floor, it.ceiling].hash(&mut hasher));
        outcome.sounds.iter().for_each(|it| (it.tic, &it.name, it.volume, it.pan).hash(&mut hasher));
        outcome.players.iter().flatten().for_each(|it| (it.ammo, it.weapon).hash(&mut hasher));
        start = Start::State(outcome.state);
    }
    hasher.finish()
}

/// The input is a change's number, and then the games' digests without it. Given none, it returns those.
fn job(input: &str) -> String {
    let numbers = Vec::from_iter(input.split_whitespace().map(|it| it.parse::<u64>().unwrap()));
    let (subject, usual) = (Change::all()[numbers[0] as usize], &numbers[1..]);
    let change = if usual.is_empty() { Change::Nothing } else { subject };
    let (names, wad) = match subject.boss_map() {
        Some(name) => {
            let rooms =
                Plan::new(&["aaa", "b#c"]).sector('b', |it| (it.floor, it.ceiling, it.tag) = (32, 40, 666));
            let plan = rooms.sector('c', |it| (it.floor, it.tag) = (8, 667)).thing(1, (0, 0), 0).thing(
                3001,
                (2, 0),
                0,
            );
            (vec![name.to_owned()], Wad::new().map(name, &plan))
        }
        None => {
            let (rng, names) =
                (&mut Rng::with_seed(0), Vec::from_iter((1..=GAMES).map(|it| format!("MAP{it:02}"))));
            let monsters = [&MONSTERS[..], &[3001; 8], &[3004, 3004, 64, 71]].concat();
            let wad = names[5..]
                .iter()
                .fold(Wad::new(), |wad, name| arena::add_map(wad, name, &arena::plan(rng, &monsters), rng));
            let wad = names.iter().zip(&rare_plans()).fold(wad, |wad, (name, plan)| wad.map(name, plan));
            (names, wad)
        }
    };
    let iwad = if names[0].starts_with("MAP") { "freedoom2.wad" } else { "freedoom1.wad" };
    let mut pair =
        Pair::new(iwad, &[&wad.to_bytes()], &[change.patch(subject.boss_map().is_some()).as_bytes()]);
    let mut demos = (0..).zip(&names).map(|(seed, name)| change.game(seed, name, subject.complevel()));
    if usual.is_empty() {
        return demos.map(|demo| format!(" {}", digest(&mut pair, &demo))).collect::<Vec<_>>().concat();
    }
    match demos.by_ref().zip(usual).find(|(demo, usual)| digest(&mut pair, demo) != **usual) {
        Some((demo, _)) => match pair.play_as_far_as_it_can(&demo) {
            Ok(played) if played.tics < TICS / 4 => played.cut_short.unwrap_or_default(),
            played => played.err().unwrap_or_default(),
        },
        None => "it changed no game".into(),
    }
}

#[test]
#[ignore = "long"]
fn every_pointer_flag_and_option_changes_a_game_that_stays_in_step() {
    let (all, mut usual, mut faults) = (Change::all(), BTreeMap::new(), 0);
    let mut shown = 0;
    for number in crate::random::seeds(0..all.len() as u64) {
        let change = all[number as usize];
        let usual = usual
            .entry((change.boss_map(), change.complevel()))
            .or_insert_with(|| apart(&number.to_string(), job));
        let fault = apart(&format!("{number} {usual}"), job);
        println!("{number} {change:?}: {}", if fault.is_empty() { "has an effect, in step" } else { &fault });
        shown += usize::from(fault.is_empty());
        faults += usize::from(!fault.is_empty());
    }
    println!("{} of {} pointers, flags and options have an effect", shown, all.len());
    assert_eq!(faults, 0);
}
