//! A map whose every index is as high as its format goes, held to the same map with low ones.

use model::{Observe, Sound};
use wad::builder::NodeFormat;

use super::*;
use crate::dsda::{assert_in_sync, play, random_play};

/// A lump, the bytes before its records, and the size of each.
type Layout = (&'static str, usize, usize);
const LINES: Layout = ("LINEDEFS", 0, 14);
const SIDES: Layout = ("SIDEDEFS", 0, 30);
const VERTEXES: Layout = ("VERTEXES", 0, 4);
const SECTORS: Layout = ("SECTORS", 0, 26);
const SEGS: Layout = ("SEGS", 0, 16);
const SUBSECTORS: Layout = ("SSECTORS", 0, 6);
const NODES: Layout = ("NODES", 8, 32);
const LEAF: u32 = 1 << 31;

/// Puts copies of a record before a lump's own, and gives how many.
fn prepend(wad: &mut Wad, (name, start, size): Layout, record: &[u8], total: usize) -> u32 {
    let lump = wad.get_mut(name).unwrap();
    let count = total.saturating_sub((lump.len() - start) / size);
    lump.splice(start..start, record.repeat(count));
    count as u32
}

/// Changes the fields of `N` bytes at these `offsets` in a lump's records, but for the first `skipped`.
fn renumber<const N: usize>(
    wad: &mut Wad,
    (name, start, size): Layout,
    skipped: u32,
    offsets: &[usize],
    change: impl Fn([u8; N]) -> [u8; N],
) {
    for record in wad.get_mut(name).unwrap()[start..].chunks_mut(size).skip(skipped as usize) {
        for &at in offsets {
            let field = record[at..].first_chunk_mut().unwrap();
            *field = change(*field);
        }
    }
}

/// A door, a lift, a light and monsters, after unused records that bring the lumps to these `totals`: of those with
/// 16-bit indexes, and of those with 32.
fn padded([short, long]: [usize; 2]) -> Wad {
    let plan = Plan::new(&["#####aDbb", "#####aLbb"])
        .sector('D', |door| door.ceiling = 0)
        .sector('L', |lift| (lift.floor, lift.tag) = (64, 3))
        .sector('b', |room| room.special = 1)
        .special('a', 'D', 1, 0)
        .special('a', 'L', 62, 3)
        .thing(1, (5, 0), 0)
        .thing(3001, (8, 0), 180)
        .thing(3004, (8, 1), 180);
    let mut wad = Wad::new().map("MAP01", &plan).nodes(NodeFormat::Deep);
    // The unused lines have no length, and lie in the rock.
    let [vertexes, lines] = [VERTEXES, LINES].map(|it| prepend(&mut wad, it, &vec![0; it.2], short));
    let [sides, sectors] = [SIDES, SECTORS].map(|it| {
        let first = wad.get_mut(it.0).unwrap()[..it.2].to_vec();
        prepend(&mut wad, it, &first, short)
    });
    let [segs, subsectors, nodes] =
        [SEGS, SUBSECTORS, NODES].map(|it| prepend(&mut wad, it, &vec![0; it.2], long));

    let add_short = |more: u32| {
        move |field| match u16::from_le_bytes(field) {
            u16::MAX => field,
            index => (index + more as u16).to_le_bytes(),
        }
    };
    let add = |more: u32| move |field| (u32::from_le_bytes(field) + more).to_le_bytes();
    renumber(&mut wad, LINES, lines, &[0, 2], add_short(vertexes));
    renumber(&mut wad, LINES, lines, &[10, 12], add_short(sides));
    renumber(&mut wad, SIDES, sides, &[28], add_short(sectors));
    renumber(&mut wad, SEGS, segs, &[0, 4], add(vertexes));
    renumber(&mut wad, SEGS, segs, &[10], add_short(lines));
    renumber(&mut wad, SUBSECTORS, subsectors, &[2], add(segs));
    renumber(&mut wad, NODES, nodes, &[24, 28], |field| {
        add(if u32::from_le_bytes(field) & LEAF == 0 { nodes } else { subsectors })(field)
    });
    // The unused sectors are copies of the door, which is the first and has no special.
    wad.get_mut("BLOCKMAP").unwrap().clear();
    wad.get_mut("REJECT").unwrap().fill(0);
    wad.get_mut("REJECT").unwrap().resize(1 << 10, 0);
    wad
}

#[test]
fn the_highest_indexes_play_and_look_as_the_lowest_do() {
    let files = Files::new();
    let [low, high] = [[0, 0], [65_535, 100_000]].map(|totals| {
        let file = files.put(&format!("{}.wad", totals[0]), padded(totals).to_bytes());
        let data = Data::iwad("freedoom2.wad").file(file);
        assert_eq!(data.load().unwrap().warnings, [""; 0]);
        (bake(&data, &["MAP01"]), data)
    });
    let demo = random_play(on("MAP01"), 3, 350);
    assert_in_sync(&low.0, &low.1, &demo);
    let [expected, found] = [&low.0, &high.0].map(|game| {
        let (mut tics, mut frames, mut instance) = (Vec::new(), Vec::new(), game.instance().unwrap());
        play(game, &demo, Observe::default(), |outcome| {
            // A sound's source is made of its sector's index.
            let sounds = Vec::from_iter(outcome.sounds.iter().map(|it| Sound { source: 0, ..it.clone() }));
            tics.push((outcome.players.clone(), sounds));
            if tics.len() % 10 == 0 {
                let step = Step { start: Start::State(outcome.state.clone()), ..Step::default() };
                frames.push(pixels(&instance.step(&Request::new(step, Encoding::Indexed)).unwrap()).to_vec());
            }
        });
        (tics, frames)
    });
    for name in ["doropn", "pstart", "plpain"] {
        assert!(expected.0.iter().flat_map(|tic| &tic.1).any(|sound| sound.name == name), "no {name}");
    }
    assert!(found.0 == expected.0, "it plays otherwise");
    assert!(found.1 == expected.1, "it looks otherwise");
}
