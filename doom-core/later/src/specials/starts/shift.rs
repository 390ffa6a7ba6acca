//! Sending floors and ceilings to a height: alone, as a donut, or together as an elevator.

use model::specials::Direction::{Down, Up};
use model::specials::Plane::{Ceiling, Floor};
use model::specials::{Change, Model, Move, Stop, Target, TypeChange, UNIT_SPEED};

use crate::map::Sector;
use crate::specials::cause::Trigger;
use crate::specials::mover::Job;
use crate::specials::shift::{Elevator, Finish, Shift};
use crate::units::Fixed;
use crate::world::World;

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

pub fn start(w: &World, trigger: &Trigger, described: Move) -> bool {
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
pub fn change(w: &World, trigger: &Trigger, model: Model) -> bool {
    trigger.start_each(w, &[], |sector| {
        if let Some(model) = model_for(w, trigger, sector, model, sector.floor.get()) {
            Finish::like(model, Floor, TypeChange::Copied).apply(sector, Floor);
        }
    })
}

/// A pillar sinks, and the pool around it rises, to the floor beyond the pool.
pub fn donut(w: &World, trigger: &Trigger) -> bool {
    let rules = w.rules();
    let mut has_started = false;
    trigger.start_each(w, &[Floor], |pillar| {
        let pool = pillar.lines().first().and_then(|line| pillar.across(line, rules.comp_model));
        // Vanilla does not ask whether the pool is busy, nor whether the line that it takes has a back.
        let Some(pool) = pool.filter(|pool| rules.comp_floors || !pool.work.is_busy(Floor)) else { return };
        w.spend(pool.lines().len() as i32);
        let mut backs = pool.lines().iter().map(|line| line.back);
        let Some(beyond) = backs.find(|back| back.map_or(rules.comp_model, |back| back != pillar)) else {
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

pub fn elevator(w: &World, trigger: &Trigger, stop: Stop) -> bool {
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
