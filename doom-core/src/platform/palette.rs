//! The palettes, at every gamma level.

use std::cell::{Cell, OnceCell};

use crate::ffi::*;

type Palette = [u8; 768];

struct Palettes {
    lump: &'static [Palette],
    /// The lump's palettes at gamma level 1, then 2, and so on.
    brightened: Vec<Palette>,
}

static PALETTES: Single<OnceCell<Palettes>> = Single(OnceCell::new());
static CHOSEN: Single<Cell<usize>> = Single(Cell::new(0));

/// Plain, eight of pain, four of pickups, and the radiation suit's.
const TINTS: usize = 14;

pub fn install(playpal: &'static [u8]) -> Result<(), String> {
    let lump = playpal.as_chunks().0;
    let lump = &lump[..lump.len().min(TINTS)];
    if lump.is_empty() {
        return Err("the game data has no palette".into());
    }
    let brighten = |curve: &'static [u8; 256]| {
        lump.iter().map(|palette: &Palette| palette.map(|level| curve[usize::from(level)]))
    };
    PALETTES
        .get_or_init(|| Palettes { lump, brightened: gammatable[1..].iter().flat_map(brighten).collect() });
    Ok(())
}

pub fn choose_plain() {
    CHOSEN.set(0);
}

/// The palette last chosen, at the entered seat's gamma.
pub fn current() -> &'static Palette {
    let Some(Palettes { lump, brightened }) = PALETTES.get() else { return &[0; 768] };
    match usegamma.get() as usize {
        0 => &lump[CHOSEN.get()],
        gamma => &brightened[(gamma - 1) * lump.len() + CHOSEN.get()],
    }
}

/// Tells that one from all the others.
pub fn number() -> u32 {
    (usegamma.get() as usize * TINTS + CHOSEN.get()) as u32
}

/// The engine works the address out from a player's counters, so it may point anywhere.
#[unsafe(no_mangle)]
extern "C" fn I_SetPalette(palette: *const Palette) {
    let lump = PALETTES.get().map_or(&[][..], |palettes| palettes.lump);
    let tint = palette.addr().wrapping_sub(lump.as_ptr().addr()) / size_of::<Palette>();
    CHOSEN.set(if tint < lump.len() { tint } else { 0 });
}
