//! Many episodes, stepped by one call with the GIL released.

use std::collections::BTreeMap;
use std::sync::Mutex;

use model::{Cmd, Observe, SEATS, Screen};
use pyo3::buffer::{PyBuffer, PyUntypedBuffer};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use runtime::{Error, Resident};
use wire::{Limits, Request};

use crate::crew::Crew;
use crate::episode::{Episode, INFO, Opening, Settings};
use crate::events::Events;
use crate::frames::Colors;
use crate::game::Game;
use crate::{raise, refusal};

/// `edgedoom.options.Options`, which has checked them.
#[derive(FromPyObject)]
struct Options {
    players: usize,
    screen: String,
    size: [u32; 2],
    aspect: [u32; 2],
    hud: bool,
    buffers: Vec<String>,
    frame_stack: usize,
    frame_skip: u32,
    max_tics: u32,
    actions: Vec<(i8, i8, i16, u8)>,
    prices: Events,
    ends: Events,
}

/// A request that has only a start, or a state. Then a clone's frames and demo, and whether it has terminated.
type Start = (Vec<u8>, Option<Vec<u8>>, Option<Vec<u8>>, bool);

enum Order {
    Open(Opening),
    Step([Option<Cmd>; SEATS]),
}

/// One episode's share of a call.
struct Job<'a> {
    episode: &'a mut Episode,
    order: Option<Order>,
    planes: [&'a mut [u8]; 3],
    done: Result<(), Error>,
}

#[pyclass(module = "edgedoom._native")]
pub struct Batch {
    settings: Settings,
    actions: Vec<Cmd>,
    episodes: Vec<Episode>,
    crew: Crew,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(game: &Game, options: Options, count: usize, threads: usize) -> PyResult<Self> {
        let Options { size: [width, height], aspect, hud, frame_stack, frame_skip, max_tics, ends, .. } =
            options;
        let screen = Screen { width, height, aspect, hud };
        Limits::default().check_screen(&screen).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let colors = match options.screen.as_str() {
            "rgb" => Colors::Rgb,
            "gray" => Colors::Gray,
            _ => Colors::Indexed,
        };
        let [depth, labels] = ["depth", "labels"].map(|name| options.buffers.iter().any(|it| it == name));
        let buffers = Observe { depth, labels, ..Observe::default() };
        let (seats, reward) = (options.players, options.prices);
        let settings =
            Settings { seats, screen, colors, buffers, frame_stack, frame_skip, max_tics, reward, ends };
        let cmd = |(forward, side, turn, buttons)| Cmd { forward, side, turn, buttons };
        let episodes: Result<_, _> = (0..count).map(|_| Episode::new(&game.baked, &settings)).collect();
        Ok(Self {
            settings,
            actions: options.actions.into_iter().map(cmd).collect(),
            episodes: episodes.map_err(raise)?,
            crew: Crew::new(threads, count)?,
        })
    }

    /// Opens the episodes in `starts`, and steps the rest if there are `actions`. Then fills the arrays for all of
    /// them, and returns those that are over.
    fn run(
        &mut self,
        py: Python,
        actions: Option<PyBuffer<i64>>,
        starts: BTreeMap<usize, Start>,
        mut planes: Vec<Array>,
        results: [Array; 3],
    ) -> PyResult<Vec<usize>> {
        let [mut info, mut rewards, mut ends] = results;
        let orders = self.orders(actions.map(|it| it.to_vec(py)).transpose()?, starts)?;
        let Self { settings, episodes, crew, .. } = self;
        let (count, seats) = (episodes.len(), settings.seats);
        let mut shares = Vec::new();
        for (plane, frame_bytes) in planes.iter_mut().zip(settings.frame_bytes()) {
            let share = seats * settings.frame_stack * frame_bytes;
            shares.push(plane.bytes(count * share)?.chunks_mut(share));
        }
        let jobs = Vec::from_iter(episodes.iter_mut().zip(orders).map(|(episode, order)| {
            let planes =
                [0, 1, 2].map(|plane| shares.get_mut(plane).and_then(Iterator::next).unwrap_or_default());
            Mutex::new(Job { episode, order, planes, done: Ok(()) })
        }));
        py.detach(|| crew.run(&|index| jobs[index].lock().expect("a job is run once").run(settings)));
        for (index, job) in jobs.into_iter().enumerate() {
            job.into_inner().expect("the crew reports a panic").done.map_err(|error| match error {
                Error::Refused { status, detail } if count > 1 => {
                    raise(Error::Refused { status, detail: format!("environment {index}: {detail}") })
                }
                error => raise(error),
            })?;
        }

        let info = info.bytes(INFO.len() * count * seats * 8)?.as_chunks_mut().0;
        let rewards = rewards.bytes(count * seats * 8)?.as_chunks_mut().0;
        let ends = ends.bytes(2 * count)?;
        for (index, episode) in episodes.iter().enumerate() {
            for (seat, player) in (index * seats..).take(seats).enumerate() {
                let column = info[player..].iter_mut().step_by(count * seats);
                column.zip(episode.info(seat)).for_each(|(to, number)| *to = number.to_ne_bytes());
                rewards[player] = episode.rewards[seat].to_ne_bytes();
            }
            (ends[index], ends[count + index]) = (episode.is_terminated.into(), episode.is_truncated.into());
        }
        Ok((0..count).filter(|&index| ends[index] | ends[count + index] != 0).collect())
    }

    /// The state, the stacks if they hold more than the state would draw, and the demo if there can be one.
    fn copy(&mut self, index: usize) -> PyResult<Start> {
        let is_stacked = self.settings.frame_stack > 1;
        let episode = self.episode(index)?;
        let frames = is_stacked.then(|| episode.frames());
        Ok((episode.state().map_err(raise)?, frames, episode.demo().ok(), episode.is_terminated))
    }

    fn reply(&mut self, py: Python, index: usize, request: &[u8]) -> PyResult<Vec<u8>> {
        let (request, episode) = (decode(request)?, self.episode(index)?);
        Ok(wire::binary::encode_reply(&py.detach(|| episode.reply(request)).map_err(raise)?))
    }

    fn demo(&mut self, index: usize) -> PyResult<Vec<u8>> {
        let refuse = |reason| PyValueError::new_err(format!("this episode cannot be a demo: {reason}"));
        self.episode(index)?.demo().map_err(refuse)
    }
}

impl Batch {
    fn episode(&mut self, index: usize) -> PyResult<&mut Episode> {
        self.episodes.get_mut(index).ok_or_else(|| no_such(index))
    }

    /// Checks all the input, so that a mistake in it steps nothing.
    fn orders(
        &self,
        actions: Option<Vec<i64>>,
        starts: BTreeMap<usize, Start>,
    ) -> PyResult<Vec<Option<Order>>> {
        let mut orders = Vec::from_iter(self.episodes.iter().map(|_| None));
        for (order, actions) in orders.iter_mut().zip(actions.unwrap_or_default().chunks(self.settings.seats))
        {
            let mut cmds = [None; SEATS];
            for (cmd, &action) in cmds.iter_mut().zip(actions) {
                let chosen = usize::try_from(action).ok().and_then(|action| self.actions.get(action));
                let count = self.actions.len();
                let refuse = || PyValueError::new_err(format!("action {action} is not in Discrete({count})"));
                *cmd = Some(*chosen.ok_or_else(refuse)?);
            }
            *order = Some(Order::Step(cmds));
        }
        for (index, (request, frames, demo, is_terminated)) in starts {
            let start = decode(&request)?.step.start;
            if start == Resident::GO_ON {
                return Err(raise(refusal(model::Error::Malformed("the state is empty".into()))));
            }
            *orders.get_mut(index).ok_or_else(|| no_such(index))? =
                Some(Order::Open(Opening { start, frames, demo, is_terminated }));
        }
        Ok(orders)
    }
}

impl Job<'_> {
    fn run(&mut self, settings: &Settings) {
        self.done = match self.order.take() {
            Some(Order::Open(opening)) => self.episode.open(settings, opening),
            Some(Order::Step(cmds)) => self.episode.step(settings, cmds),
            None => Ok(()),
        };
        for (plane, out) in self.planes.iter_mut().enumerate().filter(|(_, out)| !out.is_empty()) {
            self.episode.write(plane, out);
        }
    }
}

fn decode(request: &[u8]) -> PyResult<Request> {
    wire::binary::decode_request(request, &Limits::default()).map_err(|error| raise(refusal(error)))
}

fn no_such(index: usize) -> PyErr {
    PyIndexError::new_err(format!("there is no environment {index}"))
}

/// An array to fill, which the caller has just made and has given to nothing else.
struct Array(PyUntypedBuffer);

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(array: Borrowed<PyAny>) -> PyResult<Self> {
        PyUntypedBuffer::get(&array).map(Self)
    }
}

impl Array {
    fn bytes(&mut self, len: usize) -> PyResult<&mut [u8]> {
        if self.0.readonly() || !self.0.is_c_contiguous() || self.0.len_bytes() != len {
            return Err(PyValueError::new_err(format!(
                "this is not a writable array of {len} bytes in a row"
            )));
        }
        #[expect(unsafe_code)]
        // SAFETY: it is that many writable bytes, which the buffer keeps in place and no other code can reach.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.0.buf_ptr().cast(), len) })
    }
}
