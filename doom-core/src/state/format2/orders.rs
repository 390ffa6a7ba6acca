//! The orders of the lists of things: each block's, each sector's and each team's.
//!
//! A reader has put every thing in its lists as it came. Only a list that is in another order is coded.

use later::thing::Contact;
use later::{Team, Thing, World};

use super::references::Things;
use crate::state::coder::{Coder, Result, require};

pub fn code<C: Coder>(c: &mut C, w: &World, things: &Things) -> Result {
    c.part("link order");
    let (blocks, sectors) = (w.map().blockmap.things, w.sectors());
    let (mut shuffled_blocks, mut shuffled_sectors) = (Vec::new(), Vec::new());
    for thing in things.living().iter().filter(|_| !C::READS) {
        let is_later = |next: &Thing| next.number > thing.number;
        if thing.block.get() != 0 && thing.next_in_block.get().is_some_and(is_later) {
            shuffled_blocks.push(thing.block.get() as u32 - 1);
        }
        let shuffled = thing
            .contacts()
            .filter(|it| it.next_in_sector.get().is_some_and(|next| is_later(next.thing.get())));
        shuffled_sectors.extend(shuffled.map(|contact| contact.sector.get().number as u32));
    }
    for places in [&mut shuffled_blocks, &mut shuffled_sectors] {
        places.sort_unstable();
        places.dedup();
    }

    // These two kinds of list have the latest first, so they are coded from their ends.
    c.sparse(&shuffled_blocks, blocks.len() as u32, |c, block| {
        let members = std::iter::successors(blocks[block as usize].get(), |thing| thing.next_in_block.get());
        order(
            c,
            Vec::from_iter(members).into_iter().rev(),
            |thing| thing.number.get(),
            |thing| {
                w.leave_block(thing);
                w.enter_block(thing, block as usize);
            },
        )
    })?;
    c.sparse(&shuffled_sectors, sectors.len() as u32, |c, sector| {
        let contacts = Vec::from_iter(sectors[sector as usize].contacts());
        order(c, contacts.into_iter().rev(), |it| it.thing.get().number.get(), Contact::move_to_front)
    })?;
    for team in [Team::Enemies, Team::Friends] {
        let members = || w.roll_of(team).members();
        if c.flag(!C::READS && !members().is_sorted_by_key(|thing| thing.number.get())) {
            order(c, members(), |thing| thing.number.get(), |thing| w.enrol(thing, Some(team)))?;
        }
    }
    Ok(())
}

/// A list's order, as runs of members that follow each other by `number` among those not yet coded. A reader's list is
/// in that order, and is put right by making each member the last in turn.
fn order<C: Coder, T: Copy>(
    c: &mut C,
    members: impl Iterator<Item = T>,
    number: impl Fn(T) -> i32,
    make_last: impl Fn(T),
) -> Result {
    let members = Vec::from_iter(members);
    let count = members.len();
    let mut by_number = Vec::from_iter(0..count);
    by_number.sort_unstable_by_key(|&at| number(members[at]));
    let mut ranks = vec![0; count];
    by_number.iter().enumerate().for_each(|(rank, &at)| ranks[at] = rank);

    // The ranks not yet coded are a ring, each with those before and after it.
    let mut ring =
        Vec::from_iter((0..count).map(|rank| Some([(rank + count - 1) % count, (rank + 1) % count])));
    let mut expected = 0;
    for (at, &rank) in ranks.iter().enumerate() {
        let follows = at + 1 == count || c.flag(rank == expected);
        let rank = if follows { expected } else { c.index(rank, count, "a list has no such member")? };
        require(ring[rank].is_some(), "a list has a member twice")?;
        let [before, after] = ring[rank].take().unwrap_or_default();
        ring[before].iter_mut().for_each(|[_, next]| *next = after);
        ring[after].iter_mut().for_each(|[previous, _]| *previous = before);
        expected = after;
        if C::READS {
            make_last(members[by_number[rank]]);
        }
    }
    Ok(())
}
