//! The engine's promises, tested on the real guest: the four laws, hostile states, and the game's own
//! screens and rules as a client meets them.

mod agent;
#[allow(dead_code)]
#[path = "../../../doom-core/tests/later/specials/arena.rs"]
mod arena;
mod commands;
mod frozen;
mod hostile;
mod interface;
mod laws;
mod lossy;
#[path = "../../../doom-core/tests/engine/monkey.rs"]
mod monkey;
mod netgame;
mod own_things;
#[allow(dead_code, unused_imports)]
#[path = "../../../doom-core/tests/later/patches/mod.rs"]
mod patches;
mod placing;
mod resident;
mod script;
mod shared;
mod story;

use edgedoom::{Data, Game, Instance};
use model::{Action, EffectKind, Event, NewGame, Outcome, Player, Start, Step, Tic};
use wad::builder::Wad;
use wire::{Encoding, Reply, Request};

use crate::support::native;

fn map_names(game: &Game) -> Vec<String> {
    let info = game.instance().unwrap().call(&http::Request::get("/v1/info").body([]).unwrap()).unwrap();
    serde_json::from_value(serde_json::from_slice::<serde_json::Value>(info.body()).unwrap()["maps"].take())
        .unwrap()
}

fn request(start: Start, tics: &[Tic]) -> Request {
    Request::new(Step { start, tics: tics.to_vec(), ..Step::default() }, Encoding::Indexed)
}

/// A PWAD over an IWAD, of which only `maps` are kept.
fn baked(iwad: &str, pwad: &Wad, maps: &[&str]) -> Game {
    let file = tempfile::NamedTempFile::with_suffix(".wad").unwrap();
    std::fs::write(&file, pwad.to_bytes()).unwrap();
    let bundle = Data::iwad(iwad).file(file.path()).load().unwrap().bundle;
    Game::from_bundle(&wad::Bundle::parse(&bundle).unwrap().only_maps(maps).unwrap()).unwrap()
}

fn on(map: &str) -> NewGame {
    NewGame { map: Some(map.into()), ..NewGame::default() }
}

/// One client's game, a request at a time.
struct Play {
    instance: Instance,
    view: u8,
    reply: Reply,
}

impl Play {
    fn new(game: &Game, rules: NewGame) -> Self {
        let mut instance = game.instance().unwrap();
        let reply = instance.step(&request(Start::New(rules), &[])).unwrap();
        Self { instance, view: 0, reply }
    }

    fn tic(&mut self, tic: Tic) -> &mut Self {
        let mut request = request(Start::State(self.state.clone()), &[tic]);
        request.step.view = self.view;
        self.reply = self.instance.step(&request).unwrap();
        self
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        self.tic(Tic {
            events: events.into_iter().map(|event| (self.view, event)).collect(),
            ..Tic::default()
        })
    }

    fn tap(&mut self, action: Action) -> &mut Self {
        self.send([Event::Down(action), Event::Up(action)])
    }

    /// Each in a tic of its own.
    fn taps(&mut self, actions: &[Action]) -> &mut Self {
        actions.iter().fold(self, |play, &action| play.tap(action))
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.send([Event::Text(text.into())])
    }

    fn wait(&mut self, tics: u32) -> &mut Self {
        let rounds = (0..tics).step_by(256).map(|done| (tics - done).min(256));
        rounds.fold(self, |play, repeat| play.tic(Tic { repeat, ..Tic::default() }))
    }

    /// Taps an action every few tics until `is_done`.
    fn tap_until(&mut self, action: Action, is_done: impl Fn(&Outcome) -> bool) -> &mut Self {
        for _ in 0..200 {
            if is_done(self.wait(3)) || is_done(self.tap(action)) {
                return self;
            }
        }
        panic!("still in {:?} on {:?}", self.phase, self.map);
    }

    fn player(&self) -> &Player {
        self.players[usize::from(self.view)].as_ref().unwrap()
    }

    fn pixels(&self) -> Vec<u8> {
        self.reply.frame.as_ref().unwrap().image().unwrap().pixels.to_vec()
    }

    fn effects(&self) -> Vec<EffectKind> {
        self.effects.iter().map(|effect| effect.kind.clone()).collect()
    }

    fn heard(&self) -> Vec<&str> {
        self.sounds.iter().map(|sound| sound.name.as_str()).collect()
    }

    fn tune(&self) -> &str {
        &self.music.as_ref().unwrap().name
    }
}

impl std::ops::Deref for Play {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.reply.outcome
    }
}

/// A state read and written again. A step of no tics would not do: it hands back the bytes that it was given.
pub fn rewritten(game: &Game, state: &[u8]) -> Vec<u8> {
    let mut resident = game.resident().unwrap();
    let [_, written] = [Start::State(state.to_vec()), edgedoom::Resident::GO_ON].map(|start| {
        let step = Step { start, state_at: Some(0), ..Step::default() };
        resident.step(&Request::new(step, Encoding::None)).unwrap().0.state
    });
    written
}
