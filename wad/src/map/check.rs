//! Checks every index in a map, as the engine follows them blindly.

use super::records::{LEAF, Line, Node, REJECT, Record, Sector, Seg, Short, Side, Subsector, Thing, Vertex};
use super::{LUMPS, Level};
use crate::warnings::Warnings;
use crate::{Error, refuse};

/// The engine reads indexes as 16 bits with a sign.
const MAX_RECORDS: usize = i16::MAX as usize;
/// This leaves room in a state for what the things shoot and drop.
const MAX_THINGS: usize = 12_000;
/// REJECT grows with the square of this, to 12 MB.
const MAX_SECTORS: usize = 10_000;
/// The engine walks the tree by recursion. Real maps stay under 100.
const MAX_DEPTH: usize = 512;
/// Offsets reach 65,536 numbers, and a list may run on from there.
const MAX_BLOCKMAP_BYTES: usize = 1 << 18;
const REBUILD: &str = "build vanilla nodes for it, with ZenNode or ZDBSP for example";

/// Refuses the node formats of later engines, which put a signature in NODES or SSECTORS.
pub(super) fn node_format(lumps: &[&[u8]; 10]) -> Result<(), Error> {
    for lump in [Node::LUMP, Subsector::LUMP] {
        let Some(signature) = lumps[lump].first_chunk::<4>() else { continue };
        let kind = match signature {
            b"XNOD" | b"ZNOD" => "extended",
            b"xNd4" => "DeePBSP",
            [b'X' | b'Z', b'G', b'L', b'N' | b'2' | b'3'] => "extended GL",
            _ => continue,
        };
        let signature = signature.escape_ascii();
        refuse!("the map has {kind} nodes ({signature}), which a vanilla engine does not support: {REBUILD}");
    }
    Ok(())
}

impl Level {
    pub(crate) fn check(&mut self, place: &str, warnings: &mut Warnings) -> Result<(), Error> {
        self.check_counts()?;
        self.check_lines(place, warnings)?;
        self.check_segs()?;
        self.check_tree()?;
        self.check_blockmap()?;
        if !self.all::<Thing>().iter().any(|thing| matches!(thing.kind.get(), 1 | 11)) {
            refuse!("the map has no start for player 1, and none for deathmatch");
        }
        let reject_bytes = self.count::<Sector>().pow(2).div_ceil(8);
        self.0[REJECT].truncate(reject_bytes);
        self.0[Short::LUMP].truncate(MAX_BLOCKMAP_BYTES);
        Ok(())
    }

    fn count<R: Record>(&self) -> usize {
        self.all::<R>().len()
    }

    fn check_counts(&self) -> Result<(), Error> {
        let limits = [
            (Thing::LUMP, self.count::<Thing>(), MAX_THINGS),
            (Line::LUMP, self.count::<Line>(), MAX_RECORDS),
            (Side::LUMP, self.count::<Side>(), MAX_RECORDS),
            (Vertex::LUMP, self.count::<Vertex>(), MAX_RECORDS),
            (Sector::LUMP, self.count::<Sector>(), MAX_SECTORS),
            (Seg::LUMP, self.count::<Seg>(), MAX_RECORDS),
            (Subsector::LUMP, self.count::<Subsector>(), MAX_RECORDS),
            (Node::LUMP, self.count::<Node>(), MAX_RECORDS),
            (Short::LUMP, self.count::<Short>(), usize::MAX),
        ];
        for (lump, count, limit) in limits {
            let name = LUMPS[lump];
            match lump {
                _ if count > limit => {
                    refuse!(
                        "the map is too large for a vanilla engine: {name} has {count} entries, not {limit} or fewer"
                    )
                }
                _ if count > 0 => {}
                // One convex room needs no nodes.
                Node::LUMP if self.count::<Subsector>() == 1 => {}
                Seg::LUMP | Subsector::LUMP | Node::LUMP | Short::LUMP => {
                    refuse!("the map is unbuilt, as its {name} lump is missing or empty: {REBUILD}")
                }
                _ => refuse!("the map's {name} lump is missing or empty"),
            }
        }
        Ok(())
    }

    fn check_lines(&mut self, place: &str, warnings: &mut Warnings) -> Result<(), Error> {
        let (vertexes, sides, sectors) =
            (self.count::<Vertex>(), self.count::<Side>(), self.count::<Sector>());
        let mut used = vec![false; sides];
        for (number, line) in self.all_mut::<Line>().iter_mut().enumerate() {
            for end in line.ends {
                refers("line", number, "vertex", end.index(), vertexes)?;
            }
            // Under DOS these read harmless memory, so released maps have them.
            if line.sides[0] == Short::NONE {
                warnings.add(place, "lines have no front side", number);
                line.sides[0] = Short::default();
            }
            for side in line.sides.into_iter().filter(|&side| side != Short::NONE) {
                refers("line", number, "side", side.index(), sides)?;
                used[side.index()] = true;
            }
        }
        for (number, side) in self.all_mut::<Side>().iter_mut().enumerate() {
            if !used[number] && side.sector.index() >= sectors {
                side.sector = Short::default();
            }
            refers("side", number, "sector", side.sector.index(), sectors)?;
        }
        Ok(())
    }

    fn check_segs(&self) -> Result<(), Error> {
        let (lines, segs) = (self.all::<Line>(), self.all::<Seg>());
        for (number, seg) in segs.iter().enumerate() {
            for end in seg.ends {
                refers("seg", number, "vertex", end.index(), self.count::<Vertex>())?;
            }
            refers("seg", number, "line", seg.line.index(), lines.len())?;
            if lines[seg.line.index()].sides.get(seg.side.index()).is_none_or(|&side| side == Short::NONE) {
                refuse!(
                    "seg {number} lies on a side that line {} does not have: {REBUILD}",
                    seg.line.index()
                );
            }
        }
        for (number, subsector) in self.all::<Subsector>().iter().enumerate() {
            let last = subsector.first.index() + subsector.count.index().saturating_sub(1);
            refers("subsector", number, "seg", last, segs.len())?;
        }
        Ok(())
    }

    fn check_tree(&self) -> Result<(), Error> {
        let nodes = self.all::<Node>();
        for (number, node) in nodes.iter().enumerate() {
            for child in node.children.map(Short::index) {
                match child.checked_sub(LEAF) {
                    Some(leaf) => refers("node", number, "subsector", leaf, self.count::<Subsector>())?,
                    None => refers("node", number, "node", child, nodes.len())?,
                }
            }
        }
        let mut reached = vec![false; nodes.len()];
        let mut pending = Vec::from_iter(nodes.len().checked_sub(1).map(|root| (root, 1)));
        while let Some((number, depth)) = pending.pop() {
            if std::mem::replace(&mut reached[number], true) {
                refuse!("the map's nodes are not a tree, as node {number} is reached twice: {REBUILD}");
            }
            if depth > MAX_DEPTH {
                refuse!("the map's nodes are more than {MAX_DEPTH} deep: {REBUILD}");
            }
            let children = nodes[number].children.map(Short::index);
            pending
                .extend(children.into_iter().filter(|&child| child < LEAF).map(|child| (child, depth + 1)));
        }
        Ok(())
    }

    fn check_blockmap(&self) -> Result<(), Error> {
        let words = self.all::<Short>();
        let words = &words[..words.len().min(MAX_BLOCKMAP_BYTES / 2)];
        // Lists may share their tails, so judge every place where one could start, from the end.
        let mut starts_list = vec![false; words.len() + 1];
        for (at, &word) in words.iter().enumerate().rev() {
            starts_list[at] =
                word == Short::NONE || (word.index() < self.count::<Line>() && starts_list[at + 1]);
        }
        let offsets = match words {
            [_, _, width, height, rest @ ..] if width.get() > 0 && height.get() > 0 => {
                rest.get(..width.index() * height.index())
            }
            _ => None,
        };
        let sound = |offset: &Short| starts_list.get(offset.index()) == Some(&true);
        match offsets {
            Some(offsets) if offsets.iter().all(sound) => Ok(()),
            _ if words.len() > u16::MAX.into() => {
                refuse!("the map is too large for a vanilla engine: its BLOCKMAP is over 128 KiB")
            }
            _ => refuse!("the map's BLOCKMAP is cut short or damaged: {REBUILD}"),
        }
    }
}

fn refers(record: &str, number: usize, target: &str, index: usize, count: usize) -> Result<(), Error> {
    if index >= count {
        refuse!(
            "the map is damaged: {record} {number} refers to {target} {index}, and there are only {count}"
        );
    }
    Ok(())
}
