//! The list of thinkers, and what kind each is.

use std::{iter, ptr};

use super::*;

/// The `function` of a thinker that has been removed.
pub const REMOVED: usize = usize::MAX;
/// The `function` of a lift or crusher that has been stopped.
pub const STOPPED: usize = 0;

/// A struct that begins with a `thinker_t`.
pub trait Thinks: Sized + 'static {
    fn function() -> usize;

    /// Makes one in a zeroed slot, outside the list.
    fn in_slot(slot: &'static mobj_t) -> &'static Self {
        const { assert!(size_of::<Self>() <= size_of::<mobj_t>()) };
        slot.thinker.function.set(Self::function());
        // SAFETY: it fits, and all zeros is a value of every thinker.
        unsafe { &*ptr::from_ref(slot).cast() }
    }
}

macro_rules! thinkers {
    ($($variant:ident($name:ident) by $function:ident,)*) => {
        #[derive(Clone, Copy)]
        pub enum Thinker { $($variant(&'static $name),)* }

        $(impl Thinks for $name {
            fn function() -> usize {
                $function as *const () as usize
            }
        })*

        impl Thinker {
            /// `None` for one that has been removed.
            #[inline(always)]
            pub fn of(thinker: &'static thinker_t) -> Option<Self> {
                let function = match thinker.function.get() {
                    STOPPED => function_before_stopping(thinker),
                    function => function,
                };
                $(if function == $name::function() {
                    // SAFETY: the engine gives a thinker only the function that is written for its struct.
                    return Some(Self::$variant(unsafe { &*ptr::from_ref(thinker).cast() }));
                })*
                None
            }

            pub fn header(self) -> &'static thinker_t {
                match self { $(Self::$variant(thinker) => &thinker.thinker,)* }
            }
        }
    };
}

thinkers! {
    Thing(mobj_t) by P_MobjThinker,
    Flash(lightflash_t) by T_LightFlash,
    Strobe(strobe_t) by T_StrobeFlash,
    Glow(glow_t) by T_Glow,
    Flicker(fireflicker_t) by T_FireFlicker,
    Door(vldoor_t) by T_VerticalDoor,
    Floor(floormove_t) by T_MoveFloor,
    Lift(plat_t) by T_PlatRaise,
    Ceiling(ceiling_t) by T_MoveCeiling,
}

impl Thinker {
    /// For a light: its sector, the one field that changes, and the two levels that it moves between.
    pub fn light(self) -> Option<(&'static sector_t, &'static Int, [i32; 2])> {
        let (sector, phase, min, max) = match self {
            Self::Flash(light) => (&light.sector, &light.count, &light.minlight, &light.maxlight),
            Self::Strobe(light) => (&light.sector, &light.count, &light.minlight, &light.maxlight),
            Self::Flicker(light) => (&light.sector, &light.count, &light.minlight, &light.maxlight),
            Self::Glow(light) => (&light.sector, &light.direction, &light.minlight, &light.maxlight),
            _ => return None,
        };
        Some((sector.get()?, phase, [min.get(), max.get()]))
    }
}

#[cold]
fn function_before_stopping(thinker: &thinker_t) -> usize {
    let is_lift = activeplats.iter().filter_map(Ref::get).any(|lift| ptr::eq(&lift.thinker, thinker));
    if is_lift { plat_t::function() } else { ceiling_t::function() }
}

/// In the order in which they think.
pub fn thinkers() -> impl Iterator<Item = Thinker> {
    live_thinkers().filter_map(Thinker::of)
}

/// The same, without finding out what kind each is.
pub fn live_thinkers() -> impl Iterator<Item = &'static thinker_t> {
    let all = iter::successors(thinkercap.next.get(), |thinker| thinker.next.get());
    all.take_while(|thinker| !ptr::eq(*thinker, &thinkercap)).filter(|it| it.function.get() != REMOVED)
}

pub fn things() -> impl Iterator<Item = &'static mobj_t> {
    live_thinkers().filter_map(thinker_t::as_thing)
}

impl thinker_t {
    #[inline(always)]
    pub fn as_thing(&'static self) -> Option<&'static mobj_t> {
        // SAFETY: as in `Thinker::of`.
        (self.function.get() == mobj_t::function()).then(|| unsafe { &*ptr::from_ref(self).cast() })
    }

    /// As much of a thinker's slot as the largest light takes, as something to copy.
    pub fn as_light(&self) -> &lightflash_t {
        assert!(!ptr::eq(self, &thinkercap));
        // SAFETY: every thinker but the list's head lies at the start of a slot.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    #[inline(always)]
    pub fn append(&'static self) {
        let last = thinkercap.prev.replace(Some(self)).unwrap_or(&thinkercap);
        last.next.set(Some(self));
        self.prev.set(Some(last));
        self.next.set(Some(&thinkercap));
    }
}

impl mobj_t {
    pub fn is_removed(&self) -> bool {
        self.thinker.function.get() == REMOVED
    }

    pub fn sector(&self) -> &'static sector_t {
        self.subsector.get().expect("a thing is given a subsector when it is made").sector
    }
}

/// The field that lies where a door's `direction` does, in a mover as DOS lays it out.
#[unsafe(no_mangle)]
extern "C" fn ed_door_direction(mover: &'static thinker_t) -> &'static Int {
    match Thinker::of(mover) {
        Some(Thinker::Door(door)) => &door.direction,
        Some(Thinker::Lift(lift)) => &lift.wait,
        Some(Thinker::Ceiling(ceiling)) => &ceiling.speed,
        Some(Thinker::Floor(floor)) => &floor.newspecial,
        _ => unreachable!("a sector's specialdata is one of its movers"),
    }
}
