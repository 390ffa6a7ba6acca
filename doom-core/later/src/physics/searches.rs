//! Going through the lines and things of an area, or along a path.

use crate::geometry::{Bounds, Ray};
use crate::map::{Blockmap, Line};
use crate::thing::Thing;
use crate::units::Fixed;
use crate::world::World;

/// What a path meets.
#[derive(Clone, Copy)]
pub(crate) enum Met {
    Line(&'static Line),
    Thing(&'static Thing),
}

/// A path gives up after so many blocks.
const MOST_BLOCKS: usize = 64;

// Each search ends as soon as `each` returns false, and then returns false. So it does once the fuel is gone.
impl World {
    /// With those that another block has listed already.
    #[inline]
    pub(super) fn all_lines_in_block(
        &self,
        column: i32,
        row: i32,
        mut each: impl FnMut(&'static Line) -> bool,
    ) -> bool {
        let map = self.map();
        let blockmap = &map.blockmap;
        let Some(block) = blockmap.index(column, row) else { return self.spend(1) };
        // Boom takes the first entry for the 0 that most lists begin with. MBF21 first checks that they all do.
        let skipped = usize::from(blockmap.has_leading_zeros || !self.is_mbf21());
        let list = blockmap.lists.get(blockmap.starts[block] as usize + skipped..).unwrap_or_default();
        let mut work = 1;
        for line in list.iter().map_while(|&number| map.lines.get(usize::from(number))) {
            work += 1;
            if !each(line) {
                self.spend(work);
                return false;
            }
        }
        self.spend(work)
    }

    /// Skips the lines that the latest search has marked.
    #[inline]
    pub(crate) fn lines_in_block(
        &self,
        column: i32,
        row: i32,
        mut each: impl FnMut(&'static Line) -> bool,
    ) -> bool {
        self.all_lines_in_block(column, row, |line| {
            line.mark.replace(self.mark.get()) == self.mark.get() || each(line)
        })
    }

    #[inline]
    pub fn things_in_block(
        &self,
        column: i32,
        row: i32,
        mut each: impl FnMut(&'static Thing) -> bool,
    ) -> bool {
        let blockmap = &self.map().blockmap;
        let mut next = blockmap.index(column, row).and_then(|block| blockmap.things[block].get());
        while let Some(thing) = next {
            if !self.spend(1) || !each(thing) {
                return false;
            }
            next = thing.next_in_block.get();
        }
        self.spend(1)
    }

    #[inline]
    pub(crate) fn lines_in(&self, area: &Bounds, mut each: impl FnMut(&'static Line) -> bool) -> bool {
        self.map().blocks_of(area).all(|(column, row)| self.lines_in_block(column, row, &mut each))
    }

    /// The things whose middles are in the blocks that an area touches.
    #[inline]
    pub(crate) fn things_in(&self, area: &Bounds, mut each: impl FnMut(&'static Thing) -> bool) -> bool {
        self.map().blocks_of(area).all(|(column, row)| self.things_in_block(column, row, &mut each))
    }

    /// The path from one point to another, and what it meets, nearest first, each with how far along it that is.
    pub(crate) fn trace(
        &self,
        from: [Fixed; 2],
        to: [Fixed; 2],
        meets_things: bool,
    ) -> (Ray, Vec<(Fixed, Met)>) {
        let blockmap = &self.map().blockmap;
        let origin = [blockmap.left, blockmap.bottom];
        // A path never starts on a block's edge.
        let from = [0, 1].map(|axis| {
            from[axis] + if (from[axis] - origin[axis]).0 & 0x7f_ffff == 0 { Fixed::ONE } else { Fixed::ZERO }
        });
        let (path, mut met) = (Ray::between(from, to), Vec::new());
        let [from, to] = [from, to].map(|end| [end[0] - origin[0], end[1] - origin[1]]);
        let [mut block, last] =
            [from, to].map(|[x, y]| [Blockmap::step(x, blockmap.columns), Blockmap::step(y, blockmap.rows)]);

        // For each axis: the way to step, and in blocks, the slope and the other axis's value at the next edge.
        let mut axes = [(0, 1), (1, 0)].map(|(along, across)| {
            let inside = Fixed(from[along].0 >> 7 & 0xffff);
            let slope = || (to[across] - from[across]) / (to[along] - from[along]).abs();
            let (step, to_edge, slope) = match (last[along] - block[along]).signum() {
                1 => (1, Fixed::ONE - inside, slope()),
                -1 => (-1, inside, slope()),
                _ => (0, Fixed::ONE, Fixed::units(256)),
            };
            (step, slope, (from[across] >> 7) + to_edge * slope)
        });

        self.new_search();
        let mut note = |fraction: Option<Fixed>, what| {
            met.extend(fraction.filter(|it| (Fixed::ZERO..=Fixed::ONE).contains(it)).map(|it| (it, what)));
            true
        };
        // A path through a corner can stay in one block to the end, and meets its things again each time.
        for _ in 0..MOST_BLOCKS {
            let [column, row] = block;
            self.lines_in_block(column, row, |line| note(self.meets_line(&path, line), Met::Line(line)));
            if meets_things {
                self.things_in_block(column, row, |thing| {
                    note(self.meets_thing(&path, thing), Met::Thing(thing))
                });
            }
            if block == last {
                break;
            }
            if let Some(axis) = (0..2).find(|&axis| axes[axis].2.whole() == block[1 - axis]) {
                let (step, slope, at_edge) = &mut axes[axis];
                *at_edge += *slope;
                block[axis] += *step;
            }
        }
        self.spend(4 * met.len() as i32);
        met.sort_by_key(|&(fraction, _)| fraction);
        (path, met)
    }

    #[inline]
    fn meets_line(&self, path: &Ray, line: &Line) -> Option<Fixed> {
        let short = Fixed::units(-16)..=Fixed::units(16);
        let is_crossed = if short.contains(&path.dx) && short.contains(&path.dy) {
            line.side_of(path.x, path.y) != line.side_of(path.x + path.dx, path.y + path.dy)
        } else {
            path.side_of_path(line.v1[0], line.v1[1]) != path.side_of_path(line.v2[0], line.v2[1])
        };
        is_crossed.then(|| path.crossing(&line.ray(), self.is_mbf21()))
    }

    /// A thing is the diagonal of its square that lies more across the path.
    #[inline]
    fn meets_thing(&self, path: &Ray, thing: &Thing) -> Option<Fixed> {
        let ([x, y], radius) = (thing.position(), thing.radius.get());
        let rise = if path.dx.0 ^ path.dy.0 > 0 { radius } else { -radius };
        let (from, to) = ([x - radius, y + rise], [x + radius, y - rise]);
        let is_crossed = path.side_of_path(from[0], from[1]) != path.side_of_path(to[0], to[1]);
        is_crossed.then(|| path.crossing(&Ray::between(from, to), self.is_mbf21()))
    }
}
