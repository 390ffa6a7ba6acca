//! Turns, runs and stops, by the commands that a player has.

use anyhow::Result;
use atlas::geometry::{Point, along, direction, distance, heading, minus, norm};
use model::{Cmd, TIC_RATE};

use crate::pilot::Pilot;
use crate::words;

/// The speed that one unit of a command adds.
const THRUST: f64 = 1.0 / 32.0;
const RUN: f64 = 50.0;
/// The engine stops a body that is slower than this.
const STOP_SPEED: f64 = 1.0 / 16.0;
/// A player who has just been teleported is held for half a second.
pub const TICS_HELD: u32 = 18;

pub fn turn_of(degrees: f64) -> i16 {
    (degrees * 65536.0 / 360.0).round() as i32 as i16
}

impl Pilot<'_> {
    pub fn turn(&mut self, degrees: f64) -> Result<()> {
        let (turn, before) = (turn_of(degrees), self.player().angle);
        let is_done = |now: &Self| turn == 0 || now.player().angle != before;
        self.hold_until(Cmd { turn, ..Cmd::default() }, TICS_HELD + 2, is_done).map(drop)
    }

    pub fn degrees_to(&self, point: Point) -> f64 {
        direction(self.walker().at, point) - self.walker().degrees
    }

    pub fn face(&mut self, point: Point) -> Result<()> {
        self.turn(self.degrees_to(point))
    }

    /// One tic of a run to a point, as fast as still lets it stop there. The player turns by so many degrees first.
    pub fn run_at(&mut self, goal: Point, top_speed: f64, turn: f64) -> Result<()> {
        let to_go = minus(goal, self.walker().at);
        let length = norm(to_go).max(1e-6);
        let pace = (1.5 * RUN * THRUST * length).sqrt().min(length).min(top_speed) / length;
        let push = [0, 1].map(|axis| (to_go[axis] * pace - self.speed[axis]) / THRUST);
        let [east, north] = push.map(|part| part * (RUN / norm(push)).min(1.0));
        let [cos, sin] = heading(self.walker().degrees + turn);
        let [forward, side] = [east * cos + north * sin, east * sin - north * cos].map(|it| it.round() as i8);
        self.tic(Cmd { forward, side, turn: turn_of(turn), buttons: 0 })
    }

    pub fn brake(&mut self) -> Result<()> {
        for _ in 0..TIC_RATE {
            if norm(self.speed) < STOP_SPEED || !self.is_playing() {
                break;
            }
            self.run_at(self.walker().at, 0.0, 0.0)?;
        }
        self.tic(Cmd::default())
    }

    /// Runs straight to a point, and stops there or at the first thing in its way.
    pub fn run_to(&mut self, goal: Point) -> Result<()> {
        let (mut least, mut tics_in_vain) = (f64::MAX, 0);
        self.is_teleported = false;
        for _ in 0..TIC_RATE * 5 {
            let to_go = distance(self.walker().at, goal);
            tics_in_vain = if to_go < least - 0.25 { 0 } else { tics_in_vain + 1 };
            least = least.min(to_go);
            if tics_in_vain > 3
                || to_go < 0.5 && norm(self.speed) < 1.0
                || self.is_teleported
                || !self.is_playing()
            {
                break;
            }
            self.run_at(goal, f64::MAX, 0.0)?;
        }
        if self.is_teleported { self.arrive() } else { self.brake() }
    }

    /// After a teleporter.
    pub fn arrive(&mut self) -> Result<()> {
        self.note("You were teleported.");
        self.hold(Cmd::default(), TICS_HELD)
    }

    pub fn walk(&mut self, forward: f64, left: f64) -> Result<()> {
        let start = self.walker();
        let goal =
            along(along(start.at, heading(start.degrees), forward), heading(start.degrees + 90.0), left);
        self.run_to(goal)?;
        let short = distance(goal, self.walker().at);
        if short > 4.0 && self.is_playing() && !self.is_teleported {
            self.glance()?;
            let (length, cause) = (forward.hypot(left), self.obstacle(goal));
            self.note(format!(
                "You stopped {short:.0} units from the end of your move of {length:.0}: {cause}."
            ));
        }
        Ok(())
    }

    /// What keeps the player from a point.
    pub fn obstacle(&self, goal: Point) -> String {
        let walker = self.walker();
        let courses = [0, 45, -45].map(|aside| self.memory.course(&walker, walker.bearing(goal) + aside));
        match courses.iter().find(|it| it.way.blocks && it.way.distance < 12) {
            Some(course) => format!("blocked by {}", words::obstacle(course)),
            None => "you fell, or something out of sight is in the way".into(),
        }
    }
}
