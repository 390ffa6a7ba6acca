//! A new game's script: its inventory, spawners, end and ids.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use edgedoom::{Error, Game, Resident};
use fastrand::Rng;
use model::{
    Cmd, Complevel, Conduct, Inventory, NewGame, Observe, Outcome, Phase, Script, Spawner, Start, Step,
    Thing, Tic, Until, WEAPONS,
};
use wad::builder::{Plan, Wad};
use wire::{Encoding, Request};

use super::monkey::{Monkey, rounds};
use super::{Play, baked, native, on, request};
use crate::support::freedoom2;

/// Straight ahead of the start of `hall`.
const AHEAD: [i16; 4] = [320, -192, 320, -192];
const FIRING: Cmd = Cmd { forward: 0, side: 0, turn: 0, buttons: 1 };
const ALL_RULES: [Option<Complevel>; 3] = [None, Some(Complevel::Boom), Some(Complevel::Mbf21)];

fn hall() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| {
        let plan = Plan::new(&["aaaaa"; 3]).thing(1, (0, 1), 0);
        // With MAP30 the game keeps every monster.
        baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01", "MAP30"])
    });
    &GAME
}

fn spawner(kind: &str, area: [i16; 4]) -> Spawner {
    Spawner { kind: kind.into(), area, angle: 180, ..Spawner::default() }
}

fn play(script: Script, complevel: Option<Complevel>) -> Play {
    Play::new(hall(), NewGame { script: Some(script), complevel, ..on("MAP01") })
}

fn spawning(spawner: Spawner, complevel: Option<Complevel>) -> Play {
    play(Script { spawners: vec![spawner], ..Script::default() }, complevel)
}

fn fire(play: &mut Play) -> &mut Play {
    play.tic(Tic { cmds: [Some(FIRING), None, None, None], ..Tic::default() })
}

fn all(play: &Play, kind: &str) -> Vec<Thing> {
    let mut request = request(Start::State(play.state.clone()), &[]);
    request.step.observe.world = true;
    let world = hall().instance().unwrap().step(&request).unwrap().outcome.observation.world.unwrap();
    world.things.into_iter().filter(|it| it.kind == kind).collect()
}

/// For the first room of Phase 2's MAP01.
pub(super) fn any_script(rng: &mut Rng) -> Script {
    let any_spawner = |rng: &mut Rng| {
        let kind = rng.choice(["imp", "demon", "zombieman", "cacodemon", "lost_soul", "barrel", "medikit"]);
        let conduct = rng.choice([Conduct::Free, Conduct::Turret, Conduct::Target]).unwrap();
        Spawner {
            angle: rng.i16(..),
            count: rng.u16(1..3),
            at: rng.u32(1..40),
            every: rng.u32(..30),
            most: rng.u16(..4),
            health: rng.u16(..3) * 5,
            health_gain: rng.u16(..3),
            conduct,
            speed: if conduct == Conduct::Target { rng.u8(..=30) } else { 0 },
            ..spawner(kind.unwrap(), [-256, -320, 128, -64])
        }
    };
    let weapons = vec![rng.choice(WEAPONS).unwrap().into()];
    let [shells, cells, rockets] = [(); _].map(|()| rng.u16(..400));
    Script {
        inventory: Some(Inventory { weapons, health: 5000, shells, cells, rockets, ..Inventory::default() }),
        spawners: (0..rng.usize(1..5)).map(|_| any_spawner(rng)).collect(),
        until: Until { kills: rng.u32(..20), tics: rng.u32(..2000), spent: rng.bool(), items: 0 },
        seed: rng.u32(..),
    }
}

fn any_game(monkey: &mut Monkey) -> Start {
    let game = monkey.game(&["MAP01".into()]);
    let script = Some(any_script(&mut monkey.rng));
    Start::New(NewGame { map: Some("MAP01".into()), record: false, script, ..game })
}

/// One game that is never saved, beside the same restored for each step, by the guest and by a native
/// build. Returns how many things had ids. `meddle` may change what the second is sent.
fn check_laws(seed: u64, meddle: fn(&mut Step)) -> Result<usize, String> {
    let (mut instance, mut resident) = (freedoom2().instance().unwrap(), freedoom2().resident().unwrap());
    let mut monkey = Monkey::new(seed, seed.is_multiple_of(4));
    let (mut start, mut kinds) = (any_game(&mut monkey), BTreeMap::new());
    for round in 0..100 {
        let mut step = monkey.step(start.clone());
        (step.observe.world, step.state_at) = (true, None);
        let state_at = (round % 10 == 9).then_some(step.tics.len() as u32);
        let kept = Step { start: if round == 0 { start } else { Resident::GO_ON }, state_at, ..step.clone() };
        let expected = resident.step(&Request::new(kept, Encoding::Indexed)).unwrap().0;
        meddle(&mut step);
        let natives = native().step(&step, &mut |_| {}).unwrap().state;
        let mut outcome = instance.step(&Request::new(step, Encoding::Indexed)).unwrap().outcome;
        assert!(natives == outcome.state, "a native build differs at tic {}", outcome.tic);
        start = Start::State(outcome.state.clone());
        if state_at.is_none() {
            outcome = Outcome { state: Vec::new(), world_hash: 0, ..outcome };
        }
        if outcome != expected {
            return Err(format!("the replies differ at tic {}", outcome.tic));
        }
        let things = outcome.observation.world.unwrap().things;
        assert!(things.is_sorted_by(|a, b| a.id < b.id || b.id.is_none()), "two things have one id");
        for Thing { id, kind, .. } in things.into_iter().filter(|it| it.id.is_some()) {
            assert_eq!(*kinds.entry(id).or_insert_with(|| kind.clone()), kind);
        }
    }
    Ok(kinds.len())
}

#[test]
fn it_keeps_the_laws() {
    for seed in rounds(24) {
        let things = check_laws(seed, |_| {}).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        assert!(things > 20, "seed {seed} had only {things} things");
    }
}

#[test]
fn a_spawner_with_other_dice_is_caught() {
    let reseed = |step: &mut Step| {
        if let Start::New(NewGame { script: Some(script), .. }) = &mut step.start {
            script.seed ^= 1;
        }
    };
    assert!(check_laws(1, reseed).is_err());
}

#[test]
fn a_forged_one_is_refused_or_plays_on() {
    let (mut instance, mut accepted) = (freedoom2().instance().unwrap(), 0);
    for seed in rounds(12) {
        let mut monkey = Monkey::new(seed, false);
        let start = any_game(&mut monkey);
        let state = instance.step(&request(start, &monkey.tics(60))).unwrap().outcome.state;
        for _ in 0..30 {
            let mutant = native().mutant(&state, monkey.rng.u64(..));
            match instance.step(&request(Start::State(mutant), &monkey.tics(20))) {
                Ok(reply) => _ = instance.step(&request(Start::State(reply.outcome.state), &[])).unwrap(),
                Err(Error::Refused { .. }) => continue,
                Err(error) => panic!("seed {seed}: {error}"),
            }
            accepted += 1;
        }
    }
    assert!(accepted > 100, "only {accepted} reached the engine");
}

#[test]
fn players_begin_with_its_inventory_and_can_fire_at_once() {
    for rules in ALL_RULES {
        let (weapons, keys) = (vec!["shotgun".into(), "bfg".into()], vec!["red_card".into()]);
        let inventory =
            Inventory { weapons, keys, health: 7, armor: 150, shells: 99, ..Inventory::default() };
        let mut play = play(Script { inventory: Some(inventory), ..Script::default() }, rules);
        let it = play.player();
        assert_eq!((it.weapon, it.weapons, it.keys, it.health, it.armor), (2, 0b100_0101, 4, 7, 150));
        (0..6).fold(&mut play, |play, _| fire(play));
        assert_eq!(play.player().ammo, [50, 98, 0, 0]);
    }
}

#[test]
fn things_come_on_time_and_up_to_the_most() {
    for rules in ALL_RULES {
        let clips =
            Spawner { count: 2, at: 5, every: 10, most: 4, ..spawner("clip", [200, -300, 600, -100]) };
        let mut play = spawning(clips, rules);
        let counts = [4, 1, 9, 1, 10, 100].map(|tics| all(play.wait(tics), "clip").len());
        assert_eq!(counts, [0, 2, 2, 3, 4, 4]);
        let is_inside =
            |it: &Thing| (200..=600).contains(&(it.x >> 16)) && (-300..=-100).contains(&(it.y >> 16));
        assert!(all(&play, "clip").iter().all(is_inside));
    }
}

#[test]
fn the_dead_are_replaced_by_stronger_ones() {
    for rules in ALL_RULES {
        let imp = Spawner {
            every: 30,
            health: 1,
            health_gain: 50,
            conduct: Conduct::Target,
            ..spawner("imp", AHEAD)
        };
        let mut play = spawning(imp, rules);
        let first = all(&play, "imp")[0].id;
        while fire(&mut play).player().kills == 0 {
            assert!(play.tic < 100);
        }
        assert!(matches!(all(play.wait(28), "imp")[..], [Thing { health: ..=0, id, .. }] if id == first));
        assert!(matches!(all(play.wait(1), "imp")[..], [Thing { health: 51, id, .. }] if id > first));
        assert_eq!((play.level.kills, play.player().health), (2, 100));
    }
}

#[test]
fn a_turret_attacks_from_its_place_and_a_target_paces_in_peace() {
    for rules in ALL_RULES {
        let mut play = spawning(Spawner { conduct: Conduct::Turret, ..spawner("imp", AHEAD) }, rules);
        let imp = &all(play.wait(350), "imp")[0];
        assert!([imp.x, imp.y] == [320 << 16, -192 << 16] && play.player().health < 100);

        let pacer = Spawner { conduct: Conduct::Target, speed: 8, angle: 90, ..spawner("imp", AHEAD) };
        let mut play = spawning(pacer, rules);
        let places = [10, 30, 300].map(|tics| all(play.wait(tics), "imp").remove(0));
        assert!(places.iter().all(|it| it.x == 320 << 16) && play.player().health == 100);
        assert!((places[0].y >> 16).abs_diff(-112) <= 1 && places[0].momy > 0 && places[1].momy < 0);
    }
}

#[test]
fn it_ends_the_level_when_it_says() {
    let last_tic = |until, weapon: &str| {
        let inventory =
            Inventory { weapons: vec![weapon.into()], bullets: 0, rockets: 1, ..Inventory::default() };
        let imp = Spawner { conduct: Conduct::Target, ..spawner("imp", AHEAD) };
        let bonus = Spawner { at: 40, ..spawner("armor_bonus", [70, -192, 70, -192]) };
        let mut play =
            play(Script { inventory: Some(inventory), spawners: vec![imp, bonus], until, seed: 0 }, None);
        let creep = Tic { cmds: [Some(Cmd { forward: 1, ..FIRING }), None, None, None], ..Tic::default() };
        (0..60).find(|_| play.tic(creep.clone()).phase != Phase::Level)
    };
    let never = Until::default();
    assert_eq!(last_tic(never, "rocket_launcher"), None);
    assert_eq!(last_tic(Until { tics: 12, ..never }, "fist"), Some(12));
    assert_eq!(last_tic(Until { items: 1, ..never }, "fist"), Some(41));
    assert_eq!(last_tic(Until { spent: true, kills: 1, ..never }, "fist"), None);
    let hit = last_tic(Until { kills: 1, ..never }, "rocket_launcher");
    assert!(hit > Some(15) && hit == last_tic(Until { spent: true, ..never }, "rocket_launcher"));
}

#[test]
fn only_a_game_with_one_has_format_3_and_ids() {
    let [plain, scripted] = [Play::new(hall(), on("MAP01")), play(Script::default(), None)];
    assert_eq!([plain.state[2], scripted.state[2]], [1, 3]);
    assert_eq!([&plain, &scripted].map(|it| all(it, "player")[0].id), [None, Some(1)]);
    assert!(plain.pixels() == scripted.pixels());
}

#[test]
fn kinds_and_the_automap_are_drawn_without_changing_the_frame() {
    let play = spawning(spawner("imp", AHEAD), None);
    let mut request = request(Start::State(play.state.clone()), &[]);
    request.step.observe = Observe { labels: true, kinds: true, automap: true, ..Observe::NOTHING };
    let reply = hall().instance().unwrap().step(&request).unwrap();
    assert!(reply.frame.as_ref().unwrap().image().unwrap().pixels == play.pixels());
    let seen = reply.outcome.observation;
    let (labels, kinds, automap) = (seen.labels.unwrap(), seen.kinds.unwrap(), seen.automap.unwrap());
    assert!(labels.contains(&16) && labels.iter().map(|&it| if it == 16 { 27 } else { it }).eq(kinds));
    // The far wall is 576 units to the east, at four to a pixel.
    assert!(automap[90 * 320 + 160 + 144] != 0 && automap[90 * 320 + 160 + 140] == 0);
}
