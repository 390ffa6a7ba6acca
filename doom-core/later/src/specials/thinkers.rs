//! The thinkers that are not things, and their place in a level and in a tic.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use model::specials::{Habit, Plane, SectorType};

use super::baked::Baked;
use super::door::Door;
use super::forces;
use super::lights::Light;
use super::mover::{Job, Mover};
use super::scrollers::Progress;
use super::steps::Step;
use super::switches::{self, Button};
use super::teleport::Destinations;
use crate::map::Sector;
use crate::thing::Thing;
use crate::world::World;

/// A light and two movers for each sector of the largest map. Only a line that starts strobes can pass that.
pub const MOST_SPECIALS: usize = 3 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecialId(pub u32);

#[derive(Clone, Copy)]
pub enum Special {
    Light(Light),
    Mover(Mover),
    /// All the map's scrollers, then its friction, then its pushers. They follow each other and never end.
    Forces,
}

/// What a sector is busy with. A door that opens once can take the place of another mover, which then goes on too.
#[derive(Default)]
pub struct SectorWork([Cell<Option<SpecialId>>; 2]);

impl SectorWork {
    pub fn on(&self, plane: Plane) -> &Cell<Option<SpecialId>> {
        &self.0[plane as usize]
    }

    pub fn is_busy(&self, plane: Plane) -> bool {
        self.on(plane).get().is_some()
    }
}

#[derive(Default)]
pub struct Specials {
    slots: RefCell<Vec<Option<Special>>>,
    vacant: RefCell<Vec<SpecialId>>,
    /// Those that have ended in this tic. The list of thinkers holds them until it is over.
    ended: RefCell<Vec<SpecialId>>,
    /// In the order in which they were pressed.
    pub buttons: RefCell<Vec<Button>>,
    /// By sector: the steps of generalised stairs that are not yet whole.
    pub steps: RefCell<BTreeMap<usize, Step>>,
    /// For each of the map's scrollers that a sector's heights drive.
    pub progress: RefCell<Vec<Progress>>,
    /// For each of the map's point forces, the thing at its centre.
    pub sources: RefCell<Vec<Option<&'static Thing>>>,
    pub(super) destinations: Destinations,
    /// The types of line that have had an effect, in any game.
    #[cfg(feature = "tally")]
    pub worked: RefCell<std::collections::BTreeSet<i16>>,
}

impl Specials {
    #[inline]
    pub fn get(&self, id: SpecialId) -> Option<Special> {
        self.slots.borrow()[id.0 as usize]
    }

    /// Keeps a special, without making it think.
    pub fn keep(&self, special: Special) -> SpecialId {
        let mut slots = self.slots.borrow_mut();
        let id = self.vacant.borrow_mut().pop().unwrap_or_else(|| {
            slots.push(None);
            SpecialId(slots.len() as u32 - 1)
        });
        slots[id.0 as usize] = Some(special);
        id
    }

    pub(super) fn replace(&self, id: SpecialId, special: Special) {
        self.slots.borrow_mut()[id.0 as usize] = Some(special);
    }

    fn count(&self) -> usize {
        self.slots.borrow().len() - self.vacant.borrow().len()
    }
}

impl World {
    pub fn baked(&self) -> &'static Baked {
        self.map().specials.get().expect("a map's specials are baked with it")
    }

    pub(super) fn start(&self, special: Special) -> SpecialId {
        if self.specials.count() >= MOST_SPECIALS {
            self.host.fault("too many lights and movers are at work");
        }
        let id = self.specials.keep(special);
        self.add_special(id);
        id
    }

    pub(super) fn start_light(&self, light: Light) {
        self.start(Special::Light(light));
    }

    /// Lets `change` at every mover, and says whether it said so of any.
    pub(super) fn change_movers(&self, mut change: impl FnMut(&Sector, &mut Job) -> bool) -> bool {
        let mut any = false;
        if self.spend(self.specials.count() as i32) {
            for special in self.specials.slots.borrow_mut().iter_mut() {
                if let Some(Special::Mover(mover)) = special {
                    any |= change(mover.sector, &mut mover.job);
                }
            }
        }
        any
    }
}

impl Mover {
    pub(super) fn think(mut self, w: &World, id: SpecialId) -> bool {
        let sector = self.sector;
        if let Some(stroke) = self.job.stroke(sector) {
            w.spend(1 + sector.lines().len() as i32);
            let outcome = stroke.make(w, sector);
            // What it squeezed may have set off a line that stopped or turned it.
            if let Some(Special::Mover(now)) = w.specials.get(id) {
                self = now;
            }
            if !self.job.goes_on(w, sector, stroke.direction, outcome) {
                self.job.planes().iter().for_each(|&plane| sector.work.on(plane).set(None));
                return false;
            }
        } else {
            self.job.wait(w, sector);
        }
        w.specials.replace(id, Special::Mover(self));
        true
    }
}

impl World {
    pub(super) fn start_mover(&self, sector: &'static Sector, job: Job) {
        let id = self.start(Special::Mover(Mover { sector, job }));
        job.planes().iter().for_each(|&plane| sector.work.on(plane).set(Some(id)));
    }

    /// What keeps a plane busy.
    pub(super) fn job_on(&self, sector: &Sector, plane: Plane) -> Option<(SpecialId, Job)> {
        let id = sector.work.on(plane).get()?;
        match self.specials.get(id)? {
            Special::Mover(mover) => Some((id, mover.job)),
            _ => None,
        }
    }
}

/// 1 or -1 if the ceiling is on its way up or down, and is no door's or elevator's. MBF's monsters fear it.
pub fn crushing_direction(w: &World, sector: &Sector) -> Option<i32> {
    match w.job_on(sector, Plane::Ceiling)?.1 {
        job @ (Job::Shift(_) | Job::Crusher(_)) => Some(job.stroke(sector)?.direction.sign()),
        _ => None,
    }
}

/// A map is entered, for a new level or for one that a state holds.
pub fn reset(w: &World) {
    let (specials, baked) = (&w.specials, w.baked());
    specials.slots.borrow_mut().clear();
    specials.vacant.borrow_mut().clear();
    specials.ended.borrow_mut().clear();
    specials.buttons.borrow_mut().clear();
    specials.steps.borrow_mut().clear();
    specials.progress.replace(baked.scrollers.at_start().collect());
    specials.sources.replace(vec![None; baked.forces.points()]);
    specials.destinations.forget();
    w.sectors().iter().flat_map(|sector| &sector.work.0).for_each(|slot| slot.set(None));
    baked.habits.iter().for_each(|habit| habit.sector.special.set(habit.sector_type.once_begun().0));
    baked.forces.set_friction(w);
}

/// Starts what the map does by itself, once its things are there.
pub fn spawn(w: &World) {
    let baked = w.baked();
    w.game.total_secrets.set(w.game.total_secrets.get() + baked.secrets);
    for habit in &baked.habits {
        match (habit.light(w), SectorType::habit(habit.sector_type)) {
            (Some(light), kind) => {
                light.start(w, matches!(kind, Some(Habit::Strobe { is_in_step: true, .. })))
            }
            (None, Some(Habit::CloseIn30Seconds)) => {
                w.start_mover(habit.sector, Job::Door(Door::closing_later()))
            }
            (None, _) => w.start_mover(habit.sector, Job::Door(Door::opening_later(w, habit.sector))),
        }
    }
    baked.forces.find_sources(w);
    w.start(Special::Forces);
}

/// False if that was its last tic.
#[inline]
pub fn think(w: &World, id: SpecialId) -> bool {
    let mover = match &mut w.specials.slots.borrow_mut()[id.0 as usize] {
        Some(Special::Light(light)) => {
            light.think(w);
            return true;
        }
        Some(Special::Mover(mover)) => Some(*mover),
        Some(Special::Forces) => None,
        None => return false,
    };
    let Some(mover) = mover else {
        if w.baked().is_overworked {
            w.host
                .fault("the map's scrollers, friction and pushers work more than 262,144 sectors and walls");
        }
        w.baked().scrollers.think(w);
        forces::think(w);
        return true;
    };
    let goes_on = mover.think(w, id);
    if !goes_on {
        w.specials.slots.borrow_mut()[id.0 as usize] = None;
        w.specials.ended.borrow_mut().push(id);
    }
    goes_on
}

pub fn is_alive(w: &World, id: SpecialId) -> bool {
    w.specials.get(id).is_some()
}

/// Ends a tic.
pub fn update(w: &World) {
    switches::pop_back(w);
    w.specials.vacant.borrow_mut().append(&mut w.specials.ended.borrow_mut());
    w.specials.destinations.forget();
}

/// Whether one of the map's own lights works this sector.
#[inline]
pub fn is_lit(w: &World, sector: &Sector) -> bool {
    w.baked().is_lit[sector.number]
}
