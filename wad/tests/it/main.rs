//! The loader, on WADs that the tests build. Playing them is for the root crate's tests.

mod choosing;
mod damage;
mod demos;
mod entrance;
mod extensions;
mod files;
mod identity;
mod iwads;
mod later_patches;
mod maps;
mod merging;
mod nodes;
mod patches;
mod pictures;
mod trimming;

use wad::builder::{Plan, Wad, picture, textures};
use wad::{Bundle, Loaded, Source, Sources};

fn solid(colour: u8) -> Vec<u8> {
    picture(4, 4, (0, 0), |_, _| colour)
}

fn flat(colour: u8) -> [u8; 4096] {
    [colour; 4096]
}

fn room() -> Plan {
    Plan::new(&["ab", "ab"]).thing(1, (0, 0), 0)
}

/// The least that passes for an IWAD, with these maps.
fn iwad(maps: &[&str]) -> Wad {
    let walls = ["AASHITTY", "STARTAN3", "SW1COMP", "SW2COMP", "FIREBLU1", "FIREBLU2", "SPARE"];
    let [names, list] = textures(&walls.map(|name| (name, name, 64, 72)));
    let mut wad = Wad { iwad: true, ..Wad::new() };
    wad = wad.lump("PLAYPAL", [1; 14 * 768]).lump("COLORMAP", [2; 34 * 256]).lump("STBAR", solid(3));
    wad = wad.lump("PNAMES", names).lump("TEXTURE1", list).marker("P_START");
    wad = walls.into_iter().zip(10..).fold(wad, |wad, (name, colour)| wad.lump(name, solid(colour)));
    wad = wad.marker("P_END").marker("F_START").marker("F1_START");
    let flats = ["FLOOR4_8", "NUKAGE1", "NUKAGE2", "NUKAGE3", "CEIL3_5", "F_SKY1"];
    wad = flats.into_iter().zip(20..).fold(wad, |wad, (name, colour)| wad.lump(name, flat(colour)));
    wad = wad.marker("F1_END").marker("F_END").marker("S_START");
    for name in ["TROOA1", "TROOA2A8", "TROOA3A7", "TROOA4A6", "TROOA5", "TROOB0", "CYBRA0"] {
        wad = wad.lump(name, picture(4, 4, (1, 4), |x, _| 30 + x as u8));
    }
    maps.iter().fold(wad.marker("S_END"), |wad, name| wad.map(name, &room()))
}

fn source(name: &str, bytes: impl Into<Vec<u8>>) -> Source {
    Source { name: name.into(), bytes: bytes.into() }
}

/// The files are called `game.wad`, `1.wad`, `2.wad` and so on.
fn sources(iwad: &Wad, files: &[&Wad]) -> Sources {
    let files = files.iter().zip(1..).map(|(wad, number)| source(&format!("{number}.wad"), wad.to_bytes()));
    Sources {
        iwad: source("game.wad", iwad.to_bytes()),
        files: files.collect(),
        patches: Vec::new(),
        version: None,
        complevel: None,
    }
}

/// Loads PWADs over a game of DOOM II's kind.
fn load(files: &[&Wad]) -> Result<Loaded, wad::Error> {
    wad::load(&sources(&iwad(&["MAP01"]), files))
}

fn bundle(loaded: &Loaded) -> Bundle<'_> {
    Bundle::parse(&loaded.bundle).unwrap()
}

/// The names of the lumps between two markers.
fn between(bundle: &Bundle, start: &str, end: &str) -> Vec<String> {
    let names = bundle.lumps.iter().map(|lump| String::from_utf8_lossy(&lump.name).replace('\0', ""));
    names.skip_while(|name| name != start).skip(1).take_while(|name| name != end).collect()
}

/// Whether any lump of the bundle is exactly this.
fn holds(bundle: &Bundle, data: &[u8]) -> bool {
    bundle.lumps.iter().any(|lump| lump.data == data)
}

/// A bundle's bytes but for the titles, which name its files.
fn untitled(bytes: &[u8]) -> Bundle<'static> {
    Bundle {
        title: String::new(),
        entrance: wad::Entrance::default(),
        ..Bundle::parse(bytes.to_vec().leak()).unwrap()
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, wad::Error>, words: &[&str]) {
    let Err(wad::Error(message)) = result else { panic!("it was accepted, not refused with {words:?}") };
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[track_caller]
fn assert_warned(warnings: &[String], words: &[&str]) {
    let found = warnings.iter().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(found, "none of {warnings:?} has all of {words:?}");
}
