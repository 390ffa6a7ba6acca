//! Many episodes, stepped by one call with the GIL released.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::sync::Mutex;

use model::{Cmd, SEATS};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use runtime::{Error, Game, Resident};
use wire::{Limits, Request};

use crate::crew::Crew;
use crate::episode::{Episode, NUMBERS, Opening, PLANES, Settings};
use crate::{raise, refusal};

/// A request that has only a start, or a state. Then a clone's frames, and whether an event has ended it.
type Start = (Vec<u8>, Vec<u8>, bool);

enum Order {
    Open(Box<Opening>),
    Step([Option<Cmd>; SEATS]),
}

/// One episode's share of a call.
struct Job<'a> {
    episode: &'a mut Episode,
    order: Option<Order>,
    planes: [&'a mut [u8]; PLANES],
    done: Result<(), Error>,
}

/// `edgedoom.batch` describes its methods.
#[pyclass(module = "edgedoom._native")]
pub struct Batch {
    settings: Settings,
    episodes: Vec<Episode>,
    crew: Crew,
}

#[pymethods]
impl Batch {
    #[expect(clippy::too_many_arguments, reason = "each array is Python's to make")]
    fn run(
        &mut self,
        py: Python,
        cmds: Option<&[u8]>,
        starts: BTreeMap<usize, Start>,
        only: Option<BTreeSet<usize>>,
        mut planes: Vec<Array>,
        mut numbers: Array,
        mut rewards: Array,
        mut ends: Array,
    ) -> PyResult<Vec<usize>> {
        let chosen: Vec<_> = only.map_or_else(|| (0..self.episodes.len()).collect(), Vec::from_iter);
        let orders = self.orders(&chosen, cmds.unwrap_or_default(), starts)?;
        let Self { settings, episodes, crew } = self;
        let (games, count, seats) = (episodes.len(), chosen.len(), settings.seats);
        let mut shares = Vec::new();
        for (plane, frame_bytes) in planes.iter_mut().zip(settings.frame_bytes()) {
            let share = seats * settings.frame_stack * frame_bytes;
            shares.push(plane.bytes(count * share)?.chunks_mut(share));
        }
        let (mut rest, mut passed) = (episodes.iter_mut(), 0);
        let jobs = Vec::from_iter(chosen.iter().zip(orders).map(|(&index, order)| {
            let episode =
                rest.nth(index - replace(&mut passed, index + 1)).expect("they rise, and were checked");
            let planes = from_fn(|plane| shares.get_mut(plane).and_then(Iterator::next).unwrap_or_default());
            Mutex::new(Job { episode, order, planes, done: Ok(()) })
        }));
        py.detach(|| crew.run(count, &|at| jobs[at].lock().expect("a job is run once").run(settings)));

        let numbers = numbers.bytes(NUMBERS * games * seats * 8)?.as_chunks_mut().0;
        let rewards = rewards.bytes(count * seats * 8)?.as_chunks_mut().0;
        let ends = ends.bytes(2 * count)?;
        let (mut over, mut refusal) = (Vec::new(), None);
        for (at, (job, index)) in jobs.into_iter().zip(chosen).enumerate() {
            let Job { episode, done, .. } = job.into_inner().expect("the crew reports a panic");
            for seat in 0..seats {
                let column = numbers[index * seats + seat..].iter_mut().step_by(games * seats);
                column.zip(episode.numbers(seat)).for_each(|(to, number)| *to = number.to_ne_bytes());
                rewards[at * seats + seat] = episode.rewards[seat].to_ne_bytes();
            }
            [ends[at], ends[count + at]] = episode.ends(settings).map(u8::from);
            over.extend((ends[at] | ends[count + at] != 0).then_some(index));
            // It waits for the end, since the other games have moved.
            refusal = refusal.or(done.err().map(|error| match error {
                Error::Refused { status, detail } if games > 1 => {
                    Error::Refused { status, detail: format!("environment {index}: {detail}") }
                }
                error => error,
            }));
        }
        refusal.map_or(Ok(over), |error| Err(raise(error)))
    }

    fn copy(&mut self, index: usize) -> PyResult<Start> {
        let is_stacked = self.settings.frame_stack > 1;
        let episode = self.episode(index)?;
        let frames = if is_stacked { episode.frames() } else { Vec::new() };
        Ok((episode.state().map_err(raise)?, frames, episode.is_ended))
    }

    fn reply(&mut self, py: Python, index: usize, request: &[u8]) -> PyResult<Vec<u8>> {
        let (request, episode) = (decode(request)?, self.episode(index)?);
        Ok(wire::binary::encode_reply(&py.detach(|| episode.reply(request)).map_err(raise)?))
    }
}

impl Batch {
    pub fn new(game: &Game, settings: Settings, count: usize, threads: usize) -> PyResult<Self> {
        Limits::default()
            .check_screen(&settings.screen)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let episodes: Result<_, _> = (0..count).map(|_| Episode::new(game, &settings)).collect();
        Ok(Self { settings, episodes: episodes.map_err(raise)?, crew: Crew::new(threads, count)? })
    }

    fn episode(&mut self, index: usize) -> PyResult<&mut Episode> {
        self.episodes.get_mut(index).ok_or_else(|| no_such(index))
    }

    /// Checks all the input, so that a mistake in it steps nothing.
    fn orders(
        &self,
        chosen: &[usize],
        cmds: &[u8],
        starts: BTreeMap<usize, Start>,
    ) -> PyResult<Vec<Option<Order>>> {
        if let Some(&last) = chosen.last().filter(|&&last| last >= self.episodes.len()) {
            return Err(no_such(last));
        }
        let mut orders = Vec::from_iter(chosen.iter().map(|_| None));
        for (order, cmds) in orders.iter_mut().zip(cmds.as_chunks().0.chunks(self.settings.seats)) {
            *order = Some(Order::Step(from_fn(|seat| cmds.get(seat).map(unpack))));
        }
        for (index, (request, frames, is_ended)) in starts {
            let start = decode(&request)?.step.start;
            if start == Resident::GO_ON {
                return Err(raise(refusal(model::Error::Malformed("the state is empty".into()))));
            }
            let at = chosen.binary_search(&index).map_err(|_| no_such(index))?;
            orders[at] = Some(Order::Open(Box::new(Opening { start, frames, is_ended })));
        }
        Ok(orders)
    }
}

impl Job<'_> {
    fn run(&mut self, settings: &Settings) {
        self.done = match self.order.take() {
            Some(Order::Open(opening)) => self.episode.open(settings, *opening),
            Some(Order::Step(cmds)) => self.episode.step(settings, cmds),
            None => Ok(()),
        };
        for (plane, out) in self.planes.iter_mut().enumerate().filter(|(_, out)| !out.is_empty()) {
            self.episode.write(plane, out);
        }
    }
}

/// As `edgedoom.request.CMD` packs it.
fn unpack(&[forward, side, low, high, buttons]: &[u8; 5]) -> Cmd {
    Cmd { forward: forward as i8, side: side as i8, turn: i16::from_le_bytes([low, high]), buttons }
}

fn decode(request: &[u8]) -> PyResult<Request> {
    wire::binary::decode_request(request, &Limits::default()).map_err(|error| raise(refusal(error)))
}

fn no_such(index: usize) -> PyErr {
    PyIndexError::new_err(format!("there is no environment {index}"))
}

/// An array to fill, which the caller has made and has given to nothing else.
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
