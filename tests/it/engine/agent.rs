//! What an agent is told, held against what the engine then does.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use edgedoom::Game;
use model::{
    Agent, Category, Cmd, Colour, FeatureKind, MAX_AGENT_TEXT, NewGame, Observe, Outcome, Place, Pose, Start,
    Step, Tic, Trigger,
};
use wad::builder::{Plan, Wad};
use wire::{Encoding, Request};

use super::placing::thing;
use super::{baked, map_names, on};
use crate::support::{freedoom1, freedoom2};

const USE: Cmd = Cmd { forward: 0, side: 0, turn: 0, buttons: 2 };

/// A hall with a door to the east and an exit behind that; to the north a red door, to the south a lift, a teleporter
/// and a pit, and to the west a switch.
fn station() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| {
        let plan = Plan::new(&["#r####", "#R####", "saaDbb", "#aa###", "#LP###", "#lT###"])
            .sector('D', |door| door.ceiling = 0)
            .sector('R', |door| door.ceiling = 0)
            .sector('L', |lift| (lift.floor, lift.tag) = (64, 1))
            .sector('P', |pit| (pit.floor, pit.special) = (-48, 5))
            .sector('T', |pad| pad.floor = -48)
            .special('a', 'D', 1, 0)
            .special('b', 'D', 1, 0)
            .special('a', 'R', 28, 0)
            .special('a', 'L', 62, 1)
            .special('P', 'T', 97, 9)
            .special('s', '#', 103, 8)
            .special('b', '#', 11, 0)
            .thing(1, (1, 2), 0)
            .thing(2012, (2, 3), 0)
            .thing(13, (5, 2), 0);
        baked("freedoom2.wad", &Wad::new().map("MAP01", &plan), &["MAP01", "MAP30"])
    });
    &GAME
}

fn run(game: &Game, start: Start, moves: &[(Cmd, u32)]) -> Outcome {
    let tics = moves.iter().map(|&(cmd, repeat)| Tic {
        repeat,
        cmds: [Some(cmd), None, None, None],
        ..Tic::default()
    });
    let observe = Observe { agent: true, explored: true, ..Observe::NOTHING };
    let step = Step { start, tics: tics.collect(), observe, ..Step::default() };
    game.instance().unwrap().step(&Request::new(step, Encoding::None)).unwrap().outcome
}

fn standing(x: i16, y: i16, angle: i16) -> NewGame {
    NewGame { starts: vec![Some(Place { x, y, angle })], ..on("MAP01") }
}

fn told(outcome: &Outcome) -> &Agent {
    outcome.observation.agent.as_ref().unwrap()
}

fn ahead(outcome: &Outcome) -> (&str, i32, bool) {
    told(outcome).ahead.as_ref().map(|way| (way.name.as_str(), way.distance, way.blocks)).unwrap()
}

#[test]
fn things_and_features_have_names_bearings_and_distances() {
    let outcome = run(station(), Start::New(on("MAP01")), &[]);
    let agent = told(&outcome);
    assert_eq!(agent.place, Some(Pose { x: 192, y: -320, z: 0, angle: 0 }));
    let things = Vec::from_iter(
        agent.things.iter().map(|it| (it.name.as_str(), it.category, it.bearing, it.distance)),
    );
    assert_eq!(things, [("medikit", Category::Health, -45, 181)]);
    let features = agent
        .features
        .iter()
        .filter(|it| it.kind != FeatureKind::Switch && it.kind != FeatureKind::Teleporter);
    assert_eq!(
        Vec::from_iter(features.map(|it| (it.name.as_str(), it.key, it.bearing, it.distance))),
        [("closed door", Some(Colour::Red), 90, 64), ("closed door", None, 0, 192), ("lift", None, -90, 192)]
    );
    assert!(
        agent
            .features
            .iter()
            .any(|it| it.name == "switch that opens a door" && (it.bearing, it.distance) == (180, 192))
    );
    for words in
        ["closed door at 64, bearing +90, needs the red key", "medikit #2 at 181, bearing -45", "Health 100"]
    {
        assert!(agent.text.contains(words), "{}", agent.text);
    }
}

#[test]
fn a_door_hides_what_is_behind_it_until_it_is_used() {
    let before = run(station(), Start::New(standing(340, -320, 0)), &[(Cmd::default(), 1)]);
    let door = told(&before).within_reach.unwrap();
    assert_eq!(ahead(&before), ("closed door", 28, true));

    let after = run(station(), Start::State(before.state.clone()), &[(USE, 1), (Cmd::default(), 70)]);
    assert_eq!(told(&after).features.iter().find(|it| it.id == door).unwrap().name, "open door");
    assert_eq!(ahead(&after), ("exit", 412, true));
    let knows = |outcome: &Outcome| {
        let lines = outcome.observation.explored.as_ref().unwrap();
        [
            told(outcome)
                .things
                .iter()
                .any(|it| (it.name.as_str(), it.category) == ("red_card", Category::Key)),
            told(outcome).features.iter().any(|it| (it.kind, it.by) == (FeatureKind::Exit, Trigger::Use)),
            lines.iter().any(|it| it.feature == Some(FeatureKind::Exit)),
        ]
    };
    assert_eq!((knows(&before), knows(&after)), ([false; 3], [true; 3]));

    let shut_again = run(station(), Start::State(after.state), &[(Cmd::default(), 300)]);
    assert_eq!(knows(&shut_again), [false, true, true]);
}

#[test]
fn what_is_ahead_is_named_and_a_drop_does_not_block() {
    let from = |x, y, angle| run(station(), Start::New(standing(x, y, angle)), &[]);
    assert_eq!(ahead(&from(192, -320, 270)), ("lift", 176, true));
    assert_eq!(ahead(&from(320, -320, 270)), ("drop", 192, false));
    assert_eq!(ahead(&from(320, -576, 90)), ("ledge", 48, true));
    assert_eq!(ahead(&from(320, -320, 90)), ("wall", 48, true));
    assert!(
        told(&from(320, -576, 270))
            .features
            .iter()
            .any(|it| (it.kind, it.by) == (FeatureKind::Teleporter, Trigger::Walk))
    );
    let barrel = NewGame { spawn: vec![thing("barrel", 300, -320)], ..on("MAP01") };
    assert_eq!(ahead(&run(station(), Start::New(barrel), &[])), ("barrel", 82, true));
}

#[test]
fn damage_says_where_it_came_from() {
    let wait = [(Cmd::default(), 200)];
    let ambush = NewGame { spawn: vec![thing("imp", 340, -320)], ..standing(192, -320, 90) };
    let outcome = run(station(), Start::New(ambush), &wait);
    let hurt = told(&outcome).hurt.clone().unwrap();
    assert_eq!(hurt.amount, 100 - outcome.players[0].as_ref().unwrap().health);
    assert_eq!(hurt.by.as_ref(), told(&outcome).things.iter().find(|it| it.name == "imp"));
    assert!(hurt.by.unwrap().bearing < 0);
    assert_eq!(told(&run(station(), Start::State(outcome.state), &[])).hurt, None);

    let burnt = run(station(), Start::New(standing(320, -576, 0)), &wait);
    assert_eq!(told(&burnt).hurt.as_ref().map(|hurt| (hurt.amount, &hurt.by)), Some((70, &None)));
}

/// Slowly, so that the last stride is short.
#[test]
fn a_player_gets_as_far_as_was_foretold() {
    let (mut rng, mut walks, mut wrong) = (fastrand::Rng::with_seed(16), 0, Vec::new());
    for map in map_names(freedoom1()) {
        let mut outcome = run(freedoom1(), Start::New(NewGame { nomonsters: true, ..on(&map) }), &[]);
        for _ in 0..5 {
            let turn = [(Cmd { turn: rng.i16(..), ..Cmd::default() }, 1), (Cmd::default(), 60)];
            outcome = run(freedoom1(), Start::State(outcome.state), &turn);
            let (Some(start), Some(way)) = (told(&outcome).place, told(&outcome).ahead.clone()) else {
                break;
            };
            let (sin, cos) = (f64::from(outcome.players[0].as_ref().unwrap().angle) * std::f64::consts::TAU
                / 2f64.powi(32))
            .sin_cos();
            let mut reached = 0.0;
            for _ in 0..400 {
                outcome = run(
                    freedoom1(),
                    Start::State(outcome.state),
                    &[(Cmd { forward: 12, ..Cmd::default() }, 1)],
                );
                let Some(Pose { x, y, .. }) = told(&outcome).place else { break };
                let (east, north) = (f64::from(x - start.x), f64::from(y - start.y));
                let (along, aside) = (east * cos + north * sin, north * cos - east * sin);
                if aside.abs() > 2.0
                    || along > f64::from(way.distance) + 40.0
                    || along <= reached && reached > 8.0
                {
                    break;
                }
                reached = along;
            }
            walks += 1;
            // Past a wall it may slide on, but it never stops short.
            if reached < f64::from(way.distance) - 8.0 {
                wrong.push((map.clone(), start, way, reached));
            }
        }
    }
    // Teleporters and floors that move under way account for a few.
    assert!(walks > 150 && wrong.len() * 20 < walks, "{wrong:#?}");
}

#[test]
fn ids_last_and_differ_and_the_text_is_short_in_a_fight() {
    let mut outcome = run(freedoom2(), Start::New(NewGame { skill: 4, ..on("MAP12") }), &[]);
    let (mut rng, mut names, mut categories) = (fastrand::Rng::with_seed(3), BTreeMap::new(), Vec::new());
    for _ in 0..300 {
        let cmd = Cmd { forward: 50, turn: rng.i16(-900..900), buttons: rng.u8(..4), side: 0 };
        outcome = run(freedoom2(), Start::State(outcome.state), &[(cmd, 6)]);
        let agent = told(&outcome);
        assert!(agent.text.len() < MAX_AGENT_TEXT && agent.text.ends_with('.'), "{}", agent.text);
        assert!(
            agent.things.is_sorted_by_key(|it| it.distance)
                && agent.features.is_sorted_by_key(|it| it.distance)
        );
        for (at, thing) in agent.things.iter().enumerate() {
            assert_eq!(names.entry(thing.id).or_insert(thing.name.clone()), &thing.name);
            assert!(agent.things[..at].iter().all(|it| it.id != thing.id), "{thing:?}");
            categories.push(thing.category);
        }
    }
    assert!(categories.contains(&Category::Monster) && categories.len() > 5 * names.len());
}

#[test]
fn outside_a_level_there_is_only_a_sentence() {
    let title = run(freedoom1(), Start::default(), &[(Cmd::default(), 400)]);
    assert_eq!(told(&title), &Agent { text: "No game is being played.".into(), ..Agent::default() });
    let finished = run(station(), Start::New(standing(730, -320, 0)), &[(Cmd::default(), 1), (USE, 5)]);
    assert!(told(&finished).text.starts_with("MAP01 is finished"), "{}", told(&finished).text);
}
