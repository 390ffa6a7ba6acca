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
use crate::captions::Captions;
use crate::draft::Draft;
use crate::merge::Merged;
use crate::needs::Needs;
use crate::warnings::Warnings;

/// Fills in the draft's extensions, and adds the lumps that they name. Returns what PWADs' UMAPINFO calls the maps.
pub(crate) fn add<'a>(draft: &mut Draft<'a>, merged: &Merged<'a>, warnings: &mut Warnings) -> Captions {
    draft.extensions.animations = tables::animations(draft, merged, warnings);
    draft.extensions.switches = tables::switches(draft, merged, warnings);
    let captions = levels::add(draft, merged, warnings);
    tunes::add(draft, merged, warnings);
    captions
}

/// What UMAPINFO's boss actions need.
pub(crate) fn needs(merged: &Merged, mode: GameMode) -> Needs {
    levels::needs(merged, mode)
}
