//! The tables in `c/` that list the engine's saved variables, statics included.

use std::cell::Cell;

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

/// Every byte of some tables' variables, listed so that all can be moved without a look at the tables.
pub struct Cells {
    words: Vec<&'static Cell<[u8; 4]>>,
    bytes: Vec<&'static Cell<u8>>,
}

/// What [`Cells`] held.
#[derive(Default)]
pub struct Values {
    words: Vec<[u8; 4]>,
    bytes: Vec<u8>,
}

impl Cells {
    pub fn of(tables: &[&'static Table]) -> Self {
        let (mut words, mut bytes) = (Vec::new(), Vec::new());
        for variable in tables.iter().flat_map(|table| table.variables()) {
            let size = usize::from(variable.size);
            let is_dense = usize::from(variable.stride) == size;
            let (runs, length) = if is_dense { (1, variable.len() * size) } else { (variable.len(), size) };
            for start in (0..runs).map(|run| variable.element(run)) {
                // SAFETY: as in `get`. Neither kind of cell has to be aligned.
                unsafe {
                    words.extend((0..length / 4).map(|word| &*start.add(4 * word).cast::<Cell<[u8; 4]>>()));
                    bytes.extend((length / 4 * 4..length).map(|byte| &*start.add(byte).cast::<Cell<u8>>()));
                }
            }
        }
        Self { words, bytes }
    }

    pub fn copy_to(&self, values: &mut Values) {
        values.clear();
        values.words.extend(self.words.iter().map(|word| word.get()));
        values.bytes.extend(self.bytes.iter().map(|byte| byte.get()));
    }

    pub fn set(&self, values: &Values) {
        self.words.iter().zip(&values.words).for_each(|(word, value)| word.set(*value));
        self.bytes.iter().zip(&values.bytes).for_each(|(byte, value)| byte.set(*value));
    }
}

impl Values {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.bytes.is_empty()
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.bytes.clear();
    }
}

impl ed_variable_t {
    pub fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    fn element(&self, index: usize) -> *mut u8 {
        assert!(index < self.len());
        self.address.wrapping_add(index * usize::from(self.stride))
    }

    #[inline(always)]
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

    #[inline(always)]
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

    /// A string's bytes, which are worth handling all at once.
    fn as_text(&self) -> Option<&[Cell<u8>]> {
        // SAFETY: as in `get`.
        (self.stride == 1).then(|| unsafe { std::slice::from_raw_parts(self.address.cast(), self.len()) })
    }

    #[inline(always)]
    pub fn is_initial(&self) -> bool {
        match self.as_text() {
            Some(text) => text.iter().fold(0, |any, byte| any | byte.get() ^ self.initial as u8) == 0,
            None => (0..self.len()).all(|index| self.get(index) == self.initial),
        }
    }

    #[inline(always)]
    pub fn reset(&self) {
        match self.as_text() {
            Some(text) => text.iter().for_each(|byte| byte.set(self.initial as u8)),
            None => (0..self.len()).for_each(|index| self.set(index, self.initial)),
        }
    }
}
