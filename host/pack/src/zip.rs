//! Writes plain files as one ZIP, within the limits of itch.io.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::folder::{File, LIST};

const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 500_000_000;
const MOST_BYTES_A_FILE: usize = 200_000_000;
/// Where the first file's name lies in a ZIP.
const FIRST_NAME: usize = 30;

pub fn is_zip(out: &Path) -> bool {
    out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && !out.is_dir()
}

/// Only an earlier pack's ZIP is replaced, which begins with its list of files. Any other may be the map's own.
pub fn check(path: &Path) -> Result<()> {
    let mut start = [0; FIRST_NAME + LIST.len()];
    let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    if path.exists() && (read.is_err() || !start.ends_with(LIST.as_bytes())) {
        bail!(
            "{} is in the way and was not written by `edgedoom pack`; choose another --out",
            path.display()
        );
    }
    Ok(())
}

pub fn write(path: &Path, files: &[File]) -> Result<()> {
    check(path)?;
    let list = File::new(LIST, String::from_iter(files.iter().flat_map(|file| [&file.name, "\n"])));
    let files = Vec::from_iter([&list].into_iter().chain(files));
    check_limits(&files)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // It takes an earlier one's place only once it is whole.
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        let mut staging = tempfile::Builder::new();
        let mut staged =
            staging.prefix(".pack-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        staged.write_all(&archive(&files)?)?;
        staged.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Our names are far shorter than its limit of 240 characters.
fn check_limits(files: &[&File]) -> Result<()> {
    let sizes = || files.iter().map(|file| file.bytes.len());
    for (what, amount, limit) in [
        ("files", files.len(), MOST_FILES),
        ("bytes", sizes().sum(), MOST_BYTES),
        ("bytes in one file", sizes().max().unwrap_or(0), MOST_BYTES_A_FILE),
    ] {
        ensure!(
            amount <= limit,
            "the ZIP would hold {amount} {what}, and itch.io takes {limit}. Nothing was written. Keep fewer maps \
             with --maps, or write a folder for another host"
        );
    }
    Ok(())
}

fn archive(files: &[&File]) -> Result<Vec<u8>> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    // Fixed, so that the same input packs to the same bytes.
    let time = UtcDateTime::from_unix(1_000_000_000);
    for File { name, bytes, .. } in files {
        let entry = archive.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = entry.last_modified(time).unix_permissions(0o100_644).start()?;
        entry.write_all(&miniz_oxide::deflate::compress_to_vec(bytes, 6))?;
        let mut checksum = config.wrap(io::sink());
        checksum.write_all(bytes)?;
        entry.finish(checksum.finish()?.1)?;
    }
    Ok(archive.finish()?)
}

#[test]
fn what_itch_io_would_refuse_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.zip");
    let files = Vec::from_iter((0..MOST_FILES).map(|number| File::new(number.to_string(), "")));
    assert!(write(&path, &files).unwrap_err().to_string().contains("1001 files, and itch.io takes 1000"));
    assert!(!path.exists());
    write(&path, &files[1..]).unwrap();
}
