//! The earliest rules that cover all that some game data uses.

use std::fmt::Display;

use model::Complevel;

#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// The latest rules that anything needs, and the first such thing.
    latest: Option<(Complevel, String)>,
    /// The first thing that only ID24 has.
    id24: Option<String>,
}

impl Needs {
    /// `cause` is a clause, such as `maps.wad: MAP01 has line type 242`.
    pub(crate) fn note(&mut self, level: Complevel, cause: impl Display) {
        if level.is_later() && level > self.level() {
            self.latest = Some((level, cause.to_string()));
        }
    }

    pub(crate) fn note_id24(&mut self, cause: impl Display) {
        self.id24.get_or_insert_with(|| cause.to_string());
    }

    pub(crate) fn add(&mut self, other: &Self) {
        other.latest.iter().for_each(|(level, cause)| self.note(*level, cause));
        other.id24.iter().for_each(|cause| self.note_id24(cause));
    }

    pub(crate) fn level(&self) -> Complevel {
        self.latest.as_ref().map_or(Complevel::Vanilla, |(level, _)| *level)
    }

    pub(crate) fn cause(&self) -> Option<&str> {
        self.latest.as_ref().map(|(_, cause)| cause.as_str())
    }

    pub(crate) fn id24(&self) -> Option<&str> {
        self.id24.as_deref()
    }
}
