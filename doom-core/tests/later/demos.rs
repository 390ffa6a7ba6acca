//! People's demos.

use std::path::Path;

use crate::harness::{Pair, apart, corpus};

/// Each map of the corpus that has demos, with its IWAD's number and the start and the end of their names.
const RECORDED: [(&str, u8, &str, &str); 12] = [
    ("dsda-doom/analysis_test.wad", 2, "", ""),
    ("freedoom-0.7/MAP04.wad", 2, "demo", "MAP04"),
    ("freedoom-0.7/MAP10.wad", 2, "demo", "MAP10"),
    ("freedoom-0.7/MAP22.wad", 2, "demo", "MAP22"),
    ("freedoom-0.8/MAP03.wad", 2, "demo", "MAP03"),
    ("freedoom-0.8/MAP31.wad", 2, "demo", "MAP31"),
    ("freedoom-0.8/E1M3.wad", 1, "demo", "E1M3"),
    ("freedoom-0.8/E2M2.wad", 1, "demo", "E2M2"),
    ("freedoom-0.8/E2M4.wad", 1, "demo", "E2M4"),
    ("freedoom-0.8/E4M1.wad", 1, "demo", "E4M1"),
    ("herschel/MAP01-plain.wad", 2, "DEMO", ""),
    ("residentdoom/MAP01-plain.wad", 2, "DEMO", ""),
];

/// Returns how many demos there are.
fn play_corpus() -> Option<usize> {
    let corpus = corpus()?;
    let play_row = |row: &str| {
        let (map, iwad, start, end) = RECORDED[row.parse::<usize>().unwrap()];
        let path = corpus.join(map);
        let mut pair = Pair::new(&format!("freedoom{iwad}.wad"), &[&std::fs::read(&path).unwrap()], &[]);
        let mut names =
            Vec::from_iter(path.with_file_name("").read_dir().unwrap().map(|it| it.unwrap().file_name()));
        names.sort();
        let names = names.iter().filter_map(|name| name.to_str());
        let demos = names.filter(|name| name.starts_with(start) && name.ends_with(&format!("{end}.lmp")));
        String::from_iter(demos.map(|name| line(&mut pair, &path.with_file_name(name))))
    };
    let rows = 0..RECORDED.len();
    let report =
        String::from_iter(rows.map(|row| apart(&row.to_string(), play_row)).inspect(|it| print!("{it}")));
    assert!(report.lines().all(|line| line.starts_with("in step")), "{report}");
    Some(report.lines().count())
}

fn line(pair: &mut Pair, demo: &Path) -> String {
    let name = demo.file_name().unwrap().display();
    match pair.play_lump(&std::fs::read(demo).unwrap()) {
        Ok(played) => {
            format!("in step: {name}, {} tics, median state {} bytes\n", played.tics, played.median_bytes)
        }
        Err(fault) => format!("{name}: {fault}\n"),
    }
}

#[test]
fn every_demo_of_the_corpus_is_in_step() {
    assert!(play_corpus().is_none_or(|count| count == 26));
}
