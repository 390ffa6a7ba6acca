//! A baked game, ready to be instantiated.

use crate::bake::{self, Keep};
use crate::sandbox::Template;
use crate::{Caps, Data, Error, Instance, Resident};

/// Game data baked into the function and compiled for this machine. Cloning it is cheap.
#[derive(Clone)]
pub struct Game(Template);

/// Bakes a bundle with a site, which may be empty.
pub fn bake_game(bundle: &[u8], site: &[u8], keep: Keep) -> Result<Game, Error> {
    bake::template(bundle, site, keep).map(Game)
}

impl Game {
    /// Reads the files and bakes them, unless the user's cache has these contents baked already.
    pub fn load(data: &Data) -> Result<Self, Error> {
        bake_game(&data.load()?.bundle, &[], Keep::Yes)
    }

    /// Bakes a bundle and leaves no copy in the cache, which suits
    /// generated games that are played once.
    #[doc(hidden)]
    pub fn from_bundle(bundle: &[u8]) -> Result<Self, Error> {
        bake_game(bundle, &[], Keep::No)
    }

    /// The same game with other caps on its new instances.
    pub fn with_caps(&self, caps: Caps) -> Self {
        Self(self.0.with_caps(caps))
    }

    /// A new instance. It shares the game's memory until it writes to it, so this takes microseconds.
    /// A process can have 1,000 at once.
    pub fn instance(&self) -> Result<Instance, Error> {
        Instance::new(self.0.clone())
    }

    /// A new instance that keeps one game between steps.
    pub fn resident(&self) -> Result<Resident, Error> {
        self.instance().map(Resident::new)
    }
}
