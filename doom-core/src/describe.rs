//! Tells programs what the game looks like after a step.

use model::{
    Interface, Level, Line, Mode, NewGame, Observe, Outcome, Phase, Player, Recording, Sector, Thing, World,
};

use crate::ffi::*;
use crate::game::{Game, Take};
use crate::level::Map;
use crate::names::thing_name;
use crate::platform::journal::{JOURNAL, bits};
use crate::platform::sound;
use crate::render;
use crate::seam;
use crate::seat::preferences;

/// All of an outcome but the state, the commands and what needs a frame. The viewing seat is entered.
pub fn outcome(game: &Game, observe: Observe) -> Outcome {
    let count = |count: &Int| if game.map.is_some() { count.get() as u32 } else { 0 };
    let mut outcome = Outcome {
        tic: game.clock,
        phase: match gamestate.get() {
            _ if game.title.is_some() => Phase::Title,
            GS_LEVEL => Phase::Level,
            GS_INTERMISSION => Phase::Intermission,
            _ => Phase::Finale,
        },
        map: game.map.map(|map| map.name.clone()),
        level: Level {
            time: count(&leveltime),
            kills: count(&totalkills),
            items: count(&totalitems),
            secrets: count(&totalsecret),
        },
        players: std::array::from_fn(|seat| (playeringame[seat].get() != 0).then(|| player(game, seat))),
        interface: Interface {
            menu: menuactive.get() != 0,
            typing: saveStringEnter.get() != 0,
            automap: automapactive.get() != 0,
            paused: paused.get() != 0,
        },
        music: sound::music(game.map.and_then(|map| own_tune(map))),
        sounds: JOURNAL.sounds[JOURNAL.view.get()].take(),
        effects: JOURNAL.effects[JOURNAL.view.get()].take(),
        happenings: JOURNAL.happenings.take(),
        recording: game.take.filter(|_| game.title.is_none()).map(|take| recording(game, take)),
        ..Outcome::default()
    };
    let has_map = game.map.is_some();
    outcome.observation.lines = observe.lines.then(|| if has_map { lines() } else { Vec::new() });
    outcome.observation.world =
        observe.world.then(|| if has_map { world(game.script.is_some()) } else { World::default() });
    outcome.observation.preferences = observe.preferences.then(preferences::read);
    outcome.observation.rules = observe.rules.then(|| match game.title {
        Some(_) => NewGame { record: game.take.is_some(), ..NewGame::default() },
        None => rules(game, game.map, seated().count() as u8),
    });
    outcome
}

fn own_tune(map: &Map) -> Option<&str> {
    let number = sound::TUNE.number.get();
    seam::changed_tune(map).filter(|_| number == map.tune_number()).or(map.own_tune(number))
}

fn player(game: &Game, seat: usize) -> Player {
    let player = &players[seat];
    let place = player.mo.get().map(|body| [&body.x, &body.y, &body.z, &body.angle].map(Int::get));
    let [x, y, z, angle] = place.unwrap_or_default();
    Player {
        x,
        y,
        z,
        angle: angle as u32,
        health: player.health.get(),
        armor: player.armorpoints.get(),
        dead: player.playerstate.get() != PST_LIVE,
        ammo: player.ammo.each_ref().map(Int::get),
        weapon: player.readyweapon.get() as u8,
        weapons: bits(&player.weaponowned),
        keys: bits(&player.cards) as u8,
        kills: player.killcount.get(),
        items: player.itemcount.get(),
        secrets: player.secretcount.get(),
        frags: player.frags.each_ref().map(Int::get),
        message: game.is_taken(seat).then(|| game.seats.message(seat)).flatten(),
    }
}

fn rules(game: &Game, map: Option<&Map>, seats: u8) -> NewGame {
    let is_netgame = netgame.get() != 0;
    let level = game.rules.complevel;
    let asked = NewGame {
        complevel: Some(level).filter(|&level| level != game.data.bundle.complevel),
        map: map.map(|map| map.name.clone()),
        skill: gameskill.get() as u8 + 1,
        players: seats,
        mode: Mode::ALL[deathmatch.get() as usize],
        nomonsters: nomonsters.get() != 0,
        fast: fastparm.get() != 0,
        respawn: respawnparm.get() != 0,
        seed: 0,
        record: game.take.is_some(),
        netgame: (is_netgame != (seats > 1)).then_some(is_netgame),
        frag_limit: game.frag_limit,
        time_limit: game.time_limit,
        ..NewGame::default()
    };
    if level.is_later() { asked.under(&game.rules) } else { asked }
}

fn recording(game: &Game, take: Take) -> Recording {
    let is_netgame = netgame.get() != 0;
    let obstacles = [
        (take.cheated, "a cheat was used, and a demo holds only commands"),
        (take.seed != 0, "the game was started with a seed, and a demo always starts from 0"),
        (take.reseated, "players joined or left, and a demo has the same players throughout"),
        (is_netgame && take.players < 2, "a demo cannot say that a game of one is a netgame"),
        (game.frag_limit != 0 || game.time_limit != 0, "a demo cannot hold a frag or time limit"),
    ];
    let map = game.data.map(take.episode.into(), take.map.into());
    Recording {
        game: NewGame { seed: take.seed, ..rules(game, map, take.players) },
        tics: gametic.get() as u32,
        spoiled: obstacles.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| reason.to_owned()),
    }
}

fn lines() -> Vec<Line> {
    let number = |sector: &Ref<sector_t>| Some(position(all_sectors(), sector.get()?)? as u16);
    let line = |line: &line_t| Line {
        from: [line.v1.x.get(), line.v1.y.get()],
        to: [line.v2.x.get(), line.v2.y.get()],
        flags: line.flags.get() as u16,
        special: line.special.get() as u16,
        tag: line.tag.get() as u16,
        front: number(&line.frontsector),
        back: number(&line.backsector),
        opaque: Some(render::false_walls(line)).filter(|sides| sides.contains(&true)),
    };
    all_lines().iter().map(line).collect()
}

fn world(has_ids: bool) -> World {
    let sector = |sector: &sector_t| Sector {
        floor: sector.floorheight.get(),
        ceiling: sector.ceilingheight.get(),
        light: sector.lightlevel.get(),
        special: sector.special.get(),
        tag: sector.tag.get(),
    };
    World {
        things: things().map(|it| thing(it, has_ids)).collect(),
        sectors: all_sectors().iter().map(sector).collect(),
    }
}

fn thing(thing: &mobj_t, has_ids: bool) -> Thing {
    let id = has_ids.then(|| thing.number.get() as u32);
    macro_rules! copy {
        ($($field:ident)*) => {
            Thing { id, kind: thing_name(thing.type_.get()), angle: thing.angle.get() as u32, $($field: thing.$field.get(),)* }
        };
    }
    copy!(x y z sprite frame floorz ceilingz radius height momx momy momz tics flags health movedir movecount
        reactiontime threshold)
}
