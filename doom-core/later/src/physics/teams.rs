//! MBF's lists of friends and of enemies. Searches go through them in order, and shuffle them as they do.

use std::iter;

use crate::thing::{Team, Thing, flag};
use crate::units::Link;
use crate::world::World;

#[derive(Default)]
pub struct Roll {
    first: Link<Thing>,
    last: Link<Thing>,
}

impl Roll {
    pub fn members(&self) -> impl Iterator<Item = &'static Thing> + use<> {
        iter::successors(self.first.get(), |thing| thing.next_in_team.get())
    }

    pub(crate) fn clear(&self) {
        self.first.set(None);
        self.last.set(None);
    }

    /// Makes two things neighbours. `None` is an end of the list.
    #[inline]
    fn join(&self, before: Option<&'static Thing>, after: Option<&'static Thing>) {
        before.map_or(&self.first, |before| &before.next_in_team).set(after);
        after.map_or(&self.last, |after| &after.previous_in_team).set(before);
    }

    /// Moves all that come before a member to the end.
    pub(crate) fn start_at(&self, member: &'static Thing) {
        if let Some(before) = member.previous_in_team.get() {
            self.join(self.last.get(), self.first.get());
            self.join(None, Some(member));
            self.join(Some(before), None);
        }
    }
}

impl Thing {
    pub(crate) fn side(&self) -> Team {
        if self.has(flag::FRIEND) { Team::Friends } else { Team::Enemies }
    }
}

impl World {
    pub fn roll_of(&self, team: Team) -> &Roll {
        &self.teams[team as usize]
    }

    /// The list that a thing would join now.
    #[inline]
    pub fn usual_team(&self, thing: &Thing) -> Option<Team> {
        (self.is_mbf() && thing.is_combatant() && !thing.is_removed()).then(|| thing.side())
    }

    /// Takes a thing out of its list, and puts it last in `team`.
    #[inline]
    pub fn enrol(&self, thing: &'static Thing, team: Option<Team>) {
        if let Some(old) = thing.team.replace(team) {
            self.roll_of(old).join(thing.previous_in_team.get(), thing.next_in_team.get());
        }
        if let Some(team) = team {
            let roll = self.roll_of(team);
            roll.join(roll.last.get(), Some(thing));
            roll.join(Some(thing), None);
        }
    }

    /// Follows a birth, a death or a change of sides.
    pub(crate) fn update_team(&self, thing: &'static Thing) {
        self.enrol(thing, self.usual_team(thing));
    }

    /// Puts a badly hurt thing where helpers look first, even if it is a player or a barrel.
    pub(crate) fn call_for_help(&self, thing: &'static Thing) {
        if !thing.is_removed() {
            self.enrol(thing, None);
            let roll = self.roll_of(thing.side());
            thing.team.set(Some(thing.side()));
            roll.join(Some(thing), roll.first.get());
            roll.join(None, Some(thing));
        }
    }
}
