//! The later rules' view of the engine's memory, and the engine's of theirs.
//!
//! This is sound because the layouts agree, which is checked here, and because while those rules are in force nothing
//! else makes a thing or chooses a frame. So every `mobj_t` that can be reached is then the start of a `Thing`.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use later::player::{Command, Overlay};
use later::units::{Link, Trigonometry};
use later::world::Game;
use later::{Fixed, Frame, Kind, Player, Thing};

use crate::ffi::*;

unsafe extern "C" {
    safe static finetangent: [i32; 4096];
    safe static tantoangle: [u32; 2049];
}

/// That one struct begins as another does, and then `size` of the rest: field by field, in pairs.
macro_rules! begins_as {
    ($ours:ty, $theirs:ty, $size:tt: $($own:ident $field:ident),*) => {
        const _: () = assert!(size_of::<$ours>() $size size_of::<$theirs>());
        $(const _: () = assert!(offset_of!($ours, $own) == offset_of!($theirs, $field));)*
    };
}

begins_as!(Thing, mobj_t, >: c_thinkers thinker, x x, y y, z z, c_sector_list snext, angle angle, sprite sprite,
    picture frame, next_in_block bnext, previous_in_block bprev, c_subsector subsector, floor_z floorz,
    ceiling_z ceilingz, radius radius, height height, mom_x momx, mom_y momy, mom_z momz, kind type_, c_info info,
    tics tics, frame state, flags flags, health health, move_dir movedir, move_count movecount, target target,
    reaction_time reactiontime, threshold threshold, player player, last_look lastlook, c_spawn_point spawnpoint,
    tracer tracer, block block, is_in_sector in_sector, number number);
const _: () = assert!(offset_of!(Thing, subsector) >= size_of::<mobj_t>());
begins_as!(Frame, state_t, >: sprite sprite, picture frame, tics tics, c_action action, next nextstate, misc misc1);
begins_as!(Kind, mobjinfo_t, >: editor_number doomednum, spawn_frame spawnstate, health spawnhealth, speed speed,
    radius radius, height height, flags flags, raise_frame raisestate);
begins_as!(Command, ticcmd_t, ==: forward forwardmove, side sidemove, turn angleturn, buttons buttons);
begins_as!(Overlay, pspdef_t, ==: frame state, tics tics, x sx, y sy);
begins_as!(Player, player_t, ==: body mo, life playerstate, command cmd, view_z viewz, view_height viewheight,
    delta_view_height deltaviewheight, bob bob, health health, armor_points armorpoints, armor_type armortype,
    powers powers, cards cards, backpack backpack, frags frags, ready_weapon readyweapon, pending_weapon pendingweapon,
    weapons weaponowned, ammo ammo, max_ammo maxammo, attack_down attackdown, use_down usedown, cheats cheats,
    refire refire, kills killcount, items itemcount, secrets secretcount, c_message message, damage_count damagecount,
    bonus_count bonuscount, attacker attacker, extra_light extralight, fixed_colormap fixedcolormap,
    overlays psprites, did_secret didsecret);

/// Each function sees a reference as one to another type.
macro_rules! views {
    ($($(#[$doc:meta])* $name:ident: $from:ty => $to:ty;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(it: &$from) -> &$to {
            // SAFETY: see the top of the file.
            unsafe { &*ptr::from_ref(it).cast() }
        }
    )*};
}

views! {
    as_mobj: Thing => mobj_t;
    as_c_player: Player => player_t;
    /// Only to be read.
    as_c_frame: Frame => state_t;
    /// Only to be read.
    as_c_kind: Kind => mobjinfo_t;
    as_fixed: Int => Cell<Fixed>;
    as_int: Cell<Fixed> => Int;
    as_players: [player_t; 4] => [Player; 4];
    as_offsets: [Int; 4] => [Cell<Fixed>; 4];
}

/// Whether the later rules are.
pub static IN_FORCE: Single<Cell<bool>> = Single(Cell::new(false));

/// # Panics
/// In a vanilla game.
pub fn as_thing(thing: &'static mobj_t) -> &'static Thing {
    assert!(IN_FORCE.get());
    // SAFETY: see the top of the file.
    unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(thing).addr()) }
}

/// The heads of the lists of things in the blocks of the map in use.
pub fn blocks() -> &'static [Link<Thing>] {
    // SAFETY: see the top of the file.
    unsafe { std::slice::from_raw_parts(all_blocks().as_ptr().cast(), all_blocks().len()) }
}

pub fn game() -> Game {
    Trigonometry { sines: &finesine, tangents: &finetangent, arctangents: &tantoangle }.install();
    Game {
        players: as_players(&players),
        is_seated: &playeringame,
        skill: &gameskill,
        episode: &gameepisode,
        map: &gamemap,
        netgame: &netgame,
        deathmatch: &deathmatch,
        no_monsters: &nomonsters,
        fast: &fastparm,
        respawn_monsters: &respawnmonsters,
        tic: &gametic,
        level_time: &leveltime,
        total_kills: &totalkills,
        total_items: &totalitems,
        total_secrets: &totalsecret,
        fuel: &ed_fuel,
        is_commercial: gamemode.get() == commercial,
        is_shareware: gamemode.get() == shareware,
        sky_flat: skyflatnum.get() as i16,
    }
}
