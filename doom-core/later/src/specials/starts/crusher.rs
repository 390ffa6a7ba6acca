//! Starting crushers, and stopping ceilings.

use model::specials::{self as described, Plane};

use crate::specials::cause::Trigger;
use crate::specials::crusher::Crusher;
use crate::specials::mover::Job;
use crate::world::World;

pub fn start(w: &World, trigger: &Trigger, kind: described::Crusher) -> bool {
    let has_resumed = set_stopped(w, trigger.tag, false);
    let start = |sector| w.start_mover(sector, Job::Crusher(Crusher::over(sector, kind)));
    trigger.start_each(w, &[Plane::Ceiling], start) || has_resumed
}

/// Stops the ceilings of the sectors with a tag, or lets them go on. True if that changed any.
pub fn set_stopped(w: &World, tag: i16, stopped: bool) -> bool {
    w.change_movers(|sector, job| {
        let is_stopped = match job {
            Job::Crusher(crusher) => &mut crusher.is_stopped,
            Job::Shift(shift) if shift.plane == Plane::Ceiling => &mut shift.is_stopped,
            _ => return false,
        };
        sector.tag == tag && std::mem::replace(is_stopped, stopped) != stopped
    })
}
