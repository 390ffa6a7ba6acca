//! The attacks of vanilla's monsters.

use crate::combat::{AUTOAIM_RANGE, SHOT_RANGE};
use crate::geometry::Bounds;
use crate::map::line_flag;
use crate::physics::{Blast, Dropoff, MAX_RADIUS};
use crate::random::Draw;
use crate::tables::ThingAction;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;
use crate::{kind, sfx};

impl World {
    pub(super) fn fire_bullets(&self, actor: &'static Thing, sound: i32, count: usize, purpose: Draw) {
        if self.face_target(actor).is_some() {
            self.sound(actor, sound);
            let aim = self.aim(actor, actor.angle.get(), SHOT_RANGE, false);
            for _ in 0..count {
                let angle = aim.angle + self.spread_angle(purpose, 20);
                self.shoot(actor, angle, SHOT_RANGE, aim.slope, self.roll(purpose, 5, 3));
            }
        }
    }

    /// Ends a burst once the target is gone, but for `persistence` times in 256.
    pub(super) fn keep_firing(&self, actor: &'static Thing, purpose: Draw, persistence: i32) {
        let target = self.face_target(actor);
        let is_friend = target.is_some_and(|target| target.is_ally_of(actor));
        // The chaingunner checks for a friend only when it would persist, and the spiders only when they would not.
        let is_chaingunner = matches!(purpose, Draw::CPosRefire);
        let stops = self.would_hit_friend(actor)
            || if self.random(purpose) < persistence {
                is_chaingunner && is_friend
            } else {
                (!is_chaingunner && is_friend)
                    || !target.is_some_and(|it| it.is_alive() && self.sight(actor, it))
            };
        if stops {
            self.set_frame(actor, actor.info().see_frame);
        }
    }

    /// A blow if the target is near enough, and else the monster's missile if it has one.
    pub(super) fn maul(&self, actor: &'static Thing, action: ThingAction) {
        let (purpose, faces, each, sound, missile) = match action {
            ThingAction::TroopAttack => (Draw::TroopAttack, 8, 3, sfx::CLAW, Some(kind::IMP_FIREBALL)),
            ThingAction::HeadAttack => (Draw::HeadAttack, 6, 10, 0, Some(kind::CACODEMON_FIREBALL)),
            ThingAction::BruisAttack => (Draw::BruisAttack, 8, 10, sfx::CLAW, Some(kind::BARON_FIREBALL)),
            ThingAction::SkelFist => (Draw::SkelFist, 10, 6, sfx::SKEPCH, None),
            _ => (Draw::SargAttack, 10, 4, 0, None),
        };
        let target =
            if action == ThingAction::BruisAttack { actor.target.get() } else { self.face_target(actor) };
        let Some(target) = target else { return };
        if self.is_in_melee_range(actor) {
            self.sound(actor, sound);
            self.damage(target, Some(actor), Some(actor), self.roll(purpose, faces, each));
        } else if let Some(missile) = missile {
            self.fire_at(actor, target, missile);
        }
    }

    pub(super) fn fire_seeker(&self, actor: &'static Thing) {
        let Some(target) = self.face_target(actor) else { return };
        actor.z.add(Fixed::units(16));
        let missile = self.fire_at(actor, target, kind::REVENANT_MISSILE);
        actor.z.sub(Fixed::units(16));
        missile.x.add(missile.mom_x.get());
        missile.y.add(missile.mom_y.get());
        missile.tracer.set(actor.target.get());
    }

    /// A revenant's missile steers on every fourth tic. So one whose frames fall between those flies straight.
    pub(super) fn home_in(&self, missile: &'static Thing) {
        const TURN: Angle = Angle(0xc00_0000);
        if self.tics_since_base() & 3 != 0 {
            return;
        }
        self.spawn_puff(missile.position(), missile.z.get());
        let (x, y) = (missile.x.get() - missile.mom_x.get(), missile.y.get() - missile.mom_y.get());
        let smoke = self.spawn(x, y, missile.z.get(), kind::SMOKE);
        smoke.mom_z.set(Fixed::ONE);
        self.hasten(smoke, Draw::Tracer, 3);

        let Some(prey) = missile.tracer.get().filter(|prey| prey.is_alive()) else { return };
        let (now, exact) = (missile.angle.get(), missile.angle_to(prey));
        let angle = match exact - now > Angle::DEG_180 {
            true if exact - (now - TURN) >= Angle::DEG_180 => now - TURN,
            false if exact - (now + TURN) <= Angle::DEG_180 => now + TURN,
            _ => exact,
        };
        self.steer(missile, angle);
        let climb =
            self.climb(missile, missile.distance_to(prey), prey.z.get() + Fixed::units(40) - missile.z.get());
        missile.mom_z.add(if climb < missile.mom_z.get() { -Fixed::ONE / 8 } else { Fixed::ONE / 8 });
    }

    /// A mancubus turns, and fires two balls at its target, which may then veer. Angles are in 64ths of a turn.
    pub(super) fn fire_pair(&self, actor: &'static Thing, turn: i32, veers: [Option<i32>; 2]) {
        let angle = |parts: i32| Angle((parts << 26) as u32);
        if self.face_target(actor).is_none() {
            return;
        }
        actor.angle.add(angle(turn));
        for veer in veers {
            let Some(target) = actor.target.get() else { return };
            let missile = self.fire_at(actor, target, kind::MANCUBUS_FIREBALL);
            veer.inspect(|&veer| self.steer(missile, missile.angle.get() + angle(veer)));
        }
    }

    pub(super) fn charge(&self, actor: &'static Thing) {
        const SPEED: Fixed = Fixed::units(20);
        let Some(target) = self.face_target(actor) else { return };
        actor.set_flags(flag::SKULL_FLY);
        self.sound(actor, actor.info().attack_sound);
        actor.set_momentum(actor.angle.get().times(SPEED));
        let tics = (actor.distance_to(target).0 / SPEED.0).max(1);
        actor.mom_z.set((target.z.get() + (target.height.get() >> 1) - actor.z.get()) / tics);
    }

    /// A lost soul, so many quarter turns from straight ahead.
    pub(super) fn spit_skull(&self, actor: &'static Thing, quarters: u32) {
        let rules = self.rules();
        if rules.comp_pain && self.search_things().filter(|thing| thing.is(kind::LOST_SOUL)).nth(20).is_some()
        {
            return;
        }
        let radii = actor.info().radius + self.tables.kinds[kind::LOST_SOUL as usize].radius;
        let [dx, dy] = (actor.angle.get() + Angle(quarters << 30)).times(Fixed::units(4) + radii * 3 / 2);
        let (x, y) = (actor.x.get() + dx, actor.y.get() + dy);
        if !rules.comp_skull && self.is_wall_between(actor.position(), [x, y]) {
            return;
        }
        let skull = self.spawn(x, y, actor.z.get() + Fixed::units(8), kind::LOST_SOUL);
        let (sector, z) = (skull.sector(), skull.z.get());
        if rules.comp_skull || (z >= sector.floor.get() && z <= sector.ceiling.get() - skull.height.get()) {
            skull.take_side_of(actor);
            self.update_team(skull);
            if self.try_move(skull, [x, y], Dropoff::Never) {
                skull.target.set(actor.target.get());
                return self.charge(skull);
            }
        }
        self.damage(skull, Some(actor), Some(actor), 10_000);
    }

    fn is_wall_between(&self, from: [Fixed; 2], to: [Fixed; 2]) -> bool {
        let area = Bounds::between(from, to);
        self.probe.area.set(area);
        self.new_search();
        !self.lines_in(&area, |line| {
            let is_wall =
                !line.is_two_sided() || line.flags & (line_flag::BLOCKING | line_flag::BLOCK_MONSTERS) != 0;
            !is_wall
                || !area.meets(&line.bounds)
                || line.side_of(from[0], from[1]) == line.side_of(to[0], to[1])
        })
    }

    /// Raises a corpse that lies where the actor's next step would take it, or else chases.
    pub(super) fn heal_or_chase(&self, actor: &'static Thing, radius: Fixed, heal_frame: i32, sound: i32) {
        let mut found = None;
        if let Some([dx, dy]) = actor.stride(self.speed_of(actor)) {
            let (x, y) = (actor.x.get() + dx, actor.y.get() + dy);
            self.things_in(&Bounds::around(x, y, MAX_RADIUS * 2), |thing| {
                let reach = thing.info().radius + radius;
                let is_near = (thing.x.get() - x).abs() <= reach && (thing.y.get() - y).abs() <= reach;
                let lies_still =
                    thing.has(flag::CORPSE) && thing.tics.get() == -1 && thing.info().raise_frame != 0;
                found = Some(thing).filter(|_| lies_still && is_near && self.has_room_to_rise(thing));
                found.is_none()
            });
        }
        let Some(corpse) = found else { return self.chase(actor) };
        let target = actor.target.replace(Some(corpse));
        self.face_target(actor);
        actor.target.set(target);
        self.set_frame(actor, heal_frame);
        self.sound(corpse, sound);

        let info = corpse.info();
        self.set_frame(corpse, info.raise_frame);
        self.stand_up(corpse);
        corpse.flags.set(info.flags);
        corpse.take_side_of(actor);
        corpse.health.set(info.health);
        corpse.target.set(None);
        if self.is_mbf() {
            corpse.last_enemy.set(None);
            corpse.clear_flags(flag::JUST_HIT);
        }
        self.update_team(corpse);
    }

    /// With `comp_vile` a crushed corpse stays without height or width, and rises as a ghost.
    fn stand_up(&self, corpse: &Thing) {
        if self.rules().comp_vile {
            corpse.height.set(corpse.height.get() << 2);
        } else {
            corpse.height.set(corpse.info().height);
            corpse.radius.set(corpse.info().radius);
        }
    }

    fn has_room_to_rise(&self, corpse: &'static Thing) -> bool {
        let (height, radius) = (corpse.height.get(), corpse.radius.get());
        let solid = if self.rules().comp_vile { 0 } else { flag::SOLID };
        corpse.set_momentum([Fixed::ZERO; 2]);
        self.stand_up(corpse);
        corpse.set_flags(solid);
        let fits = self.check_position(corpse, corpse.position());
        corpse.clear_flags(solid);
        corpse.height.set(height);
        corpse.radius.set(radius);
        fits
    }

    pub(super) fn kindle(&self, vile: &'static Thing) {
        let Some(victim) = self.face_target(vile) else { return };
        // Boom still has vanilla's slip of x for y.
        let y = if self.is_mbf() { &victim.y } else { &victim.x };
        let fire = self.spawn(victim.x.get(), y.get(), victim.z.get(), kind::VILE_FIRE);
        vile.tracer.set(Some(fire));
        fire.target.set(Some(vile));
        fire.tracer.set(Some(victim));
        self.follow_victim(fire);
    }

    /// Keeps an arch-vile's fire before its victim's face, while the arch-vile can see that.
    pub(super) fn follow_victim(&self, fire: &'static Thing) {
        let (Some(vile), Some(victim)) = (fire.target.get(), fire.tracer.get()) else { return };
        if self.sight(vile, victim) {
            let [dx, dy] = victim.angle.get().times(Fixed::units(24));
            fire.z.set(victim.z.get());
            self.place(fire, [victim.x.get() + dx, victim.y.get() + dy]);
        }
    }

    pub(super) fn immolate(&self, vile: &'static Thing) {
        let Some(victim) = self.face_target(vile).filter(|victim| self.sight(vile, victim)) else { return };
        self.sound(vile, sfx::BAREXP);
        self.damage(victim, Some(vile), Some(vile), 20);
        let victim = vile.target.get().unwrap_or(victim);
        victim.mom_z.set(Fixed::units(1000) / victim.info().mass);
        if let Some(fire) = vile.tracer.get() {
            let [dx, dy] = vile.angle.get().times(Fixed::units(24));
            fire.x.set(victim.x.get() - dx);
            fire.y.set(victim.y.get() - dy);
            self.explode(Blast { spot: fire, source: Some(vile), damage: 70, reach: 70 });
        }
    }

    /// The BFG's forty rays, from whoever fired it, across a quarter turn about the way that the ball flew.
    pub(super) fn spray(&self, ball: &'static Thing) {
        let nobody = self.nothing_at_origin();
        for ray in 0..40 {
            let shooter = ball.target.get().unwrap_or(&nobody);
            let angle = ball.angle.get() - Angle::DEG_45 + Angle(Angle::DEG_90.0 / 40 * ray);
            if let Some(hit) = self.aim_along(shooter, angle, AUTOAIM_RANGE).target {
                self.spawn(hit.x.get(), hit.y.get(), hit.z.get() + (hit.height.get() >> 2), kind::BFG_FLASH);
                let damage = (0..15).map(|_| self.roll(Draw::Bfg, 8, 1)).sum();
                self.damage(hit, ball.target.get(), ball.target.get(), damage);
            }
        }
    }
}
