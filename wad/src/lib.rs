//! DOOM's game data: found, checked and merged into one [`Bundle`] that the engine can trust.
//!
//! [`load`] runs once, on the user's machine. A guest only calls [`Bundle::parse`].

mod audio;
#[cfg(feature = "builder")]
pub mod builder;
mod bundle;
mod captions;
mod choice;
pub mod dehacked;
pub mod demo;
mod directory;
mod draft;
mod entrance;
mod extend;
pub mod extensions;
#[cfg(feature = "files")]
pub mod files;
mod identity;
mod interface;
mod iwad;
mod later_engines;
mod levels;
mod load;
mod map;
mod merge;
mod name;
mod needs;
mod options;
mod oversized;
mod picture;
mod png_lumps;
mod rules;
mod sprites;
mod textures;
mod title;
mod trim;
mod vanilla;
mod warnings;

pub use bundle::{Bundle, Entrance, Extent, Map};
pub use captions::MAX_CAPTION_LETTERS;
pub use directory::Lump;
pub use entrance::{Episodes, Heading};
pub use levels::{MapReport, Verdict};
pub use load::{Loaded, Source, Sources, load, load_for_demo, survey};
pub use name::{Place, episode_and_map, lump_name};
pub use picture::uncropped;
pub use rules::{GameMode, GameVersion, Mission, Rules};

/// Why game data or a demo cannot be used, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl Error {
    /// Says in which file, map or lump the fault lies.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*))) };
}
pub(crate) use refuse;
