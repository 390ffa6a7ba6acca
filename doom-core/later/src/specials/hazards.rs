//! What a sector's floor does to those on it: damage, death and secrets.

use model::specials::{Hazard, SectorType};

use crate::player::{Player, cheat, power};
use crate::random::Draw;
use crate::thing::{Thing, flag};
use crate::world::World;

/// As much as a telefrag, which nothing protects from.
const DEADLY: i32 = 10_000;
/// Out of 256.
const LEAK_CHANCE: i32 = 5;

pub fn player_in_sector(w: &World, player: &'static Player) {
    let Some(body) = player.body.get().filter(|body| body.z.get() == body.sector().floor.get()) else {
        return;
    };
    let sector = body.sector();
    if let Some(hazard) = SectorType(sector.special.get()).hazard(w.is_mbf21()) {
        suffer(w, player, body, hazard);
    }
    let sector_type = SectorType(sector.special.get());
    if sector_type.is_secret() {
        player.secrets.set(player.secrets.get().wrapping_add(1));
        sector.special.set(sector_type.once_found().0);
    }
}

fn suffer(w: &World, player: &Player, body: &'static Thing, hazard: Hazard) {
    let has_suit = player.has_power(power::IRON_FEET);
    let kill = |body| w.damage(body, None, None, DEADLY);
    let burn = |amount| {
        if w.game.level_time.get() & 31 == 0 {
            w.damage(body, None, None, amount);
        }
    };
    match hazard {
        Hazard::Damage(amount) if !has_suit => burn(amount.into()),
        // The draw is made on every tic, and not just on those that burn.
        Hazard::LeakingDamage if !has_suit || w.random(Draw::SlimeHurt) < LEAK_CHANCE => burn(20),
        Hazard::DamageAndExit => {
            if w.rules().comp_god {
                player.cheats.set(player.cheats.get() & !cheat::GOD);
            }
            burn(20);
            if player.health.get() <= 10 {
                w.exit_level(false);
            }
        }
        Hazard::DeathUnlessProtected if !has_suit && !player.has_power(power::INVULNERABILITY) => kill(body),
        Hazard::Death => kill(body),
        Hazard::DeathOfAllAndExit { is_secret } => {
            w.players().filter_map(|player| player.body.get()).for_each(kill);
            w.exit_level(is_secret);
        }
        _ => {}
    }
}

/// MBF21's floors that kill monsters.
pub fn thing_in_sector(w: &World, thing: &'static Thing) {
    let is_grounded = thing.z.get() == thing.floor_z.get() && !thing.has(flag::FLOAT);
    let is_deadly = w.is_mbf21() && SectorType(thing.sector().special.get()).kills_monsters();
    if is_deadly && is_grounded && thing.has(flag::SHOOTABLE) && thing.player.get().is_none() {
        w.damage(thing, None, None, DEADLY);
    }
}
