//! Starting a level on a baked map.

use super::bake::DEATHMATCH_START;
use super::{Map, links};
use crate::ffi::*;
use crate::platform::{fuel, journal};

/// Spawns the things, players and sector effects, in vanilla's order: each takes random numbers.
pub fn set_up(map: &Map) {
    map.enter();
    map.restore_specials();
    populate(map, || {
        for record in map.records.iter().filter(|record| record.point.type_.get() != DEATHMATCH_START) {
            P_SpawnMapThing(&record.point);
        }
        links::settle();
        for seat in seated() {
            if deathmatch.get() != 0 {
                G_DeathMatchSpawnPlayer(seat);
            }
            give_body(seat);
        }
        P_SpawnSpecials();
    });
}

/// Starts the level's counts, and lets `spawn` fill the map that has just been entered.
pub fn populate(map: &Map, spawn: impl FnOnce()) {
    fuel::spend(map.records.len() * fuel::THINKER + map.sectors.len());
    for counter in [&leveltime, &totalkills, &totalitems, &totalsecret, &opentop, &openbottom] {
        counter.set(0);
    }
    for player in &players {
        [&player.killcount, &player.itemcount, &player.secretcount]
            .into_iter()
            .for_each(|count| count.set(0));
    }
    journal::heard_by(journal::NOBODY, spawn);
}

/// Follows any of the engine's attempts to spawn a player. Where the map lacks the start that it wanted,
/// any other will do. The engine also leaves the eye's height to the next tic; a frame may come first.
pub fn give_body(seat: usize) {
    let player = &players[seat];
    if player.mo.get().is_none() || player.playerstate.get() == PST_REBORN {
        let start = &mapthing_t::duplicate(&deathmatchstarts[..1])[0];
        start.type_.set(seat as i16 + 1);
        P_SpawnPlayer(start);
    }
    if let Some(body) = player.mo.get() {
        let below_ceiling = body.ceilingz.get().wrapping_sub(4 * FRACUNIT);
        player.viewz.set(body.z.get().wrapping_add(VIEWHEIGHT).min(below_ceiling));
    }
}
