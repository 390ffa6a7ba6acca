//! The engine's structs, under its own names. The build checks every size and offset against C.

use std::cell::Cell;

use super::{Int, Ref, Short, Text};

#[repr(C)]
pub struct thinker_t {
    pub prev: Ref<thinker_t>,
    pub next: Ref<thinker_t>,
    pub function: Cell<usize>,
}

#[repr(C)]
pub struct mapthing_t {
    pub x: Short,
    pub y: Short,
    pub angle: Short,
    pub type_: Short,
    pub options: Short,
    /// One more than its place in THINGS; 0 for none.
    pub record: Cell<u16>,
}

#[repr(C)]
pub struct mobj_t {
    pub thinker: thinker_t,
    pub x: Int,
    pub y: Int,
    pub z: Int,
    pub snext: Ref<mobj_t>,
    pub sprev: Ref<mobj_t>,
    pub angle: Int,
    pub sprite: Int,
    pub frame: Int,
    pub bnext: Ref<mobj_t>,
    pub bprev: Ref<mobj_t>,
    pub subsector: Ref<subsector_t>,
    pub floorz: Int,
    pub ceilingz: Int,
    pub radius: Int,
    pub height: Int,
    pub momx: Int,
    pub momy: Int,
    pub momz: Int,
    pub validcount: Int,
    pub type_: Int,
    pub info: Ref<mobjinfo_t>,
    pub tics: Int,
    pub state: Ref<state_t>,
    pub flags: Int,
    pub health: Int,
    pub movedir: Int,
    pub movecount: Int,
    pub target: Ref<mobj_t>,
    pub reactiontime: Int,
    pub threshold: Int,
    pub player: Ref<player_t>,
    pub lastlook: Int,
    pub spawnpoint: mapthing_t,
    pub tracer: Ref<mobj_t>,
    /// One more than the block whose list it is in; 0 for none.
    pub block: Int,
    /// Whether it is in its sector's list.
    pub in_sector: Int,
    /// One more than its place in the order of linking; 0 if it has not been linked since the level began.
    pub linked_at: Int,
    /// Its place in the state being written.
    pub number: Int,
}

#[repr(C)]
pub struct state_t {
    pub sprite: Int,
    pub frame: Int,
    pub tics: Int,
    pub action: Cell<usize>,
    pub nextstate: Int,
    pub misc1: Int,
    pub misc2: Int,
}

#[repr(C)]
pub struct mobjinfo_t {
    pub doomednum: Int,
    pub spawnstate: Int,
    pub spawnhealth: Int,
    pub seestate: Int,
    pub seesound: Int,
    pub reactiontime: Int,
    pub attacksound: Int,
    pub painstate: Int,
    pub painchance: Int,
    pub painsound: Int,
    pub meleestate: Int,
    pub missilestate: Int,
    pub deathstate: Int,
    pub xdeathstate: Int,
    pub deathsound: Int,
    pub speed: Int,
    pub radius: Int,
    pub height: Int,
    pub mass: Int,
    pub damage: Int,
    pub activesound: Int,
    pub flags: Int,
    pub raisestate: Int,
}

#[repr(C)]
pub struct ticcmd_t {
    pub forwardmove: Cell<i8>,
    pub sidemove: Cell<i8>,
    pub angleturn: Short,
    pub chatchar: Cell<u8>,
    pub buttons: Cell<u8>,
    pub consistancy: Cell<u8>,
    pub buttons2: Cell<u8>,
    pub inventory: Int,
    pub lookfly: Cell<u8>,
    pub arti: Cell<u8>,
}

#[repr(C)]
pub struct pspdef_t {
    pub state: Ref<state_t>,
    pub tics: Int,
    pub sx: Int,
    pub sy: Int,
}

#[repr(C)]
pub struct player_t {
    pub mo: Ref<mobj_t>,
    pub playerstate: Int,
    pub cmd: ticcmd_t,
    pub viewz: Int,
    pub viewheight: Int,
    pub deltaviewheight: Int,
    pub bob: Int,
    pub health: Int,
    pub armorpoints: Int,
    pub armortype: Int,
    pub powers: [Int; 6],
    pub cards: [Int; 6],
    pub backpack: Int,
    pub frags: [Int; 4],
    pub readyweapon: Int,
    pub pendingweapon: Int,
    pub weaponowned: [Int; 9],
    pub ammo: [Int; 4],
    pub maxammo: [Int; 4],
    pub attackdown: Int,
    pub usedown: Int,
    pub cheats: Int,
    pub refire: Int,
    pub killcount: Int,
    pub itemcount: Int,
    pub secretcount: Int,
    pub message: Cell<Option<Text>>,
    pub damagecount: Int,
    pub bonuscount: Int,
    pub attacker: Ref<mobj_t>,
    pub extralight: Int,
    pub fixedcolormap: Int,
    pub colormap: Int,
    pub psprites: [pspdef_t; 2],
    pub didsecret: Int,
}

#[repr(C)]
pub struct vertex_t {
    pub x: Int,
    pub y: Int,
}

#[repr(C)]
pub struct degenmobj_t {
    pub thinker: thinker_t,
    pub x: Int,
    pub y: Int,
    pub z: Int,
}

#[repr(C)]
pub struct sector_t {
    pub floorheight: Int,
    pub ceilingheight: Int,
    pub floorpic: Short,
    pub ceilingpic: Short,
    pub lightlevel: Short,
    pub special: Short,
    pub tag: Short,
    /// One more than the number of the line that gives it a sky of its own; 0 for none.
    pub sky: Cell<u16>,
    pub soundtraversed: Int,
    pub soundtarget: Ref<mobj_t>,
    pub blockbox: [Int; 4],
    pub soundorg: degenmobj_t,
    pub validcount: Int,
    pub thinglist: Ref<mobj_t>,
    pub specialdata: Ref<thinker_t>,
    pub linecount: Int,
    pub lines: Cell<usize>,
}

#[repr(C)]
pub struct subsector_t {
    pub sector: &'static sector_t,
    pub numlines: Int,
    pub firstline: Int,
}

#[repr(C)]
pub struct side_t {
    pub textureoffset: Int,
    pub rowoffset: Int,
    pub toptexture: Short,
    pub bottomtexture: Short,
    pub midtexture: Short,
    pub sector: &'static sector_t,
}

#[repr(C)]
pub struct line_t {
    pub v1: &'static vertex_t,
    pub v2: &'static vertex_t,
    pub dx: Int,
    pub dy: Int,
    pub flags: Short,
    pub special: Short,
    pub tag: Short,
    pub sidenum: [Cell<u16>; 2],
    pub bbox: [Int; 4],
    pub slopetype: Int,
    pub frontsector: Ref<sector_t>,
    pub backsector: Ref<sector_t>,
    pub number: Int,
}

#[repr(C)]
pub struct button_t {
    pub line: Ref<line_t>,
    pub where_: Int,
    pub btexture: Int,
    pub btimer: Int,
    pub soundorg: Ref<degenmobj_t>,
}

#[repr(C)]
pub struct vldoor_t {
    pub thinker: thinker_t,
    pub type_: Int,
    pub sector: Ref<sector_t>,
    pub topheight: Int,
    pub speed: Int,
    pub direction: Int,
    pub topwait: Int,
    pub topcountdown: Int,
}

#[repr(C)]
pub struct floormove_t {
    pub thinker: thinker_t,
    pub type_: Int,
    pub crush: Int,
    pub sector: Ref<sector_t>,
    pub direction: Int,
    pub newspecial: Int,
    pub texture: Short,
    pub floordestheight: Int,
    pub speed: Int,
}

#[repr(C)]
pub struct plat_t {
    pub thinker: thinker_t,
    pub sector: Ref<sector_t>,
    pub speed: Int,
    pub low: Int,
    pub high: Int,
    pub wait: Int,
    pub count: Int,
    pub status: Int,
    pub oldstatus: Int,
    pub crush: Int,
    pub tag: Int,
    pub type_: Int,
}

#[repr(C)]
pub struct ceiling_t {
    pub thinker: thinker_t,
    pub type_: Int,
    pub sector: Ref<sector_t>,
    pub bottomheight: Int,
    pub topheight: Int,
    pub speed: Int,
    pub crush: Int,
    pub direction: Int,
    pub tag: Int,
    pub olddirection: Int,
}

#[repr(C)]
pub struct fireflicker_t {
    pub thinker: thinker_t,
    pub sector: Ref<sector_t>,
    pub count: Int,
    pub maxlight: Int,
    pub minlight: Int,
}

#[repr(C)]
pub struct lightflash_t {
    pub thinker: thinker_t,
    pub sector: Ref<sector_t>,
    pub count: Int,
    pub maxlight: Int,
    pub minlight: Int,
    pub maxtime: Int,
    pub mintime: Int,
}

#[repr(C)]
pub struct strobe_t {
    pub thinker: thinker_t,
    pub sector: Ref<sector_t>,
    pub count: Int,
    pub minlight: Int,
    pub maxlight: Int,
    pub darktime: Int,
    pub brighttime: Int,
}

#[repr(C)]
pub struct glow_t {
    pub thinker: thinker_t,
    pub sector: Ref<sector_t>,
    pub minlight: Int,
    pub maxlight: Int,
    pub direction: Int,
}

#[repr(C)]
pub struct lumpinfo_t {
    pub name: Cell<[u8; 8]>,
    pub wad_file: Cell<usize>,
    pub position: Int,
    pub size: Int,
    pub cache: Cell<*const u8>,
    pub next: Cell<usize>,
}

#[repr(C)]
pub struct sfxinfo_t {
    pub tagname: Cell<usize>,
    pub name: Cell<[u8; 9]>,
    pub priority: Int,
    pub link: Ref<sfxinfo_t>,
    pub pitch: Int,
    pub volume: Int,
    pub usefulness: Int,
    pub lumpnum: Int,
    pub numchannels: Int,
    pub driver_data: Cell<usize>,
}

#[repr(C)]
pub struct musicinfo_t {
    pub name: Cell<Option<Text>>,
    pub lumpnum: Int,
    pub data: Cell<usize>,
    pub handle: Cell<usize>,
}

#[repr(C)]
pub struct ed_variable_t {
    pub name: Option<Text>,
    pub address: *mut u8,
    pub size: u16,
    pub count: u16,
    pub stride: u16,
    pub initial: i32,
    pub min: i32,
    pub max: i32,
}

#[repr(C)]
pub struct ed_level_t {
    pub episode: i32,
    pub map: i32,
    pub title: Option<Text>,
    pub name_picture: Option<Text>,
    pub exit_picture: Option<Text>,
    pub enter_picture: Option<Text>,
    pub par_seconds: i32,
    pub next_episodes: [i32; 2],
    pub next_maps: [i32; 2],
    pub following_map: i32,
    pub stories: [Option<Text>; 2],
    pub story_flat: Option<Text>,
    pub story_picture: Option<Text>,
    pub ending: i32,
    pub end_picture: Option<Text>,
    pub skips_intermission: i32,
    pub has_boss_actions: i32,
    pub boss_actions: [[i32; 3]; 16],
}

#[repr(C)]
pub struct canvas_t {
    pub pixels: Cell<*mut u8>,
    pub scratch: Cell<*mut u8>,
    pub width: Int,
    pub height: Int,
    pub layer_width: Int,
    pub layer_height: Int,
    pub anchor: Int,
    pub pass: Int,
    pub lists: Int,
}
