//! Turns an intention in degrees and map units into tics, by trying each on a copy of the game.

use anyhow::{Context, Result, ensure};
use model::{Cmd, HappeningKind, Outcome, Phase, Player, Start, Step, Tic, WEAPONS};
use schemars::JsonSchema;
use serde::Deserialize;
use wire::Encoding;

use crate::table::Table;

const FARTHEST: f64 = 1024.0;
const MOST_SHOTS: u32 = 10;
const LONGEST_WAIT: f64 = 10.0;

const FIRE: u8 = 1;
const USE: u8 = 2;
const CHANGE_WEAPON: u8 = 4;
/// The share of a body's speed that is left after a tic on the ground.
const FRICTION: f64 = 0.90625;
/// The speed that one unit of a command adds.
const THRUST: f64 = 1.0 / 32.0;
const RUN: f64 = 50.0;
/// The engine stops a body that is slower than this.
const STOP_SPEED: f64 = 1.0 / 16.0;
/// The most tics that a weapon needs to change, and to shoot again.
const WEAPON_TICS: u32 = 62;

/// Act, and see what follows. The parts happen in this order, and each may be left out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    /// The name of a weapon that you have, to take it in hand
    weapon: Option<String>,
    /// Degrees to turn, positive to the left, from -360 to 360
    #[schemars(range(min = -360, max = 360))]
    turn: Option<f64>,
    /// Map units to go forward and then stop, or backward if negative, from -1024 to 1024
    #[serde(rename = "move")]
    #[schemars(range(min = -FARTHEST, max = FARTHEST))]
    forward: Option<f64>,
    /// Map units to go left at the same time, or right if negative, from -1024 to 1024
    #[schemars(range(min = -FARTHEST, max = FARTHEST))]
    sidestep: Option<f64>,
    /// True to work the door or switch that you face, within 64 units. A door then takes a second to open
    #[serde(rename = "use")]
    press: Option<bool>,
    /// True for one shot, or a number of shots up to 10. Aim by turning; up and down is done for you
    fire: Option<Shots>,
    /// Seconds to stand still afterwards, up to 10
    #[schemars(range(min = 0, max = LONGEST_WAIT))]
    wait: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "fire is true, false or a number of shots")]
#[schemars(inline)]
enum Shots {
    One(bool),
    Several(#[schemars(range(max = MOST_SHOTS))] u32),
}

fn within(name: &str, value: Option<f64>, least: f64, most: f64) -> Result<f64> {
    let value = value.unwrap_or_default();
    ensure!((least..=most).contains(&value), "{name} is {value}, but it goes from {least} to {most}");
    Ok(value)
}

impl Act {
    /// The tics that do it, and a sentence for each part that fell short.
    pub fn plan(&self, table: &mut Table) -> Result<(Vec<Tic>, Vec<String>)> {
        let turn = within("turn", self.turn, -360.0, 360.0)?;
        let forward = within("move", self.forward, -FARTHEST, FARTHEST)?;
        let left = within("sidestep", self.sidestep, -FARTHEST, FARTHEST)?;
        let wait = within("wait", self.wait, 0.0, LONGEST_WAIT)?;
        let shots = match self.fire {
            Some(Shots::Several(shots)) => shots,
            Some(Shots::One(true)) => 1,
            _ => 0,
        };
        within("fire", Some(shots.into()), 0.0, MOST_SHOTS.into())?;

        let mut rehearsal = Rehearsal::new(table)?;
        if let Some(weapon) = &self.weapon {
            rehearsal.take(weapon)?;
        }
        if turn != 0.0 {
            rehearsal.turn(turn)?;
        }
        if forward != 0.0 || left != 0.0 {
            rehearsal.walk(forward, left)?;
        }
        if self.press == Some(true) {
            rehearsal.press(USE)?;
        }
        rehearsal.fire(shots)?;
        rehearsal.hold(Cmd::default(), (wait * f64::from(model::TIC_RATE)).round() as u32)?;
        Ok((rehearsal.tics, rehearsal.notes))
    }
}

struct Rehearsal<'a> {
    table: &'a mut Table,
    last: Outcome,
    tics: Vec<Tic>,
    notes: Vec<String>,
    /// By a death or an exit. What is left of the act is dropped, so that it does not skip past either.
    is_cut_short: bool,
}

impl<'a> Rehearsal<'a> {
    fn new(table: &'a mut Table) -> Result<Self> {
        let last = table.try_out(Step { start: table.now()?, ..Step::default() }, Encoding::None)?.outcome;
        Ok(Self { table, last, tics: Vec::new(), notes: Vec::new(), is_cut_short: false })
    }

    fn player(&self) -> Player {
        self.last.players[0].clone().unwrap_or_default()
    }

    fn is_playing(&self) -> bool {
        self.last.phase == Phase::Level && !self.player().dead && !self.is_cut_short
    }

    fn place(&self) -> [f64; 2] {
        let Player { x, y, .. } = self.player();
        [x, y].map(|fixed| f64::from(fixed) / 65536.0)
    }

    fn try_out(&mut self, state: Vec<u8>, cmd: Cmd, repeat: u32) -> Result<(Tic, Outcome)> {
        let tic = Tic { repeat, cmds: [Some(cmd), None, None, None], ..Tic::default() };
        let step = Step { start: Start::State(state), tics: vec![tic.clone()], ..Step::default() };
        Ok((tic, self.table.try_out(step, Encoding::None)?.outcome))
    }

    fn hold(&mut self, cmd: Cmd, repeat: u32) -> Result<()> {
        if repeat == 0 || self.is_cut_short {
            return Ok(());
        }
        let (tic, outcome) = self.try_out(self.last.state.clone(), cmd, repeat)?;
        self.last = outcome;
        self.tics.push(tic);
        self.is_cut_short = self.last.happenings.iter().any(|happening| {
            matches!(
                happening.kind,
                HappeningKind::LevelEnd { .. } | HappeningKind::Death { player: Some(0), .. }
            )
        });
        Ok(())
    }

    /// A button counts only if it was up before, which it is not as a level begins.
    fn press(&mut self, buttons: u8) -> Result<()> {
        [0, buttons, 0].into_iter().try_for_each(|buttons| self.hold(Cmd { buttons, ..Cmd::default() }, 1))
    }

    fn take(&mut self, name: &str) -> Result<()> {
        let owned =
            Vec::from_iter((0..WEAPONS.len() as u8).filter(|it| self.player().weapons >> it & 1 != 0));
        let wanted =
            owned.iter().copied().find(|&it| WEAPONS[usize::from(it)] == name).with_context(|| {
                let names = Vec::from_iter(owned.iter().map(|&it| WEAPONS[usize::from(it)]));
                format!("you have no weapon {name:.20}: choose from {}", names.join(", "))
            })?;
        // The two shotguns share a key, as do the fist and the chainsaw, so it may take a second press.
        let key = if name == "super_shotgun" { 2 } else { wanted };
        for _ in 0..2 {
            let before = self.player().weapon;
            if before != wanted && self.is_playing() {
                self.hold(Cmd { buttons: CHANGE_WEAPON | key << 3, ..Cmd::default() }, 1)?;
                self.hold_until(Cmd::default(), WEAPON_TICS, |now| now.player().weapon != before)?;
            }
        }
        if self.player().weapon != wanted {
            self.notes.push(format!("The game would not change to {name}."));
        }
        Ok(())
    }

    fn hold_until(&mut self, cmd: Cmd, most: u32, is_done: impl Fn(&Self) -> bool) -> Result<bool> {
        for _ in 0..most {
            self.hold(cmd, 1)?;
            if is_done(self) || !self.is_playing() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A player who has just been teleported is held for half a second, so the command may have to wait.
    fn turn(&mut self, degrees: f64) -> Result<()> {
        let (turn, before) = ((degrees * 65536.0 / 360.0).round() as i32 as i16, self.player().angle);
        self.hold_until(Cmd { turn, ..Cmd::default() }, 20, |now| turn == 0 || now.player().angle != before)
            .map(drop)
    }

    /// Runs as fast as still lets it brake in time, and stops at the first thing in its way.
    fn walk(&mut self, forward: f64, left: f64) -> Result<()> {
        let (sin, cos) = (f64::from(self.player().angle) * std::f64::consts::TAU / 2f64.powi(32)).sin_cos();
        let (start, length) = (self.place(), forward.hypot(left));
        let goal = [start[0] + forward * cos - left * sin, start[1] + forward * sin + left * cos];
        let (mut speed, mut least, mut tics_in_vain) = ([0.0; 2], f64::MAX, 0);
        let (mut has_given_up, mut is_teleported) = (false, false);
        for _ in 0..model::TIC_RATE * 5 {
            let here = self.place();
            let to_go = [goal[0] - here[0], goal[1] - here[1]];
            let distance = norm(to_go);
            tics_in_vain = if distance < least - 0.25 { 0 } else { tics_in_vain + 1 };
            least = least.min(distance);
            has_given_up |= tics_in_vain > 3;
            let is_over = has_given_up || distance < 0.5;
            if !self.is_playing() || is_over && norm(speed) < STOP_SPEED {
                break;
            }
            let pace =
                if is_over { 0.0 } else { (1.5 * RUN * THRUST * distance).sqrt().min(distance) / distance };
            let push = [0, 1].map(|axis| (to_go[axis] * pace - speed[axis]) / THRUST);
            let [east, north] = push.map(|part| part * (RUN / norm(push)).min(1.0));
            let [forward, side] =
                [east * cos + north * sin, east * sin - north * cos].map(|it| it.round() as i8);
            self.hold(Cmd { forward, side, ..Cmd::default() }, 1)?;
            speed = [0, 1].map(|axis| (self.place()[axis] - here[axis]) * FRICTION);
            is_teleported = self.last.sounds.iter().any(|it| it.name.eq_ignore_ascii_case("telept"))
                && norm(speed) > 32.0;
            if is_teleported {
                break;
            }
        }
        let short = norm([0, 1].map(|axis| goal[axis] - self.place()[axis]));
        if is_teleported {
            self.notes.push("You were teleported.".into());
            return self.hold(Cmd::default(), 18);
        } else if short > 4.0 && self.is_playing() {
            self.notes
                .push(format!("You stopped {short:.0} units from the end of your move of {length:.0}."));
        }
        self.hold(Cmd::default(), 1)
    }

    /// A shot has left when there is less ammunition than there would be without it, since the player may be picking
    /// some up. A fist and a chainsaw use none, and get half a second.
    fn fire(&mut self, shots: u32) -> Result<()> {
        let trigger = Cmd { buttons: FIRE, ..Cmd::default() };
        for _ in 0..shots {
            let weapon = self.player().weapon;
            if !self.is_playing() {
                return self.press(FIRE);
            } else if matches!(WEAPONS.get(usize::from(weapon)), Some(&("fist" | "chainsaw"))) {
                self.hold(trigger, 17)?;
                continue;
            }
            // Rockets and the BFG wait for the trigger to be let go.
            self.hold(Cmd::default(), 1)?;
            let (mut at_rest, mut has_shot) = (self.last.clone(), false);
            for _ in 0..WEAPON_TICS + 30 {
                self.hold(trigger, 1)?;
                at_rest = self.try_out(at_rest.state, Cmd::default(), 1)?.1;
                let unspent = at_rest.players[0].as_ref().map(|player| player.ammo).unwrap_or_default();
                has_shot = self.player().ammo.iter().zip(unspent).any(|(&left, unspent)| left < unspent);
                if has_shot || self.player().weapon != weapon || !self.is_playing() {
                    break;
                }
            }
            if !has_shot && self.is_playing() {
                if at_rest.players[0].as_ref().is_some_and(|player| player.weapon != weapon) {
                    self.notes.push("You changed weapons before you could fire.".into());
                    break;
                }
                self.notes.push("That weapon is out of ammunition.".into());
                break;
            }
        }
        Ok(())
    }
}

fn norm([x, y]: [f64; 2]) -> f64 {
    x.hypot(y)
}
