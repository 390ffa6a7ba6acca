//! A special that is being set off, and the sectors that it works.

use std::cell::Cell;

use model::specials::Activation::Push;
use model::specials::{Action, Plane};

use crate::map::{Line, Sector};
use crate::world::World;

/// A line that is being set off.
pub(super) struct Trigger {
    pub line: &'static Line,
    pub tag: i16,
    pub action: Action,
    /// A special that belongs to no line. The map's first line then only lends its sides.
    borrowed: Option<Cell<i16>>,
    /// A boss has a player's rights, but no keys and no wish to be teleported.
    pub is_by_boss: bool,
}

impl Trigger {
    pub fn of(line: &'static Line, is_by_boss: bool) -> Option<Self> {
        Some(Self {
            line,
            tag: line.tag,
            action: Action::of(line.special.get())?,
            borrowed: None,
            is_by_boss,
        })
    }

    pub fn without_line(w: &World, special: i16, tag: i16, is_by_boss: bool) -> Option<Self> {
        let (line, action) = (w.lines().first()?, Action::of(special)?);
        Some(Self { line, tag, action, borrowed: Some(special.into()), is_by_boss })
    }

    pub fn special(&self) -> i16 {
        self.borrowed.as_ref().unwrap_or(self.line.special).get()
    }

    pub fn set_special(&self, w: &World, special: i16) {
        match &self.borrowed {
            Some(borrowed) => borrowed.set(special),
            None => w.set_line_special(self.line, special),
        }
    }

    /// Calls `start` for each of its sectors that has these planes free. True if there was one.
    pub fn start_each(&self, w: &World, planes: &[Plane], mut start: impl FnMut(&'static Sector)) -> bool {
        let mut has_started = false;
        let mut try_in = |sector: &'static Sector| {
            if !planes.iter().any(|&plane| sector.work.is_busy(plane)) {
                has_started = true;
                start(sector);
            }
        };
        match self.action.by {
            Push => self.line.back.into_iter().for_each(&mut try_in),
            _ => w.tagged(self.tag).for_each(&mut try_in),
        }
        has_started
    }
}
