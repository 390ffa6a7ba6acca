//! Bakes the game data's pictures and tables.

use wad::Bundle;

use crate::ffi::*;
use crate::platform::strings;

/// The sprites that follow vanilla's. After them come DEHEXTRA's `SP00` to `SP99`.
const MBF_SPRITES: [&str; 7] = ["TNT1", "DOGS", "PLS1", "PLS2", "BON3", "BON4", "BLD2"];
const VANILLA_SPRITES: usize = 138;

unsafe extern "C" {
    safe fn ed_render_init();
    fn ed_bake_blend(own: Option<&'static [u8; 1 << 16]>);
    fn ed_bake_later_sprites(names: *const Option<Text>, count: i32);
    fn ed_set_wide_pictures(middles_and_wholes: *const [*const u8; 2], count: i32);
}

pub fn init(bundle: &Bundle<'static>) {
    ed_render_init();
    let blend = bundle.extensions.tranmap.as_ref().and_then(|name| bundle.lump(name)?.first_chunk());
    let pair = |lump: &wad::Lump| Some([lump.data.as_ptr(), wad::uncropped(lump.data)?.as_ptr()]);
    let wide = Vec::from_iter(bundle.lumps.iter().filter_map(pair)).leak();
    // SAFETY: none of them is ever freed, and each whole picture is sound.
    unsafe {
        ed_bake_blend(blend);
        ed_set_wide_pictures(wide.as_ptr(), wide.len() as i32);
    }
}

/// Follows the engine's start-up, which makes vanilla's table of sprites.
pub fn bake_later_sprites(bundle: &Bundle) {
    let name = |name: &str| Some(strings::leak(name.as_bytes()));
    let mut names = vec![None; VANILLA_SPRITES];
    names.extend(MBF_SPRITES.map(name));
    names.extend((0..100).map(|number| name(&format!("SP{number:02}"))));
    for (&number, own) in &bundle.later.sprites {
        names.resize(names.len().max(usize::from(number) + 1), None);
        names[usize::from(number)] = name(own);
    }
    // SAFETY: there are so many.
    unsafe { ed_bake_later_sprites(names.as_ptr(), names.len() as i32) }
}
