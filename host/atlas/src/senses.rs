//! What a memory says of the ground around the player, and of what has moved.

use model::ExploredLine;
use serde::Serialize;

use crate::geometry::{Point, distance, gap, nearest};
use crate::grid::centre;
use crate::memory::{HEIGHT, Harm, Memory, Room, STEP, Walker};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Underfoot {
    pub harm: Option<Harm>,
    pub lift: bool,
    /// Whether one is overhead.
    pub crusher: bool,
}

/// Something that is not as it was.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Opened,
    /// A floor has risen by so much.
    Floor(i32),
}

impl Memory {
    pub fn underfoot(&self, walker: &Walker) -> Underfoot {
        let bears = |room: &&Room| room.floor.is_some_and(|floor| (floor - walker.z).abs() <= 8);
        let touched = || self.touched(walker.at).map(|room| &self.rooms[&room]);
        Underfoot {
            harm: self.room_at(walker.at).filter(bears).and_then(|room| room.harm),
            lift: touched().filter(bears).any(|room| room.is_lift),
            crusher: touched().any(|room| room.is_crusher),
        }
    }

    pub fn harm_at(&self, point: Point) -> Option<Harm> {
        self.room_at(point)?.harm
    }

    /// Whether a player would fit through every door at this point.
    pub fn is_open_at(&self, point: Point) -> bool {
        let mut doors =
            self.lines.values().filter(|line| line.fixture.is_some() && gap(line.ends, point) < 1.0);
        doors.all(|line| self.opening(line) >= HEIGHT)
    }

    /// Where things have been seen to move since an earlier memory, the nearest first, and one to a place.
    pub fn changes_since(&self, before: &Self, walker: &Walker) -> Vec<(Point, Change)> {
        let mut changes = Vec::new();
        for (number, room) in self.rooms.iter() {
            let Some(old) = before.rooms.get(number) else { continue };
            match room.floor.zip(old.floor).map_or(0, |(now, then)| now - then) {
                0 if room.ceiling > old.ceiling => changes.push((room.at, Change::Opened)),
                0 => {}
                rise => changes.push((room.at, Change::Floor(rise))),
            }
        }
        for (number, line) in self.lines.iter().filter(|(_, line)| self.opening(line) >= HEIGHT) {
            if before.lines.get(number).is_some_and(|old| old.rooms.is_none()) {
                changes.push((nearest(line.ends, walker.at, 16.0), Change::Opened));
            }
        }
        changes.sort_by_key(|it| walker.distance(it.0));
        let mut apart = Vec::<(Point, Change)>::new();
        for change in changes {
            if apart.iter().all(|it| distance(it.0, change.0) > 192.0) {
                apart.push(change);
            }
        }
        apart
    }

    /// The lines that are more than open floor.
    pub fn explored(&self) -> Vec<ExploredLine> {
        let lines = self.lines.values().filter_map(|line| {
            let [from, to] = line.ends.map(|end| end.map(|it| it.round() as i32));
            let feature = line.fixture.map(|it| it.meaning.kind);
            let floors = line.rooms.map(|both| both.map(|room| self.rooms[&room].floor));
            let is_level = matches!(floors, Some([Some(front), Some(back)]) if (front - back).abs() <= STEP);
            let blocks = line.bars || self.opening(line) < HEIGHT;
            (feature.is_some() || blocks || !is_level).then_some(ExploredLine { from, to, feature, blocks })
        });
        lines.collect()
    }

    /// Points of the harmful floors that have been seen, 32 units apart.
    pub fn harmful_floors(&self) -> impl Iterator<Item = Point> {
        let cells = (0..self.tiles.cells()).map(|index| self.tiles.cell(index));
        let points = cells.filter(|cell| cell.iter().all(|it| it & 3 == 2)).map(centre);
        points.filter(|&point| self.harm_at(point).is_some())
    }
}
