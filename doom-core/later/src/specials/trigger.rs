//! Who may set off a line, how, and what becomes of the line.

use model::specials::Activation::{self, Gun, Push, Switch, Walk};
use model::specials::{Action, Effect, FloorsToo, Lift, LiftKind, Move, Teleport, Who};

use super::cause::Trigger;
use super::starts::{crusher, door, lift, shift, stairs};
use super::{lights, locks, switches, teleport};
use crate::map::{Line, line_flag};
use crate::thing::Thing;
use crate::world::World;
use crate::{kind, sfx};

/// The missiles that set off no line. Doom II's were never added.
const UNNOTICED: [i32; 6] = [
    kind::ROCKET,
    kind::PLASMA_BALL,
    kind::BFG_BALL,
    kind::IMP_FIREBALL,
    kind::CACODEMON_FIREBALL,
    kind::BARON_FIREBALL,
];

impl Trigger {
    fn is_open_to(&self, thing: &Thing, by: Activation) -> bool {
        let Action { who, effect, lock, is_generalised, .. } = self.action;
        if self.is_by_boss {
            let is_manual_door = self.action.by == Push && !is_generalised;
            return lock.is_none() && !is_manual_door && !matches!(effect, Effect::Teleport(_));
        }
        if thing.player.get().is_some() {
            return who != Who::Monsters;
        }
        let minds_secrets = if is_generalised { matches!(effect, Effect::Door(_)) } else { by == Switch };
        who != Who::Players && !(minds_secrets && self.line.flags & line_flag::SECRET != 0)
    }

    /// Without a tag, most lines would work every sector that has none, as they do in vanilla.
    fn has_the_tag_it_needs(&self, w: &World) -> bool {
        let Action { by, who, effect, lock, is_generalised, .. } = self.action;
        let needs_none = match effect {
            _ if by == Push => true,
            // Boom forgets to ask these two.
            Effect::Door(_) if is_generalised => by == Walk && lock.is_some(),
            Effect::Lift(_) if is_generalised => by == Gun,
            _ if is_generalised => false,
            Effect::Light(_) | Effect::Exit { .. } | Effect::Teleport(Teleport::Loud) => true,
            Effect::Teleport(Teleport::Silent) if who == Who::Anyone => true,
            _ => w.rules().comp_zerotags,
        };
        self.tag != 0 || needs_none
    }

    /// Whether the thing may set it off. A generalised lock speaks before the tag is looked at, and vanilla's after.
    fn yields_to(&self, w: &World, thing: &'static Thing, by: Activation) -> bool {
        self.is_open_to(thing, by)
            && (!self.action.is_generalised || locks::admits(w, &self.action, thing))
            && self.has_the_tag_it_needs(w)
    }

    /// True if anything came of it.
    fn take_effect(&self, w: &World, side: usize, thing: &'static Thing) -> bool {
        match self.action.effect {
            Effect::Door(door) if self.action.by == Push && !self.action.is_generalised => {
                door::push(w, self, door, thing)
            }
            Effect::Teleport(way) => teleport::send(w, self, way, side, thing),
            Effect::Exit { .. } if self.is_dead_player(w, thing) => false,
            effect => self.work_map(w, effect),
        }
    }

    /// Only `comp_zombie` lets a dead player, or a dead player's voodoo doll, leave the level.
    fn is_dead_player(&self, w: &World, thing: &Thing) -> bool {
        !self.is_by_boss
            && !w.rules().comp_zombie
            && thing.player.get().is_some_and(|player| player.health.get() <= 0)
    }

    fn work_map(&self, w: &World, effect: Effect) -> bool {
        match effect {
            Effect::Door(door) => return door::start(w, self, door),
            Effect::Move(described) => return shift::start(w, self, described),
            Effect::Widen { floors_too } => {
                let has_risen = shift::start(w, self, Move::CEILING_TO_HIGHEST);
                let lowers = floors_too == FloorsToo::Always
                    || floors_too == FloorsToo::IfNoCeilingMoved && !has_risen;
                return lowers && shift::start(w, self, Move::FLOOR_TO_LOWEST) || has_risen;
            }
            Effect::Change(model) => return shift::change(w, self, model),
            Effect::Lift(described) => return lift::start(w, self, described),
            Effect::Crusher(kind) => return crusher::start(w, self, kind),
            Effect::StopCeilings => return crusher::set_stopped(w, self.tag, true),
            Effect::Stairs(described) => return stairs::start(w, self, described),
            Effect::Donut => return shift::donut(w, self),
            Effect::Elevator(stop) => return shift::elevator(w, self, stop),
            Effect::Teleport(_) => return false,
            Effect::StopLifts => lift::stop(w, self.tag),
            Effect::Light(light) => lights::set(w, self.tag, light),
            Effect::Exit { is_secret } => w.exit_level(is_secret),
        }
        true
    }

    /// A line that works once is used up only when something comes of it.
    fn set_off(&self, w: &World, side: usize, thing: &'static Thing) {
        let Action { by, repeats, effect, is_generalised, .. } = self.action;
        #[cfg(feature = "tally")]
        let number = self.special();
        let has_worked = self.take_effect(w, side, thing);
        #[cfg(feature = "tally")]
        w.specials.worked.borrow_mut().extend(has_worked.then_some(number));
        if has_worked && !repeats && !(by == Walk && matches!(effect, Effect::Exit { .. })) {
            self.set_special(w, 0);
        }
        // Two switches are thrown even if nothing starts: a door's that is shot, and a perpetual lift's.
        let is_perpetual = matches!(effect, Effect::Lift(Lift { kind: LiftKind::Perpetual, .. }));
        let is_loose = repeats && !is_generalised && (by == Gun || is_perpetual);
        if matches!(by, Switch | Gun) && (has_worked || is_loose) {
            switches::throw(w, self.line, repeats);
        }
    }

    fn cross(&self, w: &World, side: usize, thing: &'static Thing) {
        let Action { by, effect, is_generalised, .. } = self.action;
        let is_unnoticed =
            thing.player.get().is_none() && !self.is_by_boss && UNNOTICED.contains(&thing.kind.get());
        // Until MBF21, nothing looks for generalised crushers among the lines that are crossed.
        let is_forgotten = is_generalised && matches!(effect, Effect::Crusher(_)) && !w.is_mbf21();
        if by == Walk && !is_unnoticed && !is_forgotten && self.yields_to(w, thing, Walk) {
            self.set_off(w, side, thing);
        }
    }

    /// Whether the user is satisfied, which is not whether anything happened: a monster then stops to wait.
    fn press(&self, w: &World, thing: &'static Thing) -> bool {
        let Action { by, effect, is_generalised, .. } = self.action;
        if !self.yields_to(w, thing, Switch) {
            return false;
        }
        if matches!(by, Walk | Gun) {
            return !is_generalised && !self.is_by_boss && thing.player.get().is_some();
        }
        if matches!(effect, Effect::Exit { .. }) && self.is_dead_player(w, thing) {
            w.sound(thing, sfx::NOWAY);
            return false;
        }
        if is_generalised || locks::admits(w, &self.action, thing) {
            self.set_off(w, 0, thing);
        }
        true
    }
}

/// A thing's middle has left this `side` of a line.
pub fn cross(w: &World, line: &'static Line, side: usize, thing: &'static Thing, by_boss: bool) {
    if let Some(trigger) = Trigger::of(line, by_boss) {
        trigger.cross(w, side, thing);
    }
}

/// A player presses a line, or a monster walks into it. True if that is worth waiting for.
pub fn use_line(w: &World, line: &'static Line, side: usize, thing: &'static Thing, by_boss: bool) -> bool {
    side == 0 && Trigger::of(line, by_boss).is_some_and(|trigger| trigger.press(w, thing))
}

/// A thing's bullet or blow meets a line.
pub fn shoot(w: &World, line: &'static Line, thing: &'static Thing) {
    if let Some(trigger) =
        Trigger::of(line, false).filter(|it| it.action.by == Gun && it.yields_to(w, thing, Gun))
    {
        trigger.set_off(w, 0, thing);
    }
}

/// Sets off a special that is on no line: it is pressed, or else crossed. Gives the special that is left.
pub fn line_effect(w: &World, special: i16, tag: i16, thing: &'static Thing, by_boss: bool) -> i16 {
    Trigger::without_line(w, special, tag, by_boss).map_or(special, |trigger| {
        if !trigger.press(w, thing) {
            trigger.cross(w, 0, thing);
        }
        trigger.special()
    })
}

/// What the death of one of vanilla's bosses does. Each is numbered as the line that does the same.
#[derive(Clone, Copy)]
pub enum BossEffect {
    LowerFloorToLowest = 38,
    RaiseFloorByTexture = 30,
    OpenDoor = 2,
    BlazeOpenDoor = 109,
}

pub fn boss_effect(w: &World, effect: BossEffect, tag: i16) {
    if let Some(trigger) = Trigger::without_line(w, effect as i16, tag, true) {
        trigger.work_map(w, trigger.action.effect);
    }
}
