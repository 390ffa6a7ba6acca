//! A seat's section. The seat is entered, and a reader's is as new.

use super::sizes::{HELD_KEYS, MESSAGE_LETTERS, TURNING_TICS};
use crate::ffi::*;
use crate::game::Game;
use crate::platform::strings;
use crate::seat::{self, Keys, Message};
use crate::state::coder::{Coder, Result, require};

pub fn code<C: Coder>(c: &mut C, game: &mut Game) -> Result {
    let is_playing = game.title.is_none();
    let seat = game.seats.entered();
    c.part("interface");
    keys(c, &mut seat.keys)?;
    message(c, &mut seat.message)?;
    seat::tables().into_iter().try_for_each(|table| c.reset_table(table))?;
    require(
        automapactive.get() == 0 || (is_playing && gamestate.get() == GS_LEVEL),
        "the automap is open on no level",
    )?;
    if is_playing {
        c.part("seen lines");
        runs(c, seat.seen_lines(), all_lines().len())?;
    }
    Ok(())
}

fn keys(c: &mut impl Coder, keys: &mut Keys) -> Result {
    keys.held = c.bits(keys.held, HELD_KEYS as u32);
    keys.turning_for =
        c.index(keys.turning_for as usize, TURNING_TICS + 1, "a turning key's count is too high")? as u32;
    for value in keys.stick.iter_mut().chain([&mut keys.carry]) {
        *value = c.near((*value).into(), 0, 7) as i8;
    }
    Ok(())
}

fn message(c: &mut impl Coder, message: &mut Message) -> Result {
    if c.flag(message.tics > 0) {
        message.tics = c.bits(message.tics.saturating_sub(1), 8) + 1;
        message.is_urgent = c.flag(message.is_urgent);
        let length =
            c.index(strings::until_zero(&message.text).len(), MESSAGE_LETTERS + 1, "a message is too long")?;
        message.text[..length].iter_mut().for_each(|letter| *letter = c.bits((*letter).into(), 8) as u8);
    }
    Ok(())
}

/// `count` bits, as the lengths of runs of zeros and ones in turn. Only the first run may be empty.
/// `bits` is a whole number of 64-bit words, and a reader's starts as zeros.
fn runs<C: Coder>(c: &mut C, bits: &mut [u8], count: usize) -> Result {
    let words = bits.as_chunks_mut::<8>().0;
    let (mut at, mut is_ones, mut shortest) = (0, false, 0);
    while at < count {
        let length = if C::READS { shortest } else { end_of_run(words, at, is_ones).min(count) - at };
        let length = c.number((length - shortest) as u32, 1) as usize;
        require(length <= count - at - shortest, "the automap has seen more lines than the map has")?;
        let end = at + shortest + length;
        while C::READS && is_ones && at < end {
            let taken = (end - at).min(64 - at % 64);
            let word = &mut words[at / 64];
            *word = (u64::from_le_bytes(*word) | u64::MAX >> (64 - taken) << (at % 64)).to_le_bytes();
            at += taken;
        }
        (at, is_ones, shortest) = (end, !is_ones, 1);
    }
    Ok(())
}

fn end_of_run(words: &[[u8; 8]], mut at: usize, is_ones: bool) -> usize {
    while let Some(word) = words.get(at / 64) {
        let word = u64::from_le_bytes(*word);
        let others = if is_ones { !word } else { word } >> (at % 64);
        if others != 0 {
            return at + others.trailing_zeros() as usize;
        }
        at += 64 - at % 64;
    }
    at
}
