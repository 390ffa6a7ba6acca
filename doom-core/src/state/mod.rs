//! The state: everything that one tic leaves to the next, and nothing else. docs/state.md specifies it.
//!
//! This file is the envelope. Each of the others describes some records, once, for both directions.

mod anatomy;
mod bits;
mod coder;
mod map_changes;
mod movers;
#[cfg(feature = "mutation")]
mod mutation;
mod player;
mod references;
mod seat;
mod thing;
mod thinkers;
mod world;

use model::{Error, SEATS};
use xxhash_rust::xxh3::xxh3_64;

pub use anatomy::dissect;
#[cfg(feature = "mutation")]
pub use mutation::{Crowd, crowded, exited, mutant, reseal};
pub use thing::IdleFrames;

use self::bits::{Reader, Writer};
use self::coder::{Coder, Damage};
use crate::MAX_STATE_BYTES;
use crate::game::Game;

const MAGIC: &[u8; 2] = b"ED";
const FORMAT: u8 = 1;
const IDENTITY_BYTES: usize = 8;
const HEADER_BYTES: usize = MAGIC.len() + 1 + IDENTITY_BYTES;
const CHECKSUM_BYTES: usize = 4;
/// A tag, and a length in three bytes.
const SECTION_HEADER_BYTES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    World,
    Session,
    Seat(usize),
}

impl Section {
    const ALL: [Self; 2 + SEATS] =
        [Self::World, Self::Session, Self::Seat(0), Self::Seat(1), Self::Seat(2), Self::Seat(3)];

    fn tag(self) -> u8 {
        match self {
            Self::World => 1,
            Self::Session => 2,
            Self::Seat(seat) => 16 + seat as u8,
        }
    }

    /// Which seats there are is known once the world has been read.
    fn is_in(self, game: &Game) -> bool {
        !matches!(self, Self::Seat(seat) if !game.is_taken(seat))
    }

    fn code<C: Coder>(self, coder: &mut C, game: &mut Game) -> Result<(), Error> {
        match self {
            Self::World => return world::code(coder, game),
            Self::Session => world::session(coder, game)?,
            Self::Seat(number) => {
                game.enter(number);
                seat::code(coder, game)?;
            }
        }
        Ok(())
    }
}

impl From<Damage> for Error {
    fn from(Damage(cause): Damage) -> Self {
        Self::Malformed(format!("the state is damaged: {cause}"))
    }
}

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
    let mut bytes = Vec::with_capacity(4096);
    bytes.extend(MAGIC);
    bytes.push(FORMAT);
    bytes.extend(&game.data.bundle.identity[..IDENTITY_BYTES]);
    let mut world_hash = 0;
    for section in Section::ALL {
        if !section.is_in(game) {
            continue;
        }
        bytes.extend([section.tag(), 0, 0, 0]);
        let start = bytes.len();
        let mut writer = Writer::after(bytes);
        section.code(&mut writer, game)?;
        bytes = writer.finish();
        let length = (bytes.len() - start) as u32;
        bytes[start - 3..start].copy_from_slice(&length.to_le_bytes()[..3]);
        if section == Section::World {
            world_hash = xxh3_64(&bytes[start..]);
        }
    }
    bytes.extend(checksum(&bytes));
    if bytes.len() > MAX_STATE_BYTES { Err(too_large(bytes.len())) } else { Ok(Saved { bytes, world_hash }) }
}

/// Replaces the game with the one in a state, and returns its world's hash. After an error the game is
/// in pieces, which the next restore or new game does not mind.
pub fn restore(game: &mut Game, state: &[u8]) -> Result<u64, Error> {
    read(game, state, |section, reader, game| section.code(reader, game))
}

/// Checks all that can be checked without decoding, and returns the state less its checksum.
fn open<'a>(game: &Game, state: &'a [u8]) -> Result<&'a [u8], Error> {
    if state.len() > MAX_STATE_BYTES {
        return Err(too_large(state.len()));
    }
    if state.len() >= MAGIC.len() && !state.starts_with(MAGIC) {
        return Err(Damage("it does not begin as a state does").into());
    }
    let parts = state.split_last_chunk().filter(|(body, _)| body.len() >= HEADER_BYTES);
    let (body, sum) = parts.ok_or(Damage("it is cut short"))?;
    // Every format has this checksum, so that damage is never mistaken for a newer format.
    if *sum != checksum(body) {
        return Err(Damage("its checksum is wrong, so it was cut short or altered").into());
    }
    match body[MAGIC.len()] {
        0 => Err(Damage("there is no format 0").into()),
        FORMAT if body[..HEADER_BYTES].ends_with(&game.data.bundle.identity[..IDENTITY_BYTES]) => Ok(body),
        FORMAT => Err(Error::Foreign(format!(
            "the state was made with other game data or rules than this deployment's, {}",
            game.data.bundle.title
        ))),
        newer => {
            Err(Error::Foreign(format!("the state has format {newer}, newer than this release's {FORMAT}")))
        }
    }
}

/// Has `code` read each section in turn.
fn read(
    game: &mut Game,
    state: &[u8],
    mut code: impl FnMut(Section, &mut Reader, &mut Game) -> Result<(), Error>,
) -> Result<u64, Error> {
    let body = open(game, state)?;
    game.seats.vacate();
    let mut at = HEADER_BYTES;
    let mut world_hash = 0;
    for section in Section::ALL {
        if !section.is_in(game) {
            continue;
        }
        let header =
            body[at..].first_chunk::<SECTION_HEADER_BYTES>().filter(|header| header[0] == section.tag());
        let length = u32::from_le_bytes(*header.ok_or(Damage("a section is missing"))?) >> 8;
        let start = at + SECTION_HEADER_BYTES;
        at = start + length as usize;
        let through_section = body.get(..at).ok_or(Damage("a section runs past the end"))?;
        let mut reader = Reader::new(through_section, start);
        code(section, &mut reader, game)?;
        coder::require(reader.is_spent(), "a section's length does not match what it holds")?;
        if section == Section::World {
            world_hash = xxh3_64(&body[start..at]);
        }
    }
    coder::require(at == body.len(), "it goes on after its last section")?;
    Ok(world_hash)
}
