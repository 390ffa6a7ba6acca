//! What a walk in a straight line would meet, of all that has been seen.

use model::{Trigger, Way};

use crate::geometry::{Point, along, crosses, gap, heading, side, touches};
use crate::memory::{Body, HEIGHT, Harm, Line, Memory, RADIUS, STEP, Walker};

const FARTHEST: i32 = 1024;
/// The engine's sines are coarse, so a walk along a wall must not count as a walk into it.
const SLACK: f64 = 1.0 / 16.0;

pub struct Course {
    /// Where the floor has not been seen, it ends at `nothing`.
    pub way: Way,
    /// How far the floor rises at a ledge, or falls at a drop whose bottom has been seen.
    pub rise: Option<i32>,
    /// How far it is to the first floor that does not do what the one underfoot does, and what that one does.
    pub harm: Option<(i32, Option<Harm>)>,
}

impl Memory {
    pub fn course(&self, walker: &Walker, bearing: i32) -> Course {
        let heading = heading(walker.degrees + f64::from(bearing));
        let at = |reach: i32| along(walker.at, heading, reach.into());
        let track = [at(0), at(FARTHEST)];
        let is_near = |line: &&Line| {
            let ends = [(track, line.ends), (line.ends, track)];
            crosses(track, line.ends)
                || ends.iter().any(|(a, b)| b.iter().any(|&end| gap(*a, end) < 2.0 * RADIUS))
        };
        let lines = Vec::from_iter(self.lines.values().filter(is_near));
        let bodies =
            Vec::from_iter(self.bodies.iter().filter(|it| gap(track, it.at) < 2.0 * (RADIUS + it.radius)));
        let (mut z, mut harm) = (walker.z, None);
        let underfoot = self.harm_at(walker.at);
        for reach in 0..FARTHEST {
            let (here, next) = (at(reach), at(reach + 1));
            let end = |name: &str, blocks, rise, harm| Course {
                way: Way { bearing, name: name.into(), distance: reach, blocks },
                rise,
                harm,
            };
            let touched = lines.iter().filter(|line| touches(line.ends, next, RADIUS - SLACK));
            if let Some((name, rise)) = touched.clone().find_map(|line| self.hindrance(line, z)) {
                return end(name, true, rise, harm);
            } else if let Some(body) = bodies.iter().find(|body| body.is_touched_from(next)) {
                return end(&body.name, true, None, harm);
            }
            let rooms =
                touched.clone().filter_map(|line| line.rooms).flatten().map(|room| &self.rooms[&room]);
            let highest = rooms.chain(self.room_at(next)).filter_map(|room| room.floor).max();
            z = highest.unwrap_or(z);
            for line in touched.filter(|line| crosses(line.ends, [here, next])) {
                let Some([front, back]) = line.rooms else { continue };
                let is_to_back = side(line.ends, here) > 0.0;
                let beyond = self.rooms[if is_to_back { &back } else { &front }];
                let is_known =
                    beyond.harm.is_some() || beyond.floor.is_some() && self.has_seen(at(reach + 8));
                harm = harm.or((is_known && beyond.harm != underfoot).then_some((reach, beyond.harm)));
                if beyond.floor.is_none_or(|floor| z - floor > STEP) {
                    return end("drop", false, beyond.floor.map(|floor| floor - z), harm);
                }
            }
            if highest.is_none() {
                return end("nothing", false, None, harm);
            }
        }
        Course {
            way: Way { bearing, name: "nothing".into(), distance: FARTHEST, blocks: false },
            rise: None,
            harm,
        }
    }

    /// What to call a line if it stops a player at this height, and how far its floor is above them if that is why.
    fn hindrance(&self, line: &Line, z: i32) -> Option<(&'static str, Option<i32>)> {
        let rooms = line.rooms.filter(|_| !line.bars && self.opening(line) > 0);
        let (plain, rise) = match rooms.map(|both| both.map(|room| self.rooms[&room])) {
            None => ("wall", None),
            Some([front, back]) => {
                let floor = front.floor.max(back.floor).unwrap_or(z);
                if front.ceiling.min(back.ceiling) - floor.max(z) < HEIGHT {
                    ("low ceiling", None)
                } else {
                    ("ledge", Some(Some(floor - z).filter(|&rise| rise > STEP)?))
                }
            }
        };
        let meaning = line.fixture.map(|it| it.meaning).filter(|it| it.by != Trigger::Walk);
        Some((meaning.map_or(plain, |it| it.name(self.opening(line) >= HEIGHT)), rise))
    }
}

impl Body {
    fn is_touched_from(&self, point: Point) -> bool {
        (0..2).all(|axis| (point[axis] - self.at[axis]).abs() < self.radius + RADIUS - SLACK)
    }
}
