//! Walks for a second, then turns both ways from the same state.

use edgedoom::model::{Action, Event, NewGame, Start, Step, Tic};
use edgedoom::wire::{Encoding, Request};
use edgedoom::{Data, Error, Game};

fn main() -> Result<(), Error> {
    // Freedoom Phase 1. The first load bakes it, and later ones find it in the cache.
    let mut instance = Game::load(&Data::default())?.instance()?;
    let mut hold = |start, action| {
        let second = Tic { repeat: 35, events: vec![(0, Event::Down(action))], ..Tic::default() };
        instance.step(&Request::new(Step { start, tics: vec![second], ..Step::default() }, Encoding::Indexed))
    };

    let new = NewGame { map: Some("E1M1".into()), ..NewGame::default() };
    let state = hold(Start::New(new), Action::Forward)?.outcome.state;
    let left = hold(Start::State(state.clone()), Action::TurnLeft)?;
    let right = hold(Start::State(state.clone()), Action::TurnRight)?;

    assert_eq!((left.outcome.tic, right.outcome.tic), (70, 70));
    assert_ne!(left.frame, right.frame);
    println!("Two games went on from one state of {} bytes.", state.len());
    Ok(())
}
