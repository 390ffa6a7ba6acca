//! What a line's special means to a player.

use model::specials::{
    Action, Activation, Direction, DoorKind, Effect, LiftKind, Lock, Move, Origin, Plane, Stop, Teleport, Who,
};
use model::{Colour, FeatureKind, Trigger};

use super::passage::Passage;
use crate::ffi::*;
use crate::seam;

#[derive(Clone, Copy)]
pub struct Special {
    pub kind: FeatureKind,
    pub name: &'static str,
    pub by: Trigger,
    /// Whether it works the sector behind its line, and not those with its tag.
    pub is_manual: bool,
    lock: Option<Lock>,
}

impl Special {
    pub fn key(self) -> Option<Colour> {
        match self.lock? {
            Lock::Colour(colour) | Lock::Card(colour) | Lock::Skull(colour) => Some(colour),
            _ => None,
        }
    }
}

/// `None` for a plain line, one that is meant to look plain, and a hidden trigger such as a trap's.
pub fn of(line: &line_t) -> Option<Special> {
    let number = line.special.get();
    let action = Action::of(number).filter(|it| it.who != Who::Monsters)?;
    if seam::world().is_none() && Origin::of_line(number) != Some(Origin::Vanilla) {
        return None;
    }
    let (kind, name) = match action.effect {
        Effect::Exit { is_secret } => (FeatureKind::Exit, if is_secret { "secret exit" } else { "exit" }),
        _ if line.flags.get() & ML_SECRET != 0 => return None,
        _ => in_plain_view(line, &action).or_else(|| Some((FeatureKind::Switch, switch(&action)?)))?,
    };
    let by = match action.by {
        Activation::Walk => Trigger::Walk,
        Activation::Gun => Trigger::Shoot,
        Activation::Switch | Activation::Push => Trigger::Use,
    };
    Some(Special { kind, name, by, is_manual: action.by == Activation::Push, lock: action.lock })
}

/// What the line is part of. A silent teleporter is not meant to be noticed.
fn in_plain_view(line: &line_t, action: &Action) -> Option<(FeatureKind, &'static str)> {
    let is_at_target = || action.by == Activation::Push || borders_its_target(line);
    match (action.effect, action.by) {
        (Effect::Door(_), Activation::Walk) => None,
        (Effect::Door(_), Activation::Gun) if !action.is_generalised => Some((FeatureKind::Door, "door")),
        (Effect::Door(door), _) if opens(door.kind) && is_at_target() => Some((FeatureKind::Door, "door")),
        (Effect::Lift(lift), _) if matches!(lift.kind, LiftKind::DownWaitUp(_)) && is_at_target() => {
            Some((FeatureKind::Lift, "lift"))
        }
        (Effect::Teleport(Teleport::Loud), _) => Some((FeatureKind::Teleporter, "teleporter")),
        _ => None,
    }
}

fn opens(door: DoorKind) -> bool {
    matches!(door, DoorKind::OpenWaitClose | DoorKind::Open)
}

fn switch(action: &Action) -> Option<&'static str> {
    use Direction::*;

    Some(match action.effect {
        _ if action.by == Activation::Walk => return None,
        Effect::Door(door) if opens(door.kind) => "switch that opens a door",
        Effect::Door(_) => "switch that closes a door",
        Effect::Lift(lift) => match lift.kind {
            LiftKind::DownWaitUp(_) => "switch that calls a lift",
            LiftKind::Raise(..) => "switch that raises a floor",
            LiftKind::Perpetual => "switch that starts a lift",
            LiftKind::Toggle => "switch that raises or lowers a floor",
        },
        Effect::Move(Move { plane: Plane::Floor, direction: Up, .. }) => "switch that raises a floor",
        Effect::Move(Move { plane: Plane::Floor, .. }) | Effect::Donut => "switch that lowers a floor",
        Effect::Move(Move { direction: Up, .. }) | Effect::Widen { .. } => "switch that raises a ceiling",
        Effect::Move(_) | Effect::Crusher(_) => "switch that lowers a ceiling",
        Effect::Change(_) => "switch that changes a floor",
        Effect::StopLifts => "switch that stops a lift",
        Effect::StopCeilings => "switch that stops a crusher",
        Effect::Stairs(_) => "switch that builds stairs",
        Effect::Elevator(Stop::Called) => "switch that calls an elevator",
        Effect::Elevator(Stop::Next(Up)) => "switch that raises an elevator",
        Effect::Elevator(Stop::Next(Down)) => "switch that lowers an elevator",
        Effect::Light(_) => "light switch",
        Effect::Teleport(_) => "switch that teleports",
        Effect::Exit { .. } => return None,
    })
}

/// A door's name says whether one can walk through, and which keys it needs where no one colour says so.
pub fn name(line: &line_t, special: Special) -> &'static str {
    match (special.kind, Passage::through(line), special.lock) {
        (FeatureKind::Door, Some(passage), _) if !passage.is_too_low() => "open door",
        (FeatureKind::Door, _, Some(Lock::AnyKey)) => "closed door that needs any key",
        (FeatureKind::Door, _, Some(Lock::AllColours)) => "closed door that needs a key of each colour",
        (FeatureKind::Door, _, Some(Lock::AllSixKeys)) => "closed door that needs all six keys",
        (FeatureKind::Door, ..) => "closed door",
        (.., Some(Lock::AnyKey)) => "switch that needs any key",
        (.., Some(Lock::AllColours)) => "switch that needs a key of each colour",
        (.., Some(Lock::AllSixKeys)) => "switch that needs all six keys",
        _ => special.name,
    }
}

fn borders_its_target(line: &line_t) -> bool {
    let tag = line.tag.get();
    tag != 0
        && line.backsector.get().is_some()
        && [&line.frontsector, &line.backsector]
            .iter()
            .filter_map(|it| it.get())
            .any(|it| it.tag.get() == tag)
}
