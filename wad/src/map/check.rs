//! Checks every index in a map, as the engine follows them blindly, and mends what other ports play through.

use super::blockmap::Blockmap;
use super::records::{
    Line, Node, REJECT, Record, Sector, Seg, Short, Side, Subsector, Thing, Vertex, refers,
};
use super::tree::Tree;
use super::{LUMPS, Level, partition};
use crate::bundle::MAX_MAP_BYTES;
use crate::warnings::Warnings;
use crate::{Error, refuse};

/// Indexes have 16 bits, and the last value means "none".
const MAX_RECORDS: usize = u16::MAX as usize;
/// These leave room in a state, of vanilla's rules or of later ones, for what the things shoot and drop.
const MAX_THINGS: usize = 12_000;
const MAX_LATER_THINGS: usize = 28_000;
/// A whole REJECT for 10,000 sectors. It grows with their square.
const MAX_REJECT_BYTES: usize = 12_500_000;

impl Level {
    /// An error says why the map cannot be played.
    pub(crate) fn check(
        &mut self,
        is_later: bool,
        place: &str,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        self.check_counts(if is_later { MAX_LATER_THINGS } else { MAX_THINGS })?;
        self.mend_lines(place, warnings)?;
        if !self.all::<Thing>().iter().any(|thing| matches!(thing.kind.get(), 1 | 11)) {
            refuse!("the map has no start for player 1, and none for deathmatch");
        }
        self.mend_tree(place, warnings)?;
        self.mend_blockmap(place, warnings)?;
        self.trim_reject(place, warnings);
        if self.0.iter().map(Vec::len).sum::<usize>() > MAX_MAP_BYTES {
            refuse!("the map is too large: its lumps take more than {} MiB", MAX_MAP_BYTES >> 20);
        }
        Ok(())
    }

    fn check_counts(&self, most_things: usize) -> Result<(), Error> {
        let limits = [
            (Thing::LUMP, self.count::<Thing>(), most_things),
            (Line::LUMP, self.count::<Line>(), MAX_RECORDS),
            (Side::LUMP, self.count::<Side>(), MAX_RECORDS),
            (Vertex::LUMP, self.count::<Vertex>(), MAX_RECORDS),
            (Sector::LUMP, self.count::<Sector>(), MAX_RECORDS),
        ];
        for (lump, count, limit) in limits {
            let name = LUMPS[lump];
            if count > limit {
                refuse!("the map is too large: {name} has {count} entries, not {limit} or fewer");
            }
            if count == 0 {
                refuse!("the map's {name} lump is missing or empty");
            }
        }
        Ok(())
    }

    fn mend_lines(&mut self, place: &str, warnings: &mut Warnings) -> Result<(), Error> {
        let (vertexes, sides, sectors) =
            (self.count::<Vertex>(), self.count::<Side>(), self.count::<Sector>());
        let mut used = vec![false; sides];
        for (number, line) in self.all_mut::<Line>().iter_mut().enumerate() {
            for end in line.ends {
                refers("line", number, "vertex", end.index(), vertexes)
                    .map_err(|error| error.within("the map is damaged"))?;
            }
            for side in line.sides.iter_mut().filter(|side| **side != Short::NONE && side.index() >= sides) {
                warnings.add(place, "lines lose a side that is not in the map", number);
                *side = Short::NONE;
            }
            // Under DOS these read harmless memory, so released maps have them.
            if line.sides[0] == Short::NONE {
                warnings.add(place, "lines have no front side", number);
                line.sides[0] = Short::default();
            }
            for side in line.sides.into_iter().filter(|&side| side != Short::NONE) {
                used[side.index()] = true;
            }
        }
        for (number, side) in self.all_mut::<Side>().iter_mut().enumerate() {
            if side.sector.index() >= sectors {
                if used[number] {
                    warnings.add(place, "sides whose sector is not in the map get sector 0", number);
                }
                side.sector = Short::default();
            }
        }
        Ok(())
    }

    fn mend_tree(&mut self, place: &str, warnings: &mut Warnings) -> Result<(), Error> {
        let Err(flaw) = Tree::read(self) else { return Ok(()) };
        let tree = partition::build(self).map_err(|error| {
            Error(format!("its nodes cannot be used ({flaw}) nor built ({error}): build them with ZDBSP"))
        })?;
        warnings.add(place, "nodes are built, so demos may lose sync", flaw);
        self.0[Node::LUMP] = [b"XNOD", &tree.to_extended(self.count::<Vertex>())[..]].concat();
        self.0[Seg::LUMP].clear();
        self.0[Subsector::LUMP].clear();
        Ok(())
    }

    /// One that will not do is emptied, and built as the map is unpacked. Large maps come that way on purpose.
    fn mend_blockmap(&mut self, place: &str, warnings: &mut Warnings) -> Result<(), Error> {
        if Blockmap::read(self).is_some() {
            return Ok(());
        }
        if self.count::<Short>() > 0 && !Blockmap::is_overflowed(self) {
            warnings.add(place, "a lump that is cut short or damaged is built anew", "BLOCKMAP");
        }
        let [low, high] = self.bounds();
        if let Some(span) = (0..2).map(|axis| high[axis] - low[axis]).find(|&span| span > i16::MAX.into()) {
            warnings.add(place, "as in vanilla, nothing collides past 32,767 units, and the map spans", span);
        }
        // Format 1 numbers such a map's blocks by its own grid, so the header stays.
        let header = if Blockmap::read_words(self).is_some() { 8 } else { 0 };
        self.0[Short::LUMP].truncate(header);
        Blockmap::build(self).map(drop)
    }

    fn trim_reject(&mut self, place: &str, warnings: &mut Warnings) {
        let needed = self.count::<Sector>().pow(2).div_ceil(8);
        let reject = &mut self.0[REJECT];
        reject.truncate(needed);
        if needed > MAX_REJECT_BYTES {
            let used = reject.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            if used > MAX_REJECT_BYTES {
                warnings.add(place, "all after the first 12.5 MB of a lump is ignored", "REJECT");
            }
            reject.truncate(used.min(MAX_REJECT_BYTES));
        }
    }
}
