//! Players, laid out as the engine's C has them.

use std::cell::Cell;

use crate::tables::Frame;
use crate::thing::Thing;
use crate::units::{Fixed, Link, identity};

/// Places in `Player::powers`.
pub mod power {
    pub const INVULNERABILITY: usize = 0;
    pub const STRENGTH: usize = 1;
    pub const INVISIBILITY: usize = 2;
    pub const IRON_FEET: usize = 3;
    pub const ALL_MAP: usize = 4;
    pub const INFRARED: usize = 5;
}

/// Places in `Player::cards`.
pub mod card {
    pub const BLUE: usize = 0;
    pub const YELLOW: usize = 1;
    pub const RED: usize = 2;
    pub const BLUE_SKULL: usize = 3;
    pub const YELLOW_SKULL: usize = 4;
    pub const RED_SKULL: usize = 5;
}

pub mod weapon {
    pub const FIST: i32 = 0;
    pub const PISTOL: i32 = 1;
    pub const SHOTGUN: i32 = 2;
    pub const CHAINGUN: i32 = 3;
    pub const LAUNCHER: i32 = 4;
    pub const PLASMA: i32 = 5;
    pub const BFG: i32 = 6;
    pub const CHAINSAW: i32 = 7;
    pub const SUPER_SHOTGUN: i32 = 8;
    pub const NO_CHANGE: i32 = 10;
}

/// Places in `Player::ammo`.
pub mod ammo {
    pub const BULLETS: usize = 0;
    pub const SHELLS: usize = 1;
    pub const CELLS: usize = 2;
    pub const ROCKETS: usize = 3;
}

/// The bits of `Player::cheats`.
pub mod cheat {
    pub const NO_CLIP: i32 = 1;
    pub const GOD: i32 = 2;
}

/// The values of `Player::life`.
pub mod life {
    pub const ALIVE: i32 = 0;
    pub const DEAD: i32 = 1;
    pub const REBORN: i32 = 2;
}

/// The bits of `Command::buttons`.
pub mod button {
    pub const ATTACK: u8 = 1;
    pub const USE: u8 = 2;
    /// The four bits above this one then name the weapon.
    pub const CHANGE: u8 = 4;
}

pub const VIEW_HEIGHT: Fixed = Fixed::units(41);

#[derive(Default)]
#[repr(C)]
pub struct Command {
    pub forward: Cell<i8>,
    pub side: Cell<i8>,
    pub turn: Cell<i16>,
    pub c_chat: Cell<u8>,
    pub buttons: Cell<u8>,
    pub c_other_games: [Cell<i32>; 2],
}

/// The weapon in view, or its flash.
#[derive(Default)]
#[repr(C)]
pub struct Overlay {
    pub frame: Link<Frame>,
    pub tics: Cell<i32>,
    pub x: Cell<Fixed>,
    pub y: Cell<Fixed>,
}

/// The C's booleans are numbers here.
#[derive(Default)]
#[repr(C)]
pub struct Player {
    pub body: Link<Thing>,
    pub life: Cell<i32>,
    pub command: Command,
    pub view_z: Cell<Fixed>,
    pub view_height: Cell<Fixed>,
    pub delta_view_height: Cell<Fixed>,
    pub bob: Cell<Fixed>,
    pub health: Cell<i32>,
    pub armor_points: Cell<i32>,
    pub armor_type: Cell<i32>,
    pub powers: [Cell<i32>; 6],
    pub cards: [Cell<i32>; 6],
    pub backpack: Cell<i32>,
    pub frags: [Cell<i32>; 4],
    pub ready_weapon: Cell<i32>,
    pub pending_weapon: Cell<i32>,
    pub weapons: [Cell<i32>; 9],
    pub ammo: [Cell<i32>; 4],
    pub max_ammo: [Cell<i32>; 4],
    pub attack_down: Cell<i32>,
    pub use_down: Cell<i32>,
    pub cheats: Cell<i32>,
    pub refire: Cell<i32>,
    pub kills: Cell<i32>,
    pub items: Cell<i32>,
    pub secrets: Cell<i32>,
    pub c_message: Cell<usize>,
    pub damage_count: Cell<i32>,
    pub bonus_count: Cell<i32>,
    pub attacker: Link<Thing>,
    pub extra_light: Cell<i32>,
    pub fixed_colormap: Cell<i32>,
    pub c_colormap: Cell<i32>,
    /// The weapon, then its flash.
    pub overlays: [Overlay; 2],
    pub did_secret: Cell<i32>,
}

identity!(Player, Overlay);

impl Player {
    pub fn has_power(&self, power: usize) -> bool {
        self.powers[power].get() != 0
    }

    pub fn has_card(&self, card: usize) -> bool {
        self.cards[card].get() != 0
    }

    pub fn owns(&self, weapon: i32) -> bool {
        self.weapons.get(weapon as usize).is_some_and(|is_owned| is_owned.get() != 0)
    }

    pub fn presses(&self, button: u8) -> bool {
        self.command.buttons.get() & button != 0
    }

    pub fn is_walking(&self) -> bool {
        self.command.forward.get() | self.command.side.get() != 0
    }
}
