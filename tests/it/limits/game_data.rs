//! The limits on game data, through the command.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use wad::builder::{Plan, Wad, textures, zip};
use wad::files::MAX_FILE_BYTES;

use crate::game_data::Files;
use crate::support::{edgedoom, refusal};

/// Less than the largest file that is taken, so none that is larger can have been read or inflated.
const MEMORY_KIB: u32 = 200 << 10;
const PROCESSOR_SECONDS: u32 = 5;

#[track_caller]
fn assert_refused(what: &str, file: &Path, cause: &str) {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!(r#"ulimit -d {MEMORY_KIB} && ulimit -t {PROCESSOR_SECONDS} && exec "$@""#));
    command.arg("sh").arg(edgedoom().get_program()).args(["replay", "DEMO1", "--file"]).arg(file);
    let started = Instant::now();
    let message = refusal(&mut command);
    println!("| {what} | {:.0} | |", started.elapsed().as_secs_f64() * 1e3);
    let name = file.file_name().unwrap().to_str().unwrap();
    assert!(message.contains(name) && message.contains(cause), "{what}: {message}");
}

/// A PWAD whose lumps are all the same bytes: flats, in the middle of an animation that the game shows.
fn overlapping(count: u32, bytes: u32) -> Vec<u8> {
    let mut wad = [*b"PWAD", count.to_le_bytes(), 12u32.to_le_bytes()].concat();
    let flats = (4..count).map(|number| format!("F{number}X"));
    let [first, last] = [["FF_START", "NUKAGE1"], ["NUKAGE3", "FF_END"]].map(|names| names.map(String::from));
    for name in first.into_iter().chain(flats).chain(last) {
        wad.extend([[0; 4], bytes.to_le_bytes()].concat());
        wad.extend(wad::lump_name(name));
    }
    wad
}

fn map_with(lump: &str, data: Vec<u8>) -> Vec<u8> {
    let mut wad = Wad::new().map("E1M1", &Plan::new(&["ab"]).thing(1, (0, 0), 0));
    *wad.get_mut(lump).unwrap() = data;
    wad.to_bytes()
}

#[test]
fn a_file_too_large_is_not_read_and_an_archive_not_inflated() {
    let files = Files::new();
    let huge = files.put("huge.wad", "PWAD");
    std::fs::File::options().write(true).open(&huge).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_refused("A file of 256 MiB and a byte", &huge, "larger than 256 MiB");

    let mut bomb = zip(&[("a.wad", &vec![0; MAX_FILE_BYTES as usize + 1])], true);
    assert_refused("A ZIP of such a file", &files.put("bomb.zip", &bomb), "more than 256 MiB");
    let entry = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..][..4].copy_from_slice(&100u32.to_le_bytes());
    assert_refused("The same, claiming 100 bytes", &files.put("liar.zip", &bomb), "damaged");
}

#[test]
fn too_much_of_anything_in_a_wad_or_a_patch_is_refused() {
    let files = Files::new();
    let patches = (0..65).fold(Wad::new(), |wad, _| wad.lump("DEHACKED", "Thing 1\nSpeed = 1\n"));
    let names: Vec<_> = (0..32_767).map(|at| format!("T{at}")).collect();
    let [pnames, list] = textures(&Vec::from_iter(names.iter().map(|name| (&**name, "STBAR", 1, 1))));
    let texts: String = (0..4097).map(|at| format!("Text 8 1\n{at:08}x\n")).collect();

    for (what, bytes, cause) in [
        ("65,537 lumps", overlapping(65_537, 0), "the limit is 65536"),
        ("54 GB of lumps that overlap", overlapping(60_000, 900_000), "more than 512 MiB"),
        ("32,768 more lumps in use", overlapping(32_768, 4096), "can number 32767"),
        (
            "32,767 more textures",
            Wad::new().lump("PNAMES", pnames).lump("TEXTURE1", list).to_bytes(),
            "textures",
        ),
        ("65 DEHACKED lumps", patches.to_bytes(), "more than 64"),
        ("A map of 12,001 things", map_with("THINGS", vec![1; 10 * 12_001]), "not 12000 or fewer"),
        ("A map of 65,536 sectors", map_with("SECTORS", vec![0; 26 * 65_536]), "not 65535 or fewer"),
        ("A map of 65,536 lines", map_with("LINEDEFS", vec![0; 14 * 65_536]), "not 65535 or fewer"),
    ] {
        assert_refused(what, &files.put("much.wad", bytes), cause);
    }
    for (what, text, cause) in [
        ("A patch of 4 MiB and a byte", "#".repeat((4 << 20) + 1), "larger than 4 MiB"),
        ("A patch of 4,097 strings", texts, "more than 4096"),
    ] {
        assert_refused(what, &files.put("much.deh", text), cause);
    }
}
