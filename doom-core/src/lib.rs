//! The DOOM engine as a function: a state and input in, a state and a frame out.
//!
//! The only crate that knows C. It knows nothing of HTTP or JSON. Start reading at [`Engine::step`].
//!
//! Each module uses only those before it: `ffi`, `platform`, `level`, `seam`, `render`, `seat`, `data`, `game`, and then
//! `state`, `meter`, `describe`, `agent`, `screen`, `resident` and `shared`.

mod agent;
mod data;
mod dehacked;
mod describe;
mod extensions;
mod ffi;
mod game;
mod level;
mod meter;
mod names;
mod pace;
mod platform;
mod render;
mod resident;
#[cfg(feature = "mutation")]
mod scenery;
mod screen;
mod seam;
mod seat;
mod shared;
mod state;

use std::sync::atomic::{AtomicBool, Ordering};

use model::{
    Anatomy, Between, Cutout, Error, Image, Layers, Observe, Outcome, Plate, Preferences, SEATS, Stage,
    Start, Step,
};

#[cfg(feature = "mutation")]
pub use scenery::{Flats, Scenery, Wall};
#[cfg(feature = "mutation")]
pub use state::{Crowd, reseal};

use crate::data::Data;
use crate::game::{Cmds, Game};
use crate::level::motion;
use crate::meter::Meter;
use crate::platform::journal::{self, JOURNAL};
use crate::platform::{fuel, palette, zone};
use crate::render::Canvas;
use crate::resident::Resident;
use crate::state::Saved;

/// The most things, movers and lights that a state may hold.
pub const MAX_THINKERS: usize = 16_384;
/// The largest state that is read or written.
pub const MAX_STATE_BYTES: usize = 1 << 20;

/// The engine. Its memory is the C code's globals, so there is one to a process or instance.
pub struct Engine {
    game: Game,
    canvas: Canvas,
    /// `Some` while `game` is one that a resident step left whole.
    resident: Option<Resident>,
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
        Ok(Self { game: Game::new(data), canvas: Canvas::default(), resident: None })
    }

    pub fn game(&self) -> &wad::Bundle<'static> {
        self.game.data.bundle
    }

    /// Runs a step. Its result depends on nothing else, and an error leaves the engine as good as new.
    /// `done` is called at the end of each stage, and now and then during a long run of tics.
    pub fn step(&mut self, step: &Step, done: &mut dyn FnMut(Stage)) -> Result<Outcome, Error> {
        self.step_within(meter::FOR_A_STEP, step, done)
    }

    /// The same, refusing a step of more than this much work (docs/limits.md).
    pub fn step_within(
        &mut self,
        work: u64,
        step: &Step,
        done: &mut dyn FnMut(Stage),
    ) -> Result<Outcome, Error> {
        check(step)?;
        let state_at = step.state_at.map_or(count_tics(step), u64::from);
        let world_hash = open(self.prepare(step.view.into()), &step.start)?;
        check_view(step.view)?;
        let saved = match (&step.start, world_hash, state_at) {
            (Start::State(bytes), Some(world_hash), 0) => Some(Saved { bytes: bytes.clone(), world_hash }),
            _ => None,
        };
        if step.brief {
            let played = self.play(work, step, None, None, done)?;
            return Ok(Outcome {
                cmds: Vec::new(),
                happenings: Vec::new(),
                ..self.report(step, played, done)?
            });
        }
        let played = self.play(work, step, Some(state_at), saved, done)?;
        self.report(step, played, done)
    }

    /// Runs a step's tics. Without `state_at` nothing is saved.
    fn play(
        &mut self,
        work: u64,
        step: &Step,
        state_at: Option<u64>,
        mut saved: Option<Saved>,
        done: &mut dyn FnMut(Stage),
    ) -> Result<Played, Error> {
        let (game, tics) = (&mut self.game, count_tics(step));
        if game.give_preferences(step) {
            saved = None;
        }
        done(Stage::Restore);

        let is_drawn_early = screen::is_needed(step) && step.between != Between::default();
        let mut meter = Meter::new(work, step, screen::is_needed(step), game.map.is_some());
        let mut cmds = Vec::new();
        for (input, round) in
            step.tics.iter().flat_map(|input| (0..input.repeat).map(move |round| (input, round)))
        {
            if saved.is_none() && Some(cmds.len() as u64) == state_at {
                saved = Some(state::save(game)?);
            }
            if zone::used() > if game.rules.complevel.is_later() { 3 } else { 2 } * MAX_THINKERS {
                free_slots(game)?;
            }
            if meter.admit_tic(cmds.len(), game.map.is_some())? {
                done(Stage::Tic);
            }
            if let Some(map) = game.map.filter(|_| is_drawn_early && cmds.len() as u64 + 1 == tics) {
                seam::publish();
                seam::animate(map);
                motion::remember(map, seam::scrolled());
            }
            cmds.push(game.tic(input, round == 0).map_err(|error| meter.explain(error, cmds.len()))?);
        }
        meter.admit_rest(cmds.len(), game.map.is_some())?;
        done(Stage::Tic);
        let saved = match (saved, state_at) {
            (None, Some(_)) => state::save(game)?,
            (saved, _) => saved.unwrap_or_default(),
        };
        done(Stage::Save);
        Ok(Played { saved, cmds, meter })
    }

    /// Describes and draws the game that `play` left.
    fn report(
        &mut self,
        step: &Step,
        Played { saved, cmds, meter }: Played,
        done: &mut dyn FnMut(Stage),
    ) -> Result<Outcome, Error> {
        let Self { game, canvas, .. } = self;
        game.enter_view();
        if step.observe != Observe::default() || screen::is_needed(step) {
            seam::publish();
        }
        if let Some(script) = game.script.as_mut().filter(|_| step.observe != Observe::default()) {
            script.show_ids();
        }
        let mut outcome = Outcome { size: step.screen.size(), ..describe::outcome(game, step.observe) };
        agent::observe(game, step.observe, &mut outcome);
        outcome.observation.automap = step.observe.automap.then(|| screen::automap(game, canvas, step));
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

    /// The frame of the last step, which must have had plates.
    pub fn layers(&self) -> Layers<'_> {
        let (canvas, backdrop) = (&self.canvas, self.image());
        let (bar_top, palette) = (canvas.bar_top() as u32, palette::number());
        Layers {
            backdrop,
            palette,
            bar_top,
            layer: canvas.layer(),
            view: canvas.view.as_ref(),
            stamps: &canvas.stamps,
        }
    }

    /// The picture that a stamp of a layered frame names.
    pub fn cutout(&self, lump: u32) -> Cutout {
        render::cutout(lump)
    }

    /// What a state holds and where its bytes go.
    pub fn inspect(&mut self, state: &[u8]) -> Result<Anatomy, Error> {
        state::dissect(self.prepare(0), state)
    }

    fn prepare(&mut self, view: usize) -> &mut Game {
        self.resident = None;
        journal::begin(view);
        fuel::refill();
        motion::forget();
        ffi::ed_action_depth.set(0);
        level::rewind_marks(&self.game.data.maps);
        &mut self.game
    }
}

/// What a step's tics leave for its outcome.
struct Played {
    saved: Saved,
    cmds: Vec<Cmds>,
    meter: Meter,
}

/// Replaces the game. From a state, it returns the world's hash.
fn open(game: &mut Game, start: &Start) -> Result<Option<u64>, Error> {
    match start {
        Start::New(rules) => game.start(rules).map(|()| None),
        Start::State(bytes) => state::restore(game, bytes).map(Some),
    }
}

/// Takes back the slots of thinkers that are gone, the way that the next request would.
fn free_slots(game: &mut Game) -> Result<(), Error> {
    let now = state::save(game)?;
    state::restore(game, &now.bytes)?;
    fuel::spend(2 * zone::used() * fuel::THINKER);
    Ok(())
}

fn count_tics(step: &Step) -> u64 {
    step.tics.iter().map(|tic| u64::from(tic.repeat)).sum()
}

/// All that can be checked without the game.
fn check(step: &Step) -> Result<(), Error> {
    let speakers = step.tics.iter().flat_map(|tic| &tic.events).map(|&(seat, _)| ("an event's player", seat));
    if let Some((what, seat)) =
        speakers.chain([("view", step.view)]).find(|&(_, seat)| usize::from(seat) >= SEATS)
    {
        return Err(Error::Malformed(format!("{what} is {seat}, but seats go from 0 to {}", SEATS - 1)));
    }
    let tics = count_tics(step);
    if let Some(state_at) = step.state_at.filter(|&state_at| u64::from(state_at) > tics) {
        return Err(Error::Malformed(format!("state_at is {state_at}, but the request has {tics} tics")));
    }
    if step.brief && step.state_at.is_some() {
        return Err(Error::Malformed("a brief reply has no state, so leave out state_at".into()));
    }
    if !step.plates.is_empty() && render::Sight::is_wanted_by(step.observe) {
        return Err(Error::Malformed(
            "things, depth, labels and kinds cannot be observed in a layered frame".into(),
        ));
    }
    Plate::check_all(&step.plates)?;
    step.screen.check()?;
    step.preferences.as_ref().map_or(Ok(()), Preferences::check)
}

fn check_view(view: u8) -> Result<(), Error> {
    if ffi::netgame.get() == 0 && view != 0 {
        return Err(Error::Malformed(format!("view is {view}, but this game has only seat 0")));
    }
    Ok(())
}
