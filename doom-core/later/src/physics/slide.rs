//! A player's slide along the wall that stops a move.

use super::{Dropoff, Met, STEP};
use crate::map::{Line, USUAL_FRICTION};
use crate::sfx;
use crate::thing::Thing;
use crate::units::{Angle, Fixed, approx_distance};
use crate::world::World;

/// How much of the way short of the wall the slide begins.
const MARGIN: Fixed = Fixed(0x800);

impl World {
    pub(super) fn slide(&self, thing: &'static Thing) {
        let step = |dx, dy| self.try_move(thing, [thing.x.get() + dx, thing.y.get() + dy], Dropoff::Pushed);
        for _ in 0..2 {
            let Some((fraction, wall)) = self.nearest_wall(thing) else { break };
            let clear = fraction - MARGIN;
            if clear > Fixed::ZERO && !step(thing.mom_x.get() * clear, thing.mom_y.get() * clear) {
                break;
            }
            let rest = Fixed::ONE - fraction;
            if rest <= Fixed::ZERO {
                return;
            }
            let along = self.deflect(thing, wall, [thing.mom_x.get() * rest, thing.mom_y.get() * rest]);
            thing.set_momentum(along);
            if let Some(player) = thing.own_player() {
                let bobbing = self.bobbing(player).iter().zip(along);
                bobbing
                    .filter(|(bob, speed)| bob.get().abs() > speed.abs())
                    .for_each(|(bob, speed)| bob.set(speed));
            }
            if step(along[0], along[1]) {
                return;
            }
        }
        if !step(Fixed::ZERO, thing.mom_y.get()) {
            step(thing.mom_x.get(), Fixed::ZERO);
        }
    }

    /// The first wall that one of the thing's three leading corners meets in a tic.
    fn nearest_wall(&self, thing: &Thing) -> Option<(Fixed, &'static Line)> {
        let ([x, y], dx, dy) = (thing.position(), thing.mom_x.get(), thing.mom_y.get());
        let [ahead_x, ahead_y] = [dx, dy].map(|speed| thing.radius.get() * if speed.0 > 0 { 1 } else { -1 });
        let is_wall = |line: &Line| match line.opening().filter(|_| line.is_two_sided()) {
            None => line.side_of(x, y) == 0,
            Some(gap) => {
                let (z, height) = (thing.z.get(), thing.height.get());
                gap.height() < height || gap.top - z < height || gap.bottom - z > STEP
            }
        };
        let corners = [[x + ahead_x, y + ahead_y], [x - ahead_x, y + ahead_y], [x + ahead_x, y - ahead_y]];
        let walls = corners.into_iter().filter_map(|[x, y]| {
            self.trace([x, y], [x + dx, y + dy], false).1.into_iter().find_map(|(fraction, met)| match met {
                Met::Line(line) if is_wall(line) => Some((fraction, line)),
                _ => None,
            })
        });
        walls.min_by_key(|&(fraction, _)| fraction)
    }

    /// The part of a move that runs along a wall. On ice, a thing that meets it steeply bounces off instead.
    fn deflect(&self, thing: &'static Thing, wall: &Line, [dx, dy]: [Fixed; 2]) -> [Fixed; 2] {
        let length = approx_distance(dx, dy);
        let is_on_ice = self.rules().variable_friction
            && if self.is_mbf() {
                length > Fixed::units(4)
                    && thing.z.get() <= thing.floor_z.get()
                    && self.friction_under(thing).0 > USUAL_FRICTION
            } else {
                self.lasting.is_on_ground.get() && thing.friction.get() > USUAL_FRICTION
            };
        let bounce = |rebound| {
            self.sound(thing, sfx::OOF);
            rebound
        };
        if wall.dx.is_zero() {
            return if is_on_ice && dx.abs() > dy.abs() {
                bounce([-dx / 2, dy / 2])
            } else {
                [Fixed::ZERO, dy]
            };
        }
        if wall.dy.is_zero() {
            return if is_on_ice && dy.abs() > dx.abs() {
                bounce([dx / 2, -dy / 2])
            } else {
                [dx, Fixed::ZERO]
            };
        }
        let is_behind = wall.side_of(thing.x.get(), thing.y.get()) == 1;
        let along = Angle::of(wall.dx, wall.dy) + if is_behind { Angle::DEG_180 } else { Angle::ZERO };
        // Boom's nudge keeps a rounding error from turning the slide round.
        let incidence = Angle::of(dx, dy) + Angle(10) - along;
        if is_on_ice && incidence > Angle::DEG_45 && incidence < Angle::DEG_90 + Angle::DEG_45 {
            return bounce((along - incidence).times(length / 2));
        }
        let incidence = if incidence > Angle::DEG_180 { incidence + Angle::DEG_180 } else { incidence };
        along.times(length * incidence.cos())
    }
}
