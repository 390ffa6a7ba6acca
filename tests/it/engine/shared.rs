//! A step that several players share gives each what a step of their own would.

use edgedoom::Game;
use model::{Cmd, Event, HappeningKind, NewGame, Observe, Outcome, Preferences, SEATS, Start, Step, Tic};
use wire::{Encoding, Reply, Request};

use super::monkey::{Monkey, rounds};
use super::{map_names, on};
use crate::support::{freedoom1, freedoom2, native};

/// As a referee gives them: commands for all, and for the viewer the keys of menus and the automap.
fn requests(monkey: &mut Monkey, states: &[Vec<u8>]) -> Vec<Request> {
    let count = monkey.rng.usize(1..5);
    let (mut tics, rng) = (monkey.tics(count), &mut monkey.rng.fork());
    for tic in &mut tics {
        tic.events.retain(|(_, event)| !matches!(event, Event::Text(_)));
        let cmd = |()| Some(Cmd { forward: rng.i8(..), side: 0, turn: rng.i16(..), buttons: rng.u8(..4) });
        tic.cmds = [(); SEATS].map(cmd);
    }
    let request = |(view, state): (u8, &Vec<u8>)| {
        let mut tics = tics.clone();
        tics.iter_mut().for_each(|tic| tic.events.retain(|&(seat, _)| seat == view));
        let preferences = Preferences { view_size: rng.u8(3..=11), ..Preferences::default() };
        let step = Step {
            start: Start::State(state.clone()),
            tics,
            view,
            screen: monkey.screen(),
            observe: Observe { preferences: true, ..Observe::NOTHING },
            preferences: (rng.u8(..20) == 0).then_some(preferences),
            ..Step::default()
        };
        Request::new(step, [Encoding::Coded, Encoding::Indexed, Encoding::None][rng.usize(..3)])
    };
    (0..).zip(states).map(request).collect()
}

/// Takes out all that tells of the other seats' interfaces, and gives the state.
fn take_others(view: u8, outcome: &mut Outcome) -> Vec<u8> {
    let others = (0..).zip(&mut outcome.players).filter(|(seat, _)| *seat != view);
    others.flat_map(|(_, player)| player).for_each(|player| player.message = None);
    outcome
        .happenings
        .retain(|it| !matches!(it.kind, HappeningKind::Message { player, .. } if player != view));
    std::mem::take(&mut outcome.state)
}

/// Gives how many sounds were heard.
fn check_alike(game: &Game, seed: u64) -> usize {
    let (mut instance, mut monkey) = (game.instance().unwrap(), Monkey::new(seed, true));
    let maps = map_names(game);
    let rules = std::iter::repeat_with(|| monkey.game(&maps)).find(|it| it.netgame == Some(true)).unwrap();
    let start = Step { start: Start::New(NewGame { players: 4, ..rules }), ..Step::default() };
    let first = instance.step(&Request::new(start, Encoding::None)).unwrap().outcome.state;
    let (mut own, mut shared, mut sounds) = (vec![first.clone(); SEATS], vec![first; SEATS], 0);
    for round in 0..100 {
        let mut requests = requests(&mut monkey, &own);
        // A copy shows another's seat as that copy has it, so nobody leaves whom it is for.
        requests.iter_mut().flat_map(|it| &mut it.step.tics).for_each(|tic| tic.join |= tic.leave);
        let mut expected = Vec::from_iter(requests.iter().map(|request| instance.step(request).unwrap()));
        requests.iter_mut().zip(&shared).for_each(|(it, state)| it.step.start = Start::State(state.clone()));
        // Some go alone, so that the copies which are joined next differ.
        let (some, others) = requests.split_at(monkey.rng.usize(1..=SEATS));
        let replies = [some, others].into_iter().flat_map(|party| instance.step_shared(party).unwrap());
        let mut replies: Vec<Reply> = replies.map(Result::unwrap).collect();

        for (states, replies) in [(&mut own, &mut expected), (&mut shared, &mut replies)] {
            *states = (0..).zip(replies).map(|(view, reply)| take_others(view, &mut reply.outcome)).collect();
        }
        for (reply, expected) in replies.iter().zip(&expected) {
            assert_eq!(reply.outcome, expected.outcome, "seed {seed}, round {round}");
            assert!(reply.frame == expected.frame, "seed {seed}, round {round}");
        }
        assert!(shared[..some.len()].iter().all(|state| *state == shared[0]), "seed {seed}: not run as one");
        sounds += replies.iter().map(|reply| reply.outcome.sounds.len()).sum::<usize>();
        // Random play seldom finds an exit.
        if maps[0] == "MAP01" && round == 70 {
            own.iter_mut().chain(&mut shared).for_each(|state| *state = native().exited(state));
        }
    }
    sounds
}

#[test]
fn each_player_sees_and_hears_what_they_would_alone() {
    for game in [freedoom1(), freedoom2()] {
        assert!(rounds(8).map(|seed| check_alike(game, seed)).sum::<usize>() > 100);
    }
}

#[test]
fn steps_of_other_worlds_and_damaged_ones_are_answered_alone() {
    let mut instance = freedoom1().instance().unwrap();
    let [first, second] = [1, 2].map(|seed| {
        let start = Start::New(NewGame { players: 2, seed, ..on("E1M1") });
        instance.step(&Request::new(Step { start, ..Step::default() }, Encoding::None)).unwrap().outcome.state
    });
    let request = |view, state: &[u8]| {
        let step =
            Step { start: Start::State(state.to_vec()), tics: vec![Tic::default()], view, ..Step::default() };
        Request::new(step, Encoding::Coded)
    };
    let requests = [request(0, &first), request(1, &second), request(2, &first[..99])];
    for count in [2, 3] {
        let replies = instance.step_shared(&requests[..count]).unwrap();
        assert_eq!(replies.len(), count);
        for (reply, request) in replies.into_iter().zip(&requests) {
            assert!(
                reply.map_err(|problem| problem.detail)
                    == instance.step(request).map_err(|it| it.to_string())
            );
        }
    }
    assert!(instance.step_shared(&vec![request(0, &first); SEATS + 1]).is_err());
}
