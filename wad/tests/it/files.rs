use std::path::PathBuf;

use tempfile::TempDir;
use wad::builder::Wad;

use crate::*;

const PATCH: &[u8] = b"Thing 2\nSpeed = 9\n";

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    wad::builder::zip(entries, true)
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.put("DOOM2.WAD", &iwad(&["MAP01"]).to_bytes());
        folder
    }

    fn put(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn load(&self, files: &[PathBuf], patches: &[PathBuf]) -> Result<Bundle<'static>, wad::Error> {
        let sources = wad::files::read(Some(&self.0.path().join("doom2")), files, patches, None)?;
        Ok(untitled(&wad::load(&sources)?.bundle))
    }
}

fn level() -> Vec<u8> {
    Wad::new().map("MAP02", &room()).to_bytes()
}

#[test]
fn a_download_gives_the_same_game_as_its_clean_files() {
    let folder = Folder::new();
    let clean = folder.load(&[folder.put("a.wad", &level())], &[folder.put("a.deh", PATCH)]).unwrap();
    assert!(clean != folder.load(&[], &[]).unwrap());

    let entries: [(_, &[u8]); 4] = [
        ("Карта/README.TXT", b"Have fun"),
        ("Карта/地図.Deh", PATCH),
        ("__MACOSX/Карта/._地図.WAD", b"\0\x05\x16\x07"),
        ("Карта/地図.WAD", &level()),
    ];
    let download = folder.put("ÉTÉ (1).ZIP", &zip(&entries));
    assert!(folder.load(&[download.with_file_name("été (1).zip")], &[]).unwrap() == clean);
    assert!(folder.load(&[folder.put("b.wad", &level())], &[download]).unwrap() == clean);
    assert!(
        folder.load(&[folder.put("c.BEX", PATCH), folder.put("no extension", &level())], &[]).unwrap()
            == clean
    );

    let whole = zip(&[("a.wad", &level()), ("a.deh", PATCH), ("doom2.wad", &iwad(&["MAP01"]).to_bytes())]);
    let sources = wad::files::read(Some(&folder.put("game.zip", &whole)), &[], &[], None).unwrap();
    assert!(untitled(&wad::load(&sources).unwrap().bundle) == clean);
}

#[test]
fn an_archives_wads_load_in_the_order_of_their_names() {
    let folder = Folder::new();
    let [first, second] = [1, 2].map(|colour| Wad::new().lump("STBAR", solid(colour)).to_bytes());
    let game =
        folder.load(&[folder.put("x.zip", &zip(&[("B.wad", &second), ("a.wad", &first)]))], &[]).unwrap();
    assert_eq!(game.lump("STBAR").unwrap(), solid(2));
}

#[test]
fn what_cannot_be_used_is_refused_by_name() {
    let (level, archive) = (level(), zip(&[("a.wad", &level())]));
    let mut altered = archive.clone();
    altered[100] ^= 1;
    let cases: [(_, &[u8], _); 13] = [
        ("empty.wad", b"", "empty"),
        ("header.wad", &level[..7], "cut short"),
        ("cut.wad", &level[..level.len() - 1], "cut short"),
        ("many.wad", b"PWAD\xff\xff\xff\xff\x0c\0\0\0", "damaged"),
        ("page.wad", b"\n<!DOCTYPE html>", "web page"),
        ("seven.wad", b"7z\xbc\xaf\x27\x1c", "7z"),
        ("cut.zip", &archive[..archive.len() / 2], "cut short"),
        ("altered.zip", &altered, "damaged"),
        ("text.zip", &zip(&[("readme.txt", b"hello")]), "no .wad"),
        ("mod.pk3", &archive, "PK3"),
        ("maps.zip", &zip(&[("maps/MAP01.wad", &level)]), "PK3"),
        ("script.zip", &zip(&[("DECORATE.txt", b"")]), "PK3"),
        ("wrapped.zip", &zip(&[("mod.pk3", &archive)]), "PK3"),
    ];
    let folder = Folder::new();
    for (name, bytes, cause) in cases {
        assert_refused(folder.load(&[folder.put(name, bytes)], &[]), &[name, cause]);
    }
    assert_refused(folder.load(&[folder.0.path().join("absent.wad")], &[]), &["absent.wad", "no such file"]);
    assert_refused(folder.load(&[folder.0.path().into()], &[]), &["folder"]);
}

#[test]
fn a_missing_iwad_says_how_to_get_one() {
    let result = wad::files::read(Some("no-such-game.wad".as_ref()), &[], &[], None);
    assert_refused(result, &["no-such-game.wad", "DOOMWADDIR", "apt install freedoom", "freedoom.github.io"]);
}

#[test]
fn an_archive_with_a_wad_for_each_game_loads_the_one_that_fits() {
    let folder = Folder::new();
    let (first, art) = (Wad::new().map("E1M1", &room()).to_bytes(), Wad::new().to_bytes());
    let entries: [(_, &[u8]); 5] = [
        ("one.wad", &first),
        ("ONE.deh", PATCH),
        ("two.wad", &level()),
        ("art.wad", &art),
        ("all.deh", PATCH),
    ];
    let archive = [folder.put("both.zip", &zip(&entries))];
    for (map, mods) in
        [("E1M1", "art.wad, one.wad, all.deh, ONE.deh"), ("MAP01", "art.wad, two.wad, all.deh")]
    {
        let game = folder.put("game.wad", &iwad(&[map]).to_bytes());
        let loaded = wad::load(&wad::files::read(Some(&game), &archive, &[], None).unwrap()).unwrap();
        assert!(bundle(&loaded).title.ends_with(&format!(" with {mods}")), "{}", bundle(&loaded).title);
    }
}

#[test]
fn without_an_iwad_the_maps_choose_the_phase_of_freedoom() {
    let folder = Folder::new();
    let first = Wad::new().map("E1M1", &room());
    let cases = [
        (level(), "freedoom2.wad"),
        (zip(&[("a.wad", &level())]), "freedoom2.wad"),
        (zip(&[("a.wad", &level()), ("b.wad", &first.to_bytes())]), "freedoom1.wad"),
        (first.map("MAP01", &room()).to_bytes(), "freedoom1.wad"),
        (Wad::new().to_bytes(), "freedoom1.wad"),
    ];
    for (bytes, expected) in cases {
        let sources = wad::files::read(None, &[folder.put("mod", &bytes)], &[], None).unwrap();
        assert!(sources.iwad.name.ends_with(expected), "{}", sources.iwad.name);
    }
}
