//! Maps in which a player's first press, shots and steps set off a line for each sector. Random play alone would
//! take days to meet each of the 20,608 generalised types.

use model::Cmd;
use model::specials::line_flag::PASSES_USE;
use model::specials::{Action, Activation};
use wad::builder::Wad;
use wad::demo::Demo;
use wad::lump_name;

use super::arena::{Arena, KEYS, TWO_SIDED, get, put};

/// The gallery's lines start so far east of the player.
const NEAREST: i16 = 20;
/// Those that are pushed have their sectors behind them, so they must lie beyond the walk and within reach.
const PUSHED: i16 = 60;
/// Fewer than it has sectors.
pub const LINES: usize = 150;

fn record(fields: &[i16]) -> Vec<u8> {
    fields.iter().flat_map(|field| field.to_le_bytes()).collect()
}

/// Adds a large arena, whose only specials are these. Their lines stand free in the first sector, in no subsector.
pub fn add(wad: Wad, name: &str, seed: u64, types: &[i16]) -> Wad {
    let mut wad = Arena { seed, size: 14, line_types: &[], sector_types: &[0x20, 0x80, 7] }.add_to(wad, name);
    let lump = |wad: &mut Wad, name| wad.get_mut(name).unwrap().clone();
    for (sector, tag) in wad.get_mut("SECTORS").unwrap().chunks_mut(26).zip(0..) {
        put(sector, 24, tag);
    }
    // The first cell's corners are the first vertexes.
    let corners = lump(&mut wad, "VERTEXES");
    let [x, y] = [0, 2].map(|axis| get(&corners, axis).midpoint(get(&corners, 8 + axis)));
    let x = x - 16;
    let mut things = lump(&mut wad, "THINGS");
    let is_near = |thing: &[u8]| (get(thing, 0) - x).abs().max((get(thing, 2) - y).abs()) < 64;
    let stays = |thing: &&[u8]| (2..=4).contains(&get(thing, 6)) || get(thing, 6) != 1 && !is_near(thing);
    things = things.chunks(10).filter(stays).flatten().copied().collect();
    things.extend(KEYS.into_iter().chain([1]).flat_map(|kind| record(&[x, y, 0, kind, 7])));
    *wad.get_mut("THINGS").unwrap() = things;

    // With no switch to throw, since dsda-doom gives up when more than 16 are in.
    let blank_side = [record(&[0, 0]), [lump_name("-"); 3].concat()].concat();
    for (&special, target) in types.iter().zip(1..) {
        let is_pushed = Action::of(special).unwrap().by == Activation::Push;
        let at = x + if is_pushed { PUSHED } else { NEAREST + target % 8 };
        let [vertex, side] = [("VERTEXES", 4), ("SIDEDEFS", 30)]
            .map(|(name, size)| (lump(&mut wad, name).len() / size) as i16);
        wad.get_mut("VERTEXES").unwrap().extend(record(&[at, y + 12, at, y - 12]));
        for sector in [0, if is_pushed { target } else { 0 }] {
            wad.get_mut("SIDEDEFS").unwrap().extend([blank_side.clone(), record(&[sector])].concat());
        }
        let line = [vertex, vertex + 1, TWO_SIDED | PASSES_USE, special, target, side, side + 1];
        wad.get_mut("LINEDEFS").unwrap().extend(record(&line));
    }
    // Each engine then builds its own.
    wad.get_mut("BLOCKMAP").unwrap().clear();
    wad
}

/// Makes the first player take the keys, press, shoot and walk, before going on at random.
pub fn direct(mut demo: Demo) -> Demo {
    for (tic, cmds) in demo.tics.iter_mut().enumerate().take(40) {
        let (forward, buttons) = match tic {
            0 => (2, 0),
            2 => (0, 2),
            3..24 => (0, 1),
            24..34 => (25, 0),
            _ => (0, 0),
        };
        cmds[0] = Some(Cmd { forward, buttons, ..Cmd::default() });
    }
    demo
}
