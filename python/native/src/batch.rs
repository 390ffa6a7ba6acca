//! Many episodes, stepped by one call with the GIL released.

use std::collections::BTreeMap;
use std::sync::Mutex;

use model::{Cmd, SEATS};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use runtime::{Error, Game, Resident};
use wire::{Limits, Request};

use crate::crew::Crew;
use crate::episode::{Episode, NUMBERS, Opening, Settings};
use crate::{raise, refusal};

/// A request that has only a start, or a state. Then a clone's frames.
type Start = (Vec<u8>, Vec<u8>);

/// `edgedoom.batch.Report`.
type Report = (Vec<usize>, BTreeMap<usize, String>, BTreeMap<usize, i64>);

enum Order {
    Open(Opening),
    Step([Option<Cmd>; SEATS]),
}

/// One episode's share of a call.
struct Job<'a> {
    episode: &'a mut Episode,
    order: Option<Order>,
    planes: [&'a mut [u8]; 3],
    /// Whether it was a step.
    done: Result<bool, Error>,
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
    fn run(
        &mut self,
        py: Python,
        cmds: Option<&[u8]>,
        starts: BTreeMap<usize, Start>,
        mut planes: Vec<Array>,
        mut numbers: Array,
        mut ends: Array,
    ) -> PyResult<Report> {
        let orders = self.orders(cmds.unwrap_or_default(), starts)?;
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
            Mutex::new(Job { episode, order, planes, done: Ok(false) })
        }));
        py.detach(|| crew.run(&|index| jobs[index].lock().expect("a job is run once").run(settings)));
        let done = Vec::from_iter(
            jobs.into_iter().map(|job| job.into_inner().expect("the crew reports a panic").done),
        );

        // Before any refusal is raised, since the other games have moved.
        let numbers = numbers.bytes(NUMBERS * count * seats * 8)?.as_chunks_mut().0;
        let ends = ends.bytes(2 * count)?;
        for (index, episode) in episodes.iter().enumerate() {
            for (seat, player) in (index * seats..).take(seats).enumerate() {
                let column = numbers[player..].iter_mut().step_by(count * seats);
                column.zip(episode.numbers(seat)).for_each(|(to, number)| *to = number.to_ne_bytes());
            }
            [ends[index], ends[count + index]] = episode.ends(settings).map(u8::from);
        }
        let (mut happened, mut spent) = (BTreeMap::new(), BTreeMap::new());
        for (index, (done, episode)) in done.into_iter().zip(episodes).enumerate() {
            let has_stepped = done.map_err(|error| match error {
                Error::Refused { status, detail } if count > 1 => {
                    raise(Error::Refused { status, detail: format!("environment {index}: {detail}") })
                }
                error => raise(error),
            })?;
            if has_stepped {
                let happenings = Some(episode.happenings()).filter(|list| !list.is_empty());
                happened.extend(
                    happenings.map(|list| (index, serde_json::to_string(list).expect("they are plain data"))),
                );
                spent.extend(
                    (index * seats..).zip(episode.spent).take(seats).filter(|&(_, rounds)| rounds > 0),
                );
            }
        }
        Ok(((0..count).filter(|&index| ends[index] | ends[count + index] != 0).collect(), happened, spent))
    }

    fn copy(&mut self, index: usize) -> PyResult<Start> {
        let is_stacked = self.settings.frame_stack > 1;
        let episode = self.episode(index)?;
        let frames = if is_stacked { episode.frames() } else { Vec::new() };
        Ok((episode.state().map_err(raise)?, frames))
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
    fn orders(&self, cmds: &[u8], starts: BTreeMap<usize, Start>) -> PyResult<Vec<Option<Order>>> {
        let mut orders = Vec::from_iter(self.episodes.iter().map(|_| None));
        for (order, cmds) in orders.iter_mut().zip(cmds.as_chunks().0.chunks(self.settings.seats)) {
            *order = Some(Order::Step(std::array::from_fn(|seat| cmds.get(seat).map(unpack))));
        }
        for (index, (request, frames)) in starts {
            let start = decode(&request)?.step.start;
            if start == Resident::GO_ON {
                return Err(raise(refusal(model::Error::Malformed("the state is empty".into()))));
            }
            *orders.get_mut(index).ok_or_else(|| no_such(index))? =
                Some(Order::Open(Opening { start, frames }));
        }
        Ok(orders)
    }
}

impl Job<'_> {
    fn run(&mut self, settings: &Settings) {
        self.done = match self.order.take() {
            Some(Order::Open(opening)) => self.episode.open(settings, opening).map(|()| false),
            Some(Order::Step(cmds)) => self.episode.step(settings, cmds).map(|()| true),
            None => Ok(false),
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
