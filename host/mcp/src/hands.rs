//! Weapons and `use`, and what came of them.

use anyhow::{Context, Result};
use atlas::geometry::Point;
use model::{Category, Cmd, FeatureKind, HappeningKind, NamedThing, Observe, WEAPONS};

use crate::legs::turn_of;
use crate::pilot::{Pilot, is_too_steep};

const FIRE: u8 = 1;
const USE: u8 = 2;
const CHANGE_WEAPON: u8 = 4;
/// The most tics that a weapon needs to change, and to shoot again.
const WEAPON_TICS: u32 = 62;
/// A pistol shoots straight if its trigger is let go for this long after a shot.
const PISTOL_REST: u32 = 11;
/// Aimed fire ends when this many shots in a row have missed.
const MOST_MISSES: u32 = 4;
/// It also ends when it has cost this much health.
const GRAVE_WOUND: i32 = 30;
const TICS_TO_REAPPEAR: u32 = 50;
/// The engine aims up or down only at what is this near.
const RANGE: i32 = 1024;

#[derive(Clone, Copy)]
pub enum Aim {
    /// A thing, by the engine's id.
    At(u32),
    /// Whichever monster is nearest at each shot.
    Nearest,
}

/// Why it is no use to attack a thing from here.
fn futility(thing: &NamedThing, weapon: Option<&str>) -> Option<&'static str> {
    match weapon {
        _ if is_too_steep(thing) => Some("Your target is too far above or below you to hit from here."),
        Some("fist" | "chainsaw") if thing.distance > 128 => Some("Your target is out of reach: go to it."),
        _ => None,
    }
}

impl Pilot<'_> {
    /// A button counts only if it was up before, which it is not as a level begins.
    fn tap(&mut self, buttons: u8) -> Result<()> {
        [0, buttons].into_iter().try_for_each(|buttons| self.tic(Cmd { buttons, ..Cmd::default() }))
    }

    /// Presses `use` and says nothing of it.
    pub fn press(&mut self) -> Result<()> {
        self.tap(USE)?;
        self.tic(Cmd::default())
    }

    /// Presses `use`, and tells by sight and sound what that did.
    pub fn work(&mut self) -> Result<()> {
        if !self.is_playing() {
            return self.press();
        }
        self.watch()?;
        let reached = self.agent.features.iter().find(|it| Some(it.id) == self.agent.within_reach).cloned();
        let known = self.memory.clone();
        self.tap(USE)?;
        let heard =
            |names: &[&str]| self.last.sounds.iter().any(|it| names.contains(&&*it.name.to_lowercase()));
        let (clicks, opens, starts) =
            (heard(&["swtchn", "swtchx"]), heard(&["doropn", "bdopn"]), heard(&["pstart"]));
        let is_locked = reached.as_ref().is_some_and(|it| it.key.is_some() || it.name.contains("needs"))
            && self.last.happenings.iter().any(|it| matches!(it.kind, HappeningKind::Message { .. }));
        self.tic(Cmd::default())?;
        if !self.is_playing() {
            return Ok(());
        }
        if let Some(feature) = reached.as_ref().filter(|_| !is_locked) {
            self.memory.note_tried([feature.x, feature.y].map(f64::from));
        }
        self.saw_movement = false;
        self.look_closely()?;
        let is_spent =
            reached.as_ref().is_some_and(|old| self.agent.features.iter().all(|it| it.id != old.id));
        let (worked, note) = match reached.as_ref().map(|it| (it.kind, it.name.as_str())) {
            _ if is_locked && !(opens || clicks) => (false, "It is locked."),
            Some((FeatureKind::Door, "open door")) if !opens => (true, "The door closes."),
            Some((FeatureKind::Door, _)) if opens || is_spent || self.saw_movement => {
                (true, "The door opens.")
            }
            Some((FeatureKind::Lift, _)) if starts => (true, "The lift comes down."),
            Some((FeatureKind::Lift, _)) => (false, "The lift is already under way."),
            Some(_) if clicks || is_spent || opens || starts => (true, "The switch worked."),
            Some(_) => (false, "Nothing seems to happen."),
            None if clicks || opens || starts => (true, "Something moves."),
            None => (false, "There is nothing to use within 64 units ahead."),
        };
        self.note(note);
        self.story.worked = Some(worked);
        if worked && reached.is_some_and(|it| it.kind == FeatureKind::Switch) {
            self.memory.doubt();
            self.before_switch = Some(known);
        }
        Ok(())
    }

    pub fn take(&mut self, name: &str) -> Result<()> {
        let owned =
            Vec::from_iter((0..WEAPONS.len() as u8).filter(|it| self.player().weapons >> it & 1 != 0));
        let wanted =
            owned.iter().copied().find(|&it| WEAPONS[usize::from(it)] == name).with_context(|| {
                let names = Vec::from_iter(owned.iter().map(|&it| WEAPONS[usize::from(it)]));
                format!("you have no weapon {name:.20}: choose from {}", names.join(", "))
            })?;
        self.finish_change()?;
        // The two shotguns share a key, as do the fist and the chainsaw, so it may take a second press.
        let key = if name == "super_shotgun" { 2 } else { wanted };
        for _ in 0..2 {
            let before = self.player().weapon;
            if before != wanted && self.is_playing() {
                self.tic(Cmd { buttons: CHANGE_WEAPON | key << 3, ..Cmd::default() })?;
                self.hold_until(Cmd::default(), WEAPON_TICS, |now| now.player().weapon != before)?;
            }
        }
        if self.player().weapon != wanted {
            self.note(format!("The game would not change to {name}."));
        }
        Ok(())
    }

    /// A weapon that was just picked up may be on its way into the player's hand, and would replace the one asked for.
    fn finish_change(&mut self) -> Result<()> {
        let (held, mut at_rest) = (self.player().weapon, self.last.clone());
        for tics in 1..=WEAPON_TICS {
            at_rest = self.try_out(at_rest.state, Some(Cmd::default()), Observe::NOTHING)?;
            if at_rest.players[0].as_ref().is_some_and(|player| player.weapon != held) {
                return self.hold(Cmd::default(), tics);
            }
        }
        Ok(())
    }

    /// Where a thing is, while it is in sight and not dead.
    pub fn sights_on(&self, target: u32) -> Option<Point> {
        let thing = self.agent.things.iter().find(|it| it.id == target && it.category != Category::Corpse)?;
        Some([thing.x, thing.y].map(f64::from))
    }

    /// The command that keeps facing a target, unless that is lost.
    fn tracking(&mut self, target: Option<u32>, buttons: u8) -> Result<Option<Cmd>> {
        let Some(target) = target else { return Ok(Some(Cmd { buttons, ..Cmd::default() })) };
        self.watch()?;
        Ok(self.sights_on(target).map(|at| Cmd {
            turn: turn_of(self.degrees_to(at)),
            buttons,
            ..Cmd::default()
        }))
    }

    /// The thing to shoot at now, if there is one in sight.
    pub fn choose(&mut self, aim: Aim) -> Result<Option<u32>> {
        self.watch()?;
        let is_prey =
            |it: &&NamedThing| it.category == Category::Monster && !is_too_steep(it) && it.distance < RANGE;
        Ok(match aim {
            Aim::At(id) => self.sights_on(id).map(|_| id),
            Aim::Nearest => self.agent.things.iter().find(is_prey).map(|it| it.id),
        })
    }

    /// With an aim, it stops when no target is left, or when firing on is no use.
    pub fn fire(&mut self, shots: u32, aim: Option<Aim>) -> Result<()> {
        let (mut target, mut misses, health) = (None, 0, self.player().health);
        for shot in 0..shots {
            if !self.is_playing() {
                self.tap(FIRE)?;
                return self.tic(Cmd::default());
            }
            let weapon = WEAPONS.get(usize::from(self.player().weapon)).copied();
            if let Some(aim) = aim {
                target = self.next_target(
                    aim,
                    target,
                    if shot > 0 && weapon == Some("pistol") { PISTOL_REST } else { 0 },
                )?;
                let Some(thing) = self.agent.things.iter().find(|it| Some(it.id) == target) else { break };
                let in_vain =
                    (misses == MOST_MISSES).then_some("You stopped firing: something may be in the way.");
                let is_losing = health - self.player().health >= GRAVE_WOUND;
                let in_danger = is_losing.then_some("You stopped firing because you were badly hurt.");
                if let Some(reason) = futility(thing, weapon).or(in_vain).or(in_danger) {
                    self.note(reason);
                    break;
                }
            }
            let hits = self.story.hits.len();
            let has_shot = match weapon {
                Some("fist" | "chainsaw") => self.swing(target)?,
                _ => self.shoot(target)?,
            };
            if !has_shot && target.is_none_or(|id| self.sights_on(id).is_some()) {
                break;
            }
            let is_instant = matches!(weapon, Some("pistol" | "shotgun" | "super_shotgun" | "chaingun"));
            misses =
                if self.story.hits.len() == hits && is_instant { misses + u32::from(has_shot) } else { 0 };
            self.story.shots += u32::from(has_shot);
        }
        Ok(())
    }

    /// After so many tics' rest. If the last target has slipped out of sight, it gets a moment to come back.
    fn next_target(&mut self, aim: Aim, last: Option<u32>, rest: u32) -> Result<Option<u32>> {
        for tic in 0..TICS_TO_REAPPEAR {
            let target = self.choose(aim)?;
            let is_lost = last.is_some_and(|id| self.agent.things.iter().all(|it| it.id != id));
            if !self.is_playing() || target.is_none() && !is_lost {
                return Ok(None);
            } else if target.is_some() && tic >= rest {
                return Ok(target);
            }
            self.tic(Cmd::default())?;
        }
        self.note("Your target is out of sight.");
        Ok(None)
    }

    /// A fist and a chainsaw use no ammunition, and get half a second.
    fn swing(&mut self, target: Option<u32>) -> Result<bool> {
        for _ in 0..17 {
            let Some(cmd) = self.tracking(target, FIRE)? else { break };
            self.tic(cmd)?;
        }
        Ok(true)
    }

    /// A shot has left when there is less ammunition than there would be without it, since the player may be picking
    /// some up.
    fn shoot(&mut self, target: Option<u32>) -> Result<bool> {
        let weapon = self.player().weapon;
        // Rockets and the BFG wait for the trigger to be let go.
        self.tic(Cmd::default())?;
        let mut at_rest = self.last.clone();
        for _ in 0..WEAPON_TICS + 30 {
            let Some(cmd) = self.tracking(target, FIRE)? else { return Ok(false) };
            self.tic(cmd)?;
            at_rest = self.try_out(at_rest.state, Some(Cmd::default()), Observe::NOTHING)?;
            let unspent = at_rest.players[0].as_ref().map(|player| player.ammo).unwrap_or_default();
            if self.player().ammo.iter().zip(unspent).any(|(&left, unspent)| left < unspent) {
                return Ok(true);
            } else if self.player().weapon != weapon || !self.is_playing() {
                break;
            }
        }
        if at_rest.players[0].as_ref().is_some_and(|player| player.weapon != weapon) {
            self.note("You changed weapons before you could fire.");
        } else if self.is_playing() {
            self.note("That weapon is out of ammunition.");
        }
        Ok(false)
    }
}
