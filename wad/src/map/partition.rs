//! A node builder, for maps whose own nodes are missing or damaged.
//!
//! It splits the map along its lines until every part is convex. It uses only operations that IEEE 754 rounds
//! exactly, so every machine builds the same tree.

use super::Level;
use super::records::{Line, Short, Vertex};
use super::tree::{LEAF, MAX_DEPTH, MAX_PARTS, Node, Seg, Subsector, Tree};
use crate::{Error, refuse};

/// How many lines are weighed for each node.
const CANDIDATES: usize = 32;
/// A split seg costs as much as this many segs of imbalance.
const SPLIT_COST: usize = 8;
/// A point this near to a line, in map units, is on it.
const NEAR: f64 = 1.0 / 1024.0;
/// The most times that a seg may be compared with a line: about a second's work.
const MAX_WORK: usize = 1 << 28;

type Point = [f64; 2];

/// A seg, with where its ends lie and the whole line that it is a part of.
#[derive(Clone, Copy)]
struct Piece {
    seg: Seg,
    ends: [Point; 2],
    along: Divider,
}

#[derive(Clone, Copy)]
struct Divider {
    at: Point,
    towards: Point,
}

enum Place {
    /// 0 is the right, which is a node's first child.
    Side(usize),
    /// It starts on this side, and crosses after this fraction of its length.
    Across(usize, f64),
}

impl Divider {
    /// Gives a test of where a piece lies. One on the line goes to the side that it faces.
    fn judge(self) -> impl Fn(&Piece) -> Place {
        let Self { at, towards: [dx, dy] } = self;
        let near = NEAR * (dx * dx + dy * dy).sqrt();
        move |piece| {
            let [from, to] = piece.ends.map(|[x, y]| (x - at[0]) * dy - (y - at[1]) * dx);
            match (from.max(to) > near, from.min(to) < -near) {
                (true, true) => Place::Across((from < 0.0).into(), from / (from - to)),
                (false, false) => {
                    Place::Side((piece.along.towards[0] * dx + piece.along.towards[1] * dy < 0.0).into())
                }
                (_, left) => Place::Side(left.into()),
            }
        }
    }
}

struct Builder {
    tree: Tree,
    own_vertexes: usize,
    work: usize,
}

/// The map's lines must have been checked.
pub(super) fn build(level: &Level) -> Result<Tree, Error> {
    let vertexes = level.all::<Vertex>();
    let mut pieces = Vec::new();
    for (number, line) in level.all::<Line>().iter().enumerate() {
        for side in (0..2).filter(|&side| line.sides[side] != Short::NONE) {
            let numbers = [line.ends[side].index(), line.ends[1 - side].index()];
            let ends @ [from, to] = numbers.map(|end| vertexes[end].at.map(|it| f64::from(it.get())));
            let seg = Seg { ends: numbers, line: number, side, angle_and_offset: None };
            let along = Divider { at: from, towards: [to[0] - from[0], to[1] - from[1]] };
            pieces.extend((from != to).then_some(Piece { seg, ends, along }));
        }
    }
    if pieces.is_empty() {
        refuse!("none of its lines has any length");
    }
    let mut builder = Builder { tree: Tree::default(), own_vertexes: vertexes.len(), work: 0 };
    builder.divide(pieces, 1)?;
    Ok(builder.tree)
}

impl Builder {
    /// Returns the child that stands for these pieces.
    fn divide(&mut self, pieces: Vec<Piece>, depth: usize) -> Result<usize, Error> {
        let Some(divider) = self.choose(&pieces)? else {
            self.tree.subsectors.push(Subsector { first: self.tree.segs.len(), count: pieces.len() });
            self.tree.segs.extend(pieces.iter().map(|piece| piece.seg));
            if self.tree.segs.len() > MAX_PARTS {
                refuse!("they would have more than {MAX_PARTS} segs");
            }
            return Ok(LEAF as usize | (self.tree.subsectors.len() - 1));
        };
        if depth > MAX_DEPTH {
            refuse!("they would be more than {MAX_DEPTH} deep");
        }
        let [right, left] = self.split(pieces, divider)?;
        let boxes = [bounds(&right), bounds(&left)];
        let children = [self.divide(right, depth + 1)?.into(), self.divide(left, depth + 1)?.into()];
        // A line can be longer than a node's 16 bits hold.
        let scale = if divider.towards.iter().any(|it| it.abs() > i16::MAX.into()) { 0.5 } else { 1.0 };
        let towards = divider.towards.map(|it| short(it * scale));
        self.tree.nodes.push(Node { at: divider.at.map(short), towards, boxes, children });
        Ok(self.tree.nodes.len() - 1)
    }

    /// The best of some of the pieces' lines. `None` if no line has anything behind it, which is to be convex.
    fn choose(&mut self, pieces: &[Piece]) -> Result<Option<Divider>, Error> {
        let stride = pieces.len().div_ceil(CANDIDATES);
        for start in 0..stride {
            self.work += pieces.len() * pieces.len().min(CANDIDATES);
            if self.work > MAX_WORK {
                refuse!("that would take too long");
            }
            let candidates = pieces[start..].iter().step_by(stride);
            let costs = candidates.filter_map(|piece| Some((cost(pieces, piece.along)?, piece.along)));
            if let Some((_, best)) = costs.min_by_key(|&(cost, _)| cost) {
                return Ok(Some(best));
            }
        }
        Ok(None)
    }

    fn split(&mut self, pieces: Vec<Piece>, divider: Divider) -> Result<[Vec<Piece>; 2], Error> {
        let judge = divider.judge();
        let mut halves = [Vec::new(), Vec::new()];
        for piece in pieces {
            match judge(&piece) {
                Place::Side(side) => halves[side].push(piece),
                Place::Across(side, fraction) => {
                    let [from, to] = piece.ends;
                    let point = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * fraction);
                    for (half, end) in [(side, 1), (1 - side, 0)] {
                        let mut part = piece;
                        part.ends[end] = point;
                        part.seg.ends[end] = self.own_vertexes + self.tree.vertexes.len();
                        halves[half].push(part);
                    }
                    self.tree.vertexes.push(point.map(|it| (it * 65536.0).round() as i32));
                }
            }
        }
        if self.tree.vertexes.len() > MAX_PARTS {
            refuse!("they would have more than {MAX_PARTS} segs");
        }
        Ok(halves)
    }
}

/// `None` if the line would leave one side empty.
fn cost(pieces: &[Piece], divider: Divider) -> Option<usize> {
    let judge = divider.judge();
    let (mut sides, mut splits) = ([0usize; 2], 0);
    for piece in pieces {
        match judge(piece) {
            Place::Side(side) => sides[side] += 1,
            Place::Across(..) => splits += 1,
        }
    }
    (splits > 0 || !sides.contains(&0)).then(|| sides[0].abs_diff(sides[1]) + SPLIT_COST * splits)
}

/// Top, bottom, left and right.
fn bounds(pieces: &[Piece]) -> [Short; 4] {
    let along = |axis: usize| pieces.iter().flat_map(move |piece| piece.ends.map(|end| end[axis]));
    let [left, bottom] = [0, 1].map(|axis| along(axis).fold(f64::MAX, f64::min).floor());
    let [right, top] = [0, 1].map(|axis| along(axis).fold(f64::MIN, f64::max).ceil());
    [top, bottom, left, right].map(short)
}

fn short(value: f64) -> Short {
    (value as i16).into()
}
