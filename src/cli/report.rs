//! Progress, warnings and errors on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runtime::report::{Listener, Progress};

/// Whether everything becomes an event of the structured log, in place of a line for a person.
static IS_LOGGED: AtomicBool = AtomicBool::new(false);

pub fn start() {
    runtime::report::to(&Reporter);
}

pub fn to_log() {
    IS_LOGGED.store(true, Relaxed);
}

/// Text from outside, such as a file's name, with escapes for whatever could start a line or steer a terminal.
pub fn plain(text: impl Display) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.to_string()
        .chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

fn tell(prefix: &str, message: impl Display, log: impl FnOnce(&dyn Display)) {
    let message = plain(message);
    // With standard error closed there is nobody left to tell.
    if IS_LOGGED.load(Relaxed) { log(&message) } else { drop(writeln!(stderr(), "{prefix}: {message}")) }
}

/// Passes on what the libraries have to say.
struct Reporter;

impl Listener for Reporter {
    fn warning(&self, message: &dyn Display) {
        tell("warning", message, |message| tracing::warn!("{message}"));
    }

    fn error(&self, message: &dyn Display) {
        tell("error", message, |message| tracing::error!("{message}"));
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
        if IS_LOGGED.load(Relaxed) || !stderr().is_terminal() {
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
        self.0.set_message(plain(item));
    }
}
