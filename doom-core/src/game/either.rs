//! What joining, leaving and placing do to things, under whichever rules are in force.

use later::Fixed;

use crate::ffi::*;
use crate::level::{self, links};
use crate::seam::{self, as_c_frame, as_c_kind, as_mobj, as_thing};

pub fn kinds() -> std::ops::Range<i32> {
    0..seam::world().map_or(mobjinfo.len(), |w| w.tables.kinds.len()) as i32
}

/// A kind's entry, and its first frame.
pub fn kind(number: i32) -> (&'static mobjinfo_t, &'static state_t) {
    let Some(w) = seam::world() else {
        let info = &mobjinfo[number as usize];
        return (info, &states[info.spawnstate.get() as usize]);
    };
    let info = &w.tables.kinds[number as usize];
    (as_c_kind(info), as_c_frame(w.frame(info.spawn_frame)))
}

pub fn spawn(x: i32, y: i32, z: i32, kind: i32) -> &'static mobj_t {
    match seam::world() {
        Some(w) => as_mobj(w.spawn(Fixed(x), Fixed(y), Fixed(z), kind)),
        None => P_SpawnMobj(x, y, z, kind),
    }
}

pub fn remove(thing: &'static mobj_t) {
    match seam::world() {
        Some(w) => w.remove(as_thing(thing)),
        None => P_RemoveMobj(thing),
    }
}

/// In the order in which they think.
pub fn things() -> impl Iterator<Item = &'static mobj_t> {
    let later = seam::world().map(|w| w.things().map(as_mobj));
    let vanillas = later.is_none().then(crate::ffi::things);
    later.into_iter().flatten().chain(vanillas.into_iter().flatten())
}

/// Starts a player's ready weapon on its way up.
pub fn bring_up_weapon(player: &'static player_t) {
    match seam::world().zip(position(&players, player)) {
        Some((w, seat)) => w.bring_up_weapon(&w.game.players[seat]),
        None => P_SetupPsprites(player),
    }
}

/// With no test, and no change of height.
pub fn relocate(thing: &'static mobj_t, x: i32, y: i32) {
    if let Some(w) = seam::world() {
        return w.place(as_thing(thing), [x, y].map(Fixed));
    }
    links::P_UnsetThingPosition(thing);
    thing.x.set(x);
    thing.y.set(y);
    links::P_SetThingPosition(thing);
}

/// The floor and the ceiling that a thing has where it is, unless something is in its way.
pub fn room_for(thing: &'static mobj_t) -> Option<[i32; 2]> {
    match seam::world() {
        Some(w) => w.room_for(as_thing(thing)).map(|heights| heights.map(|it| it.0)),
        None => (P_CheckPosition(thing, thing.x.get(), thing.y.get()) != 0)
            .then(|| [tmfloorz.get(), tmceilingz.get()]),
    }
}

pub fn set_room(thing: &'static mobj_t, floor: i32, ceiling: i32) {
    thing.floorz.set(floor);
    thing.ceilingz.set(ceiling);
    if seam::world().is_some() {
        as_thing(thing).dropoff_z.set(Fixed(floor));
    }
}

/// Adds a thing that the map does not have to the level's totals.
pub fn count(thing: &'static mobj_t) {
    if let Some(w) = seam::world() {
        return w.count_in_totals(as_thing(thing));
    }
    for (flag, total) in [(MF_COUNTKILL, &totalkills), (MF_COUNTITEM, &totalitems)] {
        total.set(total.get() + i32::from(thing.flags.get() & flag != 0));
    }
}

/// Alone, that starts the level again.
pub fn respawn(seat: usize) {
    match seam::world() {
        _ if netgame.get() == 0 => G_DoReborn(seat),
        Some(w) => w.respawn_player(seat),
        None => {
            G_DoReborn(seat);
            level::give_body(seat);
        }
    }
}
