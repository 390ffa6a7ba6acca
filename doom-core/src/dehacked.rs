//! Applies DeHackEd patches to the engine's tables, while baking.

pub fn apply(_patch: &wad::dehacked::Patch) {}
