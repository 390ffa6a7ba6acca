//! What agents, players and makers of maps are told of lines.

use model::{Cmd, Colour, Complevel, NewGame, Observe, Outcome, Start, Step, Tic};
use wad::builder::{Plan, Wad};

use super::map_name;
use crate::harness::{Pair, apart};

/// A line's type, its name and key for an agent, and the string for a player who presses it without keys.
const LINES: [(i16, Option<&str>, Option<Colour>, &str); 12] = [
    (1, Some("closed door"), None, ""),
    (26, Some("closed door"), Some(Colour::Blue), "PD_BLUEK"),
    (0x3c07, Some("closed door"), None, ""),
    (0x3847, Some("closed door"), Some(Colour::Red), "PD_REDC"),
    (0x3987, Some("closed door"), Some(Colour::Yellow), "PD_YELLOWS"),
    (0x3807, Some("closed door that needs any key"), None, "PD_ANY"),
    (0x39c7, Some("closed door that needs all six keys"), None, "PD_ALL6"),
    (0x3bc3, Some("switch that needs a key of each colour"), None, "PD_ALL3"),
    (0x3407, Some("lift"), None, ""),
    (238, Some("switch that calls an elevator"), None, ""),
    (0x6043, Some("switch that raises a floor"), None, ""),
    (208, None, None, ""),
];

#[test]
fn lines_are_named_and_locks_say_what_they_need() {
    let said = apart("", |_| {
        let map = |wad: Wad, (at, &(special, ..)): (usize, &(i16, _, _, _))| {
            let plan = Plan::new(&["aDb"]).cell_size(96).sector('D', |door| door.ceiling = 0);
            wad.map(&map_name(at), &plan.special('a', 'D', special, 9).thing(1, (0, 0), 0))
        };
        let wad = LINES.iter().enumerate().fold(Wad::new(), map).to_bytes();
        let strings = LINES.iter().map(|line| line.3).filter(|name| !name.is_empty());
        let patch = strings.fold("[STRINGS]\n".to_owned(), |patch, name| patch + name + " = " + name + "\n");
        let mut engine = Pair::new("freedoom2.wad", &[&wad], &[patch.as_bytes()]).engine;
        let mut press = |at: usize, level| -> Outcome {
            let game = NewGame { map: Some(map_name(at)), complevel: Some(level), ..NewGame::default() };
            let tic = |buttons| Tic {
                cmds: [Some(Cmd { buttons, ..Cmd::default() }), None, None, None],
                ..Tic::default()
            };
            let observe = Observe { agent: true, ..Observe::default() };
            let step =
                Step { start: Start::New(game), tics: [0, 2].map(tic).into(), observe, ..Step::default() };
            engine.step(&step, &mut |_| {}).unwrap()
        };
        let features = |outcome: Outcome| outcome.observation.agent.unwrap().features;
        for (at, (special, name, key, message)) in LINES.into_iter().enumerate() {
            let outcome = press(at, Complevel::Boom);
            let told = outcome.players[0].as_ref().unwrap().message.clone().unwrap_or_default();
            assert_eq!(told, message, "{special:#x}");
            let feature = features(outcome).pop();
            assert_eq!(
                feature.as_ref().map(|it| (&*it.name, it.key)),
                name.map(|name| (name, key)),
                "{special:#x}"
            );
            assert_eq!(
                features(press(at, Complevel::Doom2)).is_empty(),
                special > 141,
                "{special:#x} in vanilla"
            );
        }
        "all were right".into()
    });
    assert_eq!(said, "all were right");
}

#[test]
fn a_map_whose_scrollers_work_too_much_is_refused_with_the_cause() {
    let said = apart("", |_| {
        // Some 1,100 lines with one tag, each of which scrolls all the others.
        let plan = Plan::new(&vec!["a".repeat(24); 24]).special('a', 'a', 254, 1).thing(1, (0, 0), 0);
        let mut engine =
            Pair::new("freedoom2.wad", &[&Wad::new().map("MAP01", &plan).to_bytes()], &[]).engine;
        let game = NewGame { map: Some("MAP01".into()), ..NewGame::default() };
        let step = Step { start: Start::New(game), tics: vec![Tic::default()], ..Step::default() };
        engine.step(&step, &mut |_| {}).map_or_else(|error| error.to_string(), |_| "it played".into())
    });
    assert!(said.contains("scrollers, friction and pushers work more than 262,144"), "{said}");
}
