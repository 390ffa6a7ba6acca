//! Ice and mud, wind and currents, and things that push or pull. Each works while its sector's type has its bit.

use model::specials::{Property, SectorType};

use crate::geometry::Bounds;
use crate::kind;
use crate::map::{Line, Sector, USUAL_FRICTION};
use crate::thing::{Thing, flag};
use crate::units::{Angle, Fixed, approx_distance};
use crate::world::World;

/// A pusher's line gives 1/128 of a unit of speed in a tic for each unit of its length.
const PUSH_SHIFT: u32 = 9;
const LARGEST_RADIUS: Fixed = Fixed::units(32);

struct Friction {
    sector: &'static Sector,
    friction: Fixed,
    move_factor: i32,
}

struct Pusher {
    sector: &'static Sector,
    kind: Property,
    /// The line, in whole units.
    force: [i32; 2],
}

#[derive(Default)]
pub(super) struct Forces {
    frictions: Vec<Friction>,
    pushers: Vec<Pusher>,
}

impl Friction {
    /// A line of 100 units gives about the usual friction. A longer one makes ice, and a shorter one mud.
    fn of(line: &Line, sector: &'static Sector) -> Self {
        let friction = 0x1eb8 * approx_distance(line.dx, line.dy).whole() / 0x80 + 0xd000;
        let move_factor = match Fixed(friction) > USUAL_FRICTION {
            true => (0x10092 - friction) * 0x70 / 0x158,
            false => (friction - 0xdb34) * 0xa / 0x80,
        };
        Self { sector, friction: Fixed(friction), move_factor }
    }

    /// Boom tells each player on the floor, who uses it in the next tic. Mud wins over ice.
    fn tell_players(&self, w: &World) {
        for thing in w.touching(self.sector).filter(|it| is_walker(it)) {
            let is_stickier = thing.friction.get() == USUAL_FRICTION || self.friction < thing.friction.get();
            if is_stickier && thing.z.get() <= self.sector.floor.get() {
                thing.friction.set(self.friction);
                thing.move_factor.set(self.move_factor);
            }
        }
    }
}

/// Whether it is a player, or a voodoo doll, that the air and the floor can get hold of.
fn is_walker(thing: &Thing) -> bool {
    thing.player.get().is_some() && !thing.has(flag::NO_GRAVITY | flag::NO_CLIP)
}

impl Forces {
    /// `sectors` are those with the line's tag.
    pub fn add(&mut self, line: &Line, property: Property, sectors: &[&'static Sector]) {
        let (sectors, force) = (sectors.iter().copied(), [line.dx.whole(), line.dy.whole()]);
        match property {
            Property::Friction => self.frictions.extend(sectors.map(|sector| Friction::of(line, sector))),
            Property::Wind | Property::Current | Property::PointForce => {
                self.pushers.extend(sectors.map(|sector| Pusher { sector, kind: property, force }));
            }
            _ => {}
        }
    }

    pub fn count(&self) -> usize {
        self.frictions.len() + self.pushers.len()
    }

    fn point_forces(&self) -> impl Iterator<Item = &Pusher> {
        self.pushers.iter().filter(|pusher| pusher.kind == Property::PointForce)
    }

    pub fn points(&self) -> usize {
        self.point_forces().count()
    }

    /// The last line with a sector's tag decides. MBF keeps ice from adding speed, and mud from turning a step round.
    pub fn set_friction(&self, w: &World) {
        for &Friction { sector, friction, move_factor } in &self.frictions {
            sector.friction.set(if w.is_mbf() { friction.clamp(Fixed::ZERO, Fixed::ONE) } else { friction });
            sector.move_factor.set(if w.is_mbf() { move_factor.max(32) } else { move_factor });
        }
    }

    /// Each point force takes the pusher or puller that was put in its sector last.
    pub fn find_sources(&self, w: &World) {
        let all = Vec::from_iter(w.things().filter(|it| it.is(kind::PUSHER) || it.is(kind::PULLER)));
        let source = |pusher: &Pusher| {
            let mut placed = all.iter().rev().take_while(|_| w.spend(1));
            placed.find(|it| it.sector() == pusher.sector && !it.has(flag::NO_SECTOR)).copied()
        };
        w.specials.sources.replace(self.point_forces().map(source).collect());
    }
}

pub(super) fn think(w: &World) {
    let (forces, rules) = (&w.baked().forces, w.rules());
    let type_of = |sector: &Sector| SectorType(sector.special.get());
    if rules.variable_friction && !w.is_mbf() && w.spend(forces.frictions.len() as i32) {
        forces
            .frictions
            .iter()
            .filter(|it| type_of(it.sector).has_friction())
            .for_each(|it| it.tell_players(w));
    }
    if rules.allow_pushers && w.spend(forces.pushers.len() as i32) {
        let sources = w.specials.sources.borrow();
        let mut sources = sources.iter();
        for pusher in &forces.pushers {
            let source = (pusher.kind == Property::PointForce).then(|| sources.next().copied().flatten());
            match source {
                _ if !type_of(pusher.sector).has_push() => {}
                None => pusher.blow(w),
                Some(Some(source)) if !source.is_removed() => pusher.radiate(w, source),
                Some(_) => {}
            }
        }
    }
}

impl Pusher {
    /// Wind is halved on the ground and stops under water. A current works on the ground and in water.
    fn blow(&self, w: &World) {
        let surface = self.sector.height_sector.get().map(|it| it.floor.get());
        for thing in w.touching(self.sector).filter(|it| is_walker(it)) {
            let eyes = thing.player.get().map_or(Fixed::MAX, |player| player.view_z.get());
            let force = match self.kind {
                Property::Wind if thing.z.get() > surface.unwrap_or(thing.floor_z.get()) => self.force,
                Property::Wind if surface.is_some_and(|surface| eyes < surface) => [0; 2],
                Property::Wind => self.force.map(|it| it >> 1),
                _ if thing.z.get() > surface.unwrap_or(self.sector.floor.get()) => [0; 2],
                _ => self.force,
            };
            thing.push(force.map(|it| Fixed(it) << PUSH_SHIFT));
            thing.is_scrolling.set(true);
        }
    }

    /// Reaches twice its line's length from where the map put the source, through any sectors.
    fn radiate(&self, w: &World, source: &'static Thing) {
        let record = w.map().records.get(usize::from(source.record.get()).wrapping_sub(1));
        let [x, y] = record.map_or(source.position(), |record| record.position());
        let strength = approx_distance(Fixed(self.force[0]), Fixed(self.force[1])).0;
        let push = |thing: &'static Thing| {
            let is_moved = match w.is_mbf() {
                true => (thing.is_sentient() || thing.has(flag::SHOOTABLE)) && !thing.has(flag::NO_CLIP),
                false => is_walker(thing),
            };
            let (dx, dy) = (thing.x.get() - x, thing.y.get() - y);
            let mut speed = Fixed(strength - (approx_distance(dx, dy).whole() >> 1)) << (PUSH_SHIFT - 1);
            // Boom's force falls off evenly, and MBF's with the square of the distance.
            if speed > Fixed::ZERO && w.is_mbf() {
                let [dx, dy] = [dx, dy].map(|it| i64::from(it.whole()));
                speed = Fixed(((i64::from(strength) << 23) / (dx * dx + dy * dy + 1)) as i32);
            }
            if is_moved && speed > Fixed::ZERO && w.sight(thing, source) {
                let away = if source.is(kind::PUSHER) { Angle::DEG_180 } else { Angle::ZERO };
                thing.push((Angle::of(-dx, -dy) + away).times(speed));
                thing.is_scrolling.set(true);
            }
            true
        };
        let reach = Bounds::around(x, y, Fixed(strength) << 17).grown(LARGEST_RADIUS);
        for (column, row) in w.map().blocks_of(&reach).take_while(|_| w.spend(1)) {
            w.things_in_block(column, row, push);
        }
    }
}
