//! Everything that points to a thing, coded once all the things are known.

use super::sizes::{BODIES, PLAYERS};
use crate::ffi::*;
use crate::state::coder::{Coder, Result, require};

/// The things of a state. A reference is a place in `all`.
#[derive(Default)]
pub struct Things {
    pub all: Vec<&'static mobj_t>,
    /// Those that are not idle, and so may refer to others.
    pub stirred: Vec<&'static mobj_t>,
    /// For a writer, the runs of sectors that last heard the same thing.
    hearers: Vec<&'static [sector_t]>,
}

impl Things {
    pub fn add(&mut self, thing: &'static mobj_t) {
        self.all.reserve(1);
        self.add_expected(thing);
    }

    /// There must be room, so that a loop over hundreds has no call in it.
    #[inline(always)]
    pub fn add_expected(&mut self, thing: &'static mobj_t) {
        assert!(self.all.len() < self.all.capacity());
        let number = self.all.len() as i32;
        self.all.push(thing);
        thing.number.set(number);
    }

    /// A thing's `number` may be left from another save.
    fn contains(&self, thing: &mobj_t) -> bool {
        same(self.all.get(thing.number.get() as usize).copied(), Some(thing))
    }
}

fn bodies() -> &'static [Ref<mobj_t>] {
    &bodyque[..BODIES.min(bodyqueslot.get() as usize)]
}

fn boss_targets() -> &'static [Ref<mobj_t>] {
    &braintargets[..numbraintargets.get() as usize]
}

/// Adds the removed things that can still be reached. Vanilla goes on reading them, from freed memory.
pub fn add_removed(things: &mut Things) {
    let live = things.all.len();
    let reach = |things: &mut Things, reference: &Ref<mobj_t>| {
        if let Some(thing) = reference.get().filter(|thing| thing.is_removed() && !things.contains(thing)) {
            things.add(thing);
        }
    };
    let of_players = seated().flat_map(|seat| [&players[seat].mo, &players[seat].attacker]);
    let mut runs = Vec::with_capacity(128);
    runs.extend(all_sectors().chunk_by(|a, b| same(a.soundtarget.get(), b.soundtarget.get())));
    let of_sectors = runs.iter().map(|run| &run[0].soundtarget);
    of_players.chain(bodies()).chain(boss_targets()).chain(of_sectors).for_each(|it| reach(things, it));

    let follow = |things: &mut Things, thing: &mobj_t| {
        reach(things, &thing.target);
        reach(things, &thing.tracer);
    };
    for at in 0..things.stirred.len() {
        follow(things, things.stirred[at]);
    }
    let mut at = live;
    while let Some(&thing) = things.all.get(at) {
        follow(things, thing);
        at += 1;
    }
    things.hearers = runs;
}

/// Codes references, most of which are to the same thing as the one before: a player.
struct References<'a> {
    things: &'a Things,
    last: Option<&'static mobj_t>,
}

impl References<'_> {
    #[inline(always)]
    fn code(&mut self, c: &mut impl Coder, reference: &Ref<mobj_t>) -> Result {
        let thing = reference.get();
        if !c.flag(thing.is_some()) {
            reference.set(None);
            return Ok(());
        }
        if self.last.is_none() || !c.flag(same(thing, self.last)) {
            let number = thing.map_or(0, |thing| thing.number.get() as usize);
            self.last =
                Some(self.things.all[c.index(number, self.things.all.len(), "a reference is to no thing")?]);
        }
        reference.set(self.last);
        Ok(())
    }

    fn present(&mut self, c: &mut impl Coder, references: &[Ref<mobj_t>]) -> Result {
        references.iter().try_for_each(|reference| {
            self.code(c, reference)?;
            require(reference.get().is_some(), "a list of things has a hole")
        })
    }

    /// What each sector last heard, as runs of sectors that heard the same.
    fn sounds<C: Coder>(&mut self, c: &mut C) -> Result {
        let (mut rest, mut runs) = (all_sectors(), self.things.hearers.iter());
        while let Some(first) = rest.first() {
            self.code(c, &first.soundtarget)?;
            let heard = first.soundtarget.get();
            let more = runs.next().map_or(0, |run| run.len() - 1);
            let run;
            (run, rest) =
                rest.split_at(1 + c.count(more, rest.len() - 1, "a sound reaches past the last sector")?);
            if C::READS && heard.is_some() {
                run.iter().for_each(|sector| sector.soundtarget.set(heard));
            }
        }
        Ok(())
    }
}

pub fn code<C: Coder>(c: &mut C, things: &Things) -> Result {
    c.part("references");
    let mut references = References { things, last: None };
    for player in seated().map(|seat| &players[seat]) {
        references.code(c, &player.attacker)?;
        references.code(c, &player.mo)?;
        // Who joins between levels gets a body with the next.
        let is_waiting = gamestate.get() != GS_LEVEL && player.playerstate.get() == PST_REBORN;
        require(player.mo.get().is_some() || is_waiting, "a player has no body")?;
    }
    for thing in &things.stirred {
        references.code(c, &thing.target)?;
        let seat = thing.player.get().and_then(|player| position(&players, player));
        // A removed doll can outlast its player's seat.
        let seat = seat.filter(|&seat| playeringame[seat].get() != 0);
        if !c.flag(seat.is_some() || thing.tracer.get().is_some()) {
            continue;
        }
        references.code(c, &thing.tracer)?;
        if c.flag(seat.is_some()) {
            let player = &players[c.index(seat.unwrap_or(0), PLAYERS, "")?];
            require(player.mo.get().is_some(), "a thing belongs to a player who is not there")?;
            thing.player.set(Some(player));
        }
    }

    // Past the first round of the queue, only the place in it matters.
    let turns = bodyqueslot.get() as usize;
    let turns = if turns < BODIES { turns } else { BODIES + turns % BODIES };
    bodyqueslot.set(c.count(turns, 2 * BODIES - 1, "the queue of bodies is too long")? as i32);
    if C::READS {
        Ref::zero(bodies());
    }
    references.present(c, bodies())?;

    let count = c.count(boss_targets().len(), ED_BRAIN_TARGETS, "the boss has too many targets")?;
    numbraintargets.set(count as i32);
    if C::READS {
        Ref::zero(boss_targets());
    }
    c.choice(&braintargeton, count.max(1), "the boss aims at no target")?;
    references.present(c, boss_targets())?;

    c.part("heard sounds");
    references.sounds(c)
}
