//! A monster's steps, and its choice of direction.

use crate::geometry::Bounds;
use crate::map::{USUAL_FRICTION, USUAL_MOVE_FACTOR};
use crate::physics::{Dropoff, STEP};
use crate::random::Draw;
use crate::tables::weapon_flag;
use crate::thing::{NO_DIRECTION, Thing, flag};
use crate::units::{Adjust, Angle, Fixed, approx_distance};
use crate::world::World;
use crate::{kind, specials};

const EAST: i32 = 0;
const NORTH: i32 = 2;
const WEST: i32 = 4;
const SOUTH: i32 = 6;

impl Thing {
    /// A step of this many units in its `move_dir`.
    pub(crate) fn stride(&self, speed: i32) -> Option<[Fixed; 2]> {
        const EASTWARD: [i32; 8] = [65536, 47000, 0, -47000, -65536, -47000, 0, 47000];
        let direction = self.move_dir.get() as usize;
        Some([*EASTWARD.get(direction)?, EASTWARD[(direction + 6) % 8]].map(|part| Fixed(part) * speed))
    }
}

impl World {
    fn step(&self, actor: &'static Thing, dropoff: Dropoff) -> bool {
        let feels_floor = self.rules().monster_friction;
        let (friction, factor) =
            if feels_floor { self.footing(actor) } else { (USUAL_FRICTION, USUAL_MOVE_FACTOR) };
        let mut speed = self.speed_of(actor);
        if friction < USUAL_FRICTION {
            let grip = USUAL_MOVE_FACTOR - USUAL_MOVE_FACTOR.wrapping_sub(factor) / 2;
            speed =
                Some(grip.wrapping_mul(speed) / USUAL_MOVE_FACTOR).filter(|&speed| speed != 0).unwrap_or(1);
        }
        let Some(stride) = actor.stride(speed) else { return false };
        let [x, y] = actor.position();
        if !self.try_move(actor, [x + stride[0], y + stride[1]], dropoff) {
            return self.get_past(actor);
        }
        // On ice the step is taken back, though not its linking, and becomes a push.
        if friction > USUAL_FRICTION {
            actor.x.set(x);
            actor.y.set(y);
            actor.push(stride.map(|part| part * (Fixed(factor) * 8)));
        }
        actor.clear_flags(flag::IN_FLOAT);
        if !actor.has(flag::FLOAT) && !self.probe.fell_down.get() {
            actor.z.set(actor.floor_z.get());
        }
        true
    }

    /// After a step that failed: floats up or down, or opens what is in the way. Returns whether that counts as a step.
    fn get_past(&self, actor: &'static Thing) -> bool {
        let probe = &self.probe;
        if actor.has(flag::FLOAT) && probe.could_float.get() {
            actor.z.add(if actor.z.get() < probe.floor.get() {
                Thing::FLOAT_SPEED
            } else {
                -Thing::FLOAT_SPEED
            });
            actor.set_flags(flag::IN_FLOAT);
            return true;
        }
        let (mut has_used, mut has_used_obstacle) = (false, false);
        let first_found = probe.specials.borrow().first().copied();
        while let Some(line) = self.next_special_line() {
            actor.move_dir.set(NO_DIRECTION);
            if specials::use_line(self, line, 0, actor, false) {
                has_used = true;
                // MBF looks the line up again in the list, and finds its first if a teleport has emptied it.
                let used = if probe.specials.borrow().is_empty() { first_found } else { Some(line) };
                has_used_obstacle |= probe.block_line.get() == used;
            }
        }
        // Some of the time it turns away all the same, so as not to stay caught on a door's track.
        if !has_used || self.rules().comp_doorstuck {
            has_used
        } else if self.is_mbf() {
            (self.random(Draw::Opposite) >= 230) != has_used_obstacle
        } else {
            self.random(Draw::TryWalk) & 3 != 0
        }
    }

    /// Negative if a ceiling is coming down on it, and positive if one over it is only going up.
    fn hazard_over(&self, actor: &Thing) -> i32 {
        actor
            .sectors()
            .filter_map(|sector| specials::crushing_direction(self, sector))
            .fold(0, |all, one| all | one)
    }

    /// A step, after which it may think better of having left a lift or walked under a crusher.
    pub(super) fn step_with_care(&self, actor: &'static Thing) -> bool {
        let (rules, target) = (self.rules(), actor.target.get());
        let is_on_lift = || specials::is_on_lift(self, actor.sector());
        let shares_lift = !rules.comp_staylift
            && target.is_some_and(|target| target.is_alive() && target.sector().tag == actor.sector().tag)
            && is_on_lift();
        let was_safe = rules.monster_avoid_hazards && self.hazard_over(actor) == 0;
        let is_dog = actor.is(kind::DOG) || (actor.is(self.tables.helper) && actor.has(flag::FRIEND));
        let jumps = is_dog
            && rules.dog_jumping
            && target.is_some_and(|it| it.is_on_side_of(actor) && actor.distance_to(it) < Fixed::units(144))
            && self.random(Draw::Dropoff) < 235;
        if !self.step(actor, if jumps { Dropoff::Jumping } else { Dropoff::Never }) {
            return false;
        }
        let fears = |hazard: i32| hazard < 0 || (hazard > 0 && self.random(Draw::AvoidCrush) < 200);
        if (shares_lift && self.random(Draw::StayOnLift) < 230 && !is_on_lift())
            || (was_safe && fears(self.hazard_over(actor)))
        {
            actor.move_dir.set(NO_DIRECTION);
        }
        true
    }

    /// Sets off in the best direction that is open, as near as it can to `dx` and `dy`.
    fn head_for(&self, actor: &'static Thing, [dx, dy]: [Fixed; 2]) {
        let old = actor.move_dir.get();
        let back = if old == NO_DIRECTION { old } else { old ^ 4 };
        let walks = |direction: i32| {
            actor.move_dir.set(direction);
            let has_stepped = self.step_with_care(actor);
            if has_stepped {
                actor.move_count.set(self.random(Draw::TryWalk) & 15);
            }
            has_stepped
        };
        let goes = |direction: i32| direction != back && direction != NO_DIRECTION && walks(direction);
        let along = |offset: Fixed, more, less| match offset {
            _ if offset > Fixed::units(10) => more,
            _ if offset < Fixed::units(-10) => less,
            _ => NO_DIRECTION,
        };
        let mut axes = [along(dx, EAST, WEST), along(dy, NORTH, SOUTH)];
        let diagonal = match axes {
            [EAST, NORTH] => EAST + 1,
            [WEST, NORTH] => NORTH + 1,
            [WEST, SOUTH] => WEST + 1,
            [EAST, SOUTH] => SOUTH + 1,
            _ => NO_DIRECTION,
        };
        if goes(diagonal) {
            return;
        }
        if self.random(Draw::NewChase) > 200 || dy.abs() > dx.abs() {
            axes.reverse();
        }
        if axes.into_iter().any(goes) || goes(old) {
            return;
        }
        let is_anticlockwise = self.random(Draw::NewChaseDir) & 1 != 0;
        let has_gone = (0..8).any(|turn| goes(if is_anticlockwise { turn } else { 7 - turn }));
        if !has_gone && (back == NO_DIRECTION || !walks(back)) {
            actor.move_dir.set(NO_DIRECTION);
        }
    }

    pub(super) fn choose_direction(&self, actor: &'static Thing) {
        actor.strafe_count.set(0);
        if let Some(inwards) = self.way_off_ledge(actor) {
            self.head_for(actor, inwards);
            return actor.move_count.set(1);
        }
        let Some(target) = actor.target.get() else { return };
        let towards = [target.x.get() - actor.x.get(), target.y.get() - actor.y.get()];
        let retreats = self.is_mbf() && self.retreats(actor, target, approx_distance(towards[0], towards[1]));
        self.head_for(actor, if retreats { towards.map(|part| -part) } else { towards });
        if actor.strafe_count.get() != 0 {
            actor.move_count.set(actor.strafe_count.get());
        }
    }

    /// A friend gives the player room, and with `monster_backing` a shooter backs away from a fist or a bite.
    fn retreats(&self, actor: &Thing, target: &Thing, distance: Fixed) -> bool {
        let rules = self.rules();
        if actor.is_ally_of(target) {
            return distance < Fixed::units(rules.friend_distance.into())
                && !specials::is_on_lift(self, target.sector())
                && self.hazard_over(actor) == 0;
        }
        let can_shoot = actor.info().missile_frame != 0 && !actor.is(kind::LOST_SOUL);
        let reach = target.info().melee_range;
        let is_threat = (target.info().missile_frame == 0 && distance < reach * 2)
            || target.player.get().is_some_and(|player| {
                distance < reach * 3
                    && self.tables.weapon(player.ready_weapon.get()).has(weapon_flag::FLEE_MELEE)
            });
        let backs_off = rules.monster_backing
            && target.is_alive()
            && !actor.is_on_side_of(target)
            && can_shoot
            && is_threat;
        if backs_off {
            actor.strafe_count.set(self.random(Draw::EnemyStrafe) & 15);
        }
        backs_off
    }

    /// For a monster that hangs over tall ledges, the direction away from them.
    fn way_off_ledge(&self, actor: &Thing) -> Option<[Fixed; 2]> {
        let z = actor.z.get();
        let hangs = actor.floor_z.get() - actor.dropoff_z.get() > STEP && z <= actor.floor_z.get();
        if !hangs || self.rules().comp_dropoff || actor.has(flag::DROPOFF | flag::FLOAT) {
            return None;
        }
        let (area, mut way) =
            (Bounds::around(actor.x.get(), actor.y.get(), actor.radius.get()), [Fixed::ZERO; 2]);
        self.probe.area.set(area);
        self.new_search();
        self.lines_in(&area, |line| {
            let Some(back) = line.back.filter(|_| line.cuts(&area)) else { return true };
            let along = match (line.front.floor.get(), back.floor.get()) {
                (front, back) if back == z && front < z - STEP => Angle::of(line.dx, line.dy),
                (front, back) if front == z && back < z - STEP => Angle::of(-line.dx, -line.dy),
                _ => return true,
            };
            way = [way[0] - along.sin() * 32, way[1] + along.cos() * 32];
            true
        });
        Some(way).filter(|&way| way != [Fixed::ZERO; 2])
    }
}
