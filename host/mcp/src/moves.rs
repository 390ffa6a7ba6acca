//! `act`: its arguments, and the order in which they are played.

use anyhow::{Context, Result, ensure};
use atlas::{Change, Goal, Memory};
use model::{FeatureKind, TIC_RATE};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::hands::Aim;
use crate::pilot::{Pilot, Stop, Story};
use crate::table::Table;
use crate::travel::Trip;
use crate::words;

const FARTHEST: f64 = 1024.0;
const MOST_SHOTS: u32 = 10;
const LONGEST_WAIT: f64 = 10.0;
const MOST_CHANGES: usize = 3;

/// Act, and see what follows. The parts happen in this order, and each may be left out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    /// The name of a weapon that you have, to take it in hand
    weapon: Option<String>,
    /// Where to go, by the ways that you know: an id from a reply (x1, s2, i3, u4), a seen point ("320,-64"), or
    /// "explore" to go from one unexplored edge to the next. It opens doors, rides lifts and avoids harmful floors.
    /// It takes an item, and works an exit, switch, door, lift or teleporter. It stops early for a monster or a wound
    go: Option<Name>,
    /// The id of a thing in sight (m1), or "nearest" for one monster after another, to face it and follow it while you
    /// fire. Firing stops when it is dead. With go, "nearest" also fires at a monster that stops you
    aim: Option<Name>,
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
    /// True for one shot, or a number of shots up to 10. Up and down is done for you
    fire: Option<Shots>,
    /// Seconds to stand still afterwards, up to 10. Being hurt ends it
    #[schemars(range(min = 0, max = LONGEST_WAIT))]
    wait: Option<f64>,
    /// True for a picture of the view afterwards
    pub picture: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "fire is true, false or a number of shots")]
#[schemars(inline)]
enum Shots {
    One(bool),
    Several(#[schemars(range(max = MOST_SHOTS))] u32),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "go and aim take an id, such as u1")]
#[schemars(inline)]
enum Name {
    Word(String),
    /// A thing's id in the structured content
    Number(u32),
}

impl Name {
    fn word(&self) -> String {
        match self {
            Self::Word(word) => word.trim().to_lowercase(),
            Self::Number(number) => number.to_string(),
        }
    }
}

fn within(name: &str, value: Option<f64>, least: f64, most: f64) -> Result<f64> {
    let value = value.unwrap_or_default();
    ensure!((least..=most).contains(&value), "{name} is {value}, but it goes from {least} to {most}");
    Ok(value)
}

impl Act {
    /// A refusal leaves the game as it was.
    pub fn play(&self, table: &mut Table) -> Result<Story> {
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

        let mut pilot = Pilot::resume(table)?;
        let (known, start) = (pilot.memory.clone(), pilot.walker());
        let destination = self.go.as_ref().map(|name| destination(&pilot, &name.word())).transpose()?;
        let aim = self.aim.as_ref().map(|name| aim(&known, &name.word())).transpose()?;
        if let Some(weapon) = &self.weapon {
            pilot.take(weapon)?;
        }
        if let Some(destination) = destination
            && go(&mut pilot, &destination)? != Stop::Arrived
        {
            // The rest was meant for the destination, but this is meant for whatever is met.
            if matches!(aim, Some(Aim::Nearest)) && pilot.is_playing() {
                pilot.fire(shots, aim)?;
            }
            return pilot.finish();
        }
        if let Some(aim) = aim {
            let Some(at) = pilot.choose(aim)?.and_then(|id| pilot.sights_on(id)) else {
                pilot.note("You have no such target in sight.");
                return pilot.finish();
            };
            pilot.face(at)?;
        }
        if turn != 0.0 {
            pilot.turn(turn)?;
        }
        if forward != 0.0 || left != 0.0 {
            pilot.walk(forward, left)?;
        }
        if self.press == Some(true) {
            pilot.work()?;
        }
        pilot.fire(shots, aim)?;
        let (tics, began) = ((wait * f64::from(TIC_RATE)).round() as u32, pilot.last.tic);
        if pilot.wait(tics)? && pilot.is_playing() {
            let seconds = f64::from(pilot.last.tic - began) / f64::from(TIC_RATE);
            pilot.note(format!("A wound ended your wait after {seconds:.1} s."));
        }
        if pilot.is_playing() && !pilot.is_in_a_new_level {
            if let Some(before) =
                pilot.before_switch.take().or((self.go.is_none() && tics > 0).then_some(known))
            {
                note_changes(&mut pilot, &before)?;
            }
            let fall = start.z - pilot.walker().z;
            if fall > 24 && self.go.is_none() && !pilot.is_teleported {
                pilot.note(format!("You are {fall} lower than before."));
            }
        }
        pilot.finish()
    }
}

enum Destination {
    Unexplored,
    Goal(Goal, Option<FeatureKind>),
}

/// What has not been seen is refused in the same words as what does not exist.
fn destination(pilot: &Pilot, name: &str) -> Result<Destination> {
    ensure!(pilot.is_playing(), "go works only in a level, while you are alive: use goes on from here");
    let number = |text: &str| text.trim().parse::<i16>().ok().map(f64::from);
    if name == "explore" {
        return Ok(Destination::Unexplored);
    } else if let Some((x, y)) = name.split_once(',').and_then(|(x, y)| number(x).zip(number(y))) {
        ensure!(pilot.memory.has_seen([x, y]), "you have seen no floor at {x}, {y}");
        return Ok(Destination::Goal(Goal::Near([x, y], 32.0), None));
    }
    let (goal, kind) = pilot.memory.find(name).with_context(|| {
        format!(
            "you know of no {name:.20}, or it is used up: go takes an id from a reply, \"x,y\" or \"explore\""
        )
    })?;
    Ok(Destination::Goal(goal, kind))
}

fn aim(memory: &Memory, name: &str) -> Result<Aim> {
    let aim = if name == "nearest" { Some(Aim::Nearest) } else { memory.thing_named(name).map(Aim::At) };
    aim.with_context(|| {
        format!("you know of no {name:.20}: aim takes the id of a thing in sight, or \"nearest\"")
    })
}

fn go(pilot: &mut Pilot, destination: &Destination) -> Result<Stop> {
    let stop = match destination {
        Destination::Unexplored => Trip::new(pilot).explore()?,
        Destination::Goal(goal, kind) => Trip::new(pilot).go(goal, *kind)?,
    };
    pilot.story.stop = Some(stop);
    if pilot.is_playing() {
        pilot.brake()?;
        pilot.glance()?;
        match stop {
            Stop::Arrived if pilot.story.notes.is_empty() => pilot.note("You arrived."),
            Stop::Hurt => pilot.note("You stopped because you were hurt."),
            Stop::NoWay => pilot.note("You know no way there. Explore, or try a key or a switch."),
            Stop::Risk => pilot.note(
                "All that is left to explore is past a one-way drop or a harmful floor. Explore again to risk it.",
            ),
            Stop::Explored => pilot.note(
                "You know no way to anything unexplored. Try a key, switch, lift or teleporter, or explore again to \
                 look for what has changed.",
            ),
            Stop::Time => pilot.note("You stopped after a minute. Go again to go on."),
            Stop::Arrived | Stop::Sighted | Stop::Blocked => {}
        }
    }
    Ok(stop)
}

fn note_changes(pilot: &mut Pilot, known: &Memory) -> Result<()> {
    pilot.glance()?;
    let walker = pilot.walker();
    let changes = pilot.memory.changes_since(known, &walker);
    if changes.is_empty() && pilot.story.worked == Some(true) {
        pilot.note("Nothing in sight has moved.");
    }
    for (at, change) in changes.into_iter().take(MOST_CHANGES) {
        let place = words::position(walker.distance(at), walker.bearing(at), 0);
        pilot.note(match change {
            Change::Opened => format!("A way opened {place}."),
            Change::Floor(rise @ 0..) => format!("A floor rose {rise} {place}."),
            Change::Floor(rise) => format!("A floor sank {} {place}.", -rise),
        });
    }
    Ok(())
}
