//! MBF's actions for things. Their arguments are the frame's `misc`.

use model::specials::{Action, Effect, Stairs};

use crate::physics::Blast;
use crate::random::Draw;
use crate::tables::ThingAction;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed, approx_distance};
use crate::world::World;
use crate::{kind, specials};

impl World {
    #[inline(never)]
    pub(super) fn act_as_mbf(&self, actor: &'static Thing, action: ThingAction) {
        use ThingAction::*;
        let (info, [first, second]) = (actor.info(), actor.frame.get().misc);
        let degrees = || Angle(((u64::from(first as u32) << 32) / 360) as u32);
        match action {
            Die => self.damage(actor, None, None, actor.health.get()),
            Mushroom => self.mushroom(actor, [first, second].map(Fixed)),
            Spawn if first != 0 => {
                let z = actor.z.get() + Fixed::units(second);
                let thing = self.spawn(actor.x.get(), actor.y.get(), z, first.wrapping_sub(1));
                // It stays in the list of the side that its kind has.
                if self.rules().comp_friendlyspawn {
                    thing.take_side_of(actor);
                }
            }
            Turn => actor.angle.add(degrees()),
            Face => actor.angle.set(degrees()),
            Scratch => {
                if let Some(target) = self.face_target(actor).filter(|_| self.is_in_melee_range(actor)) {
                    self.sound(actor, second);
                    self.damage(target, Some(actor), Some(actor), first);
                }
            }
            PlaySound if second != 0 => self.loud_sound(first),
            PlaySound => self.sound(actor, first),
            RandomJump if self.random(Draw::RandomJump) < second => self.set_frame(actor, first),
            LineEffect if first as i16 != 0 => self.line_effect(actor, first as i16, second as i16),
            BetaSkullAttack => {
                if let Some(target) = actor.target.get().filter(|target| !target.is(kind::LOST_SOUL)) {
                    self.sound(actor, info.attack_sound);
                    self.face_target(actor);
                    self.damage(target, Some(actor), Some(actor), self.roll(Draw::SkullFly, 8, info.damage));
                }
            }
            Stop => actor.stop(),
            _ => {}
        }
    }

    /// A blast, and a fountain of fireballs aimed at a grid of points that rise with their distance.
    fn mushroom(&self, actor: &'static Thing, [steepness, speed]: [Fixed; 2]) {
        let steepness = if steepness.is_zero() { Fixed::units(4) } else { steepness };
        let speed = if speed.is_zero() { Fixed::ONE / 2 } else { speed };
        let reach = actor.info().damage;
        self.explode(Blast { spot: actor, source: actor.target.get(), damage: 128, reach: 128 });
        let offsets = || (reach.wrapping_neg()..=reach).step_by(8).take_while(|_| self.spend(10));
        for (dx, dy) in offsets().flat_map(|dx| offsets().map(move |dy| (dx, dy))) {
            let rise = steepness * approx_distance(Fixed(dx), Fixed(dy)).0;
            let point =
                [actor.x.get() + Fixed::units(dx), actor.y.get() + Fixed::units(dy), actor.z.get() + rise];
            let ball = self.fire_at_point(actor, point, actor.has(flag::SHADOW), kind::MANCUBUS_FIREBALL);
            [&ball.mom_x, &ball.mom_y, &ball.mom_z].into_iter().for_each(|part| part.set(part.get() * speed));
            ball.clear_flags(flag::NO_GRAVITY);
        }
    }

    /// Sets off a special as a player without keys would. What becomes of it holds for every thing in this frame: one
    /// that works once is used up, and generalised stairs go up and down by turns.
    fn line_effect(&self, actor: &'static Thing, special: i16, tag: i16) {
        let (frame, changed) = (actor.frame.get().number, &self.lasting.changed_frames);
        let now = match Action::of(special) {
            _ if !changed.borrow().contains(&frame) => special,
            Some(Action { repeats: true, effect: Effect::Stairs(_), is_generalised: true, .. }) => {
                special ^ Stairs::UP_BIT
            }
            _ => return,
        };
        self.nobody.health.set(100);
        let player = actor.player.replace(Some(self.nobody));
        let after = specials::line_effect(self, now, tag, actor, false);
        actor.player.set(player);
        if after == special {
            changed.borrow_mut().remove(&frame);
        } else {
            changed.borrow_mut().insert(frame);
        }
    }
}
