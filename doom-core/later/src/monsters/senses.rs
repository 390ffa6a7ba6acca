//! Hearing, looking for targets, and judging whether to attack.

use model::SEATS;

use crate::combat::GRUDGE;
use crate::map::line_flag;
use crate::player::life;
use crate::random::Draw;
use crate::tables::MELEE_RANGE;
use crate::thing::{Team, Thing, flag, flag2};
use crate::units::{Angle, Fixed};
use crate::world::World;

impl World {
    /// Tells of `target` all the sectors that a noise reaches. It passes one line that blocks sound, but not two.
    pub(crate) fn alert(&self, target: &'static Thing, noisemaker: &Thing) {
        let (mark, mut reached) = (self.new_search(), vec![noisemaker.sector()]);
        for _ in 0..2 {
            let mut muffled = Vec::new();
            while let Some(sector) = reached.pop() {
                if sector.mark.replace(mark) == mark || !self.spend(sector.lines().len() as i32) {
                    continue;
                }
                sector.sound_target.set(Some(target));
                for line in sector.lines().iter().filter(|line| line.is_two_sided()) {
                    let beyond = if line.front == sector { line.back } else { Some(line.front) };
                    let is_open = || line.opening().is_some_and(|gap| gap.height().0 > 0);
                    let list =
                        if line.flags & line_flag::SOUND_BLOCK != 0 { &mut muffled } else { &mut reached };
                    list.extend(beyond.filter(|beyond| beyond.mark.get() != mark && is_open()));
                }
            }
            reached = muffled;
        }
    }

    /// Whether its target is within `range` of it, and no friend. The range is to a target as wide as a player.
    pub(crate) fn is_in_range(&self, actor: &Thing, range: Fixed) -> bool {
        actor.target.get().is_some_and(|target| {
            !actor.is_ally_of(target)
                && actor.distance_to(target) < range + target.info().radius - Fixed::units(20)
                && self.sight(actor, target)
        })
    }

    pub(crate) fn is_in_melee_range(&self, actor: &Thing) -> bool {
        self.is_in_range(actor, actor.info().melee_range)
    }

    /// Whether a friend has another in its line of fire.
    pub(crate) fn would_hit_friend(&self, actor: &Thing) -> bool {
        let Some(target) = actor.target.get().filter(|_| actor.has(flag::FRIEND)) else { return false };
        let aim = self.aim(actor, actor.angle_to(target), actor.distance_to(target), false);
        aim.target.is_some_and(|hit| hit != target && hit.is_on_side_of(actor))
    }

    pub(super) fn chooses_to_fire(&self, actor: &Thing, target: &Thing) -> bool {
        if !self.sight(actor, target) {
            return false;
        }
        if actor.has(flag::JUST_HIT) {
            actor.clear_flags(flag::JUST_HIT);
            let defects = || self.random(Draw::Defect) > 128;
            let turns_on_friend = || match target.player.get() {
                Some(_) => self.rules().monster_infighting || defects(),
                None => !target.has(flag::JUST_HIT) && defects(),
            };
            return !actor.has(flag::FRIEND)
                || (target.is_alive() && (!target.has(flag::FRIEND) || turns_on_friend()));
        }
        if actor.is_ally_of(target) || actor.reaction_time.get() != 0 {
            return false;
        }
        let near = Fixed::units(if actor.info().melee_frame == 0 { 192 } else { 64 });
        let distance = (actor.distance_to(target) - near).whole();
        if (actor.has2(flag2::SHORT_MISSILE_RANGE) && distance > 896)
            || (actor.has2(flag2::LONG_MELEE) && distance < 196)
        {
            return false;
        }
        let most = if actor.has2(flag2::HIGHER_MISSILE_CHANCE) { 160 } else { 200 };
        let reluctance = (distance >> u8::from(actor.has2(flag2::RANGE_HALF))).min(most);
        self.random(Draw::MissileRange) >= reluctance && !self.would_hit_friend(actor)
    }

    fn notices(&self, actor: &Thing, other: &Thing, all_round: bool) -> bool {
        let is_behind = || {
            let bearing = actor.angle_to(other) - actor.angle.get();
            bearing > Angle::DEG_90 && bearing < Angle::DEG_270 && actor.distance_to(other) > MELEE_RANGE
        };
        (all_round || !is_behind()) && self.sight(actor, other)
    }

    /// Gives the actor a target, if it finds one.
    pub(crate) fn look_for_targets(&self, actor: &'static Thing, all_round: bool) -> bool {
        let is_friend = actor.has(flag::FRIEND);
        (!is_friend && self.look_for_players(actor, all_round))
            || self.look_for_monsters(actor, all_round)
            || (is_friend && self.look_for_players(actor, all_round))
    }

    pub(super) fn look_for_players(&self, actor: &'static Thing, all_round: bool) -> bool {
        if actor.has(flag::FRIEND) {
            return self.follow_player(actor, all_round);
        }
        let remembers = !self.is_mbf() && self.rules().monsters_remember;
        let first = actor.last_look.get() as usize;
        // It goes round the seats from where it left off, and stops short of a whole turn.
        let seats = (first..first + 5 * SEATS).map(|seat| seat % SEATS);
        for (tried, seat) in seats.filter(|&seat| self.game.is_seated[seat].get() != 0).enumerate() {
            actor.last_look.set(seat as i32);
            if tried == if remembers { SEATS } else { 2 } || (seat + 1) % SEATS == first {
                break;
            }
            let player = &self.game.players[seat];
            let body = player.body.get().filter(|_| player.health.get() > 0);
            if body.is_some_and(|body| self.notices(actor, body, all_round)) {
                actor.target.set(body);
                if !self.rules().comp_pursuit {
                    actor.threshold.set(60);
                }
                return true;
            }
            // Another look at the only player would find the same.
            if !self.is_netgame() && (seat + 1) % SEATS != first && self.players().count() == 1 {
                break;
            }
        }
        remembers && self.recall_enemy(actor)
    }

    /// A friend takes a living player for its target, and one in sight if it can.
    fn follow_player(&self, actor: &'static Thing, all_round: bool) -> bool {
        let bodies =
            || self.players().filter(|it| it.life.get() == life::ALIVE).filter_map(|it| it.body.get());
        let Some(body) = bodies().find(|body| self.notices(actor, body, all_round)).or(bodies().next())
        else {
            return false;
        };
        actor.target.set(Some(body));
        // It may be in the middle of a burst of fire.
        if actor.info().missile_frame != 0 {
            self.set_frame(actor, actor.info().see_frame);
            actor.clear_flags(flag::JUST_HIT);
        }
        true
    }

    fn recall_enemy(&self, actor: &Thing) -> bool {
        let is_waiting =
            actor.last_enemy.get().is_some_and(|enemy| enemy.is_alive() && !enemy.is_ally_of(actor));
        if is_waiting {
            actor.target.set(actor.last_enemy.take());
        }
        is_waiting
    }

    fn look_for_monsters(&self, actor: &'static Thing, all_round: bool) -> bool {
        if self.rules().monsters_remember && self.recall_enemy(actor) {
            return true;
        }
        let foes = self.roll_of(if actor.has(flag::FRIEND) { Team::Enemies } else { Team::Friends });
        if foes.members().next().is_none() {
            return false;
        }
        // First in rings of blocks around it: along the rows, and then back along the columns.
        let (column, row) = (self.map().block_x(actor.x.get()), self.map().block_y(actor.y.get()));
        let finds =
            |x, y| !self.things_in_block(column + x, row + y, |other| !self.picks(actor, other, all_round));
        let finds_in_ring = |ring: i32| {
            (1 - ring..ring).any(|x| finds(x, -ring) || finds(x, ring))
                || (-ring..=ring).rev().any(|y| finds(-ring, y) || finds(ring, y))
        };
        if finds(0, 0) || (1..5).any(finds_in_ring) {
            return true;
        }
        // Then among some of the list. The next search goes on where this one gave up.
        let count = (self.random(Draw::Friends) & 31) + 15;
        let mut members = foes.members();
        if members.by_ref().take(count as usize).any(|other| self.picks(actor, other, all_round)) {
            return true;
        }
        members.next().inspect(|&next| foes.start_at(next));
        false
    }

    /// Takes a monster of the other side for its target, if it sees it.
    fn picks(&self, actor: &Thing, other: &'static Thing, all_round: bool) -> bool {
        if other.is_on_side_of(actor) || !other.is_combatant() {
            return false;
        }
        // One that is in a duel with a healthy friend is mostly left to it.
        let is_taken = other.target.get().is_some_and(|rival| {
            rival.target.get() == Some(other)
                && self.random(Draw::SkipTarget) > 100
                && !rival.is_on_side_of(other)
                && is_healthy(rival)
        });
        if is_taken || !self.notices(actor, other, all_round) {
            return false;
        }
        actor.last_enemy.set(actor.target.replace(Some(other)));
        self.update_team(other);
        true
    }

    /// Turns on whoever is killing one of its side.
    pub(super) fn help_friend(&self, actor: &Thing) -> bool {
        if actor.health.get().wrapping_mul(3) < actor.info().health {
            return false;
        }
        for friend in self.roll_of(actor.side()).members().take_while(|_| self.spend(1)) {
            if is_healthy(friend) {
                if self.random(Draw::HelpFriend) < 180 {
                    break;
                }
            } else if let Some(foe) = friend.target.get().filter(|_| friend.has(flag::JUST_HIT))
                && actor.target.get() != Some(foe)
                && self.picks(actor, foe, true)
            {
                actor.threshold.set(GRUDGE);
                return true;
            }
        }
        false
    }
}

fn is_healthy(thing: &Thing) -> bool {
    thing.health.get().wrapping_mul(2) >= thing.info().health
}
