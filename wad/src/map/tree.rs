//! A map's BSP tree, read from any of its formats into 32-bit indexes.

use bytemuck::{Pod, Zeroable};

use super::Level;
use super::records::{self, Line, Long, Record, Short, Vertex, refers};
use crate::{Error, refuse};

/// Set in a node's child that is a subsector.
pub(crate) const LEAF: u32 = 1 << 31;
/// The most segs, subsectors, nodes or added vertexes.
pub(super) const MAX_PARTS: usize = 1 << 18;
/// The engine walks the tree by recursion. Real maps stay under 100.
pub(super) const MAX_DEPTH: usize = 512;
/// More than [`MAX_PARTS`] of everything take.
const MAX_INFLATED_BYTES: usize = 16 << 20;
pub(crate) const DEEP_SIGNATURE: &[u8] = b"xNd4\0\0\0\0";

#[derive(Default)]
pub(crate) struct Tree {
    /// Where lines were split, in 16.16 fixed point. They are numbered after those of VERTEXES.
    pub(crate) vertexes: Vec<[i32; 2]>,
    pub(crate) segs: Vec<Seg>,
    pub(crate) subsectors: Vec<Subsector>,
    /// The root is the last.
    pub(crate) nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
pub(crate) struct Seg {
    pub(crate) ends: [usize; 2],
    pub(crate) line: usize,
    pub(crate) side: usize,
    /// Extended nodes leave these two to the engine.
    pub(crate) angle_and_offset: Option<[Short; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Subsector {
    pub(crate) first: usize,
    pub(crate) count: usize,
}

/// As both extended and DeePBSP nodes store it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub(crate) at: [Short; 2],
    pub(crate) towards: [Short; 2],
    pub(crate) boxes: [[Short; 4]; 2],
    pub(crate) children: [Long; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ExtendedSeg {
    ends: [Long; 2],
    line: Short,
    side: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DeepSeg {
    pub(crate) ends: [Long; 2],
    pub(crate) angle: Short,
    pub(crate) line: Short,
    pub(crate) side: Short,
    pub(crate) offset: Short,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DeepSubsector {
    pub(crate) count: Short,
    pub(crate) first: Long,
}

impl Tree {
    /// The tree that a map came with, if every index in it is sound. The map's lines must have been checked.
    pub(crate) fn read(level: &Level) -> Result<Self, Error> {
        let [segs, subsectors, nodes] =
            [records::Seg::LUMP, records::Subsector::LUMP, records::Node::LUMP].map(|at| &level.0[at][..]);
        let is_gl = |lump: &[u8]| matches!(lump, [b'X' | b'Z', b'G', b'L', b'N' | b'2' | b'3', ..]);
        let tree = if let Some(body) = nodes.strip_prefix(b"XNOD") {
            Self::extended(body, level.count::<Vertex>())?
        } else if let Some(body) = nodes.strip_prefix(b"ZNOD") {
            let Ok(body) = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(body, MAX_INFLATED_BYTES)
            else {
                refuse!("the compressed nodes are damaged, or over {} MiB", MAX_INFLATED_BYTES >> 20)
            };
            Self::extended(&body, level.count::<Vertex>())?
        } else if let Some(nodes) = nodes.strip_prefix(DEEP_SIGNATURE) {
            Self::deep(segs, subsectors, nodes)?
        } else if is_gl(subsectors) || is_gl(nodes) {
            refuse!("the map has only GL nodes")
        } else {
            Self::vanilla(segs, subsectors, nodes)?
        };
        tree.check_segs(level)?;
        tree.check_nodes()?;
        Ok(tree)
    }

    fn vanilla(segs: &[u8], subsectors: &[u8], nodes: &[u8]) -> Result<Self, Error> {
        let segs = whole::<records::Seg>(segs, 1 << 16, "segs")?.iter().map(|seg| Seg {
            ends: seg.ends.map(Short::index),
            line: seg.line.index(),
            side: seg.side.index(),
            angle_and_offset: Some([seg.angle, seg.offset]),
        });
        let subsectors = whole::<records::Subsector>(subsectors, records::LEAF, "subsectors")?
            .iter()
            .map(|it| Subsector { first: it.first.index(), count: it.count.index() });
        let child = |child: Short| match child.index().checked_sub(records::LEAF) {
            Some(leaf) => Long::from(LEAF as usize | leaf),
            None => child.index().into(),
        };
        let nodes = whole::<records::Node>(nodes, records::LEAF, "nodes")?.iter().map(|node| Node {
            at: node.at,
            towards: node.towards,
            boxes: node.boxes,
            children: node.children.map(child),
        });
        let (segs, subsectors, nodes) = (segs.collect(), subsectors.collect(), nodes.collect());
        Ok(Self { vertexes: Vec::new(), segs, subsectors, nodes })
    }

    fn deep(segs: &[u8], subsectors: &[u8], nodes: &[u8]) -> Result<Self, Error> {
        let segs = whole::<DeepSeg>(segs, MAX_PARTS, "segs")?.iter().map(|seg| Seg {
            ends: seg.ends.map(Long::index),
            line: seg.line.index(),
            side: seg.side.index(),
            angle_and_offset: Some([seg.angle, seg.offset]),
        });
        let subsectors = whole::<DeepSubsector>(subsectors, MAX_PARTS, "subsectors")?
            .iter()
            .map(|it| Subsector { first: it.first.index(), count: it.count.index() });
        let nodes = whole(nodes, MAX_PARTS, "nodes")?.into();
        Ok(Self { vertexes: Vec::new(), segs: segs.collect(), subsectors: subsectors.collect(), nodes })
    }

    /// ZDoom's format, after its signature. The map has `own` vertexes.
    fn extended(mut body: &[u8], own: usize) -> Result<Self, Error> {
        let body = &mut body;
        let kept = take::<Long>(body, 1)?[0].index();
        if kept > own {
            refuse!("the nodes were made for {kept} vertexes, and there are only {own}");
        }
        let vertexes = counted::<[Long; 2]>(body, "vertexes")?.iter().map(|at| at.map(Long::get));
        let subsectors = counted::<Long>(body, "subsectors")?.iter().scan(0usize, |next, count| {
            let first = std::mem::replace(next, next.saturating_add(count.index()));
            Some(Subsector { first, count: count.index() })
        });
        let vertex = |end: Long| end.index().saturating_add(if end.index() < kept { 0 } else { own - kept });
        let segs = counted::<ExtendedSeg>(body, "segs")?.iter().map(|seg| Seg {
            ends: seg.ends.map(vertex),
            line: seg.line.index(),
            side: seg.side.into(),
            angle_and_offset: None,
        });
        let nodes = counted(body, "nodes")?.into();
        Ok(Self {
            vertexes: vertexes.collect(),
            segs: segs.collect(),
            subsectors: subsectors.collect(),
            nodes,
        })
    }

    /// What [`Tree::extended`] reads. Each subsector's segs must follow those of the one before.
    pub(crate) fn to_extended(&self, own: usize) -> Vec<u8> {
        fn list<R: Pod>(records: impl Iterator<Item = R>) -> Vec<u8> {
            let records: Vec<_> = records.collect();
            [bytemuck::bytes_of(&Long::from(records.len())), bytemuck::cast_slice(&records)].concat()
        }
        let seg = |seg: &Seg| ExtendedSeg {
            ends: seg.ends.map(Long::from),
            line: (seg.line as i16).into(),
            side: seg.side as u8,
        };
        [
            (own as u32).to_le_bytes().into(),
            list(self.vertexes.iter().map(|at| at.map(i32::to_le_bytes))),
            list(self.subsectors.iter().map(|subsector| Long::from(subsector.count))),
            list(self.segs.iter().map(seg)),
            list(self.nodes.iter().copied()),
        ]
        .concat()
    }

    fn check_segs(&self, level: &Level) -> Result<(), Error> {
        // One convex room needs no nodes.
        if self.segs.is_empty() || (self.nodes.is_empty() && self.subsectors.len() != 1) {
            refuse!("the map has none");
        }
        let (lines, vertexes) = (level.all::<Line>(), level.count::<Vertex>() + self.vertexes.len());
        for (number, seg) in self.segs.iter().enumerate() {
            for end in seg.ends {
                refers("seg", number, "vertex", end, vertexes)?;
            }
            refers("seg", number, "line", seg.line, lines.len())?;
            if lines[seg.line].sides.get(seg.side).is_none_or(|&side| side == Short::NONE) {
                refuse!("seg {number} lies on a side that line {} does not have", seg.line);
            }
        }
        for (number, subsector) in self.subsectors.iter().enumerate() {
            let last = subsector.first.saturating_add(subsector.count.saturating_sub(1));
            refers("subsector", number, "seg", last, self.segs.len())?;
        }
        Ok(())
    }

    fn check_nodes(&self) -> Result<(), Error> {
        for (number, node) in self.nodes.iter().enumerate() {
            for child in node.children.map(Long::index) {
                match child.checked_sub(LEAF as usize) {
                    Some(leaf) => refers("node", number, "subsector", leaf, self.subsectors.len())?,
                    None => refers("node", number, "node", child, self.nodes.len())?,
                }
            }
        }
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(self.nodes.len().checked_sub(1).map(|root| (root, 1)));
        while let Some((number, depth)) = pending.pop() {
            if std::mem::replace(&mut reached[number], true) {
                refuse!("they are not a tree, as node {number} is reached twice");
            }
            if depth > MAX_DEPTH {
                refuse!("they are more than {MAX_DEPTH} deep");
            }
            let children = self.nodes[number].children.map(Long::index).into_iter();
            pending.extend(children.filter(|&child| child < LEAF as usize).map(|child| (child, depth + 1)));
        }
        Ok(())
    }
}

/// All the whole records of a lump.
fn whole<'a, R: Pod>(mut lump: &'a [u8], limit: usize, what: &str) -> Result<&'a [R], Error> {
    let count = within(lump.len() / size_of::<R>(), limit, what)?;
    take(&mut lump, count)
}

/// A count, and then that many records.
fn counted<'a, R: Pod>(body: &mut &'a [u8], what: &str) -> Result<&'a [R], Error> {
    let count = within(take::<Long>(body, 1)?[0].index(), MAX_PARTS, what)?;
    take(body, count)
}

fn within(count: usize, limit: usize, what: &str) -> Result<usize, Error> {
    if count > limit {
        refuse!("there are {count} {what}, not {limit} or fewer");
    }
    Ok(count)
}

fn take<'a, R: Pod>(body: &mut &'a [u8], count: usize) -> Result<&'a [R], Error> {
    let Some(bytes) = body.split_off(..count * size_of::<R>()) else { refuse!("they are cut short") };
    Ok(bytemuck::cast_slice(bytes))
}
