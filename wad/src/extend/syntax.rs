//! UMAPINFO's grammar: `map NAME { key = value, value ... }`, with comments as in C.

use crate::{Error, refuse};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// An identifier or a number, in lower case.
    Word(String),
    Text(String),
}

pub(super) struct Setting {
    pub(super) line: usize,
    /// In lower case.
    pub(super) key: String,
    pub(super) values: Vec<Value>,
}

pub(super) struct Block {
    pub(super) map: String,
    pub(super) settings: Vec<Setting>,
}

struct Scanner<'a> {
    rest: &'a str,
    line: usize,
}

pub(super) fn parse(text: &str) -> Result<Vec<Block>, Error> {
    let mut scanner = Scanner { rest: text, line: 1 };
    let mut blocks = Vec::new();
    while !scanner.peek().is_empty() {
        blocks.push(scanner.block().map_err(|error| error.within(format_args!("line {}", scanner.line)))?);
    }
    Ok(blocks)
}

impl<'a> Scanner<'a> {
    fn block(&mut self) -> Result<Block, Error> {
        if self.word("`map`")? != "map" {
            refuse!("an entry must start with `map`");
        }
        let (Value::Word(map) | Value::Text(map)) = self.value()?;
        self.expect('{')?;
        let mut settings = Vec::new();
        while !self.take('}') {
            let (key, line) = (self.word("a key or `}`")?, self.line);
            self.expect('=')?;
            let mut values = vec![self.value()?];
            while self.take(',') {
                values.push(self.value()?);
            }
            settings.push(Setting { line, key, values });
        }
        Ok(Block { map, settings })
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count();
        self.rest = rest;
        passed
    }

    /// What follows any spaces and comments.
    fn peek(&mut self) -> &'a str {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.rest,
            };
            self.advance(self.rest[2..].find(end).map_or(self.rest.len(), |at| 2 + at + end.len()));
        }
    }

    fn take(&mut self, mark: char) -> bool {
        let is_next = self.peek().starts_with(mark);
        self.advance(is_next.into());
        is_next
    }

    fn expect(&mut self, mark: char) -> Result<(), Error> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        match self.rest.chars().next() {
            Some(found) => Error(format!("{wanted} should come here, not {found:?}")),
            None => Error(format!("it ends where {wanted} should come")),
        }
    }

    fn word(&mut self, wanted: &str) -> Result<String, Error> {
        let rest = self.peek();
        match rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"_-+.".contains(it)).count() {
            0 => Err(self.unexpected(wanted)),
            length => Ok(self.advance(length).to_ascii_lowercase()),
        }
    }

    fn value(&mut self) -> Result<Value, Error> {
        if !self.take('"') {
            return self.word("a value").map(Value::Word);
        }
        let mut text = String::new();
        let mut letters = self.rest.char_indices();
        while let Some((at, letter)) = letters.next() {
            match letter {
                '"' => {
                    self.advance(at + 1);
                    return Ok(Value::Text(text));
                }
                '\\' => text.extend(letters.next().map(|(_, next)| if next == 'n' { '\n' } else { next })),
                _ => text.push(letter),
            }
        }
        refuse!("a string has no closing quotation mark")
    }
}
