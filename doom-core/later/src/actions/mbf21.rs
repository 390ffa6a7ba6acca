//! MBF21's actions for things, and what its actions for weapons share with them. Their arguments are the frame's `args`.

use crate::combat::SHOT_RANGE;
use crate::random::Draw;
use crate::tables::ThingAction;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;

/// An argument in degrees with 16 bits after the point, for a direction.
fn direction(degrees: i32) -> Angle {
    Angle(((i64::from(degrees) << 16) / 360) as u32)
}

/// The same for a width, a turn or a pitch, which is rounded in another way.
fn arc(degrees: i32) -> Angle {
    Angle(((i64::from(degrees) * i64::from(Angle::DEG_45.0 / 45)) >> 16) as u32)
}

/// The slope of an angle below the level.
fn slope(dip: i32) -> Fixed {
    let quarter = Angle::DEG_90.0 as i32;
    Angle(quarter.wrapping_sub(dip.clamp(-quarter, quarter)) as u32).slope_from_nadir()
}

/// The arguments of an attack with bullets.
pub(crate) struct Volley(pub [i32; 8]);

impl Volley {
    pub fn fire(&self, w: &World, shooter: &'static Thing, aimed: Fixed) {
        let [across, along, count, each, faces, ..] = self.0;
        let stray = |spread: i32| {
            (i64::from(arc(spread.wrapping_abs()).0) * i64::from(w.spread(Draw::Any)) / 255) as i32
        };
        for _ in (0..count).take_while(|_| w.spend(10)) {
            let damage = w.roll(Draw::Any, faces, each);
            let angle = shooter.angle.get() + Angle(stray(across) as u32);
            w.shoot(shooter, angle, SHOT_RANGE, aimed + slope(stray(along)), damage);
        }
    }
}

impl World {
    #[inline(never)]
    pub(super) fn act_as_mbf21(&self, actor: &'static Thing, action: ThingAction) {
        use ThingAction::*;
        let args = actor.frame.get().args;
        let [first, second, third, fourth, ..] = args;
        let jump_if = |condition: bool| {
            if condition {
                self.set_frame(actor, first);
            }
        };
        let sees = |other: &Thing| self.sight_within(actor, other, arc(second));
        let is_near = |other: &Thing| actor.distance_to(other) < Fixed(second);
        match action {
            SpawnObject if first != 0 => self.spawn_object(actor, args),
            MonsterProjectile if first != 0 => {
                if let Some(target) = self.face_target(actor) {
                    let missile = self.fire_at(actor, target, first.wrapping_sub(1));
                    self.adjust_missile(missile, actor, args);
                    missile.tracer.set(actor.target.get());
                }
            }
            MonsterBulletAttack if self.face_target(actor).is_some() => {
                self.sound(actor, actor.info().attack_sound);
                Volley(args).fire(self, actor, self.aim(actor, actor.angle.get(), SHOT_RANGE, false).slope);
            }
            MonsterMeleeAttack => {
                let range = if fourth == 0 { actor.info().melee_range } else { Fixed(fourth) };
                if let Some(target) = self.face_target(actor).filter(|_| self.is_in_range(actor, range)) {
                    self.sound(actor, third);
                    self.damage(target, Some(actor), Some(actor), self.roll(Draw::Any, second, first));
                }
            }
            NoiseAlert => _ = actor.target.get().inspect(|&target| self.alert(target, actor)),
            HealChase => self.heal_or_chase(actor, actor.info().radius, first, second),
            SeekTracer => self.seek(actor, arc(first), arc(second)),
            FindTracer if actor.tracer.get().is_none() => {
                actor.tracer.set(self.find_prey(actor, arc(first), second))
            }
            ClearTracer => actor.tracer.set(None),
            JumpIfHealthBelow => jump_if(actor.health.get() < second),
            JumpIfTargetInSight => jump_if(actor.target.get().is_some_and(sees)),
            JumpIfTargetCloser => jump_if(actor.target.get().is_some_and(is_near)),
            JumpIfTracerInSight => jump_if(actor.tracer.get().is_some_and(sees)),
            JumpIfTracerCloser => jump_if(actor.tracer.get().is_some_and(is_near)),
            JumpIfFlagsSet => {
                jump_if(second as u32 & !actor.flags.get() == 0 && third as u32 & !actor.flags2.get() == 0)
            }
            AddFlags => {
                self.change_flags(actor, actor.flags.get() | first as u32, actor.flags2.get() | second as u32)
            }
            RemoveFlags => self.change_flags(
                actor,
                actor.flags.get() & !first as u32,
                actor.flags2.get() & !second as u32,
            ),
            _ => {}
        }
    }

    fn change_flags(&self, actor: &'static Thing, flags: u32, flags2: u32) {
        actor.flags2.set(flags2);
        if (actor.flags.replace(flags) ^ flags) & (flag::NO_BLOCKMAP | flag::NO_SECTOR) != 0 {
            self.place(actor, actor.position());
        }
    }

    fn spawn_object(&self, actor: &'static Thing, [kind, degrees, rest @ ..]: [i32; 8]) {
        let [ahead, left, up, speed_ahead, speed_left, speed_up] = rest.map(Fixed);
        let angle = actor.angle.get() + direction(degrees);
        let turned =
            |x: Fixed, y: Fixed| [x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()];
        let [dx, dy] = turned(ahead, left);
        let thing =
            self.spawn(actor.x.get() + dx, actor.y.get() + dy, actor.z.get() + up, kind.wrapping_sub(1));
        thing.angle.set(angle);
        thing.set_momentum(turned(speed_ahead, speed_left));
        thing.mom_z.set(speed_up);
        let is_missile = |thing: &Thing| thing.info().flags & (flag::MISSILE | flag::BOUNCES) != 0;
        if is_missile(thing) {
            let (shooter, prey) = if is_missile(actor) {
                (actor.target.get(), &actor.tracer)
            } else {
                (Some(actor), &actor.target)
            };
            thing.target.set(shooter);
            thing.tracer.set(prey.get());
        }
    }

    /// Turns, tilts and shifts a missile that has just been fired.
    pub(crate) fn adjust_missile(
        &self,
        missile: &Thing,
        shooter: &Thing,
        [_, turn, pitch, right, up, ..]: [i32; 8],
    ) {
        self.steer(missile, missile.angle.get() + direction(turn));
        let dip = (arc(pitch.wrapping_abs()).0 as i32).wrapping_mul(pitch.signum());
        missile.mom_z.add(Fixed(self.speed_of(missile)) * slope(dip));
        let [dx, dy] = (shooter.angle.get() - Angle::DEG_90).times(Fixed(right));
        missile.x.add(dx);
        missile.y.add(dy);
        missile.z.add(Fixed(up));
    }

    /// Turns to its tracer if that is within `snap`, and else half of the way, up to `most`.
    fn seek(&self, missile: &Thing, snap: Angle, most: Angle) {
        missile.tracer.set(missile.tracer.get().filter(|prey| prey.has(flag::SHOOTABLE)));
        let Some(prey) = missile.tracer.get() else { return };
        let (now, exact) = (missile.angle.get(), missile.angle_to(prey));
        // A turn across east comes out short by one.
        let apart = Angle(now.0.abs_diff(exact.0));
        let (turn, is_left) =
            if apart > Angle::DEG_180 { (Angle(!apart.0), exact < now) } else { (apart, exact > now) };
        let turn = if turn > snap { Angle(turn.0 / 2).min(most) } else { turn };
        self.steer(missile, if is_left { now + turn } else { now - turn });
        let rise = prey.z.get() + prey.height.get() / 2 - missile.z.get();
        missile.mom_z.set(self.climb(missile, missile.distance_to(prey), rise));
    }

    /// The first thing worth seeking in ever wider rings of blocks, each anticlockwise from its south-west corner.
    fn find_prey(&self, missile: &Thing, field: Angle, rings: i32) -> Option<&'static Thing> {
        let is_prey = |other: &Thing| {
            let is_spared = missile.target.get().is_some_and(|shooter| {
                let are_rivals =
                    self.is_deathmatch() && other.player.get().is_some() && shooter.player.get().is_some();
                other == shooter
                    || (other.is_on_side_of(shooter) && shooter.target.get() != Some(other) && !are_rivals)
            });
            other.has(flag::SHOOTABLE) && !is_spared && self.sight_within(missile, other, field)
        };
        let search = |(column, row)| {
            let mut found = None;
            self.things_in_block(column, row, |other| {
                found = Some(other).filter(|other| is_prey(other));
                found.is_none()
            });
            found
        };
        let (map, blockmap) = (self.map(), &self.map().blockmap);
        let (column, row) = (map.block_x(missile.x.get()), map.block_y(missile.y.get()));
        let search_ring = |ring: i32| {
            let [west, east] = [column - ring, column + ring].map(|it| it.min(blockmap.columns - 1).max(0));
            let [south, north] = [row - ring, row + ring].map(|it| it.min(blockmap.rows - 1).max(0));
            let there = (west..=east).map(|x| (x, south)).chain((south..=north).map(|y| (east, y)));
            let back =
                (west..=east).rev().map(|x| (x, north)).chain((south + 1..=north).rev().map(|y| (west, y)));
            there.chain(back).filter(|_| column + ring >= 0 && row + ring >= 0).find_map(search)
        };
        search((column, row))
            .or_else(|| (1..=rings.min(1024)).take_while(|_| self.spend(1)).find_map(search_ring))
    }
}
