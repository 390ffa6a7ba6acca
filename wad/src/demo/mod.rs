//! Demos (.lmp) of vanilla, Boom, MBF and MBF21, read and written; and with [`Reading`], how a run went.

mod category;
mod fit;
mod footer;
mod header;
mod levels;
mod reading;
mod tape;

use model::{Cmd, Complevel, NewGame, Options, SEATS, TIC_RATE, Tic};

pub use self::footer::Footer;
use self::header::Header;
pub use self::levels::{Levels, Row, Share, clock};
pub use self::reading::{Input, Mark, Reading, Results};
pub use self::tape::Tape;
use crate::{Error, GameMode, episode_and_map, refuse};

const END: u8 = 0x80;
/// A [`Demo`] takes 32 bytes a tic. A [`Tape`] has no such limit.
const MOST_HOURS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demo {
    /// `players` reaches the highest seat that is taken.
    pub game: NewGame,
    /// Bit `n` is set if seat `n` is taken.
    pub seats: u8,
    /// The seat that recorded it.
    pub view: u8,
    /// `None` for a free seat.
    pub tics: Vec<[Option<Cmd>; SEATS]>,
}

impl Demo {
    /// A demo of a game whose first `game.players` seats are taken.
    pub fn new(game: NewGame, tics: Vec<[Option<Cmd>; SEATS]>) -> Self {
        Self { seats: (1 << game.players.min(SEATS as u8)) - 1, game, view: 0, tics }
    }

    /// Reads a demo of a game of this `mode`, which decides how its map is named.
    pub fn parse(bytes: &[u8], mode: GameMode) -> Result<Self, Error> {
        Self::unwind(&Tape::read(bytes.into(), None)?.of_game(mode)?)
    }

    /// Reads a lump for the title as vanilla does, which knows no footer.
    pub fn of_title(bytes: &[u8], mode: GameMode) -> Option<Self> {
        Self::unwind(&Tape::read_moves(bytes.into(), None).ok()?.named(mode)).ok()
    }

    pub fn unwind(tape: &Tape) -> Result<Self, Error> {
        if tape.len() > MOST_HOURS * 3600 * TIC_RATE as usize {
            refuse!("the demo lasts more than {MOST_HOURS} hours");
        }
        let tics = (0..tape.len()).map(|tic| tape.cmds(tic)).collect();
        Ok(Self { game: tape.game.clone(), seats: tape.seats, view: tape.view, tics })
    }

    /// Writes a demo in the format of its game's rules, or says why that could not hold it.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let game = &self.game;
        let level = game.complevel.unwrap_or(Complevel::Vanilla);
        let rules = game.rules(level, &Options::new()).map_err(|error| Error(error.to_string()))?;
        let engine = if level.is_later() { level.engine() } else { "vanilla" };
        let Some((episode, map)) = game.map.as_deref().and_then(episode_and_map) else {
            refuse!("a demo must start on a map")
        };
        if game.seed != 0 && !level.is_later() {
            refuse!("the game has the seed {}, and a vanilla demo always starts from 0", game.seed);
        }
        if game.frag_limit != 0 || game.time_limit != 0 {
            refuse!("a {engine} demo cannot hold a frag or time limit");
        }
        if game.netgame.unwrap_or(game.players > 1) != self.has(1) {
            refuse!("a {engine} demo has multiplayer rules only when the second seat is taken");
        }
        if !(1..=5).contains(&game.skill) || !self.has(self.view.into()) {
            refuse!("a demo needs a skill from 1 to 5 and the view of a seat that is taken");
        }
        let (seats, view, has_long_turns) = (self.seats, self.view, level == Complevel::Mbf21);
        let mut bytes =
            Header { game: game.clone(), episode, map, seats, view, has_long_turns }.write(&rules);
        for (tic, cmds) in (1..).zip(&self.tics) {
            for (seat, cmd) in cmds.iter().enumerate() {
                if cmd.is_some() != self.has(seat) {
                    refuse!("a player joins or leaves on tic {tic}, which a {engine} demo cannot hold");
                }
                let Some(cmd) = cmd else { continue };
                let turn = cmd.turn.to_le_bytes();
                if turn[0] != 0 && !has_long_turns {
                    refuse!("the turn on tic {tic} is finer than a demo holds: start with `record`");
                }
                if cmd.forward as u8 == END {
                    refuse!("the forward move of -128 on tic {tic} would end a {engine} demo");
                }
                bytes.extend([cmd.forward as u8, cmd.side as u8]);
                bytes.extend(&turn[usize::from(!has_long_turns)..]);
                bytes.push(cmd.buttons);
            }
        }
        bytes.push(END);
        // All of vanilla's releases write the same header.
        if level != Complevel::Vanilla && !level.is_later() {
            bytes.extend(Footer::write(&format!("-complevel {level}")));
        }
        Ok(bytes)
    }

    /// The tics as a step takes them, to follow a new game of `game`.
    pub fn input(&self) -> Result<Vec<Tic>, Error> {
        check_seats(self.seats, &self.game)?;
        Ok(self.tics.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect())
    }

    fn has(&self, seat: usize) -> bool {
        seat < SEATS && self.seats >> seat & 1 != 0
    }
}

/// Whether a file of unknown kind reads as a demo, whether or not it can be played.
pub fn is_demo(bytes: &[u8]) -> bool {
    !crate::directory::is_wad(bytes) && Tape::read_moves(bytes.into(), Some(Complevel::Mbf21)).is_ok()
}

fn check_seats(seats: u8, game: &NewGame) -> Result<(), Error> {
    if seats.count_ones() != u32::from(game.players) {
        refuse!("it leaves a seat free between players, which no vanilla recording does");
    }
    Ok(())
}
