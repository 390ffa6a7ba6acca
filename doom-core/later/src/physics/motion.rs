//! Momentum: friction, gravity, bouncing, and tipping off ledges.

use super::Dropoff;
use crate::geometry::Bounds;
use crate::map::{Line, USUAL_FRICTION, USUAL_MOVE_FACTOR};
use crate::player::VIEW_HEIGHT;
use crate::sfx;
use crate::tables::frame;
use crate::thing::{Thing, flag, flag2};
use crate::units::{Adjust, Angle, Fixed, approx_distance};
use crate::world::World;

const FASTEST: Fixed = Fixed::units(30);
/// Below this a thing stops.
const SLOWEST: Fixed = Fixed(0x1000);
const GRAVITY: Fixed = Fixed::ONE;
/// The bit of a sector's special that turns its friction on.
const HAS_FRICTION: i16 = 0x100;
/// In lower gears than this, a tipping thing is pushed harder than its lever says.
const DIRECT_GEAR: i32 = 6;
const TOP_GEAR: i32 = 22;

impl Thing {
    pub(crate) const FLOAT_SPEED: Fixed = Fixed::units(4);

    /// A thing that had found its balance on a ledge may tip again.
    pub(crate) fn upset(&self) {
        if self.is_falling.get() && self.gear.get() >= TOP_GEAR {
            self.gear.set(0);
        }
    }

    fn is_live_mine(&self) -> bool {
        self.has(flag::TOUCHY) && self.is_armed.get() && self.is_alive()
    }
}

impl World {
    /// MBF's friction and move factor for a thing. Of the floors that it stands on, mud counts before ice.
    pub(crate) fn friction_under(&self, thing: &Thing) -> (Fixed, i32) {
        let mut found = (USUAL_FRICTION, USUAL_MOVE_FACTOR);
        if !thing.has(flag::NO_CLIP | flag::NO_GRAVITY) && self.rules().variable_friction {
            for sector in thing.sectors().filter(|sector| sector.special.get() & HAS_FRICTION != 0) {
                let mut floors = [Some(sector), sector.height_sector.get()].into_iter().flatten();
                let counts = sector.friction.get() < found.0 || found.0 == USUAL_FRICTION;
                if counts && floors.any(|it| thing.z.get() <= it.floor.get()) {
                    found = (sector.friction.get(), sector.move_factor.get());
                }
            }
        }
        found
    }

    /// The friction and the move factor for a step. In mud the footing gets better with speed.
    pub(crate) fn footing(&self, thing: &Thing) -> (Fixed, i32) {
        let is_usual = || {
            thing.friction.get() == USUAL_FRICTION
                || thing.has(flag::NO_GRAVITY | flag::NO_CLIP)
                || !self.rules().variable_friction
        };
        let (friction, factor) = match self.is_mbf() {
            true => self.friction_under(thing),
            false if is_usual() => (USUAL_FRICTION, USUAL_MOVE_FACTOR),
            false => (thing.friction.get(), thing.move_factor.replace(USUAL_MOVE_FACTOR)),
        };
        if friction >= USUAL_FRICTION {
            return (friction, factor);
        }
        let speed = approx_distance(thing.mom_x.get(), thing.mom_y.get()).0;
        (friction, factor << [15_000, 30_000, 60_000].into_iter().filter(|&least| speed > least).count())
    }

    pub(crate) fn move_across(&self, thing: &'static Thing) {
        if !thing.is_moving() {
            thing.clear_flags(flag::SKULL_FLY);
            thing.mom_z.set(Fixed::ZERO);
            self.set_frame(thing, thing.info().spawn_frame);
            return;
        }
        let start = thing.position();
        let mut rest = [&thing.mom_x, &thing.mom_y].map(|speed| speed.get().clamp(-FASTEST, FASTEST));
        thing.set_momentum(rest);
        while rest != [Fixed::ZERO; 2] {
            // A long move is made in halves. Before MBF, not one to the south or the west.
            let is_long = |part: &Fixed| (if self.is_mbf() { part.abs() } else { *part }) > FASTEST / 2;
            let step;
            (step, rest) = match rest.iter().any(is_long) {
                true => (rest.map(|part| part / 2), rest.map(|part| part >> 1)),
                false => (rest, [Fixed::ZERO; 2]),
            };
            let to = [thing.x.get() + step[0], thing.y.get() + step[1]];
            if !self.try_move(thing, to, Dropoff::Pushed) && !self.hit_obstacle(thing) {
                return;
            }
        }
        if !thing.has(flag::MISSILE | flag::SKULL_FLY) && thing.z.get() <= thing.floor_z.get() {
            self.slow_down(thing, start);
        }
    }

    /// Returns false if the thing has flown off into the sky.
    fn hit_obstacle(&self, thing: &'static Thing) -> bool {
        let wall = self.probe.block_line.get();
        let skids = || {
            thing.player.get().is_none()
                && wall.is_some()
                && thing.z.get() <= thing.floor_z.get()
                && self.friction_under(thing).0 > USUAL_FRICTION
        };
        if self.is_mbf() && !thing.has(flag::MISSILE) && (thing.has(flag::BOUNCES) || skids()) {
            thing.set_momentum(wall.map_or([Fixed::ZERO; 2], |wall| rebound(thing, wall)));
        } else if thing.player.get().is_some() {
            self.slide(thing);
        } else if !thing.has(flag::MISSILE) {
            thing.set_momentum([Fixed::ZERO; 2]);
        } else if self.is_above_skyline(thing) {
            self.remove(thing);
            return false;
        } else {
            self.explode_missile(thing);
        }
        true
    }

    /// Whether the wall that the probe last met overhead is drawn as sky where this thing is.
    fn is_above_skyline(&self, thing: &Thing) -> bool {
        let beyond = self.probe.ceiling_line.get().and_then(|line| line.back);
        beyond.is_some_and(|sector| self.has_sky(sector) && thing.z.get() > sector.ceiling.get())
    }

    fn slow_down(&self, thing: &'static Thing, start: [Fixed; 2]) {
        let speeds = [thing.mom_x.get(), thing.mom_y.get()];
        let may_hang = thing.has(flag::CORPSE)
            || thing.is_falling.get()
            || (thing.has(flag::BOUNCES) && thing.z.get() > thing.dropoff_z.get());
        let is_half_off_a_step = thing.floor_z.get() != thing.sector().floor.get();
        if may_hang && is_half_off_a_step && speeds.iter().any(|speed| speed.abs() > Fixed::ONE / 4) {
            return;
        }
        let own_player = thing.own_player();
        // A voodoo doll keeps sliding while its player walks: always under Boom, and under MBF21 on a conveyor.
        let is_kept_going = thing.player.get().is_some_and(|player| {
            let is_carried = thing.is_scrolling.get() && !self.rules().comp_voodooscroller;
            player.is_walking() && (own_player.is_some() || !self.is_mbf() || is_carried)
        });
        let bobbing = own_player.map_or(&[][..], |player| self.bobbing(player));
        if !is_kept_going && speeds.iter().all(|&speed| speed > -SLOWEST && speed < SLOWEST) {
            let body = thing.player.get().and_then(|player| player.body.get());
            let is_running = |body: &&Thing| (0..4).contains(&(body.frame.get().number - frame::PLAYER_RUN));
            if let Some(body) = body.filter(is_running).filter(|&body| body == thing || self.is_mbf()) {
                self.set_frame(body, frame::PLAYER_STAND);
            }
            thing.set_momentum([Fixed::ZERO; 2]);
            bobbing.iter().for_each(|speed| speed.set(Fixed::ZERO));
            return;
        }
        let friction = if self.is_mbf() {
            self.friction_under(thing).0
        } else {
            // Pressed against a wall, a thing does not keep the speed of ice.
            Some(thing.friction.replace(USUAL_FRICTION))
                .filter(|_| thing.position() != start)
                .unwrap_or(USUAL_FRICTION)
        };
        thing.set_momentum(speeds.map(|speed| speed * friction));
        bobbing.iter().for_each(|speed| speed.set(speed.get() * USUAL_FRICTION));
    }

    pub(crate) fn move_vertically(&self, thing: &'static Thing) {
        if thing.has(flag::BOUNCES) && !thing.mom_z.get().is_zero() {
            if !(self.bounce(thing) && thing.has(flag::FLOAT) && thing.is_sentient()) {
                return;
            }
        } else {
            if let Some(player) = thing.own_player().filter(|_| thing.z.get() < thing.floor_z.get()) {
                player.view_height.sub(thing.floor_z.get() - thing.z.get());
                player.delta_view_height.set((VIEW_HEIGHT - player.view_height.get()) >> 3);
            }
            thing.z.add(thing.mom_z.get());
        }

        let floats = thing.has(flag::FLOAT) && !thing.has(flag::SKULL_FLY | flag::IN_FLOAT);
        if let Some(target) = thing.target.get().filter(|_| floats) {
            let rise = target.z.get() + (thing.height.get() >> 1) - thing.z.get();
            if thing.distance_to(target) < rise.abs() * 3 {
                thing.z.add(if rise.0 < 0 { -Thing::FLOAT_SPEED } else { Thing::FLOAT_SPEED });
            }
        }

        let explodes = || thing.has(flag::MISSILE) && !thing.has(flag::NO_CLIP);
        if thing.z.get() <= thing.floor_z.get() {
            self.land(thing);
            if explodes() {
                return self.explode_missile(thing);
            }
        } else if thing.has2(flag2::LOW_GRAVITY) || !thing.has(flag::NO_GRAVITY) {
            let pull = if thing.has2(flag2::LOW_GRAVITY) { GRAVITY / 8 } else { GRAVITY };
            thing.mom_z.sub(if thing.mom_z.get().is_zero() { pull * 2 } else { pull });
        }

        if thing.top() > thing.ceiling_z.get() {
            // With `comp_soul`, a charging skull is turned round only after it has been stopped.
            let (is_charging, speed) = (thing.has(flag::SKULL_FLY), thing.mom_z.get());
            thing.mom_z.set(match (is_charging, self.rules().comp_soul) {
                (false, _) => speed.min(Fixed::ZERO),
                (true, false) => (-speed).min(Fixed::ZERO),
                (true, true) => -speed.min(Fixed::ZERO),
            });
            thing.z.set(thing.ceiling_z.get() - thing.height.get());
            if explodes() {
                self.explode_missile(thing);
            }
        }
    }

    fn land(&self, thing: &'static Thing) {
        if thing.has(flag::SKULL_FLY) && !(self.is_mbf21() && self.rules().comp_soul) {
            thing.mom_z.set(-thing.mom_z.get());
        }
        if thing.mom_z.get().0 < 0 {
            if thing.is_live_mine() {
                self.damage(thing, None, None, thing.health.get());
            } else if let Some(player) = thing.own_player().filter(|_| thing.mom_z.get() < -GRAVITY * 8) {
                player.delta_view_height.set(thing.mom_z.get() >> 3);
                if thing.is_alive() {
                    self.sound(thing, sfx::OOF);
                }
            }
            thing.mom_z.set(Fixed::ZERO);
        }
        thing.z.set(thing.floor_z.get());
    }

    /// A bouncing thing's tic of flight. Its mass stands for its weight. Returns false if it was a mine, and went off.
    fn bounce(&self, thing: &'static Thing) -> bool {
        let (speed, has_weight) = (thing.mom_z.get(), !thing.has(flag::NO_GRAVITY));
        let weight = GRAVITY / 256 * thing.info().mass;
        thing.z.add(speed);
        let highest = thing.ceiling_z.get() - thing.height.get();
        if thing.z.get() <= thing.floor_z.get() {
            thing.z.set(thing.floor_z.get());
            if speed.0 < 0 {
                // 45%, 70% and 85%.
                let kept = match (thing.has(flag::FLOAT), thing.has(flag::DROPOFF)) {
                    (false, _) => Fixed(29_491),
                    (true, false) => Fixed(45_875),
                    (true, true) => Fixed(55_705),
                };
                let damped = Some(-speed * kept).filter(|speed| speed.abs() > weight * 4);
                thing.mom_z.set(if has_weight { damped.unwrap_or_default() } else { -speed });
                let goes_off = thing.is_live_mine();
                if goes_off {
                    self.damage(thing, None, None, thing.health.get());
                }
                return !goes_off;
            }
        } else if thing.z.get() >= highest {
            thing.z.set(highest);
            if speed.0 > 0 {
                let is_sky = self.has_sky(thing.sector());
                if is_sky && thing.has(flag::MISSILE) {
                    self.remove(thing);
                } else if !is_sky || !has_weight {
                    thing.mom_z.set(-speed);
                }
                return true;
            }
        } else {
            if has_weight {
                thing.mom_z.sub(weight);
            }
            return true;
        }
        // It was leaving the plane, and has not got clear of it.
        thing.mom_z.set(Fixed::ZERO);
        match thing.has(flag::MISSILE) {
            true if self.is_above_skyline(thing) => self.remove(thing),
            true => self.explode_missile(thing),
            false => {}
        }
        true
    }

    /// Pushes a thing off any ledge that its middle overhangs.
    pub(crate) fn tip(&self, thing: &'static Thing) {
        let area = Bounds::around(thing.x.get(), thing.y.get(), thing.radius.get());
        self.probe.area.set(area);
        self.probe.thing.set(Some(thing));
        self.new_search();
        self.lines_in(&area, |line| {
            if line.cuts(&area) {
                tip_over(thing, line);
            }
            true
        });
        let was_falling = thing.is_falling.replace(thing.is_moving());
        thing.gear.set(if was_falling || thing.is_moving() { TOP_GEAR.min(thing.gear.get() + 1) } else { 0 });
    }
}

/// The momentum of a thing that bounces off a wall. One with weight loses half of what went into the wall.
fn rebound(thing: &Thing, wall: &Line) -> [Fixed; 2] {
    let (dx, dy) = (wall.dx.whole(), wall.dy.whole());
    let share = (thing.mom_x.get() * dx + thing.mom_y.get() * dy) / (dx * dx).wrapping_add(dy * dy);
    [(wall.dx, &thing.mom_x), (wall.dy, &thing.mom_y)].map(|(length, speed)| {
        let along = share * length;
        let mirrored = along * 2 - speed.get();
        if thing.has(flag::NO_GRAVITY) { mirrored } else { (mirrored + along) / 2 }
    })
}

fn tip_over(thing: &Thing, edge: &Line) {
    let Some(back) = edge.back else { return };
    let [from_x, from_y] = [0, 1].map(|axis| thing.position()[axis].whole() - edge.v1[axis].whole());
    let lever = Fixed(edge.dx.whole()) * from_y - Fixed(edge.dy.whole()) * from_x;
    let (under, beside) = if lever.0 < 0 { (edge.front, back) } else { (back, edge.front) };
    if under.floor.get() >= thing.z.get() || beside.floor.get() < thing.z.get() {
        return;
    }
    // The longer of the edge's sides, over this cosine, is its length.
    let (long, short) = (edge.dx.abs().max(edge.dy.abs()), edge.dx.abs().min(edge.dy.abs()));
    let cosine = (Angle::arctangent((short / long).0 as u32 >> 5) + Angle::DEG_90).sin();
    let gear = thing.gear.get().clamp(0, TOP_GEAR) - DIRECT_GEAR;
    let geared = if gear < 0 { cosine << gear.unsigned_abs() } else { cosine >> gear.unsigned_abs() };
    let torque = lever * geared / long;
    let (mut x, mut y) = (edge.dy * torque, edge.dx * torque);
    let mut energy = x * x + y * y;
    while energy > Fixed::units(4) && thing.gear.get() < TOP_GEAR {
        thing.gear.set(thing.gear.get().max(0) + 1);
        (x, y, energy) = (x >> 1, y >> 1, energy >> 1);
    }
    thing.push([-x, y]);
}
