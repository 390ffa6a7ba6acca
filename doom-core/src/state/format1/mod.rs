//! Format 1: the game data's identity, and then sections.
//!
//! Each of the other files describes some records, once, for both directions.

mod idle;
mod map_changes;
mod movers;
mod player;
mod references;
mod seat;
mod sizes;
mod thing;
mod thinkers;
pub(super) mod world;

use bits::{Reader, Writer};
use model::Error;
use xxhash_rust::xxh3::xxh3_64;

use super::{Records, Saved, Tap};
use crate::game::Game;
use crate::state::coder::{Coder, Damage, require};

pub const NUMBER: u8 = 1;
pub const IDENTITY_BYTES: usize = 8;
/// A tag, and a length in three bytes.
const SECTION_HEADER_BYTES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    World,
    Session,
    Seat(usize),
}

impl Section {
    const ALL: [Self; 2 + sizes::PLAYERS] =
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
}

/// This format's world section. A later format can put its own in its place.
#[derive(Clone, Copy)]
pub struct World;

impl Records for World {
    fn code<C: Coder>(self, coder: &mut C, game: &mut Game) -> Result<(), Error> {
        let data = game.data;
        data.decimals.skipped(&data.pace, || world::code(coder, game))
    }
}

impl<W: Records> Records for (Section, W) {
    fn code<C: Coder>(self, coder: &mut C, game: &mut Game) -> Result<(), Error> {
        match self.0 {
            Section::World => self.1.code(coder, game)?,
            Section::Session => world::session(coder, game)?,
            Section::Seat(number) => {
                game.enter(number);
                seat::code(coder, game)?;
            }
        }
        Ok(())
    }
}

/// Goes on after the envelope's `bytes`.
pub fn write(game: &mut Game, world: impl Records + Copy, mut bytes: Vec<u8>) -> Result<Saved, Error> {
    bytes.extend(&game.data.bundle.identity[..IDENTITY_BYTES]);
    let mut world_hash = 0;
    for section in Section::ALL {
        if !section.is_in(game) {
            continue;
        }
        bytes.extend([section.tag(), 0, 0, 0]);
        let start = bytes.len();
        let mut writer = Writer::after(bytes);
        (section, world).code(&mut writer, game)?;
        bytes = writer.finish();
        let length = (bytes.len() - start) as u32;
        bytes[start - 3..start].copy_from_slice(&length.to_le_bytes()[..3]);
        if section == Section::World {
            world_hash = xxh3_64(&bytes[start..]);
        }
    }
    Ok(Saved { bytes, world_hash })
}

/// Reads what lies inside the envelope, and returns the world's hash.
pub fn read(
    game: &mut Game,
    world: impl Records + Copy,
    mut body: &[u8],
    tap: &mut impl Tap,
) -> Result<u64, Error> {
    let identity = body.split_off(..IDENTITY_BYTES).ok_or(Damage("it is cut short"))?;
    if !game.data.bundle.identity.starts_with(identity) {
        return Err(Error::Foreign(format!(
            "the state was made with other game data or rules than this deployment's, {}",
            game.data.bundle.title
        )));
    }
    game.seats.vacate();
    let mut world_hash = 0;
    for section in Section::ALL {
        if !section.is_in(game) {
            continue;
        }
        let header =
            body.split_first_chunk::<SECTION_HEADER_BYTES>().filter(|(it, _)| it[0] == section.tag());
        let (header, rest) = header.ok_or(Damage("a section is missing"))?;
        let length = u32::from_le_bytes(*header) as usize >> 8;
        let bytes;
        (bytes, body) = rest.split_at_checked(length).ok_or(Damage("a section runs past the end"))?;
        let mut reader = Reader::new(bytes);
        tap.read((section, world), &mut reader, game)?;
        require(reader.is_at_end() && reader.peek() == 0, "a section's length does not match what it holds")?;
        if section == Section::World {
            world_hash = xxh3_64(bytes);
        }
    }
    require(body.is_empty(), "it goes on after its last section")?;
    Ok(world_hash)
}
