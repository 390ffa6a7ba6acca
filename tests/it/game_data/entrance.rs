//! Where New Game begins, and the opening that plays before the rest of a game has come.

use model::{Action, Event, Mode};

use super::*;
use crate::dsda::random_play;

const NEW_GAME: [Action; 4] = [Action::Menu, Action::Confirm, Action::Confirm, Action::Confirm];

fn taps(actions: &[Action]) -> Vec<Tic> {
    let tap = |&action| Tic { events: vec![(0, Event::Down(action)), (0, Event::Up(action))], ..wait(2) };
    actions.iter().map(tap).collect()
}

fn typed(text: &str) -> Vec<Tic> {
    vec![Tic { events: vec![(0, Event::Text(text.into()))], ..wait(3) }]
}

fn request(game: NewGame, tics: Vec<Tic>) -> Request {
    Request::new(Step { start: Start::New(game), tics, ..Step::default() }, Encoding::Indexed)
}

#[test]
fn new_game_begins_on_the_pwad_s_map_and_the_other_episodes_and_the_cheat_go_where_they_did() {
    let (files, plan) = (Files::new(), Plan::new(&["a"]).thing(1, (0, 0), 0));
    let data = Data::default().file(files.put("moo.wad", Wad::new().map("E2M3", &plan).to_bytes()));
    let mut game = bake(&data, &["E1M1", "E2M1", "E2M3"]).instance().unwrap();
    let mut map_after = |start, tics| game.step(&request(start, tics)).unwrap().outcome.map.unwrap();
    assert_eq!(map_after(NewGame::default(), taps(&NEW_GAME)), "E2M3");
    let one_up = [Action::Menu, Action::Confirm, Action::Forward, Action::Confirm, Action::Confirm];
    assert_eq!(map_after(NewGame::default(), taps(&one_up)), "E1M1");
    assert_eq!(map_after(on("E1M1"), typed("idclev21")), "E2M1");
}

#[test]
fn an_opening_answers_as_the_whole_game_does_or_refuses() {
    let files = Files::new();
    let exit = Plan::new(&["ab"]).thing(1, (0, 0), 0).special('a', 'b', 52, 0);
    let data =
        Data::iwad("freedoom2.wad").file(files.put("exit.wad", Wad::new().map("MAP07", &exit).to_bytes()));
    let kept =
        Bundle::parse(&data.load().unwrap().bundle).unwrap().only_maps(&["MAP01", "MAP07", "MAP08", "MAP11"]);
    let kept = kept.unwrap();
    let instances = |map| {
        let bytes =
            Bundle::parse(&Bundle::parse(&kept).unwrap().starting_on(map).unwrap()).unwrap().with_opening();
        let bytes = bytes.unwrap();
        let end = Bundle::parse(&bytes).unwrap().extent.opening_bytes().unwrap();
        [&bytes[..], &bytes[..end]].map(|bytes| Game::from_bundle(bytes).unwrap().instance().unwrap())
    };

    let [mut whole, mut opening] = instances("MAP11");
    let rules = NewGame { players: 4, skill: 4, mode: Mode::Altdeath, ..on("MAP11") };
    let mut start = Start::New(rules.clone());
    for (tics, view) in random_play(rules, 1, 700).tics.chunks(5).zip((0..4).cycle()) {
        let tics = tics.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
        let request = Request::new(Step { start, tics, view, ..Step::default() }, Encoding::Indexed);
        let reply = opening.step(&request).unwrap();
        assert!(reply == whole.step(&request).unwrap(), "they differ on tic {}", reply.outcome.tic);
        start = Start::State(reply.outcome.state);
    }

    let [mut whole, mut opening] = instances("MAP07");
    let walk = || vec![Tic { events: vec![(0, Event::Down(Action::Forward))], ..wait(70) }];
    let press = [0, 2]
        .map(|buttons| Tic { cmds: [Some(model::Cmd { buttons, ..Default::default() }); 4], ..wait(3) });
    let go_on = [walk(), press.iter().cycle().take(40).cloned().collect()].concat();
    for (game, tics, map, is_answered) in [
        (NewGame::default(), taps(&NEW_GAME[..3]), Some("MAP07"), true),
        (NewGame::default(), vec![wait(100)], None, true),
        (on("MAP07"), walk(), Some("MAP07"), true),
        (on("MAP07"), go_on, Some("MAP08"), false),
        (on("MAP07"), typed("idclev11"), Some("MAP11"), false),
        (on("MAP01"), Vec::new(), Some("MAP01"), false),
    ] {
        let request = request(game, tics);
        let expected = whole.step(&request).unwrap();
        assert_eq!(expected.outcome.map.as_deref(), map);
        assert!(opening.step(&request).ok() == is_answered.then_some(expected), "{map:?}");
    }
    // The title's demos are of other maps.
    assert!(opening.step(&request(NewGame::default(), vec![wait(400)])).is_err());
}
