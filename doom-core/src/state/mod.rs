//! The state: everything that one tic leaves to the next, and nothing else. docs/state.md specifies it.
//!
//! This file is the envelope, which every format shares: a mark, the format's number, and a checksum. A new
//! format is a folder beside `format1` and an arm in [`read`].

mod anatomy;
mod coder;
mod format1;
mod format2;
mod format3;
#[cfg(feature = "mutation")]
mod mutation;
mod streams;

use model::Error;
use xxhash_rust::xxh3::xxh3_64;

pub use anatomy::dissect;
#[cfg(feature = "mutation")]
pub use mutation::{Crowd, reseal};

use self::coder::{Coder, Damage};
use self::streams::{Reader, Writer};
use crate::MAX_STATE_BYTES;
use crate::game::Game;

const MAGIC: &[u8; 2] = b"ED";
const CHECKSUM_BYTES: usize = 4;

/// A part of a state, which a format describes once for every kind of coder.
trait Records {
    fn code<C: Coder>(self, coder: &mut C, game: &mut Game) -> Result<(), Error>;
}

/// Stands between a format and its bits, to measure them or, in tests, to tamper with them.
trait Tap {
    fn read(&mut self, records: impl Records, reader: &mut Reader, game: &mut Game) -> Result<(), Error>;
}

struct Untapped;

impl Tap for Untapped {
    fn read(&mut self, records: impl Records, reader: &mut Reader, game: &mut Game) -> Result<(), Error> {
        records.code(reader, game)
    }
}

impl From<Damage> for Error {
    fn from(Damage(cause): Damage) -> Self {
        Self::Malformed(format!("the state is damaged: {cause}"))
    }
}

#[derive(Clone, Default)]
pub struct Saved {
    pub bytes: Vec<u8>,
    pub world_hash: u64,
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn too_large(size: usize) -> Error {
    Error::TooLarge(format!("the state takes {size} bytes, and the limit is {MAX_STATE_BYTES}"))
}

pub fn save(game: &mut Game) -> Result<Saved, Error> {
    let writer = &mut Writer::new();
    writer.bytes(MAGIC);
    let world_hash = if game.script.is_some() {
        format1::write(game, format3::NUMBER, format3::World, writer)?
    } else if game.has_usual_rules() {
        format1::write(game, format1::NUMBER, format1::World, writer)?
    } else {
        format1::write(game, format2::NUMBER, format2::World, writer)?
    };
    let sum = writer.written().map(|bytes| checksum(bytes));
    writer.bytes(&sum.unwrap_or_default());
    let size = writer.pad();
    Ok(Saved { bytes: writer.written().ok_or_else(|| too_large(size))?.to_vec(), world_hash })
}

/// The first of these states, with each one's seat as it has it. `None` unless they are sound, and alike in all but
/// their seats.
pub fn with_seats_from(copies: &[(usize, &[u8])]) -> Option<Vec<u8>> {
    let format = open(copies.first()?.1).ok()?.0;
    let bodies = copies
        .iter()
        .map(|&(seat, state)| open(state).ok().filter(|it| it.0 == format).map(|it| (seat, it.1)));
    let mut state = [&MAGIC[..], &[format]].concat();
    format1::join_seats(&bodies.collect::<Option<Vec<_>>>()?, &mut state)?;
    state.extend(checksum(&state));
    Some(state)
}

/// Replaces the game with the one in a state, and returns its world's hash. After an error the game is
/// in pieces, which the next restore or new game does not mind.
pub fn restore(game: &mut Game, state: &[u8]) -> Result<u64, Error> {
    read(game, state, &mut Untapped)
}

fn read(game: &mut Game, state: &[u8], tap: &mut impl Tap) -> Result<u64, Error> {
    match open(state)? {
        (0, _) => Err(Damage("there is no format 0").into()),
        (format1::NUMBER, body) => format1::read(game, format1::World, body, tap),
        (format2::NUMBER, body) => format1::read(game, format2::World, body, tap),
        (format3::NUMBER, body) => format1::read(game, format3::World, body, tap),
        (newer, _) => Err(Error::Foreign(format!(
            "the state has format {newer}, newer than this release's {}",
            format3::NUMBER
        ))),
    }
}

/// Checks the envelope, and returns the format's number and what lies inside.
fn open(state: &[u8]) -> Result<(u8, &[u8]), Error> {
    if state.len() > MAX_STATE_BYTES {
        return Err(too_large(state.len()));
    }
    if state.len() >= MAGIC.len() && !state.starts_with(MAGIC) {
        return Err(Damage("it does not begin as a state does").into());
    }
    let Some((sealed @ [_, _, format, body @ ..], sum)) = state.split_last_chunk() else {
        return Err(Damage("it is cut short").into());
    };
    // Every format has this checksum, so that damage is never mistaken for a newer format.
    if *sum != checksum(sealed) {
        return Err(Damage("its checksum is wrong, so it was cut short or altered").into());
    }
    Ok((*format, body))
}
