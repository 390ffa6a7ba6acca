//! The tables in `c/` that list the engine's saved variables, statics included.

use super::ed_variable_t;

/// The first row of a table that ends with `ED_END`.
#[repr(transparent)]
pub struct Table([ed_variable_t; 0]);

impl Table {
    pub fn variables(&'static self) -> impl Iterator<Item = &'static ed_variable_t> {
        // SAFETY: no row is read beyond the nameless one that ends the table.
        (0..).map(|row| unsafe { &*self.0.as_ptr().add(row) }).take_while(|variable| variable.name.is_some())
    }

    pub fn reset(&'static self) {
        self.variables().for_each(ed_variable_t::reset);
    }
}

impl ed_variable_t {
    pub fn len(&self) -> usize {
        self.count.into()
    }

    fn element(&self, index: usize) -> *mut u8 {
        assert!(index < self.len());
        self.address.wrapping_add(index * usize::from(self.stride))
    }

    pub fn get(&self, index: usize) -> i32 {
        let element = self.element(index);
        // SAFETY: the table's macros take the address, size, count and stride from the variable itself.
        unsafe {
            match self.size {
                1 => element.read().into(),
                2 => element.cast::<i16>().read().into(),
                _ => element.cast::<i32>().read(),
            }
        }
    }

    pub fn set(&self, index: usize, value: i32) {
        let element = self.element(index);
        // SAFETY: as in `get`.
        unsafe {
            match self.size {
                1 => element.write(value as u8),
                2 => element.cast::<i16>().write(value as i16),
                _ => element.cast::<i32>().write(value),
            }
        }
    }

    pub fn is_initial(&self) -> bool {
        (0..self.len()).all(|index| self.get(index) == self.initial)
    }

    pub fn reset(&self) {
        (0..self.len()).for_each(|index| self.set(index, self.initial));
    }
}
