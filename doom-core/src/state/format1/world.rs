//! The world section, from the top; and the session, which is shared but is not the world.

use model::{Error, Mode};

use super::sizes::{MODES, TITLE_TURNS, TUNES, WAITING_ITEMS};
use super::thing::spawn_point;
use super::{map_changes, player, references, thinkers};
use crate::ffi::*;
use crate::game::{Game, Take, Title};
use crate::level::Map;
use crate::pace::derive_rules;
use crate::platform::sound::TUNE;
use crate::state::coder::{Coder, Result};

pub fn code<C: Coder>(c: &mut C, game: &mut Game) -> std::result::Result<(), Error> {
    c.part("game");
    game.title =
        c.flag(game.title.is_some()).then(|| title(c, game.title.unwrap_or_default())).transpose()?;
    if C::READS {
        game.clear_world();
    }
    if game.title.is_some_and(Title::is_page) {
        return Ok(());
    }
    rules(c, game)?;
    let map = place(c, game)?;
    game.map = Some(map);
    if C::READS {
        map.enter();
    }
    flow(c)?;
    level(c, map)?;
    player::code(c, game.title.is_some())?;
    map_changes::code(c, map)?;
    let things = thinkers::code(c, map)?;
    Ok(references::code(c, &things)?)
}

pub fn title(c: &mut impl Coder, title: Title) -> Result<Title> {
    let turn = c.index(title.turn as usize, TITLE_TURNS, "the title loop has no such turn")? as u32;
    Ok(Title { turn, age: c.number(title.age, 8) })
}

pub fn rules<C: Coder>(c: &mut C, game: &mut Game) -> Result {
    c.choice(&gameskill, 5, "there is no such skill")?;
    c.choice(&deathmatch, MODES, "there is no such mode")?;
    for flag in [&netgame, &nomonsters, &fastparm, &respawnparm] {
        c.boolean(flag);
    }
    game.frag_limit = c.near(game.frag_limit.into(), 0, 5) as u16;
    game.time_limit = c.near(game.time_limit.into(), 0, 5) as u16;
    derive_rules(&game.data.pace);
    Ok(())
}

pub fn place(c: &mut impl Coder, game: &Game) -> std::result::Result<&'static Map, Error> {
    let (episode, number) = game.map.map_or((0, 0), |map| (map.episode, map.number));
    let (episode, number) = (c.bits(episode as u32, 4) as i32, c.bits(number as u32, 7) as i32);
    let map = game.data.map(episode, number).ok_or_else(|| {
        let name = if gamemode.get() == commercial {
            format!("MAP{number:02}")
        } else {
            format!("E{episode}M{number}")
        };
        Error::Foreign(format!("the state is on {name}, which this deployment does not have"))
    })?;
    gameepisode.set(map.episode);
    gamemap.set(map.number);
    c.choice(&skytexture, numtextures.get() as usize, "the sky is no texture")?;
    Ok(map)
}

/// Where the game stands between level, intermission and story.
pub fn flow<C: Coder>(c: &mut C) -> Result {
    c.choice(&gamestate, 3, "there is no such phase")?;
    if C::READS && gamestate.get() == GS_FINALE {
        // For its choice of text. All else that it sets is read after this.
        F_StartFinale();
    }
    // Each phase can have only its own end waiting for the next tic.
    let ending = if gamestate.get() == GS_LEVEL { ga_completed } else { ga_worlddone };
    gameaction.set(if c.flag(gameaction.get() != ga_nothing) { ending } else { ga_nothing });
    c.boolean(&paused);
    c.boolean(&secretexit);
    gametic.set(c.number(gametic.get() as u32, 12) as i32);
    c.choice(&prndindex, 256, "")?;
    c.choice(&rndindex, 256, "")?;
    c.table(&ed_lasting_intermission_variables)?;
    match gamestate.get() {
        GS_INTERMISSION => {
            c.part("tally");
            c.table(&ed_intermission_variables)?;
            // The intermission may hand over to the story in the middle of any tic.
            ed_finale_variables.reset();
        }
        GS_FINALE => {
            c.part("finale");
            c.table(&ed_finale_variables)?;
        }
        _ => {}
    }
    ed_intermission_resume();
    Ok(())
}

/// The level's counters, and what the engine reads before it writes.
fn level(c: &mut impl Coder, map: &Map) -> Result {
    c.part("level");
    c.int(&leveltime, gametic.get(), 12);
    for total in [&totalkills, &totalitems, &totalsecret] {
        total.set(c.number(total.get() as u32, 5) as i32);
    }
    c.boolean(&onground);
    c.boolean(&ed_brain_skips);
    // A puff looks only at whether the last attack was a punch.
    attackrange.set(if c.flag(attackrange.get() == MELEERANGE) { MELEERANGE } else { 0 });
    if map.has_backless_lines {
        c.fixed(&opentop, 0);
        c.fixed(&openbottom, 0);
    }
    for (field, loaded) in [&bmapwidth, &bmapheight, &bmaporgx, &bmaporgy].into_iter().zip(map.blockmap) {
        c.int(field, loaded, 8);
    }
    for (start, loaded) in playerstarts.iter().zip(&map.starts) {
        start_spot(c, start, loaded);
    }
    if deathmatch.get() == Mode::Altdeath as i32 {
        item_queue(c, map)?;
    }
    Ok(())
}

/// A start that the map lacks is left over from an earlier one.
fn start_spot(c: &mut impl Coder, start: &mapthing_t, loaded: &mapthing_t) {
    fn fields(spot: &mapthing_t) -> [&Short; 4] {
        [&spot.x, &spot.y, &spot.angle, &spot.type_]
    }
    let is_as_loaded = c.flag(fields(start) == fields(loaded));
    for (field, loaded) in fields(start).into_iter().zip(fields(loaded)) {
        if is_as_loaded { field.set(loaded.get()) } else { c.short(field, loaded.get()) }
    }
}

/// Items waiting to respawn, oldest first.
fn item_queue<C: Coder>(c: &mut C, map: &Map) -> Result {
    let tail = iquetail.get() as usize;
    let length =
        c.index((iquehead.get() as usize + WAITING_ITEMS - tail) % WAITING_ITEMS, WAITING_ITEMS, "")?;
    c.store(&iquehead, length as i32);
    for at in (tail..tail + length).map(|at| at % WAITING_ITEMS) {
        spawn_point(c, &itemrespawnque[at], map)?;
        c.int(&itemrespawntime[at], leveltime.get(), 10);
    }
    Ok(())
}

pub fn session<C: Coder>(c: &mut C, game: &mut Game) -> Result {
    c.part("session");
    game.clock = c.near(game.clock as i32, gametic.get(), 8) as u32;
    c.choice(&TUNE.number, TUNES, "there is no such tune")?;
    if TUNE.number.get() != 0 {
        c.boolean(&TUNE.looping);
        c.int(&TUNE.position, game.clock as i32, 10);
    }
    game.take = c.flag(game.take.is_some()).then(|| {
        let take = if C::READS { Take::default() } else { game.take.unwrap_or_default() };
        let mut byte = |value: u8| c.bits(value.into(), 8) as u8;
        let [episode, map, seats, seed] = [take.episode, take.map, take.players, take.seed].map(&mut byte);
        Take {
            episode,
            map,
            players: seats,
            seed,
            cheated: c.flag(take.cheated),
            reseated: c.flag(take.reseated),
        }
    });
    Ok(())
}
