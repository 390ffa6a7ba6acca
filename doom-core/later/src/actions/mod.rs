//! Frames, and the actions that things' frames run. The weapons' are in `players`.

mod bosses;
mod mbf;
mod mbf21;
mod monsters;

pub(crate) use mbf21::Volley;

use crate::random::Draw;
use crate::tables::{Action, ThingAction, frame};
use crate::thing::{Thing, flag};
use crate::world::World;
use crate::{kind, sfx};

/// The smallest stack of any host holds so many actions, each run by the one before.
const DEEPEST: u32 = 200;
/// For a frame that takes no time, since a loop of them would never end the tic.
pub(crate) const INSTANT_FRAME: i32 = 50;

impl World {
    /// Puts a thing in a frame, and in those after it that take no time. A loop of such frames stops where it closes.
    pub fn set_frame(&self, thing: &'static Thing, mut number: i32) {
        let mut passed = Vec::new();
        loop {
            let next = self.frame(number);
            thing.show(next);
            if next.number == frame::NONE {
                return self.remove(thing);
            }
            thing.tics.set(self.duration(next));
            if let Action::Thing(action) = next.action {
                self.nested(|| self.act(thing, action));
            }
            if thing.tics.get() != 0 {
                return;
            }
            passed.push(number);
            number = next.next;
            if !self.spend(INSTANT_FRAME + passed.len() as i32 / 8) || passed.contains(&number) {
                return;
            }
        }
    }

    /// Runs an action, unless the tic has failed or actions are calling each other without end.
    #[inline]
    pub(crate) fn nested(&self, action: impl FnOnce()) {
        let depth = self.depth.get();
        if depth == DEEPEST {
            self.host.fault("frames' actions call each other without end");
        } else if self.spend(10) {
            self.depth.set(depth + 1);
            action();
            self.depth.set(depth);
        }
    }

    fn act(&self, actor: &'static Thing, action: ThingAction) {
        use ThingAction::*;
        let stomp = |sound| {
            self.sound(actor, sound);
            self.chase(actor);
        };
        let burn = |sound| {
            self.sound(actor, sound);
            self.follow_victim(actor);
        };
        let face_with = |sound| {
            self.face_target(actor);
            self.sound(actor, sound);
        };
        let fire = |kind| _ = self.face_target(actor).map(|target| self.fire_at(actor, target, kind));
        match action {
            Look => self.look(actor),
            Chase => self.chase(actor),
            FaceTarget => _ = self.face_target(actor),
            Pain => self.sound(actor, actor.info().pain_sound),
            Scream => {
                let screams = [sfx::PODTH1..=sfx::PODTH3, sfx::BGDTH1..=sfx::BGDTH2];
                self.cry(actor, actor.info().death_sound, screams, Draw::Scream);
            }
            XScream => self.sound(actor, sfx::SLOP),
            PlayerScream if self.game.is_commercial && actor.health.get() < -50 => {
                self.sound(actor, sfx::PDIEHI)
            }
            PlayerScream => self.sound(actor, sfx::PLDETH),
            Fall => actor.clear_flags(flag::SOLID),
            Explode | Detonate | RadiusDamage => {
                _ = self.blast_of(actor, action, &actor.frame.get().args).map(|it| self.explode(it))
            }
            BfgSpray => self.spray(actor),
            Hoof => stomp(sfx::HOOF),
            Metal => stomp(sfx::METAL),
            BabyMetal => stomp(sfx::BSPWLK),

            PosAttack => self.fire_bullets(actor, sfx::PISTOL, 1, Draw::PosAttack),
            SPosAttack => self.fire_bullets(actor, sfx::SHOTGN, 3, Draw::SPosAttack),
            CPosAttack => self.fire_bullets(actor, sfx::SHOTGN, 1, Draw::CPosAttack),
            CPosRefire => self.keep_firing(actor, Draw::CPosRefire, 40),
            SpidRefire => self.keep_firing(actor, Draw::SpidRefire, 10),
            BspiAttack => fire(kind::ARACHNOTRON_PLASMA),
            CyberAttack => fire(kind::ROCKET),
            TroopAttack | SargAttack | HeadAttack | BruisAttack | SkelFist => self.maul(actor, action),
            SkelWhoosh if actor.target.get().is_some() => face_with(sfx::SKESWG),
            SkelWhoosh => {}
            SkelMissile => self.fire_seeker(actor),
            Tracer => self.home_in(actor),
            FatRaise => face_with(sfx::MANATK),
            FatAttack1 => self.fire_pair(actor, 2, [None, Some(2)]),
            FatAttack2 => self.fire_pair(actor, -2, [None, Some(-4)]),
            FatAttack3 => self.fire_pair(actor, 0, [Some(-1), Some(1)]),
            SkullAttack => self.charge(actor),
            PainAttack => _ = self.face_target(actor).map(|_| self.spit_skull(actor, 0)),
            PainDie => {
                actor.clear_flags(flag::SOLID);
                (1..4).for_each(|quarters| self.spit_skull(actor, quarters));
            }
            VileChase => {
                let radius = self.tables.kinds[kind::ARCH_VILE as usize].radius;
                self.heal_or_chase(actor, radius, frame::VILE_HEAL, sfx::SLOP);
            }
            VileStart => self.sound(actor, sfx::VILATK),
            VileTarget => self.kindle(actor),
            VileAttack => self.immolate(actor),
            StartFire => burn(sfx::FLAMST),
            FireCrackle => burn(sfx::FLAME),
            Fire => self.follow_victim(actor),

            BossDeath => self.boss_died(actor),
            KeenDie => self.keen_died(actor),
            BrainAwake => self.loud_sound(sfx::BOSSIT),
            BrainPain => self.loud_sound(sfx::BOSPN),
            BrainScream => self.brain_scream(actor),
            BrainExplode => self.brain_explode(actor),
            BrainDie => self.exit_level(false),
            BrainSpit => self.spit_cube(actor),
            SpawnSound => {
                self.sound(actor, sfx::BOSCUB);
                self.fly_cube(actor);
            }
            SpawnFly => self.fly_cube(actor),

            Mushroom | Die | Spawn | Turn | Face | Scratch | PlaySound | RandomJump | LineEffect
            | BetaSkullAttack | Stop
                if self.is_mbf() =>
            {
                self.act_as_mbf(actor, action)
            }
            _ if self.is_mbf21() => self.act_as_mbf21(actor, action),
            _ => {}
        }
    }
}
