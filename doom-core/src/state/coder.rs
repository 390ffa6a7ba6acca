//! The codes that a state is made of.
//!
//! Each record is described once, as a function over a [`Coder`]. Every method takes the value as it
//! stands and returns it as it is in the state: a writer writes the argument and returns it, a reader
//! ignores the argument and returns what it read.

use crate::ffi::{Int, Short, Table};

/// What is wrong with a state, as the end of "the state is damaged: …".
pub struct Damage(pub &'static str);

pub type Result<T = ()> = std::result::Result<T, Damage>;

pub fn require(condition: bool, otherwise: &'static str) -> Result {
    if condition { Ok(()) } else { Err(Damage(otherwise)) }
}

/// How many bits tell `count` values apart.
#[inline]
pub fn width(count: usize) -> u32 {
    usize::BITS - count.saturating_sub(1).leading_zeros()
}

pub trait Coder {
    const READS: bool;

    /// Up to 32.
    fn bits(&mut self, value: u32, width: u32) -> u32;

    /// So many zeros, and then a one unless they are the `most`, which is under 32.
    fn unary(&mut self, zeros: u32, most: u32) -> u32;

    /// Any number, in fewer bits the smaller it is: how many bits it has beyond its lowest `low`, in
    /// Elias's gamma code, and then all but its top bit.
    fn number(&mut self, value: u32, low: u32) -> u32;

    /// Names what follows, for `inspect`.
    fn part(&mut self, _name: &'static str) {}

    /// The same as `bits`, and quicker to write for up to eight.
    #[inline(always)]
    fn few_bits(&mut self, value: u32, width: u32) -> u32 {
        self.bits(value, width)
    }

    #[inline(always)]
    fn flag(&mut self, value: bool) -> bool {
        self.few_bits(value.into(), 1) != 0
    }

    /// 0, -1, 1, -2 and so on, as numbers.
    #[inline(always)]
    fn signed(&mut self, value: i32, low: u32) -> i32 {
        let folded = self.number((value << 1 ^ value >> 31) as u32, low);
        (folded >> 1) as i32 ^ -((folded & 1) as i32)
    }

    /// One of `count` values, in a fixed number of bits.
    #[inline(always)]
    fn index(&mut self, value: usize, count: usize, otherwise: &'static str) -> Result<usize> {
        let index = self.bits(value as u32, width(count)) as usize;
        require(index < count, otherwise).map(|()| index)
    }

    /// A number up to `most`.
    #[inline(always)]
    fn count(&mut self, value: usize, most: usize, otherwise: &'static str) -> Result<usize> {
        let count = self.number(value as u32, 1) as usize;
        require(count <= most, otherwise).map(|()| count)
    }

    /// One bit if the value is the `usual` one, else the difference too.
    #[inline(always)]
    fn near(&mut self, value: i32, usual: i32, low: u32) -> i32 {
        if self.flag(value == usual) {
            usual
        } else {
            usual.wrapping_add(self.signed(value.wrapping_sub(usual), low))
        }
    }

    // The rest work on the engine's fields in place.

    #[inline(always)]
    fn store(&self, field: &Int, value: i32) {
        if Self::READS {
            field.set(value);
        }
    }

    #[inline(always)]
    fn int(&mut self, field: &Int, usual: i32, low: u32) {
        let value = self.near(field.get(), usual, low);
        self.store(field, value);
    }

    #[inline(always)]
    fn short(&mut self, field: &Short, usual: i16) {
        field.set(self.near(field.get().into(), usual.into(), 3) as i16);
    }

    #[inline(always)]
    fn boolean(&mut self, field: &Int) {
        let value = self.flag(field.get() != 0);
        self.store(field, value.into());
    }

    #[inline(always)]
    fn choice(&mut self, field: &Int, count: usize, otherwise: &'static str) -> Result {
        let value = self.index(field.get() as usize, count, otherwise)?;
        self.store(field, value as i32);
        Ok(())
    }

    /// A height or a speed, which often differs from the usual by whole map units.
    #[inline(always)]
    fn fixed(&mut self, field: &Int, usual: i32) {
        let change = field.get().wrapping_sub(usual);
        let change = if self.flag(change == 0) {
            0
        } else if self.flag(change & 0xffff == 0) {
            self.signed(change >> 16, 5) << 16
        } else {
            self.signed(change, 19)
        };
        self.store(field, usual.wrapping_add(change));
    }

    /// A table of variables. One bit each for the table, for an array and for a value that is as at first.
    fn table(&mut self, table: &'static Table) -> Result {
        if Self::READS {
            table.reset();
        }
        self.reset_table(table)
    }

    /// The same, for a table that a reader finds reset.
    fn reset_table(&mut self, table: &'static Table) -> Result {
        if self.flag(!Self::READS && table.variables().all(|variable| variable.is_initial())) {
            return Ok(());
        }
        for variable in table.variables() {
            if variable.len() > 1 && self.flag(!Self::READS && variable.is_initial()) {
                continue;
            }
            for index in 0..variable.len() {
                let value = if (variable.min, variable.max) == (0, 1) {
                    self.flag(!Self::READS && variable.get(index) != 0).into()
                } else {
                    self.near(variable.get(index), variable.initial, 4)
                };
                require(
                    (variable.min..=variable.max).contains(&value),
                    "a screen's variable is out of range",
                )?;
                variable.set(index, value);
            }
        }
        Ok(())
    }

    /// Ascending places below `end`, each followed by what `each` codes. A reader is given none.
    fn sparse(&mut self, places: &[u32], end: u32, mut each: impl FnMut(&mut Self, u32) -> Result) -> Result {
        let count = self.count(places.len(), end as usize, "more changes than the map has room for")?;
        let mut next = 0u32;
        for at in 0..count {
            let gap = self.number(places.get(at).map_or(0, |place| place - next), 3);
            let place = next.saturating_add(gap);
            require(place < end, "a change lies outside the map")?;
            each(self, place)?;
            next = place + 1;
        }
        Ok(())
    }
}
