//! The players, but for their references to things.

use later::player::{VIEW_HEIGHT, weapon};
use later::{Fixed, Player, World};

use super::fields::{fixed, frame};
use crate::ffi::*;
use crate::state::coder::{Coder, Result, require};

const WEAPONS: usize = 9;
/// None, the light goggles' and invulnerability's.
const COLORMAPS: [i32; 3] = [0, 1, 32];

pub fn code(c: &mut impl Coder, w: &World, is_at_title: bool) -> Result {
    for (player, is_seated) in w.game.players.iter().zip(w.game.is_seated) {
        c.boolean(is_seated);
        // The intermission reads the first player's, even if that seat is free.
        c.boolean(&player.did_secret);
    }
    require(
        is_at_title || w.is_netgame() || seated().eq([0]),
        "a game of one has other than the first seat",
    )?;
    for player in w.players() {
        c.part("players");
        body_and_goods(c, w, player)?;
        arms(c, w, player)?;
    }
    Ok(())
}

fn body_and_goods(c: &mut impl Coder, w: &World, player: &Player) -> Result {
    c.choice(&player.life, 3, "a player is neither alive nor dead")?;
    fixed(c, &player.view_height, VIEW_HEIGHT);
    for field in [&player.view_z, &player.delta_view_height, &player.bob].into_iter().chain(w.bobbing(player))
    {
        fixed(c, field, Fixed::ZERO);
    }
    c.int(&player.health, 100, 6);
    c.int(&player.armor_points, 0, 7);
    let scores = [&player.kills, &player.items, &player.secrets].into_iter().chain(&player.frags);
    let counts =
        [&player.armor_type, &player.cheats, &player.refire, &player.damage_count, &player.bonus_count];
    scores.chain(counts).for_each(|count| c.int(count, 0, 4));
    player.powers.iter().for_each(|tics| c.int(tics, 0, 10));
    let flags = [&player.backpack, &player.attack_down, &player.use_down];
    flags.into_iter().chain(&player.cards).chain(&player.weapons).for_each(|flag| c.boolean(flag));
    for ((held, most), usual) in player.ammo.iter().zip(&player.max_ammo).zip(w.tables.numbers.max_ammo) {
        c.int(held, 0, 7);
        c.int(most, usual << player.backpack.get(), 7);
    }
    let colormap = COLORMAPS.iter().position(|&it| it == player.fixed_colormap.get()).unwrap_or(0);
    player.fixed_colormap.set(COLORMAPS[c.index(colormap, COLORMAPS.len(), "there is no such colormap")?]);
    Ok(())
}

fn arms(c: &mut impl Coder, w: &World, player: &Player) -> Result {
    c.choice(&player.ready_weapon, WEAPONS, "there is no such weapon")?;
    if c.flag(player.pending_weapon.get() == weapon::NO_CHANGE) {
        player.pending_weapon.set(weapon::NO_CHANGE);
    } else {
        c.choice(&player.pending_weapon, WEAPONS, "there is no such weapon")?;
    }
    c.choice(&player.extra_light, 3, "a muzzle flash is too bright")?;
    let mut usual = [Fixed::ONE, Fixed::units(32)];
    for overlay in &player.overlays {
        if c.flag(overlay.frame.get().is_some()) {
            overlay.frame.set(Some(frame(c, w, overlay.frame.get().unwrap_or(w.frame(0)))?));
            c.int(&overlay.tics, 1, 2);
        }
        fixed(c, &overlay.x, usual[0]);
        fixed(c, &overlay.y, usual[1]);
        usual = [overlay.x.get(), overlay.y.get()];
    }
    Ok(())
}
