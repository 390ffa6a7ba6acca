//! DeHackEd and BEX patches.

use serde::{Deserialize, Serialize};

/// What all of a game's patches change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {}
