//! What a walk in a straight line would meet, by the engine's rules but without moving anything.

use model::{Trigger, Way};

use super::passage::{HIGHEST_STEP, Passage, player_height};
use super::specials;
use super::viewpoint::{Point, Viewpoint, ends_of, place_of, side_of, subsector_at, units};
use crate::ffi::*;
use crate::names::thing_name;

const FARTHEST: f64 = 1024.0;
const USE_RANGE: f64 = 64.0;
/// The engine's sines are coarse, so a walk along a wall must not count as a walk into it.
const SLACK: f64 = 1.0 / 16.0;
/// The lines crossed on one way that are looked at, which bounds the work.
const MOST_CROSSED: usize = 64;

pub fn around(eye: &Viewpoint) -> Vec<Way> {
    let is_near = |line: &&line_t| {
        let [from, to] = ends_of(line);
        (0..2).all(|axis| {
            let (least, most) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
            (least - eye.at[axis]).max(eye.at[axis] - most) < FARTHEST + units(&eye.body.radius)
        })
    };
    let lines = Vec::from_iter(all_lines().iter().filter(is_near));
    let solids = Vec::from_iter(
        things().filter(|it| it.flags.get() & MF_SOLID != 0 && !same(Some(*it), Some(eye.body))),
    );
    let way = |bearing| {
        let walk =
            Sweep { from: eye.at, heading: eye.heading(bearing), radius: units(&eye.body.radius) - SLACK };
        let thing = solids
            .iter()
            .filter_map(|it| Some((walk.meets_thing(it)?, it)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (distance, name, blocks) = match (walk.first_line(&lines, units(&eye.body.z)), thing) {
            (line, Some((distance, thing))) if distance < line.0 => {
                (distance, thing_name(thing.type_.get()), true)
            }
            ((distance, name, blocks), _) => (distance, name.into(), blocks),
        };
        Way { bearing, name, distance: distance as i32, blocks }
    };
    [0, 45, 90, 135, 180, -135, -90, -45].map(way).into()
}

/// The line that `use` would press: the first that does anything, unless a wall comes before it.
pub fn line_within_reach(eye: &Viewpoint) -> Option<&'static line_t> {
    let arm = Sweep { from: eye.at, heading: eye.heading(0), radius: 0.0 };
    let stops = |line: &&line_t| {
        line.special.get() != 0 || Passage::ignoring_bars(line).is_none_or(|gap| gap.top <= gap.bottom())
    };
    let met = all_lines().iter().filter(stops).filter_map(|line| Some((arm.meets_line(line)?[0], line)));
    let (distance, line) = met.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (distance <= USE_RANGE && side_of(line, eye.at) > 0.0).then_some(line)
}

/// A square that moves. In DOOM every body is one, with its sides along the map's axes.
#[derive(Clone, Copy)]
struct Sweep {
    from: Point,
    heading: Point,
    radius: f64,
}

impl Sweep {
    /// How far it gets, what it meets there, and whether that stops it.
    fn first_line(self, lines: &[&line_t], start_height: f64) -> (f64, &'static str, bool) {
        let mut met = Vec::from_iter(lines.iter().filter_map(|&line| Some((self.meets_line(line)?, line))));
        met.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        // A body stands on the highest floor that it touches. These are such floors, and where it leaves them.
        let mut underfoot = vec![(start_height, 0.0)];
        let mut first_drop = (FARTHEST, "nothing", false);
        for (count, &([distance, leaves], line)) in met.iter().enumerate() {
            if distance >= first_drop.0 {
                break;
            } else if count == MOST_CROSSED {
                return (distance, "nothing", false);
            }
            underfoot.retain(|&(_, until)| until >= distance);
            let centre = [0, 1].map(|axis| self.from[axis] + self.heading[axis] * distance);
            let floor = units(&subsector_at(centre).sector.floorheight);
            let floor = underfoot.iter().fold(floor, |floor, &(other, _)| floor.max(other));
            let stop = |plain| {
                let special = specials::of(line).filter(|it| it.by != Trigger::Walk);
                (distance, special.map_or(plain, |it| specials::name(line, it)), true)
            };
            let gap = match Passage::through(line) {
                Some(gap) if gap.top <= gap.bottom() => return stop("wall"),
                Some(gap) if gap.is_too_low() || gap.top - floor < player_height() => {
                    return stop("low ceiling");
                }
                Some(gap) if gap.bottom() - floor > HIGHEST_STEP => return stop("ledge"),
                Some(gap) => gap,
                None => return stop("wall"),
            };
            underfoot.push((gap.bottom(), leaves));
            let near_side = usize::from(side_of(line, self.from) < 0.0);
            if gap.is_a_ledge()
                && gap.floors[near_side] == gap.bottom()
                && let Some([edge, _]) = (Self { radius: 0.0, ..self }).meets_line(line)
                && edge < first_drop.0
            {
                first_drop = (edge, "drop", false);
            }
        }
        first_drop
    }

    /// How far it has gone when it first touches the line, and when it last does.
    fn meets_line(self, line: &line_t) -> Option<[f64; 2]> {
        let ends @ [[x1, y1], [x2, y2]] = ends_of(line);
        self.overlap(&[[1.0, 0.0], [0.0, 1.0], [y2 - y1, x1 - x2]], ends)
    }

    fn meets_thing(self, thing: &mobj_t) -> Option<f64> {
        let (centre, radius) = (place_of(thing), units(&thing.radius));
        let corners = [-radius, radius].map(|offset| centre.map(|it| it + offset));
        Some(self.overlap(&[[1.0, 0.0], [0.0, 1.0]], corners)?[0])
    }

    /// Two convex shapes touch while their shadows overlap on the normal of every edge. The other's shadow lies
    /// between those of its `extremes`.
    fn overlap(self, normals: &[Point], extremes: [Point; 2]) -> Option<[f64; 2]> {
        let (mut first, mut last) = (0.0_f64, FARTHEST);
        for normal in normals {
            let shadow = |[x, y]: Point| x * normal[0] + y * normal[1];
            let ([a, b], speed) = (extremes.map(|it| shadow(it) - shadow(self.from)), shadow(self.heading));
            let reach = self.radius * (normal[0].abs() + normal[1].abs());
            let [near, far] = [a.min(b) - reach, a.max(b) + reach].map(|edge| edge / speed);
            (first, last) = (first.max(near.min(far)), last.min(near.max(far)));
            if first > last {
                return None;
            }
        }
        Some([first, last])
    }
}
