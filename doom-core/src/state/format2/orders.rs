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
    let (mut of_things, mut of_contacts) = (Order::default(), Order::default());
    c.sparse(&shuffled_blocks, blocks.len() as u32, |c, block| {
        let members = std::iter::successors(blocks[block as usize].get(), |thing| thing.next_in_block.get());
        of_things.take(members.map(|thing| (thing.number.get(), thing))).reverse();
        of_things.code(c, |thing| {
            w.leave_block(thing);
            w.enter_block(thing, block as usize);
        })
    })?;
    c.sparse(&shuffled_sectors, sectors.len() as u32, |c, sector| {
        of_contacts
            .take(sectors[sector as usize].contacts().map(|it| (it.thing.get().number.get(), it)))
            .reverse();
        of_contacts.code(c, Contact::move_to_front)
    })?;
    for team in [Team::Enemies, Team::Friends] {
        let members = || w.roll_of(team).members().map(|thing| (thing.number.get(), thing));
        if c.flag(!C::READS && !members().is_sorted_by_key(|(number, _)| number)) {
            of_things.take(members());
            of_things.code(c, |thing| w.enrol(thing, Some(team)))?;
        }
    }
    Ok(())
}

/// Room to code one list after another, as a crowd shuffles thousands of them.
struct Order<T> {
    /// Each with its thing's number.
    members: Vec<(i32, T)>,
    /// The members' numbers, each with its place among them.
    by_number: Vec<(i32, usize)>,
    ranks: Vec<usize>,
    /// The ranks not yet coded, each with those before and after it.
    ring: Vec<Option<[usize; 2]>>,
}

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self { members: Vec::new(), by_number: Vec::new(), ranks: Vec::new(), ring: Vec::new() }
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> &mut [T] {
    list.clear();
    list.extend(items);
    list
}

impl<T: Copy> Order<T> {
    fn take(&mut self, members: impl Iterator<Item = (i32, T)>) -> &mut [(i32, T)] {
        refill(&mut self.members, members)
    }

    /// The order, as runs of members that follow each other by number among those not yet coded. A reader's list is
    /// in that order, and is put right by making each member the last in turn.
    fn code<C: Coder>(&mut self, c: &mut C, make_last: impl Fn(T)) -> Result {
        let (members, count) = (&self.members, self.members.len());
        let by_number =
            refill(&mut self.by_number, members.iter().zip(0..).map(|(&(number, _), at)| (number, at)));
        by_number.sort_unstable_by_key(|&(number, _)| number);
        let ranks = refill(&mut self.ranks, 0..count);
        by_number.iter().enumerate().for_each(|(rank, &(_, at))| ranks[at] = rank);

        let ring = (0..count).map(|rank| Some([(rank + count - 1) % count, (rank + 1) % count]));
        let (ring, mut expected) = (refill(&mut self.ring, ring), 0);
        for (at, &rank) in ranks.iter().enumerate() {
            let follows = at + 1 == count || c.flag(rank == expected);
            let rank = if follows { expected } else { c.index(rank, count, "a list has no such member")? };
            require(ring[rank].is_some(), "a list has a member twice")?;
            let [before, after] = ring[rank].take().unwrap_or_default();
            ring[before].iter_mut().for_each(|[_, next]| *next = after);
            ring[after].iter_mut().for_each(|[previous, _]| *previous = before);
            expected = after;
            if C::READS {
                make_last(members[by_number[rank].1].1);
            }
        }
        Ok(())
    }
}
