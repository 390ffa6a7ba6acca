//! Where a new game begins, and what it is called there. By default both follow the PWADs' first map.
//!
//! None of this reaches a game's identity.

use crate::{Bundle, Entrance, Error, GameMode, Place, episode_and_map, refuse};

/// What New Game offers. Doom II's one episode counts, though its menu is not shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Episodes {
    /// The map that each starts on, in the menu's order.
    pub starts: Vec<Place>,
    /// The one that the menu opens on.
    pub first: usize,
}

/// How a game presents itself to a visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heading<'a> {
    pub title: &'a str,
    pub author: Option<&'a str>,
    /// Where a new game begins.
    pub map: &'a str,
    /// That map is a PWAD's or was chosen, so it is what visitors come for.
    pub is_featured: bool,
}

impl Bundle<'_> {
    /// An episode starts on its first map that is a PWAD's, if it has one.
    pub fn episodes(&self) -> Episodes {
        let usual = self.usual_starts();
        let episode_of = |place: Place| {
            let before = (0..usual.len()).filter(|&at| usual[at].0 == place.0 && usual[at] <= place);
            before.max_by_key(|&at| usual[at])
        };
        let own = Vec::from_iter(self.entrance.own.iter().filter_map(|map| episode_and_map(&map.name)));
        // A map that another of theirs leads to is not their first, whatever its number.
        let levels = || self.extensions.levels.iter().filter(|level| own.contains(&level.place));
        let follows = |place| levels().any(|level| level.next.contains(&Some(place)));
        let opens = |at, place| episode_of(place) == Some(at) && (usual[at] == place || !follows(place));
        let own_start = |at| own.iter().copied().find(|&place| opens(at, place));
        let mut starts = Vec::from_iter((0..usual.len()).map(|at| own_start(at).unwrap_or(usual[at])));
        let featured = (self.entrance.chosen.as_deref().and_then(episode_and_map))
            .or_else(|| (0..usual.len()).find_map(own_start))
            .or(own.first().copied());
        let first = featured.and_then(episode_of).unwrap_or(0);
        starts[first] = featured.unwrap_or(starts[first]);
        Episodes { starts, first }
    }

    /// Never empty.
    fn usual_starts(&self) -> Vec<Place> {
        let count = match self.rules.mode {
            GameMode::Commercial | GameMode::Shareware => 1,
            GameMode::Registered => 3,
            GameMode::Retail => 4,
        };
        match &self.extensions.episodes {
            Some(episodes) => episodes.iter().map(|episode| episode.start).collect(),
            None => (1..=count).map(|episode| (episode, 1)).collect(),
        }
    }

    pub fn heading(&self) -> Heading<'_> {
        let Episodes { starts, first } = self.episodes();
        let start = self.maps.iter().find(|map| episode_and_map(&map.name) == Some(starts[first]));
        let map = start.or(self.maps.first()).map_or("", |map| &map.name);
        let own = self.entrance.own.iter().find(|own| own.name == map);
        Heading {
            title: own.map_or(&self.title, |own| &own.title),
            author: own.and_then(|own| own.author.as_deref()),
            map,
            is_featured: own.is_some() || self.entrance.chosen.is_some(),
        }
    }

    /// The bytes of the same game, in which a new game begins on this map.
    pub fn starting_on(&self, name: &str) -> Result<Vec<u8>, Error> {
        let Some(map) = self.map(name.trim()) else {
            let names = Vec::from_iter(self.maps.iter().map(|map| map.name.as_str()));
            refuse!("there is no map {name:?} to start on: the maps are {}", names.join(", "))
        };
        let entrance = Entrance { chosen: Some(map.name.clone()), ..self.entrance.clone() };
        Ok(Self { entrance, ..self.clone() }.to_bytes())
    }
}
