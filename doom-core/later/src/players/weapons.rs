//! The weapon in a player's hands: its frames, raising and lowering it, and its ammunition.

use std::cell::Cell;

use crate::actions::INSTANT_FRAME;
use crate::player::{Overlay, Player, button, life, power, weapon};
use crate::sfx;
use crate::tables::{Action, Weapon, frame, weapon_flag};
use crate::thing::Thing;
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;

const TOP: Fixed = Fixed::units(32);
const BOTTOM: Fixed = Fixed::units(128);
const SPEED: Fixed = Fixed::units(6);

impl World {
    pub(super) fn weapon_of(&self, player: &Player) -> &'static Weapon {
        self.tables.weapon(player.ready_weapon.get())
    }

    /// `None` for a weapon that needs none.
    pub(super) fn ammo_of<'a>(&self, player: &'a Player) -> Option<&'a Cell<i32>> {
        player.ammo.get(self.weapon_of(player).ammo as usize)
    }

    /// Puts the weapon or its flash in a frame, and in those after it that take no time.
    pub(super) fn set_overlay(&self, player: &'static Player, overlay: &'static Overlay, mut number: i32) {
        loop {
            let next = self.frame(number);
            if next.number == frame::NONE {
                return overlay.frame.set(None);
            }
            overlay.frame.set(Some(next));
            overlay.tics.set(self.duration(next));
            if next.misc[0] != 0 {
                overlay.x.set(Fixed::units(next.misc[0]));
                overlay.y.set(Fixed::units(next.misc[1]));
            }
            if let (Action::Weapon(action), Some(body)) = (next.action, player.body.get()) {
                self.nested(|| self.use_weapon(player, body, overlay, action));
            }
            match overlay.frame.get() {
                Some(now) if overlay.tics.get() == 0 && self.spend(10 * INSTANT_FRAME) => number = now.next,
                _ => return,
            }
        }
    }

    pub(super) fn set_weapon_frame(&self, player: &'static Player, number: i32) {
        self.set_overlay(player, &player.overlays[0], number);
    }

    pub(super) fn run_overlays(&self, player: &'static Player) {
        for overlay in &player.overlays {
            if let Some(now) = overlay.frame.get().filter(|_| overlay.tics.get() != -1) {
                overlay.tics.sub(1);
                if overlay.tics.get() == 0 {
                    self.set_overlay(player, overlay, now.next);
                }
            }
        }
        let [weapon, flash] = &player.overlays;
        flash.x.set(weapon.x.get());
        flash.y.set(weapon.y.get());
    }

    /// Starts the ready weapon on its way up.
    pub fn bring_up_weapon(&self, player: &'static Player) {
        player.pending_weapon.set(weapon::NO_CHANGE);
        if let Some(body) = player.body.get().filter(|_| player.ready_weapon.get() == weapon::CHAINSAW) {
            self.sound(body, sfx::SAWUP);
        }
        player.overlays[0].y.set(if self.is_mbf() { BOTTOM + Fixed::units(2) } else { BOTTOM });
        self.set_weapon_frame(player, self.weapon_of(player).up_frame);
    }

    pub(crate) fn lower_weapon(&self, player: &'static Player) {
        self.set_weapon_frame(player, self.weapon_of(player).down_frame);
    }

    /// `A_Lower`.
    pub(super) fn go_down(&self, player: &'static Player, overlay: &Overlay) {
        overlay.y.add(SPEED);
        if overlay.y.get() < BOTTOM {
            return;
        }
        if player.life.get() == life::DEAD {
            overlay.y.set(BOTTOM);
        } else if player.health.get() == 0 {
            self.set_weapon_frame(player, frame::NONE);
        } else {
            if player.pending_weapon.get() != weapon::NO_CHANGE {
                player.ready_weapon.set(player.pending_weapon.get());
            }
            self.bring_up_weapon(player);
        }
    }

    /// `A_Raise`.
    pub(super) fn go_up(&self, player: &'static Player, overlay: &Overlay) {
        overlay.y.sub(SPEED);
        if overlay.y.get() <= TOP {
            overlay.y.set(TOP);
            self.set_weapon_frame(player, self.weapon_of(player).ready_frame);
        }
    }

    /// `A_WeaponReady`.
    pub(super) fn hold_ready(&self, player: &'static Player, body: &'static Thing, overlay: &Overlay) {
        if [frame::PLAYER_AIM, frame::PLAYER_FIRE].contains(&body.frame.get().number) {
            self.set_frame(body, frame::PLAYER_STAND);
        }
        let is_idling = overlay.frame.get().is_some_and(|now| now.number == frame::SAW_READY);
        if is_idling && player.ready_weapon.get() == weapon::CHAINSAW {
            self.sound(body, sfx::SAWIDL);
        }
        if player.pending_weapon.get() != weapon::NO_CHANGE || player.health.get() == 0 {
            return self.lower_weapon(player);
        }
        let was_down = player.attack_down.replace(player.presses(button::ATTACK).into()) != 0;
        if player.presses(button::ATTACK)
            && !(was_down && self.weapon_of(player).has(weapon_flag::NO_AUTOFIRE))
        {
            return self.fire_weapon(player, body);
        }
        let phase = Angle::of_step(self.game.level_time.get().wrapping_mul(128));
        overlay.x.set(Fixed::ONE + player.bob.get() * phase.cos());
        overlay.y.set(TOP + player.bob.get() * Angle(phase.0 % Angle::DEG_180.0).sin());
    }

    pub(super) fn holds_trigger(&self, player: &Player) -> bool {
        player.presses(button::ATTACK)
            && player.pending_weapon.get() == weapon::NO_CHANGE
            && player.health.get() != 0
    }

    /// `A_ReFire`.
    pub(super) fn refire(&self, player: &'static Player, body: &'static Thing) {
        if self.holds_trigger(player) {
            player.refire.add(1);
            self.fire_weapon(player, body);
        } else {
            player.refire.set(0);
        }
    }

    fn fire_weapon(&self, player: &'static Player, body: &'static Thing) {
        if self.has_ammo(player) {
            self.set_frame(body, frame::PLAYER_AIM);
            self.set_weapon_frame(player, self.weapon_of(player).attack_frame);
            if !self.weapon_of(player).has(weapon_flag::SILENT) {
                self.alert(body, body);
            }
        }
    }

    fn has_ammo_for(&self, player: &Player, number: i32) -> bool {
        let weapon = self.tables.weapon(number);
        let needed = match number {
            _ if self.is_mbf21() => weapon.ammo_per_shot,
            weapon::BFG => self.tables.numbers.bfg_cells,
            weapon::SUPER_SHOTGUN => 2,
            _ => 1,
        };
        player.ammo.get(weapon.ammo as usize).is_none_or(|held| held.get() >= needed)
    }

    pub(super) fn has_ammo(&self, player: &Player) -> bool {
        self.has_ammo_for(player, player.ready_weapon.get())
    }

    /// For one of vanilla's attacks, which costs `usual`.
    pub(super) fn use_ammo(&self, player: &Player, usual: i32) {
        let weapon = self.weapon_of(player);
        match self.ammo_of(player) {
            Some(held) if self.is_mbf21() => {
                let cost = if weapon.has_own_ammo_per_shot { weapon.ammo_per_shot } else { usual };
                held.set(held.get().wrapping_sub(cost).max(0));
            }
            Some(held) => held.sub(usual),
            None if self.is_mbf21() => {}
            // The engines count on past the ammunition, into its limits.
            None => {
                _ = player
                    .max_ammo
                    .get((weapon.ammo as usize).wrapping_sub(4))
                    .inspect(|most| most.sub(usual))
            }
        }
    }

    /// The weapon that a keyboard should ask for, if the player is pulling the trigger of an empty one. Under vanilla
    /// the world changes it, and under these rules a command must.
    pub fn weapon_to_fall_back_on(&self, player: &Player) -> Option<i32> {
        use weapon::*;
        let is_empty = player.attack_down.get() != 0
            && player.pending_weapon.get() == NO_CHANGE
            && !self.has_ammo(player);
        let mut best_first =
            [PLASMA, SUPER_SHOTGUN, CHAINGUN, SHOTGUN, PISTOL, CHAINSAW, LAUNCHER, BFG, FIST].into_iter();
        best_first.find(|&it| is_empty && self.can_choose(player, it) && self.has_ammo_for(player, it))
    }

    fn can_choose(&self, player: &Player, number: i32) -> bool {
        player.owns(number)
            && match number {
                weapon::SUPER_SHOTGUN => self.game.is_commercial,
                weapon::PLASMA | weapon::BFG => !self.game.is_shareware,
                _ => true,
            }
    }

    /// The weapon that a number key asks for, where it stands for two. Vanilla's world chooses in the same way.
    pub fn weapon_for_key(&self, player: &Player, number: i32) -> i32 {
        let ready = player.ready_weapon.get();
        let (other, wants_first) = match number {
            weapon::FIST => {
                (weapon::CHAINSAW, ready == weapon::CHAINSAW && player.has_power(power::STRENGTH))
            }
            weapon::SHOTGUN => (weapon::SUPER_SHOTGUN, ready == weapon::SUPER_SHOTGUN),
            _ => return number,
        };
        if self.can_choose(player, other) && !wants_first { other } else { number }
    }
}
