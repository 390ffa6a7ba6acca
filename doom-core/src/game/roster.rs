//! Players who join and leave a netgame. Vanilla has neither, so no demo depends on how it is done.

use model::{Error, SEATS};

use super::{Game, either};
use crate::ffi::*;
use crate::platform::sound;
use crate::seam;

impl Game {
    /// Each mask has a bit for each seat. Freeing a free seat, or joining a taken one, does nothing.
    pub(super) fn change_roster(&mut self, leave: u8, join: u8) -> Result<(), Error> {
        if leave | join == 0 {
            return Ok(());
        }
        if (leave | join) >> SEATS != 0 {
            return Err(Error::Malformed(format!("seats that join and leave go from 0 to {}", SEATS - 1)));
        }
        if netgame.get() == 0 || self.title.is_some() {
            return Err(Error::Stuck(
                "players can join and leave only a netgame: start it with `netgame`".into(),
            ));
        }
        self.turn_to_world();
        for seat in (0..SEATS).filter(|&seat| leave >> seat & 1 != 0 && playeringame[seat].get() != 0) {
            remove_player(seat);
        }
        for seat in (0..SEATS).filter(|&seat| join >> seat & 1 != 0 && playeringame[seat].get() == 0) {
            self.turn_to_world();
            add_player(seat);
            self.enter(seat);
            self.seats.reset_entered();
        }
        if let Some(take) = &mut self.take {
            take.reseated = true;
        }
        Ok(())
    }
}

fn remove_player(seat: usize) {
    let player = &players[seat];
    seam::publish();
    // The map may have made dolls of this player, too.
    for thing in things().chain(player.mo.get()).filter(|thing| same(thing.player.get(), Some(player))) {
        thing.player.set(None);
    }
    if let Some(body) = player.mo.get() {
        vanish(body);
        let fog = either::spawn(body.x.get(), body.y.get(), body.z.get(), MT_TFOG);
        sound::S_StartSound(Some(sound::origin_of(fog)), sfx_telept);
    }
    player.clear();
    playeringame[seat].set(0);
}

/// Monsters lose interest in what cannot be shot.
fn vanish(body: &'static mobj_t) {
    body.flags.set(body.flags.get() & !(MF_SHOOTABLE | MF_SOLID | MF_PICKUP));
    body.health.set(0);
    either::remove(body);
}

fn add_player(seat: usize) {
    let player = &players[seat];
    player.clear();
    player.playerstate.set(PST_REBORN);
    playeringame[seat].set(1);
    if gamestate.get() == GS_LEVEL {
        // The engine tests a start by trying the player's corpse there, so a newcomer is lent one.
        let corpse = either::spawn(0, 0, ONFLOORZ, MT_PLAYER);
        vanish(corpse);
        player.mo.set(Some(corpse));
        either::respawn(seat);
    }
}
