//! Adds what is in sight to a memory. Nothing else sees the level as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use model::specials::{
    Action, Activation, DoorKind, Effect, Hazard, LiftKind, Meaning, SectorType, Setting, line_flag,
};
use model::{Category, Complevel, FeatureKind, NamedThing, Trigger, World};

use crate::geometry::{Ends, Point, crosses, distance, gap, nearest, side, touches, units};
use crate::grid::{PITCH, TILE, cell_of};
use crate::memory::{Body, Feature, Fixture, Handle, Harm, Line, Memory, RADIUS, Room, Spot, Thing, Walker};
use crate::rays::{Sighting, View, ends_of};

const EYE_HEIGHT: f64 = 41.0;
/// A ceiling that stands still for this many tics is no crusher, or no longer one.
const STILLNESS: u32 = 20;
/// A line's flags.
const BLOCKING: u16 = 1;
const SECRET: u16 = 0x20;
/// A thing's flags.
const SOLID: i32 = 2;
const SHOOTABLE: i32 = 4;
const CORPSE: i32 = 1 << 20;

/// The level as it is.
#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub lines: &'a [model::Line],
    pub world: &'a World,
    pub complevel: Complevel,
    pub tic: u32,
    /// The things that the engine finds in a line of sight.
    pub in_sight: &'a [NamedThing],
}

impl Truth<'_> {
    fn sector(&self, number: u16) -> model::Sector {
        self.world.sectors[usize::from(number)]
    }

    /// The floor and the ceiling.
    fn heights(&self, sector: u16) -> [i32; 2] {
        [self.sector(sector).floor, self.sector(sector).ceiling].map(|height| height >> 16)
    }

    fn harm(&self, sector: u16) -> Option<Harm> {
        Some(match SectorType(self.sector(sector).special).hazard(self.complevel == Complevel::Mbf21)? {
            Hazard::Damage(_) | Hazard::LeakingDamage | Hazard::DamageAndExit => Harm::Harmful,
            _ => Harm::Deadly,
        })
    }

    /// Asked only of a ceiling that is seen to come down. The line that started it may be used up, so it is known
    /// as one that no door's line works.
    fn has_crusher(&self, sector: u16) -> bool {
        let tag = self.sector(sector).tag as u16;
        let mut lines =
            self.lines.iter().filter(|it| it.special != 0 && (it.tag == tag || it.back == Some(sector)));
        tag != 0
            && !lines.any(|it| {
                Action::of(it.special as i16).is_some_and(|it| matches!(it.effect, Effect::Door(_)))
            })
    }

    fn bars(&self, line: &model::Line) -> bool {
        let later = line.flags as i16 & (line_flag::BLOCKS_PLAYERS | line_flag::RESERVED);
        line.flags & BLOCKING != 0 || self.complevel == Complevel::Mbf21 && later == line_flag::BLOCKS_PLAYERS
    }

    /// With the sector beside the line that it works.
    fn meaning(&self, line: &model::Line) -> Option<(Meaning, Option<u16>)> {
        let has_tag = |&sector: &u16| line.tag != 0 && self.sector(sector).tag as u16 == line.tag;
        let tagged = line.back.and_then(|back| [Some(back), line.front].into_iter().flatten().find(has_tag));
        let meaning = Meaning::of(line.special as i16, || Setting {
            is_later: self.complevel.is_later(),
            is_secret: line.flags & SECRET != 0,
            borders_its_target: tagged.is_some(),
        })?;
        let moves = matches!(meaning.kind, FeatureKind::Door | FeatureKind::Lift);
        Some((meaning, if meaning.is_manual { line.back } else { tagged }.filter(|_| moves)))
    }
}

impl Memory {
    /// Looks all around. Returns whether a floor or a ceiling is not where it was.
    pub fn glance(&mut self, truth: Truth, walker: &Walker) -> bool {
        let view = View::cast(truth.lines, &truth.world.sectors, walker.at, f64::from(walker.z) + EYE_HEIGHT);
        let walked = [self.eye.replace(walker.at).unwrap_or(walker.at), walker.at];
        self.suspect_lines(truth, walked);
        // For each sector, where it was seen, and whether its floor's height and its floor itself were.
        let mut rooms = vec![None; truth.world.sectors.len()];
        let mut note = |sector: u16, at: Point, has_height: bool, has_floor: bool| {
            let (_, height, floor) = rooms[usize::from(sector)].get_or_insert((at, false, false));
            (*height, *floor) = (*height | has_height, *floor | has_floor);
        };
        view.each_floor(0.7 * PITCH, |point, sector| {
            self.see_floor(point, sector);
            note(sector, point, true, true);
        });
        for ((number, line), &sighting) in (0..).zip(truth.lines).zip(&view.lines) {
            // A false wall is found out by walking into it.
            let is_entered = |ends| crosses(ends, walked) || touches(ends, walker.at, RADIUS - 1.0);
            let sighting =
                if line.opaque.is_some() && is_entered(ends_of(line)) { Sighting::Opening } else { sighting };
            if sighting != Sighting::Hidden
                && let Some([front, back]) = self.see_line(truth, number, line, sighting)
            {
                let [near, far] =
                    if side(ends_of(line), walker.at) > 0.0 { [front, back] } else { [back, front] };
                let at = nearest(ends_of(line), walker.at, 16.0);
                note(near, at, false, false);
                note(far, at, truth.heights(far)[0] >= truth.heights(near)[0], false);
            }
        }
        let mut has_moved = false;
        for (sector, seen) in (0..=u16::MAX).zip(rooms) {
            has_moved |= seen.is_some_and(|seen| self.see_room(truth, sector, seen));
        }
        self.tic = truth.tic;
        self.see_things(truth, &view, walker);
        has_moved
    }

    fn see_floor(&mut self, point: Point, sector: u16) {
        let (cell, era) = (cell_of(point), self.era);
        let known = self.spot(cell);
        if known.era != era {
            let index = self.tiles.find(cell).unwrap_or_else(|| {
                self.spots.push(Arc::new([Spot::default(); TILE]));
                Arc::make_mut(&mut self.tiles).add(cell)
            });
            let room = if known.era == 0 { sector } else { known.room };
            Arc::make_mut(&mut self.spots[index / TILE])[index % TILE] = Spot { room, era };
        }
    }

    /// Gives its rooms, unless it passes for a wall.
    fn see_line(
        &mut self,
        truth: Truth,
        number: u32,
        line: &model::Line,
        sighting: Sighting,
    ) -> Option<[u16; 2]> {
        let (before, meaning, bars) =
            (self.lines.get(&number).copied(), truth.meaning(line), truth.bars(line));
        let has_opening = sighting == Sighting::Opening
            || before.is_some_and(|it| it.rooms.is_some())
            || meaning.is_some_and(|(_, room)| room.is_some());
        let rooms = line.front.zip(line.back).map(<[u16; 2]>::from).filter(|_| has_opening);
        if before.is_none() && meaning.is_none() && !bars && rooms.is_some_and(|[front, back]| front == back)
        {
            return None;
        }
        let fixture = meaning.map(|(meaning, room)| {
            let feature = before.and_then(|it| it.fixture).map(|it| it.feature);
            Fixture {
                meaning,
                room,
                feature: feature.unwrap_or_else(|| self.enrol(number, line, meaning, room)),
            }
        });
        let now = Line { ends: ends_of(line), rooms, bars: bars || rooms.is_none(), fixture };
        if before != Some(now) {
            Arc::make_mut(&mut self.lines).insert(number, now);
        }
        rooms
    }

    /// Finds the feature that a line belongs to, or begins one.
    fn enrol(&mut self, number: u32, line: &model::Line, meaning: Meaning, room: Option<u16>) -> usize {
        let (kind, wiring) = (meaning.kind, [line.special, line.tag]);
        let is_part = |feature: &Feature| {
            let mut lines = feature.lines.iter().filter_map(|number| self.lines.get(number));
            feature.kind == kind
                && lines.any(|it| match room {
                    Some(_) => it.fixture.is_some_and(|it| it.room == room),
                    None => {
                        feature.wiring == wiring && ends_of(line).iter().any(|&end| gap(it.ends, end) < 72.0)
                    }
                })
        };
        let index = self.features.iter().position(is_part).unwrap_or_else(|| {
            self.features.push(Feature { kind, wiring, lines: Vec::new(), is_tried: false, leads_to: None });
            self.features.len() - 1
        });
        self.features[index].lines.push(number);
        index
    }

    fn see_room(
        &mut self,
        truth: Truth,
        sector: u16,
        (at, has_height, has_floor): (Point, bool, bool),
    ) -> bool {
        let ([floor, ceiling], before) = (truth.heights(sector), self.rooms.get(&sector).copied());
        let new = Room {
            floor: None,
            ceiling,
            range: None,
            harm: None,
            is_lift: false,
            is_crusher: false,
            moved_at: 0,
            is_opening: false,
            caller: None,
            at,
        };
        let mut room = before.unwrap_or(new);
        let has_moved = room.ceiling != ceiling || has_height && room.floor.is_some_and(|it| it != floor);
        if ceiling != room.ceiling {
            room.is_crusher = room.is_crusher || ceiling < room.ceiling && truth.has_crusher(sector);
            room.moved_at = truth.tic;
        }
        room.is_crusher &= truth.tic - room.moved_at < STILLNESS;
        room.is_opening = ceiling > room.ceiling || room.is_opening && self.tic == truth.tic;
        room.ceiling = ceiling;
        if has_height {
            let [low, high] = room.range.unwrap_or([floor; 2]);
            (room.floor, room.range) = (Some(floor), Some([low.min(floor), high.max(floor)]));
        }
        if has_floor {
            room.harm = truth.harm(sector);
        }
        if has_moved && let Some(&caller) = self.suspects.get(&(truth.sector(sector).tag as u16)) {
            room.caller = Some(caller);
        }
        let mut lifts =
            self.features.iter().filter(|it| it.kind == FeatureKind::Lift).flat_map(|it| &it.lines);
        room.is_lift = room.is_lift
            || room.caller.is_some_and(|(_, kind)| kind == FeatureKind::Lift)
            || lifts.any(|line| self.lines[line].fixture.is_some_and(|it| it.room == Some(sector)));
        if before != Some(room) {
            Arc::make_mut(&mut self.rooms).insert(sector, room);
        }
        has_moved
    }

    /// Notes the lines that call a lift or open a door time and again, if the player has just crossed one or is at
    /// one that is known.
    fn suspect_lines(&mut self, truth: Truth, walked @ [_, eye]: Ends) {
        for (number, line) in (0..).zip(truth.lines).filter(|(_, line)| line.special != 0 && line.tag != 0) {
            let Some(action) = Action::of(line.special as i16).filter(|it| it.repeats) else { continue };
            let kind = match action.effect {
                Effect::Lift(lift) if matches!(lift.kind, LiftKind::DownWaitUp(_)) => FeatureKind::Lift,
                Effect::Door(door) if matches!(door.kind, DoorKind::OpenWaitClose | DoorKind::Open) => {
                    FeatureKind::Door
                }
                _ => continue,
            };
            let ends = ends_of(line);
            let handle = match action.by {
                _ if truth.meaning(line).is_some_and(|(_, room)| room.is_some()) => None,
                Activation::Walk => Some(Handle { ends, by: Trigger::Walk, is_one_sided: false })
                    .filter(|_| crosses(ends, walked)),
                _ => self.lines.get(&number).and_then(Line::handle).filter(|_| gap(ends, eye) <= 64.0),
            };
            self.suspects.extend(handle.map(|handle| (line.tag, (handle, kind))));
        }
    }

    fn see_things(&mut self, truth: Truth, view: &View, walker: &Walker) {
        let place = |thing: &model::Thing| [thing.x, thing.y].map(units);
        let rounded = |point: Point| point.map(|it| it.round() as i32);
        let is_shown =
            |at| view.shows_floor_at(at) || truth.in_sight.iter().any(|it| [it.x, it.y] == rounded(at));
        self.bodies.retain(|body| !body.is_alive && !is_shown(body.at));
        for thing in truth.world.things.iter().filter(|it| it.flags & (SOLID | CORPSE) == SOLID) {
            let (at, radius) = (place(thing), units(thing.radius));
            if at != walker.at && is_shown(at) {
                let is_alive = thing.flags & SHOOTABLE != 0 && thing.kind != "barrel";
                self.bodies.push(Body { name: thing.kind.clone(), at, radius, is_alive });
            }
        }

        let mut things = BTreeMap::clone(&self.things);
        let present =
            BTreeSet::from_iter(truth.world.things.iter().map(|it| (rounded(place(it)), it.kind.as_str())));
        for thing in things.values_mut().filter(|it| !it.is_gone) {
            let is_in_view = view.shows_floor_at(thing.at) || distance(thing.at, walker.at) < 64.0;
            thing.is_gone = is_in_view && !present.contains(&(rounded(thing.at), thing.name.as_str()));
        }
        for seen in truth.in_sight {
            let is_gone = seen.category.is_scenery() || seen.category == Category::Projectile;
            let number = things.get(&seen.id).map(|it| it.number);
            if let Some(number) = number.or((!is_gone).then_some(things.len() + 1)) {
                let (at, z) = ([seen.x, seen.y].map(f64::from), walker.z + seen.above);
                things.insert(
                    seen.id,
                    Thing { number, name: seen.name.clone(), category: seen.category, at, z, is_gone },
                );
            }
        }
        if things != *self.things {
            self.things = Arc::new(things);
        }
    }
}
