//! Floors and ceilings that go to one height and stay: alone, as a donut, or together as an elevator.

use model::specials::Direction::{self, Down, Up};
use model::specials::Plane::{self, Ceiling, Floor};
use model::specials::{Change, Crush, Model, Move, Speed, Stop, Target, TypeChange, UNIT_SPEED};

use super::crusher::CRAWL;
use super::mover::Job;
use super::stairs;
use super::stroke::{Outcome, Stroke, grind};
use super::trigger::Trigger;
use crate::map::Sector;
use crate::sfx;
use crate::units::Fixed;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct Shift {
    pub plane: Plane,
    pub direction: Direction,
    pub to: Fixed,
    pub speed: Speed,
    pub crush: Crush,
    /// What it gets on arriving.
    pub finish: Option<Finish>,
    /// The lines that stop crushers stop any ceiling.
    pub is_stopped: bool,
}

/// A new flat for a plane, and perhaps a new type for its sector.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub flat: i16,
    pub special: Option<i16>,
}

impl Finish {
    fn like(model: &Sector, plane: Plane, sector_type: TypeChange) -> Self {
        let special = match sector_type {
            TypeChange::Kept => None,
            TypeChange::Zeroed => Some(0),
            TypeChange::Copied => Some(model.special.get()),
        };
        Self { flat: model.flat(plane).get(), special }
    }

    fn apply(self, sector: &Sector, plane: Plane) {
        sector.flat(plane).set(self.flat);
        sector.special.set(self.special.unwrap_or(sector.special.get()));
    }
}

impl Shift {
    pub fn plain(plane: Plane, direction: Direction, to: Fixed, speed: Speed) -> Self {
        Self { plane, direction, to, speed, crush: Crush::Waits, finish: None, is_stopped: false }
    }

    pub(super) fn stroke(&self) -> Option<Stroke> {
        let Self { plane, direction, to, speed, .. } = *self;
        let hurts = self.crush == Crush::Hurts && (plane, direction) != (Ceiling, Up);
        (!self.is_stopped).then_some(Stroke { plane, direction, to, speed, hurts })
    }

    pub(super) fn goes_on(&mut self, w: &World, sector: &'static Sector, outcome: Outcome) -> bool {
        grind(w, sector);
        if outcome == Outcome::Blocked && self.crush == Crush::WaitsAndSlows {
            self.speed = CRAWL;
        }
        if outcome != Outcome::Arrived {
            return true;
        }
        if let Some(finish) = self.finish {
            finish.apply(sector, self.plane);
        }
        if self.plane == Floor {
            stairs::step_is_built(w, sector);
            w.sector_sound(sector, sfx::PSTOP);
        }
        false
    }
}

fn model_for(
    w: &World,
    trigger: &Trigger,
    sector: &'static Sector,
    model: Model,
    at: Fixed,
) -> Option<&'static Sector> {
    match model {
        Model::Trigger => Some(trigger.line.front),
        Model::Numeric(plane) => w.around(sector).model(plane, at),
    }
}

pub(super) fn start(w: &World, trigger: &Trigger, described: Move) -> bool {
    let Move { plane, direction, target, speed, crush, change } = described;
    trigger.start_each(w, &[plane], |sector| {
        let to = w.around(sector).height(plane, direction, target);
        let mut shift = Shift { crush, ..Shift::plain(plane, direction, to, speed) };
        if let Some(Change { model, sector_type, at_once }) = change {
            // For want of a model, vanilla's floors end as they began, even if their secret was found on the way.
            let itself = Some(sector).filter(|_| !trigger.action.is_generalised);
            let model = model_for(w, trigger, sector, model, to).or(itself);
            shift.finish = model.map(|model| Finish::like(model, plane, sector_type));
            if let Some(finish) = shift.finish.take_if(|_| at_once) {
                finish.apply(sector, plane);
            }
        }
        w.start_mover(sector, Job::Shift(shift));
    })
}

/// Changes floors where they are, busy or not.
pub(super) fn change(w: &World, trigger: &Trigger, model: Model) -> bool {
    trigger.start_each(w, &[], |sector| {
        if let Some(model) = model_for(w, trigger, sector, model, sector.floor.get()) {
            Finish::like(model, Floor, TypeChange::Copied).apply(sector, Floor);
        }
    })
}

/// A pillar sinks, and the pool around it rises, to the floor beyond the pool.
pub(super) fn donut(w: &World, trigger: &Trigger) -> bool {
    let rules = w.rules();
    let mut has_started = false;
    trigger.start_each(w, &[Floor], |pillar| {
        let pool = pillar.lines().first().and_then(|line| pillar.across(line, rules.comp_model));
        // Vanilla does not ask whether the pool is busy, nor whether the line that it takes has a back.
        let Some(pool) = pool.filter(|pool| rules.comp_floors || !pool.work.is_busy(Floor)) else { return };
        w.spend(pool.lines().len() as i32);
        let mut backs = pool.lines().iter().map(|line| line.back);
        let Some(beyond) = backs.find(|back| back.map_or(rules.comp_floors, |back| back != pillar)) else {
            return;
        };
        has_started = true;
        if let Some(beyond) = beyond {
            let going = |direction| Shift::plain(Floor, direction, beyond.floor.get(), UNIT_SPEED / 2);
            let finish = Some(Finish::like(beyond, Floor, TypeChange::Zeroed));
            w.start_mover(pool, Job::Shift(Shift { finish, ..going(Up) }));
            w.start_mover(pillar, Job::Shift(going(Down)));
        }
    });
    has_started
}

#[derive(Clone, Copy, Default)]
pub struct Elevator {
    pub direction: Direction,
    pub floor: Fixed,
    pub ceiling: Fixed,
}

impl Elevator {
    /// The plane that could meet something goes first, and the other follows only if it could move.
    pub(super) fn strokes(&self) -> [Stroke; 2] {
        let direction = self.direction;
        let stroke = |plane, to| Stroke { plane, direction, to, speed: 4 * UNIT_SPEED, hurts: false };
        let (floor, ceiling) = (stroke(Floor, self.floor), stroke(Ceiling, self.ceiling));
        if direction == Up { [floor, ceiling] } else { [ceiling, floor] }
    }

    pub(super) fn goes_on(&self, w: &World, sector: &'static Sector, outcome: Outcome) -> bool {
        if outcome != Outcome::Blocked {
            self.strokes()[1].make(w, sector);
        }
        grind(w, sector);
        if outcome == Outcome::Arrived {
            w.sector_sound(sector, sfx::PSTOP);
        }
        outcome != Outcome::Arrived
    }
}

pub(super) fn elevator(w: &World, trigger: &Trigger, stop: Stop) -> bool {
    trigger.start_each(w, &[Floor, Ceiling], |sector| {
        let (from, called_to) = (sector.floor.get(), trigger.line.front.floor.get());
        let (direction, floor) = match stop {
            Stop::Next(direction) => (direction, w.around(sector).height(Floor, direction, Target::Next)),
            Stop::Called => (if called_to > from { Up } else { Down }, called_to),
        };
        let ceiling = floor + sector.ceiling.get() - from;
        w.start_mover(sector, Job::Elevator(Elevator { direction, floor, ceiling }));
    })
}
