//! A checked map in the one form that the engine loads, whatever formats it came in.

use super::Level;
use super::blockmap::Blockmap;
use super::records::{Line, Node, Record, Seg, Short, Subsector, Vertex};
use super::tree::{self, Tree};
use crate::{Error, Map};

/// In place of a seg's angle: the engine takes that of its line.
const LINES_ANGLE: i32 = -1;

impl Map<'_> {
    /// The ten lumps, in a WAD's order. Five are little-endian 32-bit numbers, with lengths in 16.16 fixed point:
    ///
    /// | Lump | Holds |
    /// |---|---|
    /// | VERTEXES | x and y |
    /// | SEGS | Two vertexes, line, side, the angle in 16 bits or -1 for the line's, and offset |
    /// | SSECTORS | The number of segs, and the first |
    /// | NODES | x, y, dx, dy, two boxes, and two children, whose top bit marks a subsector |
    /// | BLOCKMAP | Vanilla's header, an offset for each block, and then the 16-bit lists that those count from |
    pub fn unpack(&self) -> Result<[Vec<u8>; 10], Error> {
        let level = Level(self.inflate()?);
        let tree = Tree::read(&level)?;
        let blockmap = Blockmap::read(&level).map_or_else(|| Blockmap::build(&level), Ok)?;
        let own = level.all::<Vertex>().iter().map(|vertex| vertex.at.map(fixed));
        let vertexes: Vec<_> = own.chain(tree.vertexes).collect();
        let segs = bytes(tree.segs.iter().flat_map(|it| seg(it, level.all(), &vertexes)));

        let mut lumps = level.0;
        lumps[Seg::LUMP] = segs;
        lumps[Vertex::LUMP] = bytes(vertexes.into_iter().flatten());
        lumps[Subsector::LUMP] =
            bytes(tree.subsectors.iter().flat_map(|it| [it.count as i32, it.first as i32]));
        lumps[Node::LUMP] = bytes(tree.nodes.iter().flat_map(|node| {
            let lengths = node.at.into_iter().chain(node.towards).chain(node.boxes.into_iter().flatten());
            lengths.map(fixed).chain(node.children.map(|child| child.get()))
        }));
        lumps[Short::LUMP] = bytes(blockmap.header.into_iter().chain(blockmap.offsets));
        lumps[Short::LUMP].extend_from_slice(bytemuck::cast_slice(&blockmap.lists));
        Ok(lumps)
    }
}

fn seg(seg: &tree::Seg, lines: &[Line], vertexes: &[[i32; 2]]) -> [i32; 6] {
    let (angle, offset) = match seg.angle_and_offset {
        Some([angle, offset]) => (angle.index() as i32, fixed(offset)),
        None => {
            let (start, corner) = (vertexes[seg.ends[0]], vertexes[lines[seg.line].ends[seg.side].index()]);
            let [x, y] = [0, 1].map(|axis| f64::from(start[axis]) - f64::from(corner[axis]));
            (LINES_ANGLE, (x * x + y * y).sqrt() as i64 as i32)
        }
    };
    [seg.ends[0] as i32, seg.ends[1] as i32, seg.line as i32, seg.side as i32, angle, offset]
}

fn fixed(units: Short) -> i32 {
    i32::from(units.get()) << 16
}

fn bytes(numbers: impl Iterator<Item = i32>) -> Vec<u8> {
    numbers.flat_map(i32::to_le_bytes).collect()
}
