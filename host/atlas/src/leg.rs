//! The part of a route that can be walked as things stand, and how to steer along it.

use model::{FeatureKind, Trigger};

use crate::geometry::{Point, distance, gap, nearest, side, towards};
use crate::goals::{Goal, INSET};
use crate::grid::{PITCH, cell_of};
use crate::memory::{Handle, Line, Memory, Room, Walker};
use crate::search::Search;
use crate::terrain::{BLOCKED, TELEPORT, TRIPWIRE, Terrain, Traits};

/// The most cells that one straight run cuts across.
const LOOKAHEAD: usize = 20;
/// How many cells short of a crusher one waits.
const CRUSHER_BERTH: usize = 4;

/// What to do at the end of a leg.
#[derive(Clone, Copy, Debug)]
pub enum End {
    /// The goal is reached. For [`Goal::Work`], this is the line to set off.
    Goal(Option<Handle>),
    /// A door or a lift is in the way at this point. `press` is where `use` would help now, and `caller` a line
    /// elsewhere that works it. With neither, one can only wait.
    Gate { at: Point, press: Option<Point>, caller: Option<Handle> },
    /// Walk on over a teleporter's line.
    Teleporter(Handle),
}

pub struct Leg {
    terrain: Terrain,
    path: Vec<(usize, Traits)>,
    /// How many of its cells have been passed.
    passed: usize,
    pub end: End,
}

impl Handle {
    /// Where to aim at it from a point.
    pub fn aim(&self, from: Point) -> Point {
        nearest(self.ends, from, INSET)
    }
}

impl Memory {
    /// `None` if no way is known.
    pub fn plan(&self, walker: &Walker, goal: &Goal) -> Option<Leg> {
        let terrain = Terrain::new(self, walker);
        let (stands, mut search) = (goal.stands(self, &terrain), Search::new(&terrain, walker, 0));
        let last = search.best(|index| stands.get(&index).map(|stand| stand.0))?;
        let (mut path, mut end) = (search.path(last), End::Goal(stands[&last].1));

        let mut before = terrain.nodes[path[0].0].standing_at(walker.z);
        for (count, &(index, traits)) in path.iter().enumerate() {
            let (node, stop) = (terrain.nodes[index], terrain.point(path[count.saturating_sub(1)].0));
            if traits & TELEPORT != 0 {
                end =
                    End::Teleporter(self.line_near(stop, |kind| kind == FeatureKind::Teleporter)?.handle()?);
            } else if !before.leads_now(&node) {
                end = self.gate(stop, terrain.point(index), before.floor);
            } else {
                before = node;
                continue;
            }
            // Whoever so much as touches a crusher is caught by it.
            let is_at_crusher = self.touched(terrain.point(index)).any(|room| self.rooms[&room].is_crusher);
            path.truncate(count.saturating_sub(if is_at_crusher { CRUSHER_BERTH } else { 0 }).max(1));
            break;
        }
        Some(Leg { terrain, path, passed: 0, end })
    }

    /// The nearest of those that face a point.
    fn line_near(&self, point: Point, fits: fn(FeatureKind) -> bool) -> Option<&Line> {
        let lines = self.lines.values().filter(|line| line.fixture.is_some_and(|it| fits(it.meaning.kind)));
        let near = lines.filter(|line| gap(line.ends, point) < 48.0 && side(line.ends, point) > 0.0);
        near.min_by(|a, b| gap(a.ends, point).total_cmp(&gap(b.ends, point)))
    }

    /// For one who stands on a lift that rests at its top, the line that sends it down.
    fn way_down(&self, stand: Point) -> Option<Handle> {
        let is_up = |room: &Room| room.is_lift && room.floor == room.range.map(|[_, top]| top);
        let lift = self.touched(stand).find(|room| is_up(&self.rooms[room]))?;
        let lines = self.lines.values().filter(|line| line.fixture.is_some_and(|it| it.room == Some(lift)));
        let edges = lines.filter_map(Line::handle).filter(|it| it.by == Trigger::Walk);
        // A short piece of an edge may be too near a wall to cross.
        let edge = edges.max_by_key(|it| distance(it.ends[0], it.ends[1]) as i32);
        edge.or(self.rooms[&lift].caller.map(|(handle, _)| handle))
    }

    fn gate(&self, stand: Point, at: Point, z: i32) -> End {
        let is_in_the_way = |room: &u16| !self.rooms[room].admits(z);
        let near = self.lines.values().filter(|line| gap(line.ends, at) < 32.0);
        let mut rooms = near.filter_map(|line| line.rooms).flatten().filter(is_in_the_way);
        let caller =
            rooms.find_map(|room| self.rooms[&room].caller.filter(|_| !self.rooms[&room].is_opening));
        let line = self.line_near(stand, |kind| matches!(kind, FeatureKind::Door | FeatureKind::Lift));
        let usable = line.and_then(|line| Some((line.handle()?, line.fixture?.room?)));
        match usable.filter(|(handle, room)| handle.by == Trigger::Use && is_in_the_way(room)) {
            Some((handle, room)) => End::Gate {
                at,
                press: (!self.rooms[&room].is_opening).then(|| handle.aim(stand)),
                caller: None,
            },
            None => End::Gate {
                at,
                press: None,
                caller: self.way_down(stand).or(caller.map(|(handle, _)| handle)),
            },
        }
    }
}

impl Leg {
    pub fn last(&self) -> Point {
        self.terrain.point(self.path[self.path.len() - 1].0)
    }

    /// The point just ahead on the path.
    pub fn next(&self) -> Point {
        self.terrain.point(self.path[(self.passed + 2).min(self.path.len() - 1)].0)
    }

    /// The farthest point of the path that a straight run from here reaches, meeting nothing that the path does not.
    pub fn steer(&mut self, from: Point) -> Point {
        let ahead = |first: usize| first..self.path.len().min(first + LOOKAHEAD);
        let away = |count: usize| distance(from, self.terrain.point(self.path[count].0));
        self.passed = ahead(self.passed).min_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or(self.passed);
        let target = ahead(self.passed).rev().find(|&count| self.is_straight(from, count));
        let count = target.unwrap_or(0).max(self.passed + 1).min(self.path.len() - 1);
        self.terrain.point(self.path[count].0)
    }

    fn is_straight(&self, from: Point, count: usize) -> bool {
        let allowed = self.path[self.passed..=count].iter().fold(0, |all, step| all | step.1);
        let mut before = self.terrain.nodes[self.path[self.passed].0];
        let (allowed, to) = ((allowed | before.traits) & !BLOCKED, self.terrain.point(self.path[count].0));
        if allowed & TRIPWIRE != 0 && count > self.passed + 2 {
            return false;
        }
        (1..=(2.0 * distance(from, to) / PITCH) as u32).all(|stride| {
            let node = self.terrain.node(cell_of(towards(from, to, f64::from(stride) * PITCH / 2.0)));
            let before = std::mem::replace(&mut before, node);
            node.has_footing()
                && before.leads_now(&node)
                && before.step(&node).is_some_and(|it| it & !allowed == 0)
        })
    }
}
