//! One environment: a resident game, and what its players have seen.

use model::{Cmd, Image, Observe, Outcome, Phase, SEATS, Screen, Start, Step, Tic};
use pyo3::prelude::*;
use runtime::{Error, Game, Resident};
use wire::{Encoding, Frame, Reply, Request};

use crate::frames::{Colors, Painter, Stack};
use crate::prices::Prices;

/// How many `edgedoom.batch.NUMBERS` names.
pub const NUMBERS: usize = 19;
/// The screen, and the buffers.
pub const PLANES: usize = 5;
/// For each weapon, its place among the kinds of ammunition.
const AMMO_OF: [Option<usize>; 9] =
    [None, Some(0), Some(1), Some(0), Some(3), Some(2), Some(2), None, Some(1)];

/// What all the episodes of a batch share. `edgedoom.options.Options` has checked them.
pub struct Settings {
    pub seats: usize,
    pub screen: Screen,
    pub colors: Colors,
    /// Of `depth`, `labels`, `kinds` and `automap`.
    pub buffers: Observe,
    pub frame_stack: usize,
    pub frame_skip: u32,
    pub max_tics: u32,
    pub prices: Prices,
}

impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    fn extract(options: Borrowed<PyAny>) -> PyResult<Self> {
        let view = options.getattr("view")?;
        let (width, height) = (view.getattr("width")?.extract()?, view.getattr("height")?.extract()?);
        let (aspect, hud) = (view.getattr("aspect")?.extract()?, view.getattr("hud")?.extract()?);
        let buffers = options.getattr("buffers")?;
        let (depth, labels) = (buffers.contains("depth")?, buffers.contains("labels")?);
        let (kinds, automap) = (buffers.contains("kinds")?, buffers.contains("automap")?);
        Ok(Self {
            seats: options.getattr("players")?.extract()?,
            screen: Screen { width, height, aspect, hud },
            colors: match options.getattr("screen")?.extract()? {
                "rgb" => Colors::Rgb,
                "gray" => Colors::Gray,
                _ => Colors::Indexed,
            },
            buffers: Observe { depth, labels, kinds, automap, ..Observe::default() },
            frame_stack: options.getattr("frame_stack")?.extract()?,
            frame_skip: options.getattr("frame_skip")?.extract()?,
            max_tics: options.getattr("max_tics")?.extract()?,
            prices: Prices::of(options)?,
        })
    }
}

impl Settings {
    /// The bytes of one frame of each plane: the screen, and then the buffers that are wanted.
    pub fn frame_bytes(&self) -> impl Iterator<Item = usize> {
        let Observe { depth, labels, kinds, automap, .. } = self.buffers;
        let (pixels, colored) = (self.screen.size().pixels() as usize, self.colors.pixel_bytes());
        let planes: [_; PLANES] = [(true, colored), (depth, 2), (labels, 2), (kinds, 2), (automap, colored)];
        planes.into_iter().filter_map(move |(is_wanted, bytes)| is_wanted.then_some(bytes * pixels))
    }
}

/// Where an episode begins or goes back to.
pub struct Opening {
    pub start: Start,
    /// From [`Episode::frames`], or empty.
    pub frames: Vec<u8>,
    pub is_ended: bool,
}

pub struct Episode {
    game: Resident,
    /// Of the last step or opening.
    outcome: Outcome,
    painter: Painter,
    /// For each seat, one for each plane.
    stacks: Vec<Vec<Stack>>,
    /// Of the last step, by seat.
    pub rewards: [f64; SEATS],
    /// By an event of the last step, which the state need not show.
    pub is_ended: bool,
}

impl Episode {
    pub fn new(game: &Game, settings: &Settings) -> Result<Self, Error> {
        let planes =
            |_| settings.frame_bytes().map(|bytes| Stack::new(bytes, settings.frame_stack)).collect();
        Ok(Self {
            game: game.resident()?,
            outcome: Outcome::default(),
            painter: Painter::new(settings.colors),
            stacks: (0..settings.seats).map(planes).collect(),
            rewards: [0.0; _],
            is_ended: false,
        })
    }

    pub fn open(&mut self, settings: &Settings, opening: Opening) -> Result<(), Error> {
        let Opening { start, frames, is_ended } = opening;
        // As the last seat, so that a game without it is refused before it replaces this one.
        let step = Step { start, view: settings.seats as u8 - 1, ..Step::default() };
        self.outcome = self.game.step(&Request::new(step, Encoding::None))?.0;
        (self.rewards, self.is_ended) = ([0.0; _], is_ended);
        let stacked: usize = self.stacks.iter().flatten().map(Stack::bytes).sum();
        match Some(frames).filter(|frames| frames.len() == stacked) {
            Some(frames) => {
                let mut rest = &frames[..];
                for stack in self.stacks.iter_mut().flatten() {
                    stack.read(rest.split_off(..stack.bytes()).unwrap_or_default());
                }
            }
            None => {
                (0..settings.seats).try_for_each(|seat| self.look(settings, seat, None, true).map(drop))?
            }
        }
        Ok(())
    }

    /// Holds each seat's command for `frame_skip` tics, which are simulated once for all views.
    pub fn step(&mut self, settings: &Settings, cmds: [Option<Cmd>; SEATS]) -> Result<(), Error> {
        let tic = Tic { repeat: settings.frame_skip, cmds, ..Tic::default() };
        let outcome = self.look(settings, 0, Some(tic), false)?;
        (1..settings.seats).try_for_each(|seat| self.look(settings, seat, None, false).map(drop))?;
        self.is_ended = false;
        for seat in 0..settings.seats {
            let (reward, ends) = settings.prices.judge(&self.outcome, &outcome, settings.frame_skip, seat);
            (self.rewards[seat], self.is_ended) = (reward, self.is_ended || ends);
        }
        self.outcome = outcome;
        Ok(())
    }

    /// Runs a tic's input, if there is one, and adds a seat's view to its stacks.
    fn look(
        &mut self,
        settings: &Settings,
        seat: usize,
        tic: Option<Tic>,
        is_first: bool,
    ) -> Result<Outcome, Error> {
        let step = Step {
            start: Resident::GO_ON,
            tics: Vec::from_iter(tic),
            view: seat as u8,
            observe: settings.buffers,
            screen: settings.screen,
            ..Step::default()
        };
        let (mut outcome, image) = self.game.step(&Request::new(step, Encoding::Indexed))?;
        let (screen, buffers) = self.stacks[seat].split_first_mut().expect("every seat has a screen");
        let image = image.expect("a frame was asked for");
        screen.push(is_first, |out| self.painter.paint(image, out));
        let seen = std::mem::take(&mut outcome.observation);
        for (stack, words) in
            buffers.iter_mut().zip([seen.depth, seen.labels, seen.kinds].into_iter().flatten())
        {
            stack.push(is_first, |out| {
                out.as_chunks_mut().0.iter_mut().zip(words).for_each(|(to, word)| *to = word.to_ne_bytes());
            });
        }
        if let Some((stack, pixels)) = buffers.last_mut().zip(seen.automap) {
            stack.push(is_first, |out| self.painter.paint(Image { pixels: &pixels, ..image }, out));
        }
        Ok(outcome)
    }

    /// Whether it is terminated, and whether its time is up.
    pub fn ends(&self, settings: &Settings) -> [bool; 2] {
        let Outcome { phase, players, level, .. } = &self.outcome;
        let is_dead = settings.prices.death_ends() && players.iter().flatten().any(|player| player.dead);
        [self.is_ended || is_dead || *phase != Phase::Level, level.time >= settings.max_tics]
    }

    /// Writes each seat's stack of one plane.
    pub fn write(&self, plane: usize, out: &mut [u8]) {
        for (stacks, out) in self.stacks.iter().zip(out.chunks_mut(self.stacks[0][plane].bytes())) {
            stacks[plane].write(out);
        }
    }

    pub fn numbers(&self, seat: usize) -> [i64; NUMBERS] {
        let Some(it) = &self.outcome.players[seat] else { return [0; _] };
        let frags = it.frags.iter().enumerate().map(|(victim, &frags)| (victim, i64::from(frags)));
        let frags = frags.map(|(victim, frags)| if victim == seat { -frags } else { frags }).sum();
        let [x, y, z, health, armor, kills, items, secrets] =
            [it.x, it.y, it.z, it.health, it.armor, it.kills, it.items, it.secrets].map(i64::from);
        let [tic, angle, weapon, keys, dead] =
            [self.outcome.tic, it.angle, it.weapon.into(), it.keys.into(), it.dead.into()].map(i64::from);
        let [bullets, shells, cells, rockets] = it.ammo.map(i64::from);
        let ammo =
            AMMO_OF.get(usize::from(it.weapon)).copied().flatten().map_or(0, |kind| it.ammo[kind].into());
        [
            tic, x, y, z, angle, health, armor, kills, items, secrets, frags, weapon, keys, bullets, shells,
            cells, rockets, dead, ammo,
        ]
    }

    pub fn state(&mut self) -> Result<Vec<u8>, Error> {
        let step = Step { start: Resident::GO_ON, state_at: Some(0), ..Step::default() };
        Ok(self.game.step(&Request::new(step, Encoding::None))?.0.state)
    }

    /// All the stacks.
    pub fn frames(&self) -> Vec<u8> {
        let mut frames = Vec::new();
        for stack in self.stacks.iter().flatten() {
            let start = frames.len();
            frames.resize(start + stack.bytes(), 0);
            stack.write(&mut frames[start..]);
        }
        frames
    }

    /// The reply that the last step would have had, if it had asked to see what `request` does.
    pub fn reply(&mut self, request: Request) -> Result<Reply, Error> {
        let step = Step { start: Resident::GO_ON, tics: Vec::new(), state_at: Some(0), ..request.step };
        let is_first_seat = step.view == 0;
        let (outcome, image) = self.game.step(&Request::new(step, request.frame))?;
        let Outcome { happenings, cmds, sounds, effects, .. } = self.outcome.clone();
        let (sounds, effects) = if is_first_seat { (sounds, effects) } else { Default::default() };
        Ok(Reply {
            outcome: Outcome { happenings, cmds, sounds, effects, ..outcome },
            frame: image.map(|it| Frame::Indexed {
                size: it.size,
                pixels: it.pixels.into(),
                palette: Box::new(*it.palette),
            }),
        })
    }
}
