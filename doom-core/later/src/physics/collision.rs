//! Trying a place for a thing, and moving it there.

use super::MAX_RADIUS;
use crate::geometry::Bounds;
use crate::map::{Line, line_flag};
use crate::random::Draw;
use crate::tables::ProjectileGroup;
use crate::thing::{Thing, flag, flag2};
use crate::units::Fixed;
use crate::world::World;
use crate::{kind, specials};

/// The highest that anything climbs, and the lowest that a monster steps down.
pub(crate) const STEP: Fixed = Fixed::units(24);

/// Whether a move may take a thing over a ledge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dropoff {
    Never,
    /// By its momentum.
    Pushed,
    /// A dog, after a target below.
    Jumping,
}

impl World {
    fn start_probe(&self, thing: &'static Thing, [x, y]: [Fixed; 2]) {
        let (probe, sector) = (&self.probe, self.sector_at(x, y));
        probe.thing.set(Some(thing));
        probe.at.set([x, y]);
        probe.area.set(Bounds::around(x, y, thing.radius.get()));
        probe.ceiling_line.set(None);
        probe.floor.set(sector.floor.get());
        probe.dropoff.set(sector.floor.get());
        probe.ceiling.set(sector.ceiling.get());
        probe.specials.borrow_mut().clear();
        self.new_search();
    }

    #[inline]
    fn prober(&self) -> &'static Thing {
        self.probe.thing.get().expect("a probe starts with its thing")
    }

    /// Whether no thing or wall is in the way. On the way it picks up, strikes and sets off what it touches.
    pub(crate) fn check_position(&self, thing: &'static Thing, at: [Fixed; 2]) -> bool {
        let probe = &self.probe;
        self.start_probe(thing, at);
        probe.floor_line.set(None);
        probe.block_line.set(None);
        probe.may_escape.set(self.is_mbf() && thing.own_player().is_some());
        if thing.has(flag::NO_CLIP) {
            return true;
        }
        let passes =
            |other: &'static Thing| !self.is_touching(other) || self.passes_thing(self.prober(), other);
        if !self.things_in(&probe.area.get().grown(MAX_RADIUS), passes) {
            return false;
        }
        if self.is_mbf21() {
            self.new_search();
        }
        self.lines_in(&probe.area.get(), |line| !line.cuts(&probe.area.get()) || self.passes_line(line))
    }

    /// The floor and the ceiling that a solid thing would have where it is, unless something is in its way.
    pub fn room_for(&self, thing: &'static Thing) -> Option<[Fixed; 2]> {
        self.check_position(thing, thing.position())
            .then(|| [self.probe.floor.get(), self.probe.ceiling.get()])
    }

    #[inline]
    fn is_touching(&self, other: &Thing) -> bool {
        let (thing, [x, y]) = (self.prober(), self.probe.at.get());
        let reach = other.radius.get() + thing.radius.get();
        (other.x.get() - x).abs() < reach && (other.y.get() - y).abs() < reach && other != thing
    }

    fn passes_thing(&self, thing: &'static Thing, other: &'static Thing) -> bool {
        if !other.has(flag::SOLID | flag::SPECIAL | flag::SHOOTABLE | flag::TOUCHY) {
            return true;
        }
        if other.has(flag::TOUCHY) && sets_off(thing, other) {
            self.damage(other, None, None, other.health.get());
            return true;
        }
        if thing.has(flag::SKULL_FLY) {
            self.damage(other, Some(thing), Some(thing), self.roll(Draw::SkullFly, 8, thing.info().damage));
            // Whatever the blow last moved or spawned is stopped in the skull's place.
            let stopped = self.prober();
            stopped.clear_flags(flag::SKULL_FLY);
            stopped.stop();
            self.set_frame(stopped, stopped.info().spawn_frame);
            return false;
        }
        if thing.has(flag::MISSILE) || (thing.has(flag::BOUNCES) && !thing.has(flag::SOLID)) {
            return self.flies_through(thing, other);
        }
        if other.has(flag::SPECIAL) {
            let is_solid = other.has(flag::SOLID);
            if thing.has(flag::PICKUP) {
                self.touch_item(other, thing);
            }
            return !is_solid;
        }
        !(other.has(flag::SOLID) && !other.has(flag::NO_CLIP) && thing.has(flag::SOLID))
    }

    fn flies_through(&self, missile: &'static Thing, other: &'static Thing) -> bool {
        if missile.z.get() > other.top() || missile.top() < other.z.get() {
            return true;
        }
        if let Some(shooter) = missile.target.get() {
            if other == shooter {
                return true;
            }
            if is_spared_by(other, shooter) && !other.is(kind::PLAYER) && !self.tables.numbers.species_infight
            {
                return false;
            }
        }
        if !missile.has(flag::MISSILE) {
            if other.has(flag::SOLID) {
                let loss = if missile.has(flag::NO_GRAVITY) { 0 } else { 2 };
                missile.set_momentum([-missile.mom_x.get() >> loss, -missile.mom_y.get() >> loss]);
            }
            return !other.has(flag::SOLID);
        }
        if !other.has(flag::SHOOTABLE) {
            return !other.has(flag::SOLID);
        }
        let info = missile.info();
        if !missile.has2(flag2::RIP) {
            self.damage(other, Some(missile), missile.target.get(), self.roll(Draw::Damage, 8, info.damage));
            return false;
        }
        let damage = ((self.random(Draw::Any) & 3) + 2).wrapping_mul(info.damage);
        if !other.has(flag::NO_BLOOD) {
            self.spawn_blood(missile.position(), missile.z.get(), damage);
        }
        let missile = self.prober();
        self.sound(missile, missile.info().rip_sound);
        self.damage(other, Some(missile), missile.target.get(), damage);
        self.probe.specials.borrow_mut().clear();
        true
    }

    fn passes_line(&self, line: &'static Line) -> bool {
        let (probe, thing) = (&self.probe, self.prober());
        let is_escaping = || probe.may_escape.get() && self.is_stuck_in(line);
        let Some(opening) = line.opening() else {
            probe.block_line.set(Some(line));
            let [x, y] = probe.at.get();
            return is_escaping() && (x - thing.x.get()) * line.dy > (y - thing.y.get()) * line.dx;
        };
        if !thing.has(flag::MISSILE | flag::BOUNCES) {
            let (flags, is_player) = (self.line_flags(line), thing.player.get().is_some());
            if flags & line_flag::BLOCKING != 0 || (is_player && flags & line_flag::BLOCK_PLAYERS != 0) {
                return is_escaping();
            }
            let on_land = if thing.has(flag::FLOAT) { 0 } else { line_flag::BLOCK_LAND_MONSTERS };
            if !is_player && !thing.has(flag::FRIEND) && flags & (line_flag::BLOCK_MONSTERS | on_land) != 0 {
                return false;
            }
        }
        if opening.top < probe.ceiling.get() {
            probe.ceiling.set(opening.top);
            probe.ceiling_line.set(Some(line));
            probe.block_line.set(Some(line));
        }
        if opening.bottom > probe.floor.get() {
            probe.floor.set(opening.bottom);
            probe.floor_line.set(Some(line));
            probe.block_line.set(Some(line));
        }
        probe.dropoff.set(probe.dropoff.get().min(opening.low_floor));
        if line.special.get() != 0 {
            probe.specials.borrow_mut().push(line);
        }
        true
    }

    /// Whether the probe's thing touches a line already, where it is.
    fn is_stuck_in(&self, line: &Line) -> bool {
        let thing = self.prober();
        line.cuts(&Bounds::around(thing.x.get(), thing.y.get(), thing.radius.get()))
    }

    /// Moves a thing if it fits, and sets off the lines that it crosses.
    pub(crate) fn try_move(&self, thing: &'static Thing, to: [Fixed; 2], dropoff: Dropoff) -> bool {
        let probe = &self.probe;
        probe.could_float.set(false);
        probe.fell_down.set(false);
        if !self.check_position(thing, to) {
            return false;
        }
        if !thing.has(flag::NO_CLIP) {
            let (floor, ceiling, z) = (probe.floor.get(), probe.ceiling.get(), thing.z.get());
            probe.could_float.set(ceiling - floor >= thing.height.get());
            let is_in_line =
                thing.has(flag::TELEPORT) || (ceiling - z >= thing.height.get() && floor - z <= STEP);
            if !probe.could_float.get() || !is_in_line {
                // An escaping player is told that the move worked, and stays put.
                let mut lines = [probe.ceiling_line.get(), probe.floor_line.get()].into_iter().flatten();
                return probe.may_escape.get() && lines.all(|line| self.is_stuck_in(line));
            }
            if !thing.has(flag::DROPOFF | flag::FLOAT) && !self.dares_ledge(thing, dropoff) {
                return false;
            }
            let is_rolling = thing.has(flag::BOUNCES)
                && !thing.has(flag::MISSILE | flag::NO_GRAVITY)
                && !thing.is_sentient();
            let energy = || thing.mom_x.get() * thing.mom_x.get() + thing.mom_y.get() * thing.mom_y.get();
            if (is_rolling && floor - z > Fixed::units(16))
                || (thing.is_falling.get() && floor - z > energy())
            {
                return false;
            }
        }
        let [old_x, old_y] = thing.position();
        self.take_probed_heights(thing);
        self.place(thing, to);
        if !thing.has(flag::TELEPORT | flag::NO_CLIP) {
            while let Some(line) = self.next_special_line() {
                let side = line.side_of(old_x, old_y);
                if line.special.get() != 0 && side != line.side_of(thing.x.get(), thing.y.get()) {
                    specials::cross(self, line, side, thing, false);
                }
            }
        }
        true
    }

    /// The last found comes first. A teleport empties the list.
    pub(crate) fn next_special_line(&self) -> Option<&'static Line> {
        self.probe.specials.borrow_mut().pop().filter(|_| self.spend(1))
    }

    pub(super) fn take_probed_heights(&self, thing: &Thing) {
        thing.floor_z.set(self.probe.floor.get());
        thing.ceiling_z.set(self.probe.ceiling.get());
        thing.dropoff_z.set(self.probe.dropoff.get());
    }

    fn dares_ledge(&self, thing: &Thing, dropoff: Dropoff) -> bool {
        let (rules, floor, lowest) = (self.rules(), self.probe.floor.get(), self.probe.dropoff.get());
        let is_ledge = floor - lowest > STEP;
        if rules.comp_ledgeblock && !(self.is_mbf21() && thing.is_scrolling.get()) {
            return !is_ledge;
        }
        if rules.comp_dropoff {
            // Boom and MBF21 let a thing be pushed over all the same.
            return !is_ledge || (dropoff != Dropoff::Never && self.is_mbf() == self.is_mbf21());
        }
        let is_worth_a_jump = || {
            floor - lowest <= Fixed::units(128) && thing.target.get().is_some_and(|it| it.z.get() <= lowest)
        };
        if dropoff == Dropoff::Pushed || (dropoff == Dropoff::Jumping && is_worth_a_jump()) {
            self.probe.fell_down.set(!thing.has(flag::NO_GRAVITY) && thing.z.get() - floor > STEP);
            true
        } else if rules.monkeys {
            thing.floor_z.get() - floor <= STEP && thing.dropoff_z.get() - lowest <= STEP
        } else {
            !is_ledge
        }
    }

    /// Moves a thing whatever the walls say. A player or a boss's spawn kills what is there; others are stopped by it.
    pub fn teleport_move(&self, thing: &'static Thing, x: Fixed, y: Fixed, by_boss: bool) -> bool {
        let stomps = thing.player.get().is_some()
            || if self.rules().comp_telefrag { self.game.map.get() == 30 } else { by_boss };
        self.start_probe(thing, [x, y]);
        let is_clear = self.things_in(&self.probe.area.get().grown(MAX_RADIUS), |other| {
            let is_in_the_way = other.has(flag::SHOOTABLE) && self.is_touching(other);
            if is_in_the_way && stomps {
                self.damage(other, Some(self.prober()), Some(self.prober()), 10_000);
            }
            stomps || !is_in_the_way
        });
        if is_clear {
            self.take_probed_heights(thing);
            self.place(thing, [x, y]);
        }
        is_clear
    }
}

/// Whether a touchy thing dies of this one's touch. Its own kind leave it alone, as do a lost soul and its parent.
fn sets_off(thing: &Thing, touchy: &Thing) -> bool {
    let kinds = [thing.kind.get(), touchy.kind.get()];
    let are_kin = (kinds[0] == kinds[1] && !thing.is(kind::PLAYER))
        || (kinds.contains(&kind::LOST_SOUL) && kinds.contains(&kind::PAIN_ELEMENTAL));
    thing.has(flag::SOLID)
        && touchy.is_alive()
        && (touchy.is_armed.get() || touchy.is_sentient())
        && touchy.top() >= thing.z.get()
        && thing.top() >= touchy.z.get()
        && !are_kin
}

fn is_spared_by(victim: &Thing, shooter: &Thing) -> bool {
    match victim.info().projectile_group {
        ProjectileGroup::Alone => false,
        ProjectileGroup::OwnKind => victim.kind == shooter.kind,
        group => group == shooter.info().projectile_group,
    }
}
