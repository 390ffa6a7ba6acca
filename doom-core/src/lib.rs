//! The DOOM engine as a function: a state and input in, a state and a frame out.
//!
//! The only crate that knows C. It knows nothing of HTTP or JSON. Start reading at [`Engine::step`].
//!
//! Each module uses only those before it: `ffi`, `platform`, `level`, `render`, `seat`, `data`, `game`, and then
//! `state`, `describe` and `screen`.

mod data;
mod dehacked;
mod describe;
mod extensions;
mod ffi;
mod game;
mod level;
mod names;
mod pace;
mod platform;
mod render;
mod screen;
mod seat;
mod state;

use std::sync::atomic::{AtomicBool, Ordering};

use model::{Anatomy, Between, Error, Image, Outcome, Preferences, SEATS, Stage, Start, Step};

#[cfg(feature = "mutation")]
pub use state::{Crowd, reseal};

use crate::data::Data;
use crate::game::Game;
use crate::level::motion;
use crate::platform::journal::{self, JOURNAL};
use crate::platform::{fuel, palette, zone};
use crate::render::Canvas;

/// The most things, movers and lights that a state may hold.
pub const MAX_THINKERS: usize = 16_384;
/// The largest state that is read or written.
pub const MAX_STATE_BYTES: usize = 1 << 20;

/// The engine. Its memory is the C code's globals, so there is one to a process or instance.
pub struct Engine {
    game: Game,
    canvas: Canvas,
}

// SAFETY: every cell that it reaches is reached only through it, and `boot` makes no second one.
#[allow(unsafe_code)]
unsafe impl Send for Engine {}

impl Engine {
    /// Bakes a [`wad::Bundle`]. `progress` hears what is being baked, and how many of how many stages are done.
    ///
    /// # Panics
    /// If it has been called before, or if the C code finds the game data unusable.
    pub fn boot(bundle: &'static [u8], progress: &mut dyn FnMut(&str, usize, usize)) -> Result<Self, Error> {
        static IS_BOOTED: AtomicBool = AtomicBool::new(false);
        assert!(!IS_BOOTED.swap(true, Ordering::Relaxed), "there is one engine to a process");
        let data = Box::leak(Box::new(Data::bake(bundle, progress)?));
        Ok(Self { game: Game::new(data), canvas: Canvas::default() })
    }

    pub fn game(&self) -> &wad::Bundle<'static> {
        &self.game.data.bundle
    }

    /// Runs a step. Its result depends on nothing else, and an error leaves the engine as good as new.
    /// `done` is called at the end of each stage, and now and then during a long run of tics.
    pub fn step(&mut self, step: &Step, done: &mut dyn FnMut(Stage)) -> Result<Outcome, Error> {
        self.step_within(fuel::FOR_A_STEP, step, done)
    }

    /// The same, refusing a step of more than this much work (docs/limits.md).
    pub fn step_within(
        &mut self,
        work: u64,
        step: &Step,
        done: &mut dyn FnMut(Stage),
    ) -> Result<Outcome, Error> {
        let tics: u64 = step.tics.iter().map(|tic| u64::from(tic.repeat)).sum();
        let state_at = step.state_at.map_or(tics, u64::from);
        check(step, tics, state_at).map_err(Error::Malformed)?;
        step.screen.check()?;
        step.preferences.as_ref().map_or(Ok(()), Preferences::check)?;
        self.prepare(step.view.into());
        let Self { game, canvas } = self;

        let mut saved = match &step.start {
            Start::New(rules) => game.start(rules).map(|()| None)?,
            Start::State(bytes) => {
                let world_hash = state::restore(game, bytes)?;
                (state_at == 0).then(|| state::Saved { bytes: bytes.clone(), world_hash })
            }
        };
        if ffi::netgame.get() == 0 && step.view != 0 {
            return Err(Error::Malformed(format!("view is {}, but this game has only seat 0", step.view)));
        }
        if let Some(preferences) = step.preferences.filter(|_| game.is_taken(step.view.into())) {
            game.enter(step.view.into());
            seat::preferences::adopt(&preferences);
            saved = None;
        }
        done(Stage::Restore);

        let is_drawn_early = screen::is_needed(step) && step.between != Between::default();
        let mut meter = fuel::Meter::new(work, step, screen::is_needed(step), game.map.is_some());
        let mut cmds = Vec::new();
        for (input, round) in
            step.tics.iter().flat_map(|input| (0..input.repeat).map(move |round| (input, round)))
        {
            if saved.is_none() && cmds.len() as u64 == state_at {
                saved = Some(state::save(game)?);
            }
            // Slots are never reused, so a long step gets them back the way that the next request would.
            if zone::used() > 2 * MAX_THINKERS {
                let now = state::save(game)?;
                state::restore(game, &now.bytes)?;
                fuel::spend(2 * zone::used() * fuel::THINKER);
            }
            if meter.admit_tic(cmds.len(), game.map.is_some())? {
                done(Stage::Tic);
            }
            if let Some(map) = game.map.filter(|_| is_drawn_early && cmds.len() as u64 + 1 == tics) {
                motion::remember(map);
            }
            cmds.push(game.tic(input, round == 0).map_err(|error| meter.explain(error, cmds.len()))?);
        }
        meter.admit_rest(cmds.len(), game.map.is_some())?;
        done(Stage::Tic);
        let saved = saved.map_or_else(|| state::save(game), Ok)?;
        done(Stage::Save);

        game.enter_view();
        let mut outcome = Outcome { size: step.screen.size(), ..describe::outcome(game, step.observe) };
        if screen::is_needed(step) {
            screen::draw(game, canvas, step, &mut outcome.observation);
        }
        done(Stage::Draw);
        meter.check_frame()?;
        match JOURNAL.fault.take() {
            Some(cause) => Err(Error::Stuck(format!("the engine cannot draw this: {cause}"))),
            None => Ok(Outcome { state: saved.bytes, world_hash: saved.world_hash, cmds, ..outcome }),
        }
    }

    /// The frame of the last step, which must have drawn one.
    pub fn image(&self) -> Image<'_> {
        Image { size: self.canvas.size(), pixels: self.canvas.pixels(), palette: palette::current() }
    }

    /// What a state holds and where its bytes go.
    pub fn inspect(&mut self, state: &[u8]) -> Result<Anatomy, Error> {
        state::dissect(self.prepare(0), state)
    }

    /// A state like the given one but for a few changes that no game would make, with a right checksum.
    #[cfg(feature = "mutation")]
    pub fn mutant(&mut self, state: &[u8], seed: u64) -> Vec<u8> {
        state::mutant(self.prepare(0), state, seed)
    }

    /// The given state as if an exit had just been used, if it is in a level.
    #[cfg(feature = "mutation")]
    pub fn exited(&mut self, state: &[u8]) -> Vec<u8> {
        state::exited(self.prepare(0), state).unwrap_or_else(|| state.to_vec())
    }

    /// The given state with more things in it than any game would have.
    ///
    /// # Panics
    /// If it is not in a level, or the crowd does not fit in a state.
    #[cfg(feature = "mutation")]
    pub fn crowded(&mut self, state: &[u8], crowd: Crowd) -> Vec<u8> {
        state::crowded(self.prepare(0), state, crowd).expect("the state takes the crowd")
    }

    fn prepare(&mut self, view: usize) -> &mut Game {
        journal::begin(view);
        fuel::refill();
        motion::forget();
        ffi::ed_action_depth.set(0);
        level::rewind_marks(&self.game.data.maps);
        &mut self.game
    }
}

fn check(step: &Step, tics: u64, state_at: u64) -> Result<(), String> {
    let speakers = step.tics.iter().flat_map(|tic| &tic.events).map(|&(seat, _)| ("an event's player", seat));
    if let Some((what, seat)) =
        speakers.chain([("view", step.view)]).find(|&(_, seat)| usize::from(seat) >= SEATS)
    {
        Err(format!("{what} is {seat}, but seats go from 0 to {}", SEATS - 1))
    } else if state_at > tics {
        Err(format!("state_at is {state_at}, but the request has {tics} tics"))
    } else {
        Ok(())
    }
}
