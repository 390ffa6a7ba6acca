//! Lengths and angles. Every operation wraps, as the engines' 32-bit arithmetic does.

use std::cell::Cell;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Shl, Shr, Sub, SubAssign};
use std::sync::OnceLock;

/// A number with 16 bits after the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Fixed(pub i32);

/// A whole turn is 2³². 0 is east, and it grows anticlockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Angle(pub u32);

macro_rules! wrapping_sums {
    ($($name:ident)*) => {$(
        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self(self.0.wrapping_add(other.0))
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(self.0.wrapping_sub(other.0))
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self(self.0.wrapping_neg())
            }
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    )*};
}

wrapping_sums!(Fixed Angle);

impl Fixed {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1 << 16);
    pub const MIN: Self = Self(i32::MIN);
    pub const MAX: Self = Self(i32::MAX);

    /// So many map units.
    #[inline]
    pub const fn units(units: i32) -> Self {
        Self(units << 16)
    }

    /// In map units, rounded down.
    #[inline]
    pub const fn whole(self) -> i32 {
        self.0 >> 16
    }

    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.wrapping_abs())
    }

    #[inline]
    pub const fn is_zero(self) -> bool {
        self.0 == 0
    }
}

impl Mul for Fixed {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(((i64::from(self.0) * i64::from(other.0)) >> 16) as i32)
    }
}

/// A quotient of about 2¹⁴ or more saturates.
impl Div for Fixed {
    type Output = Self;
    #[inline]
    fn div(self, other: Self) -> Self {
        if self.abs().0 >> 14 >= other.abs().0 || other.is_zero() {
            return if self.0 ^ other.0 < 0 { Self::MIN } else { Self::MAX };
        }
        Self(((i64::from(self.0) << 16) / i64::from(other.0)) as i32)
    }
}

impl Mul<i32> for Fixed {
    type Output = Self;
    #[inline]
    fn mul(self, times: i32) -> Self {
        Self(self.0.wrapping_mul(times))
    }
}

/// Rounds towards zero. See [`quotient`].
impl Div<i32> for Fixed {
    type Output = Self;
    #[inline]
    fn div(self, parts: i32) -> Self {
        Self(quotient(self.0, parts))
    }
}

impl Shr<u32> for Fixed {
    type Output = Self;
    #[inline]
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }
}

impl Shl<u32> for Fixed {
    type Output = Self;
    #[inline]
    fn shl(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }
}

/// A division by zero, which a patch can ask for and which stops other engines, gives zero.
#[inline]
pub fn quotient(dividend: i32, divisor: i32) -> i32 {
    if divisor == 0 { 0 } else { dividend.wrapping_div(divisor) }
}

/// The engines' estimate of a vector's length.
#[inline]
pub fn approx_distance(dx: Fixed, dy: Fixed) -> Fixed {
    let (dx, dy) = (dx.abs(), dy.abs());
    dx + dy - (dx.min(dy) >> 1)
}

/// id's tables, whose rounding errors are part of the rules.
pub struct Trigonometry {
    /// A turn and a quarter, in 8,192 steps to the turn.
    pub sines: &'static [i32; 10240],
    /// From straight down to straight up.
    pub tangents: &'static [i32; 4096],
    /// Of slopes from 0 to 1.
    pub arctangents: &'static [u32; 2049],
}

static TRIGONOMETRY: OnceLock<Trigonometry> = OnceLock::new();

impl Trigonometry {
    /// Comes before any use of an angle.
    pub fn install(self) {
        TRIGONOMETRY.get_or_init(|| self);
    }

    #[inline]
    fn get() -> &'static Self {
        TRIGONOMETRY.get().expect("the tables are installed with the world")
    }
}

impl Angle {
    pub const ZERO: Self = Self(0);
    pub const DEG_45: Self = Self(1 << 29);
    pub const DEG_90: Self = Self(1 << 30);
    pub const DEG_180: Self = Self(1 << 31);
    pub const DEG_270: Self = Self(3 << 30);

    /// The direction of a vector.
    pub fn of(dx: Fixed, dy: Fixed) -> Self {
        if dx.is_zero() && dy.is_zero() {
            return Self::ZERO;
        }
        let (across, along) = (dx.abs().0, dy.abs().0);
        let is_shallow = across > along;
        let (rise, run) =
            if is_shallow { (along as u32, across as u32) } else { (across as u32, along as u32) };
        let arc = Self::arctangent(if run < 512 { 2048 } else { (rise << 3) / (run >> 8) });
        let back_from = |start: Self| start - Self(1) - arc;
        match (dx.0 < 0, dy.0 < 0, is_shallow) {
            (false, false, true) => arc,
            (false, false, false) => back_from(Self::DEG_90),
            (true, false, false) => Self::DEG_90 + arc,
            (true, false, true) => back_from(Self::DEG_180),
            (true, true, true) => Self::DEG_180 + arc,
            (true, true, false) => back_from(Self::DEG_270),
            (false, true, false) => Self::DEG_270 + arc,
            (false, true, true) => -arc,
        }
    }

    /// Of a slope in 2,048ths, up to 1.
    #[inline]
    pub fn arctangent(slope: u32) -> Self {
        Self(Trigonometry::get().arctangents[slope.min(2048) as usize])
    }

    /// As a map's thing is turned: in eighths of a turn.
    pub fn of_map_degrees(degrees: i16) -> Self {
        Self(Self::DEG_45.0.wrapping_mul(i32::from(degrees / 45) as u32))
    }

    /// One of the tables' 8,192 steps.
    #[inline]
    pub fn of_step(step: i32) -> Self {
        Self((step as u32) << 19)
    }

    #[inline]
    pub fn sin(self) -> Fixed {
        Fixed(Trigonometry::get().sines[(self.0 >> 19) as usize])
    }

    #[inline]
    pub fn cos(self) -> Fixed {
        Fixed(Trigonometry::get().sines[(self.0 >> 19) as usize + 2048])
    }

    /// The slope at this angle above straight down.
    pub fn slope_from_nadir(self) -> Fixed {
        Fixed(Trigonometry::get().tangents[(self.0 >> 19).min(4095) as usize])
    }

    /// A vector of this direction.
    #[inline]
    pub fn times(self, length: Fixed) -> [Fixed; 2] {
        [length * self.cos(), length * self.sin()]
    }
}

/// Changes a cell's number in place, wrapping.
pub trait Adjust<T> {
    fn add(&self, amount: T);
    fn sub(&self, amount: T);
}

macro_rules! adjust {
    ($($name:ident by $add:ident and $sub:ident;)*) => {$(
        impl Adjust<$name> for Cell<$name> {
            #[inline]
            fn add(&self, amount: $name) {
                self.set($name::$add(self.get(), amount));
            }

            #[inline]
            fn sub(&self, amount: $name) {
                self.set($name::$sub(self.get(), amount));
            }
        }
    )*};
}

adjust! {
    Fixed by add and sub;
    Angle by add and sub;
    i32 by wrapping_add and wrapping_sub;
}

/// Makes `==` on handles ask whether they are the same one.
macro_rules! identity {
    ($($name:ty),*) => {$(
        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $name {}
    )*};
}

pub(crate) use identity;

/// A handle that can be changed, or be none.
pub type Link<T> = Cell<Option<&'static T>>;
