//! Format 3: for a game with a script. Its world section is format 1's or format 2's, and then the script.

use model::{Conduct, Error, MAX_SPAWNERS, MAX_SPAWNS, MAX_SPEED};

use super::coder::{Coder, Damage, Result, require};
use super::{Records, format1, format2};
use crate::game::script::{Member, Running, Spawner};
use crate::game::{Game, either};

pub const NUMBER: u8 = 3;
const CONDUCTS: [Conduct; 3] = [Conduct::Free, Conduct::Turret, Conduct::Target];

#[derive(Clone, Copy)]
pub struct World;

impl Records for World {
    fn code<C: Coder>(self, c: &mut C, game: &mut Game) -> std::result::Result<(), Error> {
        c.part("game");
        if c.flag(game.has_usual_rules()) {
            format1::World.code(c, game)?;
        } else {
            format2::World.code(c, game)?;
        }
        require(game.title.is_none(), "the title screen has a script")?;
        // A reader has cleared the world, and the last game's script with it.
        Ok(script(c, game.script.get_or_insert_default())?)
    }
}

fn script<C: Coder>(c: &mut C, script: &mut Running) -> Result {
    c.part("script");
    let until = &mut script.until;
    for goal in [&mut until.kills, &mut until.items, &mut until.tics] {
        *goal = c.number(*goal, 1);
    }
    until.spent = c.flag(until.spent);
    let count = c.count(script.spawners.len(), MAX_SPAWNERS, "the script has too many spawners")?;
    script.spawners.resize(count, Spawner::default());
    script.spawners.iter_mut().try_for_each(|it| spawner(c, it))?;
    let things: usize = script.spawners.iter().map(|it| usize::from(it.most)).sum();
    require(things <= MAX_SPAWNS, "the script's spawners have too many things")?;

    c.part("ids");
    if C::READS {
        script.cast.extend(either::things().map(|thing| Member::new(thing, 0, None)));
    } else {
        script.take_roll();
    }
    let mut next = 1u32;
    for member in &mut script.cast {
        member.id = c.near(member.id as i32, next as i32, 3) as u32;
        next = member.id.wrapping_add(1);
        if c.flag(member.spawner.is_some()) {
            let number =
                c.index(member.spawner.unwrap_or(0).into(), count, "a thing's spawner is missing")?;
            member.spawner = Some(number as u8);
        }
    }
    script.last_id = c.near(script.last_id as i32, next.wrapping_sub(1) as i32, 3) as u32;
    Ok(())
}

fn spawner(c: &mut impl Coder, it: &mut Spawner) -> Result {
    it.kind = c.number(it.kind as u32, 6) as i32;
    require(either::kinds().contains(&it.kind), "there is no such kind of thing")?;
    for short in it.area.iter_mut().chain([&mut it.angle]) {
        *short = c.signed((*short).into(), 9) as i16;
    }
    for amount in [&mut it.most, &mut it.owed, &mut it.health, &mut it.health_gain] {
        *amount = c.count((*amount).into(), u16::MAX.into(), "a spawner's number is too large")? as u16;
    }
    for tics in [&mut it.every, &mut it.wait] {
        *tics = c.number(*tics, 5);
    }
    let conduct = CONDUCTS.get(c.bits(it.conduct as u32, 2) as usize);
    it.conduct = *conduct.ok_or(Damage("there is no such conduct"))?;
    it.speed = c.count(it.speed.into(), MAX_SPEED.into(), "a target is too fast")? as u8;
    it.dice = c.bits(it.dice, 32);
    Ok(())
}
