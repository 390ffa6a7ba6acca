//! The nodes and the blockmap of a grid of cells.

use super::short;
use crate::map::records::{LEAF, Line, Node, Short, Vertex};

const BLOCK: i16 = 128;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The south-west one.
    pub(super) corner: [i16; 2],
    pub(super) subsector: usize,
}

pub(super) fn tree(cells: &[Cell], size: i16) -> Vec<Node> {
    let mut nodes = Vec::new();
    if !cells.is_empty() {
        split(cells, size, &mut nodes);
    }
    nodes
}

/// Halves the cells along a grid line until each is alone. Returns the child that stands for them all.
fn split(cells: &[Cell], size: i16, nodes: &mut Vec<Node>) -> Short {
    if let [cell] = cells {
        return short(LEAF | cell.subsector);
    }
    let [low, high] = bounds(cells.iter().map(|cell| cell.corner));
    let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
    let mut at = low;
    at[axis] += ((high[axis] - low[axis]) / size + 1) / 2 * size;
    // Heading north or west, the higher half lies on the right, which is a node's first child.
    let towards = [[0, size], [-size, 0]][axis];
    let halves: [Vec<_>; 2] = [true, false].map(|higher| {
        cells.iter().copied().filter(|cell| (cell.corner[axis] >= at[axis]) == higher).collect()
    });
    let boxes = halves.each_ref().map(|half| {
        let [low, high] = bounds(half.iter().map(|cell| cell.corner));
        [high[1] + size, low[1], low[0], high[0] + size].map(Short::from)
    });
    let children = halves.map(|half| split(&half, size, nodes));
    nodes.push(Node { at: at.map(Short::from), towards: towards.map(Short::from), boxes, children });
    short(nodes.len() - 1)
}

pub(super) fn blockmap(lines: &[Line], vertexes: &[Vertex]) -> Vec<Short> {
    let point = |vertex: &Vertex| vertex.at.map(Short::get);
    let [low, high] = bounds(vertexes.iter().map(point));
    let origin = low.map(|edge| edge - 8);
    let block = |at: [i16; 2]| [0, 1].map(|axis| ((at[axis] - origin[axis]) / BLOCK) as usize);
    let [width, height] = block(high).map(|last| last + 1);

    // Vanilla's tools start each list with line 0, and the engine is used to that.
    let mut lists = vec![vec![short(0)]; width * height];
    for (number, line) in lines.iter().enumerate() {
        let [from, to] = bounds(line.ends.iter().map(|end| point(&vertexes[end.index()]))).map(block);
        for y in from[1]..=to[1] {
            lists[y * width..][from[0]..=to[0]].iter_mut().for_each(|list| list.push(short(number)));
        }
    }
    let mut words = vec![origin[0].into(), origin[1].into(), short(width), short(height)];
    let mut offset = words.len() + lists.len();
    for list in &lists {
        words.push(short(offset));
        offset += list.len() + 1;
    }
    words.extend(lists.into_iter().flat_map(|list| list.into_iter().chain([Short::NONE])));
    words
}

/// The lowest and the highest of each coordinate.
fn bounds(points: impl Iterator<Item = [i16; 2]> + Clone) -> [[i16; 2]; 2] {
    let along = |axis: usize| points.clone().map(move |point| point[axis]);
    [[0, 1].map(|axis| along(axis).min().unwrap_or(0)), [0, 1].map(|axis| along(axis).max().unwrap_or(0))]
}
