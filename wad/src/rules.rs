//! Which of the vanilla games is being played.

use std::str::FromStr;

use model::Complevel;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Which episodes exist. `Commercial` has MAP01 and on; `Retail` has four episodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GameMode {
    Shareware = 0,
    Registered = 1,
    Commercial = 2,
    Retail = 3,
}

/// Whose level names and story are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mission {
    Doom = 0,
    Doom2 = 1,
    Tnt = 2,
    Plutonia = 3,
}

/// Which executable's behaviour is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GameVersion {
    V1_9 = 0,
    Ultimate = 1,
    Final = 2,
    Final2 = 3,
}

impl GameVersion {
    pub const fn complevel(self) -> Complevel {
        match self {
            Self::V1_9 => Complevel::Doom2,
            Self::Ultimate => Complevel::Ultimate,
            Self::Final | Self::Final2 => Complevel::Final,
        }
    }

    /// `None` for a complevel that names no release of vanilla.
    pub(crate) fn of(level: Complevel) -> Option<Self> {
        [Self::V1_9, Self::Ultimate, Self::Final].into_iter().find(|version| version.complevel() == level)
    }

    /// As `--gameversion` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V1_9 => "1.9",
            Self::Ultimate => "ultimate",
            Self::Final => "final",
            Self::Final2 => "final2",
        }
    }
}

impl FromStr for GameVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let all = [Self::V1_9, Self::Ultimate, Self::Final, Self::Final2];
        let found = all.into_iter().find(|version| version.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            Error(format!("{text:?} is not a game version: use 1.9, ultimate, final or final2"))
        })
    }
}

/// The discriminants of all three fields are part of a game's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rules {
    pub mode: GameMode,
    pub mission: Mission,
    pub version: GameVersion,
}
