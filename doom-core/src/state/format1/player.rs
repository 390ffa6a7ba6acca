//! The players, but for their references to things.

use super::sizes::{FRAMES, WEAPONS};
use crate::ffi::*;
use crate::state::coder::{Coder, Result, require};

const WEAPON_TOP: i32 = 32 * FRACUNIT;
/// None, the light goggles' and invulnerability's.
const COLORMAPS: [i32; 3] = [0, 1, 32];

pub fn code(c: &mut impl Coder, is_demo: bool) -> Result {
    for (seat, is_in_game) in players.iter().zip(&playeringame) {
        c.boolean(is_in_game);
        // The intermission reads the first player's, even if that seat is free.
        c.boolean(&seat.didsecret);
    }
    require(
        netgame.get() != 0 || is_demo || seated().eq([0]),
        "a game of one has other than the first seat",
    )?;
    for seat in seated() {
        c.part("players");
        player(c, &players[seat])?;
    }
    Ok(())
}

fn player(c: &mut impl Coder, player: &player_t) -> Result {
    c.choice(&player.playerstate, 3, "a player is neither alive nor dead")?;
    c.fixed(&player.viewz, 0);
    c.fixed(&player.viewheight, VIEWHEIGHT);
    c.fixed(&player.deltaviewheight, 0);
    c.fixed(&player.bob, 0);
    c.int(&player.health, 100, 6);
    c.int(&player.armorpoints, 0, 7);
    let counters =
        [&player.killcount, &player.itemcount, &player.secretcount, &player.damagecount, &player.bonuscount];
    for counter in
        [&player.armortype, &player.cheats, &player.refire].into_iter().chain(counters).chain(&player.frags)
    {
        c.int(counter, 0, 4);
    }
    player.powers.iter().for_each(|tics| c.int(tics, 0, 10));
    let flags = [&player.backpack, &player.attackdown, &player.usedown];
    flags.into_iter().chain(&player.cards).chain(&player.weaponowned).for_each(|flag| c.boolean(flag));
    for ((held, most), plain_most) in player.ammo.iter().zip(&player.maxammo).zip(&maxammo) {
        c.int(held, 0, 7);
        c.int(most, plain_most.get() << player.backpack.get(), 7);
    }

    c.choice(&player.readyweapon, WEAPONS, "there is no such weapon")?;
    if c.flag(player.pendingweapon.get() == wp_nochange) {
        player.pendingweapon.set(wp_nochange);
    } else {
        c.choice(&player.pendingweapon, WEAPONS, "there is no such weapon")?;
    }
    c.choice(&player.extralight, 3, "a muzzle flash is too bright")?;
    let colormap = COLORMAPS.iter().position(|&colormap| colormap == player.fixedcolormap.get());
    player
        .fixedcolormap
        .set(COLORMAPS[c.index(colormap.unwrap_or(0), COLORMAPS.len(), "there is no such colormap")?]);

    let mut usual = (FRACUNIT, WEAPON_TOP);
    for sprite in &player.psprites {
        if c.flag(sprite.state.get().is_some()) {
            sprite.state.set(Some(frame(c, sprite.state.get())?));
            c.int(&sprite.tics, 1, 2);
        }
        c.fixed(&sprite.sx, usual.0);
        c.fixed(&sprite.sy, usual.1);
        usual = (sprite.sx.get(), sprite.sy.get());
    }
    Ok(())
}

/// An entry of the engine's table of frames.
#[inline(always)]
pub fn frame(c: &mut impl Coder, frame: Option<&state_t>) -> Result<&'static state_t> {
    let number = frame.and_then(|frame| position(&states, frame)).unwrap_or(0);
    Ok(&states[c.index(number, FRAMES, "there is no such frame")?])
}
