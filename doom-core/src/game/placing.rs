//! A new game's own starts and things. They are placed once, and from then on are part of the world like any other.

use model::{Error, MAX_SPAWNS, NewGame, Place, Script, Spawn};

use super::either;
use crate::ffi::*;
use crate::level::{self, links};
use crate::names::{thing_kind, thing_name};
use crate::platform::{fuel, zone};

/// What can be told before there is a level.
pub fn check(rules: &NewGame) -> Result<(), Error> {
    let refuse = |cause: String| Err(Error::Malformed(cause));
    if rules.spawn.len() > MAX_SPAWNS {
        Err(NewGame::too_many_spawns())
    } else if rules.starts.len() > rules.players.into() {
        refuse(format!("starts has {} entries, but players is {}", rules.starts.len(), rules.players))
    } else if rules.is_placed() && rules.map.is_none() {
        refuse("starts, spawn and script need a map: the title screen has none".into())
    } else if rules.is_placed() && rules.record {
        refuse("record cannot go with starts, spawn or script: a vanilla demo begins with everything where its map has it".into())
    } else {
        rules.script.as_ref().map_or(Ok(()), Script::check)
    }
}

/// For a level that has just been set up.
pub fn place(rules: &NewGame) -> Result<(), Error> {
    let refusal = |list, at, cause| Error::Malformed(format!("{list}[{at}]: {cause}"));
    let starts = || {
        let seats = rules.starts.iter().zip(&players).enumerate();
        seats.filter_map(|(seat, (place, player))| Some((seat, (*place)?, player.mo.get()?)))
    };
    // All move before any is tried, so that one may start where the map has another.
    for (_, place, body) in starts() {
        either::relocate(body, i32::from(place.x) << 16, i32::from(place.y) << 16);
    }
    for (seat, place, body) in starts() {
        settle(body, place).map_err(|cause| refusal("starts", seat, cause))?;
        level::give_body(seat);
    }
    for (at, thing) in rules.spawn.iter().enumerate() {
        spawn(thing).map_err(|cause| refusal("spawn", at, cause))?;
    }
    Ok(())
}

fn spawn(wanted: &Spawn) -> Result<(), String> {
    let kind = kind_named(&wanted.kind)?;
    let thing = either::spawn(i32::from(wanted.x) << 16, i32::from(wanted.y) << 16, ONFLOORZ, kind);
    either::count(thing);
    settle(thing, wanted.place())
}

/// One that this game can spawn.
pub fn kind_named(name: &str) -> Result<i32, String> {
    thing_kind(name).filter(|&kind| either::kinds().contains(&kind) && can_spawn(kind)).ok_or_else(|| {
        let names = Vec::from_iter(either::kinds().filter(|&kind| can_spawn(kind)).map(thing_name));
        let name: String = name.chars().take(40).collect();
        format!("this game cannot spawn {name:?}; it has {}", names.join(", "))
    })
}

pub fn is_in_rooms(x: i16, y: i16) -> bool {
    let [x, y] = [x, y].map(|units| i32::from(units) << 16);
    links::block_for(x, y, 0) != 0 && ed_is_in_map(x, y) != 0
}

/// Whether a map could hold one, and the game data shows it.
fn can_spawn(kind: i32) -> bool {
    let (info, first_frame) = either::kind(kind);
    let is_invisible = info.flags.get() & MF_NOSECTOR != 0;
    info.doomednum.get() > 0 && (is_invisible || ed_has_picture(first_frame) != 0)
}

/// Turns a thing and stands it on the floor, or says why it cannot be there.
pub fn settle(thing: &'static mobj_t, place: Place) -> Result<(), String> {
    let refuse =
        |how: &str| Err(format!("the {} at {}, {} {how}", thing_name(thing.type_.get()), place.x, place.y));
    let flags = thing.flags.get();
    if !is_in_rooms(place.x, place.y) {
        return refuse("is outside the map's rooms");
    }
    let (mut floor, mut ceiling) = (thing.sector().floorheight.get(), thing.sector().ceilingheight.get());
    // As in any map, an item may lean on a wall or lie under a monster.
    if flags & MF_SOLID != 0 {
        // With its own flags, the try could pick something up or strike it.
        thing.flags.set(MF_SOLID);
        let room = either::room_for(thing);
        thing.flags.set(flags);
        if fuel::is_gone() {
            return refuse("is among more things than the limit on work allows");
        } else if let Some(room) = room {
            [floor, ceiling] = room;
        } else {
            fuel::spend(zone::used());
            let obstacle = either::things().find(|other| is_in_the_way(other, thing));
            let obstacle = obstacle.map_or("a wall".into(), |other| {
                format!(
                    "the {} at {}, {}",
                    thing_name(other.type_.get()),
                    other.x.get() >> 16,
                    other.y.get() >> 16
                )
            });
            return refuse(&format!(
                "is partly inside {obstacle}: it reaches {} units each way",
                thing.radius.get() >> 16
            ));
        }
    }
    let (room, height) = (i64::from(ceiling) - i64::from(floor), thing.height.get());
    if room < height.into() {
        return refuse(&format!("is {} units high, and has room for {}", height >> 16, room.max(0) >> 16));
    }
    either::set_room(thing, floor, ceiling);
    thing.z.set(if flags & MF_SPAWNCEILING != 0 { ceiling.wrapping_sub(height) } else { floor });
    thing.angle.set(((i64::from(place.angle.rem_euclid(360)) << 32) / 360) as i32);
    Ok(())
}

fn is_in_the_way(other: &mobj_t, thing: &mobj_t) -> bool {
    let reach = i64::from(other.radius.get()) + i64::from(thing.radius.get());
    let is_near = |a: &Int, b: &Int| i64::from(a.get().abs_diff(b.get())) < reach;
    let is_solid = other.flags.get() & MF_SOLID != 0 && other.block.get() != 0;
    is_solid && !same(Some(other), Some(thing)) && is_near(&other.x, &thing.x) && is_near(&other.y, &thing.y)
}
