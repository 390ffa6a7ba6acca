//! Attacks that arrive at once: bullets and blows.

use crate::geometry::Ray;
use crate::map::Line;
use crate::physics::Met;
use crate::random::Draw;
use crate::tables::{MELEE_RANGE, frame};
use crate::thing::{Thing, flag};
use crate::units::{Angle, Fixed};
use crate::world::World;
use crate::{kind, specials};

pub(crate) const SHOT_RANGE: Fixed = Fixed::units(2048);
pub(crate) const AUTOAIM_RANGE: Fixed = Fixed::units(1024);
/// The slope of the view's top edge.
const STEEPEST: Fixed = Fixed(100 * 65536 / 160);

/// What aiming found. With no target, the shot goes level.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub target: Option<&'static Thing>,
    pub angle: Angle,
    pub slope: Fixed,
}

fn fan(ahead: Angle) -> [Angle; 3] {
    [ahead, ahead + Angle(1 << 26), ahead - Angle(1 << 26)]
}

fn muzzle_height(shooter: &Thing) -> Fixed {
    shooter.z.get() + (shooter.height.get() >> 1) + Fixed::units(8)
}

impl World {
    fn line_of_fire(&self, shooter: &Thing, angle: Angle, range: Fixed) -> (Ray, Vec<(Fixed, Met)>) {
        self.lasting.was_punch.set(range == MELEE_RANGE);
        let [x, y] = shooter.position();
        self.trace([x, y], [x + angle.cos() * range.whole(), y + angle.sin() * range.whole()], true)
    }

    pub(crate) fn aim(&self, shooter: &Thing, angle: Angle, range: Fixed, spares_friends: bool) -> Aim {
        let aim = self.find_aim(shooter, angle, range, spares_friends);
        self.last_aimed_at.set(aim.target);
        aim
    }

    fn find_aim(&self, shooter: &Thing, angle: Angle, range: Fixed, spares_friends: bool) -> Aim {
        let (z, mut top, mut bottom) = (muzzle_height(shooter), STEEPEST, -STEEPEST);
        for (fraction, met) in self.line_of_fire(shooter, angle, range).1 {
            let slope_to = |height: Fixed| (height - z) / (range * fraction);
            match met {
                Met::Line(line) => {
                    let (Some(back), Some(gap), true) = (line.back, line.opening(), line.is_two_sided())
                    else {
                        break;
                    };
                    if line.front.floor != back.floor {
                        bottom = bottom.max(slope_to(gap.bottom));
                    }
                    if line.front.ceiling != back.ceiling {
                        top = top.min(slope_to(gap.top));
                    }
                    if gap.bottom >= gap.top || top <= bottom {
                        break;
                    }
                }
                Met::Thing(thing) if thing == shooter || !thing.has(flag::SHOOTABLE) => {}
                Met::Thing(thing)
                    if spares_friends && thing.is_ally_of(shooter) && thing.player.get().is_none() => {}
                Met::Thing(thing) => {
                    let (head, feet) = (slope_to(thing.top()), slope_to(thing.z.get()));
                    if head >= bottom && feet <= top {
                        return Aim {
                            target: Some(thing),
                            angle,
                            slope: (head.min(top) + feet.max(bottom)) / 2,
                        };
                    }
                }
            }
        }
        Aim { target: None, angle, slope: Fixed::ZERO }
    }

    /// Tries each angle in turn, past friends. Under MBF it then tries `again`, and takes a friend too.
    fn aim_among(&self, shooter: &Thing, angles: &[Angle], again: &[Angle], range: Fixed) -> Aim {
        let again = again.iter().filter(|_| self.is_mbf()).map(|&angle| (angle, false));
        let mut aims = angles
            .iter()
            .map(|&angle| (angle, true))
            .chain(again)
            .map(|(angle, spares)| self.aim(shooter, angle, range, spares));
        aims.find(|aim| aim.target.is_some()).unwrap_or(Aim {
            target: None,
            angle: angles[0],
            slope: Fixed::ZERO,
        })
    }

    /// At an enemy if there is one that way, and else at a friend.
    pub(crate) fn aim_along(&self, shooter: &Thing, angle: Angle, range: Fixed) -> Aim {
        self.aim_among(shooter, &[angle], &[angle], range)
    }

    /// A player's aim for a missile: straight ahead, or a little to either side.
    pub(crate) fn autoaim(&self, shooter: &Thing) -> Aim {
        let angles = fan(shooter.angle.get());
        self.aim_among(shooter, &angles, &angles, AUTOAIM_RANGE)
    }

    /// The same for bullets, but that the second round fans out from where the first one ended.
    pub(crate) fn bullet_slope(&self, shooter: &Thing) -> Fixed {
        let angles = fan(shooter.angle.get());
        self.aim_among(shooter, &angles, &fan(angles[2]), AUTOAIM_RANGE).slope
    }

    pub(crate) fn shoot(
        &self,
        shooter: &'static Thing,
        angle: Angle,
        range: Fixed,
        slope: Fixed,
        damage: i32,
    ) {
        let (z, (path, met)) = (muzzle_height(shooter), self.line_of_fire(shooter, angle, range));
        for (fraction, met) in met {
            let slope_to = |height: Fixed| (height - z) / (range * fraction);
            let short_by = |units: i32| {
                let fraction = fraction - Fixed::units(units) / range;
                (path.at(fraction), z + slope * (fraction * range))
            };
            match met {
                Met::Line(line) => {
                    if line.special.get() != 0 {
                        specials::shoot(self, line, shooter);
                    }
                    let passes = line.back.zip(line.opening()).is_some_and(|(back, gap)| {
                        line.is_two_sided()
                            && (line.front.floor == back.floor || slope_to(gap.bottom) <= slope)
                            && (line.front.ceiling == back.ceiling || slope_to(gap.top) >= slope)
                    });
                    if !passes {
                        let (at, z) = short_by(4);
                        if !self.is_sky_at(line, z) {
                            self.spawn_puff(at, z);
                        }
                        return;
                    }
                }
                Met::Thing(thing) if thing == shooter || !thing.has(flag::SHOOTABLE) => {}
                Met::Thing(thing) if slope_to(thing.top()) < slope || slope_to(thing.z.get()) > slope => {}
                Met::Thing(thing) => {
                    let (at, z) = short_by(10);
                    if thing.has(flag::NO_BLOOD) {
                        self.spawn_puff(at, z);
                    } else {
                        self.spawn_blood(at, z, damage);
                    }
                    if damage != 0 {
                        self.damage(thing, Some(shooter), Some(shooter), damage);
                    }
                    return;
                }
            }
        }
    }

    fn is_sky_at(&self, wall: &Line, z: Fixed) -> bool {
        let mut sectors = [Some(wall.front), wall.back].into_iter().flatten();
        self.has_sky(wall.front) && sectors.any(|sector| self.has_sky(sector) && z > sector.ceiling.get())
    }

    fn spawn_spatter(
        &self,
        [x, y]: [Fixed; 2],
        z: Fixed,
        kind: i32,
        purpose: Draw,
        rise: i32,
    ) -> &'static Thing {
        let thing = self.spawn(x, y, z + Fixed(self.spread(purpose) << 10), kind);
        thing.mom_z.set(Fixed::units(rise));
        self.hasten(thing, purpose, 3);
        thing
    }

    pub(crate) fn spawn_puff(&self, at: [Fixed; 2], z: Fixed) {
        let puff = self.spawn_spatter(at, z, kind::PUFF, Draw::SpawnPuff, 1);
        if self.lasting.was_punch.get() {
            self.set_frame(puff, frame::PUFF_3);
        }
    }

    pub(crate) fn spawn_blood(&self, at: [Fixed; 2], z: Fixed, damage: i32) {
        let blood = self.spawn_spatter(at, z, kind::BLOOD, Draw::SpawnBlood, 2);
        if damage <= 12 {
            self.set_frame(blood, if damage < 9 { frame::BLOOD_3 } else { frame::BLOOD_2 });
        }
    }
}
