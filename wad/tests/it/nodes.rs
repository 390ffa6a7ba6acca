//! Nodes and blockmaps: read in each format, and built.

use wad::builder::{NodeFormat, Plan, Wad};

use crate::maps::{poked, pwad, replaced};
use crate::*;

/// MAP07 as the engine gets it.
struct Wide([Vec<u8>; 10]);

impl Wide {
    fn of(loaded: &Loaded) -> Self {
        Self(bundle(loaded).map("MAP07").unwrap().unpack().unwrap())
    }

    fn records<const N: usize>(&self, lump: usize) -> Vec<[i32; N]> {
        let numbers: Vec<_> = self.0[lump].as_chunks().0.iter().map(|&it| i32::from_le_bytes(it)).collect();
        numbers.as_chunks().0.into()
    }

    /// Gives the sector in which the nodes put a point.
    fn locator(&self) -> impl Fn(f64, f64) -> u16 {
        let (segs, subsectors, nodes) = (self.records::<6>(4), self.records::<2>(5), self.records::<14>(6));
        let word = |lump: usize, at: usize| u16::from_le_bytes([self.0[lump][at], self.0[lump][at + 1]]);
        move |x, y| {
            let mut at = nodes.len() as i32 - 1;
            while at >= 0 {
                let node = nodes[at as usize];
                let [left, bottom, dx, dy] = [0, 1, 2, 3].map(|field| f64::from(node[field] >> 16));
                at = node[12 + usize::from((y - bottom) * dx >= (x - left) * dy)];
            }
            let [_, _, line, side, ..] = segs[subsectors[(at & i32::MAX) as usize][1] as usize];
            word(2, 30 * usize::from(word(1, (14 * line + 10 + 2 * side) as usize)) + 28)
        }
    }

    /// The lines listed in the block of a point.
    fn block(&self, x: i32, y: i32) -> Vec<u16> {
        let numbers = self.records::<1>(9).concat();
        let [left, bottom, width, height] = *numbers.first_chunk().unwrap();
        let offset = numbers[(4 + (y - bottom) / 128 * width + (x - left) / 128) as usize];
        let lists = self.0[9][(16 + 4 * width * height + 2 * offset) as usize..].as_chunks().0;
        lists.iter().map(|&it| u16::from_le_bytes(it)).take_while(|&line| line != u16::MAX).collect()
    }
}

#[test]
fn every_format_gives_the_same_tree() {
    let plain = Wide::of(&load(&[&pwad()]).unwrap());
    for format in [NodeFormat::Extended, NodeFormat::Compressed, NodeFormat::Deep] {
        let loaded = load(&[&pwad().nodes(format)]).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        let wide = Wide::of(&loaded);
        assert_eq!(wide.0[5..], plain.0[5..], "{format:?}");
        // Extended nodes have no angles.
        let segs = |map: &Wide| {
            Vec::from_iter(map.records::<6>(4).iter().map(|it| [it[0], it[1], it[2], it[3], it[5]]))
        };
        assert_eq!(segs(&wide), segs(&plain), "{format:?}");
    }
}

#[test]
fn nodes_that_are_missing_or_damaged_are_built() {
    let unbuilt = ["SEGS", "SSECTORS", "NODES", "REJECT", "BLOCKMAP"].into_iter().fold(pwad(), Wad::without);
    let bomb =
        [&b"ZNOD"[..], &miniz_oxide::deflate::compress_to_vec_zlib(&vec![0; (16 << 20) + 1], 1)].concat();
    // Each node has the one before it on one side.
    let node =
        |at: u16| [&[0; 24][..], &at.checked_sub(1).unwrap_or(0x8000).to_le_bytes(), &[0, 0x80]].concat();
    let cases = [
        (unbuilt, "the map has none"),
        (replaced("NODES", b""), "the map has none"),
        (replaced("NODES", b"XNOD\0\0\0\0\x01\0\0\0"), "cut short"),
        (replaced("NODES", b"XNOD\0\0\0\0\x01\0\x04\0"), "262145 vertexes, not 262144 or fewer"),
        (replaced("NODES", b"XNOD\x0a\0\0\0"), "made for 10 vertexes"),
        (replaced("NODES", b"ZNOD...."), "damaged"),
        (replaced("NODES", &bomb), "over 16 MiB"),
        (replaced("NODES", &Vec::from_iter((0..513).flat_map(node))), "512 deep"),
        (replaced("SSECTORS", b"XGL3...."), "GL nodes"),
        (poked("SEGS", 0, 0xffff), "seg 0 refers to vertex 65535"),
        (poked("SEGS", 6, 12), "seg 0 refers to line 12"),
        (poked("SEGS", 8, 1), "seg 0 lies on a side that line 0 does not have"),
        (poked("SSECTORS", 12, 5), "subsector 3 refers to seg 16"),
        (poked("NODES", 24, 0x8004), "node 0 refers to subsector 4"),
        (poked("NODES", 24, 3), "node 0 refers to node 3"),
        (poked("NODES", 24, 2), "not a tree"),
    ];
    for (wad, cause) in cases {
        let loaded = load(&[&wad]).unwrap();
        assert_warned(&loaded.warnings, &["1.wad: MAP07: nodes are built", cause]);
        let wide = Wide::of(&loaded);
        assert_eq!([64.0, 192.0].map(|x| wide.locator()(x, -200.0)), [0, 1], "{cause}");
    }
}

#[test]
fn built_nodes_find_every_cell_of_a_crooked_map() {
    let mut random = fastrand::Rng::with_seed(1);
    let rows: Vec<String> =
        (0..24).map(|_| (0..24).map(|_| char::from(random.choice(*b"abcde#").unwrap())).collect()).collect();
    let mut wad = Wad::new().map("MAP07", &Plan::new(&rows).thing(1, (0, 0), 0)).without("NODES");
    for coordinate in wad.get_mut("VERTEXES").unwrap().as_chunks_mut().0 {
        *coordinate = (i16::from_le_bytes(*coordinate) + random.i16(-24..=24)).to_le_bytes();
    }
    let wide = Wide::of(&load(&[&wad]).unwrap());
    assert!(wide.0[3].len() / 8 > 25 * 25, "no line was split");
    let locate = wide.locator();
    for (row, letters) in (0..).zip(&rows) {
        for (column, letter) in (0..).zip(letters.bytes()).filter(|&(_, letter)| letter != b'#') {
            for [x, y] in [[32, 32], [96, 32], [64, 64], [32, 96], [96, 96]] {
                assert_eq!(
                    locate((128 * column + x).into(), (-128 * row - y).into()),
                    u16::from(letter - b'a')
                );
            }
        }
    }
}

#[test]
fn a_blockmap_that_is_missing_damaged_or_overflowed_is_built() {
    let mut endless = pwad();
    endless.get_mut("BLOCKMAP").unwrap().pop();
    let mut overflowed = pwad();
    overflowed.get_mut("BLOCKMAP").unwrap().resize(1 << 17, 0xff);
    let damaged =
        [poked("BLOCKMAP", 4, 3000), poked("BLOCKMAP", 8, 3000), poked("BLOCKMAP", 26, 12), endless];
    let cases = [replaced("BLOCKMAP", b""), overflowed].map(|wad| (wad, 0)).into_iter();
    for (wad, warnings) in cases.chain(damaged.map(|wad| (wad, 1))) {
        let loaded = load(&[&wad]).unwrap();
        assert_eq!(loaded.warnings.len(), warnings);
        // The north-east corner, where the second cell's top and east lines meet.
        assert_eq!(Wide::of(&loaded).block(256, 0), [0, 5, 4]);
    }
}

#[test]
fn a_built_blockmap_lists_a_sloping_line_only_where_it_passes() {
    let plan = Plan::new(&["a"]).cell_size(1024).thing(1, (0, 0), 0);
    let mut wad = Wad::new().map("MAP07", &plan).without("BLOCKMAP");
    // Line 1 then runs from (0, 0) to (1024, -1024).
    wad.get_mut("VERTEXES").unwrap()[4..8].fill(0);
    let wide = Wide::of(&load(&[&wad]).unwrap());
    assert!((0..=1024).all(|at| wide.block(at, -at).contains(&1)));
    assert_eq!(wide.block(800, -200), [0]);
}

/// Format 1 numbers blocks by any blockmap whose offsets lead to lists.
#[test]
fn an_overflowed_blockmap_whose_offsets_lead_to_lists_keeps_its_grid() {
    let grid = |mut wad: Wad| {
        wad.get_mut("BLOCKMAP").unwrap().resize(1 << 17, 0);
        Wide::of(&load(&[&wad]).unwrap()).records::<4>(9)[0]
    };
    assert_eq!(grid(pwad()), [-8, -264, 3, 3]);
    assert_eq!(grid(poked("BLOCKMAP", 8, 3000)), [0, -256, 3, 3]);
}
