//! A patch's numbers with a decimal point, which format 1 is coded without.

use model::{Cmd, Observe, Outcome};

use super::*;
use crate::dsda::{assert_in_sync, play, random_play};

fn step(game: &Game, start: Start, tics: Vec<Tic>) -> Outcome {
    let step =
        Step { start, tics, observe: Observe { world: true, ..Observe::default() }, ..Step::default() };
    game.instance().unwrap().step(&Request::new(step, Encoding::None)).unwrap().outcome
}

fn hold(cmd: Cmd, repeat: u32) -> Vec<Tic> {
    vec![Tic { cmds: [Some(cmd), None, None, None], ..wait(repeat) }]
}

#[test]
fn they_count_and_a_state_made_without_them_opens_whole() {
    let files = Files::new();
    let plan = Plan::new(&["aaaa", "####", "bbbb"]).thing(1, (0, 0), 0).thing(3001, (2, 0), 0);
    let data = files.with_map(&plan.thing(3001, (2, 2), 0));
    let text =
        "Thing 1\nWidth = 2097152.0\nThing 12\nHit points = 7.0\nHeight = 65536.0\nReaction time = 2.0\n";
    let patched = bake(&data.clone().patch(files.put("decimal.deh", text)), &["MAP01"]);
    // Those lines do not reach the identity, so this game's states belong to the patched one too.
    let skipped = bake(&data, &["MAP01"]);

    let old = step(&skipped, Start::New(on("MAP01")), hold(Cmd { buttons: 1, ..Cmd::default() }, 30));
    let [before, after] =
        [&skipped, &patched].map(|game| step(game, Start::State(old.state.clone()), Vec::new()));
    let healths = |outcome: &Outcome| {
        let imps = outcome.observation.world.iter().flat_map(|world| &world.things).skip(1).take(2);
        Vec::from_iter(imps.map(|imp| imp.health))
    };
    assert!(matches!(healths(&before)[..], [1..60, 60]), "{:?}", healths(&before));
    assert_eq!(healths(&after), healths(&before));
    assert_eq!(healths(&step(&patched, Start::New(on("MAP01")), vec![wait(1)])), [7, 7]);

    let [narrow, wide] = [&skipped, &patched].map(|game| {
        let start = Start::New(NewGame { nomonsters: true, ..on("MAP01") });
        step(game, start, hold(Cmd { forward: 50, ..Cmd::default() }, 70)).players[0].as_ref().unwrap().x
            >> 16
    });
    assert_eq!((narrow, wide), (495, 479));
}

/// Every kind of field, with those that a state is coded against, and a frame whose length fast monsters halve.
/// dsda-doom needs the empty lines.
const EVERY_KIND: &str = "Thing 2\nID # = 7777.0\nAlert sound = 1.0\n\n\
    Thing 12\nHit points = 7.0\nInitial frame = 174.0\nBits = 6.0\nSpeed = 3.0\n\nThing 31\nBits = 262.0\n\n\
    Frame 174\nDuration = 25.0\n\nFrame 475\nNext frame = 475.0\nSprite number = 3.0\n\nFrame 477\nDuration = 9.0\n\n\
    Pointer 9 (Frame 14)\nCodep Frame = 22.0\n\nWeapon 1\nAmmo type = 0.0\n\nAmmo 0\nMax ammo = 55.0\n\n\
    Misc 0\nInitial Health = 900.0\nMonsters Infight = 221.0\n";

#[test]
fn a_game_with_them_plays_as_with_whole_numbers_and_as_in_dsda_doom() {
    let files = Files::new();
    let plan = Plan::new(&["aaaaaaa", "aaaaaaa", "#######", "bbbbbbb"]).thing(1, (0, 0), 0);
    let things = (1..).zip([2048, 3001, 3002, 7777, 3004, 2035]);
    let plan =
        things.fold(plan, |plan, (x, kind)| plan.thing(kind, (x, x / 3 % 2), 0).thing(kind, (x, 3), 0));
    let data = |name, text: &str| files.with_map(&plan).patch(files.put(name, text));
    let (with_points, whole) =
        (data("points.deh", EVERY_KIND), data("whole.deh", &EVERY_KIND.replace(".0", "")));
    assert_eq!(with_points.load().unwrap().warnings, [""; 0]);
    let games = [&with_points, &whole].map(|data| bake(data, &["MAP01"]));
    for (seed, fast) in [(1, false), (2, true)] {
        let demo = random_play(NewGame { fast, ..on("MAP01") }, seed, 400);
        let [ours, expected] = games.each_ref().map(|game| {
            let mut tics = Vec::new();
            play(game, &demo, Observe { world: true, ..Observe::default() }, |outcome| {
                tics.push((outcome.observation.clone(), outcome.players.clone(), outcome.sounds.clone()));
            });
            tics
        });
        assert_eq!(ours.iter().zip(&expected).position(|(ours, expected)| ours != expected), None);
        assert_in_sync(&games[0], &with_points, &demo);
    }
}
