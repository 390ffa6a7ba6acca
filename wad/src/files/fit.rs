//! Whether a WAD's maps are for Doom or for Doom II.

use super::Contents;
use crate::name::shown;
use crate::{Source, directory, episode_and_map};

/// The two kinds of game, whose maps are named apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Game {
    Doom,
    Doom2,
}

/// The one game that a WAD has maps for. `None` if it has maps for both or for neither.
pub(super) fn game_of(wad: &Source) -> Option<Game> {
    let lumps = directory::read(&wad.bytes).ok()?;
    let markers = lumps.windows(2).filter(|pair| matches!(&pair[1].name, b"THINGS\0\0" | b"TEXTMAP\0"));
    let names = markers.map(|pair| shown(&pair[0].name)).filter(|name| episode_and_map(name).is_some());
    let mut games = names.map(|name| if name.starts_with("MAP") { Game::Doom2 } else { Game::Doom });
    let first = games.next()?;
    games.all(|game| game == first).then_some(first)
}

impl Contents {
    pub(super) fn has_wad_for(&self, game: Game) -> bool {
        self.wads.iter().any(|wad| game_of(wad) == Some(game))
    }

    /// Takes in what of these files fits the `game`.
    pub(super) fn add(&mut self, files: impl IntoIterator<Item = Self>, game: Option<Game>) {
        for mut contents in files {
            if let Some(game) = game {
                contents.keep_what_fits(game);
            }
            self.wads.extend(contents.wads);
            self.patches.extend(contents.patches);
        }
    }

    /// Of an archive with a WAD for each game, leaves out those for the other one, and the patches named after them.
    fn keep_what_fits(&mut self, game: Game) {
        if !self.has_wad_for(game) {
            return;
        }
        let stem = |source: &Source| source.name.rsplit_once('.').map(|(stem, _)| stem.to_lowercase());
        let others = self.wads.extract_if(.., |wad| game_of(wad).is_some_and(|own| own != game));
        let stems: Vec<_> = others.map(|wad| stem(&wad)).collect();
        self.patches.retain(|patch| !stems.contains(&stem(patch)));
    }
}
