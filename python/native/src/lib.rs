//! `edgedoom._native`: the engine in Python's process. `python/edgedoom/_native.pyi` describes it from that side,
//! and only the package's own modules call it.
//!
//! Start reading at `Batch::run`, which steps many `Episode`s on the threads of a `Crew`.

mod batch;
mod crew;
mod episode;
mod frames;
mod game;
mod look_up;
mod maps;
mod prices;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use runtime::Error;

pyo3::import_exception!(edgedoom.client, StepError);

fn raise(error: Error) -> PyErr {
    match error {
        Error::Refused { status, detail } => StepError::new_err((status, detail)),
        Error::Data(error) => PyValueError::new_err(error.0),
        error => PyRuntimeError::new_err(format!("{error:#}")),
    }
}

/// As the function would refuse it.
fn refusal(error: model::Error) -> Error {
    let wire::Problem { status, detail, .. } = error.into();
    Error::Refused { status, detail }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<game::Game>()?;
    module.add_class::<game::Instance>()?;
    module.add_class::<batch::Batch>()?;
    module.add_function(wrap_pyfunction!(maps::build_wad, module)?)
}
