//! Makes hostile states, for tests.
//!
//! Flipping bits mostly tests the decoder, since all that follows loses its meaning. To reach the engine,
//! a state is read with some of its values swapped for others, has its links tangled, and is saved again.

use fastrand::Rng;
use model::Error;

use super::coder::{Coder, Result};
use super::{CHECKSUM_BYTES, MAGIC, Reader, Records, Tap, checksum, format1, read, restore, save};
use crate::Engine;
use crate::ffi::*;
use crate::game::{Game, either};
use crate::names::thing_name;
use crate::seam::{self, as_c_frame};

/// Not among the constants that the build reads from the C, as nothing else uses it.
const MF_NOCLIP: i32 = 0x1000;

/// The envelope's mark and number, and the game data's identity.
const HEADER_BYTES: usize = MAGIC.len() + 1 + format1::IDENTITY_BYTES;

impl Engine {
    /// A state like the given one but for a few changes that no game would make, with a right checksum.
    pub fn mutant(&mut self, state: &[u8], seed: u64) -> Vec<u8> {
        let (game, rng) = (self.prepare(0), &mut Rng::with_seed(seed));
        let restructured =
            (rng.u8(..5) > 0).then(|| (0..8).find_map(|_| restructure(game, state, rng))).flatten();
        match restructured {
            Some(mutant) if rng.u8(..10) > 0 => mutant,
            other => flip_bits(other.as_deref().unwrap_or(state), rng),
        }
    }

    /// The given state as if an exit had just been used, if it is in a level.
    pub fn exited(&mut self, state: &[u8]) -> Vec<u8> {
        let game = self.prepare(0);
        if restore(game, state).is_err() || gamestate.get() != GS_LEVEL {
            return state.to_vec();
        }
        G_ExitLevel();
        save(game).map_or_else(|_| state.to_vec(), |saved| saved.bytes)
    }

    /// The given state with more things in it than any game would have. Panics unless it is in a level, and they fit.
    pub fn crowded(&mut self, state: &[u8], crowd: Crowd) -> Vec<u8> {
        crowded(self.prepare(0), state, crowd).expect("the state takes the crowd")
    }
}

/// Things of one kind, all after the first player.
#[derive(Clone, Copy, Debug)]
pub struct Crowd {
    /// As replies name it.
    pub thing: &'static str,
    /// Of all the level's thinkers, once the crowd is among them.
    pub total: usize,
    /// How far from the player they stand at most, in map units.
    pub reach: i32,
    /// If not, they are in no block and pass through walls, so no collision slows or counts them.
    pub is_solid: bool,
    /// They all begin to act within so many tics.
    pub tics: i32,
}

fn crowded(game: &mut Game, state: &[u8], crowd: Crowd) -> Option<Vec<u8>> {
    restore(game, state).ok()?;
    let kind = (0..NUMMOBJTYPES as i32).find(|&kind| thing_name(kind) == crowd.thing)?;
    let (player, rng) = (players[0].mo.get()?, &mut Rng::with_seed(0));
    seam::publish();
    for _ in thinkers().count()..crowd.total {
        let [x, y] = [&player.x, &player.y]
            .map(|middle| middle.get().wrapping_add(rng.i32(-crowd.reach..=crowd.reach) << 16));
        let thing = either::spawn(x, y, ONFLOORZ, kind);
        if !crowd.is_solid {
            thing.flags.set(thing.flags.get() | MF_NOBLOCKMAP | MF_NOCLIP);
            either::relocate(thing, x, y);
        }
        let info = thing.info.get()?;
        let frames = [&info.missilestate, &info.seestate, &info.spawnstate].map(Int::get);
        thing.state.set(Some(frame(frames.into_iter().find(|&frame| frame != 0)?)));
        thing.tics.set(rng.i32(1..=crowd.tics));
        thing.target.set(Some(player));
    }
    save(game).ok().map(|saved| saved.bytes)
}

fn frame_count() -> i32 {
    seam::world().map_or(states.len(), |w| w.tables.frames.len()) as i32
}

fn frame(number: i32) -> &'static state_t {
    seam::world().map_or_else(|| &states[number as usize], |w| as_c_frame(w.frame(number)))
}

/// Makes the last bytes of a state the right checksum for the rest.
pub fn reseal(state: &mut [u8]) {
    if let Some((body, sum)) = state.split_last_chunk_mut() {
        *sum = checksum(body);
    }
}

fn flip_bits(state: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut state = state.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(HEADER_BYTES..state.len() - CHECKSUM_BYTES);
        state[at] ^= if rng.bool() { 1 << rng.u8(..8) } else { rng.u8(1..) };
    }
    reseal(&mut state);
    state
}

fn restructure(game: &mut Game, state: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let focus = rng.u32(..);
    read(game, state, &mut Tamperer { rng, focus }).ok()?;
    if game.map.is_some() {
        seam::publish();
        let things: Vec<_> = things().collect();
        (0..rng.usize(..6)).try_for_each(|_| tangle(&things, rng))?;
    }
    save(game).ok().map(|saved| saved.bytes)
}

struct Tamperer<'a> {
    rng: &'a mut Rng,
    focus: u32,
}

impl Tap for Tamperer<'_> {
    fn read(
        &mut self,
        records: impl Records,
        reader: &mut Reader,
        game: &mut Game,
    ) -> std::result::Result<(), Error> {
        records.code(&mut Tampering { reader, rng: self.rng, focus: self.focus, odds: 0 }, game)
    }
}

/// Reads each value as it is, so as to stay in step, and now and then returns another.
struct Tampering<'a> {
    reader: &'a mut Reader,
    rng: &'a mut Rng,
    /// A bit for each length of a part's name: an arbitrary choice of parts to tamper with often.
    focus: u32,
    /// In a thousand.
    odds: u32,
}

impl Tampering<'_> {
    fn strikes(&mut self) -> bool {
        self.rng.u32(..1000) < self.odds
    }

    fn swap(&mut self, value: i32) -> i32 {
        if self.strikes() { extreme(value, self.rng) } else { value }
    }
}

fn extreme(value: i32, rng: &mut Rng) -> i32 {
    match rng.u8(..6) {
        0 => rng.i32(-2..3),
        1 => [i32::MIN, i32::MAX][rng.usize(..2)].wrapping_add(rng.i32(-1..2) << rng.u8(..26)),
        2 => rng.i32(..) >> rng.u8(..31),
        3 => value ^ 1 << rng.u8(..32),
        4 => value.wrapping_neg(),
        _ => rng.i32(-40..40),
    }
}

impl Coder for Tampering<'_> {
    const READS: bool = true;

    fn bits(&mut self, value: u32, width: u32) -> u32 {
        self.reader.bits(value, width)
    }

    fn unary(&mut self, zeros: u32, most: u32) -> u32 {
        self.reader.unary(zeros, most)
    }

    fn number(&mut self, value: u32, low: u32) -> u32 {
        self.reader.number(value, low)
    }

    fn part(&mut self, name: &'static str) {
        self.odds = match name {
            // Another value in these would only make the rest unreadable.
            "idle things" | "link order" => 0,
            _ if self.focus >> (2 * name.len() % 32) & 3 == 0 => 60,
            _ => 1,
        };
    }

    fn near(&mut self, value: i32, usual: i32, low: u32) -> i32 {
        let value = self.reader.near(value, usual, low);
        self.swap(value)
    }

    fn fixed(&mut self, field: &Int, usual: i32) {
        self.reader.fixed(field, usual);
        field.set(self.swap(field.get()));
    }

    fn boolean(&mut self, field: &Int) {
        self.reader.boolean(field);
        field.set(field.get() ^ i32::from(self.strikes()));
    }

    fn index(&mut self, value: usize, count: usize, otherwise: &'static str) -> Result<usize> {
        let value = self.reader.index(value, count, otherwise)?;
        Ok(if self.strikes() { self.rng.usize(..count) } else { value })
    }

    fn table(&mut self, table: &'static Table) -> Result {
        self.reader.table(table)?;
        for variable in table.variables() {
            for index in 0..variable.len() {
                variable.set(index, self.swap(variable.get(index)).clamp(variable.min, variable.max));
            }
        }
        Ok(())
    }
}

/// One change to what refers to what, or to what a thing is about to do.
fn tangle(things: &[&'static mobj_t], rng: &mut Rng) -> Option<()> {
    let (thing, other) = (*rng.choice(things)?, *rng.choice(things)?);
    let seat = rng.usize(..players.len());
    let player = &players[if playeringame[seat].get() != 0 { seat } else { 0 }];
    let any_frame = |current: &Ref<state_t>, tics: &Int, rng: &mut Rng| {
        // The frame before one chosen at random, if there is one, so that the chosen one's action runs.
        let next = rng.i32(0..frame_count());
        current.set(
            (0..frame_count()).map(frame).find(|state| state.nextstate.get() == next).or(Some(frame(next))),
        );
        tics.set(1);
    };
    match rng.u8(..14) {
        0 => {
            thing.target.set(Some(other));
            other.target.set(Some(thing));
        }
        1 => thing.tracer.set(Some([thing, other][rng.usize(..2)])),
        2 => thing.player.set(Some(player)),
        3 => player.mo.set(Some(thing)),
        4 => {
            other.target.set(Some(thing));
            player.attacker.set(Some(thing));
            let sector = rng.usize(..all_sectors().len());
            match seam::world() {
                Some(w) => w.sectors()[sector].sound_target.set(Some(seam::as_thing(thing))),
                None => all_sectors()[sector].soundtarget.set(Some(thing)),
            }
            either::remove(thing);
        }
        5 => either::remove(player.mo.get()?),
        6 => {
            let sprite = &player.psprites[rng.usize(..2)];
            any_frame(&sprite.state, &sprite.tics, rng);
        }
        7 => {
            netgame.set(1);
            playeringame[seat].set(0);
        }
        8 => thing.flags.set(rng.i32(..)),
        9 => {
            // A heap on one spot, which may be the player's.
            let spot = player.mo.get().filter(|_| rng.bool()).unwrap_or(other);
            for thing in things.iter().take(rng.usize(..300)) {
                either::relocate(thing, spot.x.get().wrapping_add(rng.i32(..) >> 10), spot.y.get());
            }
        }
        10 => gameaction.set(ga_completed),
        _ => {
            thing.target.set([None, Some(other), player.mo.get()][rng.usize(..3)]);
            any_frame(&thing.state, &thing.tics, rng);
        }
    }
    Some(())
}
