//! The actions that a weapon's frames run.

use crate::actions::Volley;
use crate::combat::SHOT_RANGE;
use crate::player::{Overlay, Player, power, weapon};
use crate::random::Draw;
use crate::tables::{MELEE_RANGE, WeaponAction, frame};
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;
use crate::{kind, sfx};

/// With `weapon_recoil`, how hard each weapon's flash pushes back, in 32nds of a unit.
const RECOIL: [i32; 9] = [10, 10, 30, 10, 100, 20, 100, 0, 80];

impl World {
    pub(super) fn use_weapon(
        &self,
        player: &'static Player,
        body: &'static Thing,
        overlay: &'static Overlay,
        action: WeaponAction,
    ) {
        use WeaponAction::*;
        let bang = |sound, cost, flash| {
            self.sound(body, sound);
            self.set_frame(body, frame::PLAYER_FIRE);
            self.use_ammo(player, cost);
            self.flash(player, body, flash);
            self.bullet_slope(body)
        };
        let is_first_shot = player.refire.get() == 0;
        match action {
            WeaponReady => self.hold_ready(player, body, overlay),
            Lower => self.go_down(player, overlay),
            Raise => self.go_up(player, overlay),
            ReFire => self.refire(player, body),
            // Before MBF21 an empty super shotgun goes through the motions of loading.
            CheckReload if self.is_mbf21() && !self.has_ammo(player) => self.lower_weapon(player),
            Light0 => player.extra_light.set(0),
            Light1 => player.extra_light.set(1),
            Light2 => player.extra_light.set(2),
            OpenShotgun2 => self.sound(body, sfx::DBOPN),
            LoadShotgun2 => self.sound(body, sfx::DBLOAD),
            CloseShotgun2 => {
                self.sound(body, sfx::DBCLS);
                self.refire(player, body);
            }
            BfgSound => self.sound(body, sfx::BFG),
            GunFlash => {
                self.set_frame(body, frame::PLAYER_FIRE);
                self.flash(player, body, 0);
            }
            Punch => {
                let damage =
                    self.roll(Draw::Punch, 10, if player.has_power(power::STRENGTH) { 20 } else { 2 });
                self.punch(body, self.reach_of(body), damage, Draw::PunchAngle, sfx::PUNCH);
            }
            Saw => self.saw(body),
            FirePistol => self.fire_bullet(body, bang(sfx::PISTOL, 1, 0), is_first_shot),
            FireShotgun => {
                let slope = bang(sfx::SHOTGN, 1, 0);
                (0..7).for_each(|_| self.fire_bullet(body, slope, false));
            }
            FireShotgun2 => {
                let slope = bang(sfx::DSHTGN, 2, 0);
                for _ in 0..20 {
                    let damage = self.roll(Draw::Shotgun, 3, 5);
                    let angle = body.angle.get() + self.spread_angle(Draw::Shotgun, 19);
                    self.shoot(
                        body,
                        angle,
                        SHOT_RANGE,
                        slope + Fixed(self.spread(Draw::Shotgun) << 5),
                        damage,
                    );
                }
            }
            FireCGun if self.ammo_of(player).is_none_or(|held| held.get() != 0) => {
                let barrel = overlay.frame.get().map_or(0, |now| now.number - frame::CHAINGUN_FIRE);
                self.fire_bullet(body, bang(sfx::PISTOL, 1, barrel), is_first_shot);
            }
            FireMissile => {
                self.use_ammo(player, 1);
                self.fire_ahead(body, kind::ROCKET);
            }
            FirePlasma => {
                self.use_ammo(player, 1);
                self.flash(player, body, self.random(Draw::Plasma) & 1);
                self.fire_ahead(body, kind::PLASMA_BALL);
            }
            FireBfg => {
                self.use_ammo(player, self.tables.numbers.bfg_cells);
                self.fire_ahead(body, kind::BFG_BALL);
            }
            FireOldBfg if self.is_mbf() => self.fire_beta_bfg(player, body),
            _ if self.is_mbf21() => self.use_weapon_as_mbf21(player, body, overlay, action),
            _ => {}
        }
    }

    #[inline(never)]
    fn use_weapon_as_mbf21(
        &self,
        player: &'static Player,
        body: &'static Thing,
        overlay: &'static Overlay,
        action: WeaponAction,
    ) {
        use WeaponAction::*;
        let Some(args) = overlay.frame.get().map(|now| now.args) else { return };
        let [first, second, third, fourth, fifth, ..] = args;
        let jump = || self.set_overlay(player, overlay, first);
        let or_a_shot = |amount: i32| if amount == 0 { self.weapon_of(player).ammo_per_shot } else { amount };
        match action {
            WeaponProjectile if first != 0 => {
                if let Some(missile) = self.fire_ahead(body, first.wrapping_sub(1)) {
                    self.adjust_missile(missile, body, args);
                    missile.tracer.set(self.last_aimed_at.get());
                }
            }
            WeaponBulletAttack => Volley(args).fire(self, body, self.bullet_slope(body)),
            WeaponMeleeAttack => {
                let damage = self.roll(Draw::Any, second, first);
                let damage =
                    if player.has_power(power::STRENGTH) { (Fixed(third) * damage).whole() } else { damage };
                self.punch(
                    body,
                    if fifth == 0 { self.reach_of(body) } else { Fixed(fifth) },
                    damage,
                    Draw::Any,
                    fourth,
                );
            }
            WeaponSound if second != 0 => self.loud_sound(first),
            WeaponSound => self.sound(body, first),
            WeaponAlert => self.alert(body, body),
            WeaponJump if self.random(Draw::Any) < second => jump(),
            ConsumeAmmo => {
                let cost = or_a_shot(first);
                self.ammo_of(player)
                    .inspect(|held| if held.get() >= cost { held.sub(cost) } else { held.set(0) });
            }
            CheckAmmo if self.ammo_of(player).is_some_and(|held| held.get() < or_a_shot(second)) => jump(),
            RefireTo if (second != 0 || self.has_ammo(player)) && self.holds_trigger(player) => jump(),
            GunFlashTo => {
                if second == 0 {
                    self.set_frame(body, frame::PLAYER_FIRE);
                }
                self.set_overlay(player, &player.overlays[1], first);
            }
            _ => {}
        }
    }

    /// Starts the flash, so many frames on from its first.
    fn flash(&self, player: &'static Player, body: &Thing, offset: i32) {
        self.set_overlay(
            player,
            &player.overlays[1],
            self.weapon_of(player).flash_frame.wrapping_add(offset),
        );
        self.recoil(body, Fixed(2048) * RECOIL.get(player.ready_weapon.get() as usize).copied().unwrap_or(0));
    }

    fn recoil(&self, body: &Thing, push: Fixed) {
        if self.rules().weapon_recoil && !body.has(flag::NO_CLIP) {
            body.push((body.angle.get() + Angle::DEG_180).times(push));
        }
    }

    fn fire_bullet(&self, body: &'static Thing, slope: Fixed, is_accurate: bool) {
        let damage = self.roll(Draw::Gunshot, 3, 5);
        let error = if is_accurate { Angle::ZERO } else { self.spread_angle(Draw::Misfire, 18) };
        self.shoot(body, body.angle.get() + error, SHOT_RANGE, slope, damage);
    }

    fn reach_of(&self, body: &Thing) -> Fixed {
        if self.is_mbf21() { body.info().melee_range } else { MELEE_RANGE }
    }

    /// Returns what the blow was aimed at.
    fn strike(
        &self,
        body: &'static Thing,
        range: Fixed,
        damage: i32,
        purpose: Draw,
    ) -> Option<&'static Thing> {
        let aim = self.aim_along(body, body.angle.get() + self.spread_angle(purpose, 18), range);
        self.shoot(body, aim.angle, range, aim.slope, damage);
        self.last_aimed_at.get()
    }

    fn punch(&self, body: &'static Thing, range: Fixed, damage: i32, purpose: Draw, sound: i32) {
        if let Some(hit) = self.strike(body, range, damage, purpose) {
            self.sound(body, sound);
            body.angle.set(body.angle_to(hit));
        }
    }

    fn saw(&self, body: &'static Thing) {
        const JERK: Angle = Angle(Angle::DEG_90.0 / 20);
        const OVERSHOOT: Angle = Angle(Angle::DEG_90.0 / 21);
        // Its range is not quite a fist's, so that its puffs have sparks.
        let Some(hit) =
            self.strike(body, self.reach_of(body) + Fixed(1), self.roll(Draw::Saw, 10, 2), Draw::Saw)
        else {
            return self.sound(body, sfx::SAWFUL);
        };
        self.sound(body, sfx::SAWHIT);
        let (now, exact) = (body.angle.get(), body.angle_to(hit));
        body.angle.set(match exact - now {
            turn if turn <= JERK => now + JERK,
            turn if turn <= Angle::DEG_180 => exact - OVERSHOOT,
            turn if turn < -JERK => exact + OVERSHOOT,
            _ => now - JERK,
        });
        body.set_flags(flag::JUST_ATTACKED);
    }

    /// One ball of each colour, scattered about straight ahead. Nothing aims them.
    fn fire_beta_bfg(&self, player: &Player, body: &'static Thing) {
        self.recoil(body, Fixed(512) * RECOIL[weapon::PLASMA as usize]);
        self.use_ammo(player, 1);
        player.extra_light.set(2);
        for kind in [kind::BETA_PLASMA_1, kind::BETA_PLASMA_2] {
            let [aside, above] = [768, 640].map(|parts| {
                Angle((Angle::DEG_90.0 / parts).wrapping_mul(((self.random(Draw::Bfg) & 127) - 64) as u32))
            });
            let z = body.z.get() + Fixed::units(62) - player.overlays[0].y.get();
            let (ball, angle) = (self.spawn(body.x.get(), body.y.get(), z, kind), body.angle.get() + aside);
            ball.target.set(Some(body));
            ball.angle.set(angle);
            ball.set_momentum([angle.cos() * 25, angle.sin() * 25]);
            ball.mom_z.set((Angle::DEG_90 + above).slope_from_nadir() * 25);
            self.release(ball);
        }
    }
}
