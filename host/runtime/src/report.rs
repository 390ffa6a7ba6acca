//! Warnings, errors and the progress of a bake. They go unheard unless the program has set a listener.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

pub trait Listener: Sync {
    fn warning(&self, message: &dyn Display);

    fn error(&self, message: &dyn Display) {
        self.warning(message);
    }

    /// Game data was read from these files, in this order.
    fn loaded(&self, _files: &str) {}

    /// A bake begins. It ends when the result is dropped.
    fn baking(&self) -> Arc<dyn Progress>;
}

pub trait Progress: Send + Sync {
    fn stage(&self, _what: &'static str) {}

    /// How far the stage has come.
    fn count(&self, _item: String, _done: u64, _total: u64) {}
}

struct Unheard;

impl Progress for Unheard {}

static LISTENER: OnceLock<&dyn Listener> = OnceLock::new();

/// Only the first listener of a process is kept.
pub fn to(listener: &'static dyn Listener) {
    LISTENER.get_or_init(|| listener);
}

pub fn error(message: impl Display) {
    LISTENER.get().inspect(|listener| listener.error(&message));
}

pub fn warning(message: impl Display) {
    LISTENER.get().inspect(|listener| listener.warning(&message));
}

pub(crate) fn loaded(files: &str) {
    LISTENER.get().inspect(|listener| listener.loaded(files));
}

pub(crate) fn baking() -> Arc<dyn Progress> {
    LISTENER.get().map_or_else(|| Arc::new(Unheard) as _, |listener| listener.baking())
}
