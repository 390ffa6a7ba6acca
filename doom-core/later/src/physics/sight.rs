//! Whether one thing can see another.

use crate::geometry::{Bounds, Ray};
use crate::map::{Line, Map};
use crate::thing::Thing;
use crate::units::{Angle, Fixed};
use crate::world::World;

/// A line of sight, narrowing as it passes openings.
struct Gaze<'a> {
    w: &'a World,
    map: &'static Map,
    is_mbf21: bool,
    mark: u64,
    path: Ray,
    end: [Fixed; 2],
    bounds: Bounds,
    eye: Fixed,
    /// How far above the eye the highest and the lowest of what is in sight lie, at the target.
    top: Fixed,
    bottom: Fixed,
}

impl World {
    pub fn sight(&self, looker: &Thing, target: &Thing) -> bool {
        let map = self.map();
        let pair = looker.sector().number * map.sectors.len() + target.sector().number;
        if map.reject.get(pair / 8).is_some_and(|byte| byte >> (pair % 8) & 1 != 0)
            || is_behind_fake_plane(looker, target)
            || is_behind_fake_plane(target, looker)
        {
            return false;
        }
        if self.is_mbf() && looker.subsector.get() == target.subsector.get() {
            return true;
        }
        let eye = looker.top() - (looker.height.get() >> 2);
        let mut gaze = Gaze {
            w: self,
            map,
            is_mbf21: self.is_mbf21(),
            mark: self.new_search(),
            path: Ray::between(looker.position(), target.position()),
            end: target.position(),
            bounds: Bounds::between(looker.position(), target.position()),
            eye,
            top: target.top() - eye,
            bottom: target.z.get() - eye,
        };
        gaze.passes_tree(map.nodes.len().checked_sub(1).map_or(i32::MIN, |root| root as i32))
    }

    /// The same, within a field of view. A field of 0 is all round.
    pub(crate) fn sight_within(&self, looker: &Thing, target: &Thing, field: Angle) -> bool {
        let half = Angle(field.0 / 2);
        let is_ahead = || looker.angle_to(target) - (looker.angle.get() - half) <= half + half;
        (field == Angle::ZERO || is_ahead()) && self.sight(looker, target)
    }
}

/// Deep water and fake ceilings hide what is beyond them. The ceiling's test takes the wrong thing's height.
#[inline]
fn is_behind_fake_plane(near: &Thing, far: &Thing) -> bool {
    near.sector().height_sector.get().is_some_and(|planes| {
        let (floor, ceiling) = (planes.floor.get(), planes.ceiling.get());
        (near.top() <= floor && far.z.get() >= floor)
            || (near.z.get() >= ceiling && far.z.get() + near.height.get() <= ceiling)
    })
}

impl Gaze<'_> {
    fn passes_tree(&mut self, mut at: i32) -> bool {
        let mut work = 1;
        while let Some(node) = self.map.nodes.get(at as u32 as usize) {
            work += 1;
            let near = node.ray.side_in_sight(self.path.x, self.path.y, self.is_mbf21) & 1;
            if near == node.ray.side_in_sight(self.end[0], self.end[1], self.is_mbf21) {
                at = node.children[near];
            } else if self.passes_tree(node.children[near]) {
                at = node.children[near ^ 1];
            } else {
                return false;
            }
        }
        let lines = self.map.subsectors[(at & i32::MAX) as usize].lines;
        self.w.spend(work + lines.len() as i32) && lines.iter().all(|line| self.passes_line(line))
    }

    #[inline]
    fn passes_line(&mut self, line: &Line) -> bool {
        if line.mark.replace(self.mark) == self.mark || !line.bounds.meets(&self.bounds) {
            return true;
        }
        let wall = line.ray();
        let parts = |ray: &Ray, [x1, y1]: [Fixed; 2], [x2, y2]: [Fixed; 2]| {
            ray.side_in_sight(x1, y1, self.is_mbf21) != ray.side_in_sight(x2, y2, self.is_mbf21)
        };
        if !parts(&self.path, line.v1, line.v2) || !parts(&wall, [self.path.x, self.path.y], self.end) {
            return true;
        }
        let (Some(back), Some(opening), true) = (line.back, line.opening(), line.is_two_sided()) else {
            return false;
        };
        let (has_step, has_lintel) = (line.front.floor != back.floor, line.front.ceiling != back.ceiling);
        if !has_step && !has_lintel {
            return true;
        }
        if opening.bottom >= opening.top {
            return false;
        }
        let fraction = self.path.rough_crossing(&wall);
        if has_step {
            self.bottom = self.bottom.max((opening.bottom - self.eye) / fraction);
        }
        if has_lintel {
            self.top = self.top.min((opening.top - self.eye) / fraction);
        }
        self.top > self.bottom
    }
}
