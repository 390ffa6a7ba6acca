//! How monsters find a target and go after it.

mod senses;
mod walking;

use crate::combat::GRUDGE;
use crate::random::Draw;
use crate::sfx;
use crate::thing::{NO_DIRECTION, Thing, flag, flag2};
use crate::units::{Adjust, Angle};
use crate::world::World;

impl World {
    /// `A_Look`: waits for something to hear or see.
    pub(crate) fn look(&self, actor: &'static Thing) {
        actor.threshold.set(0);
        actor.pursue_count.set(0);
        let hears = || {
            let heard = actor.sector().sound_target.get().filter(|heard| heard.has(flag::SHOOTABLE));
            heard.is_some_and(|heard| {
                actor.target.set(Some(heard));
                !actor.has(flag::AMBUSH) || self.sight(actor, heard)
            })
        };
        let sees = || self.look_for_targets(actor, false);
        // A friend would only hear the player, so it looks first.
        let searches: [&dyn Fn() -> bool; 2] =
            if actor.has(flag::FRIEND) { [&sees, &hears] } else { [&hears, &sees] };
        if searches.iter().any(|finds| finds()) {
            let cries = [sfx::POSIT1..=sfx::POSIT3, sfx::BGSIT1..=sfx::BGSIT2];
            self.cry(actor, actor.info().see_sound, cries, Draw::See);
            self.set_frame(actor, actor.info().see_frame);
        }
    }

    /// Makes a sound, or any other of the same family. The bosses are heard everywhere.
    pub(crate) fn cry(
        &self,
        actor: &'static Thing,
        sound: i32,
        families: [std::ops::RangeInclusive<i32>; 2],
        purpose: Draw,
    ) {
        let family = families.into_iter().find(|family| family.contains(&sound));
        let sound =
            family.map_or(sound, |it| it.start() + self.random(purpose) % (it.end() - it.start() + 1));
        if actor.has2(flag2::BOSS | flag2::FULL_VOLUME) {
            self.loud_sound(sound)
        } else {
            self.sound(actor, sound)
        }
    }

    /// `A_FaceTarget`. Returns the target.
    pub(crate) fn face_target(&self, actor: &Thing) -> Option<&'static Thing> {
        let target = actor.target.get()?;
        actor.clear_flags(flag::AMBUSH);
        actor.angle.set(actor.angle_to(target));
        if target.has(flag::SHADOW) {
            actor.angle.add(self.spread_angle(Draw::FaceTarget, 21));
        }
        Some(target)
    }

    /// `A_Chase`: attacks if it can, and else takes a step.
    pub(crate) fn chase(&self, actor: &'static Thing) {
        let info = actor.info();
        count_down(&actor.reaction_time);
        if actor.target.get().is_some_and(Thing::is_alive) {
            count_down(&actor.threshold)
        } else {
            actor.threshold.set(0)
        }
        if actor.strafe_count.get() != 0 {
            self.face_target(actor);
        } else if actor.move_dir.get() < NO_DIRECTION {
            let facing = actor.angle.get().0 & 7 << 29;
            let excess = facing.wrapping_sub((actor.move_dir.get() as u32) << 29) as i32;
            actor.angle.set(Angle(facing) - Angle((excess.signum() as u32) << 29));
        }

        let Some(target) = actor.target.get().filter(|target| target.has(flag::SHOOTABLE)) else {
            if !self.look_for_targets(actor, true) {
                self.set_frame(actor, info.spawn_frame);
            }
            return;
        };
        if actor.has(flag::JUST_ATTACKED) {
            actor.clear_flags(flag::JUST_ATTACKED);
            if !self.is_fast() {
                self.choose_direction(actor);
            }
            return;
        }
        if info.melee_frame != 0 && self.is_in_melee_range(actor) {
            self.sound(actor, info.attack_sound);
            self.set_frame(actor, info.melee_frame);
            // A dog remembers by this that it has been in a fight.
            if info.missile_frame == 0 {
                actor.set_flags(flag::JUST_HIT);
            }
            return;
        }
        if info.missile_frame != 0
            && (self.is_fast() || actor.move_count.get() == 0)
            && self.chooses_to_fire(actor, target)
        {
            self.set_frame(actor, info.missile_frame);
            actor.set_flags(flag::JUST_ATTACKED);
            return;
        }
        if actor.threshold.get() == 0 && self.changes_target(actor, target) {
            return;
        }

        count_down(&actor.strafe_count);
        actor.count_move(-1);
        if actor.move_count.get() < 0 || !self.step_with_care(actor) {
            self.choose_direction(actor);
        }
        if info.active_sound != 0 && self.random(Draw::See) < 3 {
            self.sound(actor, info.active_sound);
        }
    }

    fn changes_target(&self, actor: &'static Thing, target: &Thing) -> bool {
        let rules = self.rules();
        if !self.is_mbf() {
            return self.is_netgame() && !self.sight(actor, target) && self.look_for_players(actor, true);
        }
        if rules.help_friends && self.help_friend(actor) {
            return true;
        }
        if actor.pursue_count.get() != 0 {
            actor.pursue_count.sub(1);
            return false;
        }
        actor.pursue_count.set(GRUDGE);
        let is_foe = !actor.is_on_side_of(target) || (!actor.has(flag::FRIEND) && rules.monster_infighting);
        let is_good = target.is_alive()
            && ((rules.comp_pursuit && !self.is_netgame()) || (is_foe && self.sight(actor, target)));
        if !is_good && self.look_for_targets(actor, true) {
            return true;
        }
        // A friend that cannot shoot goes back to the player, unless it has fought since it last thought of it.
        if actor.info().missile_frame != 0 || !actor.has(flag::FRIEND) {
            return false;
        }
        let has_fought = actor.has(flag::JUST_HIT);
        actor.clear_flags(flag::JUST_HIT);
        !has_fought && self.look_for_players(actor, true)
    }
}

impl Thing {
    /// `move_count` has 16 bits. A monster that is stuck for hours, or a corpse that waits to respawn, wraps it.
    pub(crate) fn count_move(&self, change: i32) {
        self.move_count.set((self.move_count.get().wrapping_add(change) as i16).into());
    }
}

fn count_down(counter: &std::cell::Cell<i32>) {
    if counter.get() != 0 {
        counter.sub(1);
    }
}
