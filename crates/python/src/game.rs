//! Game data, found and baked, and the function over it.

use std::path::{Path, PathBuf};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use runtime::Error;
use runtime::bake::{self, Keep};
use wad::builder::Wad;
use wad::{Source, Sources};

use crate::raise;

#[pyclass(frozen, weakref, module = "edgedoom._native")]
pub struct Game {
    pub baked: runtime::Game,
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
    fn new(
        py: Python,
        iwad: Option<PathBuf>,
        files: Vec<PathBuf>,
        patches: Vec<PathBuf>,
        gameversion: Option<&str>,
        built: Option<Vec<u8>>,
        own_wads: PathBuf,
    ) -> PyResult<Self> {
        let version = gameversion.map(str::parse).transpose();
        let version = version.map_err(|error| PyValueError::new_err(format!("{error}")))?;
        let read = |iwad: &Path| wad::files::read(Some(&find(iwad, &own_wads)), &files, &patches, version);
        py.detach(|| {
            let mut sources = read(iwad.as_deref().unwrap_or("freedoom1.wad".as_ref()))?;
            if iwad.is_none() && is_for_doom2(&sources) {
                sources = read("freedoom2.wad".as_ref())?;
            }
            sources.files.extend(built.map(|bytes| Source { name: "the tasks' maps".into(), bytes }));
            Self::bake(&sources)
        })
        .map_err(raise)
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
            baked: threads.install(|| bake::game(&loaded.bundle, &[], Keep::Yes))?,
            maps: wad::Bundle::parse(&loaded.bundle)?.maps.into_iter().map(|map| map.name).collect(),
            warnings: loaded.warnings,
        })
    }
}

/// A name means what it means to the command. The wheel's own folder is the last place to look.
fn find(iwad: &Path, own_wads: &Path) -> PathBuf {
    wad::files::find(iwad).or_else(|_| wad::files::find(&own_wads.join(iwad))).unwrap_or_else(|_| iwad.into())
}

fn is_for_doom2(sources: &Sources) -> bool {
    let wads = sources.files.iter().filter_map(|file| Wad::parse(&file.bytes).ok());
    let names =
        wads.flat_map(|wad| wad.lumps).map(|(name, _)| String::from_utf8_lossy(&name).replace('\0', ""));
    let mut maps = names.filter(|name| wad::demo::episode_and_map(name).is_some()).peekable();
    maps.peek().is_some() && maps.all(|name| name.starts_with(['M', 'm']))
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
