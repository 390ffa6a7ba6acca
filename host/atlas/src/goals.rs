//! What a walk is for, and the cells where it may end.

use std::collections::BTreeMap;

use model::Trigger;

use crate::geometry::{Point, crosses, distance, gap, nearest, side, towards};
use crate::grid::{PITCH, around, beside, cell_of, centre};
use crate::memory::{HEIGHT, Handle, Line, Memory};
use crate::terrain::{BLOCKED, HARMFUL, SEEN, TIGHT, Terrain};

/// `use` reaches 64.
const ARM: f64 = 58.0;
const RANGE: f64 = 320.0;
/// A line is aimed at this far from its ends.
pub const INSET: f64 = 20.0;
/// Bodies touch when their centres are 36 apart on both axes.
const TOUCH: f64 = 32.0;

#[derive(Clone, Debug)]
pub enum Goal {
    /// To stand at a point, or within so far of it.
    Near(Point, f64),
    /// To touch a thing at this point and height.
    Item(Point, i32),
    /// To be where one of these lines can be set off.
    Work(Vec<Handle>),
}

/// How much worse than the best it is to end in a cell, and the line to set off from there.
pub type Stand = (u32, Option<Handle>);

impl Goal {
    pub(crate) fn stands(&self, memory: &Memory, terrain: &Terrain) -> BTreeMap<usize, Stand> {
        let mut stands = BTreeMap::<usize, Stand>::new();
        let mut offer = |cell, extra: f64, handle| {
            if let Some(index) = terrain.tiles.find(cell) {
                let extra = extra as u32 + if terrain.nodes[index].is(HARMFUL) { 1000 } else { 0 };
                let stand = stands.entry(index).or_insert((extra, handle));
                *stand = if extra < stand.0 { (extra, handle) } else { *stand };
            }
        };
        match *self {
            Self::Near(at, within) => {
                for cell in
                    around(at, within).filter(|&cell| cell == cell_of(at) || terrain.node(cell).is(SEEN))
                {
                    offer(cell, 30.0 * distance(at, centre(cell)), None);
                }
            }
            Self::Item(at, z) => {
                for cell in around(at, TOUCH) {
                    let (node, point) = (terrain.node(cell), centre(cell));
                    let is_near = (0..2).all(|axis| (point[axis] - at[axis]).abs() <= TOUCH);
                    if is_near && node.is(SEEN) && (-8..=HEIGHT).contains(&(z - node.floor)) {
                        offer(cell, 2.0 * distance(at, point), None);
                    }
                }
            }
            Self::Work(ref handles) => {
                for handle in handles {
                    stands_at(memory, terrain, handle, |cell, extra| offer(cell, extra, Some(*handle)));
                }
            }
        }
        stands
    }
}

fn stands_at(memory: &Memory, terrain: &Terrain, handle: &Handle, mut offer: impl FnMut([i32; 2], f64)) {
    let (ends, middle) = (handle.ends, nearest(handle.ends, handle.ends[0], f64::MAX));
    let (least, most, weight) = match handle.by {
        Trigger::Use => (0.0, ARM, 3.0),
        Trigger::Walk => (12.0, 32.0, 1.0),
        Trigger::Shoot => (0.0, RANGE, 1.5),
    };
    let is_near =
        |line: &&Line| gap(line.ends, middle) < most + distance(middle, ends[0]) && line.ends != ends;
    let takes_use = |line: &Line| handle.by == Trigger::Use && line.fixture.is_some();
    let screens = memory.lines.values().filter(is_near).filter(|it| takes_use(it) || memory.opening(it) <= 0);
    let screens = Vec::from_iter(screens.map(|line| line.ends));
    for cell in beside(ends, most) {
        let (node, point) = (terrain.node(cell), centre(cell));
        let aim = nearest(ends, point, INSET);
        let reach = distance(point, aim);
        // From too far aside, an aim slips past the line.
        let depth = side(ends, point) / distance(ends[0], ends[1]);
        let is_facing = if handle.is_one_sided { depth } else { depth.abs() } > reach / 2.0;
        if node.is(SEEN)
            && !node.is(BLOCKED)
            && is_facing
            && (least..=most).contains(&reach)
            && !screens.iter().any(|&screen| crosses(screen, [point, towards(aim, point, 0.5)]))
            && (handle.by != Trigger::Walk || can_cross(terrain, point, aim))
        {
            offer(cell, weight * reach + if node.is(TIGHT) { 40.0 } else { 0.0 });
        }
    }
}

fn can_cross(terrain: &Terrain, from: Point, over: Point) -> bool {
    let strides = ((distance(from, over) + 4.0) / PITCH).ceil() as u32;
    let node = |stride: u32| terrain.node(cell_of(towards(from, over, f64::from(stride) * PITCH)));
    (0..strides).all(|stride| !node(stride).is(SEEN) || node(stride).step(&node(stride + 1)).is_some())
}

impl Memory {
    /// The height of the gap in a line.
    pub(crate) fn opening(&self, line: &Line) -> i32 {
        line.rooms.map_or(0, |both| {
            let [front, back] = both.map(|room| self.rooms[&room]);
            front.floor.max(back.floor).map_or(HEIGHT, |floor| front.ceiling.min(back.ceiling) - floor)
        })
    }
}
