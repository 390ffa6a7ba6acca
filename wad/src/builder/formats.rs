//! A built map's nodes, written again in the formats of later engines.

use super::{Wad, bytes, short};
use crate::map::records::Vertex;
use crate::map::tree::{DEEP_SIGNATURE, DeepSeg, DeepSubsector, Tree};
use crate::map::{LUMPS, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeFormat {
    /// ZDoom's `XNOD`.
    Extended,
    /// ZDoom's `ZNOD`.
    Compressed,
    /// DeePBSP's `xNd4`.
    Deep,
}

impl Wad {
    /// Converts the nodes of the last map.
    ///
    /// # Panics
    /// Unless that map is as [`Wad::map`] made it.
    #[must_use]
    pub fn nodes(mut self, format: NodeFormat) -> Self {
        let level = Level(LUMPS.map(|name| self.get_mut(name).expect("there is a map").clone()));
        let tree = Tree::read(&level).expect("the map's nodes are sound");
        let extended = tree.to_extended(level.count::<Vertex>());
        let lumps = match format {
            NodeFormat::Extended => [vec![], vec![], [b"XNOD", &extended[..]].concat()],
            NodeFormat::Compressed => {
                let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&extended, 1);
                [vec![], vec![], [b"ZNOD", &deflated[..]].concat()]
            }
            NodeFormat::Deep => deep(&tree),
        };
        for (name, data) in ["SEGS", "SSECTORS", "NODES"].into_iter().zip(lumps) {
            *self.get_mut(name).expect("there is a map") = data;
        }
        self
    }
}

fn deep(tree: &Tree) -> [Vec<u8>; 3] {
    let segs = tree.segs.iter().map(|seg| {
        let [angle, offset] = seg.angle_and_offset.unwrap_or_default();
        DeepSeg {
            ends: seg.ends.map(Into::into),
            angle,
            line: short(seg.line),
            side: short(seg.side),
            offset,
        }
    });
    let subsectors =
        tree.subsectors.iter().map(|it| DeepSubsector { count: short(it.count), first: it.first.into() });
    [
        bytes(&Vec::from_iter(segs)),
        bytes(&Vec::from_iter(subsectors)),
        [DEEP_SIGNATURE, &bytes(&tree.nodes)].concat(),
    ]
}
