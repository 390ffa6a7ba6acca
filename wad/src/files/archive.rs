//! A ZIP archive as it was downloaded. Nothing in it is ever written to disk.

use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use super::{Contents, MAX_FILE_BYTES, has_extension, is_patch_name};
use crate::{Error, Source, episode_and_map, refuse};

const PK3: &str = "this is a PK3, for GZDoom or a port like it, and edgedoom cannot play it";
const PK3_EXTENSIONS: [&str; 4] = ["pk3", "ipk3", "pk7", "pke"];

/// The archive's WADs and patches, and its `demos` if they are wanted, each in the order of their names.
pub(super) fn unpack(name: &str, bytes: &[u8], demos: bool) -> Result<Contents, Error> {
    if has_extension(name, &PK3_EXTENSIONS) {
        refuse!("{PK3}");
    }
    let archive = ZipArchive::from_slice(bytes).map_err(damaged)?;
    let mut contents = Contents::default();
    let mut room = MAX_FILE_BYTES;
    let mut paths = Vec::new();
    let mut entries = archive.entries();
    while let Some(entry) = entries.next_entry().map_err(damaged)? {
        let path = String::from_utf8_lossy(entry.file_path().as_bytes()).replace('\\', "/");
        let path = path.replace(char::is_control, "?");
        // macOS stores each file's metadata beside it, under nearly the same name.
        if entry.is_dir() || path.split('/').any(|part| part == "__MACOSX" || part.starts_with("._")) {
            continue;
        }
        if is_pk3_map(&path) {
            refuse!("{PK3}");
        }
        let list = match () {
            () if has_extension(&path, &["wad", "iwad"]) => &mut contents.wads,
            () if is_patch_name(&path) => &mut contents.patches,
            () if demos && has_extension(&path, &["lmp"]) && !is_pk3_resource(&path) => &mut contents.demos,
            () => {
                paths.push(path);
                continue;
            }
        };
        let bytes = extract(&archive, &entry, &mut room).map_err(|error| error.within(&path))?;
        list.push(Source { name: format!("{name}/{path}"), bytes });
    }
    if contents.wads.is_empty() {
        if let Some(inner) = paths.iter().find(|path| has_extension(path, &PK3_EXTENSIONS)) {
            refuse!("{inner}: {PK3}");
        }
        if paths.iter().any(|path| is_pk3_resource(path)) {
            refuse!("{PK3}");
        }
        if contents.patches.is_empty() && contents.demos.is_empty() {
            refuse!("the archive has no .wad, .deh or .bex file");
        }
    }
    for list in [&mut contents.wads, &mut contents.patches, &mut contents.demos] {
        list.sort_by_cached_key(|source| source.name.to_lowercase());
    }
    Ok(contents)
}

/// A PK3 keeps each map in a WAD of its own, named for it.
fn is_pk3_map(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.strip_prefix("maps/").and_then(|name| name.strip_suffix(".wad")).and_then(episode_and_map).is_some()
}

fn is_pk3_resource(path: &str) -> bool {
    let first = path.split(['/', '.']).next().unwrap_or(path);
    let known = "mapinfo zmapinfo zscript decorate sprites textures patches flats graphics";
    known.split(' ').any(|name| name.eq_ignore_ascii_case(first))
}

/// Inflates no more than the entry claims to hold, and no more than there is `room` for.
fn extract(
    archive: &ZipSliceArchive<&[u8]>,
    entry: &ZipFileHeaderRecord,
    room: &mut u64,
) -> Result<Vec<u8>, Error> {
    let size = entry.uncompressed_size_hint();
    let Some(left) = room.checked_sub(size) else {
        refuse!("the archive unpacks to more than {} MiB", MAX_FILE_BYTES >> 20)
    };
    *room = left;
    if entry.flags().is_encrypted() {
        refuse!("it has a password: unpack the archive first");
    }
    let stored = archive.get_entry(entry.wayfinder()).map_err(damaged)?;
    let bytes = match entry.compression_method() {
        CompressionMethod::STORE => stored.data().get(..size as usize).map(Vec::from),
        CompressionMethod::DEFLATE => {
            miniz_oxide::inflate::decompress_to_vec_with_limit(stored.data(), size as usize).ok()
        }
        _ => refuse!("it is compressed by another method than Deflate: unpack the archive first"),
    };
    let whole = |bytes: &Vec<u8>| bytes.len() as u64 == size && rawzip::crc32(bytes) == entry.crc32();
    bytes.filter(whole).ok_or_else(|| damaged("its size or checksum is wrong"))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error(format!("the ZIP archive is cut short or damaged ({cause}): download it again"))
}
