//! The engine's directory of lumps, pointing into the bundle.

use std::cell::{Cell, OnceCell};

use crate::ffi::*;

/// THINGS to BLOCKMAP.
const MAP_LUMPS: usize = 10;

struct Directory {
    /// The bundle's lumps, then room for those of the map being baked.
    entries: Box<[lumpinfo_t]>,
    /// Sorted, with only the last lump of each name.
    by_name: Vec<([u8; 8], i32)>,
    /// The numbers of those that are not empty, in the order of their places in the bundle.
    by_place: Vec<u32>,
    bytes: Vec<&'static [u8]>,
}

static DIRECTORY: Single<OnceCell<Directory>> = Single(OnceCell::new());

pub fn install(lumps: &[wad::Lump<'static>]) {
    let directory = DIRECTORY.get_or_init(|| {
        let entries = lumpinfo_t::zeroed(lumps.len() + MAP_LUMPS);
        for (entry, lump) in entries.iter().zip(lumps) {
            entry.name.set(lump.name);
            point(entry, lump.data);
        }
        let mut by_name: Vec<_> = lumps.iter().zip(0..).map(|(lump, number)| (lump.name, number)).collect();
        by_name.sort_unstable_by_key(|&(name, number)| (u64::from_ne_bytes(name), -number));
        by_name.dedup_by_key(|&mut (name, _)| name);
        let bytes = Vec::from_iter(lumps.iter().map(|lump| lump.data));
        let mut by_place =
            Vec::from_iter((0..lumps.len() as u32).filter(|&at| !bytes[at as usize].is_empty()));
        by_place.sort_by_key(|&at| bytes[at as usize].as_ptr());
        by_place.dedup_by_key(|&mut at| bytes[at as usize].as_ptr());
        Directory { entries, by_name, by_place, bytes }
    });
    lumpinfo.set(directory.entries.as_ptr());
    numlumps.set(lumps.len() as i32);
}

/// The number and the bytes of the lump that the engine has this pointer to.
pub fn starting_at(start: *const u8) -> Option<(u32, &'static [u8])> {
    let Directory { by_place, bytes, .. } = DIRECTORY.get()?;
    let number = by_place[by_place.binary_search_by_key(&start, |&at| bytes[at as usize].as_ptr()).ok()?];
    Some((number, bytes[number as usize]))
}

pub fn bytes_of(lump: u32) -> &'static [u8] {
    DIRECTORY.get().and_then(|directory| directory.bytes.get(lump as usize).copied()).unwrap_or_default()
}

fn point(entry: &lumpinfo_t, data: &[u8]) {
    entry.cache.set(data.as_ptr());
    entry.size.set(data.len() as i32);
}

/// Lends a map's lumps to the engine. `load` is given the number of the first.
pub fn lending<T>(map: &[Vec<u8>; MAP_LUMPS], load: impl FnOnce(i32) -> T) -> T {
    let spare = DIRECTORY.get().map_or(&[][..], |directory| &directory.entries[numlumps.get() as usize..]);
    spare.iter().zip(map).for_each(|(entry, data)| point(entry, data));
    let loaded = load(numlumps.get());
    lumpinfo_t::zero(spare);
    loaded
}

/// The name ends at its eighth letter, or at a zero before that.
#[unsafe(no_mangle)]
extern "C" fn W_CheckNumForName(name: *const Cell<u8>) -> i32 {
    // SAFETY: the engine passes a string or an eight-byte field, and no byte past the end of either is read.
    let letters = (0..8).map(|at| unsafe { &*name.add(at) }.get()).take_while(|&letter| letter != 0);
    let mut key = [0; 8];
    key.iter_mut().zip(letters).for_each(|(slot, letter)| *slot = letter.to_ascii_uppercase());
    let by_name = DIRECTORY.get().map_or(&[][..], |directory| &directory.by_name);
    let found = by_name.binary_search_by_key(&u64::from_ne_bytes(key), |&(name, _)| u64::from_ne_bytes(name));
    found.map_or(-1, |at| by_name[at].1)
}
