//! A new game's own starts and things.

use std::sync::LazyLock;

use edgedoom::{Error, Game};
use model::{Action, Cmd, HappeningKind, MAX_SPAWNS, NewGame, Place, Spawn, Start, Thing, Tic};
use wad::builder::{Plan, Wad};

use super::monkey::{Monkey, rounds};
use super::{Play, baked, map_names, native, on, request};
use crate::support::freedoom2;

/// A hall round a pillar of rock, with a step to the east and a low shelf beyond it.
fn hall() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| {
        let plan = Plan::new(&["aaaSL", "a#aSL", "aaaSL"])
            .sector('S', |step| step.floor = 16)
            .sector('L', |shelf| shelf.ceiling = 40)
            .thing(1, (0, 0), 0)
            .thing(2, (0, 2), 0)
            .thing(2035, (2, 2), 0);
        // With MAP30 the game keeps every monster.
        baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01", "MAP30"])
    });
    &GAME
}

fn starting(x: i16, y: i16, angle: i16) -> NewGame {
    NewGame { starts: vec![Some(Place { x, y, angle })], ..on("MAP01") }
}

pub(super) fn thing(kind: &str, x: i16, y: i16) -> Spawn {
    Spawn { kind: kind.into(), x, y, angle: 180 }
}

fn things(game: &Game, start: Start) -> Result<Vec<Thing>, Error> {
    let mut request = request(start, &[]);
    request.step.observe.world = true;
    Ok(game.instance()?.step(&request)?.outcome.observation.world.unwrap().things)
}

#[test]
fn a_player_starts_at_the_place_and_angle_and_on_the_highest_floor_underfoot() {
    for (angle, expected) in [(90, 1 << 30), (-90, 3 << 30), (450, 1 << 30), (1, 11_930_464)] {
        let play = Play::new(hall(), starting(380, -200, angle));
        let player = play.player();
        assert_eq!(
            ([player.x, player.y, player.z], player.angle),
            ([380, -200, 16].map(|it| it << 16), expected)
        );
    }
    // The first frame is already seen from there.
    let [placed, usual] = [starting(64, -64, 0), on("MAP01")].map(|rules| Play::new(hall(), rules).pixels());
    assert!(placed == usual && Play::new(hall(), starting(65, -64, 0)).pixels() != usual);
}

#[test]
fn seats_may_swap_starts_or_keep_the_maps() {
    let [first, second] = [-64, -320].map(|y| Some(Place { x: 64, y, angle: 0 }));
    let elsewhere = Some(Place { x: 300, y: -100, angle: 0 });
    for (starts, expected) in [(vec![second, first], [-320, -64]), (vec![None, elsewhere], [-64, -100])] {
        let play = Play::new(hall(), NewGame { players: 2, starts, ..on("MAP01") });
        assert_eq!([0, 1].map(|seat| play.players[seat].as_ref().unwrap().y >> 16), expected);
    }
}

#[test]
fn spawned_things_count_and_play_like_the_maps_own() {
    let spawn =
        vec![thing("health_bonus", 64, -64), thing("Zombieman", 300, -64), thing("hanging_leg", 300, -200)];
    let rules = NewGame { spawn, nomonsters: true, ..on("MAP01") };
    let all = things(hall(), Start::New(rules.clone())).unwrap();
    let added = all.iter().rev().take(3).map(|it| (it.kind.as_str(), it.z >> 16, it.angle));
    assert!(added.eq([
        ("hanging_leg", 76, 1 << 31),
        ("zombieman", 0, 1 << 31),
        ("health_bonus", 0, 1 << 31)
    ]));

    let mut play = Play::new(hall(), rules);
    assert_eq!((play.level.kills, play.level.items, play.player().items), (1, 1, 0));
    let charge = Cmd { forward: 5, buttons: 1, ..Cmd::default() };
    play.tic(Tic { repeat: 300, cmds: [Some(charge), None, None, None], ..Tic::default() });
    assert_eq!((play.player().kills, play.player().items), (1, 1));
}

#[test]
fn after_a_death_the_level_restarts_as_its_map_has_it() {
    let mut play =
        Play::new(hall(), NewGame { spawn: vec![thing("cyberdemon", 320, -64)], ..starting(200, -64, 0) });
    assert!(
        play.wait(256)
            .happenings
            .iter()
            .any(|it| matches!(it.kind, HappeningKind::Death { player: Some(0), .. }))
    );
    play.tap_until(Action::Use, |game| !game.players[0].as_ref().unwrap().dead);
    assert_eq!((play.player().x >> 16, play.level.kills), (64, 0));
}

#[test]
fn a_refusal_names_the_entry_and_the_cause() {
    let spawning = |spawn: &[Spawn]| NewGame { spawn: spawn.into(), ..on("MAP01") };
    let imp = thing("imp", 300, -64);
    for (rules, expected) in [
        (starting(192, -192, 0), "starts[0]: the player at 192, -192 is outside the map's rooms"),
        (starting(-32768, 32767, 0), "is outside the map's rooms"),
        (starting(15, -64, 0), "is partly inside a wall: it reaches 16 units each way"),
        (starting(300, -310, 0), "is partly inside the barrel at 320, -320"),
        (starting(576, -64, 0), "is 56 units high, and has room for 40"),
        (
            spawning(&[imp.clone(), imp.clone()]),
            "spawn[1]: the imp at 300, -64 is partly inside the imp at 300, -64",
        ),
        (spawning(&[thing("imp", 90, -64)]), "is partly inside the player at 64, -64"),
        (spawning(&[thing("clip", 192, -192)]), "spawn[0]: the clip at 192, -192 is outside"),
        (spawning(&[thing("dragon", 300, -64)]), "cannot spawn \"dragon\"; it has "),
        (spawning(&[thing("imp_fireball", 300, -64)]), "cannot spawn \"imp_fireball\""),
        (spawning(&[thing("player", 300, -64)]), "cannot spawn \"player\""),
        (spawning(&vec![thing("clip", 300, -64); MAX_SPAWNS + 1]), "the limit of 1024"),
        (NewGame { starts: vec![None; 2], ..on("MAP01") }, "starts has 2 entries, but players is 1"),
        (NewGame { map: None, ..spawning(&[imp]) }, "need a map"),
        (NewGame { record: true, ..starting(64, -64, 0) }, "a vanilla demo"),
    ] {
        let refusal = things(hall(), Start::New(rules)).unwrap_err();
        assert!(
            matches!(refusal, Error::Refused { .. }) && refusal.to_string().contains(expected),
            "{refusal}"
        );
    }
    assert!(things(hall(), Start::New(starting(16, -64, 0))).is_ok());
    assert!(things(hall(), Start::New(spawning(&vec![thing("clip", 1, -1); MAX_SPAWNS]))).is_ok());
}

#[test]
fn the_example_of_the_docs_starts() {
    let example =
        include_str!("../../../docs/api.md").split("### Starts and things to spawn").nth(1).unwrap();
    let body = format!("{{{}}}", example.split("\n\n").nth(1).unwrap());
    let request = wire::json::decode_request(body.as_bytes(), &wire::Limits::default()).unwrap();
    assert_eq!(freedoom2().instance().unwrap().step(&request).unwrap().outcome.level.kills, 1);
}

/// Random places near the things of real maps. What is not refused plays the same in one request as in many, on an
/// instance that has refused others, and in the native build.
#[test]
fn placed_games_keep_the_laws() {
    const KINDS: [&str; 8] =
        ["imp", "lost_soul", "pain_elemental", "barrel", "shotgun", "soulsphere", "hanging_body", "revenant"];
    let (mut instance, maps, mut accepted) = (freedoom2().instance().unwrap(), map_names(freedoom2()), 0);
    for seed in rounds(30) {
        let mut monkey = Monkey::new(seed, false);
        let mut rules = NewGame { record: false, ..monkey.game(&maps) };
        let landmarks = things(freedoom2(), Start::New(rules.clone())).unwrap();
        let rng = &mut monkey.rng;
        for round in 0..16 {
            let near = rng.choice(&landmarks).unwrap();
            let [x, y] = [near.x, near.y].map(|it| (it >> 16) as i16 + rng.i16(-100..100));
            let mut more = rules.clone();
            match round {
                0..4 => more.starts = vec![Some(Place { x, y, angle: rng.i16(..) })],
                _ => more.spawn.push(thing(rng.choice(KINDS).unwrap(), x, y)),
            }
            match instance.step(&request(Start::New(more.clone()), &[])) {
                Ok(_) => (rules, accepted) = (more, accepted + 1),
                Err(refusal) => assert!(matches!(refusal, Error::Refused { status: 400, .. }), "{refusal}"),
            }
        }
        let tics = monkey.tics(30);
        let leap = request(Start::New(rules.clone()), &tics);
        let first = instance.step(&request(Start::New(rules), &[])).unwrap().outcome.state;
        let last = tics.chunks(1).fold(first, |state, tic| {
            instance.step(&request(Start::State(state), tic)).unwrap().outcome.state
        });
        assert!(freedoom2().instance().unwrap().step(&leap).unwrap().outcome.state == last, "seed {seed}");
        assert!(native().step(&leap.step, &mut |_| {}).unwrap().state == last, "seed {seed}");
    }
    assert!(accepted > 100, "{accepted}");
}
