//! Reads a game's [`extensions`](crate::extensions) from its lumps.

mod assets;
mod keys;
mod lettering;
mod levels;
mod syntax;
mod tables;
pub(crate) mod tints;
mod tunes;

use crate::GameMode;
use crate::draft::Draft;
use crate::merge::Merged;
use crate::needs::Needs;
use crate::warnings::Warnings;

/// Fills in the draft's extensions, and adds the lumps that they name.
pub(crate) fn add<'a>(draft: &mut Draft<'a>, merged: &Merged<'a>, warnings: &mut Warnings) {
    draft.extensions.animations = tables::animations(draft, merged, warnings);
    draft.extensions.switches = tables::switches(draft, merged, warnings);
    levels::add(draft, merged, warnings);
    tunes::add(draft, merged, warnings);
}

/// What UMAPINFO's boss actions need.
pub(crate) fn needs(merged: &Merged, mode: GameMode) -> Needs {
    levels::needs(merged, mode)
}
