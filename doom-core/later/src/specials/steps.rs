//! The locks on generalised stairs that are being built.

use crate::map::Sector;
use crate::world::World;

/// No step of generalised stairs can be built again until all have arrived.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// The number of the first step's sector.
    pub first: usize,
    pub has_arrived: bool,
}

/// A floor has arrived, which may be a step.
pub(super) fn step_is_built(w: &World, sector: &Sector) {
    let mut steps = w.specials.steps.borrow_mut();
    let Some(step) = steps.get_mut(&sector.number) else { return };
    step.has_arrived = true;
    let first = step.first;
    if w.spend(steps.len() as i32) && steps.values().all(|step| step.first != first || step.has_arrived) {
        steps.retain(|_, step| step.first != first);
    }
}
