//! Plays a copy of the game a tic at a time, looks around as it goes, and keeps the story.

use std::sync::Arc;

use anyhow::Result;
use atlas::geometry::{Point, minus, norm};
use atlas::{Memory, Truth, Walker};
use model::{
    Agent, Cmd, HappeningKind, Hurt, Line, NamedThing, NewGame, Observe, Outcome, Phase, Player, Start, Step,
    Tic,
};
use serde::Serialize;
use wire::Encoding;

use crate::table::{AGENT, Moment, Table};

/// The share of a body's speed that is left after a tic on the ground.
const FRICTION: f64 = 0.90625;
/// No run goes this far in a tic.
const LEAP: f64 = 48.0;
/// A running player goes about 64 units in this many tics.
const TICS_BETWEEN_GLANCES: u32 = 6;
/// A new player's weapon is still out of sight for this long.
const TICS_TO_RAISE: u32 = 15;
const SURROUNDINGS: Observe = Observe { world: true, ..AGENT };

/// The engine aims at most 5 up or down for 8 across, from 36 above the player's feet. Most monsters are 56 high.
pub fn is_too_steep(thing: &NamedThing) -> bool {
    let (feet, head) = (thing.above - 36, thing.above + 56 - 36);
    8 * feet.max(-head) > 5 * thing.distance
}

/// Why `go` ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Arrived,
    Hurt,
    Sighted,
    Blocked,
    NoWay,
    Risk,
    Explored,
    Time,
}

/// What happened in an act.
#[derive(Default)]
pub struct Story {
    pub notes: Vec<String>,
    /// Those that the player could tell.
    pub happenings: Vec<HappeningKind>,
    pub hurt: Option<Hurt>,
    pub shots: u32,
    /// The name of what was hit, once for each tic in which it was.
    pub hits: Vec<String>,
    pub stop: Option<Stop>,
    /// Whether `use` did anything.
    pub worked: Option<bool>,
}

pub struct Pilot<'a> {
    table: &'a mut Table,
    pub last: Outcome,
    lines: Arc<Vec<Line>>,
    pub memory: Memory,
    /// As of the last glance.
    pub agent: Agent,
    pub story: Story,
    /// Map units in a tic.
    pub speed: Point,
    tics_unseeing: u32,
    /// By a death or an exit. What is left of the act is dropped, so that it does not skip past either.
    is_cut_short: bool,
    pub is_in_a_new_level: bool,
    /// What was known as a switch was worked.
    pub before_switch: Option<Memory>,
    /// These are set as things happen, and cleared by whoever heeds them.
    pub blow: Option<Hurt>,
    /// Whether there has been a glance.
    pub has_news: bool,
    pub saw_movement: bool,
    pub is_teleported: bool,
}

impl<'a> Pilot<'a> {
    pub fn begin(table: &'a mut Table, rules: NewGame) -> Result<Self> {
        let tics = vec![Tic { repeat: TICS_TO_RAISE, ..Tic::default() }];
        Self::new(table, Step { start: Start::New(rules), tics, ..Step::default() }, &Moment::default())
    }

    pub fn resume(table: &'a mut Table) -> Result<Self> {
        let now = table.now()?;
        Self::new(table, Step { start: Start::State(now.state.clone()), ..Step::default() }, &now)
    }

    fn new(table: &'a mut Table, step: Step, from: &Moment) -> Result<Self> {
        let mut last = table.try_out(Step { observe: AGENT, ..step }, Encoding::None)?.outcome;
        let mut pilot = Self {
            table,
            agent: last.observation.agent.take().unwrap_or_default(),
            last,
            lines: from.lines.clone(),
            memory: from.memory.clone(),
            story: Story::default(),
            speed: [0.0; 2],
            tics_unseeing: 0,
            is_cut_short: false,
            is_in_a_new_level: false,
            before_switch: None,
            blow: None,
            has_news: false,
            saw_movement: false,
            is_teleported: false,
        };
        pilot.drop_hidden();
        Ok(pilot)
    }

    /// Makes the copy the game in progress.
    pub fn finish(mut self) -> Result<Story> {
        self.look_closely()?;
        let places = if self.is_alive() { self.memory.places(&self.walker()) } else { Vec::new() };
        self.table.go_on_from(Moment {
            state: self.last.state,
            lines: self.lines,
            memory: self.memory,
            places,
        });
        Ok(self.story)
    }

    pub fn player(&self) -> Player {
        self.last.players[0].clone().unwrap_or_default()
    }

    pub fn walker(&self) -> Walker {
        Walker::of(&self.player())
    }

    fn is_alive(&self) -> bool {
        self.last.phase == Phase::Level && !self.player().dead
    }

    pub fn is_playing(&self) -> bool {
        self.is_alive() && !self.is_cut_short
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.story.notes.last() != Some(&note) {
            self.story.notes.push(note);
        }
    }

    /// What a tic would give, or with no command how things stand.
    pub fn try_out(&mut self, state: Vec<u8>, cmd: Option<Cmd>, observe: Observe) -> Result<Outcome> {
        let tics = Vec::from_iter(cmd.map(|_| Tic { cmds: [cmd, None, None, None], ..Tic::default() }));
        let step = Step { start: Start::State(state), tics, observe, ..Step::default() };
        Ok(self.table.try_out(step, Encoding::None)?.outcome)
    }

    fn observe(&mut self, observe: Observe) -> Result<()> {
        let seen = self.try_out(self.last.state.clone(), None, observe)?.observation;
        self.agent = seen.agent.unwrap_or_default();
        if let Some(lines) = seen.lines.filter(|lines| *lines != *self.lines) {
            self.lines = Arc::new(lines);
        }
        self.drop_hidden();
        if let Some(world) = seen.world.filter(|_| self.is_alive()) {
            let (complevel, in_sight) = (self.table.info.complevel, &self.agent.things);
            let (truth, walker) = (
                Truth { lines: &self.lines, world: &world, complevel, tic: self.last.tic, in_sight },
                self.walker(),
            );
            self.saw_movement |= self.memory.glance(truth, &walker);
            (self.tics_unseeing, self.has_news) = (0, true);
        }
        Ok(())
    }

    fn drop_hidden(&mut self) {
        let eye = self.walker().at;
        atlas::drop_hidden(&mut self.agent.things, &self.lines, eye);
    }

    pub fn glance(&mut self) -> Result<()> {
        if self.tics_unseeing == 0 { Ok(()) } else { self.observe(SURROUNDINGS) }
    }

    /// A glance that also finds which lines are used up.
    pub fn look_closely(&mut self) -> Result<()> {
        self.observe(Observe { lines: true, ..SURROUNDINGS })
    }

    /// Only updates `agent`.
    pub fn watch(&mut self) -> Result<()> {
        self.observe(AGENT)
    }

    pub fn tic(&mut self, cmd: Cmd) -> Result<()> {
        if self.is_cut_short {
            return Ok(());
        }
        let (from, now) =
            (self.walker().at, self.try_out(self.last.state.clone(), Some(cmd), Observe::NOTHING)?);
        let before = std::mem::replace(&mut self.last, now);
        if self
            .last
            .happenings
            .iter()
            .any(|it| matches!(it.kind, HappeningKind::Damage { player: Some(0), .. }))
        {
            // Only the step that holds a blow tells who dealt it.
            self.agent = self.try_out(before.state, Some(cmd), AGENT)?.observation.agent.unwrap_or_default();
            self.drop_hidden();
            self.feel();
        }
        self.record();

        let stride = minus(self.walker().at, from);
        let is_new_level = self.last.phase == Phase::Level
            && (before.phase != Phase::Level || self.last.level.time < before.level.time);
        self.speed = stride.map(|it| it * FRICTION);
        self.tics_unseeing += 1;
        if is_new_level {
            (self.memory, self.speed, self.is_in_a_new_level) = (Memory::default(), [0.0; 2], true);
            self.look_closely()
        } else if norm(stride) > LEAP && self.is_playing() {
            self.memory.note_teleport(from, self.walker().at);
            (self.is_teleported, self.speed) = (true, [0.0; 2]);
            self.look_closely()
        } else if self.tics_unseeing >= TICS_BETWEEN_GLANCES && self.is_alive() {
            self.glance()
        } else {
            Ok(())
        }
    }

    fn feel(&mut self) {
        if let Some(blow) = self.agent.hurt.clone() {
            let before = self.story.hurt.take();
            let amount = blow.amount.saturating_add(before.as_ref().map_or(0, |it| it.amount));
            self.story.hurt = Some(Hurt { amount, by: blow.by.clone().or(before.and_then(|it| it.by)) });
            self.blow = Some(blow);
        }
    }

    /// A stray shot tells nothing of what it hits out of sight.
    fn record(&mut self) {
        let is_in_sight = |name: &str| self.agent.things.iter().any(|it| it.name == name);
        let has_taken = self.last.happenings.iter().any(|it| matches!(it.kind, HappeningKind::Pickup { .. }));
        let first_hit = self.story.hits.len();
        for kind in self.last.happenings.iter().map(|it| &it.kind) {
            match kind {
                HappeningKind::Damage { thing, player: None, by: Some(0), .. } => {
                    if is_in_sight(thing) && !self.story.hits[first_hit..].contains(thing) {
                        self.story.hits.push(thing.clone());
                    }
                }
                HappeningKind::Death { player: Some(0), .. } => self.is_cut_short = true,
                HappeningKind::Death { thing, by: Some(0), .. } if is_in_sight(thing) => {
                    self.story.happenings.push(kind.clone());
                }
                HappeningKind::Damage { .. } | HappeningKind::Death { .. } => {}
                HappeningKind::Message { .. } if has_taken => {}
                _ => {
                    self.is_cut_short |= matches!(kind, HappeningKind::LevelEnd { .. });
                    self.story.happenings.push(kind.clone());
                }
            }
        }
    }

    pub fn hold(&mut self, cmd: Cmd, tics: u32) -> Result<()> {
        (0..tics).try_for_each(|_| self.tic(cmd))
    }

    /// Returns whether it ended early.
    pub fn hold_until(&mut self, cmd: Cmd, most: u32, is_done: impl Fn(&Self) -> bool) -> Result<bool> {
        for _ in 0..most {
            self.tic(cmd)?;
            if is_done(self) || !self.is_playing() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Stands still, but only until a blow. Returns whether there was one.
    pub fn wait(&mut self, tics: u32) -> Result<bool> {
        self.blow = None;
        for _ in 0..tics {
            self.tic(Cmd::default())?;
            if self.blow.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
