//! Which game to play.

use std::path::PathBuf;

use crate::{Error, report};

/// The files that a game is made of. The default is Freedoom Phase 1, or Phase 2 under a PWAD for Doom II.
///
/// A bare name that is not in the current folder is looked for in `DOOMWADDIR`, `DOOMWADPATH` and the
/// system's usual folders.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None, next_help_heading = "Game data"))]
pub struct Data {
    /// The main WAD; without it, Freedoom Phase 1, or Phase 2 for Doom II's maps
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath))]
    pub iwad: Option<PathBuf>,
    /// A PWAD, or a ZIP with one, to lay over it; may be repeated, and later ones win
    #[cfg_attr(feature = "clap", arg(long = "file", value_name = "FILE", value_hint = clap::ValueHint::FilePath))]
    pub files: Vec<PathBuf>,
    /// A DeHackEd patch; may be repeated
    #[cfg_attr(feature = "clap", arg(long = "deh", value_name = "FILE", value_hint = clap::ValueHint::FilePath))]
    pub patches: Vec<PathBuf>,
    /// Follow this release's rules instead of the IWAD's own
    #[cfg_attr(feature = "clap", arg(long, value_name = "1.9|ultimate|final|final2"))]
    pub gameversion: Option<wad::GameVersion>,
    /// Play by these rules, whatever the data asks for, and leave out what cannot be played
    #[cfg_attr(feature = "clap", arg(long, value_name = "2|3|4|9|11|21|vanilla|boom|mbf|mbf21"))]
    pub complevel: Option<model::Complevel>,
}

impl Data {
    /// The game of this IWAD.
    pub fn iwad(path: impl Into<PathBuf>) -> Self {
        Self { iwad: Some(path.into()), ..Self::default() }
    }

    /// Adds a PWAD.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds a DeHackEd patch.
    pub fn patch(mut self, path: impl Into<PathBuf>) -> Self {
        self.patches.push(path.into());
        self
    }

    /// Finds and reads the files.
    #[doc(hidden)]
    pub fn read(&self) -> Result<wad::Sources, Error> {
        let sources = wad::files::read(self.iwad.as_deref(), &self.files, &self.patches, self.gameversion)?;
        Ok(wad::Sources { complevel: self.complevel, ..sources })
    }

    /// Whether the game that was `loaded` from these files is known to be free to pass on: it is Freedoom's, and
    /// no other IWAD lies over it.
    #[doc(hidden)]
    pub fn is_free(&self, loaded: &wad::Loaded) -> Result<bool, Error> {
        let is_iwad = |file: &wad::Source| file.bytes.starts_with(b"IWAD");
        Ok(loaded.freedoom && (self.files.is_empty() || !self.read()?.files.iter().any(is_iwad)))
    }

    /// Reads, checks and merges the files, without baking them. The result also lists what will not play
    /// as its author meant.
    #[doc(hidden)]
    pub fn load(&self) -> Result<wad::Loaded, Error> {
        let sources = self.read()?;
        let loaded = wad::load(&sources)?;
        Self::report(&sources, &loaded);
        Ok(loaded)
    }

    /// Says which files were loaded, and gives their warnings.
    #[doc(hidden)]
    pub fn report(sources: &wad::Sources, loaded: &wad::Loaded) {
        if !(sources.files.is_empty() && sources.patches.is_empty()) {
            let files = [&sources.iwad].into_iter().chain(&sources.files).chain(&sources.patches);
            report::loaded(&Vec::from_iter(files.map(|file| file.name.as_str())).join(", "));
        }
        loaded.warnings.iter().for_each(report::warning);
    }
}
