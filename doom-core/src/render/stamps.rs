//! The flat pictures of a layered frame, which c/render lists here instead of drawing them.

use std::cell::RefCell;

use model::{Area, Cutout, Shade, Size, Stamp};

use crate::ffi::*;
use crate::platform::lumps;

/// A larger picture is drawn, not listed.
const MOST_PIXELS: u64 = 1 << 18;
/// So is any after this many, which is twice the longest text.
const MOST_STAMPS: usize = 4096;

#[derive(Default)]
struct List {
    stamps: Vec<Stamp>,
    /// What the pictures of the present layer cover.
    covered: Vec<Area>,
}

static LIST: Single<RefCell<List>> = Single(RefCell::new(List { stamps: Vec::new(), covered: Vec::new() }));

pub fn begin_layer(corner: [i32; 2], clip: Area) {
    let list = &mut *LIST.borrow_mut();
    list.covered.clear();
    list.stamps.push(Stamp::Layer { corner, clip });
}

/// Empties the list.
pub fn take() -> Vec<Stamp> {
    LIST.take().stamps
}

/// Lists a patch, unless it cannot be. Returns whether it did.
fn add(patch: *const u8, stamp: impl FnOnce(u32, Size) -> (Stamp, Area)) -> bool {
    let list = &mut *LIST.borrow_mut();
    let found = lumps::starting_at(patch).and_then(|(lump, bytes)| Some((lump, size_of_patch(bytes)?)));
    let found = found.filter(|(_, size)| size.pixels() <= MOST_PIXELS && list.stamps.len() < MOST_STAMPS);
    let Some((stamp, area)) = found.map(|(lump, size)| stamp(lump, size)) else { return false };
    list.stamps.push(stamp);
    list.covered.push(area);
    true
}

#[unsafe(no_mangle)]
extern "C" fn ed_list_patch(patch: *const u8, left: i32, top: i32, flipped: i32) -> i32 {
    let stamp = |lump, Size { width, height }| {
        let area = Area { left, top, width: width as i32, height: height as i32 };
        (Stamp::Picture { lump, at: [left, top], is_flipped: flipped != 0 }, area)
    };
    add(patch, stamp).into()
}

#[unsafe(no_mangle)]
extern "C" fn ed_has_listed() -> i32 {
    (!LIST.borrow().covered.is_empty()).into()
}

/// The status bar wipes the place of each number, which matters only where an earlier picture lies.
#[unsafe(no_mangle)]
extern "C" fn ed_list_erasure(area: &Area) {
    let list = &mut *LIST.borrow_mut();
    if list.covered.iter().any(|other| other.meets(*area)) {
        list.stamps.push(Stamp::Erase(*area));
    }
}

/// `usual` is the number of the colormap, or -1. `sampling` is the first column, the start and the step.
#[unsafe(no_mangle)]
extern "C" fn ed_list_weapon(
    patch: *const u8,
    colormap: Option<&[u8; 256]>,
    usual: i32,
    sampling: &[i32; 5],
) -> i32 {
    let shade =
        colormap.map_or(Shade::Shadow, |colours| Shade::Colours(usual.try_into().ok(), (*colours).into()));
    let [first, column, row, across, down] = *sampling;
    let stamp = |lump, _| {
        (Stamp::Weapon { lump, shade, first, start: [column, row], step: [across, down] }, Area::default())
    };
    add(patch, stamp).into()
}

fn size_of_patch(patch: &[u8]) -> Option<Size> {
    let &[a, b, c, d] = patch.first_chunk()?;
    let [width, height] = [[a, b], [c, d]].map(|side| u32::try_from(i16::from_le_bytes(side)).ok());
    Some(Size { width: width?, height: height? })
}

/// The pixels of a lump that was listed. Its posts may reach below its stated height, as they do when it is drawn.
pub fn cutout(lump: u32) -> Cutout {
    let patch = lumps::bytes_of(lump);
    let Size { width, height } = size_of_patch(patch).unwrap_or(Size { width: 0, height: 0 });
    let columns = || (0..width as usize).flat_map(|x| posts(patch, x).map(move |post| (x, post)));
    let reach = columns().map(|(_, (row, texels))| row + texels.len()).max().unwrap_or(0);
    let height = reach.min(height as usize + model::HEIGHT);
    let (mut pixels, mut mask) = (vec![0; width as usize * height], vec![0; width as usize * height]);
    for (x, (row, texels)) in columns() {
        for (y, &texel) in (row..height).zip(texels) {
            (pixels[y * width as usize + x], mask[y * width as usize + x]) = (texel, 1);
        }
    }
    Cutout { size: Size { width, height: height as u32 }, pixels, mask }
}

/// Each post of a column: its first row and its texels.
fn posts(patch: &[u8], column: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let offset = patch.get(8 + 4 * column..).and_then(<[u8]>::first_chunk);
    let mut rest = offset.and_then(|&at| patch.get(u32::from_le_bytes(at) as usize..)).unwrap_or_default();
    let mut row = 0;
    std::iter::from_fn(move || {
        let (&[start @ ..=254, length, _], after) = rest.split_first_chunk()? else { return None };
        let (texels, after) = after.split_at_checked(length.into())?;
        // In a tall patch, a row that is not below the last one counts from it.
        row = if usize::from(start) > row { start.into() } else { row + usize::from(start) };
        rest = after.get(1..).unwrap_or_default();
        Some((row, texels))
    })
}
