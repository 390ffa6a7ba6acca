//! Items. What one gives depends on its sprite, not on its kind.

use model::TIC_RATE;

use crate::player::{Player, ammo, card, power, weapon};
use crate::sfx;
use crate::tables::weapon_flag;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Fixed};
use crate::world::World;

/// How long the screen flashes.
const FLASH: i32 = 6;

#[derive(Clone, Copy)]
enum Gift {
    Armor {
        is_blue: bool,
    },
    HealthBonus,
    ArmorBonus,
    Soulsphere,
    Megasphere,
    Key(usize),
    Health(i32),
    Power(usize),
    /// A kind, and so many clips of it.
    Ammo(usize, i32),
    Backpack,
    Weapon(i32),
    Treasure,
}

/// With the BEX name of its message.
fn gift_of(sprite: i32) -> Option<(Gift, &'static str)> {
    use Gift::*;
    Some(match sprite {
        55 => (Armor { is_blue: false }, "GOTARMOR"),
        56 => (Armor { is_blue: true }, "GOTMEGA"),
        60 => (HealthBonus, "GOTHTHBONUS"),
        61 => (ArmorBonus, "GOTARMBONUS"),
        62 => (Key(card::BLUE), "GOTBLUECARD"),
        63 => (Key(card::RED), "GOTREDCARD"),
        64 => (Key(card::YELLOW), "GOTYELWCARD"),
        65 => (Key(card::BLUE_SKULL), "GOTBLUESKUL"),
        66 => (Key(card::RED_SKULL), "GOTREDSKULL"),
        67 => (Key(card::YELLOW_SKULL), "GOTYELWSKUL"),
        68 => (Health(10), "GOTSTIM"),
        69 => (Health(25), "GOTMEDIKIT"),
        70 => (Soulsphere, "GOTSUPER"),
        71 => (Power(power::INVULNERABILITY), "GOTINVUL"),
        72 => (Power(power::STRENGTH), "GOTBERSERK"),
        73 => (Power(power::INVISIBILITY), "GOTINVIS"),
        74 => (Megasphere, "GOTMSPHERE"),
        75 => (Power(power::IRON_FEET), "GOTSUIT"),
        76 => (Power(power::ALL_MAP), "GOTMAP"),
        77 => (Power(power::INFRARED), "GOTVISOR"),
        78 => (Ammo(ammo::BULLETS, 1), "GOTCLIP"),
        79 => (Ammo(ammo::BULLETS, 5), "GOTCLIPBOX"),
        80 => (Ammo(ammo::ROCKETS, 1), "GOTROCKET"),
        81 => (Ammo(ammo::ROCKETS, 5), "GOTROCKBOX"),
        82 => (Ammo(ammo::CELLS, 1), "GOTCELL"),
        83 => (Ammo(ammo::CELLS, 5), "GOTCELLBOX"),
        84 => (Ammo(ammo::SHELLS, 1), "GOTSHELLS"),
        85 => (Ammo(ammo::SHELLS, 5), "GOTSHELLBOX"),
        86 => (Backpack, "GOTBACKPACK"),
        87 => (Weapon(weapon::BFG), "GOTBFG9000"),
        88 => (Weapon(weapon::CHAINGUN), "GOTCHAINGUN"),
        89 => (Weapon(weapon::CHAINSAW), "GOTCHAINSAW"),
        90 => (Weapon(weapon::LAUNCHER), "GOTLAUNCHER"),
        91 => (Weapon(weapon::PLASMA), "GOTPLASMA"),
        92 => (Weapon(weapon::SHOTGUN), "GOTSHOTGUN"),
        93 => (Weapon(weapon::SUPER_SHOTGUN), "GOTSHOTGUN2"),
        142 | 143 => (Treasure, ""),
        _ => return None,
    })
}

impl World {
    pub(crate) fn touch_item(&self, item: &'static Thing, toucher: &Thing) {
        let is_in_reach =
            (Fixed::units(-8)..=toucher.height.get()).contains(&(item.z.get() - toucher.z.get()));
        let (Some(player), Some((gift, message))) = (toucher.player.get(), gift_of(item.sprite.get())) else {
            return;
        };
        let Some(body) = player.body.get().filter(|_| is_in_reach && toucher.is_alive()) else { return };
        let message = if matches!(gift, Gift::Health(25)) && player.health.get() < 25 {
            "GOTMEDINEED"
        } else {
            message
        };
        let is_dropped = item.has(flag::DROPPED)
            && matches!(
                gift,
                Gift::Ammo(ammo::BULLETS, 1)
                    | Gift::Weapon(weapon::CHAINGUN | weapon::SHOTGUN | weapon::SUPER_SHOTGUN)
            );
        // In a netgame keys stay for the others, and so do weapons unless items come back.
        match gift {
            Gift::Key(key) if player.has_card(key) && self.is_netgame() => return,
            Gift::Weapon(number) if self.is_netgame() && self.game.deathmatch.get() != 2 && !is_dropped => {
                if !player.owns(number) {
                    player.bonus_count.add(FLASH);
                    player.weapons[number as usize].set(1);
                    self.give_ammo(
                        player,
                        self.tables.weapon(number).ammo as usize,
                        if self.is_deathmatch() { 5 } else { 2 },
                    );
                    player.pending_weapon.set(number);
                    self.player_sound(player, sfx::WPNUP);
                    self.host.picked_up(item, player);
                }
                return;
            }
            _ => {}
        }
        let is_news = !matches!(gift, Gift::Key(key) if player.has_card(key));
        if !self.give(player, body, gift, is_dropped) {
            return;
        }
        if is_news {
            self.tell(player, message);
        }
        self.host.picked_up(item, player);
        if matches!(gift, Gift::Key(_)) && self.is_netgame() {
            return;
        }
        player.items.add(item.has(flag::COUNT_ITEM).into());
        self.remove(item);
        player.bonus_count.add(FLASH);
        let sound = match gift {
            Gift::Soulsphere | Gift::Megasphere | Gift::Power(_) => sfx::GETPOW,
            Gift::Weapon(_) => sfx::WPNUP,
            _ => sfx::ITEMUP,
        };
        self.player_sound(player, sound);
    }

    /// Returns whether the player takes it.
    fn give(&self, player: &Player, body: &Thing, gift: Gift, is_dropped: bool) -> bool {
        let numbers = &self.tables.numbers;
        let heal = |amount: i32, most: i32| {
            player.health.set(player.health.get().wrapping_add(amount).min(most));
            body.health.set(player.health.get());
        };
        let is_hurt = player.health.get() < numbers.max_health;
        match gift {
            Gift::Armor { is_blue: false } => return give_armor(player, numbers.green_armor_class),
            Gift::Armor { is_blue: true } => return give_armor(player, numbers.blue_armor_class),
            Gift::HealthBonus => heal(1, numbers.max_health.wrapping_mul(2)),
            Gift::ArmorBonus => {
                player.armor_points.set(player.armor_points.get().wrapping_add(1).min(numbers.max_armor));
                if player.armor_type.get() == 0 {
                    player.armor_type.set(numbers.green_armor_class);
                }
            }
            Gift::Soulsphere => heal(numbers.soulsphere_health, numbers.max_soulsphere),
            Gift::Megasphere if !self.game.is_commercial => return false,
            Gift::Megasphere => {
                player.health.set(numbers.megasphere_health);
                body.health.set(numbers.megasphere_health);
                give_armor(player, numbers.blue_armor_class);
            }
            Gift::Key(key) => {
                if player.cards[key].replace(1) == 0 {
                    player.bonus_count.set(FLASH);
                }
            }
            Gift::Health(amount) if is_hurt => heal(amount, numbers.max_health),
            Gift::Health(_) => return false,
            Gift::Power(power::ALL_MAP) => return player.powers[power::ALL_MAP].replace(1) == 0,
            Gift::Power(power::STRENGTH) => {
                if is_hurt {
                    heal(100, numbers.max_health);
                }
                player.powers[power::STRENGTH].set(1);
                if player.ready_weapon.get() != weapon::FIST {
                    player.pending_weapon.set(weapon::FIST);
                }
            }
            Gift::Power(power) => {
                let seconds = match power {
                    power::INVULNERABILITY => 30,
                    power::INFRARED => 120,
                    _ => 60,
                };
                // One from a cheat may have no end.
                if player.powers[power].get() >= 0 {
                    player.powers[power].set(seconds * TIC_RATE as i32);
                }
                if power == power::INVISIBILITY {
                    body.set_flags(flag::SHADOW);
                }
            }
            Gift::Ammo(kind, clips) => {
                return self.give_ammo(player, kind, if is_dropped { 0 } else { clips });
            }
            Gift::Backpack => {
                if player.backpack.replace(1) == 0 {
                    player.max_ammo.iter().for_each(|most| most.add(most.get()));
                }
                (0..player.ammo.len()).for_each(|kind| _ = self.give_ammo(player, kind, 1));
            }
            Gift::Weapon(number) => {
                let kind = self.tables.weapon(number).ammo as usize;
                let has_ammo = self.give_ammo(player, kind, if is_dropped { 1 } else { 2 });
                if player.weapons[number as usize].replace(1) != 0 {
                    return has_ammo;
                }
                player.pending_weapon.set(number);
            }
            Gift::Treasure => {}
        }
        true
    }

    /// No clips stands for half of one.
    fn give_ammo(&self, player: &Player, kind: usize, clips: i32) -> bool {
        let Some(held) = player.ammo.get(kind).filter(|&held| *held != player.max_ammo[kind]) else {
            return false;
        };
        let clip = self.tables.numbers.clip_ammo[kind];
        let amount = if clips == 0 { clip / 2 } else { clip.wrapping_mul(clips) };
        let is_doubled = self.game.skill.get() == 0 || self.is_nightmare();
        let before = held.replace(
            held.get().wrapping_add(amount << u8::from(is_doubled)).min(player.max_ammo[kind].get()),
        );
        self.weapon_for_new_ammo(player, kind, before).inspect(|&better| player.pending_weapon.set(better));
        true
    }

    fn weapon_for_new_ammo(&self, player: &Player, kind: usize, before: i32) -> Option<i32> {
        use weapon::*;
        let (ready, held) = (player.ready_weapon.get(), self.weapon_of(player));
        if self.is_mbf21() {
            let may_switch = held.has(weapon_flag::AUTOSWITCH_FROM) && held.ammo as usize != kind;
            return (ready + 1..=SUPER_SHOTGUN).rev().find(|&number| {
                let other = self.tables.weapon(number);
                let is_just_loaded =
                    before < other.ammo_per_shot && other.ammo_per_shot <= player.ammo[kind].get();
                let is_wanted = player.owns(number) && !other.has(weapon_flag::NO_AUTOSWITCH_TO);
                may_switch && is_wanted && other.ammo as usize == kind && is_just_loaded
            });
        }
        let better = match (kind, ready) {
            _ if before != 0 => return None,
            (ammo::BULLETS, FIST) if !player.owns(CHAINGUN) => return Some(PISTOL),
            (ammo::BULLETS, FIST) => CHAINGUN,
            (ammo::SHELLS, FIST | PISTOL) => SHOTGUN,
            (ammo::CELLS, FIST | PISTOL) => PLASMA,
            (ammo::ROCKETS, FIST) => LAUNCHER,
            _ => return None,
        };
        Some(better).filter(|&better| player.owns(better))
    }
}

fn give_armor(player: &Player, class: i32) -> bool {
    let points = class.wrapping_mul(100);
    let is_better = player.armor_points.get() < points;
    if is_better {
        player.armor_type.set(class);
        player.armor_points.set(points);
    }
    is_better
}
