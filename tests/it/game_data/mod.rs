//! Game data as people have it, baked and played. The loader's own tests are in the `wad` crate.

mod check;
mod corpus;
mod decimals;
mod dehacked;
mod entrance;
mod extensions;
mod indexes;
mod merging;
mod nodes;
mod nonsense;
mod size;
mod stored_states;
mod tall;
mod trimming;

use std::path::PathBuf;

use edgedoom::{Data, Error, Game};
use model::{NewGame, Start, Step, Tic};
use tempfile::TempDir;
use wad::Bundle;
use wad::builder::{Plan, Wad};
use wad::demo::Demo;
use wire::{Encoding, Reply, Request};

/// The first map and the one before the first story, each with the next.
const MAPS: [&str; 4] = ["MAP01", "MAP02", "MAP06", "MAP07"];

/// A folder for the files that a test makes.
pub struct Files(TempDir);

impl Files {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Freedoom Phase 2 with this plan as each of [`MAPS`].
    fn with_map(&self, plan: &Plan) -> Data {
        let wad = MAPS.iter().fold(Wad::new(), |wad, name| wad.map(name, plan));
        Data::iwad("freedoom2.wad").file(self.put("map.wad", wad.to_bytes()))
    }
}

/// Bakes only the maps that a test plays, which is quicker.
pub fn bake(data: &Data, maps: &[&str]) -> Game {
    let loaded = data.load().unwrap();
    Game::from_bundle(&Bundle::parse(&loaded.bundle).unwrap().only_maps(maps).unwrap()).unwrap()
}

fn on(map: &str) -> NewGame {
    NewGame { map: Some(map.into()), ..NewGame::default() }
}

/// Runs tics from the start of a map in one request, and draws the last.
fn run(game: &Game, map: &str, tics: impl Into<Vec<Tic>>) -> Result<Reply, Error> {
    let step = Step { start: Start::New(on(map)), tics: tics.into(), ..Step::default() };
    game.instance()?.step(&Request::new(step, Encoding::Indexed))
}

fn wait(repeat: u32) -> Tic {
    Tic { repeat, ..Tic::default() }
}

fn pixels(reply: &Reply) -> &[u8] {
    reply.frame.as_ref().unwrap().image().unwrap().pixels
}

/// How many seeds a random test tries: `usual`, unless EDGEDOOM_DATA_ROUNDS asks for a longer search.
fn rounds(usual: u64) -> u64 {
    std::env::var("EDGEDOOM_DATA_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// Plays and draws a demo one request a tic. A game may say that it cannot go on, but it must not trap, and
/// its own state must never be taken for a damaged one. Gives the number of tics that ran.
fn survive(game: &Game, demo: &Demo) -> Result<usize, Error> {
    let mut instance = game.instance()?;
    let mut start = Start::New(demo.game.clone());
    for (ran, &cmds) in demo.tics.iter().enumerate() {
        let step = Step { start, tics: vec![Tic { cmds, ..Tic::default() }], ..Step::default() };
        start = match instance.step(&Request::new(step, Encoding::Indexed)) {
            Err(Error::Refused { status: 413 | 422, .. }) => return Ok(ran),
            reply => Start::State(reply?.outcome.state),
        };
    }
    Ok(demo.tics.len())
}
