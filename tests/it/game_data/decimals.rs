//! A patch's numbers with a decimal point, which the first release skipped.

use edgedoom::model::{Cmd, Observe, Outcome};

use super::*;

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
    // With those lines skipped, this is the game that the first release made of the same files.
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
