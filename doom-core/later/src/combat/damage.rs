//! Wounds and deaths.

use crate::kind;
use crate::player::{Player, cheat, life, power};
use crate::random::Draw;
use crate::tables::weapon_flag;
use crate::thing::{ON_FLOOR, Thing, flag, flag2};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;

/// For how many steps a monster keeps after whoever hurt it.
pub(crate) const GRUDGE: i32 = 100;
/// The special of the floor that hurts, and ends the level rather than kill.
const LAST_FLOOR: i16 = 11;

impl World {
    /// The `inflictor` is what struck, and pushes the target away. The `source` is who gets the blame.
    pub fn damage(
        &self,
        target: &'static Thing,
        inflictor: Option<&'static Thing>,
        source: Option<&'static Thing>,
        amount: i32,
    ) {
        if let Some(death_frame) = self.wound(target, inflictor, source, amount) {
            self.set_frame(target, death_frame);
            self.finish_death(target);
        }
    }

    /// If the wound is mortal, returns the frame to die in, which [`Self::finish_death`] must follow.
    pub(super) fn wound(
        &self,
        target: &'static Thing,
        inflictor: Option<&'static Thing>,
        source: Option<&'static Thing>,
        mut amount: i32,
    ) -> Option<i32> {
        if !target.has(flag::SHOOTABLE | flag::BOUNCES) || !target.is_alive() || !self.spend(10) {
            return None;
        }
        if target.has(flag::SKULL_FLY) {
            target.stop();
        }
        if target.player.get().is_some() && self.game.skill.get() == 0 {
            amount >>= 1;
        }
        let weapon =
            source.and_then(|it| it.player.get()).map(|it| self.tables.weapon(it.ready_weapon.get()));
        let is_held = target.has(flag::NO_CLIP) || weapon.is_some_and(|it| it.has(weapon_flag::NO_THRUST));
        if let Some(inflictor) = inflictor.filter(|_| !is_held) {
            self.knock_back(target, inflictor, amount);
        }
        if let Some(player) = target.player.get() {
            amount = self.hurt_player(player, target, source, amount)?;
        }
        target.health.sub(amount);
        self.host.damaged(target, source, amount);
        if target.is_alive() {
            self.provoke(target, source);
            return None;
        }
        Some(self.kill(target, source))
    }

    fn knock_back(&self, target: &Thing, inflictor: &Thing, amount: i32) {
        let (mut angle, mut thrust) =
            (inflictor.angle_to(target), Fixed::ONE / 8 * amount * 100 / target.info().mass);
        // What is shot dead from below may fall forwards.
        let is_above = target.z.get() - inflictor.z.get() > Fixed::units(64);
        if amount < 40 && amount > target.health.get() && is_above && self.random(Draw::DamageThing) & 1 != 0
        {
            (angle, thrust) = (angle + Angle::DEG_180, thrust * 4);
        }
        target.push(angle.times(thrust));
        target.upset();
    }

    /// Returns what the armour lets through, or `None` if the player cannot be hurt.
    fn hurt_player(
        &self,
        player: &Player,
        body: &Thing,
        source: Option<&'static Thing>,
        mut amount: i32,
    ) -> Option<i32> {
        if body.sector().special.get() == LAST_FLOOR {
            amount = amount.min(body.health.get() - 1);
        }
        let is_god = player.cheats.get() & cheat::GOD != 0;
        if (is_god && !self.rules().comp_god)
            || (amount < 1000 && (is_god || player.has_power(power::INVULNERABILITY)))
        {
            return None;
        }
        if player.armor_type.get() != 0 {
            let mut saved = amount / if player.armor_type.get() == 1 { 3 } else { 2 };
            if player.armor_points.get() <= saved {
                saved = player.armor_points.get();
                player.armor_type.set(0);
            }
            player.armor_points.sub(saved);
            amount = amount.wrapping_sub(saved);
        }
        player.health.set(player.health.get().wrapping_sub(amount).max(0));
        player.attacker.set(source);
        player.damage_count.set(player.damage_count.get().wrapping_add(amount).min(100));
        Some(amount)
    }

    /// A thing that has survived a blow may flinch, and may turn on whoever dealt it.
    fn provoke(&self, thing: &'static Thing, source: Option<&'static Thing>) {
        let info = thing.info();
        if self.is_mbf() {
            // That tells a player's friends whom to attack.
            if thing.player.get().is_some() {
                thing.target.set(source);
            }
            if thing.health.get().wrapping_mul(2) < info.health {
                self.call_for_help(thing);
            }
        }
        let flinches = self.random(Draw::PainChance) < info.pain_chance && !thing.has(flag::SKULL_FLY);
        if flinches {
            if !self.is_mbf() {
                thing.set_flags(flag::JUST_HIT);
            }
            self.set_frame(thing, info.pain_frame);
        }
        thing.reaction_time.set(0);

        if let Some(source) = source.filter(|source| self.turns_on(thing, source)) {
            let is_worth_keeping = |last: &Thing| match self.is_mbf() {
                true => !thing.is_on_side_of(last) || thing.target.get() == Some(source),
                false => last.player.get().is_some(),
            };
            if !thing.last_enemy.get().is_some_and(|last| last.is_alive() && is_worth_keeping(last)) {
                thing.last_enemy.set(thing.target.get());
            }
            thing.target.set(Some(source));
            thing.threshold.set(GRUDGE);
            if thing.frame.get().number == info.spawn_frame && info.see_frame != 0 && !thing.is_removed() {
                self.set_frame(thing, info.see_frame);
            }
        }
        // It strikes back at a friend only if that friend struck it.
        let target = thing.target.get();
        if flinches && self.is_mbf() && (target == source || !target.is_some_and(|it| it.is_ally_of(thing))) {
            thing.set_flags(flag::JUST_HIT);
        }
    }

    fn turns_on(&self, thing: &Thing, source: &Thing) -> bool {
        let group = thing.info().infighting_group;
        source != thing
            && !source.has2(flag2::DAMAGE_IGNORED)
            && (thing.threshold.get() == 0 || thing.has2(flag2::NO_THRESHOLD))
            && (self.rules().monster_infighting || !thing.is_on_side_of(source))
            && (group.is_none() || group != source.info().infighting_group)
    }

    /// Returns the frame to die in.
    fn kill(&self, thing: &'static Thing, source: Option<&'static Thing>) -> i32 {
        let info = thing.info();
        let weightless = if thing.is(kind::LOST_SOUL) { 0 } else { flag::NO_GRAVITY };
        thing.clear_flags(flag::SHOOTABLE | flag::FLOAT | flag::SKULL_FLY | weightless);
        thing.set_flags(flag::CORPSE | flag::DROPOFF);
        thing.height.set(thing.height.get() >> 2);
        self.update_team(thing);

        let killer = source.and_then(|source| source.player.get());
        if thing.has(flag::COUNT_KILL) {
            killer.or_else(|| self.credit_for(thing)).inspect(|player| player.kills.add(1));
        }
        if let Some(player) = thing.player.get() {
            let scorer = if source.is_none() { Some(player) } else { killer };
            scorer.inspect(|scorer| scorer.frags[self.seat_of(player)].add(1));
            thing.clear_flags(flag::SOLID);
            player.life.set(life::DEAD);
            self.lower_weapon(player);
        }

        let is_gibbed = thing.health.get() < info.health.wrapping_neg() && info.gib_frame != 0;
        if is_gibbed { info.gib_frame } else { info.death_frame }
    }

    pub(super) fn finish_death(&self, thing: &Thing) {
        self.hasten(thing, Draw::KillTics, 3);
        if let Some(item) = thing.info().dropped_item {
            self.spawn(thing.x.get(), thing.y.get(), ON_FLOOR, item).set_flags(flag::DROPPED);
        }
    }

    /// Who scores a kill that no player made.
    fn credit_for(&self, victim: &Thing) -> Option<&'static Player> {
        if !self.is_netgame() {
            return self.game.players.first();
        }
        if self.is_deathmatch() {
            return None;
        }
        let foe = victim.last_enemy.get().filter(|foe| foe.is_alive()).and_then(|foe| foe.player.get());
        foe.or_else(|| {
            let lot = if self.is_mbf() { self.random(Draw::Friends) as usize } else { 0 };
            self.players().nth(lot.checked_rem(self.players().count())?)
        })
    }
}
