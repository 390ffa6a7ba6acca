//! Progress, warnings and errors on standard error. The command picks their audience.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runtime::report::{Listener, Progress};

#[derive(Clone, Copy)]
pub enum Audience {
    Person = 1,
    /// Everything becomes an event of the structured log.
    Log = 2,
}

static AUDIENCE: AtomicU8 = AtomicU8::new(0);

pub fn to(audience: Audience) {
    AUDIENCE.store(audience as u8, Ordering::Relaxed);
    runtime::report::to(&Reporter);
}

fn audience() -> Option<Audience> {
    [Audience::Person, Audience::Log].into_iter().find(|&one| one as u8 == AUDIENCE.load(Ordering::Relaxed))
}

fn tell(prefix: &str, message: impl Display, log: impl FnOnce(&dyn Display)) {
    match audience() {
        // With standard error closed there is nobody left to tell.
        Some(Audience::Person) => drop(writeln!(stderr(), "{prefix}: {message}")),
        Some(Audience::Log) => log(&message),
        None => {}
    }
}

pub fn warning(message: impl Display) {
    tell("warning", message, |message| tracing::warn!("{message}"));
}

pub fn error(message: impl Display) {
    tell("error", message, |message| tracing::error!("{message}"));
}

/// Passes on what the runtime has to say.
struct Reporter;

impl Listener for Reporter {
    fn warning(&self, message: &dyn Display) {
        warning(message);
    }

    fn loaded(&self, files: &str) {
        tell("loaded", files, |files| tracing::info!(%files, "loaded"));
    }

    fn baking(&self) -> Arc<dyn Progress> {
        Arc::new(Bar::new())
    }
}

/// The stages of a bake: a bar on a terminal, which goes when this is dropped, and else a line for each.
struct Bar(ProgressBar);

impl Bar {
    fn new() -> Self {
        if !(matches!(audience(), Some(Audience::Person)) && stderr().is_terminal()) {
            return Self(ProgressBar::hidden());
        }
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    fn show(&self, template: &str) {
        self.0.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
    }
}

impl Progress for Bar {
    fn stage(&self, what: &'static str) {
        self.show("{spinner} baking: {prefix}");
        self.0.set_prefix(what);
        if self.0.is_hidden() {
            tell("baking", what, |stage| tracing::info!(%stage, "baking"));
        }
    }

    /// Only a terminal shows this.
    fn count(&self, item: String, done: u64, total: u64) {
        self.show("{spinner} baking: {prefix} {bar:30} {pos}/{len} {msg}");
        self.0.set_length(total);
        self.0.set_position(done);
        self.0.set_message(item);
    }
}
