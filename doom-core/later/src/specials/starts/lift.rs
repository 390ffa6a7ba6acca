//! Starting and stopping lifts.

use model::specials::Direction::{Down, Up};
use model::specials::{self as described, LiftKind, Plane, TypeChange};

use crate::map::Sector;
use crate::random::Draw;
use crate::sfx;
use crate::specials::cause::Trigger;
use crate::specials::lift::{Lift, LiftRun, Pause};
use crate::specials::mover::Job;
use crate::world::World;

/// The lines whose tags MBF's monsters take for a lift's. It has some elevators and stops, and nothing generalised.
const KNOWN_TO_MONSTERS: [i16; 34] = [
    10, 14, 15, 20, 21, 22, 47, 53, 62, 66, 67, 68, 87, 88, 95, 120, 121, 122, 123, 143, 144, 148, 149, 162,
    163, 181, 182, 211, 227, 228, 231, 232, 235, 236,
];

pub fn start(w: &World, trigger: &Trigger, lift: described::Lift) -> bool {
    let described::Lift { kind, speed, wait } = lift;
    if matches!(kind, LiftKind::Perpetual | LiftKind::Toggle) {
        resume(w, trigger.tag);
    }
    let has_started = trigger.start_each(w, &[Plane::Floor], |sector| {
        let (floor, around) = (sector.floor.get(), w.around(sector));
        let (run, direction, low, high) = match kind {
            LiftKind::DownWaitUp(target) => {
                w.sector_sound(sector, sfx::PSTART);
                (LiftRun::DownWaitUp, Down, around.height(Plane::Floor, Down, target).min(floor), floor)
            }
            LiftKind::Raise(target, sector_type) => {
                sector.floor_flat.set(trigger.line.front.floor_flat.get());
                if sector_type == TypeChange::Zeroed {
                    sector.special.set(0);
                }
                w.sector_sound(sector, sfx::STNMOV);
                (LiftRun::Raise, Up, floor, around.height(Plane::Floor, Up, target))
            }
            LiftKind::Perpetual => {
                let draw = w.random(if trigger.action.is_generalised { Draw::GenLift } else { Draw::Plats });
                let direction = if draw & 1 == 0 { Up } else { Down };
                w.sector_sound(sector, sfx::PSTART);
                (
                    LiftRun::Perpetual,
                    direction,
                    around.lowest(Plane::Floor),
                    around.highest(Plane::Floor).max(floor),
                )
            }
            // Each end lies against the way to it, so each move is made at once.
            LiftKind::Toggle => (LiftRun::Toggle, Down, sector.ceiling.get(), floor),
        };
        let (direction, tag) = (Some(direction), trigger.tag);
        w.start_mover(
            sector,
            Job::Lift(Lift { run, direction, low, high, speed, wait, tag, ..Lift::default() }),
        );
    });
    has_started || kind == LiftKind::Toggle
}

fn change_lifts(w: &World, tag: i16, change: impl Fn(&mut Lift)) {
    w.change_movers(|_, job| match job {
        Job::Lift(lift) if lift.tag == tag => {
            change(lift);
            true
        }
        _ => false,
    });
}

fn resume(w: &World, tag: i16) {
    change_lifts(w, tag, |lift| {
        if lift.pause.take().is_some() && lift.run == LiftRun::Toggle {
            lift.direction = Some(if lift.direction == Some(Up) { Down } else { Up });
        }
    });
}

pub fn stop(w: &World, tag: i16) {
    change_lifts(w, tag, |lift| lift.pause = lift.pause.or(Some(Pause::Stopped)));
}

/// Whether the sector is a lift at work, or one that a line could start. MBF's monsters like to stay on one.
pub fn is_on_lift(w: &World, sector: &Sector) -> bool {
    matches!(w.job_on(sector, Plane::Floor), Some((_, Job::Lift(lift))) if lift.pause != Some(Pause::Stopped))
        || sector.tag != 0
            && w.tagged_lines(sector.tag).any(|line| KNOWN_TO_MONSTERS.contains(&line.special.get()))
}
