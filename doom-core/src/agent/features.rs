//! The doors, switches, lifts, teleporters and exits that a player knows of.

use std::collections::BTreeMap;

use model::specials::Meaning;
use model::{Feature, FeatureKind, MAX_AGENT_ENTRIES, Trigger};

use super::specials;
use super::viewpoint::{Point, Viewpoint, ends_of, side_of};
use crate::ffi::*;

/// Only the nearest sides are tested for a line of sight, which bounds the work.
const MOST_TESTED: usize = 256;
/// A side is in sight if the place this far before its middle is.
const STAND_OFF: f64 = 4.0;

/// A bit for each line.
pub struct Seen(pub Vec<u8>);

impl Seen {
    pub fn has(&self, line: &line_t) -> bool {
        let number = line.number.get() as usize;
        self.0[number / 8] >> (number % 8) & 1 != 0
    }
}

/// One line of a feature.
struct Side {
    /// The number of the feature's first line.
    id: u32,
    line: &'static line_t,
    special: Meaning,
    middle: Point,
}

/// The nearest of them, and the id of the one that the line within reach belongs to.
pub fn known(eye: &Viewpoint, seen: &Seen, within_reach: Option<&line_t>) -> (Vec<Feature>, Option<u32>) {
    let mut sides = all_sides_of_features();
    sides.sort_by_cached_key(|side| eye.distance(side.middle));
    let reached =
        sides.iter().find(|side| same(Some(side.line), within_reach) && side.special.by == Trigger::Use);

    let mut features = Vec::<Feature>::new();
    for (rank, side) in sides.iter().enumerate() {
        let listed = features.iter().position(|feature| feature.id == side.id);
        if listed.map_or(features.len() == MAX_AGENT_ENTRIES, |at| features[at].in_sight) {
            continue;
        }
        let in_sight = rank < MOST_TESTED && side.is_in_sight(eye);
        match listed {
            Some(at) if in_sight => features[at] = side.describe(eye, true),
            None if in_sight || seen.has(side.line) => features.push(side.describe(eye, in_sight)),
            _ => {}
        }
    }
    features.sort_by_key(|feature| feature.distance);
    (features, reached.map(|side| side.id))
}

/// The two faces of a door are one feature, as are the edges of a lift or a pad.
fn all_sides_of_features() -> Vec<Side> {
    let mut ids = BTreeMap::new();
    let side = |line: &'static line_t| {
        let (special, number) = (specials::of(line)?, line.number.get());
        let behind = line.backsector.get().and_then(|sector| position(all_sectors(), sector));
        let whole = match (special.kind, behind) {
            // Beyond all tags.
            (FeatureKind::Lift, Some(sector)) if special.is_manual => 0x8000 + sector as i32,
            (FeatureKind::Lift, _) => line.tag.get().into(),
            (FeatureKind::Switch, _) | (_, None) => -1 - number,
            (_, Some(sector)) => sector as i32,
        };
        let [[x1, y1], [x2, y2]] = ends_of(line);
        let id = *ids.entry((special.kind, whole)).or_insert(number as u32);
        Some(Side { id, line, special, middle: [x1.midpoint(x2), y1.midpoint(y2)] })
    };
    all_lines().iter().filter_map(side).collect()
}

impl Side {
    fn is_in_sight(&self, eye: &Viewpoint) -> bool {
        let (side, [[x1, y1], [x2, y2]]) = (side_of(self.line, eye.at), ends_of(self.line));
        if side <= 0.0 && self.line.backsector.get().is_none() {
            return false;
        }
        let scale = STAND_OFF.copysign(side) / (x2 - x1).hypot(y2 - y1).max(1.0);
        eye.sees_place([self.middle[0] + (y2 - y1) * scale, self.middle[1] - (x2 - x1) * scale])
    }

    fn describe(&self, eye: &Viewpoint, in_sight: bool) -> Feature {
        let (Meaning { kind, by, .. }, [x, y]) = (self.special, self.middle.map(|it| it.round() as i32));
        let (bearing, distance) = (eye.bearing(self.middle), eye.distance(self.middle));
        let name = specials::name(self.line, self.special).into();
        Feature { id: self.id, kind, name, key: self.special.key(), by, bearing, distance, x, y, in_sight }
    }
}
