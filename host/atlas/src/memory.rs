//! What has been seen of a level, each part as it was when last in sight.

use std::collections::BTreeMap;
use std::sync::Arc;

use model::specials::{Lock, Meaning};
use model::{Category, Colour, FeatureKind, Player, Trigger};
use serde::Serialize;

use crate::geometry::{Ends, Point, direction, distance, gap, touches, units};
use crate::grid::{Cell, TILE, Tiles, cell_of};

/// A player's measures.
pub const RADIUS: f64 = 16.0;
pub const HEIGHT: i32 = 56;
pub const STEP: i32 = 24;

/// Where the player is, and what doors they can open.
#[derive(Clone, Copy)]
pub struct Walker {
    pub at: Point,
    pub z: i32,
    /// Anticlockwise from east.
    pub degrees: f64,
    keys: u8,
}

impl Walker {
    pub fn of(player: &Player) -> Self {
        let degrees = f64::from(player.angle) * 360.0 / 2f64.powi(32);
        Self {
            at: [player.x, player.y].map(units),
            z: units(player.z).round() as i32,
            degrees,
            keys: player.keys,
        }
    }

    /// From -179 to 180.
    pub fn bearing(&self, point: Point) -> i32 {
        180 - (180 - (direction(self.at, point) - self.degrees).round() as i32).rem_euclid(360)
    }

    pub fn distance(&self, point: Point) -> i32 {
        distance(self.at, point).round() as i32
    }

    pub(crate) fn unlocks(&self, lock: Option<Lock>) -> bool {
        let (cards, skulls, bit) = (self.keys & 7, self.keys >> 3, |colour: Colour| 1 << colour as u8);
        match lock {
            None => true,
            Some(Lock::Colour(colour)) => (cards | skulls) & bit(colour) != 0,
            Some(Lock::Card(colour)) => cards & bit(colour) != 0,
            Some(Lock::Skull(colour)) => skulls & bit(colour) != 0,
            Some(Lock::AnyKey) => self.keys != 0,
            Some(Lock::AllColours) => cards | skulls == 7,
            Some(Lock::AllSixKeys) => cards & skulls == 7,
        }
    }
}

/// What a floor does to a player on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    Harmful,
    Deadly,
}

/// A line that sets something going, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handle {
    pub ends: Ends,
    pub by: Trigger,
    /// Whether it works only from its front.
    pub(crate) is_one_sided: bool,
}

/// A sector.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    /// `None` for a pit whose bottom is hidden.
    pub floor: Option<i32>,
    pub ceiling: i32,
    /// The lowest and the highest that its floor has been.
    pub range: Option<[i32; 2]>,
    pub harm: Option<Harm>,
    pub is_lift: bool,
    pub is_crusher: bool,
    /// The tic in which its ceiling was last seen to have moved.
    pub moved_at: u32,
    /// Whether its ceiling was higher at the last sight than at the one before.
    pub is_opening: bool,
    /// What was seen to work it from afar, and whether as a door or as a lift.
    pub caller: Option<(Handle, FeatureKind)>,
    /// Where it was first seen.
    pub at: Point,
}

impl Room {
    /// Whether a player at this height could step into it.
    pub fn admits(&self, z: i32) -> bool {
        let floor = self.floor.unwrap_or(z);
        floor - z <= STEP && self.ceiling - floor.max(z) >= HEIGHT
    }

    /// Whether its ceiling is not to be walked under now.
    pub fn may_crush(&self) -> bool {
        self.is_crusher && !self.is_opening
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub ends: Ends,
    /// The rooms at its front and its back. `None` for what looks like a wall, whatever is behind it.
    pub rooms: Option<[u16; 2]>,
    /// Whether it stops a player, whatever its opening.
    pub bars: bool,
    pub fixture: Option<Fixture>,
}

/// A line's part in a feature.
#[derive(Clone, Copy, PartialEq)]
pub struct Fixture {
    pub meaning: Meaning,
    /// The room that moves, for a door or a lift.
    pub room: Option<u16>,
    pub feature: usize,
}

impl Line {
    pub fn handle(&self) -> Option<Handle> {
        let Meaning { kind, by, .. } = self.fixture?.meaning;
        let is_one_sided = by != Trigger::Walk || kind == FeatureKind::Teleporter;
        Some(Handle { ends: self.ends, by, is_one_sided })
    }
}

/// The two faces of a door are one feature, as are the edges of a lift or a pad.
#[derive(Clone)]
pub struct Feature {
    pub kind: FeatureKind,
    /// The special and the tag of its first line.
    pub wiring: [u16; 2],
    pub lines: Vec<u32>,
    pub is_tried: bool,
    /// Where a teleporter took the player.
    pub leads_to: Option<Point>,
}

#[derive(Clone, PartialEq)]
pub struct Thing {
    /// In the order of first sight, from 1.
    pub number: usize,
    pub name: String,
    pub category: Category,
    pub at: Point,
    pub z: i32,
    pub is_gone: bool,
}

/// A solid thing.
#[derive(Clone)]
pub struct Body {
    pub name: String,
    pub at: Point,
    pub radius: f64,
    /// One that is alive may move out of the way.
    pub is_alive: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Spot {
    pub room: u16,
    /// [`Memory::era`] when its floor was last seen; 0 for never.
    pub era: u16,
}

/// A copy is cheap: it shares all that is large until one of the two learns something.
#[derive(Clone)]
pub struct Memory {
    pub(crate) tiles: Arc<Tiles>,
    pub(crate) spots: Vec<Arc<[Spot; TILE]>>,
    pub(crate) rooms: Arc<BTreeMap<u16, Room>>,
    pub(crate) lines: Arc<BTreeMap<u32, Line>>,
    pub(crate) features: Vec<Feature>,
    /// By the engine's ids.
    pub(crate) things: Arc<BTreeMap<u32, Thing>>,
    pub(crate) bodies: Vec<Body>,
    /// Lines that the player may have set off, by tag. One counts for nothing until its room is seen to move.
    pub(crate) suspects: BTreeMap<u16, (Handle, FeatureKind)>,
    /// When the last glance was, and where from.
    pub(crate) tic: u32,
    pub(crate) eye: Option<Point>,
    /// Goes up when the level may have changed out of sight.
    pub(crate) era: u16,
    /// Where a walk has failed in this era, and how far around that is avoided.
    pub(crate) snags: Vec<(Point, f64)>,
    /// Every unexplored edge that has been given an id.
    pub(crate) edges: Vec<Point>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            tiles: Arc::default(),
            spots: Vec::new(),
            rooms: Arc::default(),
            lines: Arc::default(),
            features: Vec::new(),
            things: Arc::default(),
            bodies: Vec::new(),
            suspects: BTreeMap::new(),
            tic: 0,
            eye: None,
            era: 1,
            snags: Vec::new(),
            edges: Vec::new(),
        }
    }
}

impl Memory {
    pub(crate) fn spot(&self, cell: Cell) -> Spot {
        self.tiles.find(cell).map_or(Spot::default(), |index| self.spots[index / TILE][index % TILE])
    }

    pub(crate) fn room_at(&self, point: Point) -> Option<&Room> {
        let spot = self.spot(cell_of(point));
        self.rooms.get(&spot.room).filter(|_| spot.era != 0)
    }

    /// The rooms that a body here would touch.
    pub(crate) fn touched(&self, at: Point) -> impl Iterator<Item = u16> {
        let (lines, spot) =
            (self.lines.values().filter(move |line| touches(line.ends, at, RADIUS)), self.spot(cell_of(at)));
        lines.filter_map(|line| line.rooms).flatten().chain((spot.era != 0).then_some(spot.room))
    }

    pub fn has_seen(&self, point: Point) -> bool {
        self.spot(cell_of(point)).era != 0
    }

    /// Whether the floor here has been seen since the last [`doubt`](Self::doubt).
    pub fn has_just_seen(&self, point: Point) -> bool {
        self.spot(cell_of(point)).era == self.era
    }

    /// Whether a line of a feature has been seen here.
    pub fn has_seen_feature(&self, point: Point) -> bool {
        self.lines.values().any(|line| line.fixture.is_some() && gap(line.ends, point) < 2.0)
    }

    /// Notes that the level may have changed out of sight, as after a switch.
    pub fn doubt(&mut self) {
        self.era = self.era.checked_add(1).unwrap_or(1);
        self.snags.clear();
    }

    /// Keeps routes away from a place where a walk has failed, until the next [`doubt`](Self::doubt).
    pub fn avoid(&mut self, point: Point, radius: f64) {
        self.snags.push((point, radius));
    }

    /// Notes that the player has worked the feature at this point.
    pub fn note_tried(&mut self, point: Point) {
        if let Some(feature) = self.feature_near(point, 2.0, |_| true) {
            feature.is_tried = true;
        }
    }

    pub fn note_teleport(&mut self, from: Point, to: Point) {
        self.eye = None;
        if let Some(feature) = self.feature_near(from, 32.0, |kind| kind == FeatureKind::Teleporter) {
            (feature.is_tried, feature.leads_to) = (true, Some(to));
        }
    }

    fn feature_near(
        &mut self,
        point: Point,
        within: f64,
        fits: fn(FeatureKind) -> bool,
    ) -> Option<&mut Feature> {
        let all = self.lines.values().filter_map(|line| Some((gap(line.ends, point), line.fixture?)));
        let near = all.filter(|(gap, fixture)| *gap < within && fits(fixture.meaning.kind));
        let (_, fixture) = near.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.features.get_mut(fixture.feature)
    }

    /// About how much memory it takes that no copy shares.
    pub fn own_bytes(&self) -> usize {
        fn own<T>(shared: &Arc<T>, bytes: usize) -> usize {
            if Arc::strong_count(shared) == 1 { bytes } else { 0 }
        }
        own(&self.tiles, Tiles::BYTES)
            + self.spots.iter().map(|tile| 8 + own(tile, size_of::<[Spot; TILE]>())).sum::<usize>()
            + own(&self.rooms, 2 * self.rooms.len() * size_of::<Room>())
            + own(&self.lines, 2 * self.lines.len() * size_of::<Line>())
            + own(&self.things, 2 * self.things.len() * size_of::<Thing>())
            + 64 * (self.features.len()
                + self.bodies.len()
                + self.suspects.len()
                + self.snags.len()
                + self.edges.len())
    }
}
