//! One thing, but for its references, as a difference from how its kind is spawned.

use later::map::Record;
use later::thing::{NO_DIRECTION, flag as is};
use later::{Angle, Fixed, Kind, Team, Thing, World, kind};

use super::fields::{fixed, flag, frame};
use crate::seam::Home;
use crate::state::coder::{Coder, Result, require};

const TEAMS: [Option<Team>; 3] = [None, Some(Team::Enemies), Some(Team::Friends)];
/// An idle thing is at most so many frames on from its first.
const IDLE_FRAMES: usize = 63;

/// An entry of the map's THINGS that spawns a thing in this game.
#[derive(Clone, Copy)]
pub struct Origin {
    pub record: &'static Record,
    pub info: &'static Kind,
    pub home: &'static Home,
}

impl Origin {
    #[inline(always)]
    fn flags(&self, w: &World) -> u32 {
        w.flags_of(self.info) | w.flags_from(self.record)
    }

    /// Its thing as a reader starts it, in no list.
    #[inline(always)]
    pub fn conceive(&self, w: &World) -> &'static Thing {
        let thing = w.conceive(self.info, self.record.position(), self.home.subsector);
        thing.record.set(self.record.number);
        thing.flags.set(self.flags(w));
        thing.angle.set(Angle::of_map_degrees(self.record.degrees));
        thing
    }

    /// Whether its thing has done nothing but go through its first frames, and follow its sector's heights.
    #[inline(always)]
    pub fn has_idle(&self, w: &World, thing: &Thing) -> bool {
        let (info, sector, at, now) =
            (self.info, self.home.subsector.sector, self.record.position(), thing.frame.get());
        let (floor, duration) = (sector.floor.get(), w.duration(now));
        let sectors = if thing.has(is::NO_SECTOR) { &[][..] } else { &self.home.sectors };
        thing.position() == at
            && (thing.linked_at.get() == at)
                & (thing.flags.get() == self.flags(w))
                & (thing.angle.get() == Angle::of_map_degrees(self.record.degrees))
                & (thing.floor_z.get() == floor)
                & (thing.dropoff_z.get() == floor)
                & (thing.ceiling_z == *sector.ceiling)
                & (thing.z.get() == resting_z(thing))
                & !has_momentum(thing)
                & (thing.health.get() == info.health)
                & (thing.radius.get() == info.radius)
                & (thing.height.get() == info.height)
                & (thing.reaction_time.get() == w.reaction_time_of(info))
                & (thing.move_dir.get()
                    | thing.move_count.get()
                    | thing.threshold.get()
                    | thing.pursue_count.get()
                    == 0)
                & (thing.target.get().is_none()
                    & thing.tracer.get().is_none()
                    & thing.last_enemy.get().is_none())
                & thing.player.get().is_none()
                & (thing.is_armed.get() == is_usually_armed(w, thing))
                & (now.number.wrapping_sub(info.spawn_frame) as usize <= IDLE_FRAMES)
                & (thing.tics.get() == duration || (1..duration).contains(&thing.tics.get()))
            && !is_unusual(w, thing)
            && thing.sectors().eq(sectors.iter().rev().copied())
    }

    #[inline(always)]
    pub fn idle<C: Coder>(&self, c: &mut C, w: &World, thing: &'static Thing) -> Result {
        let first = self.info.spawn_frame;
        let step = c.number(thing.frame.get().number.wrapping_sub(first) as u32, 0) as usize;
        require(step <= IDLE_FRAMES, "an idle thing is far from its first frame")?;
        let now = w.frame(first.wrapping_add(step as i32));
        let duration = w.duration(now);
        let passed = duration.wrapping_sub(thing.tics.get()) as usize;
        let passed = c.index(passed, duration.max(1) as usize, "an idle thing's frame is over")?;
        c.choice(&thing.last_look, 4, "")?;
        if C::READS {
            thing.show(now);
            thing.tics.set(duration - passed as i32);
            thing.z.set(resting_z(thing));
            thing.is_armed.set(is_usually_armed(w, thing));
            list(w, thing, usual_lists(w, thing));
            if thing.is_in_sector.get() != 0 {
                self.home.sectors.iter().for_each(|sector| w.touch(thing, sector));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn resting_z(thing: &Thing) -> Fixed {
    if thing.has(is::SPAWN_CEILING) {
        thing.ceiling_z.get() - thing.height.get()
    } else {
        thing.floor_z.get()
    }
}

#[inline(always)]
fn has_momentum(thing: &Thing) -> bool {
    thing.is_moving() | !thing.mom_z.get().is_zero()
}

#[inline(always)]
fn is_usually_armed(w: &World, thing: &Thing) -> bool {
    w.is_mbf() && w.game.level_time.get() != 0 && !thing.is_sentient() && thing.z == thing.floor_z
}

/// Whether a thing is in a block and in its sectors, and its team.
type Lists = (bool, bool, Option<Team>);

#[inline(always)]
fn lists(thing: &Thing) -> Lists {
    (thing.block.get() != 0, thing.is_in_sector.get() != 0, thing.team.get())
}

#[inline(always)]
fn usual_lists(w: &World, thing: &Thing) -> Lists {
    let is_in_block = !thing.has(is::NO_BLOCKMAP) && w.block_at(thing.linked_at.get()).is_some();
    (
        is_in_block && !thing.is_removed(),
        !thing.has(is::NO_SECTOR) && !thing.is_removed(),
        w.usual_team(thing),
    )
}

/// Puts a thing that has just been read in its lists, as the latest.
#[inline(always)]
fn list(w: &World, thing: &'static Thing, (is_in_block, is_in_sector, team): Lists) {
    if let Some(block) = w.block_at(thing.linked_at.get()).filter(|_| is_in_block) {
        w.enter_block(thing, block);
    }
    thing.is_in_sector.set(is_in_sector.into());
    w.enrol(thing, team);
}

/// Whether it has any of what few things have.
#[inline(always)]
fn is_unusual(w: &World, thing: &Thing) -> bool {
    (thing.flags2.get() != thing.info().flags2)
        | (thing.friction.get() != later::map::USUAL_FRICTION)
        | (thing.move_factor.get() | thing.strafe_count.get() | thing.gear.get() != 0)
        | thing.is_falling.get()
        | thing.is_scrolling.get()
        | (lists(thing) != usual_lists(w, thing))
}

/// A thing that is not idle. A reader's is as its record or its kind spawns it, `near` where it is likely to be.
pub fn stirred<C: Coder>(
    c: &mut C,
    w: &World,
    thing: &'static Thing,
    near: [Fixed; 2],
    origin: Option<&Origin>,
) -> Result {
    let info = thing.info();
    place(c, w, thing, near);
    if c.flag(thing.angle.get().0.is_multiple_of(Angle::DEG_45.0)) {
        thing.angle.set(Angle(c.bits(thing.angle.get().0 >> 29, 3) << 29));
    } else {
        thing.angle.set(Angle(c.bits(thing.angle.get().0, 32)));
    }
    if c.flag(has_momentum(thing)) {
        [&thing.mom_x, &thing.mom_y, &thing.mom_z].into_iter().for_each(|speed| fixed(c, speed, Fixed::ZERO));
    }
    c.int(&thing.health, info.health, 6);
    let (flags, is_dead) = (origin.map_or(w.flags_of(info), |origin| origin.flags(w)), !thing.is_alive());
    let weightless = if thing.is(kind::LOST_SOUL) { 0 } else { is::NO_GRAVITY };
    let corpse =
        flags & !(is::SOLID | is::SHOOTABLE | is::FLOAT | is::AMBUSH | weightless) | is::CORPSE | is::DROPOFF;
    thing.flags.set(bits_near(c, thing.flags.get(), if is_dead { corpse } else { flags }));
    fixed(c, &thing.radius, info.radius);
    fixed(c, &thing.height, if is_dead { info.height >> 2 } else { info.height });

    let usual = if is_dead { info.death_frame } else { info.spawn_frame };
    let step = thing.frame.get().number.wrapping_sub(usual) as u32;
    let now = match c.flag(step < 32) {
        true => w.frame(usual.wrapping_add(c.number(step, 3) as i32)),
        false => frame(c, w, thing.frame.get())?,
    };
    thing.show(now);
    c.int(&thing.tics, w.duration(now), 2);
    c.choice(&thing.last_look, 4, "")?;
    c.choice(&thing.move_dir, NO_DIRECTION as usize + 1, "a thing walks in no direction")?;
    c.int(&thing.move_count, 0, 4);
    c.int(&thing.reaction_time, 0, 4);
    c.int(&thing.threshold, 0, 7);
    if w.is_mbf() {
        c.int(&thing.pursue_count, 0, 7);
        flag(c, &thing.is_armed);
    }

    let mut found = if C::READS { usual_lists(w, thing) } else { lists(thing) };
    if c.flag(!C::READS && is_unusual(w, thing)) {
        thing.flags2.set(bits_near(c, thing.flags2.get(), info.flags2));
        fixed(c, &thing.friction, later::map::USUAL_FRICTION);
        [&thing.move_factor, &thing.strafe_count].into_iter().for_each(|count| c.int(count, 0, 4));
        c.choice(&thing.gear, 23, "a falling thing has no such gear")?;
        [&thing.is_falling, &thing.is_scrolling].into_iter().for_each(|switch| flag(c, switch));
        let team = TEAMS.iter().position(|&team| team == found.2).unwrap_or(0);
        found =
            (c.flag(found.0), c.flag(found.1), TEAMS[c.index(team, TEAMS.len(), "there is no such team")?]);
        require(!thing.is_removed() || found == (false, false, None), "a removed thing is in a list")?;
    }
    if C::READS {
        list(w, thing, found);
    }
    if found.1 { contacts(c, w, thing) } else { Ok(()) }
}

fn place<C: Coder>(c: &mut C, w: &World, thing: &Thing, near: [Fixed; 2]) {
    fixed(c, &thing.x, near[0]);
    fixed(c, &thing.y, near[1]);
    let linked_at = match c.flag(thing.linked_at.get() == thing.position()) {
        true => thing.position(),
        false => [0, 1].map(|axis| {
            let linked_at = thing.linked_at.get()[axis].into();
            fixed(c, &linked_at, thing.position()[axis]);
            linked_at.get()
        }),
    };
    if C::READS {
        thing.linked_at.set(linked_at);
        thing.set_subsector(w.subsector_at(linked_at[0], linked_at[1]));
    }
    fixed(c, &thing.floor_z, thing.sector().floor.get());
    fixed(c, &thing.ceiling_z, thing.sector().ceiling.get());
    fixed(c, &thing.dropoff_z, thing.sector().floor.get());
    fixed(c, &thing.z, thing.floor_z.get());
}

/// Flags, as the places of those that differ.
fn bits_near(c: &mut impl Coder, flags: u32, usual: u32) -> u32 {
    let (mut left, mut coded) = (flags ^ usual, usual);
    for _ in 0..u32::BITS {
        if !c.flag(left != 0) {
            break;
        }
        coded ^= 1 << c.bits(left.trailing_zeros() % u32::BITS, 5);
        left &= left.wrapping_sub(1);
    }
    coded
}

/// The sectors that it touches, oldest first. Most things touch only the one that they are in.
fn contacts<C: Coder>(c: &mut C, w: &World, thing: &'static Thing) -> Result {
    let home = thing.sector();
    if c.flag(thing.sectors().eq([home])) {
        if C::READS {
            w.touch(thing, home);
        }
        return Ok(());
    }
    let (mut sectors, mark) = (Vec::from_iter(thing.sectors()), w.new_search());
    for _ in 0..c.count(sectors.len(), w.sectors().len(), "a thing touches too many sectors")? {
        let number = sectors.pop().map_or(0, |sector| sector.number as i32);
        let sector = w.sectors().get(c.near(number, home.number as i32, 5) as usize);
        let sector = sector.filter(|sector| sector.mark.replace(mark) != mark);
        require(sector.is_some(), "a thing touches a sector twice, or one that is not there")?;
        if let Some(sector) = sector.filter(|_| C::READS) {
            w.touch(thing, sector);
        }
    }
    Ok(())
}
