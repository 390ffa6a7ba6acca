//! Stairs: a chain of floors, each of which goes one step further than the last.

use model::specials::Plane::Floor;
use model::specials::{Activation, Crush, Stairs};

use crate::map::Sector;
use crate::specials::cause::Trigger;
use crate::specials::mover::Job;
use crate::specials::shift::Shift;
use crate::specials::steps::Step;
use crate::units::Fixed;
use crate::world::World;

pub fn start(w: &World, trigger: &Trigger, stairs: Stairs) -> bool {
    if trigger.action.is_generalised {
        start_generalised(w, trigger, stairs)
    } else {
        start_numbered(w, trigger, stairs)
    }
}

fn start_generalised(w: &World, trigger: &Trigger, stairs: Stairs) -> bool {
    let mut has_started = false;
    trigger.start_each(w, &[Floor], |first| {
        if !is_locked(w, first) {
            has_started = true;
            build(w, first, stairs, true);
        }
    });
    // They go up and down by turns, unless they are pushed.
    if has_started && trigger.action.by != Activation::Push {
        trigger.set_special(w, trigger.special() ^ Stairs::UP_BIT);
    }
    has_started
}

/// With `comp_stairs`, the search for the next staircase goes on from the last step of this one, as in vanilla.
fn start_numbered(w: &World, trigger: &Trigger, stairs: Stairs) -> bool {
    let comp_stairs = w.rules().comp_stairs;
    let (mut has_started, mut done_with) = (false, None);
    let tagged = w.baked().sectors.with(trigger.tag);
    while let Some(&first) = tagged.get(tagged.partition_point(|sector| Some(sector.number) <= done_with))
        && w.spend(1)
    {
        done_with = Some(first.number);
        if first.work.is_busy(Floor) {
            continue;
        }
        has_started = true;
        let last = build(w, first, stairs, false);
        if comp_stairs {
            done_with = Some(last.number);
            // MBF searches a hash table of the tags, and goes on in the last step's bucket.
            let bucket = |tag: i16| i32::from(tag) as u32 % w.sectors().len() as u32;
            if is_plain_mbf(w) && bucket(last.tag) != bucket(trigger.tag) {
                break;
            }
        }
    }
    has_started
}

fn is_plain_mbf(w: &World) -> bool {
    w.is_mbf() && !w.is_mbf21()
}

fn is_locked(w: &World, sector: &Sector) -> bool {
    w.specials.steps.borrow().contains_key(&sector.number)
}

/// Gives the last step.
fn build(w: &World, first: &'static Sector, stairs: Stairs, is_generalised: bool) -> &'static Sector {
    let rise = Fixed::units(i32::from(stairs.step) * stairs.direction.sign());
    let crush = if stairs.crushes { Crush::Hurts } else { Crush::Waits };
    // Vanilla counts a step even for a sector that it then finds busy. Boom mended that, and MBF brought it back.
    let counts_busy = !is_generalised && (w.rules().comp_stairs || is_plain_mbf(w));
    let (mut step, mut height) = (first, first.floor.get() + rise);
    loop {
        w.start_mover(
            step,
            Job::Shift(Shift { crush, ..Shift::plain(Floor, stairs.direction, height, stairs.speed) }),
        );
        if is_generalised {
            w.specials
                .steps
                .borrow_mut()
                .insert(step.number, Step { first: first.number, has_arrived: false });
        }
        let leads_on =
            step.lines().iter().filter(|line| line.front == step && (is_generalised || line.is_two_sided()));
        let next = leads_on
            .filter_map(|line| line.back)
            .filter(|next| stairs.ignores_flats || next.floor_flat == first.floor_flat)
            .find(|next| {
                let is_free = !(next.work.is_busy(Floor) || is_generalised && is_locked(w, next));
                if is_free || counts_busy {
                    height += rise;
                }
                is_free
            });
        match next {
            Some(next) if w.spend(next.lines().len() as i32) => step = next,
            _ => return step,
        }
    }
}
