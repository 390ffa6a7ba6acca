//! What a patch can change: frames, kinds of thing, weapons and a few numbers.

mod action;
mod additions;

pub use action::{Action, ThingAction, WeaponAction};

use crate::units::{Fixed, identity};

/// A sprite without pictures.
const INVISIBLE: i32 = 138;
pub const MELEE_RANGE: Fixed = Fixed::units(64);

/// The frames that the rules name.
pub mod frame {
    /// To enter it is to be removed.
    pub const NONE: i32 = 0;
    pub const CHAINGUN_FIRE: i32 = 52;
    pub const SAW_READY: i32 = 67;
    pub const BLOOD_2: i32 = 91;
    pub const BLOOD_3: i32 = 92;
    pub const PUFF_3: i32 = 95;
    pub const PLAYER_STAND: i32 = 149;
    /// The first of four.
    pub const PLAYER_RUN: i32 = 150;
    pub const PLAYER_AIM: i32 = 154;
    pub const PLAYER_FIRE: i32 = 155;
    pub const VILE_HEAL: i32 = 266;
    pub const BRAIN_EXPLODE: i32 = 799;
    pub const GIBS: i32 = 895;
}

/// It begins as the C's `state_t` does.
#[derive(Clone)]
#[repr(C)]
pub struct Frame {
    pub sprite: i32,
    pub picture: i32,
    /// -1 is for ever.
    pub tics: i32,
    pub c_action: usize,
    pub next: i32,
    /// For MBF's actions, or where a weapon is drawn.
    pub misc: [i32; 2],
    pub number: i32,
    pub action: Action,
    pub is_halved_when_fast: bool,
    /// For MBF21's actions.
    pub args: [i32; 8],
}

impl Frame {
    /// As DSDHacked starts a new one.
    pub fn blank(number: i32) -> Self {
        Self {
            sprite: INVISIBLE,
            picture: 0,
            tics: -1,
            c_action: 0,
            next: number,
            misc: [0; 2],
            number,
            action: Action::None,
            is_halved_when_fast: false,
            args: [0; 8],
        }
    }
}

/// Things of one group do not hurt each other with missiles.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ProjectileGroup {
    #[default]
    OwnKind,
    /// Not even those of its own kind are spared.
    Alone,
    /// Barons and hell knights.
    Nobles,
    Numbered(i32),
}

/// It begins as the C's `mobjinfo_t` does.
#[derive(Clone, Default)]
#[repr(C)]
pub struct Kind {
    pub editor_number: i32,
    pub spawn_frame: i32,
    pub health: i32,
    pub see_frame: i32,
    pub see_sound: i32,
    pub reaction_time: i32,
    pub attack_sound: i32,
    pub pain_frame: i32,
    pub pain_chance: i32,
    pub pain_sound: i32,
    pub melee_frame: i32,
    pub missile_frame: i32,
    pub death_frame: i32,
    pub gib_frame: i32,
    pub death_sound: i32,
    pub speed: i32,
    pub radius: Fixed,
    pub height: Fixed,
    pub mass: i32,
    pub damage: i32,
    pub active_sound: i32,
    pub flags: u32,
    pub raise_frame: i32,

    pub number: i32,
    pub flags2: u32,
    pub dropped_item: Option<i32>,
    pub infighting_group: Option<i32>,
    pub projectile_group: ProjectileGroup,
    pub splash_group: Option<i32>,
    pub rip_sound: i32,
    /// -1 if it is no faster with fast monsters.
    pub fast_speed: i32,
    pub melee_range: Fixed,
}

impl Kind {
    /// As DSDHacked starts a new one.
    pub fn blank(number: i32) -> Self {
        Self { number, fast_speed: -1, melee_range: MELEE_RANGE, ..Self::default() }
    }

    /// Sets a field by its place in a patch's list of them: vanilla's 23, then MBF21's.
    pub fn set(&mut self, slot: usize, value: i32) {
        let field = match slot {
            0 => &mut self.editor_number,
            1 => &mut self.spawn_frame,
            2 => &mut self.health,
            3 => &mut self.see_frame,
            4 => &mut self.see_sound,
            5 => &mut self.reaction_time,
            6 => &mut self.attack_sound,
            7 => &mut self.pain_frame,
            8 => &mut self.pain_chance,
            9 => &mut self.pain_sound,
            10 => &mut self.melee_frame,
            11 => &mut self.missile_frame,
            12 => &mut self.death_frame,
            13 => &mut self.gib_frame,
            14 => &mut self.death_sound,
            15 => &mut self.speed,
            16 => &mut self.radius.0,
            17 => &mut self.height.0,
            18 => &mut self.mass,
            19 => &mut self.damage,
            20 => &mut self.active_sound,
            21 => return self.flags = value as u32,
            22 => &mut self.raise_frame,
            23 => return self.dropped_item = (value > 0).then(|| value - 1),
            24 => return self.infighting_group = Some(value),
            25 if value < 0 => return self.projectile_group = ProjectileGroup::Alone,
            25 => return self.projectile_group = ProjectileGroup::Numbered(value),
            26 => return self.splash_group = Some(value),
            27 => return self.flags2 = value as u32,
            28 => &mut self.rip_sound,
            29 => &mut self.fast_speed,
            30 => &mut self.melee_range.0,
            _ => return,
        };
        *field = value;
    }
}

identity!(Frame, Kind);

/// The bits of a weapon's `flags`.
pub mod weapon_flag {
    pub const NO_THRUST: u32 = 1;
    pub const SILENT: u32 = 2;
    pub const NO_AUTOFIRE: u32 = 4;
    pub const FLEE_MELEE: u32 = 8;
    pub const AUTOSWITCH_FROM: u32 = 16;
    pub const NO_AUTOSWITCH_TO: u32 = 32;
}

#[derive(Clone, Copy, Default)]
pub struct Weapon {
    /// A place in `Player::ammo`, or past them for none.
    pub ammo: i32,
    pub up_frame: i32,
    pub down_frame: i32,
    pub ready_frame: i32,
    pub attack_frame: i32,
    pub flash_frame: i32,
    pub ammo_per_shot: i32,
    /// A patch gave `ammo_per_shot`, which under MBF21 then binds vanilla's actions too.
    pub has_own_ammo_per_shot: bool,
    pub flags: u32,
}

impl Weapon {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// A patch's `Misc` and `Ammo` sections.
#[derive(Clone)]
pub struct Numbers {
    pub initial_health: i32,
    pub initial_bullets: i32,
    /// From medikits. Unlike vanilla, Boom applies a patch's number to them, and twice that to bonuses.
    pub max_health: i32,
    pub max_armor: i32,
    pub green_armor_class: i32,
    pub blue_armor_class: i32,
    pub max_soulsphere: i32,
    pub soulsphere_health: i32,
    pub megasphere_health: i32,
    pub bfg_cells: i32,
    pub species_infight: bool,
    pub max_ammo: [i32; 4],
    pub clip_ammo: [i32; 4],
}

impl Default for Numbers {
    fn default() -> Self {
        Self {
            initial_health: 100,
            initial_bullets: 50,
            max_health: 100,
            max_armor: 200,
            green_armor_class: 1,
            blue_armor_class: 2,
            max_soulsphere: 200,
            soulsphere_health: 100,
            megasphere_health: 200,
            bfg_cells: 40,
            species_infight: false,
            max_ammo: [200, 50, 300, 50],
            clip_ammo: [10, 4, 20, 1],
        }
    }
}

pub struct Tables {
    pub frames: Vec<Frame>,
    pub kinds: Vec<Kind>,
    pub weapons: [Weapon; 9],
    pub numbers: Numbers,
    /// The kind of the player's helpers.
    pub helper: i32,
}

impl Tables {
    /// A number beyond the table, which an action can work out, counts as 0.
    #[inline]
    pub fn frame(&self, number: i32) -> &Frame {
        self.frames.get(number as usize).unwrap_or_else(|| &self.frames[0])
    }

    pub fn kind(&self, number: i32) -> Option<&Kind> {
        self.kinds.get(number as usize)
    }

    pub fn weapon(&self, number: i32) -> &Weapon {
        self.weapons.get(number as usize).unwrap_or(&self.weapons[0])
    }
}
