//! Reads a patch line by line. A line that cannot be used is reported and skipped, as other ports do.

use std::collections::HashSet;

use super::names::{self, Kind};
use super::text::{Number, decode, number, unescape};
use super::{ACTION, AMMO, FRAMES, Field, Patch, THINGS, Table, Text, WEAPONS};
use crate::warnings::Warnings;
use crate::{Error, refuse};

/// The engine has about 1,000 strings.
const MAX_TEXTS: usize = 4096;
/// What the engine's buffer for a cheat holds.
const MAX_CHEAT: usize = 24;
/// The engine counts a par time in tics.
const MAX_PAR: i32 = i32::MAX / model::TIC_RATE as i32;

/// Why a line was skipped.
type Fault = &'static str;
const UNREADABLE: Fault = "lines that cannot be read are ignored";
const OUT_OF_RANGE: Fault = "numbers beyond vanilla's tables (for MBF or a later engine) are ignored";
const UNSUPPORTED: Fault = "sections, fields, flags and code pointers that vanilla lacks are ignored";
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
    /// New names of sprites, sounds or music, whose originals are in upper case or not.
    Renames {
        upper: bool,
    },
    Skipped,
}

struct Parser<'a> {
    patch: Patch,
    rest: &'a str,
    line: usize,
    section: Section,
    /// Whether anything showed this to be a patch.
    recognised: bool,
}

impl Patch {
    pub(crate) fn read(&mut self, place: &str, bytes: &[u8], warnings: &mut Warnings) -> Result<(), Error> {
        let text = decode(bytes)?;
        let mut parser =
            Parser { patch: self.clone(), rest: &text, line: 0, section: Section::Header, recognised: false };
        let mut faults = Vec::new();
        while let Some(line) = parser.next_line() {
            let number = parser.line;
            if let Err(fault) = parser.statement(line.trim()) {
                faults.push((fault, number, line.trim()));
            }
        }
        if !parser.recognised {
            refuse!("this is not a DeHackEd patch: it has no section such as Thing, Frame or [STRINGS]");
        }
        let mut patch = parser.patch;
        let mut seen = HashSet::new();
        patch.texts.reverse();
        patch.texts.retain(|(key, _)| seen.insert(key.clone()));
        patch.texts.reverse();
        if patch.texts.len() > MAX_TEXTS {
            refuse!("the patch replaces more than {MAX_TEXTS} strings");
        }
        for (fault, number, line) in faults {
            let start: String = line.chars().take(32).collect();
            warnings.add(place, fault, format_args!("line {number} {start:?}"));
        }
        *self = patch;
        Ok(())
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
                self.recognised |= matches!(section, Ok(Some(_)) | Err(OUT_OF_RANGE));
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
        let row = |table, word: &str, first: i32, count: u16| {
            let index = number(word).ok_or(UNREADABLE)?.wrapping_sub(first);
            let index = u16::try_from(index).ok().filter(|&index| index < count).ok_or(OUT_OF_RANGE)?;
            Ok(Section::Row(table, index))
        };
        Ok(Some(match *words {
            ["thing", index, ..] => row(Table::Thing, index, 1, THINGS)?,
            ["frame", index, ..] => row(Table::Frame, index, 0, FRAMES)?,
            ["weapon", index, ..] => row(Table::Weapon, index, 0, WEAPONS)?,
            ["ammo", index, ..] => row(Table::Ammo, index, 0, AMMO)?,
            // "Pointer 12 (Frame 34)": only the frame counts.
            ["pointer", _, ..] => {
                let frame = line.split(['(', ')']).nth(1).and_then(|inside| inside.split_whitespace().last());
                row(Table::Frame, frame.ok_or(UNREADABLE)?, 0, FRAMES)?
            }
            ["misc"] | ["misc", _] => Section::Row(Table::Misc, 0),
            ["cheat"] | ["cheat", _] => Section::Cheats,
            ["text", old, new, ..] => {
                let original = self.letters(old)?;
                let text = self.letters(new)?;
                self.patch.texts.push((Text::Original(original.into()), text.into()));
                Section::Header
            }
            ["[strings]"] => Section::Strings,
            ["[pars]"] => Section::Pars,
            ["[codeptr]"] => Section::Pointers,
            ["[sprites]"] => Section::Renames { upper: true },
            ["[sounds]" | "[music]"] => Section::Renames { upper: false },
            ["sound" | "sprite" | "include", _, ..] => return Err(UNSUPPORTED),
            [name] if name.starts_with('[') => return Err(UNSUPPORTED),
            _ => return Ok(None),
        }))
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
                let frame =
                    key.to_ascii_lowercase().strip_prefix("frame ").and_then(number).ok_or(UNREADABLE)?;
                let index = Kind::Frame.accept(frame).ok_or(OUT_OF_RANGE)? as u16;
                let source = names::frame_with_action(bare).ok_or(UNSUPPORTED)?;
                self.set(Field { table: Table::Frame, index, slot: ACTION }, source.into())?;
            }
            Section::Cheats => {
                // DeHackEd pads a shortened cheat with the byte 255.
                let letters = value.chars().take_while(char::is_ascii_graphic).take(MAX_CHEAT);
                let letters: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
                self.patch.cheats.insert(names::cheat(key).ok_or(UNSUPPORTED)?, letters);
            }
            Section::Renames { upper } => {
                let case = if upper { str::to_ascii_uppercase } else { str::to_ascii_lowercase };
                self.patch.texts.push((Text::Original(case(key)), case(bare)));
            }
            Section::Header => match key.to_ascii_lowercase().as_str() {
                "doom version" if bare == "12" => return Err(OLD),
                "doom version" | "patch format" => self.recognised = true,
                _ => return Err(UNREADABLE),
            },
            Section::Pars => return Err(UNREADABLE),
            Section::Skipped => {}
        }
        Ok(())
    }

    fn field(&mut self, table: Table, index: u16, key: &str, value: &str) -> Result<(), Fault> {
        let fields = names::fields(table);
        let slot = fields.iter().position(|(name, _)| name.eq_ignore_ascii_case(key)).ok_or(UNSUPPORTED)?;
        let kind = fields[slot].1;
        let field = Field { table, index, slot: slot as u8 };
        if kind == Kind::Flags {
            return self.flags(field, value);
        }
        let number = value.split_whitespace().next().and_then(Number::parse).ok_or(UNREADABLE)?;
        self.set(field, Number { value: kind.accept(number.value).ok_or(OUT_OF_RANGE)?, ..number })
    }

    /// A flag of a later engine, such as TRANSLUCENT, must not cost the thing all its others.
    fn flags(&mut self, field: Field, value: &str) -> Result<(), Fault> {
        let words = value.split(['+', '|', ',', ' ', '\t']).filter(|word| !word.is_empty());
        let flags =
            Vec::from_iter(words.map(|word| Number::parse(word).or(names::flag(word).map(Number::from))));
        let known = flags.iter().flatten().copied();
        if let Some(whole) = known.clone().filter(|flag| !flag.has_point).reduce(Number::with) {
            self.set(field, whole)?;
        }
        self.set(field, known.reduce(Number::with).ok_or(UNREADABLE)?)?;
        if flags.iter().all(Option::is_some) { Ok(()) } else { Err(UNSUPPORTED) }
    }

    fn set(&mut self, field: Field, number: Number) -> Result<(), Fault> {
        if number.has_point {
            self.patch.decimals.insert(field, number.value);
        } else {
            self.patch.numbers.insert(field, number.value);
            self.patch.decimals.remove(&field);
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
        self.patch.texts.push((Text::Named(name.to_ascii_uppercase()), unescape(&text)));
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
        self.set(Field { table: Table::Par, index: map as u16, slot: episode as u8 }, time)
    }
}
