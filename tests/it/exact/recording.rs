//! A game played with keys and mouse is a demo that another engine plays back.

use edgedoom::{Data, Instance};
use model::{Action, Cmd, EffectKind, Event, NewGame, Outcome, Phase, SEATS, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;
use wire::{Encoding, Request};

use crate::dsda::Trace;
use crate::game_data::{Files, bake};

struct Player {
    instance: Instance,
    start: Start,
    last: Outcome,
    /// Both since the game began, without the tics that a menu held still.
    cmds: Vec<[Option<Cmd>; SEATS]>,
    trace: Trace,
}

impl Player {
    fn tic(&mut self, events: impl IntoIterator<Item = Event>) {
        let tic = Tic { events: events.into_iter().map(|event| (0, event)).collect(), ..Tic::default() };
        let step =
            Step { start: self.start.clone(), tics: vec![tic], observe: Trace::observe(), ..Step::default() };
        self.last = self.instance.step(&Request::new(step, Encoding::None)).unwrap().outcome;
        self.start = Start::State(self.last.state.clone());
        if self.last.effects.iter().any(|effect| effect.kind == EffectKind::NewGame) {
            (self.cmds, self.trace) = Default::default();
        }
        if self.last.cmds[0][0].is_some() {
            self.cmds.push(self.last.cmds[0]);
            self.trace.push(&self.last);
        }
    }

    fn tap(&mut self, action: Action) {
        self.tic([Event::Down(action)]);
        self.tic([Event::Up(action)]);
    }

    #[track_caller]
    fn until(&mut self, reached: impl Fn(&Outcome) -> bool, mut act: impl FnMut(&mut Self)) {
        for _ in 0..500 {
            if reached(&self.last) {
                return;
            }
            act(self);
        }
        panic!("still in the {:?} of {:?}", self.last.phase, self.last.map);
    }
}

#[test]
fn a_run_from_the_menu_across_a_level_change_plays_back_in_dsda_doom() {
    // A corridor with one guard, whose far end is all exit switch.
    let corridor =
        Plan::new(&["aaaab"]).special('b', '#', 11, 0).thing(1, (0, 0), 0).thing(3004, (3, 0), 180);
    let files = Files::new();
    let data = Data::default().file(files.put("corridor.wad", Wad::new().map("E1M1", &corridor).to_bytes()));
    let mut player = Player {
        instance: bake(&data, &["E1M1", "E1M2"]).instance().unwrap(),
        start: Start::New(NewGame { record: true, ..NewGame::default() }),
        last: Outcome::default(),
        cmds: Vec::new(),
        trace: Trace::default(),
    };

    // New game, the first episode, and the skill after the usual one.
    (0..20).for_each(|_| player.tic([]));
    for action in [Action::Menu, Action::Confirm, Action::Confirm, Action::Back, Action::Confirm] {
        player.tap(action);
    }
    player.tic([Event::Down(Action::Forward), Event::Down(Action::Fire)]);
    player.until(
        |now| now.phase == Phase::Intermission,
        |player| {
            player.tic([Event::Mouse(5, 0)]);
            player.tic([Event::Mouse(-5, 0)]);
            player.tap(Action::Use);
        },
    );
    player.until(|now| now.phase == Phase::Level, |player| player.tap(Action::Use));
    assert_eq!(player.last.map.as_deref(), Some("E1M2"));

    use Action::*;
    let keys = [
        Forward,
        Forward,
        Back,
        TurnLeft,
        TurnRight,
        StrafeLeft,
        StrafeRight,
        Run,
        Fire,
        Use,
        Weapon1,
        Weapon2,
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for tic in 1..=1000 {
        let key = random.choice(keys).unwrap();
        let press = if random.bool() { Event::Down(key) } else { Event::Up(key) };
        player.tic([press, Event::Mouse(random.i16(-70..=70), random.i16(-9..=9))]);
        // Neither a look at the menu nor a pause may put the demo out of step.
        if let Some(interruption) = [(100, Menu), (200, Pause)].iter().find(|(at, _)| *at == tic) {
            player.tap(interruption.1);
            assert!(player.last.interface.menu || player.last.interface.paused);
            (0..5).for_each(|_| player.tic([]));
            player.tap(interruption.1);
        }
    }

    let recording = player.last.recording.unwrap();
    assert_eq!((recording.game.skill, recording.spoiled), (4, None));
    assert_eq!(recording.tics as usize, player.cmds.len());
    assert!(player.cmds.len() > 1000);
    let demo = Demo::new(recording.game, player.cmds).to_bytes().unwrap();
    assert_eq!(player.trace.desync(&data, &demo), None);
}
