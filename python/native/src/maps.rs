//! The tasks' maps, which `edgedoom.tasks` draws as rows of letters and checks.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use wad::builder::{Plan, Room, Wad};

/// Of a line: crossing it ends the level.
const EXIT: i16 = 52;

#[derive(FromPyObject)]
pub struct Layout {
    rows: Vec<String>,
    cell: i16,
    sectors: BTreeMap<char, Sector>,
}

#[derive(FromPyObject)]
struct Sector {
    floor: i16,
    ceiling: i16,
    light: i16,
    special: i16,
    wall: String,
    floor_flat: String,
    ceiling_flat: String,
    exit: bool,
}

/// A map's name, its layout, and the editor's number, column, row and degrees of each of its things.
type Map = (String, Layout, Vec<(i16, i16, i16, i16)>);

#[pyfunction]
pub fn build_wad(maps: Vec<Map>) -> Vec<u8> {
    let mut wad = Wad::new();
    for (name, Layout { rows, cell, sectors }, things) in maps {
        let mut plan = Plan::new(&rows).cell_size(cell);
        let exits = Vec::from_iter(sectors.iter().filter(|(_, it)| it.exit).map(|(&letter, _)| letter));
        for outside in rows.iter().flat_map(|row| row.chars()).filter(|it| *it != '#' && !exits.contains(it))
        {
            plan = exits.iter().fold(plan, |plan, &exit| plan.special(outside, exit, EXIT, 0));
        }
        for (letter, Sector { floor, ceiling, light, special, wall, floor_flat, ceiling_flat, .. }) in sectors
        {
            // A `Room` holds constants. These few bytes are made once for a set of tasks.
            let [wall, floor_flat, ceiling_flat] = [wall, floor_flat, ceiling_flat].map(|name| &*name.leak());
            let room = Room { floor, ceiling, light, special, tag: 0, wall, floor_flat, ceiling_flat };
            plan = plan.sector(letter, |it| *it = room);
        }
        for (kind, column, row, degrees) in things {
            plan = plan.thing(kind, (column, row), degrees);
        }
        wad = wad.map(&name, &plan);
    }
    wad.to_bytes()
}
