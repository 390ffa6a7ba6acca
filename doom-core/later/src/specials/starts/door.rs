//! Opening, closing and pushing doors.

use model::specials::Direction::{Down, Up};
use model::specials::{self as described, Activation, DoorKind, Plane};

use crate::map::Sector;
use crate::sfx;
use crate::specials::cause::Trigger;
use crate::specials::door::{Door, open_height};
use crate::specials::mover::{Job, Mover};
use crate::specials::thinkers::Special;
use crate::thing::Thing;
use crate::world::World;

fn start_in(w: &World, sector: &'static Sector, door: described::Door, light_tag: i16) {
    let described::Door { kind, speed, wait } = door;
    let direction = if matches!(kind, DoorKind::OpenWaitClose | DoorKind::Open) { Up } else { Down };
    let top = if kind == DoorKind::CloseWaitOpen { sector.ceiling.get() } else { open_height(w, sector) };
    let door =
        Door { kind: Some(kind), direction: Some(direction), top, speed, wait, countdown: 0, light_tag };
    if direction == Down || top != sector.ceiling.get() {
        w.sector_sound(sector, door.sound(direction));
    }
    w.start_mover(sector, Job::Door(door));
}

fn light_tag(w: &World, trigger: &Trigger) -> i16 {
    if trigger.action.by == Activation::Push && !w.rules().comp_doorlight { trigger.tag } else { 0 }
}

pub fn start(w: &World, trigger: &Trigger, door: described::Door) -> bool {
    trigger.start_each(w, &[Plane::Ceiling], |sector| start_in(w, sector, door, light_tag(w, trigger)))
}

/// One of vanilla's doors is pushed. Unlike a generalised one, it does not wait for its sector to be free.
pub fn push(w: &World, trigger: &Trigger, door: described::Door, thing: &'static Thing) -> bool {
    let Some(sector) = trigger.line.back else {
        w.sound(thing, sfx::OOF);
        return false;
    };
    match w.job_on(sector, Plane::Ceiling).filter(|_| trigger.action.repeats) {
        None => start_in(w, sector, door, light_tag(w, trigger)),
        Some((id, Job::Door(mut moving))) => {
            if moving.direction == Some(Down) {
                moving.direction = Some(Up);
            } else if thing.player.get().is_some() {
                moving.direction = Some(Down);
            }
            w.specials.replace(id, Special::Mover(Mover { sector, job: Job::Door(moving) }));
        }
        Some(_) => {}
    }
    true
}
