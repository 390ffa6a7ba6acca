//! The GENMIDI lump: register values for 128 instruments and 47 drums.

use crate::Error;

const HEADER: usize = 8;
const RECORD: usize = 36;
const PROGRAMS: usize = 128;
const DRUM_KEYS: core::ops::Range<usize> = 35..82;

#[derive(Clone, Copy)]
pub struct Bank<'a>(&'a [[u8; RECORD]]);

#[derive(Clone, Copy)]
pub struct Instrument<'a>(&'a [u8; RECORD]);

/// One of an instrument's two layers: all that one channel of the chip needs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Patch {
    pub modulator: Operator,
    pub carrier: Operator,
    /// Feedback, and in bit 0 whether the operators are added instead of chained.
    pub connection: u8,
    pub transpose: i16,
    /// In 32nds of a semitone.
    pub detune: i8,
    pub fixed_note: Option<u8>,
}

/// The fields are the values of the chip's registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Operator {
    pub character: u8,
    pub attack_decay: u8,
    pub sustain_release: u8,
    pub waveform: u8,
    pub key_scale: u8,
    pub attenuation: u8,
}

impl<'a> Bank<'a> {
    pub fn parse(lump: &'a [u8]) -> Result<Self, Error> {
        let records = lump.get(HEADER..HEADER + RECORD * (PROGRAMS + DRUM_KEYS.len()));
        Ok(Self(records.ok_or(Error::Instruments)?.as_chunks().0))
    }

    pub fn program(self, program: u8) -> Instrument<'a> {
        Instrument(&self.0[usize::from(program) % PROGRAMS])
    }

    pub fn drum(self, key: u8) -> Option<Instrument<'a>> {
        let index = usize::from(key).checked_sub(DRUM_KEYS.start)?;
        self.0.get(PROGRAMS + index).map(Instrument)
    }
}

impl Instrument<'_> {
    pub fn layers(self) -> usize {
        if self.0[0] & 4 == 0 { 1 } else { 2 }
    }

    pub fn patch(self, layer: usize) -> Patch {
        let [flags, _, fine_tuning, fixed_note, ..] = *self.0;
        let bytes = &self.0[4 + 16 * layer..][..16];
        Patch {
            modulator: Operator::parse(bytes),
            connection: bytes[6] & 15,
            carrier: Operator::parse(&bytes[7..]),
            transpose: i16::from_le_bytes([bytes[14], bytes[15]]),
            detune: if layer == 0 { 0 } else { (fine_tuning / 2).cast_signed() - 64 },
            fixed_note: (flags & 1 != 0).then_some(fixed_note),
        }
    }
}

impl Operator {
    fn parse(bytes: &[u8]) -> Self {
        Self {
            character: bytes[0],
            attack_decay: bytes[1],
            sustain_release: bytes[2],
            waveform: bytes[3],
            key_scale: bytes[4] & 0xc0,
            attenuation: bytes[5] & 0x3f,
        }
    }
}
