//! Launching missiles, and their ends.

use crate::physics::Dropoff;
use crate::random::Draw;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed, approx_distance};
use crate::world::World;

impl World {
    /// Takes up to `most` tics, which is one less than a power of two, off a thing's frame.
    pub(crate) fn hasten(&self, thing: &Thing, purpose: Draw, most: i32) {
        let cut = self.random(purpose) & most;
        thing.tics.set(thing.tics.get().wrapping_sub(cut).max(1));
    }

    pub(crate) fn explode_missile(&self, missile: &'static Thing) {
        missile.stop();
        self.set_frame(missile, missile.info().death_frame);
        self.hasten(missile, Draw::Explode, 3);
        missile.clear_flags(flag::MISSILE);
        self.sound(missile, missile.info().death_sound);
    }

    /// Turns a missile, and gives it its speed that way.
    pub(crate) fn steer(&self, missile: &Thing, angle: Angle) {
        missile.angle.set(angle);
        missile.set_momentum(angle.times(Fixed(self.speed_of(missile))));
    }

    /// The climb for each tic that takes a missile through `rise` over `distance`.
    pub(crate) fn climb(&self, missile: &Thing, distance: Fixed, rise: Fixed) -> Fixed {
        rise / (distance / self.speed_of(missile)).0.max(1)
    }

    fn spawn_missile(&self, shooter: &'static Thing, kind: i32) -> &'static Thing {
        let missile = self.spawn(shooter.x.get(), shooter.y.get(), shooter.z.get() + Fixed::units(32), kind);
        self.sound(missile, missile.info().see_sound);
        missile.target.set(Some(shooter));
        missile
    }

    /// Gives a new missile half a tic's start. Returns false if that has set it off.
    pub(crate) fn release(&self, missile: &'static Thing) -> bool {
        self.hasten(missile, Draw::Missile, 3);
        missile.x.add(missile.mom_x.get() >> 1);
        missile.y.add(missile.mom_y.get() >> 1);
        missile.z.add(missile.mom_z.get() >> 1);
        let is_grenade = self.is_mbf() && !missile.has(flag::MISSILE);
        let flies = is_grenade || self.try_move(missile, missile.position(), Dropoff::Never);
        if !flies {
            self.explode_missile(missile);
        }
        flies
    }

    pub(crate) fn fire_at(&self, shooter: &'static Thing, target: &Thing, kind: i32) -> &'static Thing {
        let [x, y] = target.position();
        self.fire_at_point(shooter, [x, y, target.z.get()], target.has(flag::SHADOW), kind)
    }

    pub(crate) fn fire_at_point(
        &self,
        shooter: &'static Thing,
        [x, y, z]: [Fixed; 3],
        is_blurred: bool,
        kind: i32,
    ) -> &'static Thing {
        let missile = self.spawn_missile(shooter, kind);
        let (dx, dy) = (x - shooter.x.get(), y - shooter.y.get());
        let error = if is_blurred { self.spread_angle(Draw::Shadow, 20) } else { Angle::ZERO };
        self.steer(missile, Angle::of(dx, dy) + error);
        missile.mom_z.set(self.climb(missile, approx_distance(dx, dy), z - shooter.z.get()));
        self.release(missile);
        missile
    }

    /// A player's missile, unless it went off at once.
    pub(crate) fn fire_ahead(&self, shooter: &'static Thing, kind: i32) -> Option<&'static Thing> {
        let aim = self.autoaim(shooter);
        let missile = self.spawn_missile(shooter, kind);
        self.steer(missile, aim.angle);
        missile.mom_z.set(Fixed(self.speed_of(missile)) * aim.slope);
        self.release(missile).then_some(missile)
    }
}
