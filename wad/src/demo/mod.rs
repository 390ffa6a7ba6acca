//! Vanilla demos (.lmp), read and written; and with [`Reading`], how a run went.

mod category;
mod fit;
mod levels;
mod reading;

use model::{Cmd, Mode, NewGame, SEATS, Tic};

pub use self::fit::Origin;
pub use self::levels::{Levels, Row, Share, clock};
pub use self::reading::{Mark, Reading, Results};
use crate::{Error, GameMode, episode_and_map, refuse};

const VERSION: u8 = 109;
/// Chocolate Doom's `-longtics`: turns take two bytes.
const LONG_TURNS: u8 = 111;
const END: u8 = 0x80;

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

    /// Reads a demo of a game of this `mode`, which decides how its map is named. Whatever follows the end
    /// marker is ignored, and the marker itself may be missing.
    pub fn parse(bytes: &[u8], mode: GameMode) -> Result<Self, Error> {
        let bytes = after_ports_header(bytes)?;
        let turn_bytes = match bytes {
            [] => refuse!("the demo is empty"),
            [104..=VERSION, ..] => 1,
            [LONG_TURNS, ..] => 2,
            [b'I' | b'P', b'W', b'A', b'D', ..] => refuse!("this is a WAD, not a demo"),
            [b'P', b'K', 3, 4, ..] => refuse!("this is a ZIP archive: unpack the demo first"),
            [0..=4, ..] => refuse!("the demo was recorded with DOOM 1.2 or older, whose rules differ"),
            [200..=221 | 255, ..] => {
                refuse!("the demo was recorded with Boom or a later engine, not vanilla")
            }
            [version, ..] => refuse!("this is not a DOOM demo: its version is {version}, not {VERSION}"),
        };
        let Some((header, body)) = bytes.split_first_chunk::<13>() else {
            refuse!("the demo is cut short within its header")
        };
        let [_, skill, episode, map, rules, respawn, fast, nomonsters, view, taken @ ..] = *header;
        let seats = (0..SEATS).filter(|&seat| taken[seat] != 0).fold(0u8, |mask, seat| mask | 1 << seat);
        if skill > 4 {
            refuse!("the demo's skill is {}, not 1 to 5", u16::from(skill) + 1);
        }
        if taken.get(usize::from(view)).is_none_or(|&taken| taken == 0) {
            refuse!("the demo is seen by player {}, who is not in it", u16::from(view) + 1);
        }
        let Some(&rules) = Mode::ALL.get(usize::from(rules)) else {
            refuse!("the demo's deathmatch mode is {rules}, not 0 to 2")
        };
        let players = (u8::BITS - seats.leading_zeros()) as u8;
        // Vanilla takes a demo for a netgame if, and only if, it has a second player.
        let netgame = taken[1] != 0;
        let game = NewGame {
            map: Some(match mode {
                GameMode::Commercial => format!("MAP{map:02}"),
                _ => format!("E{episode}M{map}"),
            }),
            skill: skill + 1,
            players,
            mode: rules,
            nomonsters: nomonsters != 0,
            fast: fast != 0,
            respawn: respawn != 0,
            netgame: (netgame != (players > 1)).then_some(netgame),
            ..NewGame::default()
        };
        Ok(Self { game, seats, view, tics: read_tics(body, seats, turn_bytes)? })
    }

    /// Writes a version 1.9 demo, or says why vanilla could not play this game back.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let game = &self.game;
        let Some((episode, map)) = game.map.as_deref().and_then(episode_and_map) else {
            refuse!("a demo must start on a map")
        };
        if game.seed != 0 {
            refuse!("the game has the seed {}, and a vanilla demo always starts from 0", game.seed);
        }
        if game.frag_limit != 0 || game.time_limit != 0 {
            refuse!("a vanilla demo cannot hold a frag or time limit");
        }
        if game.netgame.unwrap_or(game.players > 1) != self.has(1) {
            refuse!("a vanilla demo has multiplayer rules only when the second seat is taken");
        }
        if !(1..=5).contains(&game.skill) || !self.has(self.view.into()) {
            refuse!("a demo needs a skill from 1 to 5 and the view of a seat that is taken");
        }
        let mut bytes = vec![VERSION, game.skill - 1, episode, map, game.mode as u8];
        bytes.extend([game.respawn, game.fast, game.nomonsters].map(u8::from));
        bytes.push(self.view);
        bytes.extend((0..SEATS).map(|seat| u8::from(self.has(seat))));
        for (tic, cmds) in self.tics.iter().enumerate() {
            for (seat, cmd) in cmds.iter().enumerate() {
                if cmd.is_some() != self.has(seat) {
                    refuse!("a player joins or leaves on tic {}, which a vanilla demo cannot hold", tic + 1);
                }
                let Some(cmd) = cmd else { continue };
                let [fine, turn] = cmd.turn.to_le_bytes();
                if fine != 0 {
                    refuse!("the turn on tic {} is finer than a demo holds: start with `record`", tic + 1);
                }
                if cmd.forward as u8 == END {
                    refuse!("the forward move of -128 on tic {} would end a vanilla demo", tic + 1);
                }
                bytes.extend([cmd.forward as u8, cmd.side as u8, turn, cmd.buttons]);
            }
        }
        bytes.push(END);
        Ok(bytes)
    }

    /// The tics as a step takes them, to follow a new game of `game`.
    pub fn input(&self) -> Result<Vec<Tic>, Error> {
        if self.seats.count_ones() != u32::from(self.game.players) {
            refuse!("it leaves a seat free between players, which no vanilla recording does");
        }
        Ok(self.tics.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect())
    }

    fn has(&self, seat: usize) -> bool {
        seat < SEATS && self.seats >> seat & 1 != 0
    }
}

/// PrBoom+ and dsda-doom put a list of extensions before a demo of a game that has a UMAPINFO.
fn after_ports_header(bytes: &[u8]) -> Result<&[u8], Error> {
    let Some(header) = bytes.strip_prefix(b"\xffPR+UM\0") else { return Ok(bytes) };
    // Version 1, one extension, the length of its name, and after that name the map's.
    match header.strip_prefix(b"\x01\x01\0\x08UMAPINFO").and_then(|rest| rest.get(8..)) {
        Some(demo) => Ok(demo),
        None => refuse!("the demo's PrBoom+ header is cut short, or asks for more than UMAPINFO"),
    }
}

fn read_tics(mut body: &[u8], seats: u8, turn_bytes: usize) -> Result<Vec<[Option<Cmd>; SEATS]>, Error> {
    let mut tics = Vec::new();
    loop {
        let mut cmds = [None; SEATS];
        for seat in (0..SEATS).filter(|seat| seats >> seat & 1 != 0) {
            if body.first() == Some(&END) {
                return Ok(tics);
            }
            let Some([forward, side, turn @ .., buttons]) = body.split_off(..3 + turn_bytes) else {
                refuse!("the demo is cut short within tic {}", tics.len() + 1)
            };
            let turn = turn.iter().fold(0u16, |turn, &byte| turn >> 8 | u16::from(byte) << 8) as i16;
            cmds[seat] = Some(Cmd { forward: *forward as i8, side: *side as i8, turn, buttons: *buttons });
        }
        tics.push(cmds);
        if body.is_empty() {
            return Ok(tics);
        }
    }
}
