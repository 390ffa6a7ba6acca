//! What a line's special means to a player who sees the line.

use super::{
    Action, Activation, Direction, DoorKind, Effect, LiftKind, Lock, Move, Origin, Plane, Stop, Teleport, Who,
};
use crate::{Colour, FeatureKind, Trigger};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub kind: FeatureKind,
    name: &'static str,
    pub by: Trigger,
    /// Whether it works the sector behind its line, and not those with its tag.
    pub is_manual: bool,
    pub lock: Option<Lock>,
}

/// What besides its number decides a line's meaning.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Whether the rules are Boom's or later.
    pub is_later: bool,
    /// Whether it is flagged to look like a plain wall.
    pub is_secret: bool,
    /// Whether it has two sides, and the sector on one of them has its tag.
    pub borders_its_target: bool,
}

impl Meaning {
    /// `None` for a plain line, one that is meant to look plain, and a hidden trigger such as a trap's.
    pub fn of(number: i16, setting: impl FnOnce() -> Setting) -> Option<Self> {
        let action = Action::of(number).filter(|it| it.who != Who::Monsters)?;
        let setting = setting();
        if !setting.is_later && Origin::of_line(number) != Some(Origin::Vanilla) {
            return None;
        }
        let (kind, name) = match action.effect {
            Effect::Exit { is_secret } => (FeatureKind::Exit, if is_secret { "secret exit" } else { "exit" }),
            _ if setting.is_secret => return None,
            _ => in_plain_view(&action, setting.borders_its_target)
                .or_else(|| Some((FeatureKind::Switch, switch(&action)?)))?,
        };
        let by = match action.by {
            Activation::Walk => Trigger::Walk,
            Activation::Gun => Trigger::Shoot,
            Activation::Switch | Activation::Push => Trigger::Use,
        };
        Some(Self { kind, name, by, is_manual: action.by == Activation::Push, lock: action.lock })
    }

    pub fn key(self) -> Option<Colour> {
        match self.lock? {
            Lock::Colour(colour) | Lock::Card(colour) | Lock::Skull(colour) => Some(colour),
            _ => None,
        }
    }

    /// A door's name says whether one can walk through, and which keys it needs where no one colour says so.
    pub fn name(self, is_open: bool) -> &'static str {
        match (self.kind, self.lock) {
            (FeatureKind::Door, _) if is_open => "open door",
            (FeatureKind::Door, Some(Lock::AnyKey)) => "closed door that needs any key",
            (FeatureKind::Door, Some(Lock::AllColours)) => "closed door that needs a key of each colour",
            (FeatureKind::Door, Some(Lock::AllSixKeys)) => "closed door that needs all six keys",
            (FeatureKind::Door, _) => "closed door",
            (_, Some(Lock::AnyKey)) => "switch that needs any key",
            (_, Some(Lock::AllColours)) => "switch that needs a key of each colour",
            (_, Some(Lock::AllSixKeys)) => "switch that needs all six keys",
            _ => self.name,
        }
    }
}

/// What the line is part of. A silent teleporter is not meant to be noticed.
fn in_plain_view(action: &Action, borders_its_target: bool) -> Option<(FeatureKind, &'static str)> {
    let is_at_target = action.by == Activation::Push || borders_its_target;
    match (action.effect, action.by) {
        (Effect::Door(_), Activation::Walk) => None,
        (Effect::Door(_), Activation::Gun) if !action.is_generalised => Some((FeatureKind::Door, "door")),
        (Effect::Door(door), _) if opens(door.kind) && is_at_target => Some((FeatureKind::Door, "door")),
        (Effect::Lift(lift), _) if matches!(lift.kind, LiftKind::DownWaitUp(_)) && is_at_target => {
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
