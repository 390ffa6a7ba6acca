//! What can go wrong in the library.

use std::time::Duration;

/// Why there is no game, or no reply. An [`Instance`](crate::Instance) stays usable after any of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The game data is missing or cannot be played.
    #[error(transparent)]
    Data(#[from] wad::Error),
    /// The function refused the request, and always will.
    #[error("{detail}")]
    Refused {
        /// As over HTTP: 400 malformed, 409 a foreign state, 413 past a limit, 422 the engine is stuck.
        status: u16,
        /// The cause, in words.
        detail: String,
    },
    /// The request ran past [`Caps::deadline`](crate::Caps).
    #[error("the request ran past the deadline of {} ms", .0.as_millis())]
    Deadline(Duration),
    /// The instance asked for more than [`Caps::memory_bytes`](crate::Caps).
    #[error("the instance needs more memory than the cap of {} MiB", .0 >> 20)]
    Memory(usize),
    /// The guest crashed, which is a bug.
    #[error("the engine crashed: {message}")]
    Trapped {
        /// The panic's message, or the kind of trap.
        message: String,
        /// The guest's functions that were running.
        backtrace: String,
    },
    /// Baking or instantiating failed.
    #[error(transparent)]
    Host(#[from] anyhow::Error),
}

impl Error {
    /// From the body of a response that is no success.
    pub(crate) fn refusal(body: &[u8]) -> Self {
        match serde_json::from_slice(body) {
            Ok(wire::Problem { status, detail, .. }) => Self::Refused { status, detail },
            Err(error) => Self::Host(anyhow::Error::new(error).context("the refusal is damaged")),
        }
    }
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Host(error.into()))
    }
}
