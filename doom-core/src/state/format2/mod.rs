//! Format 2: for a game under other rules than its data's own version of vanilla.
//!
//! It is format 1 with another world section, and shares every record that it can.

mod fields;
mod map_changes;
mod orders;
mod player;
mod references;
mod specials;
mod thing;
mod thinkers;

use later::ITEM_QUEUE;
use later::random::Draw;
use model::{Complevel, Error, Rules, Setting};

use self::fields::flag;
use super::Records;
use super::coder::{Coder, Damage, Result, require};
use super::format1::world as shared;
use crate::ffi::*;
use crate::game::Game;
use crate::seam;

pub const NUMBER: u8 = 2;
/// In place of a complevel, for a demo of the title screen's. Its turn follows, and then its complevel.
const AT_TITLE: u32 = 0;
/// The settings that this format has room for.
const SETTINGS: usize = 41;
const _: () = assert!(SETTINGS == Setting::ALL.len() && ITEM_QUEUE == 127);

#[derive(Clone, Copy)]
pub struct World;

impl Records for World {
    fn code<C: Coder>(self, c: &mut C, game: &mut Game) -> std::result::Result<(), Error> {
        c.part("game");
        let mut number = c.bits(if game.title.is_some() { AT_TITLE } else { level_of(game) }, 5);
        let mut title = None;
        if number == AT_TITLE {
            title = Some(shared::title(c, game.title.unwrap_or_default())?);
            number = c.bits(level_of(game), 5);
        }
        let rules = rules(c, number, game.rules)?;
        let demo = title.map(|title| title.demo(game.data).and_then(|demo| demo.game.complevel));
        require(
            demo.is_none_or(|level| level == Some(rules.complevel)),
            "the title screen has no demo of these rules",
        )?;
        if !rules.complevel.is_later() {
            require(
                rules.complevel != game.data.vanilla().complevel,
                "it has the wrong format for its rules",
            )?;
            super::format1::World.code(c, game)?;
            require(game.title.is_none(), "the title screen has rules of its own")?;
            game.follow(rules);
            return Ok(());
        }
        let digest = game.data.bundle.later.digest;
        if c.bits(digest, 32) != digest {
            let title = &game.data.bundle.title;
            return Err(Error::Foreign(format!(
                "the state was made with other patches than this deployment's, {title}"
            )));
        }
        if C::READS {
            game.title = title;
            game.clear_world();
            game.follow(rules);
        }
        let w = seam::world().expect("later rules are in force");
        shared::rules(c, game)?;
        let map = shared::place(c, game)?;
        game.map = Some(map);
        let prepared =
            if C::READS { seam::enter(map) } else { seam::entered().expect("a game has entered its map") };
        shared::flow(c)?;
        level(c, w)?;
        player::code(c, w, title.is_some())?;
        map_changes::code(c, w, map, prepared)?;
        let things = thinkers::code(c, w, prepared)?;
        orders::code(c, w, &things)?;
        Ok(references::code(c, w, &things)?)
    }
}

fn level_of(game: &Game) -> u32 {
    game.rules.complevel.number().into()
}

fn rules(c: &mut impl Coder, level: u32, rules: Rules) -> Result<Rules> {
    let level = Complevel::from_number(level as u8);
    let usual =
        Rules::of(level.filter(|&it| it != Complevel::Vanilla).ok_or(Damage("there are no such rules"))?);
    let mut coded = usual;
    for &setting in Setting::ALL.iter().filter(|setting| setting.applies_to(usual.complevel)) {
        let value = c.bits(rules.get(setting), setting.bits());
        require(value <= setting.most(), "an option is out of range")?;
        coded.set(setting, value);
    }
    Ok(coded)
}

/// The level's counters, the random generator, and what the rules read before they write.
fn level<C: Coder>(c: &mut C, w: &later::World) -> Result {
    c.part("level");
    c.int(&leveltime, gametic.get(), 12);
    for total in [&totalkills, &totalitems, &totalsecret] {
        total.set(c.number(total.get() as u32, 5) as i32);
    }
    let seeds = &w.generator.seeds;
    for seed in if w.rules().demo_insurance { &seeds[..] } else { &seeds[Draw::Any as usize..][..1] } {
        seed.set(c.bits(seed.get(), 32));
    }
    let lasting = &w.lasting;
    c.int(&lasting.base_tic, 0, 12);
    c.int(&lasting.seconds_played, 0, 9);
    for switch in [&lasting.is_on_ground, &lasting.was_punch, &lasting.boss_skips] {
        flag(c, switch);
    }
    lasting.boss_turn.set(c.near(lasting.boss_turn.get() as i32, 0, 3) as u32);
    for number in [&lasting.next_music, &lasting.music_delay, &lasting.music] {
        number.set(c.near(number.get().into(), 0, 5) as u8);
    }

    let changed = Vec::from_iter(lasting.changed_frames.take().into_iter().map(|frame| frame as u32));
    c.sparse(&changed, w.tables.frames.len() as u32, |_, frame| {
        lasting.changed_frames.borrow_mut().insert(frame as i32);
        Ok(())
    })?;

    let taken = &mut *lasting.taken_items.borrow_mut();
    let most = if deathmatch.get() == 2 { ITEM_QUEUE } else { 0 };
    let count = c.count(taken.len(), most, "too many items wait to come back")?;
    taken.resize(count, (0, 0));
    for (record, time) in taken {
        *record = c.index((*record).into(), w.map().records.len() + 1, "an item is not the map's")? as u16;
        *time = c.near(*time, leveltime.get(), 10);
    }
    Ok(())
}
