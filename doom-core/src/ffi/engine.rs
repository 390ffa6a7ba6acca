//! The C globals and functions that Rust uses. A function is `safe` here only if it takes any value of its
//! arguments; checked.rs has the rest.

use std::cell::Cell;
use std::ffi::c_void;

use model::{HEIGHT, SEATS, WIDTH};

use super::*;

/// A map's arrays, as `c/maps.c` keeps them.
#[repr(C)]
pub struct Geometry(c_void);

/// Bodies that stay in a netgame before the oldest goes.
pub const BODY_QUEUE: usize = 32;

unsafe extern "C" {
    // The game data.
    pub safe static gamemode: Int;
    pub safe static gamemission: Int;
    pub safe static gameversion: Int;
    pub safe static lumpinfo: Cell<*const lumpinfo_t>;
    pub safe static numlumps: Int;
    pub safe static numtextures: Int;
    pub safe static numflats: Int;
    pub safe static skyflatnum: Int;
    pub safe static states: [state_t; NUMSTATES];
    pub safe static mobjinfo: [mobjinfo_t; NUMMOBJTYPES];
    pub safe static maxammo: [Int; NUMAMMO];
    pub safe static S_sfx: [sfxinfo_t; NUMSFX];
    pub safe static S_music: [musicinfo_t; NUMMUSIC];
    pub safe static finesine: [i32; 10240];
    pub safe static gammatable: [[u8; 256]; 5];

    // The game.
    pub safe static gamestate: Int;
    pub safe static wipegamestate: Int;
    pub safe static gameaction: Int;
    pub safe static gameskill: Int;
    pub safe static gameepisode: Int;
    pub safe static gamemap: Int;
    pub safe static gametic: Int;
    pub safe static netgame: Int;
    pub safe static deathmatch: Int;
    pub safe static nomonsters: Int;
    pub safe static fastparm: Int;
    pub safe static respawnparm: Int;
    pub safe static respawnmonsters: Int;
    pub safe static demoplayback: Int;
    pub safe static paused: Int;
    pub safe static secretexit: Int;
    pub safe static rndindex: Int;
    pub safe static prndindex: Int;
    pub safe static skytexture: Int;
    pub safe static players: [player_t; SEATS];
    pub safe static playeringame: [Int; SEATS];
    pub safe static ed_fuel: Int;
    pub safe static ed_complevel: Int;
    pub safe static ed_has_endless_cheats: Int;
    pub safe static ed_action_depth: Int;

    // The level.
    pub safe static leveltime: Int;
    pub safe static totalkills: Int;
    pub safe static totalitems: Int;
    pub safe static totalsecret: Int;
    pub safe static thinkercap: thinker_t;
    pub safe static validcount: Int;
    pub safe static playerstarts: [mapthing_t; SEATS];
    pub safe static deathmatchstarts: [mapthing_t; MAX_DM_STARTS];
    pub safe static deathmatch_p: Cell<*const mapthing_t>;
    pub safe static bodyque: [Ref<mobj_t>; BODY_QUEUE];
    pub safe static bodyqueslot: Int;
    pub safe static itemrespawnque: [mapthing_t; ITEMQUESIZE];
    pub safe static itemrespawntime: [Int; ITEMQUESIZE];
    pub safe static iquehead: Int;
    pub safe static iquetail: Int;
    pub safe static braintargets: [Ref<mobj_t>; ED_BRAIN_TARGETS];
    pub safe static numbraintargets: Int;
    pub safe static braintargeton: Int;
    pub safe static ed_brain_skips: Int;
    pub safe static activeplats: [Ref<plat_t>; MAXPLATS];
    pub safe static activeceilings: [Ref<ceiling_t>; MAXCEILINGS];
    pub safe static buttonlist: [button_t; MAXBUTTONS];
    pub safe static onground: Int;
    pub safe static attackrange: Int;
    pub safe static opentop: Int;
    pub safe static openbottom: Int;
    pub safe static tmfloorz: Int;
    pub safe static tmceilingz: Int;
    pub safe static bmapwidth: Int;
    pub safe static bmapheight: Int;
    pub safe static bmaporgx: Int;
    pub safe static bmaporgy: Int;
    pub safe static ed_block_count: Int;
    pub(super) safe static blocklinks: Array<Ref<mobj_t>>;
    pub(super) safe static sectors: Array<sector_t>;
    pub(super) safe static numsectors: Int;
    pub(super) safe static subsectors: Array<subsector_t>;
    pub(super) safe static numsubsectors: Int;
    pub(super) safe static lines: Array<line_t>;
    pub(super) safe static ed_line_marks: Array<Int>;
    pub(super) safe static numlines: Int;
    pub(super) safe static sides: Array<side_t>;
    pub(super) safe static numsides: Int;

    // The seat that is entered.
    pub safe static consoleplayer: Int;
    pub safe static automapactive: Int;
    pub safe static menuactive: Int;
    pub safe static saveStringEnter: Int;
    pub safe static message_dontfuckwithme: Int;
    pub safe static showMessages: Int;
    pub safe static mouseSensitivity: Int;
    pub safe static screenblocks: Int;
    pub safe static detailLevel: Int;
    pub safe static usegamma: Int;
    pub safe static sfxVolume: Int;
    pub safe static musicVolume: Int;
    pub safe static quickSaveSlot: Int;

    pub safe static ed_lasting_intermission_variables: Table;
    pub safe static ed_intermission_variables: Table;
    pub safe static ed_finale_variables: Table;
    pub safe static ed_face_variables: Table;
    pub safe static ed_cheat_variables: Table;
    pub safe static ed_automap_variables: Table;
    pub safe static ed_option_variables: Table;
    pub safe static ed_menu_variables: Table;
    pub safe static ed_slot_variables: Table;

    pub safe static ed_tints_sky: Int;
    pub safe static ed_flat_offsets: Cell<*const [Int; 4]>;
    pub safe static I_VideoBuffer: Ref<Cell<[u8; WIDTH * HEIGHT]>>;

    // Baking.
    pub safe fn P_Init();
    pub safe fn HU_Init();
    pub safe fn M_Init();
    pub safe fn ed_patched_number(table: u32, index: u32, slot: u32) -> Option<&'static Int>;
    pub safe fn ed_patch_cheat(place: u32, letters: Text);
    pub safe fn ed_named_string(name: Text) -> Option<Text>;
    pub safe fn ed_class_actions();
    pub safe fn ed_status_bar_init();
    pub safe fn ed_automap_init();
    pub safe fn R_TextureNumForName(name: Text) -> i32;
    pub safe fn R_FlatNumForName(name: Text) -> i32;

    // The world.
    pub safe fn ed_use_geometry(geometry: &Geometry);
    pub safe fn R_PointInSubsector(x: i32, y: i32) -> &'static subsector_t;
    pub safe fn R_PointToAngle2(x1: i32, y1: i32, x2: i32, y2: i32) -> u32;
    pub safe fn M_Random() -> i32;
    pub safe fn P_InitThinkers();
    pub safe fn P_SpawnMapThing(record: &mapthing_t);
    pub safe fn P_SpawnPlayer(start: &mapthing_t);
    pub safe fn P_SpawnSpecials();
    pub safe fn P_CheckPosition(thing: &mobj_t, x: i32, y: i32) -> i32;
    pub safe fn ed_is_in_map(x: i32, y: i32) -> i32;
    pub safe fn ed_has_picture(state: &state_t) -> i32;
    pub safe fn P_RemoveMobj(thing: &mobj_t);
    pub safe fn P_TouchSpecialThing(item: &mobj_t, toucher: &mobj_t);
    pub safe fn P_SetupPsprites(player: &player_t);
    pub safe fn P_Ticker();
    pub safe fn G_DoCompleted();
    pub safe fn G_ExitLevel();
    pub safe fn WI_Ticker();
    pub safe fn F_StartFinale();
    pub safe fn ed_intermission_resume();
    pub safe fn ed_later_intermission_tic(is_mbf: i32, game_seconds: i32);
    pub safe fn ed_next_episode() -> i32;
    pub safe fn ed_next_map() -> i32;
    pub safe fn ed_finale_tic() -> u32;

    // Only their addresses are used: they tell what kind a thinker is.
    pub fn P_MobjThinker(thinker: *mut c_void);
    pub fn T_VerticalDoor(thinker: *mut c_void);
    pub fn T_MoveFloor(thinker: *mut c_void);
    pub fn T_PlatRaise(thinker: *mut c_void);
    pub fn T_MoveCeiling(thinker: *mut c_void);
    pub fn T_FireFlicker(thinker: *mut c_void);
    pub fn T_LightFlash(thinker: *mut c_void);
    pub fn T_StrobeFlash(thinker: *mut c_void);
    pub fn T_Glow(thinker: *mut c_void);

    // A seat.
    pub safe fn M_Ticker();
    pub safe fn ed_menu_key(key: i32, letter: i32, clock: u32, level: Text) -> i32;
    pub safe fn ed_menu_open();
    pub safe fn ed_menu_start_on_slot(slot: u32);
    pub safe fn ed_menu_asks() -> i32;
    pub safe fn ed_menu_point(x: i32, y: i32) -> i32;
    pub safe fn ed_menu_tell_map_is_missing();
    pub safe fn ed_automap_key(down: i32, key: i32, letter: i32) -> i32;
    pub safe fn ed_automap_tic();
    pub safe fn ed_cheat_letter(letter: i32);
    pub safe fn ed_face_start(weapons: i32);
    pub safe fn ed_face_tic(random: i32);

    // Drawing.
    pub safe fn ed_animate(time: i32);
    pub safe fn ed_status_bar_draw(shown: i32);
    pub safe fn ed_draw_level_name(lump: Text);
    pub safe fn ed_intermission_draw();
    pub safe fn ed_finale_draw();
    pub safe fn ed_menu_draw();
}
