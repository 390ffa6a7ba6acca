//! The things and the specials, and the order in which they think.

use later::{Fixed, Thing, Thinker, World};
use model::Error;

use super::references::Things;
use super::specials::specials;
use super::thing::{Origin, stirred};
use crate::seam::{MOST_THINGS, Prepared};
use crate::state::coder::{Coder, Damage, Result};

/// What comes next, in unary.
const IDLE: u32 = 0;
const STIRRED: u32 = 1;
const GONE: u32 = 2;
const OTHER: u32 = 3;

pub fn code<C: Coder>(
    c: &mut C,
    w: &World,
    prepared: &'static Prepared,
) -> std::result::Result<Things, Error> {
    let (mut live, mut ids, mut runs) = (Vec::new(), Vec::new(), vec![[0, 0]]);
    for thinker in w.thinkers.borrow().iter().copied().filter(Thinker::goes_on) {
        match thinker {
            Thinker::Thing(thing) => {
                runs.extend(runs.last().filter(|[_, specials]| *specials > 0).map(|_| [0, 0]));
                live.push(thing);
            }
            Thinker::Special(id) => ids.push(id),
            Thinker::Ended => {}
        }
        runs.last_mut()
            .into_iter()
            .for_each(|run| run[usize::from(!matches!(thinker, Thinker::Thing(_)))] += 1);
    }
    let mut things = Things::default();
    if live.len() <= MOST_THINGS {
        living(c, w, prepared, &live, &mut things)?;
    }
    things.add_removed(w);
    if things.all.len().max(live.len()) > MOST_THINGS {
        let count = things.all.len().max(live.len());
        return Err(Error::TooLarge(format!("the level has {count} things, and the limit is {MOST_THINGS}")));
    }
    removed(c, w, &mut things)?;
    if C::READS {
        w.thinkers.borrow_mut().extend(things.living().iter().map(|&thing| Thinker::Thing(thing)));
    }
    specials(c, w, &mut ids)?;

    // Runs of things and of specials in turn.
    c.part("link order");
    let (mut things_left, mut ids_left, mut runs) = (things.living(), &ids[..], runs.into_iter());
    let mut thinkers = Vec::with_capacity(if C::READS { things_left.len() + ids.len() + 64 } else { 0 });
    while !ids_left.is_empty() {
        let [before, run] = runs.next().unwrap_or_default();
        let before = c.count(before, things_left.len(), "more things think than there are")?;
        let run = 1 + c.count(run.max(1) - 1, ids_left.len() - 1, "more movers think than there are")?;
        let (before, run) = (things_left.split_off(..before), ids_left.split_off(..run));
        if C::READS {
            thinkers.extend(before.into_iter().flatten().map(|&thing| Thinker::Thing(thing)));
            thinkers.extend(run.into_iter().flatten().map(|&id| Thinker::Special(id)));
        }
    }
    if C::READS {
        thinkers.extend(things_left.iter().map(|&thing| Thinker::Thing(thing)));
        w.thinkers.replace(thinkers);
    }
    Ok(things)
}

fn living<C: Coder>(
    c: &mut C,
    w: &World,
    prepared: &'static Prepared,
    live: &[&'static Thing],
    things: &mut Things,
) -> Result {
    let records = prepared.map.records.iter().zip(&prepared.homes);
    let mut origins = records
        .filter_map(|(record, home)| Some(Origin { record, info: w.kind_in_play(record)?, home }))
        .peekable();
    let mut last = [Fixed::ZERO; 2];
    things.live = c.count(live.len(), MOST_THINGS, "too many things")?;
    things.all.reserve(things.live);
    while things.all.len() < things.live {
        let thing = live.get(things.all.len()).copied();
        let tag = match (thing, origins.peek()) {
            (Some(thing), Some(next))
                if thing.record.get() == next.record.number && thing.info() == next.info =>
            {
                if next.has_idle(w, thing) { IDLE } else { STIRRED }
            }
            (Some(thing), Some(next)) if thing.record.get() > next.record.number => GONE,
            _ => OTHER,
        };
        let tag = c.unary(tag, OTHER);
        if tag == OTHER {
            c.part("spawned things");
            things.add_stirred(other(c, w, thing, &mut last, false)?);
            continue;
        }
        let origin = origins.next().ok_or(Damage("a thing comes from past the map's last"))?;
        if tag == IDLE {
            c.part("idle things");
            let thing = thing.unwrap_or_else(|| origin.conceive(w));
            origin.idle(c, w, thing)?;
            things.add(thing);
        } else if tag == STIRRED {
            c.part("stirred things");
            let thing = thing.unwrap_or_else(|| origin.conceive(w));
            stirred(c, w, thing, origin.record.position(), Some(&origin))?;
            things.add_stirred(thing);
        }
    }
    Ok(())
}

/// Those that something still refers to.
fn removed<C: Coder>(c: &mut C, w: &World, things: &mut Things) -> Result {
    c.part("removed things");
    let mut last = [Fixed::ZERO; 2];
    let count = c.count(things.all.len() - things.live, MOST_THINGS - things.live, "too many things")?;
    for at in things.live..things.live + count {
        let thing = other(c, w, things.all.get(at).copied(), &mut last, true)?;
        if C::READS {
            things.add_stirred(thing);
        }
    }
    Ok(())
}

/// A thing that is not the next record's. It is likely to be near the `last` such.
fn other(
    c: &mut impl Coder,
    w: &World,
    thing: Option<&'static Thing>,
    last: &mut [Fixed; 2],
    is_removed: bool,
) -> Result<&'static Thing> {
    let kind = c.index(
        thing.map_or(0, |it| it.kind.get() as usize),
        w.tables.kinds.len(),
        "there is no such kind of thing",
    )?;
    let thing = thing.unwrap_or_else(|| w.conceive(&w.tables.kinds[kind], *last, &w.map().subsectors[0]));
    if is_removed {
        thing.mark_removed();
    }
    if c.flag(thing.record.get() != 0) {
        let records = w.map().records.len() + 1;
        thing.record.set(c.index(
            thing.record.get().into(),
            records,
            "a thing comes from past the map's last",
        )? as u16);
    }
    stirred(c, w, thing, *last, None)?;
    *last = thing.position();
    Ok(thing)
}
