//! `go`: a walk along the ways that the player knows, which ends when there is something to decide.

use anyhow::Result;
use atlas::geometry::{Point, distance, norm, towards};
use atlas::{End, Goal, Handle, Lead, Leg, Memory};
use model::{Category, Cmd, FeatureKind, NamedThing, TIC_RATE, Trigger, WEAPONS};

use crate::pilot::{Pilot, Stop, is_too_steep};
use crate::words;

const LONGEST_TRIP: u32 = 60 * TIC_RATE;
/// Slower than a full run, so that corners and ledges are safe.
const CRUISE: f64 = 11.0;
/// A route is made again this often, since what is known grows.
const TICS_TO_A_PLAN: u32 = 48;
/// A lift is back up within this, and so is a crusher.
const PATIENCE: u32 = 10 * TIC_RATE;
const MOST_SNAGS: u32 = 12;
const MOST_VIGILS: u32 = 20;
/// A monster stops a trip when it is first seen within the one distance, or comes into sight within the other.
/// One that was in sight from the start stops it only when close, and twice as near as it was.
const NEW_MONSTER: i32 = 900;
const NEAR_MONSTER: i32 = 320;
/// With less health than this, a harmful floor stops a trip too.
const FRAIL: i32 = 25;

/// Why the following of a leg ended.
enum Progress {
    Done,
    Outdated,
    Stuck,
    Stopped(Stop),
}

pub struct Trip<'a, 'b> {
    pilot: &'a mut Pilot<'b>,
    /// As it began.
    known: Memory,
    /// The ids and distances of what was in sight then.
    in_sight: Vec<(u32, i32)>,
    deadline: u32,
    snags: u32,
    vigils: u32,
    /// When exploring: what had been found as it began.
    finds: Option<Vec<(String, String)>>,
}

impl<'a, 'b> Trip<'a, 'b> {
    pub fn new(pilot: &'a mut Pilot<'b>) -> Self {
        let (known, in_sight) =
            (pilot.memory.clone(), pilot.agent.things.iter().map(|it| (it.id, it.distance)).collect());
        pilot.blow = None;
        Self {
            deadline: pilot.last.tic + LONGEST_TRIP,
            pilot,
            known,
            in_sight,
            snags: 0,
            vigils: 0,
            finds: None,
        }
    }

    /// A feature is then worked.
    pub fn go(&mut self, goal: &Goal, kind: Option<FeatureKind>) -> Result<Stop> {
        let handle = match self.reach(goal, 0, &|_| false)? {
            Ok(handle) => handle,
            Err(stop) => return Ok(stop),
        };
        if let Goal::Item(at, _) = *goal {
            self.pilot.run_to(towards(self.pilot.walker().at, at, 8.0))?;
        }
        let Some(handle) = handle else { return Ok(Stop::Arrived) };
        self.pilot.brake()?;
        let (from, aim) = (self.pilot.walker(), handle.aim(self.pilot.walker().at));
        self.pilot.face(aim)?;
        self.pilot.glance()?;
        if kind == Some(FeatureKind::Door) && self.pilot.memory.is_open_at(aim) {
            self.pilot.note("The door is open.");
            return Ok(Stop::Arrived);
        }
        if handle.by != Trigger::Use && kind != Some(FeatureKind::Teleporter) {
            self.pilot.memory.note_tried(aim);
        }
        self.set_off(handle)?;
        let mut is_hurt = self.settle()?;
        if kind == Some(FeatureKind::Lift) && handle.by == Trigger::Use && !is_hurt {
            self.pilot.run_to(towards(from.at, aim, distance(from.at, aim) + 24.0))?;
            if self.pilot.memory.underfoot(&self.pilot.walker()).lift {
                let bottom = self.pilot.player().z;
                self.pilot.hold_until(Cmd::default(), PATIENCE, |now| {
                    now.player().z > bottom || now.blow.is_some()
                })?;
                is_hurt = self.pilot.blow.is_some() || self.settle()?;
            }
        }
        Ok(if is_hurt && kind == Some(FeatureKind::Lift) { Stop::Hurt } else { Stop::Arrived })
    }

    /// Goes from edge to edge of what is known.
    pub fn explore(&mut self) -> Result<Stop> {
        self.finds = Some(self.known.finds(&[]));
        let mut has_begun = false;
        let mut is_committed = false;
        loop {
            let at = match self.pilot.memory.lead(&self.pilot.walker()) {
                Some(Lead::Risky(_)) if has_begun && !is_committed => return Ok(Stop::Risk),
                Some(Lead::Risky(at)) => {
                    is_committed = true;
                    at
                }
                Some(Lead::Edge(at) | Lead::Stale(at)) => at,
                None if self.await_change()? => continue,
                None => {
                    self.pilot.memory.doubt();
                    return Ok(Stop::Explored);
                }
            };
            has_begun = true;
            match self.reach(&Goal::Near(at, 0.0), 0, &|memory| memory.has_just_seen(at))? {
                Ok(_) | Err(Stop::NoWay) => {}
                Err(stop) => return Ok(stop),
            }
            if !self.pilot.memory.has_just_seen(at) {
                self.pilot.glance()?;
            }
            if !self.pilot.memory.has_just_seen(at) {
                self.pilot.memory.avoid(at, 12.0);
                self.pilot.tic(Cmd::default())?;
            }
            if let Some(stop) = self.interruption()? {
                return Ok(stop);
            }
        }
    }

    /// Walks until the goal is reached or `is_moot`, and gives the line that is then to be set off. `depth` counts the
    /// trips within trips, to lines that work a door or a lift from afar.
    fn reach(
        &mut self,
        goal: &Goal,
        depth: u32,
        is_moot: &dyn Fn(&Memory) -> bool,
    ) -> Result<Result<Option<Handle>, Stop>> {
        // The gate that is being waited for, since when, and how often it has been called.
        let mut vigil: Option<(Point, u32, u32)> = None;
        while !is_moot(&self.pilot.memory) {
            let Some(mut leg) = self.pilot.memory.plan(&self.pilot.walker(), goal) else {
                match self.await_change()? {
                    true => continue,
                    false => return Ok(Err(self.interruption()?.unwrap_or(Stop::NoWay))),
                }
            };
            let snag = match (self.follow(&mut leg, is_moot)?, leg.end) {
                (Progress::Stopped(stop), _) => return Ok(Err(stop)),
                (Progress::Outdated, _) => None,
                (Progress::Stuck, _) => Some((leg.next(), 6.0)),
                (Progress::Done, End::Goal(handle)) => return Ok(Ok(handle)),
                (Progress::Done, End::Teleporter(handle)) => {
                    self.set_off(handle)?;
                    (!self.pilot.is_teleported).then(|| (leg.last(), 24.0))
                }
                (Progress::Done, End::Gate { at, press, caller }) => {
                    let now = self.pilot.last.tic;
                    let (_, since, calls) =
                        vigil.filter(|it| distance(it.0, at) < 64.0).unwrap_or((at, now, 0));
                    let caller = caller
                        .filter(|_| depth < 2 && calls < 2 && (calls == 0 || now - since > PATIENCE / 3));
                    if let Some(caller) = caller {
                        match self.reach(&Goal::Work(vec![caller]), depth + 1, &|_| false)? {
                            Ok(_) => self.set_off_quietly(caller)?,
                            Err(Stop::NoWay) => {}
                            Err(stop) => return Ok(Err(stop)),
                        }
                        vigil = Some((at, self.pilot.last.tic, calls + 1));
                        None
                    } else {
                        self.wait_at_gate(press)?;
                        vigil = Some((at, since, calls));
                        (now - since > PATIENCE).then_some((at, 24.0))
                    }
                }
            };
            if let Some((at, radius)) = snag {
                self.snags += 1;
                vigil = None;
                let is_in_the_way = |it: &NamedThing| it.category == Category::Monster && it.distance < 80;
                if self.snags > MOST_SNAGS || self.pilot.agent.things.iter().any(is_in_the_way) {
                    self.pilot.glance()?;
                    let cause = self.pilot.obstacle(at);
                    self.pilot.note(format!("You stopped: {cause}."));
                    return Ok(Err(Stop::Blocked));
                }
                self.pilot.memory.avoid(at, radius);
            }
            if let Some(stop) = self.interruption()? {
                return Ok(Err(stop));
            }
        }
        Ok(Ok(None))
    }

    /// Where no way is known, something that is still moving may make one. Returns whether to try again.
    fn await_change(&mut self) -> Result<bool> {
        if !std::mem::take(&mut self.pilot.saw_movement) || self.vigils == MOST_VIGILS {
            return Ok(false);
        }
        self.vigils += 1;
        self.pilot.brake()?;
        Ok(!self.pilot.wait(12)? && self.pilot.is_playing())
    }

    fn wait_at_gate(&mut self, press: Option<Point>) -> Result<()> {
        self.pilot.brake()?;
        if let Some(aim) = press {
            self.pilot.face(aim)?;
            self.pilot.press()?;
        }
        self.pilot.hold(Cmd::default(), 5)?;
        self.pilot.glance()
    }

    fn follow(&mut self, leg: &mut Leg, is_moot: &dyn Fn(&Memory) -> bool) -> Result<Progress> {
        let mut anchor = (self.pilot.walker().at, self.pilot.last.tic);
        (self.pilot.saw_movement, self.pilot.is_teleported) = (false, false);
        for _ in 0..TICS_TO_A_PLAN {
            let at = self.pilot.walker().at;
            if distance(at, leg.last()) < 4.0 && norm(self.pilot.speed) < 4.0 {
                // What was seen on the way may have changed what is to be done here.
                return Ok(if self.pilot.saw_movement { Progress::Outdated } else { Progress::Done });
            }
            let aim = leg.steer(at);
            let turn = if distance(at, aim) > 24.0 { self.pilot.degrees_to(aim) } else { 0.0 };
            self.pilot.run_at(aim, CRUISE, turn)?;
            if self.pilot.is_teleported {
                self.pilot.arrive()?;
            }
            if let Some(stop) = self.interruption()? {
                return Ok(Progress::Stopped(stop));
            } else if self.pilot.saw_movement || self.pilot.is_teleported || is_moot(&self.pilot.memory) {
                break;
            } else if distance(anchor.0, at) > 6.0 {
                anchor = (at, self.pilot.last.tic);
            } else if self.pilot.last.tic - anchor.1 > 14 {
                return Ok(if distance(at, leg.last()) < 10.0 { Progress::Done } else { Progress::Stuck });
            }
        }
        Ok(Progress::Outdated)
    }

    /// Whether there is a reason to stop. Nothing that is only seen stops a player on a harmful floor, and nothing
    /// but time under a crusher.
    fn interruption(&mut self) -> Result<Option<Stop>> {
        if !self.pilot.is_playing() {
            return Ok(Some(if self.pilot.player().dead { Stop::Hurt } else { Stop::Arrived }));
        }
        if self.pilot.memory.underfoot(&self.pilot.walker()).crusher && self.pilot.last.tic <= self.deadline {
            return Ok(None);
        }
        let is_wading = self.pilot.memory.harm_at(self.pilot.walker().at).is_some();
        if let Some(blow) = self.pilot.blow.take()
            && (blow.by.is_some() && !is_wading || self.pilot.player().health < FRAIL)
        {
            return Ok(Some(Stop::Hurt));
        } else if self.pilot.last.tic > self.deadline {
            return Ok(Some(Stop::Time));
        } else if is_wading || !std::mem::take(&mut self.pilot.has_news) {
            return Ok(None);
        }
        let owned = words::owned(&WEAPONS, self.pilot.player().weapons);
        let is_new = |find: &(String, String)| self.finds.as_ref().is_some_and(|old| !old.contains(find));
        let finds = self
            .pilot
            .memory
            .finds(&owned)
            .into_iter()
            .filter(is_new)
            .map(|(id, name)| format!("{name} {id}"));
        let finds = Vec::from_iter(finds);
        if !finds.is_empty() {
            self.pilot.note(format!("You found: {}.", finds.join(", ")));
            return Ok(Some(Stop::Sighted));
        }
        // A glimpse that is gone when the player has halted is not worth a call.
        if self.sees_threat() {
            self.pilot.brake()?;
            self.pilot.glance()?;
            if self.sees_threat() {
                self.pilot.note("You stopped for a monster.");
                return Ok(Some(Stop::Sighted));
            }
        }
        Ok(None)
    }

    fn sees_threat(&self) -> bool {
        let mut monsters =
            self.pilot.agent.things.iter().filter(|it| it.category == Category::Monster && !is_too_steep(it));
        let range = |id| match self.in_sight.iter().find(|it| it.0 == id) {
            Some(&(_, distance)) => (distance / 2).min(NEAR_MONSTER / 2),
            None if self.known.id_of_thing(id).is_some() => NEAR_MONSTER,
            None => NEW_MONSTER,
        };
        monsters.any(|it| it.distance < range(it.id))
    }

    /// From where a route to it has ended.
    fn set_off(&mut self, handle: Handle) -> Result<()> {
        let from = self.pilot.walker().at;
        let aim = handle.aim(from);
        self.pilot.face(aim)?;
        match handle.by {
            Trigger::Use => self.pilot.work(),
            Trigger::Shoot => self.pilot.fire(1, None),
            Trigger::Walk => self.pilot.run_to(towards(from, aim, distance(from, aim) + 20.0)),
        }
    }

    fn set_off_quietly(&mut self, handle: Handle) -> Result<()> {
        self.pilot.brake()?;
        if handle.by != Trigger::Use {
            return self.set_off(handle);
        }
        self.pilot.face(handle.aim(self.pilot.walker().at))?;
        self.pilot.press()
    }

    /// Waits while something in sight is moving. Returns whether a blow ended that.
    fn settle(&mut self) -> Result<bool> {
        for _ in 0..PATIENCE / 8 {
            self.pilot.saw_movement = false;
            if self.pilot.wait(8)? {
                return Ok(true);
            } else if !self.pilot.saw_movement {
                break;
            }
        }
        Ok(false)
    }
}
