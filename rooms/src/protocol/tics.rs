//! Commands and tics as bits. A command is written as its difference from the same seat's last one in the
//! message, so one that stays the same costs a bit.

use bits::Writer;
use model::{Cmd, SEATS};

use super::DecodeError;
use super::fields::Reader;

/// The fastest that the engine moves a player, each way.
const TOP_SPEED: u8 = 50;
/// One unit of a mouse, and a divisor of every keyboard turn.
const TURN_STEP: i16 = 8;
const CHANGE_WEAPON: u8 = 4;
/// The width of a mask of seats.
const MASK: u32 = SEATS as u32;

/// One tic of a room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Beat {
    /// `None` for a free seat.
    pub cmds: [Option<Cmd>; SEATS],
    /// Masks of seats. A seat in both changes hands.
    pub join: u8,
    pub leave: u8,
}

impl Beat {
    /// The mask of the seats that are taken in this tic.
    pub fn seats(&self) -> u8 {
        (0..SEATS).filter(|&seat| self.cmds[seat].is_some()).map(|seat| 1 << seat).sum()
    }
}

impl From<&Beat> for model::Tic {
    fn from(beat: &Beat) -> Self {
        Self { cmds: beat.cmds, join: beat.join, leave: beat.leave, ..Self::default() }
    }
}

/// Whether keys, a mouse or a stick can give this command in a room, where nobody may pause or save.
pub fn is_possible(cmd: Cmd) -> bool {
    cmd.forward.unsigned_abs() <= TOP_SPEED
        && cmd.side.unsigned_abs() <= TOP_SPEED
        && cmd.turn % TURN_STEP == 0
        && cmd.buttons < if cmd.buttons & CHANGE_WEAPON == 0 { CHANGE_WEAPON } else { 64 }
}

fn write_command(out: &mut Writer, last: &mut Cmd, cmd: Cmd) {
    if !out.flag(cmd != *last) {
        return;
    }
    if out.flag(cmd.forward != last.forward) {
        out.put(cmd.forward as u32, 7);
    }
    if out.flag(cmd.side != last.side) {
        out.put(cmd.side as u32, 7);
    }
    if out.flag(cmd.turn != last.turn) {
        out.put((cmd.turn / TURN_STEP) as u32, 13);
    }
    if out.flag(cmd.buttons != last.buttons) {
        out.put(cmd.buttons.into(), 6);
    }
    *last = cmd;
}

fn read_command(bits: &mut Reader, last: &mut Cmd) -> Result<Cmd, DecodeError> {
    if bits.flag()? {
        if bits.flag()? {
            last.forward = bits.signed(7)? as i8;
        }
        if bits.flag()? {
            last.side = bits.signed(7)? as i8;
        }
        if bits.flag()? {
            last.turn = bits.signed(13)? as i16 * TURN_STEP;
        }
        if bits.flag()? {
            last.buttons = bits.take(6)? as u8;
        }
    }
    if is_possible(*last) { Ok(*last) } else { Err(DecodeError::Impossible(*last)) }
}

pub(super) fn write_commands(out: &mut Writer, cmds: &[Cmd]) {
    let mut last = Cmd::default();
    cmds.iter().for_each(|&cmd| write_command(out, &mut last, cmd));
}

pub(super) fn read_commands(bits: &mut Reader, count: usize) -> Result<Vec<Cmd>, DecodeError> {
    let mut last = Cmd::default();
    (0..count).map(|_| read_command(bits, &mut last)).collect()
}

pub(super) fn write_beats(out: &mut Writer, beats: &[Beat]) {
    let (mut seats, mut last) = (0, [Cmd::default(); SEATS]);
    for beat in beats {
        if out.flag(beat.seats() != seats) {
            seats = beat.seats();
            out.put(seats.into(), MASK);
        }
        if out.flag(beat.join | beat.leave != 0) {
            out.put(beat.join.into(), MASK).put(beat.leave.into(), MASK);
        }
        for (cmd, last) in beat.cmds.iter().zip(&mut last) {
            cmd.inspect(|&cmd| write_command(out, last, cmd));
        }
    }
}

pub(super) fn read_beats(bits: &mut Reader, count: usize) -> Result<Vec<Beat>, DecodeError> {
    let (mut seats, mut last) = (0, [Cmd::default(); SEATS]);
    let read_beat = |_| {
        let mut beat = Beat::default();
        if bits.flag()? {
            seats = bits.take(MASK)?;
        }
        if bits.flag()? {
            (beat.join, beat.leave) = (bits.take(MASK)? as u8, bits.take(MASK)? as u8);
        }
        for seat in (0..SEATS).filter(|seat| seats >> seat & 1 == 1) {
            beat.cmds[seat] = Some(read_command(bits, &mut last[seat])?);
        }
        Ok(beat)
    };
    (0..count).map(read_beat).collect()
}
