//! The cheapest ways from the player to the cells that they know, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::geometry::distance;
use crate::grid::{Cell, PITCH, around, cell_of};
use crate::memory::Walker;
use crate::terrain::*;

pub const NEIGHBOURS: [Cell; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
/// How far a player would walk to avoid one step of each kind.
const DETOURS: [(Traits, u32); 8] = [
    (TIGHT, 8),
    (HARMFUL, 120),
    (CROWDED, 40),
    (TRIPWIRE, 24),
    (DROP, 500),
    (DOOR, 40),
    (LIFT, 200),
    (TELEPORT, 100),
];
const UNREACHED: u32 = u32::MAX;

pub struct Search<'a> {
    pub terrain: &'a Terrain,
    /// Steps of these kinds are not taken.
    shunned: Traits,
    costs: Vec<u32>,
    /// The cell before each, which at the start is itself, and the kind of step.
    came_from: Vec<(u32, Traits)>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// The two ends of each step through a teleporter.
    jumps: Vec<[usize; 2]>,
}

impl<'a> Search<'a> {
    pub fn new(terrain: &'a Terrain, walker: &Walker, shunned: Traits) -> Self {
        let cells = terrain.nodes.len();
        let (costs, came_from) = (vec![UNREACHED; cells], vec![(0, 0); cells]);
        let mut search =
            Self { terrain, shunned, costs, came_from, queue: BinaryHeap::new(), jumps: Vec::new() };
        // The centre of the player's own cell may be too near a wall.
        let here = terrain.node(cell_of(walker.at)).standing_at(walker.z);
        for rings in [1.0, 2.0, 3.0] {
            for index in around(walker.at, rings * PITCH).filter_map(|cell| terrain.tiles.find(cell)) {
                let node = &terrain.nodes[index];
                if node.is(SEEN) && here.step(node).is_some_and(|traits| traits & DROP == 0 || rings > 1.0) {
                    search.reach(index, 4 * distance(walker.at, terrain.point(index)) as u32, index, 0);
                }
            }
            if !search.queue.is_empty() {
                break;
            }
        }
        search
    }

    fn reach(&mut self, index: usize, cost: u32, from: usize, traits: Traits) {
        if cost < self.costs[index] {
            (self.costs[index], self.came_from[index]) = (cost, (from as u32, traits));
            self.queue.push(Reverse((cost, index as u32)));
        }
    }

    /// The cell for which its cost and what `extra` adds come to the least. Cells that it refuses are passed through.
    pub fn best(&mut self, mut extra: impl FnMut(usize) -> Option<u32>) -> Option<usize> {
        let mut best = None;
        while let Some((index, cost)) =
            self.next().filter(|&(_, cost)| best.is_none_or(|(least, _)| cost < least))
        {
            best = best.into_iter().chain(extra(index).map(|extra| (cost + extra, index))).min();
        }
        best.map(|(_, index)| index)
    }

    pub fn cost(&self, index: usize) -> Option<u32> {
        Some(self.costs[index]).filter(|&cost| cost != UNREACHED)
    }

    /// The cells from the player to one that has been reached, each with the kind of step that leads to it.
    pub fn path(&self, to: usize) -> Vec<(usize, Traits)> {
        let before = |&index: &usize| Some(self.came_from[index].0 as usize).filter(|&from| from != index);
        let mut path =
            Vec::from_iter(std::iter::successors(Some(to), before).map(|it| (it, self.came_from[it].1)));
        path.reverse();
        path
    }

    /// For each cell, whether a known way leads from it to the player. The search must have run to its end.
    pub fn ways_back(&self) -> Vec<bool> {
        let Self { terrain, costs, came_from, jumps, .. } = self;
        let mut has_way = Vec::from_iter(
            (0..costs.len()).map(|it| costs[it] != UNREACHED && came_from[it].0 as usize == it),
        );
        let mut open = Vec::from_iter((0..costs.len()).filter(|&it| has_way[it]));
        while !open.is_empty() {
            while let Some(to) = open.pop() {
                for from in neighbours(terrain, to).map(|(from, _)| from) {
                    let leads = || {
                        terrain.nodes[from].has_footing()
                            && terrain.step(from, to).is_some_and(|it| it.0 == to)
                    };
                    if !has_way[from] && costs[from] != UNREACHED && leads() {
                        has_way[from] = true;
                        open.push(from);
                    }
                }
            }
            open.extend(jumps.iter().filter(|&&[from, to]| has_way[to] && !has_way[from]).map(|it| it[0]));
            open.iter().for_each(|&from| has_way[from] = true);
        }
        has_way
    }
}

/// Cells and their costs, the cheapest first. A way may end where nothing is known of the floor, but does not go on from it.
impl Iterator for Search<'_> {
    type Item = (usize, u32);

    fn next(&mut self) -> Option<(usize, u32)> {
        let terrain = self.terrain;
        let (cost, from) = loop {
            let Reverse((cost, index)) = self.queue.pop()?;
            if cost == self.costs[index as usize] {
                break (cost, index as usize);
            }
        };
        for (next, length) in neighbours(terrain, from).filter(|_| terrain.nodes[from].has_footing()) {
            if (self.costs[next] > cost || terrain.nodes[next].is(TRIPWIRE))
                && let Some((to, traits)) = terrain.step(from, next).filter(|it| it.1 & self.shunned == 0)
            {
                let detour: u32 = DETOURS.iter().filter(|it| traits & it.0 != 0).map(|it| it.1).sum();
                self.reach(to, cost.saturating_add(length + detour), from, traits);
                self.jumps.extend((to != next).then_some([from, to]));
            }
        }
        Some((from, cost))
    }
}

/// With the distance to each.
pub fn neighbours(terrain: &Terrain, index: usize) -> impl Iterator<Item = (usize, u32)> {
    let [column, row] = terrain.tiles.cell(index);
    NEIGHBOURS.into_iter().filter_map(move |[east, north]| {
        Some((terrain.tiles.find([column + east, row + north])?, if east * north == 0 { 8 } else { 11 }))
    })
}
