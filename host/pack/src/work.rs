//! Whether a host has the time to play each map at all.

use anyhow::Result;
use model::{NewGame, Start, Step, Tic};
use runtime::Error;
use runtime::bake::Keep;
use wire::{Encoding, Request};

/// The maps whose first tic and frame are already past the limit on work in `site`.
pub fn maps_past_the_limit(bundle: &[u8], site: &[u8]) -> Result<Vec<String>> {
    let mut function = runtime::bake_game(bundle, site, Keep::No)?.instance()?;
    let mut heavy = Vec::new();
    for map in &wad::Bundle::parse(bundle)?.maps {
        let game = NewGame { map: Some(map.name.to_string()), ..NewGame::default() };
        let step = Step { start: Start::New(game), tics: vec![Tic::default()], ..Step::default() };
        match function.step(&Request::new(step, Encoding::Coded)) {
            Err(Error::Refused { status: 413, .. }) => heavy.push(map.name.to_string()),
            outcome => _ = outcome?,
        }
    }
    Ok(heavy)
}
