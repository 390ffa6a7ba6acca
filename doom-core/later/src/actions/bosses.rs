//! What the deaths of bosses set off, and the last boss of Doom II.

use crate::kind::*;
use crate::random::Draw;
use crate::sfx;
use crate::specials::{self, BossEffect};
use crate::tables::frame;
use crate::thing::{Thing, flag, flag2};
use crate::units::{Adjust, Fixed, quotient};
use crate::world::World;

/// What a cube brings: each kind, if the draw is below its number.
#[rustfmt::skip]
const SPAWN: [(i32, i32); 11] = [
    (50, IMP), (90, DEMON), (120, SPECTRE), (130, PAIN_ELEMENTAL), (160, CACODEMON), (162, ARCH_VILE), (172, REVENANT),
    (192, ARACHNOTRON), (222, MANCUBUS), (246, HELL_KNIGHT), (256, BARON),
];

impl World {
    fn is_last_of_kind(&self, thing: &Thing) -> bool {
        !self.search_things().any(|other| other != thing && other.kind == thing.kind && other.is_alive())
    }

    pub(super) fn keen_died(&self, keen: &Thing) {
        keen.clear_flags(flag::SOLID);
        if self.is_last_of_kind(keen) {
            specials::boss_effect(self, BossEffect::OpenDoor, 666);
        }
    }

    pub(super) fn boss_died(&self, boss: &'static Thing) {
        let is_victory =
            || self.players().any(|player| player.health.get() > 0) && self.is_last_of_kind(boss);
        if let Some(mut actions) = self.host.boss_actions() {
            actions.retain(|action| boss.is(action.kind));
            if !actions.is_empty() && is_victory() {
                for action in actions {
                    specials::line_effect(self, action.special, action.tag, boss, true);
                }
            }
            return;
        }
        let lowers = Some((BossEffect::LowerFloorToLowest, 666));
        let (is_boss, effect) = match (self.game.is_commercial, self.game.episode.get(), self.game.map.get())
        {
            (true, _, 7) if boss.has2(flag2::MAP07_BOSS1) => (true, lowers),
            (true, _, 7) => (boss.has2(flag2::MAP07_BOSS2), Some((BossEffect::RaiseFloorByTexture, 667))),
            (false, 1, 8) => (boss.has2(flag2::E1M8_BOSS), lowers),
            (false, 2, 8) => (boss.has2(flag2::E2M8_BOSS), None),
            (false, 3, 8) => (boss.has2(flag2::E3M8_BOSS), None),
            (false, 4, 6) => (boss.has2(flag2::E4M6_BOSS), Some((BossEffect::BlazeOpenDoor, 666))),
            (false, 4, 8) => (boss.has2(flag2::E4M8_BOSS), lowers),
            (false, _, 8) => (true, None),
            _ => return,
        };
        if is_boss && is_victory() {
            match effect {
                Some((effect, tag)) => specials::boss_effect(self, effect, tag),
                None => self.exit_level(false),
            }
        }
    }

    fn spawn_brain_blast(&self, x: Fixed, y: Fixed, purpose: Draw) {
        let blast = self.spawn(x, y, Fixed(128) + Fixed::units(2 * self.random(purpose)), ROCKET);
        blast.mom_z.set(Fixed(512 * self.random(purpose)));
        self.set_frame(blast, frame::BRAIN_EXPLODE);
        self.hasten(blast, purpose, 7);
    }

    pub(super) fn brain_scream(&self, brain: &Thing) {
        for offset in (-196..320).step_by(8).map(Fixed::units) {
            self.spawn_brain_blast(
                brain.x.get() + offset,
                brain.y.get() - Fixed::units(320),
                Draw::BrainScream,
            );
        }
        self.loud_sound(sfx::BOSDTH);
    }

    pub(super) fn brain_explode(&self, blast: &Thing) {
        let x = blast.x.get() + Fixed(2048 * self.spread(Draw::BrainExplode));
        self.spawn_brain_blast(x, blast.y.get(), Draw::BrainExplode);
    }

    pub(super) fn spit_cube(&self, eye: &'static Thing) {
        let is_target =
            |thing: &&Thing| thing.is(BOSS_TARGET) && thing.record.get() != 0 && self.game.is_commercial;
        let (targets, lasting) = (Vec::from_iter(self.search_things().filter(is_target)), &self.lasting);
        if targets.is_empty()
            || (lasting.boss_skips.replace(!lasting.boss_skips.get()) && self.game.skill.get() <= 1)
        {
            return;
        }
        let turn = lasting.boss_turn.get() as usize % targets.len();
        lasting.boss_turn.set(((turn + 1) % targets.len()) as u32);
        let (target, cube) = (targets[turn], self.fire_at(eye, targets[turn], SPAWN_CUBE));
        cube.target.set(Some(target));
        // It counts the frames that its flight will take, going by its speed northwards alone.
        let tics = quotient((target.y.get() - eye.y.get()).0, cube.mom_y.get().0);
        cube.reaction_time.set((quotient(tics, self.duration(cube.frame.get())) as i16).into());
        cube.take_side_of(eye);
        self.update_team(cube);
        self.loud_sound(sfx::BOSPIT);
    }

    pub(super) fn fly_cube(&self, cube: &'static Thing) {
        cube.reaction_time.sub(1);
        if cube.reaction_time.get() as i16 != 0 {
            return;
        }
        let origin = self.nothing_at_origin();
        let spot = cube.target.get().unwrap_or(&origin);
        let spawn_here = |kind| self.spawn(spot.x.get(), spot.y.get(), spot.z.get(), kind);
        self.sound(spawn_here(SPAWN_FIRE), sfx::TELEPT);
        let draw = self.random(Draw::SpawnFly);
        let monster =
            spawn_here(SPAWN.into_iter().find(|&(below, _)| draw < below).map_or(BARON, |(_, kind)| kind));
        monster.take_side_of(cube);
        self.update_team(monster);
        if self.look_for_targets(monster, true) {
            self.set_frame(monster, monster.info().see_frame);
        }
        self.teleport_move(monster, monster.x.get(), monster.y.get(), true);
        self.remove(cube);
    }
}
