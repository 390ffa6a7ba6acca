//! What is in a line of sight from a player's eyes, in every direction and at every height.
//!
//! The automap would not do: it takes in lines that a ledge hides, and nothing of the floor.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use model::{Line, NamedThing, Sector};

use crate::geometry::{Ends, Point, along, cross, crosses, distance, gap, minus, side, units};
use crate::memory::{HEIGHT, STEP};

/// So that at the farthest there is still a ray for each cell.
const RAYS: usize = 2048;
pub const FARTHEST: f64 = 2048.0;
/// The share of the angle between two rays by which all are turned, so that none runs along a wall.
const SKEW: f64 = 0.382;

static HEADINGS: LazyLock<Vec<Point>> = LazyLock::new(|| {
    let angles = (0..RAYS).map(|ray| (ray as f64 + SKEW) * TAU / RAYS as f64);
    angles.map(|angle| [angle.cos(), angle.sin()]).collect()
});

pub fn ends_of(line: &Line) -> Ends {
    [line.from, line.to].map(|end| end.map(units))
}

/// Whether a line is a false wall to an eye.
fn is_opaque(line: &Line, eye: Point) -> bool {
    line.opaque.is_some_and(|sides| sides[usize::from(side(ends_of(line), eye) <= 0.0)])
}

/// The engine's lines of sight pass through false walls, and a player's do not.
pub fn drop_hidden(things: &mut Vec<NamedThing>, lines: &[Line], eye: Point) {
    let walls = Vec::from_iter(lines.iter().filter(|line| is_opaque(line, eye)).map(ends_of));
    things.retain(|it| !walls.iter().any(|&wall| crosses(wall, [eye, [it.x, it.y].map(f64::from)])));
}

/// A part of a ray under which the floor is in sight.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: f64,
    pub to: f64,
    pub sector: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sighting {
    Hidden,
    /// No opening shows where a player would pass.
    Face,
    /// One can see through it.
    Opening,
}

pub struct View {
    eye: Point,
    floors: Vec<Vec<Stretch>>,
    /// For each line of the map.
    pub lines: Vec<Sighting>,
}

impl View {
    pub fn cast(lines: &[Line], sectors: &[Sector], eye: Point, eye_height: f64) -> Self {
        let mut view =
            Self { eye, floors: vec![Vec::new(); RAYS], lines: vec![Sighting::Hidden; lines.len()] };
        let sides = |line: &Line| match side(ends_of(line), eye) > 0.0 {
            true => (line.front, line.back),
            false => (line.back, line.front),
        };
        let facing = (0..).zip(lines).filter(|(_, line)| sides(line).0.is_some());
        let first = |ray: usize| {
            let met = facing.clone().filter_map(|(_, line)| Some((meet(eye, ray, ends_of(line))?, line)));
            sides(met.min_by(|a, b| a.0.total_cmp(&b.0))?.1).0
        };
        let Some(home) = (0..RAYS).step_by(RAYS / 8).find_map(first) else { return view };

        // Walls first, so that little is kept of what lies behind them.
        let mut near =
            Vec::<(usize, _)>::from_iter(facing.filter(|(_, line)| gap(ends_of(line), eye) < FARTHEST));
        near.sort_by_key(|(_, line)| line.back.is_some());
        let (mut walls, mut crossings) = (vec![(FARTHEST, None); RAYS], vec![Vec::new(); RAYS]);
        for (number, line) in near {
            let ends = ends_of(line);
            for ray in rays_over(eye, ends) {
                match meet(eye, ray, ends).filter(|&reach| reach < walls[ray].0) {
                    Some(reach) if line.back.is_none() => walls[ray] = (reach, Some(number)),
                    Some(reach) => crossings[ray].push((reach, Some(number))),
                    None => {}
                }
            }
        }

        let heights = |sector: u16| {
            let Sector { floor, ceiling, .. } = sectors[usize::from(sector)];
            [floor, ceiling].map(|height| units(height) - eye_height)
        };
        for (ray, mut crossings) in crossings.into_iter().enumerate() {
            crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            // The slopes between which the view is still open.
            let (mut low, mut high, mut from, mut sector) = (f64::MIN, f64::MAX, 0.0_f64, home);
            for (reach, number) in crossings.into_iter().chain([walls[ray]]) {
                let (near, far) = number.map_or((None, None), |number| sides(&lines[number]));
                sector = near.unwrap_or(sector);
                let [floor, ceiling] = heights(sector);
                if floor < 0.0 && low < 0.0 {
                    let to = if high < 0.0 { reach.min(floor / high) } else { reach };
                    let stretch = Stretch { from: from.max(floor / low), to, sector };
                    view.floors[ray].extend(Some(stretch).filter(|it| it.from < it.to));
                }
                (low, high) = (low.max(floor / reach), high.min(ceiling / reach));
                let Some(number) = number.filter(|_| low < high) else { break };
                let shows_face =
                    low * reach < floor + f64::from(HEIGHT) && high * reach > floor + f64::from(STEP);
                let beyond = far.filter(|_| !is_opaque(&lines[number], eye)).map(|far| (far, heights(far)));
                let beyond = beyond
                    .map(|(far, [floor, ceiling])| (far, low.max(floor / reach), high.min(ceiling / reach)));
                match beyond.filter(|(_, low, high)| low < high) {
                    Some(open) => {
                        (view.lines[number], from, (sector, low, high)) = (Sighting::Opening, reach, open)
                    }
                    None if shows_face => {
                        view.lines[number] = view.lines[number].max(Sighting::Face);
                        break;
                    }
                    None => break,
                }
            }
        }
        view
    }

    /// Points of the floor in sight, at most `spacing` apart along each ray, and their sectors.
    pub fn each_floor(&self, spacing: f64, mut visit: impl FnMut(Point, u16)) {
        for (ray, (stretches, &heading)) in self.floors.iter().zip(HEADINGS.iter()).enumerate() {
            // Near the eye, a few of the rays cover the floor.
            let start = FARTHEST / f64::from(2 << ray.trailing_zeros().min(8));
            let start = if ray % 256 == 0 { 0.0 } else { start };
            for stretch in stretches {
                let mut reach = stretch.from.max(start) + 0.5;
                while reach < stretch.to {
                    visit(along(self.eye, heading, reach), stretch.sector);
                    reach += spacing;
                }
            }
        }
    }

    pub fn shows_floor_at(&self, point: Point) -> bool {
        let (ray, reach) = (ray_towards(self.eye, point).round() as i32, distance(self.eye, point));
        self.floors[ray.rem_euclid(RAYS as i32) as usize].iter().any(|it| (it.from..=it.to).contains(&reach))
    }
}

fn ray_towards(eye: Point, point: Point) -> f64 {
    (point[1] - eye[1]).atan2(point[0] - eye[0]) * RAYS as f64 / TAU - SKEW
}

fn rays_over(eye: Point, ends: Ends) -> impl Iterator<Item = usize> {
    let [a, b] = ends.map(|end| ray_towards(eye, end));
    let (least, most) = (a.min(b), a.max(b));
    let (first, last) =
        if most - least > RAYS as f64 / 2.0 { (most, least + RAYS as f64) } else { (least, most) };
    (first.floor() as i32..=last.ceil() as i32).map(|ray| ray.rem_euclid(RAYS as i32) as usize)
}

/// How far along a ray it meets a line. An eye on the line counts as just behind it.
fn meet(eye: Point, ray: usize, [from, to]: Ends) -> Option<f64> {
    let (heading, span, offset) = (HEADINGS[ray], minus(to, from), minus(from, eye));
    let slant = cross(heading, span);
    let (reach, share) = (cross(offset, span) / slant, cross(offset, heading) / slant);
    ((reach > 0.0 || reach == 0.0 && slant > 0.0) && (0.0..=1.0).contains(&share)).then_some(reach.max(1e-6))
}
