//! One environment: a resident game, and what its players have seen.

use model::{Cmd, Happening, Observe, Outcome, Phase, SEATS, Screen, Start, Step, Tic};
use pyo3::prelude::*;
use runtime::{Error, Game, Resident};
use wire::{Encoding, Frame, Reply, Request};

use crate::frames::{Colors, Painter, Stack};

/// How many `edgedoom.batch.NUMBERS` names.
pub const NUMBERS: usize = 18;

/// What all the episodes of a batch share. `edgedoom.options.Options` has checked them.
pub struct Settings {
    pub seats: usize,
    pub screen: Screen,
    pub colors: Colors,
    /// Of `depth` and `labels`.
    pub buffers: Observe,
    pub frame_stack: usize,
    pub frame_skip: u32,
    pub max_tics: u32,
    pub death_ends: bool,
}

impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    fn extract(options: Borrowed<PyAny>) -> PyResult<Self> {
        let view = options.getattr("view")?;
        let (width, height) = (view.getattr("width")?.extract()?, view.getattr("height")?.extract()?);
        let (aspect, hud) = (view.getattr("aspect")?.extract()?, view.getattr("hud")?.extract()?);
        let buffers = options.getattr("buffers")?;
        let (depth, labels) = (buffers.contains("depth")?, buffers.contains("labels")?);
        Ok(Self {
            seats: options.getattr("players")?.extract()?,
            screen: Screen { width, height, aspect, hud },
            colors: match options.getattr("screen")?.extract()? {
                "rgb" => Colors::Rgb,
                "gray" => Colors::Gray,
                _ => Colors::Indexed,
            },
            buffers: Observe { depth, labels, ..Observe::default() },
            frame_stack: options.getattr("frame_stack")?.extract()?,
            frame_skip: options.getattr("frame_skip")?.extract()?,
            max_tics: options.getattr("max_tics")?.extract()?,
            death_ends: options.getattr("death_ends")?.extract()?,
        })
    }
}

impl Settings {
    /// The bytes of one frame of each plane: the screen, and then those of depth and labels that are wanted.
    pub fn frame_bytes(&self) -> impl Iterator<Item = usize> {
        let (pixels, buffers) = (self.screen.size().pixels() as usize, self.buffers);
        [self.colors.pixel_bytes(), 2 * usize::from(buffers.depth), 2 * usize::from(buffers.labels)]
            .into_iter()
            .filter(|&bytes| bytes > 0)
            .map(move |bytes| bytes * pixels)
    }
}

/// Where an episode begins or goes back to.
pub struct Opening {
    pub start: Start,
    /// From [`Episode::frames`], or empty.
    pub frames: Vec<u8>,
}

pub struct Episode {
    game: Resident,
    /// Of the last step or opening.
    outcome: Outcome,
    painter: Painter,
    /// For each seat, one for each plane.
    stacks: Vec<Vec<Stack>>,
    /// For each seat that was alive, the rounds by which the last step lowered its ammunition.
    pub spent: [i64; SEATS],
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
            spent: [0; _],
        })
    }

    pub fn open(&mut self, settings: &Settings, Opening { start, frames }: Opening) -> Result<(), Error> {
        // As the last seat, so that a game without it is refused before it replaces this one.
        let step = Step { start, view: settings.seats as u8 - 1, ..Step::default() };
        self.outcome = self.game.step(&Request::new(step, Encoding::None))?.0;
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
        self.spent =
            std::array::from_fn(|seat| match (&self.outcome.players[seat], &outcome.players[seat]) {
                (Some(had), Some(has)) if !had.dead => had
                    .ammo
                    .iter()
                    .zip(has.ammo)
                    .map(|(&had, has)| (i64::from(had) - i64::from(has)).max(0))
                    .sum(),
                _ => 0,
            });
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
        screen.push(is_first, |out| self.painter.paint(image.expect("a frame was asked for"), out));
        let seen = std::mem::take(&mut outcome.observation);
        for (stack, words) in buffers.iter_mut().zip(seen.depth.into_iter().chain(seen.labels)) {
            stack.push(is_first, |out| {
                out.as_chunks_mut().0.iter_mut().zip(words).for_each(|(to, word)| *to = word.to_ne_bytes());
            });
        }
        Ok(outcome)
    }

    /// Whether the game stands outside a level or at a death that ends it, and whether its time is up.
    pub fn ends(&self, settings: &Settings) -> [bool; 2] {
        let Outcome { phase, players, level, .. } = &self.outcome;
        let is_dead = settings.death_ends && players.iter().flatten().any(|player| player.dead);
        [is_dead || *phase != Phase::Level, level.time >= settings.max_tics]
    }

    pub fn happenings(&self) -> &[Happening] {
        &self.outcome.happenings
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
        [
            tic, x, y, z, angle, health, armor, kills, items, secrets, frags, weapon, keys, bullets, shells,
            cells, rockets, dead,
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
