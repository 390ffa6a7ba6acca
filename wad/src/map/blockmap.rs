//! The grid that lists the lines in each block of a map: read, or built where the map's own will not do.

use super::Level;
use super::records::{Line, Short, Vertex};
use crate::{Error, refuse};

const BLOCK: i64 = 128;
/// The most numbers that the lump's 16-bit offsets can serve.
const MAX_WORDS: usize = u16::MAX as usize;
/// The most times that a built blockmap may list a line.
const MAX_ENTRIES: usize = 1 << 22;

pub(super) struct Blockmap {
    /// The origin's x and y in map units, and the width and height in blocks.
    pub(super) header: [i32; 4],
    /// For each block, where in `lists` its own starts.
    pub(super) offsets: Vec<i32>,
    /// Lines' numbers. Each list ends with [`Short::NONE`].
    pub(super) lists: Vec<Short>,
}

impl Blockmap {
    /// The map's own, if it is sound.
    pub(super) fn read(level: &Level) -> Option<Self> {
        if Self::is_overflowed(level) { None } else { Self::read_words(level) }
    }

    /// The lump if its offsets all lead to lists, even if they have overflowed and lead to the wrong ones.
    pub(super) fn read_words(level: &Level) -> Option<Self> {
        // A list may run on past the last offset.
        let words = &level.all::<Short>()[..level.count::<Short>().min(1 << 17)];
        // Lists may share their tails, so judge every place where one could start, from the end.
        let mut starts_list = vec![false; words.len() + 1];
        for (at, &word) in words.iter().enumerate().rev() {
            starts_list[at] =
                word == Short::NONE || (word.index() < level.count::<Line>() && starts_list[at + 1]);
        }
        let (header @ [_, _, width, height], rest) = words.split_first_chunk()?;
        let offsets = rest.get(..width.index() * height.index())?;
        let sound = |offset: &Short| starts_list.get(offset.index()) == Some(&true);
        (width.get() > 0 && height.get() > 0 && offsets.iter().all(sound)).then(|| Self {
            header: header.map(|word| word.get().into()),
            offsets: offsets.iter().map(|offset| offset.index() as i32).collect(),
            lists: words.into(),
        })
    }

    /// Whether the lump has outgrown its offsets, as a large map's does through no fault of its own.
    pub(super) fn is_overflowed(level: &Level) -> bool {
        level.count::<Short>() > MAX_WORDS
    }

    /// The origin and the order within a list decide collisions, so they are those of Boom's builder, with which
    /// demos of such maps were recorded: line 0, and then the block's lines from the highest down. A lump that has
    /// been cut to its header keeps that grid.
    pub(super) fn build(level: &Level) -> Result<Self, Error> {
        let (origin, [width, height]) = match *level.all::<Short>() {
            [x, y, width, height] => {
                ([x, y].map(|it| it.get().into()), [width, height].map(|it| it.get().into()))
            }
            _ => {
                let [origin, far] = level.bounds();
                (origin, [0, 1].map(|axis| (far[axis] - origin[axis]) / BLOCK + 1))
            }
        };
        let vertexes = level.all::<Vertex>();
        let point = |end: Short| [0, 1].map(|at| i64::from(vertexes[end.index()].at[at].get()) - origin[at]);
        let mut entries = Vec::new();
        for (number, line) in level.all::<Line>().iter().enumerate().rev() {
            let blocks = crossed(line.ends.map(point))
                .filter(|[x, y]| (0..width).contains(x) && (0..height).contains(y));
            entries.extend(blocks.map(|[x, y]| ((y * width + x) as i32, Short::from(number as i16))));
            if entries.len() > MAX_ENTRIES {
                refuse!("the map is too large: its lines cross more than {MAX_ENTRIES} blocks in all");
            }
        }
        entries.sort_by_key(|&(block, _)| block);

        // Empty blocks share the first list.
        let mut lists = vec![Short::default(), Short::NONE];
        let mut offsets = vec![0; (width * height) as usize];
        for list in entries.chunk_by(|a, b| a.0 == b.0) {
            offsets[list[0].0 as usize] = lists.len() as i32;
            lists.push(Short::default());
            lists.extend(list.iter().map(|&(_, line)| line));
            lists.push(Short::NONE);
        }
        Ok(Self { header: [origin[0], origin[1], width, height].map(|it| it as i32), offsets, lists })
    }
}

/// The column and row of each block that a line touches.
fn crossed(mut ends: [[i64; 2]; 2]) -> impl Iterator<Item = [i64; 2]> {
    let block = |at: i64| at.div_euclid(BLOCK);
    ends.sort_unstable();
    let [[west, from], [east, to]] = ends;
    (block(west)..=block(east)).flat_map(move |column| {
        let y_at = |x: i64| from + ((x.clamp(west, east) - west) * (to - from)).div_euclid(east - west);
        let [enters, leaves] =
            if west == east { [from, to] } else { [column, column + 1].map(|edge| y_at(edge * BLOCK)) };
        (block(enters.min(leaves))..=block(enters.max(leaves))).map(move |row| [column, row])
    })
}
