//! What will not play as its author meant.

use std::fmt::Display;

/// More lines than this would bury the first ones.
const MAX_LINES: usize = 100;
const MAX_LISTED: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Warnings {
    /// A place, a kind of fault and its cases.
    lines: Vec<(String, &'static str, Vec<String>)>,
    overflowed: bool,
    /// The first of them that changes play, or that is owed to a limit of ours.
    loss: Option<String>,
}

impl Warnings {
    /// Cases of one `fault` in one `place` share a line.
    pub(crate) fn add(&mut self, place: &str, fault: &'static str, case: impl Display) {
        let line = self.lines.iter().position(|line| line.0 == place && line.1 == fault);
        match line {
            Some(line) => {
                let cases = &mut self.lines[line].2;
                let case = case.to_string();
                if cases.len() <= MAX_LISTED && !cases.contains(&case) {
                    cases.push(case);
                }
            }
            None if self.lines.len() < MAX_LINES => {
                self.lines.push((place.into(), fault, vec![case.to_string()]))
            }
            None => self.overflowed = true,
        }
    }

    /// As [`Self::add`], for something without which the game should not start unless the user insists.
    pub(crate) fn lose(&mut self, place: &str, fault: &'static str, case: impl Display) {
        self.loss.get_or_insert_with(|| format!("{place}: {fault}: {case}"));
        self.add(place, fault, case);
    }

    pub(crate) fn loss(&self) -> Option<&str> {
        self.loss.as_deref()
    }

    /// Takes over the lines of another, as far as there is room.
    pub(crate) fn extend(&mut self, other: &Self) {
        let room = MAX_LINES - self.lines.len();
        self.overflowed |= other.lines.len() > room;
        self.lines.extend(other.lines.iter().take(room).cloned());
    }

    pub(crate) fn into_lines(self) -> Vec<String> {
        let lines = self.lines.into_iter().map(|(place, fault, cases)| {
            let more = if cases.len() > MAX_LISTED { " and more" } else { "" };
            format!("{place}: {fault}: {}{more}", cases[..cases.len().min(MAX_LISTED)].join(", "))
        });
        lines.chain(self.overflowed.then(|| "further warnings are not shown".into())).collect()
    }
}
