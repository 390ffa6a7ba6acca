//! Small random maps, crowded with specials and with things to set them off.

use fastrand::Rng;
use wad::builder::{Plan, Wad};
use wad::lump_name;

const TAGS: i16 = 36;
/// How far a corner may lie off the grid, so that lines have all slopes.
const JITTER: i16 = 7;

const FLATS: [&str; 4] = ["FLOOR4_8", "FLOOR4_8", "FLOOR4_8", "FLAT14"];
/// Of several heights, with switches among them.
const TEXTURES: [&str; 8] = ["STARTAN3", "-", "STEP1", "DOOR1", "SW1COMP", "SW2BRCOM", "SW1GRAY", "BIGDOOR6"];
/// Secret, pass-through, and MBF21's two that block.
const LINE_FLAGS: [i16; 4] = [0x20, 0x200, 0x1000, 0x2000];
pub const TWO_SIDED: i16 = 4;

pub const KEYS: [i16; 6] = [5, 6, 13, 38, 39, 40];
const CHAINGUN: i16 = 2002;
const TELEPORT_DESTINATION: i16 = 14;
/// Monsters that walk, shoot and fly; a barrel, a corpse, a hanging body, ammunition, a suit, a pusher and a puller.
const THINGS: [i16; 14] = [3004, 9, 3001, 3002, 3005, 3006, 66, 2035, 15, 49, 2048, 2025, 5001, 5002];

/// What an arena is made of. The same seed gives the same arena but for these.
pub struct Arena<'a> {
    pub seed: u64,
    /// Cells along each side. Nearly each is a sector.
    pub size: i16,
    /// Dealt out in turn to two lines in three.
    pub line_types: &'a [i16],
    /// Dealt out at random to every other sector.
    pub sector_types: &'a [i16],
}

pub fn put(record: &mut [u8], at: usize, value: i16) {
    record[at..at + 2].copy_from_slice(&value.to_le_bytes());
}

pub fn get(record: &[u8], at: usize) -> i16 {
    i16::from_le_bytes([record[at], record[at + 1]])
}

impl Arena<'_> {
    pub fn add_to(&self, wad: Wad, name: &str) -> Wad {
        let random = &mut Rng::with_seed(self.seed);
        let mut wad = wad.map(name, &self.plan(random));

        let mut line_types = self.line_types.iter().copied().cycle();
        let mut lines = Vec::from_iter(wad.get_mut("LINEDEFS").unwrap().chunks_mut(14));
        random.shuffle(&mut lines);
        for line in lines {
            let flags = LINE_FLAGS.map(|flag| if random.u8(..12) == 0 { flag } else { 0 });
            let flags = flags.iter().fold(get(line, 4), |all, flag| all | flag);
            put(line, 4, if random.u8(..40) == 0 { flags & !TWO_SIDED } else { flags });
            let special = if random.u8(..3) == 0 { 0 } else { line_types.next().unwrap_or(0) };
            put(line, 6, special);
            // dsda-doom refuses a map in which one of MBF21's scrollers has no tag.
            let is_untagged = random.u8(..40) == 0 && !(1024..=1026).contains(&special);
            let tag = random.i16(1..=TAGS);
            put(line, 8, if is_untagged { 0 } else { tag });
        }
        for side in wad.get_mut("SIDEDEFS").unwrap().chunks_mut(30) {
            [0, 2].into_iter().for_each(|at| put(side, at, random.i16(-20..20)));
            for texture in side[4..28].chunks_mut(8) {
                texture.copy_from_slice(&lump_name(random.choice(TEXTURES).unwrap()));
            }
        }
        for corner in wad.get_mut("VERTEXES").unwrap().chunks_mut(4).filter(|_| self.seed % 2 == 1) {
            [0, 2].into_iter().for_each(|at| put(corner, at, get(corner, at) + random.i16(-JITTER..=JITTER)));
        }
        wad
    }

    fn plan(&self, random: &mut Rng) -> Plan {
        let cells =
            Vec::from_iter((0..self.size).flat_map(|row| (0..self.size).map(move |column| (column, row))));
        let mut letters = Vec::<char>::new();
        for own in ('\u{100}'..).take(cells.len()) {
            letters.push(match random.u8(..16) {
                0 if !letters.is_empty() => '#',
                1 => letters.last().copied().unwrap_or(own),
                _ => own,
            });
        }
        let rows = Vec::from_iter(letters.chunks(self.size as usize).map(String::from_iter));
        // Friction's lines make mud up to about 100 units, and ice from there on.
        let mut plan = Plan::new(&rows).cell_size(random.i16(80..=176));
        let mut open = Vec::new();
        for (at, (&letter, cell)) in letters.iter().zip(cells).enumerate().filter(|(_, (it, _))| **it != '#')
        {
            let type_at = random.u32(..) as usize % (2 * self.sector_types.len()).max(1);
            plan = plan.sector(letter, |room| {
                room.floor = random.choice([0, 0, 0, 8, 16, 24, -8, 40]).unwrap();
                room.ceiling = room.floor + random.choice([128, 128, 160, 96, 72, 200, 64]).unwrap();
                room.light = random.i16(6..=16) * 16 - 1;
                room.special = self.sector_types.get(type_at).copied().unwrap_or(0);
                room.tag = if random.u8(..12) == 0 { 0 } else { random.i16(1..=TAGS) };
                [room.floor_flat, room.ceiling_flat] = [(); 2].map(|()| random.choice(FLATS).unwrap());
            });
            // Turns some lines round, as stairs go only from a line's front to its back.
            for before in [1, self.size as usize].map(|back| letters[at.saturating_sub(back)]) {
                plan = if random.bool() { plan.special(letter, before, 0, 0) } else { plan };
            }
            if random.u8(..3) != 0 {
                plan = plan.thing(TELEPORT_DESTINATION, cell, random.i16(0..360));
            }
            open.push(cell);
        }

        random.shuffle(&mut open);
        // The first of two starts for a player is a voodoo doll.
        let starts = [1, 1, 2, 3, 4].into_iter().skip(random.usize(..2));
        let mut open = open.into_iter();
        for (start, cell) in starts.zip(&mut open) {
            let share = random.u8(..=8);
            let keys = Vec::from_iter(KEYS.into_iter().filter(|_| random.u8(..6) < share));
            for kind in [start, CHAINGUN].into_iter().chain(keys) {
                // Past 180 degrees, the flash of a rebirth depends on what lies before dsda-doom's sines.
                plan = plan.thing(kind, cell, random.i16(0..180));
            }
        }
        open.take(self.size.pow(2) as usize / 3)
            .fold(plan, |plan, cell| plan.thing(random.choice(THINGS).unwrap(), cell, random.i16(0..360)))
    }
}
