//! A map drawn as rows of letters.

use std::collections::BTreeMap;

use super::nodes::{self, Cell};
use super::{bytes, short};
use crate::lump_name;
use crate::map::records::{Line, Sector, Seg, Short, Side, Subsector, Thing, Vertex};

/// The letter of solid rock, which also surrounds the plan.
const ROCK: char = '#';
const IMPASSABLE: i16 = 1;
const TWO_SIDED: i16 = 4;
const ALL_SKILLS: i16 = 7;

/// A sector. The default textures are in every IWAD.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub floor: i16,
    pub ceiling: i16,
    pub light: i16,
    pub special: i16,
    pub tag: i16,
    pub wall: &'static str,
    pub floor_flat: &'static str,
    pub ceiling_flat: &'static str,
}

impl Default for Room {
    fn default() -> Self {
        let (wall, floor_flat, ceiling_flat) = ("STARTAN3", "FLOOR4_8", "CEIL3_5");
        Self { floor: 0, ceiling: 128, light: 255, special: 0, tag: 0, wall, floor_flat, ceiling_flat }
    }
}

/// A grid of square cells. Those with the same letter make one sector, and `#` is solid. The first row is
/// the northernmost, and the north-west corner is the map's origin.
#[derive(Clone, Debug)]
pub struct Plan {
    rows: Vec<Vec<char>>,
    cell: i16,
    rooms: BTreeMap<char, Room>,
    specials: BTreeMap<(char, char), [i16; 2]>,
    things: Vec<Thing>,
}

impl Plan {
    /// Cells are 128 units wide.
    pub fn new(rows: &[impl AsRef<str>]) -> Self {
        let rows: Vec<Vec<_>> = rows.iter().map(|row| row.as_ref().chars().collect()).collect();
        let letters = rows.iter().flatten().filter(|&&letter| letter != ROCK);
        let rooms = letters.map(|&letter| (letter, Room::default())).collect();
        Self { rows, cell: 128, rooms, specials: BTreeMap::new(), things: Vec::new() }
    }

    /// A square hall with player 1 in a corner and `things` things in all: half of them monsters that face
    /// away, and the rest items and scenery.
    pub fn crowd(things: usize) -> Self {
        const KINDS: [i16; 8] = [3004, 2014, 3001, 2007, 3002, 2015, 9, 2028];
        const SPACING: i16 = 96;
        const PER_CELL: usize = 4;
        let cells = (things.isqrt() + 1).div_ceil(PER_CELL);
        let across = cells * PER_CELL;
        let mut plan = Self::new(&vec![".".repeat(cells); cells]).cell_size(SPACING * PER_CELL as i16);
        for at in 0..things {
            let [x, y] = [at % across, at / across].map(|step| step as i16 * SPACING + SPACING / 2);
            plan = plan.thing_at(
                if at == 0 { 1 } else { KINDS[(at + at / across) % KINDS.len()] },
                (x, -y),
                315,
            );
        }
        plan
    }

    /// Call this before placing things.
    #[must_use]
    pub fn cell_size(mut self, units: i16) -> Self {
        self.cell = units;
        self
    }

    #[must_use]
    pub fn sector(mut self, letter: char, change: impl FnOnce(&mut Room)) -> Self {
        change(self.rooms.entry(letter).or_default());
        self
    }

    /// Gives a special to every line between two letters, and turns its front to the first.
    #[must_use]
    pub fn special(mut self, front: char, back: char, special: i16, tag: i16) -> Self {
        self.specials.insert((front, back), [special, tag]);
        self
    }

    /// Places a thing, on every skill, in the middle of the cell at a column and row.
    #[must_use]
    pub fn thing(self, kind: i16, (column, row): (i16, i16), degrees: i16) -> Self {
        let at = (column * self.cell + self.cell / 2, -row * self.cell - self.cell / 2);
        self.thing_at(kind, at, degrees)
    }

    #[must_use]
    pub fn thing_at(mut self, kind: i16, (x, y): (i16, i16), degrees: i16) -> Self {
        let at = [x.into(), y.into()];
        self.things.push(Thing { at, angle: degrees.into(), kind: kind.into(), options: ALL_SKILLS.into() });
        self
    }

    fn letter(&self, column: i16, row: i16) -> char {
        self.rows.get(row as usize).and_then(|row| row.get(column as usize)).copied().unwrap_or(ROCK)
    }

    /// The map's ten lumps. Each cell is a subsector, with a line along each of its edges.
    pub(super) fn build(&self) -> [Vec<u8>; 10] {
        let mut parts = Parts::default();
        for (row, letters) in (0..).zip(&self.rows) {
            for (column, _) in (0..).zip(letters).filter(|(_, letter)| **letter != ROCK) {
                parts.add_cell(self, column, row);
            }
        }
        let sectors = self.rooms.values().map(|room| Sector {
            heights: [room.floor.into(), room.ceiling.into()],
            flats: [room.floor_flat, room.ceiling_flat].map(lump_name),
            light: room.light.into(),
            special: room.special.into(),
            tag: room.tag.into(),
        });
        let subsectors =
            (0..parts.cells.len()).map(|cell| Subsector { count: 4.into(), first: short(4 * cell) });
        [
            bytes(&self.things),
            bytes(&parts.lines),
            bytes(&parts.sides),
            bytes(&parts.vertexes),
            bytes(&parts.segs),
            bytes(&subsectors.collect::<Vec<_>>()),
            bytes(&nodes::tree(&parts.cells, self.cell)),
            bytes(&sectors.collect::<Vec<_>>()),
            vec![0; self.rooms.len().pow(2).div_ceil(8)],
            bytes(&nodes::blockmap(&parts.lines, &parts.vertexes)),
        ]
    }
}

#[derive(Default)]
struct Parts {
    vertexes: Vec<Vertex>,
    lines: Vec<Line>,
    sides: Vec<Side>,
    segs: Vec<Seg>,
    cells: Vec<Cell>,
    vertex_at: BTreeMap<[i16; 2], usize>,
    line_between: BTreeMap<[usize; 2], usize>,
}

impl Parts {
    fn add_cell(&mut self, plan: &Plan, column: i16, row: i16) {
        let letter = plan.letter(column, row);
        let (west, north) = (column * plan.cell, -row * plan.cell);
        let (east, south) = (west + plan.cell, north - plan.cell);
        self.cells.push(Cell { corner: [west, south], subsector: self.cells.len() });
        // Clockwise, so that the cell lies on each edge's right.
        let corners = [[west, north], [east, north], [east, south], [west, south]].map(|at| self.vertex(at));
        let beyond = [(0, -1), (1, 0), (0, 1), (-1, 0)].map(|(x, y)| plan.letter(column + x, row + y));
        for (edge, other) in beyond.into_iter().enumerate() {
            let ends = [corners[edge], corners[(edge + 1) % 4]];
            let line = self.line(plan, ends, letter, other);
            let side = usize::from(self.lines[line].ends[0].index() != ends[0]);
            self.lines[line].sides[side] = short(self.sides.len());
            let (wall, none) = (lump_name(plan.rooms[&letter].wall), lump_name("-"));
            let (step, middle) = if other == ROCK { (none, wall) } else { (wall, none) };
            let sector = short(plan.rooms.range(..letter).count());
            self.sides.push(Side { upper: step, lower: step, middle, sector, ..Side::default() });
            let angle = (edge as i16).wrapping_mul(-0x4000).into();
            self.segs.push(Seg {
                ends: ends.map(short),
                angle,
                line: short(line),
                side: short(side),
                ..Seg::default()
            });
        }
    }

    fn vertex(&mut self, at: [i16; 2]) -> usize {
        *self.vertex_at.entry(at).or_insert_with(|| {
            self.vertexes.push(Vertex { at: at.map(Short::from) });
            self.vertexes.len() - 1
        })
    }

    fn line(&mut self, plan: &Plan, [from, to]: [usize; 2], letter: char, other: char) -> usize {
        *self.line_between.entry([from.min(to), from.max(to)]).or_insert_with(|| {
            let reversed = plan.specials.get(&(other, letter)).filter(|_| other != ROCK);
            let [special, tag] =
                reversed.or(plan.specials.get(&(letter, other))).copied().unwrap_or_default();
            self.lines.push(Line {
                ends: if reversed.is_some() { [to, from] } else { [from, to] }.map(short),
                flags: if other == ROCK { IMPASSABLE } else { TWO_SIDED }.into(),
                special: special.into(),
                tag: tag.into(),
                sides: [Short::NONE; 2],
            });
            self.lines.len() - 1
        })
    }
}
