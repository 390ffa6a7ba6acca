//! A demo whose commands stay as its file has them, so that one of any length takes no more memory than that.

use model::{Cmd, Complevel, NewGame, SEATS, Tic};

use super::END;
use super::footer::Footer;
use super::header::Header;
use crate::{Bundle, Error, GameMode, GameVersion, refuse, vanilla};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tape {
    /// `players` reaches the highest seat that is taken. `complevel` is always given.
    pub game: NewGame,
    /// Bit `n` is set if seat `n` is taken.
    pub seats: u8,
    /// The seat that recorded it.
    pub view: u8,
    /// The release that a vanilla demo's footer names.
    pub version: Option<GameVersion>,
    pub footer: Footer,
    episode: u8,
    map: u8,
    /// Whole tics only.
    moves: Vec<u8>,
    cmd_bytes: usize,
}

impl Tape {
    /// Reads a demo, which may lack its end marker. Its map is named by [`Self::of_game`]. Another port's own
    /// format is read only if the user has `asked` for later rules.
    pub fn read(bytes: Vec<u8>, asked: Option<Complevel>) -> Result<Self, Error> {
        let mut tape = Self::read_moves(bytes, asked)?;
        let switches = tape.footer.switches(tape.game.complevel == Some(Complevel::Vanilla))?;
        tape.version = switches.version;
        tape.game.complevel = switches.version.map(GameVersion::complevel).or(tape.game.complevel);
        if switches.is_solo_net {
            tape.game.netgame = (tape.game.players == 1).then_some(true);
        }
        Ok(tape)
    }

    /// Without following its footer.
    pub(super) fn read_moves(mut bytes: Vec<u8>, asked: Option<Complevel>) -> Result<Self, Error> {
        let mut body = after_ports_header(&bytes)?;
        let Header { mut game, episode, map, seats, view, has_long_turns } = Header::read(&mut body, asked)?;
        // A demo is taken for a netgame if, and only if, it has a second player.
        let netgame = seats & 2 != 0;
        game.netgame = (netgame != (game.players > 1)).then_some(netgame);

        let cmd_bytes = 4 + usize::from(has_long_turns);
        let tic_bytes = cmd_bytes * seats.count_ones() as usize;
        let end = body.iter().step_by(cmd_bytes).position(|&byte| byte == END).map(|cmds| cmds * cmd_bytes);
        let tics = end.unwrap_or(body.len()) / tic_bytes;
        if end.is_none() && (body.is_empty() || body.len() % tic_bytes != 0) {
            refuse!("the demo is cut short within tic {}", tics + 1);
        }
        let footer = end.map(|end| Footer::read(&body[end + 1..])).unwrap_or_default();
        let start = bytes.len() - body.len();
        bytes.truncate(start + tics * tic_bytes);
        bytes.drain(..start);
        Ok(Self { game, seats, view, version: None, footer, episode, map, moves: bytes, cmd_bytes })
    }

    /// Names its map as a game of this `mode` does.
    pub fn of_game(self, mode: GameMode) -> Result<Self, Error> {
        let place = (self.episode, self.map);
        if mode == GameMode::Commercial && self.episode > 1 {
            refuse!(
                "it plays {}, a map of Doom, and this game is of Doom II's kind",
                vanilla::map_name(GameMode::Retail, place)
            );
        }
        if let Some(iwad) = self.footer.iwad().filter(|_| self.footer.names_other_kind(mode)) {
            refuse!(
                "it was recorded with {iwad}, and this game is of the other kind of the two, Doom and Doom II"
            );
        }
        Ok(self.named(mode))
    }

    pub(super) fn named(mut self, mode: GameMode) -> Self {
        self.game.map = Some(vanilla::map_name(mode, (self.episode, self.map)));
        self
    }

    /// Refuses game data on which it could only go wrong.
    pub fn check_fits(&self, bundle: &Bundle) -> Result<(), Error> {
        let map = self.game.map.as_deref().unwrap_or_default();
        if bundle.map(map).is_none() {
            let title = &bundle.title;
            refuse!(
                "it plays {map}, which {title} does not have: name the demo's own WADs with --iwad and --file"
            );
        }
        if bundle.later.outgrows_vanilla && !self.game.complevel.is_some_and(Complevel::is_later) {
            refuse!(
                "it is a vanilla demo, and the game's patch has things or frames that vanilla's rules lack"
            );
        }
        super::check_seats(self.seats, &self.game)
    }

    pub fn len(&self) -> usize {
        self.moves.len() / self.tic_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    fn tic_bytes(&self) -> usize {
        self.cmd_bytes * self.seats.count_ones() as usize
    }

    /// The commands of one tic, counted from 0. `None` for a free seat.
    pub fn cmds(&self, tic: usize) -> [Option<Cmd>; SEATS] {
        let mut records = self.moves[tic * self.tic_bytes()..].chunks_exact(self.cmd_bytes);
        std::array::from_fn(|seat| {
            let record = if self.seats >> seat & 1 != 0 { records.next() } else { None };
            let [forward, side, turn @ .., buttons] = record? else { return None };
            let turn = turn.iter().fold(0u16, |turn, &byte| turn >> 8 | u16::from(byte) << 8) as i16;
            Some(Cmd { forward: *forward as i8, side: *side as i8, turn, buttons: *buttons })
        })
    }

    pub fn tic(&self, tic: usize) -> Tic {
        Tic { cmds: self.cmds(tic), ..Tic::default() }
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
