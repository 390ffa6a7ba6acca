//! Reads a patch line by line. A line that cannot be used is reported and skipped, as other ports do.

use std::collections::HashSet;

use model::Complevel;

use super::names::{self, Kind};
use super::text::{Number, decode, number, unescape};
use super::{ACTION, AMMO, Code, Counts, Field, Later, Patch, Pointer, Table, Text, WEAPONS};
use crate::needs::Needs;
use crate::warnings::Warnings;
use crate::{Error, refuse};

/// The engine has about 1,000 strings.
const MAX_TEXTS: usize = 4096;
/// What the engine's buffer for a cheat holds.
const MAX_CHEAT: usize = 24;
const MAX_NAME: usize = 64;
/// The engine counts a par time in tics.
const MAX_PAR: i32 = i32::MAX / model::TIC_RATE as i32;

/// Why a line was skipped.
type Fault = &'static str;
const UNREADABLE: Fault = "lines that cannot be read are ignored";
const OUT_OF_RANGE: Fault = "numbers that the engine's tables have no place for are ignored";
const TOO_MANY: Fault = "a game can have at most 65,535 each of things, frames, sprites and sounds";
const UNSUPPORTED: Fault = "sections, fields, flags and code pointers that MBF21 lacks are ignored";
const OFFSETS: Fault = "Sound and Sprite blocks, which change no rule of play, are ignored";
const INCLUDE: Fault = "INCLUDE opens no other file";
const FRACTION: Fault = "as in other ports, the digits after a decimal point are dropped";
const OLD: Fault = "the patch is for DOOM 1.2, whose frames are numbered differently";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Header,
    Row(Table, u16),
    Cheats,
    Strings,
    Pars,
    Pointers,
    /// New names of sprites, of sounds, or with `None` of music.
    Renames(Option<Kind>),
    Helper,
    Skipped,
}

/// All of a game's patches, so far.
#[derive(Clone, Default)]
pub(crate) struct Patches {
    pub(crate) vanilla: Patch,
    pub(crate) later: Later,
    pub(crate) needs: Needs,
    /// The files that INCLUDE lines name.
    pub(crate) included: Vec<String>,
}

struct Parser<'a> {
    all: Patches,
    place: &'a str,
    rest: &'a str,
    line: usize,
    /// The start of the line that is being read.
    quote: String,
    section: Section,
    /// Whether anything showed this to be a patch.
    recognised: bool,
}

impl Patches {
    pub(crate) fn read(&mut self, place: &str, bytes: &[u8], warnings: &mut Warnings) -> Result<(), Error> {
        let text = decode(bytes)?;
        let (all, section, quote) = (self.clone(), Section::Header, String::new());
        let mut parser = Parser { all, place, rest: &text, line: 0, quote, section, recognised: false };
        let mut faults = Vec::new();
        while let Some(line) = parser.next_line() {
            parser.quote =
                format!("line {} {:?}", parser.line, String::from_iter(line.trim().chars().take(32)));
            if let Err(fault) = parser.statement(line.trim()) {
                faults.push((fault, std::mem::take(&mut parser.quote)));
            }
        }
        if !parser.recognised {
            refuse!("this is not a DeHackEd patch: it has no section such as Thing, Frame or [STRINGS]");
        }
        let texts = &mut parser.all.vanilla.texts;
        let mut seen = HashSet::new();
        texts.reverse();
        texts.retain(|(key, _)| seen.insert(key.clone()));
        texts.reverse();
        if texts.len() > MAX_TEXTS {
            refuse!("the patch replaces more than {MAX_TEXTS} strings");
        }
        for (fault, quote) in faults {
            if fault == TOO_MANY {
                warnings.lose(place, fault, quote)
            } else {
                warnings.add(place, fault, quote)
            }
        }
        *self = parser.all;
        Ok(())
    }

    /// To be called after the last patch.
    pub(crate) fn finish(&mut self, warnings: &mut Warnings) {
        for frame in self.later.finish(&self.vanilla) {
            warnings.lose(
                "DeHackEd",
                "these frames' code pointers name a thing, frame or sound that cannot exist",
                frame,
            );
        }
    }

    /// The numbers by which maps can place the things that were given one, under later rules or vanilla's.
    pub(crate) fn thing_numbers(&self, is_later: bool) -> HashSet<i32> {
        let settings =
            if is_later { Vec::from_iter(&self.later.numbers) } else { self.vanilla.settings().collect() };
        let numbers =
            settings.into_iter().filter(|(field, _)| field.table == Table::Thing && field.slot == 0);
        numbers.map(|(_, number)| *number).collect()
    }
}

impl<'a> Parser<'a> {
    fn next_line(&mut self) -> Option<&'a str> {
        let (line, rest) =
            self.rest.split_once('\n').or((!self.rest.is_empty()).then_some((self.rest, "")))?;
        self.rest = rest;
        self.line += 1;
        Some(line)
    }

    fn statement(&mut self, line: &str) -> Result<(), Fault> {
        if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
            return Ok(());
        }
        // A heading may end in a name in brackets, which can hold anything.
        let head = line.split(['(', '#']).next().unwrap_or(line);
        let assignment = line.split_once('=').filter(|(key, _)| !key.contains('('));
        let lower = head.to_ascii_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        match (assignment, words.as_slice()) {
            (_, ["par", numbers @ ..]) if self.section == Section::Pars => self.par(numbers),
            (Some((key, value)), _) => {
                self.assign(&key.split_whitespace().collect::<Vec<_>>().join(" "), value.trim_start())
            }
            (None, ["patch", "file", "for", "dehacked", ..]) => {
                self.recognised = true;
                Ok(())
            }
            (None, _) => {
                let section = self.heading(&words, line);
                self.recognised |= matches!(section, Ok(Some(_)) | Err(OUT_OF_RANGE | TOO_MANY));
                match section {
                    Ok(Some(section)) => self.section = section,
                    Ok(None) => return Err(UNREADABLE),
                    Err(_) => self.section = Section::Skipped,
                }
                section.map(drop)
            }
        }
    }

    /// `None` if the line is no heading at all.
    fn heading(&mut self, words: &[&str], line: &str) -> Result<Option<Section>, Fault> {
        let fixed = |table, word: &str, count: u16| {
            let index = u16::try_from(number(word).ok_or(UNREADABLE)?).ok().filter(|&index| index < count);
            index.map(|index| Section::Row(table, index)).ok_or(OUT_OF_RANGE)
        };
        Ok(Some(match *words {
            ["thing", index, ..] => {
                let index = self.row(Kind::Thing, index)?.checked_sub(1).ok_or(OUT_OF_RANGE)?;
                let name = line.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
                if let Some((name, _)) = name.filter(|(name, _)| !name.trim().is_empty()) {
                    self.all.later.thing_names.insert(index, name.trim().chars().take(MAX_NAME).collect());
                }
                Section::Row(Table::Thing, index)
            }
            ["frame", index, ..] => Section::Row(Table::Frame, self.row(Kind::Frame, index)?),
            ["weapon", index, ..] => fixed(Table::Weapon, index, WEAPONS)?,
            ["ammo", index, ..] => fixed(Table::Ammo, index, AMMO)?,
            // "Pointer 12 (Frame 34)": only the frame counts.
            ["pointer", _, ..] => {
                let frame = line.split(['(', ')']).nth(1).and_then(|inside| inside.split_whitespace().last());
                Section::Row(Table::Frame, self.row(Kind::Frame, frame.ok_or(UNREADABLE)?)?)
            }
            ["misc"] | ["misc", _] => Section::Row(Table::Misc, 0),
            ["cheat"] | ["cheat", _] => Section::Cheats,
            ["text", old, new, ..] => {
                let original = self.letters(old)?;
                let text = self.letters(new)?;
                self.all.vanilla.texts.push((Text::Original(original.into()), text.into()));
                Section::Header
            }
            ["[strings]"] => Section::Strings,
            ["[pars]"] => Section::Pars,
            ["[codeptr]"] => Section::Pointers,
            ["[sprites]"] => Section::Renames(Some(Kind::Sprite)),
            ["[sounds]"] => Section::Renames(Some(Kind::Sound)),
            ["[music]"] => Section::Renames(None),
            ["[helper]"] => Section::Helper,
            ["include", .., file] => {
                self.all.included.push(file.trim_matches('"').into());
                return Err(INCLUDE);
            }
            ["sound" | "sprite", _, ..] => return Err(OFFSETS),
            [name] if name.starts_with('[') => return Err(UNSUPPORTED),
            _ => return Ok(None),
        }))
    }

    /// The number of a row, which is thereby in use.
    fn row(&mut self, kind: Kind, word: &str) -> Result<u16, Fault> {
        let value = number(word).ok_or(UNREADABLE)?;
        if value < -1 {
            self.all.needs.note_id24(format_args!("{} has {}", self.place, self.quote));
        }
        self.accept(kind, value).map(|value| value as u16)
    }

    /// The value as the engine holds it. If it names a row, that is thereby in use.
    fn accept(&mut self, kind: Kind, value: i32) -> Result<i32, Fault> {
        let is_past_limit = kind.origin(value).is_later();
        let value = kind.accept(value).ok_or(if is_past_limit { TOO_MANY } else { OUT_OF_RANGE })?;
        self.all.later.make_room(kind, value);
        self.outgrow(kind.origin(value));
        Ok(value)
    }

    fn need(&mut self, level: Complevel) {
        self.all.needs.note(level, format_args!("{} has {}", self.place, self.quote));
    }

    /// As [`Self::need`], for what a patch cannot work without.
    fn outgrow(&mut self, level: Complevel) {
        self.all.later.outgrows_vanilla |= level.is_later();
        self.need(level);
    }

    /// The next `count` characters, across lines.
    fn letters(&mut self, count: &str) -> Result<&'a str, Fault> {
        let count: usize = count.parse().map_err(|_| UNREADABLE)?;
        let end = self.rest.char_indices().nth(count).map_or(self.rest.len(), |(end, _)| end);
        let (letters, rest) = self.rest.split_at(end);
        self.rest = rest;
        self.line += letters.matches('\n').count();
        if letters.chars().count() < count { Err(UNREADABLE) } else { Ok(letters) }
    }

    fn assign(&mut self, key: &str, value: &str) -> Result<(), Fault> {
        let bare = value.split(['#', ';']).next().unwrap_or(value).trim();
        match self.section {
            Section::Row(table, index) => return self.field(table, index, key, bare),
            Section::Strings => self.string(key, value),
            Section::Pointers => {
                let lower = key.to_ascii_lowercase();
                let index = self.row(Kind::Frame, lower.strip_prefix("frame ").ok_or(UNREADABLE)?)?;
                let name = bare.strip_prefix("A_").or(bare.strip_prefix("a_")).unwrap_or(bare);
                if let Some(source) = names::frame_with_action(name) {
                    return self.set(
                        Field { table: Table::Frame, index, slot: ACTION },
                        Kind::Frame,
                        source.into(),
                    );
                }
                let pointer = Pointer::named(name).ok_or(UNSUPPORTED)?;
                self.outgrow(pointer.origin());
                self.all.later.actions.insert(index, Code::Named(pointer));
            }
            Section::Cheats => {
                // DeHackEd pads a shortened cheat with the byte 255.
                let letters = value.chars().take_while(char::is_ascii_graphic).take(MAX_CHEAT);
                let letters: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
                self.all.vanilla.cheats.insert(names::cheat(key).ok_or(UNSUPPORTED)?, letters);
            }
            Section::Renames(kind) => return self.rename(kind, key, bare),
            Section::Helper if key.eq_ignore_ascii_case("type") => {
                self.all.later.helper = self.row(Kind::Thing, bare)?.checked_sub(1);
            }
            Section::Header => match key.to_ascii_lowercase().as_str() {
                "doom version" if bare == "12" => return Err(OLD),
                "doom version" | "patch format" => {
                    self.recognised = true;
                    match bare {
                        "2021" => self.need(Complevel::Mbf21),
                        "2024" => self.all.needs.note_id24(format_args!("{} has {}", self.place, self.quote)),
                        _ => {}
                    }
                }
                _ => return Err(UNREADABLE),
            },
            Section::Pars | Section::Helper => return Err(UNREADABLE),
            Section::Skipped => {}
        }
        Ok(())
    }

    /// The key is the old name, or with DSDHacked the row's number.
    fn rename(&mut self, kind: Option<Kind>, key: &str, name: &str) -> Result<(), Fault> {
        let is_sprite = kind == Some(Kind::Sprite);
        let case = if is_sprite { str::to_ascii_uppercase } else { str::to_ascii_lowercase };
        self.all.vanilla.texts.push((Text::Original(case(key)), case(name)));
        let Some(kind) = kind.filter(|_| key.bytes().all(|letter| letter.is_ascii_digit())) else {
            return Ok(());
        };
        let lengths = if is_sprite { 4..=4 } else { 1..=6 };
        if !lengths.contains(&name.len()) || !name.bytes().all(|letter| letter.is_ascii_graphic()) {
            return Err(UNREADABLE);
        }
        let index = self.row(kind, key)?;
        self.need(Complevel::Mbf21);
        let Later { sprites, sounds, .. } = &mut self.all.later;
        if is_sprite { sprites } else { sounds }.insert(index, case(name));
        Ok(())
    }

    fn field(&mut self, table: Table, index: u16, key: &str, value: &str) -> Result<(), Fault> {
        let fields = names::fields(table);
        if key.eq_ignore_ascii_case("ID24 Bits") {
            self.all.needs.note_id24(format_args!("{} has {}", self.place, self.quote));
        }
        let slot = fields.iter().position(|(name, _)| name.eq_ignore_ascii_case(key)).ok_or(UNSUPPORTED)?;
        let (field, kind) = (Field { table, index, slot: slot as u8 }, fields[slot].1);
        if let Kind::Flags(known) = kind {
            return self.flags(field, known, value);
        }
        let number = value.split_whitespace().next().and_then(Number::parse).ok_or(UNREADABLE)?;
        self.set(field, kind, number)
    }

    /// An unknown flag must not cost the thing all its others.
    fn flags(&mut self, field: Field, known: &str, value: &str) -> Result<(), Fault> {
        let read = |flag: &dyn Fn(&str) -> Option<i32>| {
            let words = value.split(['+', '|', ',', ' ', '\t']).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(|word| Number::parse(word).or(flag(word).map(Number::from))))
        };
        let old = read(&names::vanilla_flag).into_iter().flatten();
        if let Some(whole) = old.clone().filter(|flag| !flag.has_point).reduce(Number::with) {
            self.set_for_vanilla(field, whole);
        }
        if let Some(all) = old.reduce(Number::with) {
            self.set_for_vanilla(field, all);
        }
        let flags = read(&|name| names::flag(known, name));
        let all = flags.iter().flatten().copied().reduce(Number::with).ok_or(UNREADABLE)?;
        if known == names::FLAGS {
            self.need(names::origin_of_flags(all.value));
        }
        self.set_for_later(field, all)?;
        if flags.iter().all(Option::is_some) { Ok(()) } else { Err(UNSUPPORTED) }
    }

    fn set(&mut self, field: Field, kind: Kind, number: Number) -> Result<(), Fault> {
        let number = Number { value: self.accept(kind, number.value)?, ..number };
        if !kind.origin(number.value).is_later() {
            self.set_for_vanilla(field, number);
        }
        self.set_for_later(field, number)
    }

    /// Does nothing if vanilla lacks the field.
    fn set_for_vanilla(&mut self, field: Field, number: Number) {
        let row = match field.table {
            Table::Thing => Kind::Thing.origin(i32::from(field.index) + 1),
            Table::Frame => Kind::Frame.origin(field.index.into()),
            _ => Complevel::Vanilla,
        };
        if row.is_later() || names::origin(field.table, field.slot) != Some(Complevel::Vanilla) {
            return;
        }
        let Patch { numbers, decimals, .. } = &mut self.all.vanilla;
        if number.has_point {
            decimals.insert(field, number.value);
        } else {
            numbers.insert(field, number.value);
            decimals.remove(&field);
        }
    }

    fn set_for_later(&mut self, field: Field, number: Number) -> Result<(), Fault> {
        self.need(names::origin(field.table, field.slot).unwrap_or(Complevel::Vanilla));
        if (field.table, field.slot) == (Table::Frame, ACTION) {
            let source =
                if number.value.cast_unsigned() < Counts::default().frames { number.value } else { 0 };
            self.all.later.actions.insert(field.index, Code::OfFrame(source as u16));
        } else {
            self.all.later.numbers.insert(field, number.value);
        }
        if number.has_fraction { Err(FRACTION) } else { Ok(()) }
    }

    fn string(&mut self, name: &str, first: &str) {
        let mut text = String::new();
        let mut line = first;
        while let Some(start) = line.strip_suffix('\\') {
            text.push_str(start);
            line = self.next_line().unwrap_or_default().trim();
        }
        text.push_str(line);
        self.all.vanilla.texts.push((Text::Named(name.to_ascii_uppercase()), unescape(&text)));
    }

    fn par(&mut self, words: &[&str]) -> Result<(), Fault> {
        let (time, place) = words.split_last().ok_or(UNREADABLE)?;
        let time = Number::parse(time).ok_or(UNREADABLE)?;
        let place: Option<Vec<_>> = place.iter().map(|word| number(word)).collect();
        let (episode, map) = match (place.as_deref(), time.value) {
            (Some(&[episode @ 1..=3, map @ 1..=9]), 0..=MAX_PAR) => (episode, map),
            (Some(&[map @ 1..=32]), 0..=MAX_PAR) => (0, map),
            // Vanilla has no par times for the fourth episode, and shows none.
            (Some([4, 1..=9]), _) => return Ok(()),
            (Some([_] | [_, _]), _) => return Err(OUT_OF_RANGE),
            _ => return Err(UNREADABLE),
        };
        self.set(Field { table: Table::Par, index: map as u16, slot: episode as u8 }, Kind::Number, time)
    }
}
