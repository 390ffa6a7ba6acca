//! What a line's special means to a player.

use model::specials::{Meaning, Setting};

use super::passage::Passage;
use crate::ffi::*;
use crate::seam;

pub fn of(line: &line_t) -> Option<Meaning> {
    Meaning::of(line.special.get(), || Setting {
        is_later: seam::world().is_some(),
        is_secret: line.flags.get() & ML_SECRET != 0,
        borders_its_target: borders_its_target(line),
    })
}

pub fn name(line: &line_t, special: Meaning) -> &'static str {
    special.name(Passage::through(line).is_some_and(|passage| !passage.is_too_low()))
}

fn borders_its_target(line: &line_t) -> bool {
    let tag = line.tag.get();
    tag != 0
        && line.backsector.get().is_some()
        && [&line.frontsector, &line.backsector]
            .iter()
            .filter_map(|it| it.get())
            .any(|it| it.tag.get() == tag)
}
