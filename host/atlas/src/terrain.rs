//! For each cell of a memory, what a player who stood there would touch, and which steps that allows.

use std::collections::BTreeMap;

use model::{FeatureKind, Trigger};

use crate::geometry::{Ends, Point, crosses, side, touches};
use crate::grid::{Cell, TILE, Tiles, around, beside, cell_of, centre};
use crate::memory::{Fixture, HEIGHT, Harm, Line, Memory, RADIUS, STEP, Walker};

/// How much room a route leaves around the player where it can.
const MARGIN: f64 = 10.0;

/// What is true of a cell, or of a step onto it.
pub type Traits = u16;
pub const SEEN: Traits = 1;
/// Seen, but not since the level may have changed.
pub const STALE: Traits = 1 << 1;
pub const BLOCKED: Traits = 1 << 2;
/// Close to a wall, a ledge or a harmful floor.
pub const TIGHT: Traits = 1 << 3;
pub const HARMFUL: Traits = 1 << 4;
pub const CROWDED: Traits = 1 << 5;
/// At a line that takes away whoever crosses it.
pub const TRIPWIRE: Traits = 1 << 6;
/// The door here can be opened from here, or the lift called.
const OPENS: Traits = 1 << 7;
const CALLS: Traits = 1 << 8;
/// Of steps alone.
pub const DROP: Traits = 1 << 9;
pub const DOOR: Traits = 1 << 10;
pub const LIFT: Traits = 1 << 11;
pub const TELEPORT: Traits = 1 << 12;

const BOTTOMLESS: i32 = -1 << 20;
const SKY: i32 = 1 << 20;

/// A body stands on the highest floor that it touches, under the lowest ceiling.
#[derive(Clone, Copy)]
pub struct Node {
    pub floor: i32,
    pub ceiling: i32,
    /// The floor with every lift down, and up.
    low: i32,
    high: i32,
    /// The ceiling with every door open that the player can open.
    opened: i32,
    pub traits: Traits,
}

impl Node {
    const UNKNOWN: Self =
        Self { floor: BOTTOMLESS, ceiling: SKY, low: BOTTOMLESS, high: BOTTOMLESS, opened: SKY, traits: 0 };

    pub fn is(&self, traits: Traits) -> bool {
        self.traits & traits != 0
    }

    /// Whether it has been seen, or would rest on the edge of a floor whose height has, as in a closed door.
    pub fn has_footing(&self) -> bool {
        self.floor != BOTTOMLESS
    }

    fn touch(&mut self, room: &Self) {
        (self.floor, self.low, self.high) =
            (self.floor.max(room.floor), self.low.max(room.low), self.high.max(room.high));
        (self.ceiling, self.opened) = (self.ceiling.min(room.ceiling), self.opened.min(room.opened));
        self.traits |= room.traits & (OPENS | CALLS);
    }

    /// For a player who is in it at this height, which may be in mid-air.
    pub fn standing_at(self, z: i32) -> Self {
        match self.low < self.high {
            true => Self { floor: z, ..self },
            false => Self { floor: z, low: z, high: z, ..self },
        }
    }

    /// Whether the step can be taken as things stand, with no door to open and no lift to wait for.
    pub fn leads_now(&self, to: &Self) -> bool {
        to.floor - self.floor <= STEP && to.ceiling - to.floor.max(self.floor) >= HEIGHT
    }

    pub fn step(&self, to: &Self) -> Option<Traits> {
        let (is_in_door, is_on_lift) = (self.opened > self.ceiling, self.low < self.high);
        let roof = if is_in_door || to.is(OPENS) { to.opened } else { to.ceiling };
        let bottom = if is_on_lift || to.is(CALLS) { to.low } else { to.floor };
        let highest = self.high.min(self.opened - HEIGHT).max(self.low);
        if to.is(BLOCKED) || bottom - highest > STEP || roof - bottom.max(self.low) < HEIGHT {
            return None;
        }
        let mark = |holds: bool, traits| if holds { traits } else { 0 };
        Some(
            to.traits & (TIGHT | HARMFUL | CROWDED | TRIPWIRE)
                | mark(to.has_footing() && self.low - to.high > STEP, DROP)
                | mark(!is_in_door && to.opened > to.ceiling, DOOR)
                | mark(!is_on_lift && to.low < to.high, LIFT),
        )
    }
}

/// A teleporter's or an exit's line.
struct Tripwire {
    ends: Ends,
    is_one_sided: bool,
    leads_to: Option<Point>,
}

pub struct Terrain {
    pub tiles: Tiles,
    pub nodes: Vec<Node>,
    tripwires: Vec<Tripwire>,
}

impl Terrain {
    pub fn new(memory: &Memory, walker: &Walker) -> Self {
        let (tiles, rooms) = (Tiles::clone(&memory.tiles), rooms(memory, walker));
        let mut terrain = Self { nodes: vec![Node::UNKNOWN; tiles.cells()], tiles, tripwires: Vec::new() };
        let mut last = (None, Node::UNKNOWN);
        for (index, spot) in
            memory.spots.iter().flat_map(|tile| tile.iter()).enumerate().filter(|it| it.1.era != 0)
        {
            if last.0 != Some(spot.room) {
                last = (Some(spot.room), rooms[&spot.room]);
            }
            let traits = last.1.traits | SEEN | if spot.era == memory.era { 0 } else { STALE };
            terrain.nodes[index] = Node { traits, ..last.1 };
            // So that every neighbour of a seen cell has a node.
            let [column, row] = terrain.tiles.cell(index);
            if (column + 1) & 31 < 2 || (row + 1) & 31 < 2 {
                for [east, north] in [[-1, -1], [-1, 1], [1, -1], [1, 1]] {
                    terrain.node_mut([column + east, row + north]);
                }
            }
        }
        memory.lines.values().for_each(|line| terrain.lay(memory, walker, &rooms, line));
        for body in &memory.bodies {
            terrain.mark(body.at, body.radius + RADIUS, if body.is_alive { CROWDED } else { BLOCKED });
            terrain.mark(body.at, body.radius + RADIUS + MARGIN, TIGHT);
        }
        memory.snags.iter().for_each(|&(at, radius)| terrain.mark(at, radius, BLOCKED));
        terrain
    }

    fn node_mut(&mut self, cell: Cell) -> &mut Node {
        let index = self.tiles.add(cell);
        if index >= self.nodes.len() {
            self.nodes.extend([Node::UNKNOWN; TILE]);
        }
        &mut self.nodes[index]
    }

    pub fn node(&self, cell: Cell) -> Node {
        self.tiles.find(cell).map_or(Node::UNKNOWN, |index| self.nodes[index])
    }

    pub fn point(&self, index: usize) -> Point {
        centre(self.tiles.cell(index))
    }

    fn mark(&mut self, at: Point, radius: f64, traits: Traits) {
        for cell in around(at, radius)
            .filter(|&cell| (0..2).all(|axis| (centre(cell)[axis] - at[axis]).abs() <= radius))
        {
            self.node_mut(cell).traits |= traits;
        }
    }

    fn lay(&mut self, memory: &Memory, walker: &Walker, rooms: &BTreeMap<u16, Node>, line: &Line) {
        let sides = line.rooms.map_or([Node::UNKNOWN; 2], |both| both.map(|room| rooms[&room]));
        let [front, back] = sides;
        let mut traits = if line.bars { BLOCKED } else { 0 };
        if let Some((fixture, handle)) = line.fixture.zip(line.handle()) {
            let is_usable = handle.by == Trigger::Use
                && walker.unlocks(fixture.meaning.lock)
                && fixture.room == line.rooms.map(|[_, back]| back);
            match fixture.meaning.kind {
                FeatureKind::Door if is_usable => traits |= OPENS,
                FeatureKind::Lift if is_usable => traits |= CALLS,
                FeatureKind::Exit | FeatureKind::Teleporter if handle.by == Trigger::Walk => {
                    let leads_to = memory.features[fixture.feature].leads_to;
                    self.tripwires.push(Tripwire {
                        ends: line.ends,
                        is_one_sided: handle.is_one_sided,
                        leads_to,
                    });
                    traits |= TRIPWIRE;
                }
                _ => {}
            }
        }
        let is_edge = line.bars
            || front.low.max(back.low) - front.high.min(back.high) > STEP
            || sides.iter().any(|it| it.opened - it.low < HEIGHT)
            || front.is(HARMFUL | BLOCKED) != back.is(HARMFUL | BLOCKED);
        let radius = if is_edge { RADIUS + MARGIN } else { RADIUS };
        for cell in beside(line.ends, radius) {
            if touches(line.ends, centre(cell), RADIUS) {
                let node = self.node_mut(cell);
                sides.iter().for_each(|room| node.touch(room));
                node.traits |= traits;
            }
            if is_edge && touches(line.ends, centre(cell), radius) {
                self.node_mut(cell).traits |= TIGHT;
            }
        }
    }

    /// Where a step between two neighbours ends, and what it is like. A teleporter that has been tried takes it afar.
    pub fn step(&self, from: usize, to: usize) -> Option<(usize, Traits)> {
        let traits = self.nodes[from].step(&self.nodes[to])?;
        if traits & TRIPWIRE == 0 {
            return Some((to, traits));
        }
        let stride = [self.point(from), self.point(to)];
        let is_tripped =
            |it: &&Tripwire| crosses(it.ends, stride) && (!it.is_one_sided || side(it.ends, stride[0]) > 0.0);
        match self.tripwires.iter().find(is_tripped) {
            Some(wire) => Some((self.tiles.find(cell_of(wire.leads_to?))?, TELEPORT)),
            None => Some((to, traits)),
        }
    }
}

/// What it would be to stand in the middle of each room.
fn rooms(memory: &Memory, walker: &Walker) -> BTreeMap<u16, Node> {
    let underfoot = Vec::from_iter(memory.touched(walker.at));
    let mut nodes = BTreeMap::from_iter(memory.rooms.iter().map(|(&number, room)| {
        let (floor, ceiling, caller) =
            (room.floor.unwrap_or(BOTTOMLESS), room.ceiling, room.caller.map(|it| it.1));
        let [low, high] = room.range.filter(|_| room.is_lift).unwrap_or([floor; 2]);
        let harm = room.harm.map_or(0, |harm| if harm == Harm::Deadly { BLOCKED } else { HARMFUL });
        // A crusher is passed as a door is, once it is on its way up.
        let ceiling = if room.may_crush() && !underfoot.contains(&number) { floor } else { ceiling };
        let (opened, traits) = match caller {
            _ if room.is_crusher => (SKY, OPENS),
            Some(FeatureKind::Door) => (SKY, OPENS),
            Some(_) => (ceiling, CALLS),
            None => (ceiling, 0),
        };
        (number, Node { floor, ceiling, low, high, opened, traits: traits | harm })
    }));
    for (line, [front, back]) in memory.lines.values().filter_map(|line| Some((line, line.rooms?))) {
        let is_door = |it: &Fixture| {
            (it.meaning.kind, it.meaning.by) == (FeatureKind::Door, Trigger::Use)
                && walker.unlocks(it.meaning.lock)
        };
        if let Some(door) = line.fixture.filter(is_door).and_then(|it| nodes.get_mut(&it.room?)) {
            door.opened = SKY;
        }
        // A lift goes down to the lowest floor beside it.
        for (room, other) in [(front, back), (back, front)] {
            if let Some(floor) = memory.rooms[&other].floor.filter(|_| memory.rooms[&room].is_lift) {
                nodes.entry(room).and_modify(|lift| lift.low = lift.low.min(floor));
            }
        }
    }
    nodes
}
