//! A run played from its start to its end, to learn how it went. The command and the page both use this.

use model::{HappeningKind, NewGame, Observe, Outcome, Phase, Start, Step, TIC_RATE, Thing, Tic};
use serde::Serialize;

use super::category::Judge;
use super::fit::Fit;
use super::footer::Footer;
use super::levels::{Levels, deaths};
use super::tape::Tape;

/// [`Reading::advance`] goes this far.
const STRIDE: usize = TIC_RATE as usize;

/// The frame function, without frames.
type Function<'a, E> = &'a mut dyn FnMut(Step) -> Result<Outcome, E>;

/// A run's tics, of which none repeats.
pub enum Input {
    Tics(Vec<Tic>),
    Tape(Box<Tape>),
}

impl From<Vec<Tic>> for Input {
    fn from(tics: Vec<Tic>) -> Self {
        Self::Tics(tics)
    }
}

impl From<Tape> for Input {
    fn from(tape: Tape) -> Self {
        Self::Tape(tape.into())
    }
}

impl Input {
    fn len(&self) -> usize {
        match self {
            Self::Tics(tics) => tics.len(),
            Self::Tape(tape) => tape.len(),
        }
    }

    /// Counted from 0.
    pub fn tic(&self, tic: usize) -> Tic {
        match self {
            Self::Tics(tics) => tics[tic].clone(),
            Self::Tape(tape) => tape.tic(tic),
        }
    }
}

/// A second of play takes one step, unless something happens in it whose exact tic matters.
pub struct Reading {
    tics: Input,
    played: usize,
    now: Outcome,
    rules: NewGame,
    levels: Levels,
    marks: Vec<Mark>,
    /// `None` for a run that begins in the middle of a game.
    judge: Option<Judge>,
    fit: Fit,
}

/// A place in a run: after `tic` of its tics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Mark {
    Level { tic: usize, map: String },
    Death { tic: usize, seat: u8 },
}

/// How a run went, as far as it has been read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Results {
    pub levels: Levels,
    /// In tics, of the levels that were finished.
    pub time: Option<u32>,
    /// 1 to 5.
    pub skill: u8,
    /// As dsda-doom names it. A run that begins in the middle of a game has none.
    pub category: Option<&'static str>,
}

impl Reading {
    pub fn begin<E>(start: Start, tics: impl Into<Input>, function: Function<E>) -> Result<Self, E> {
        let is_whole = matches!(start, Start::New(_));
        let observe = Observe { rules: true, ..Observe::default() };
        let first = function(Step { start, observe, ..Step::default() })?;
        let rules = first.observation.rules.clone().unwrap_or_default();
        let mut reading = Self {
            tics: tics.into(),
            played: 0,
            now: Outcome::default(),
            judge: is_whole.then(|| Judge::new(rules.clone())),
            rules,
            levels: Levels::default(),
            marks: Vec::new(),
            fit: Fit::default(),
        };
        reading.note(first, 0, function)?;
        Ok(reading)
    }

    /// Plays one more second. After an error, [`Self::played`] counts the tics before the one that failed.
    pub fn advance<E>(&mut self, function: Function<E>) -> Result<(), E> {
        let (before, span) = (self.now.clone(), self.played..self.tics.len().min(self.played + STRIDE));
        let tics = Vec::from_iter(span.map(|tic| self.tics.tic(tic)));
        match function(self.step(&tics)) {
            Ok(after) if self.is_quiet(&after) => self.note(after, tics.len(), function)?,
            _ => {
                for tic in tics.chunks(1) {
                    if !self.is_over() {
                        let after = function(self.step(tic))?;
                        self.note(after, 1, function)?;
                    }
                }
            }
        }
        self.fit.note(&before, &tics, &self.now);

        // An exit takes effect on the next tic, which a demo need not have.
        if self.is_over()
            && let Ok(after) = function(self.step(&[Tic::default()]))
            && ends_level(&after)
        {
            self.finish_level(function)?;
        }
        Ok(())
    }

    /// All tics have been played, or the game has ended before them.
    pub fn is_over(&self) -> bool {
        self.played == self.tics.len() || self.now.phase == Phase::Title
    }

    pub fn input(&self) -> &Input {
        &self.tics
    }

    pub fn played(&self) -> usize {
        self.played
    }

    /// The game after the tics that have been played.
    pub fn outcome(&self) -> &Outcome {
        &self.now
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn results(&self) -> Results {
        Results {
            levels: self.levels.clone(),
            time: self.levels.total_time(),
            skill: self.rules.skill,
            category: self.judge.as_ref().map(Judge::category),
        }
    }

    /// A warning, if the demo that has been read seems to be of other data than the game of this `title`.
    pub fn misfit(&self, footer: &Footer, title: &str) -> Option<String> {
        let last = self.levels.rows().last().filter(|last| !last.finished)?;
        let lacks_files = self.levels.total_time().is_none() && footer.is_other_than(title);
        let sign = self.fit.sign().map(|sign| format!("in {} {sign}", last.map));
        let signs: Vec<_> = [sign.clone(), footer.describe()].into_iter().flatten().collect();
        (lacks_files || sign.is_some())
            .then(|| format!("it seems to be for other game data than {title}: {}", signs.join(", and ")))
    }

    fn step(&self, tics: &[Tic]) -> Step {
        Step { start: Start::State(self.now.state.clone()), tics: tics.to_vec(), ..Step::default() }
    }

    /// Whether an outcome of many tics tells all that those of each would.
    fn is_quiet(&self, after: &Outcome) -> bool {
        let standing = |it: &Outcome| (it.phase, it.players.each_ref().map(|it| Some(it.as_ref()?.dead)));
        standing(&self.now) == standing(after)
            && self.now.map == after.map
            && !ends_level(after)
            && deaths(after).next().is_none()
            && self.judge.as_ref().is_none_or(|judge| judge.can_skip_to(after))
    }

    fn note<E>(&mut self, after: Outcome, tics: usize, function: Function<E>) -> Result<(), E> {
        self.played += tics;
        if ends_level(&after) {
            self.finish_level(function)?;
        }
        let tic = self.played;
        let entered = self.levels.note(&after);
        self.marks.extend(entered.map(|map| Mark::Level { tic, map: map.into() }));
        self.marks.extend(deaths(&after).map(|seat| Mark::Death { tic, seat }));
        if entered.is_some() {
            self.fit = Fit::default();
        }
        if let Some(judge) = &mut self.judge {
            if entered.is_some() {
                judge.enter_level(things(&after, function)?);
            }
            judge.note(&self.now, &after);
            if judge.follows_barrels(&after) {
                judge.note_blasts(&things(&self.now, function)?, &things(&after, function)?, &after);
            }
        }
        self.now = after;
        Ok(())
    }

    /// `now` is the level's last tic.
    fn finish_level<E>(&mut self, function: Function<E>) -> Result<(), E> {
        if let (Some(row), Some(judge)) = (self.levels.finish(), &mut self.judge) {
            judge.finish_level(row, &things(&self.now, function)?);
        }
        Ok(())
    }
}

fn things<E>(outcome: &Outcome, function: Function<E>) -> Result<Vec<Thing>, E> {
    let observe = Observe { world: true, ..Observe::default() };
    let seen = function(Step { start: Start::State(outcome.state.clone()), observe, ..Step::default() })?;
    Ok(seen.observation.world.unwrap_or_default().things)
}

fn ends_level(outcome: &Outcome) -> bool {
    outcome.happenings.iter().any(|it| matches!(it.kind, HappeningKind::LevelEnd { .. }))
}
