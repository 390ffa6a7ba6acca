//! The values and sections that requests and replies are made of.

use model::{
    Cmd, Complevel, Error, MAX_SPAWNS, Mode, NewGame, Options, Place, Preferences, SEATS, Setting, Spawn,
};

use crate::malformed;

const VERSION: u8 = 1;
const NO_SLOT: u8 = 255;
const NO_COMPLEVEL: u8 = 255;

#[cold]
pub(super) fn unknown(what: &str, value: impl std::fmt::Display) -> Error {
    Error::Foreign(format!("{what} {value} belongs to a newer wire format than this deployment knows"))
}

pub(super) fn flags<const N: usize>(bits: [bool; N]) -> u8 {
    bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit))
}

pub(super) fn bits<const N: usize>(flags: u8) -> [bool; N] {
    std::array::from_fn(|bit| flags >> bit & 1 != 0)
}

pub(super) fn seat_flags(cmds: &[Option<Cmd>; SEATS]) -> u8 {
    flags(cmds.map(|cmd| cmd.is_some()))
}

pub(super) trait Write {
    fn header(&mut self, magic: &[u8; 3]);
    fn uint(&mut self, value: u32);
    fn int(&mut self, value: i32);
    fn str(&mut self, text: &str);
    fn cmds(&mut self, cmds: &[Option<Cmd>; SEATS]);
    fn game(&mut self, game: &NewGame);
    fn place(&mut self, place: Place);
    fn preferences(&mut self, preferences: &Preferences);
    /// Starts a section whose length is known.
    fn open(&mut self, tag: u8, len: usize);
    fn section(&mut self, tag: u8, bytes: &[u8]);
    /// Writes a section, unless it turns out empty.
    fn section_with(&mut self, tag: u8, fill: impl FnOnce(&mut Self));
}

impl Write for Vec<u8> {
    fn header(&mut self, magic: &[u8; 3]) {
        self.extend(magic);
        self.push(VERSION);
    }

    fn uint(&mut self, value: u32) {
        ::bits::push_uint(self, value);
    }

    fn int(&mut self, value: i32) {
        self.uint(((value << 1) ^ (value >> 31)) as u32);
    }

    fn str(&mut self, text: &str) {
        self.uint(text.len() as u32);
        self.extend(text.as_bytes());
    }

    fn cmds(&mut self, cmds: &[Option<Cmd>; SEATS]) {
        for cmd in cmds.iter().flatten() {
            let [low, high] = cmd.turn.to_le_bytes();
            self.extend([cmd.forward as u8, cmd.side as u8, low, high, cmd.buttons]);
        }
    }

    fn game(&mut self, game: &NewGame) {
        self.str(game.map.as_deref().unwrap_or_default());
        let (given, netgame) = (game.netgame.is_some(), game.netgame == Some(true));
        let has_lists = !(game.starts.is_empty() && game.spawn.is_empty());
        let has_rules = game.complevel.is_some() || !game.options.is_empty();
        let flags = flags([
            game.nomonsters,
            game.fast,
            game.respawn,
            game.record,
            given,
            netgame,
            has_lists,
            has_rules,
        ]);
        self.extend([game.skill, game.players, game.mode as u8, flags, game.seed]);
        self.uint(game.frag_limit.into());
        self.uint(game.time_limit.into());
        if has_lists {
            self.uint(game.starts.len() as u32);
            for start in &game.starts {
                self.push(start.is_some().into());
                start.iter().for_each(|&place| self.place(place));
            }
            self.uint(game.spawn.len() as u32);
            for thing in &game.spawn {
                self.str(&thing.kind);
                self.place(thing.place());
            }
        }
        if has_rules {
            self.extend([game.complevel.map_or(NO_COMPLEVEL, Complevel::number), game.options.len() as u8]);
            for (&setting, &value) in &game.options {
                self.push(setting as u8);
                self.uint(value);
            }
        }
    }

    fn place(&mut self, Place { x, y, angle }: Place) {
        self.extend([x, y, angle].into_iter().flat_map(i16::to_le_bytes));
    }

    fn preferences(&mut self, it: &Preferences) {
        self.extend([it.mouse_sensitivity, it.messages.into(), it.low_detail.into(), it.view_size]);
        self.extend([it.sound_volume, it.music_volume, it.gamma, it.quick_save.unwrap_or(NO_SLOT)]);
    }

    fn open(&mut self, tag: u8, len: usize) {
        self.push(tag);
        self.uint(len as u32);
    }

    fn section(&mut self, tag: u8, bytes: &[u8]) {
        self.open(tag, bytes.len());
        self.extend(bytes);
    }

    fn section_with(&mut self, tag: u8, fill: impl FnOnce(&mut Self)) {
        let start = self.len();
        fill(self);
        let len = self.len() - start;
        if len > 0 {
            self.open(tag, len);
            let head = self.len() - start - len;
            self[start..].rotate_right(head);
        }
    }
}

/// Reads one section, and names it in errors.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    name: &'static str,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8], name: &'static str) -> Self {
        Self { bytes, name }
    }

    /// Reads a whole section with `read`.
    pub(super) fn all<T>(
        bytes: &'a [u8],
        name: &'static str,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut reader = Self::new(bytes, name);
        let value = read(&mut reader)?;
        if reader.more() { Err(reader.damaged("has bytes after its end")) } else { Ok(value) }
    }

    #[cold]
    pub(super) fn damaged(&self, how: &str) -> Error {
        malformed(format!("the {} {how}", self.name))
    }

    pub(super) fn more(&self) -> bool {
        !self.bytes.is_empty()
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        self.bytes.split_off(..len).ok_or_else(|| self.damaged("is cut short"))
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (array, rest) = self.bytes.split_first_chunk().ok_or_else(|| self.damaged("is cut short"))?;
        self.bytes = rest;
        Ok(*array)
    }

    pub(super) fn u8(&mut self) -> Result<u8, Error> {
        self.array().map(|[byte]| byte)
    }

    pub(super) fn uint(&mut self) -> Result<u32, Error> {
        let mut value = 0u64;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return self.narrow(value);
            }
        }
        Err(self.damaged("has a number of more than five bytes"))
    }

    pub(super) fn int(&mut self) -> Result<i32, Error> {
        self.uint().map(|zigzag| (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
    }

    pub(super) fn narrow<T: TryFrom<U>, U>(&self, value: U) -> Result<T, Error> {
        value.try_into().map_err(|_| self.damaged("has a number that is too large for its field"))
    }

    pub(super) fn str(&mut self) -> Result<String, Error> {
        let len = self.uint()?;
        let text = str::from_utf8(self.take(len as usize)?);
        text.map(String::from).map_err(|_| self.damaged("has text that is not UTF-8"))
    }

    /// A `str` in which empty stands for none.
    pub(super) fn optional_str(&mut self) -> Result<Option<String>, Error> {
        Ok(Some(self.str()?).filter(|text| !text.is_empty()))
    }

    /// A command for each seat whose bit is set.
    pub(super) fn cmds(&mut self, seats: u8) -> Result<[Option<Cmd>; SEATS], Error> {
        let mut cmds = [None; SEATS];
        for (cmd, _) in cmds.iter_mut().zip(bits::<SEATS>(seats)).filter(|&(_, present)| present) {
            let [forward, side, low, high, buttons] = self.array()?;
            let turn = i16::from_le_bytes([low, high]);
            *cmd = Some(Cmd { forward: forward as i8, side: side as i8, turn, buttons });
        }
        Ok(cmds)
    }

    pub(super) fn game(&mut self) -> Result<NewGame, Error> {
        let map = self.optional_str()?;
        let [skill, players, mode, flags, seed] = self.array()?;
        let [nomonsters, fast, respawn, record, given, netgame, has_lists, has_rules] = bits(flags);
        let (frag_limit, time_limit) = (self.uint()?, self.uint()?);
        Ok(NewGame {
            map,
            skill,
            players,
            mode: *Mode::ALL.get(usize::from(mode)).ok_or_else(|| unknown("mode", mode))?,
            nomonsters,
            fast,
            respawn,
            seed,
            record,
            netgame: given.then_some(netgame),
            frag_limit: self.narrow(frag_limit)?,
            time_limit: self.narrow(time_limit)?,
            starts: if has_lists { self.starts()? } else { Vec::new() },
            spawn: if has_lists { self.spawns()? } else { Vec::new() },
            complevel: if has_rules { self.complevel()? } else { None },
            options: if has_rules { self.options()? } else { Options::new() },
            script: None,
        })
    }

    fn complevel(&mut self) -> Result<Option<Complevel>, Error> {
        match self.u8()? {
            NO_COMPLEVEL => Ok(None),
            number => Complevel::from_number(number).map(Some).ok_or_else(|| unknown("complevel", number)),
        }
    }

    fn options(&mut self) -> Result<Options, Error> {
        let count = self.u8()?;
        let mut option = || {
            let number = self.u8()?;
            let setting = Setting::ALL.get(usize::from(number)).ok_or_else(|| unknown("option", number))?;
            Ok((*setting, self.uint()?))
        };
        (0..count).map(|_| option()).collect()
    }

    fn starts(&mut self) -> Result<Vec<Option<Place>>, Error> {
        let count = self.uint()?;
        if count as usize > SEATS {
            return Err(malformed(crate::TOO_MANY_STARTS));
        }
        let mut start = || {
            let is_given = self.u8()?;
            self.narrow::<bool, _>(is_given)?.then(|| self.place()).transpose()
        };
        (0..count).map(|_| start()).collect()
    }

    fn spawns(&mut self) -> Result<Vec<Spawn>, Error> {
        let count = self.uint()?;
        if count as usize > MAX_SPAWNS {
            return Err(NewGame::too_many_spawns());
        }
        let mut spawn = || {
            let (kind, Place { x, y, angle }) = (self.str()?, self.place()?);
            Ok(Spawn { kind, x, y, angle })
        };
        (0..count).map(|_| spawn()).collect()
    }

    fn place(&mut self) -> Result<Place, Error> {
        let mut short = || self.array().map(i16::from_le_bytes);
        Ok(Place { x: short()?, y: short()?, angle: short()? })
    }

    pub(super) fn preferences(&mut self) -> Result<Preferences, Error> {
        let [mouse_sensitivity, messages, low_detail, view_size, sound_volume, music_volume, gamma, slot] =
            self.array()?;
        Ok(Preferences {
            mouse_sensitivity,
            messages: self.narrow(messages)?,
            low_detail: self.narrow(low_detail)?,
            view_size,
            sound_volume,
            music_volume,
            gamma,
            quick_save: (slot != NO_SLOT).then_some(slot),
        })
    }

    /// Checks a message's header, and gives each of its sections to `visit`.
    pub(super) fn sections(
        mut self,
        magic: &[u8; 3],
        mut visit: impl FnMut(u8, &'a [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self.array::<4>() {
            Ok([start @ .., VERSION]) if start == *magic => {}
            Ok([start @ .., version]) if start == *magic && version > VERSION => {
                return Err(unknown("version", version));
            }
            _ => {
                return Err(
                    self.damaged("is not in the binary format; for JSON, set Content-Type: application/json")
                );
            }
        }
        let mut seen = [false; 256];
        while self.more() {
            let (tag, len) = (self.u8()?, self.uint()?);
            if std::mem::replace(&mut seen[usize::from(tag)], true) {
                return Err(self.damaged(&format!("has section {tag} twice")));
            }
            visit(tag, self.take(len as usize)?)?;
        }
        Ok(())
    }
}
