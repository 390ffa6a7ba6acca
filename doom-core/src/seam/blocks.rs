//! The lines in each block, under the later rules.
//!
//! Where a map's own lists will not do, the `wad` crate has built some. The ports of these rules list a line that
//! grazes a block a little differently, and that decides the order in which things meet lines. So those are built again.

use later::map::Blockmap;
use later::{Fixed, Line};

use super::handles;

const BLOCK: i64 = 128;
const END: u16 = u16::MAX;

/// `lump` is as the `wad` crate gives it. The lines' ends are where the map has them.
pub fn read(lump: &[u8], [columns, rows, left, bottom]: [i32; 4], lines: &[Line]) -> Blockmap {
    let (starts, lists) = lump[16..].split_at(4 * (columns * rows) as usize);
    let starts = Vec::from_iter(starts.as_chunks().0.iter().map(|&start| i32::from_le_bytes(start)));
    let (left, bottom, things) = (Fixed(left), Fixed(bottom), handles::blocks());
    let mut blockmap =
        Blockmap { left, bottom, columns, rows, starts: &[], lists: &[], has_leading_zeros: false, things };
    // A map's own lists lie behind its header. Ours begin at once.
    let (starts, lists) = if starts.iter().any(|&start| start < 4) {
        build(&blockmap, lines)
    } else {
        let lists = Vec::from_iter(lists.as_chunks().0.iter().map(|&number| u16::from_le_bytes(number)));
        // dsda-doom looks for them only in a map's own lump.
        blockmap.has_leading_zeros = starts.iter().all(|&start| lists.get(start as usize) == Some(&0));
        (starts, lists)
    };
    Blockmap { starts: starts.leak(), lists: lists.leak(), ..blockmap }
}

/// Each list has line 0, and then the block's lines from the highest down. Empty blocks share the first.
fn build(grid: &Blockmap, lines: &[Line]) -> (Vec<i32>, Vec<u16>) {
    let from_origin = |[x, y]: [Fixed; 2]| [x.whole() - grid.left.whole(), y.whole() - grid.bottom.whole()];
    let mut entries = Vec::new();
    for line in lines {
        let blocks = met([line.v1, line.v2].map(|end| from_origin(end).map(i64::from)));
        let blocks = blocks.into_iter().filter_map(|[column, row]| grid.index(column as i32, row as i32));
        entries.extend(blocks.map(|block| (block, line.number as u16)));
    }
    entries.sort_unstable_by(|a, b| b.cmp(a));
    entries.dedup();
    let (mut starts, mut lists) = (vec![0; (grid.columns * grid.rows) as usize], vec![0, END]);
    for list in entries.chunk_by(|a, b| a.0 == b.0) {
        starts[list[0].0] = lists.len() as i32;
        lists.extend([0].into_iter().chain(list.iter().map(|&(_, line)| line)).chain([END]));
    }
    (starts, lists)
}

/// The blocks of a line's ends, and those before and after each edge of a block that it crosses. Some come twice.
fn met([from, to]: [[i64; 2]; 2]) -> Vec<[i64; 2]> {
    let block = |at: i64| at.div_euclid(BLOCK);
    let mut blocks = vec![from.map(block), to.map(block)];
    for (along, across) in [(0, 1), (1, 0)] {
        let (run, rise) = (to[along] - from[along], to[across] - from[across]);
        let mut add = |edge, row| blocks.push(if along == 0 { [edge, row] } else { [row, edge] });
        for edge in block(from[along].min(to[along])) + 1..=block(from[along].max(to[along])) {
            let at = from[across] + rise * (edge * BLOCK - from[along]) / run;
            let (row, is_corner) = (block(at), at % BLOCK == 0);
            // A line that runs due east counts as one that rises.
            let rises = run * rise > 0 || (along == 0 && rise == 0 && run > 0);
            add(edge, row);
            add(edge - 1, row - i64::from(is_corner && rises));
            if is_corner && run * rise < 0 && at > from[across].min(to[across]) {
                add(edge, row - 1);
            }
        }
    }
    blocks
}
