//! Cost against the number of things, on generated maps.

use anyhow::Result;
use edgedoom::{Data, Game};
use model::{Action, Event, NewGame, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wire::Encoding;

use crate::demos::{post, timed};
use crate::samples::Samples;

const SIZES: [usize; 2] = [500, 5000];
const TICS: usize = 140;

pub struct Crowd {
    pub things: usize,
    /// Whether the player has fired, which wakes every monster.
    pub awake: bool,
    pub samples: Samples,
}

pub fn measure() -> Result<Vec<Crowd>> {
    let name = |size: usize| format!("MAP{:02}", size + 1);
    let wad = (0..SIZES.len()).fold(Wad::new(), |wad, size| wad.map(&name(size), &Plan::crowd(SIZES[size])));
    let file = tempfile::Builder::new().suffix(".wad").tempfile()?;
    std::fs::write(&file, wad.to_bytes())?;
    let mut instance =
        Game::from_bundle(&Data::iwad("freedoom2.wad").file(file.path()).load()?.bundle)?.instance()?;

    let mut games = Vec::new();
    for awake in [false, true] {
        for (size, things) in SIZES.into_iter().enumerate() {
            let start = Start::New(NewGame { map: Some(name(size)), ..NewGame::default() });
            let mut events = vec![(0, Event::Text("iddqd".into()))];
            events.extend(awake.then_some((0, Event::Down(Action::Fire))));
            let step =
                Step { start, tics: vec![Tic { repeat: 70, events, ..Tic::default() }], ..Step::default() };
            let state = instance.step(&wire::Request::new(step, Encoding::None))?.outcome.state;
            games.push((state, Crowd { things, awake, samples: Samples::default() }));
        }
    }
    for _ in 0..TICS {
        for (state, crowd) in &mut games {
            let step = Step {
                start: Start::State(std::mem::take(state)),
                tics: vec![Tic::default()],
                ..Step::default()
            };
            let request = post("/v1/step?profile", &wire::Request::new(step, Encoding::Indexed))?;
            let (response, time) = timed(|| instance.call(&request))?;
            *state = wire::binary::decode_reply(response.body())?.outcome.state;
            crowd.samples.add("warm_us", time);
            crowd.samples.add("state_bytes", state.len() as f64);
            crowd.samples.add_stages(&response)?;
        }
    }
    Ok(games.into_iter().map(|(_, crowd)| crowd).collect())
}
