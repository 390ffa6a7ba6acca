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

use model::Error;
use xxhash_rust::xxh3::xxh3_64;

use super::{Reader, Records, Tap, Writer};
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

/// Writes a format's number and what lies inside the envelope, and returns the world's hash.
pub fn write(
    game: &mut Game,
    format: u8,
    world: impl Records + Copy,
    writer: &mut Writer,
) -> Result<u64, Error> {
    writer.bytes(&[format]);
    writer.bytes(&game.data.bundle.identity[..IDENTITY_BYTES]);
    let mut world_hash = 0;
    for section in Section::ALL {
        if !section.is_in(game) {
            continue;
        }
        writer.bits(section.tag().into(), 8 * SECTION_HEADER_BYTES as u32);
        let start = writer.pad();
        (section, world).code(writer, game)?;
        let Some((head, bytes)) = writer.written().map(|all| all.split_at_mut(start)) else { continue };
        head[start - 3..].copy_from_slice(&(bytes.len() as u32).to_le_bytes()[..3]);
        if section == Section::World {
            world_hash = xxh3_64(bytes);
        }
    }
    Ok(world_hash)
}

/// Takes a section, and gives its tag and all of its bytes.
fn next_section<'a>(body: &mut &'a [u8]) -> Result<(u8, &'a [u8]), Damage> {
    let header = body.first_chunk::<SECTION_HEADER_BYTES>().ok_or(Damage("a section is missing"))?;
    let length = SECTION_HEADER_BYTES + (u32::from_le_bytes(*header) as usize >> 8);
    Ok((header[0], body.split_off(..length).ok_or(Damage("a section runs past the end"))?))
}

/// Appends what lies inside the first of some envelopes, with each one's seat in place of its own. `None` if they differ
/// in more than their seats.
pub fn join_seats(bodies: &[(usize, &[u8])], out: &mut Vec<u8>) -> Option<()> {
    let (identity, mut first) = bodies.first()?.1.split_at_checked(IDENTITY_BYTES)?;
    let others = bodies[1..]
        .iter()
        .map(|&(seat, body)| Some((Section::Seat(seat).tag(), body.strip_prefix(identity)?)));
    let mut others: Vec<_> = others.collect::<Option<_>>()?;
    out.extend(identity);
    while !first.is_empty() {
        let (tag, mut section) = next_section(&mut first).ok()?;
        for (own_tag, rest) in &mut others {
            let is_alike = |(other, bytes): &(u8, &[u8])| {
                *other == tag && (tag >= Section::Seat(0).tag() || *bytes == section)
            };
            let (_, bytes) = next_section(rest).ok().filter(is_alike)?;
            section = if *own_tag == tag { bytes } else { section };
        }
        out.extend(section);
    }
    others.iter().all(|(_, rest)| rest.is_empty()).then_some(())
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
        let (tag, whole) = next_section(&mut body)?;
        require(tag == section.tag(), "a section is missing")?;
        let bytes = &whole[SECTION_HEADER_BYTES..];
        let mut reader = Reader::new(bytes);
        tap.read((section, world), &mut reader, game)?;
        require(reader.is_at_end(), "a section's length does not match what it holds")?;
        if section == Section::World {
            world_hash = xxh3_64(bytes);
        }
    }
    require(body.is_empty(), "it goes on after its last section")?;
    Ok(world_hash)
}
