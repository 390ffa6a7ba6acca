//! Boxes, and which side of a line things lie on. Each test rounds in its own way, and play depends on which.

use crate::units::Fixed;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub left: Fixed,
    pub right: Fixed,
    pub bottom: Fixed,
    pub top: Fixed,
}

impl Bounds {
    #[inline]
    pub fn around(x: Fixed, y: Fixed, radius: Fixed) -> Self {
        Self { left: x - radius, right: x + radius, bottom: y - radius, top: y + radius }
    }

    #[inline]
    pub fn between([x1, y1]: [Fixed; 2], [x2, y2]: [Fixed; 2]) -> Self {
        Self { left: x1.min(x2), right: x1.max(x2), bottom: y1.min(y2), top: y1.max(y2) }
    }

    #[inline]
    pub fn grown(self, by: Fixed) -> Self {
        Self { left: self.left - by, right: self.right + by, bottom: self.bottom - by, top: self.top + by }
    }

    /// A shared edge is not enough.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.right > other.left
            && self.left < other.right
            && self.top > other.bottom
            && self.bottom < other.top
    }

    /// A shared edge is enough.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.right >= other.left
            && self.left <= other.right
            && self.top >= other.bottom
            && self.bottom <= other.top
    }
}

/// A point and a vector from it. Side 0 is its right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ray {
    pub x: Fixed,
    pub y: Fixed,
    pub dx: Fixed,
    pub dy: Fixed,
}

impl Ray {
    #[inline]
    pub fn between([x, y]: [Fixed; 2], [to_x, to_y]: [Fixed; 2]) -> Self {
        Self { x, y, dx: to_x - x, dy: to_y - y }
    }

    #[inline]
    pub fn at(&self, fraction: Fixed) -> [Fixed; 2] {
        [self.x + self.dx * fraction, self.y + self.dy * fraction]
    }

    /// The answer for a ray that runs along an axis.
    #[inline]
    fn side_of_axis(&self, x: Fixed, y: Fixed) -> Option<usize> {
        if self.dx.is_zero() {
            Some(usize::from(if x <= self.x { self.dy.0 > 0 } else { self.dy.0 < 0 }))
        } else if self.dy.is_zero() {
            Some(usize::from(if y <= self.y { self.dx.0 < 0 } else { self.dx.0 > 0 }))
        } else {
            None
        }
    }

    /// For a wall, whose vector is whole units.
    #[inline]
    pub fn side_of_wall(&self, x: Fixed, y: Fixed) -> usize {
        self.side_of_axis(x, y)
            .unwrap_or_else(|| usize::from((y - self.y) * (self.dx >> 16) >= (self.dy >> 16) * (x - self.x)))
    }

    /// For the path of a shot or a step.
    #[inline]
    pub fn side_of_path(&self, x: Fixed, y: Fixed) -> usize {
        self.side_of_axis(x, y).unwrap_or_else(|| {
            let (x, y) = (x - self.x, y - self.y);
            usize::from(match self.dy.0 ^ self.dx.0 ^ x.0 ^ y.0 < 0 {
                true => self.dy.0 ^ x.0 < 0,
                false => (y >> 8) * (self.dx >> 8) >= (self.dy >> 8) * (x >> 8),
            })
        })
    }

    /// For a line of sight: 2 means on the line. Before MBF21, a point is taken to be on a level line if its x,
    /// not its y, is the line's y.
    #[inline]
    pub fn side_in_sight(&self, x: Fixed, y: Fixed, is_mbf21: bool) -> usize {
        if let Some(side) = self.side_of_axis(x, y) {
            let is_on = if self.dx.is_zero() { x == self.x } else { self.y == if is_mbf21 { y } else { x } };
            return if is_on { 2 } else { side };
        }
        let left = (x - self.x).whole().wrapping_mul(self.dy.whole());
        let right = (y - self.y).whole().wrapping_mul(self.dx.whole());
        if right == left { 2 } else { usize::from(right > left) }
    }

    /// How far along this ray the other's line crosses it. It drops eight bits, and overflows where both are long.
    #[inline]
    pub fn rough_crossing(&self, other: &Self) -> Fixed {
        let divisor = (other.dy >> 8) * self.dx - (other.dx >> 8) * self.dy;
        let dividend = ((other.x - self.x) >> 8) * other.dy + ((self.y - other.y) >> 8) * other.dx;
        if divisor.is_zero() { Fixed::ZERO } else { dividend / divisor }
    }

    /// The same for a shot or a step, which MBF21 works out in 64 bits. It does not for a line of sight.
    #[inline]
    pub fn crossing(&self, other: &Self, is_mbf21: bool) -> Fixed {
        if !is_mbf21 {
            return self.rough_crossing(other);
        }
        let product = |a: Fixed, b: Fixed| i64::from(a.0) * i64::from(b.0);
        let divisor = product(other.dy, self.dx).wrapping_sub(product(other.dx, self.dy)) >> 16;
        let dividend = product(other.x - self.x, other.dy).wrapping_sub(product(other.y - self.y, other.dx));
        Fixed(dividend.checked_div(divisor).unwrap_or(0) as i32)
    }
}
