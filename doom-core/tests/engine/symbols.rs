//! Nothing is forgotten: every writable symbol of the C code is classed in `symbols/`, and each class is
//! put to the test. Addresses come from this executable's own symbol table.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use doom_core::Engine;
use fastrand::Rng;
use model::{Start, Step};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::monkey::Monkey;
use crate::{engine, map_names};

const CLASSES: [&str; 4] = ["saved", "rebuilt", "scratch", "constant"];

struct Symbol {
    name: String,
    address: usize,
    size: usize,
}

impl Symbol {
    #[allow(clippy::mut_from_ref)]
    fn bytes(&self, _locked: &Engine) -> &'static mut [u8] {
        // SAFETY: a writable symbol of this executable, and the engine is not running.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut u8, self.size) }
    }
}

/// A function's static is `name.3` to GCC and `function.name` to clang.
fn plain(name: &str) -> &str {
    name.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap()
}

fn writable<'a>(file: &'a object::File) -> impl Iterator<Item = object::Symbol<'a, 'a>> {
    file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data).filter(|symbol| {
        let section = symbol.section_index().map(|index| file.section_by_index(index).unwrap());
        let name = section.as_ref().map_or("", |section| section.name().unwrap());
        name.starts_with(".bss") || (name.starts_with(".data") && !name.starts_with(".data.rel.ro"))
    })
}

/// Those of the C library that the linker has kept.
fn symbols() -> Vec<Symbol> {
    let library = fs::read(concat!(env!("OUT_DIR"), "/libdoom.a")).unwrap();
    let mut names = BTreeSet::new();
    for member in ArchiveFile::parse(&*library).unwrap().members() {
        let file = object::File::parse(member.unwrap().data(&*library).unwrap()).unwrap();
        names.extend(writable(&file).map(|symbol| symbol.name().unwrap().to_owned()));
    }
    let executable = fs::read(std::env::current_exe().unwrap()).unwrap();
    let executable = object::File::parse(&*executable).unwrap();
    unsafe extern "C" {
        static gametic: i32;
    }
    let base = &raw const gametic as usize - executable.symbol_by_name("gametic").unwrap().address() as usize;
    let ours = writable(&executable).filter(|symbol| names.contains(symbol.name().unwrap()));
    ours.map(|symbol| Symbol {
        name: plain(symbol.name().unwrap()).to_owned(),
        address: base + symbol.address() as usize,
        size: symbol.size() as usize,
    })
    .collect()
}

/// Each list's names and patterns.
#[derive(Default)]
struct Lists(BTreeMap<String, Vec<String>>);

impl Lists {
    fn read() -> Self {
        let mut lists = Self::default();
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/symbols")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            for (list, names) in toml::from_str::<BTreeMap<String, String>>(&text).unwrap() {
                assert!(CLASSES.contains(&list.as_str()) || list == "spared", "{list} is no class");
                lists.0.entry(list).or_default().extend(names.split_whitespace().map(String::from));
            }
        }
        lists
    }

    fn has(&self, list: &str, name: &str) -> bool {
        let matches =
            |entry: &String| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start));
        self.0[list].iter().any(matches)
    }

    /// A name in full counts before a pattern.
    fn class(&self, name: &str) -> Option<&'static str> {
        let named: Vec<_> =
            CLASSES.into_iter().filter(|class| self.0[*class].iter().any(|it| it == name)).collect();
        assert!(named.len() < 2, "{name} is classed as {named:?}");
        named.first().copied().or_else(|| CLASSES.into_iter().find(|class| self.has(class, name)))
    }

    fn unclassed(&self) -> Vec<String> {
        symbols().into_iter().map(|symbol| symbol.name).filter(|name| self.class(name).is_none()).collect()
    }
}

#[test]
fn every_writable_symbol_is_classed() {
    assert_eq!(Lists::read().unclassed(), [""; 0], "add these to a file in symbols/");
}

#[test]
fn a_symbol_left_out_is_noticed() {
    let mut lists = Lists::read();
    lists.0.get_mut("saved").unwrap().retain(|name| name != "lastattackdown" && name != "prndindex");
    let mut unclassed = lists.unclassed();
    unclassed.sort();
    assert_eq!(unclassed, ["lastattackdown", "prndindex"]);
}

/// Plays a game a tic at a time, calling `between` before each, and returns a hash of each reply.
fn play(engine: &mut Engine, seed: u64, mut between: impl FnMut(&Engine)) -> Vec<u64> {
    let mut monkey = Monkey::new(seed, !seed.is_multiple_of(3));
    let mut start = Start::New(monkey.game(&map_names(engine)));
    let reply = |tic: u32| {
        between(engine);
        let mut step =
            Step { start: std::mem::take(&mut start), tics: vec![monkey.tic()], ..Step::default() };
        (step.draw, step.screen, step.between) = (true, monkey.screen(), monkey.between());
        let outcome = engine.step(&step, &mut |_| {}).unwrap();
        let image = engine.image();
        let all = [format!("{outcome:?}").as_bytes(), image.pixels, image.palette].concat();
        // Now and then the level ends, to reach the screens after it.
        start = Start::State(if tic % 150 == 60 { engine.exited(&outcome.state) } else { outcome.state });
        xxhash_rust::xxh3::xxh3_64(&all)
    };
    (0..300).map(reply).collect()
}

fn first_difference(engine: &mut Engine, seed: u64, noisy: &[Symbol]) -> Option<usize> {
    let quiet = play(engine, seed, |_| {});
    let mut rng = Rng::with_seed(seed);
    let kept: Vec<_> = noisy.iter().map(|symbol| symbol.bytes(engine).to_vec()).collect();
    let loud = play(engine, seed, |engine| noisy.iter().for_each(|symbol| rng.fill(symbol.bytes(engine))));
    noisy.iter().zip(kept).for_each(|(symbol, kept)| symbol.bytes(engine).copy_from_slice(&kept));
    quiet.iter().zip(loud).position(|(quiet, loud)| *quiet != loud)
}

#[test]
fn noise_in_all_but_the_constants_changes_nothing() {
    let (engine, lists) = (&mut *engine(), Lists::read());
    let mut noisy = symbols();
    noisy.retain(|symbol| {
        lists.class(&symbol.name).is_some_and(|class| class != "constant")
            && !lists.has("spared", &symbol.name)
    });
    for seed in 0..24 {
        assert_eq!(first_difference(engine, seed, &noisy), None, "seed {seed}");
    }
}

#[test]
fn noise_in_something_that_carries_over_is_noticed() {
    let mut noisy = symbols();
    noisy.retain(|symbol| symbol.name == "deh_initial_bullets");
    assert_eq!(first_difference(&mut engine(), 0, &noisy), Some(0));
}

#[test]
fn constants_never_change() {
    let (engine, lists) = (&mut *engine(), Lists::read());
    let mut constants = symbols();
    constants.retain(|symbol| lists.class(&symbol.name) == Some("constant"));
    let before: Vec<_> = constants.iter().map(|symbol| symbol.bytes(engine).to_vec()).collect();
    (24..36).for_each(|seed| drop(play(engine, seed, |_| {})));
    let changed = constants.iter().zip(before).filter(|(symbol, before)| symbol.bytes(engine) != before);
    assert_eq!(changed.map(|(symbol, _)| symbol.name.as_str()).collect::<Vec<_>>(), [""; 0]);
}
