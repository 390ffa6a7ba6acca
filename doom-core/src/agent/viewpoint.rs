//! Where the player stands, and how other places lie from there.

use model::Pose;

use crate::ffi::*;

/// East and north, in map units.
pub type Point = [f64; 2];

pub fn units(fixed: &Int) -> f64 {
    f64::from(fixed.get()) / f64::from(FRACUNIT)
}

pub fn whole(fixed: &Int) -> i32 {
    units(fixed).round() as i32
}

pub fn place_of(thing: &mobj_t) -> Point {
    [units(&thing.x), units(&thing.y)]
}

pub fn ends_of(line: &line_t) -> [Point; 2] {
    [line.v1, line.v2].map(|end| [units(&end.x), units(&end.y)])
}

/// Positive if a point is on a line's front, which is its right.
pub fn side_of(line: &line_t, [x, y]: Point) -> f64 {
    let [[x1, y1], [x2, y2]] = ends_of(line);
    (x - x1) * (y2 - y1) - (y - y1) * (x2 - x1)
}

pub fn subsector_at(point: Point) -> &'static subsector_t {
    let [x, y] = point.map(fixed);
    R_PointInSubsector(x, y)
}

fn fixed(units: f64) -> i32 {
    (units * f64::from(FRACUNIT)) as i32
}

pub struct Viewpoint {
    pub body: &'static mobj_t,
    pub at: Point,
    /// Anticlockwise from east.
    degrees: f64,
}

impl Viewpoint {
    pub fn of(body: &'static mobj_t) -> Self {
        Self { body, at: place_of(body), degrees: f64::from(body.angle.get() as u32) * 360.0 / 2f64.powi(32) }
    }

    pub fn pose(&self) -> Pose {
        let [x, y, z] = [&self.body.x, &self.body.y, &self.body.z].map(whole);
        Pose { x, y, z, angle: self.degrees.round() as i32 % 360 }
    }

    pub fn distance(&self, [x, y]: Point) -> i32 {
        let (east, north) = (x - self.at[0], y - self.at[1]);
        (east * east + north * north).sqrt().round() as i32
    }

    /// From -179 to 180.
    pub fn bearing(&self, [x, y]: Point) -> i32 {
        let turn = (y - self.at[1]).atan2(x - self.at[0]).to_degrees() - self.degrees;
        180 - (180 - turn.round() as i32).rem_euclid(360)
    }

    /// One unit along a bearing.
    pub fn heading(&self, bearing: i32) -> Point {
        let (north, east) = (self.degrees + f64::from(bearing)).to_radians().sin_cos();
        [east, north]
    }

    /// Whether any of the space between a point's floor and ceiling is in a line of sight.
    pub fn sees_place(&self, point: Point) -> bool {
        let (marker, subsector) = (&mobj_t::zeroed(1)[0], subsector_at(point));
        let (floor, ceiling) = (subsector.sector.floorheight.get(), subsector.sector.ceilingheight.get());
        marker.x.set(fixed(point[0]));
        marker.y.set(fixed(point[1]));
        marker.z.set(floor);
        marker.height.set(ceiling.wrapping_sub(floor));
        marker.subsector.set(Some(subsector));
        P_CheckSight(self.body, marker)
    }
}
