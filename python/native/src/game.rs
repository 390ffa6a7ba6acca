//! Game data, found and baked, and the function over it.

use std::path::PathBuf;

use model::{Complevel, NewGame, Recording, Start, Step};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use runtime::Error;
use runtime::bake::Keep;
use wad::demo::Demo;
use wad::{Source, Sources};
use wire::{Encoding, Limits, Request};

use crate::batch::Batch;
use crate::episode::Settings;
use crate::{raise, refusal};

#[pyclass(frozen, weakref, module = "edgedoom._native")]
pub struct Game {
    baked: runtime::Game,
    #[pyo3(get)]
    maps: Vec<String>,
    /// What will not play as its author meant.
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Game {
    /// `own_wads` is the wheel's folder of IWADs, and `built` a PWAD to lay over the rest.
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the fields of Python's `Data`")]
    fn new(
        py: Python,
        iwad: Option<PathBuf>,
        files: Vec<PathBuf>,
        patches: Vec<PathBuf>,
        gameversion: Option<&str>,
        complevel: Option<&str>,
        built: Option<Vec<u8>>,
        own_wads: PathBuf,
    ) -> PyResult<Self> {
        let version = gameversion.map(str::parse).transpose();
        let version = version.map_err(|error| PyValueError::new_err(format!("{error}")))?;
        let complevel = complevel.map(str::parse::<Complevel>).transpose().map_err(PyValueError::new_err)?;
        py.detach(|| {
            let mut sources =
                wad::files::read_with_fallback(iwad.as_deref(), &files, &patches, version, Some(&own_wads))?;
            sources.complevel = complevel;
            sources.files.extend(built.map(|bytes| Source { name: "the tasks' maps".into(), bytes }));
            Self::bake(&sources)
        })
        .map_err(raise)
    }

    fn batch(&self, settings: Settings, count: usize, threads: usize) -> PyResult<Batch> {
        Batch::new(&self.baked, settings, count, threads)
    }

    /// The run in a binary request as a demo.
    fn demo(&self, request: &[u8]) -> PyResult<Vec<u8>> {
        let limits = Limits { tics: u32::MAX, body_bytes: u32::MAX, ..Limits::default() };
        let run = wire::binary::decode_request(request, &limits).map_err(|error| raise(refusal(error)))?.step;
        let Start::New(game) = run.start else { return Err(PyValueError::new_err("a run begins a game")) };
        let step = Step { start: Start::New(NewGame { record: true, ..game }), ..Step::default() };
        let begun = self.baked.instance().and_then(|mut it| it.step(&Request::new(step, Encoding::None)));
        let recording = begun.map_err(raise)?.outcome.recording;
        let Recording { game, spoiled, .. } =
            recording.ok_or_else(|| PyValueError::new_err("no level was begun"))?;
        let moves = run.tics.iter().flat_map(|tic| std::iter::repeat_n(tic.cmds, tic.repeat as usize));
        let demo =
            spoiled.map_or_else(|| Demo::new(game, moves.collect()).to_bytes().map_err(|error| error.0), Err);
        demo.map_err(|reason| {
            PyValueError::new_err(format!(
                "this episode cannot be a demo: {reason}. link_to_run() holds any episode; a vanilla demo needs \
                 reset(options={{\"seed\": 0}}) and turns that are multiples of 256"
            ))
        })
    }

    fn instance(&self) -> PyResult<Instance> {
        self.baked.instance().map(Instance).map_err(raise)
    }
}

impl Game {
    fn bake(sources: &Sources) -> Result<Self, Error> {
        let loaded = wad::load(sources)?;
        // The compiler would use rayon's global threads, and wait for them for ever in a child that Python has forked.
        let threads = rayon::ThreadPoolBuilder::new().build().map_err(|error| Error::Host(error.into()))?;
        Ok(Self {
            baked: threads.install(|| runtime::bake_game(&loaded.bundle, &[], Keep::Yes))?,
            maps: wad::Bundle::parse(&loaded.bundle)?.maps.into_iter().map(|map| map.name).collect(),
            warnings: loaded.warnings,
        })
    }
}

#[pyclass(module = "edgedoom._native")]
pub struct Instance(runtime::Instance);

#[pymethods]
impl Instance {
    /// The status and the body of the response.
    fn call(&mut self, py: Python, method: &str, path: &str, body: &[u8]) -> PyResult<(u16, Vec<u8>)> {
        let request = http::Request::builder().method(method).uri(path).body(body);
        let request = request.map_err(|error| PyValueError::new_err(error.to_string()))?;
        let response = py.detach(|| self.0.call(&request)).map_err(raise)?;
        Ok((response.status().into(), response.into_body()))
    }
}
