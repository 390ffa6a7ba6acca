//! Where a state's bits go.

use model::{Anatomy, Error, Part};

use super::coder::Coder;
use super::{Reader, Records, Tap, open, read};
use crate::game::Game;

/// Reads, and puts each bit down to the part last named.
struct Measuring<'a> {
    reader: &'a mut Reader,
    parts: &'a mut Vec<Part>,
    current: usize,
}

impl Measuring<'_> {
    fn measure(&mut self, read: impl FnOnce(&mut Reader) -> u32) -> u32 {
        let before = self.reader.position();
        let value = read(self.reader);
        self.parts[self.current].bits += (self.reader.position() - before) as u32;
        value
    }
}

impl Coder for Measuring<'_> {
    const READS: bool = true;

    fn bits(&mut self, value: u32, width: u32) -> u32 {
        self.measure(|reader| reader.bits(value, width))
    }

    fn unary(&mut self, zeros: u32, most: u32) -> u32 {
        self.measure(|reader| reader.unary(zeros, most))
    }

    fn number(&mut self, value: u32, low: u32) -> u32 {
        self.measure(|reader| reader.number(value, low))
    }

    fn part(&mut self, name: &'static str) {
        self.current = self.parts.iter().position(|part| part.name == name).unwrap_or_else(|| {
            self.parts.push(Part { name: name.to_owned(), count: 0, bits: 0 });
            self.parts.len() - 1
        });
        self.parts[self.current].count += 1;
    }
}

impl Tap for Vec<Part> {
    fn read(&mut self, records: impl Records, reader: &mut Reader, game: &mut Game) -> Result<(), Error> {
        records.code(&mut Measuring { reader, parts: self, current: 0 }, game)
    }
}

pub fn dissect(game: &mut Game, state: &[u8]) -> Result<Anatomy, Error> {
    let mut parts = vec![Part { name: "envelope".into(), count: 1, bits: 0 }];
    read(game, state, &mut parts)?;
    parts[0].bits = 8 * state.len() as u32 - parts[1..].iter().map(|part| part.bits).sum::<u32>();
    Ok(Anatomy { format: open(state)?.0, parts })
}
