//! Everything that points to a thing, coded once all the things are known.

use later::player::life;
use later::units::Link;
use later::{BODY_QUEUE, Thing, World};

use crate::ffi::{GS_LEVEL, gamestate};
use crate::state::coder::{Coder, Damage, Result, require};

const _: () = assert!(BODY_QUEUE == 32);

/// The things of a state. A reference is a place in `all`.
#[derive(Default)]
pub struct Things {
    pub all: Vec<&'static Thing>,
    /// How many of them, from the first, have not been removed.
    pub live: usize,
    /// Those that are not idle, and so may refer to others.
    stirred: Vec<&'static Thing>,
}

impl Things {
    pub fn living(&self) -> &[&'static Thing] {
        &self.all[..self.live]
    }

    #[inline(always)]
    pub fn add(&mut self, thing: &'static Thing) {
        thing.number.set(self.all.len() as i32);
        self.all.push(thing);
    }

    pub fn add_stirred(&mut self, thing: &'static Thing) {
        self.add(thing);
        self.stirred.push(thing);
    }

    /// Adds the removed things that can still be reached. The rules go on reading them.
    pub fn add_removed(&mut self, w: &World) {
        let of_players = w.players().flat_map(|player| [player.body.get(), player.attacker.get()]);
        let heard = w.sectors().iter().map(|sector| sector.sound_target.get());
        let bodies = w.lasting.bodies.borrow();
        of_players.chain(heard).flatten().chain(bodies.iter().copied()).for_each(|thing| self.reach(thing));
        let mut at = 0;
        while let Some(&thing) = self.stirred.get(at) {
            links(thing).into_iter().filter_map(Link::get).for_each(|other| self.reach(other));
            at += 1;
        }
    }

    #[inline]
    fn reach(&mut self, thing: &'static Thing) {
        // Its `number` may be left from another save.
        if thing.is_removed() && self.all.get(thing.number.get() as usize) != Some(&thing) {
            self.add_stirred(thing);
        }
    }
}

fn links(thing: &Thing) -> [&Link<Thing>; 3] {
    [&thing.target, &thing.last_enemy, &thing.tracer]
}

/// Codes references, most of which are to the same thing as the one before: a player.
struct References<'a> {
    things: &'a [&'static Thing],
    last: Option<&'static Thing>,
}

impl References<'_> {
    #[inline(always)]
    fn code(&mut self, c: &mut impl Coder, link: &Link<Thing>) -> Result {
        let thing = link.get();
        if c.flag(thing.is_some()) {
            if self.last.is_none() || !c.flag(thing == self.last) {
                let number = thing.map_or(0, |thing| thing.number.get() as usize);
                self.last =
                    Some(self.things[c.index(number, self.things.len(), "a reference is to no thing")?]);
            }
            link.set(self.last);
        }
        Ok(())
    }
}

pub fn code<C: Coder>(c: &mut C, w: &World, things: &Things) -> Result {
    c.part("references");
    let mut references = References { things: &things.all, last: None };
    for player in w.players() {
        references.code(c, &player.attacker)?;
        references.code(c, &player.body)?;
        // Who joins between levels gets a body with the next.
        let is_waiting = gamestate.get() != GS_LEVEL && player.life.get() == life::REBORN;
        require(player.body.get().is_some() || is_waiting, "a player has no body")?;
    }
    for thing in &things.stirred {
        references.code(c, &thing.target)?;
        // A removed doll can outlast its player's seat.
        let seat =
            thing.player.get().map(|it| w.seat_of(it)).filter(|&seat| w.game.is_seated[seat].get() != 0);
        if c.flag(seat.is_some() || thing.last_enemy.get().or(thing.tracer.get()).is_some()) {
            references.code(c, &thing.last_enemy)?;
            references.code(c, &thing.tracer)?;
            if c.flag(seat.is_some()) {
                let player = &w.game.players[c.index(seat.unwrap_or(0), 4, "")?];
                require(player.body.get().is_some(), "a thing belongs to a player who is not there")?;
                thing.player.set(Some(player));
            }
        }
    }

    let bodies = &mut *w.lasting.bodies.borrow_mut();
    for at in 0..c.count(bodies.len(), BODY_QUEUE, "the queue of bodies is too long")? {
        let body = Link::new(bodies.get(at).copied());
        references.code(c, &body)?;
        if C::READS {
            bodies.push_back(body.get().ok_or(Damage("the queue of bodies has a hole"))?);
        }
    }

    // What each sector last heard, as runs of sectors that heard the same.
    c.part("heard sounds");
    let mut rest = w.sectors();
    while let Some(first) = rest.split_off_first() {
        references.code(c, &first.sound_target)?;
        let heard = first.sound_target.get();
        let more = rest.iter().take_while(|sector| !C::READS && sector.sound_target.get() == heard).count();
        let more = c.count(more, rest.len(), "a sound reaches past the last sector")?;
        let run = rest.split_off(..more).unwrap_or_default();
        run.iter()
            .take_while(|_| C::READS && heard.is_some())
            .for_each(|sector| sector.sound_target.set(heard));
    }
    Ok(())
}
