//! Points and lines, in map units.

/// East and north.
pub type Point = [f64; 2];
/// A line's start and end. Its front is on its right.
pub type Ends = [Point; 2];

pub fn units(fixed: i32) -> f64 {
    f64::from(fixed) / 65536.0
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// `from`, moved by so many times `step`.
pub fn along(from: Point, step: Point, times: f64) -> Point {
    [from[0] + step[0] * times, from[1] + step[1] * times]
}

pub fn norm([x, y]: Point) -> f64 {
    (x * x + y * y).sqrt()
}

pub fn distance(a: Point, b: Point) -> f64 {
    norm(minus(a, b))
}

/// The point so far from `from`, on the way to `to` or past it.
pub fn towards(from: Point, to: Point, length: f64) -> Point {
    along(from, minus(to, from), length / distance(from, to).max(1e-6))
}

/// Degrees anticlockwise from east.
pub fn direction(from: Point, to: Point) -> f64 {
    (to[1] - from[1]).atan2(to[0] - from[0]).to_degrees()
}

/// One unit in a direction.
pub fn heading(degrees: f64) -> Point {
    let (north, east) = degrees.to_radians().sin_cos();
    [east, north]
}

pub fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

/// Positive if a point is on a line's front.
pub fn side([from, to]: Ends, point: Point) -> f64 {
    cross(minus(point, from), minus(to, from))
}

/// The line's nearest point, among those that are `inset` from its ends.
pub fn nearest([from, to]: Ends, point: Point, inset: f64) -> Point {
    let (span, offset, length) = (minus(to, from), minus(point, from), distance(from, to).max(1e-6));
    let (reach, inset) = ((span[0] * offset[0] + span[1] * offset[1]) / length, inset.min(length / 2.0));
    along(from, span, reach.max(inset).min(length - inset) / length)
}

pub fn gap(line: Ends, point: Point) -> f64 {
    distance(nearest(line, point, 0.0), point)
}

pub fn crosses(a: Ends, b: Ends) -> bool {
    let straddles = |line, [from, to]: Ends| (side(line, from) > 0.0) != (side(line, to) > 0.0);
    straddles(a, b) && straddles(b, a)
}

/// Whether a body touches a line. In DOOM every body is a square, with its sides along the map's axes.
pub fn touches(line @ [from, to]: Ends, centre: Point, radius: f64) -> bool {
    let overlaps = |axis: usize| {
        from[axis].min(to[axis]) < centre[axis] + radius && from[axis].max(to[axis]) > centre[axis] - radius
    };
    overlaps(0)
        && overlaps(1)
        && side(line, centre).abs() < radius * ((to[0] - from[0]).abs() + (to[1] - from[1]).abs())
}
