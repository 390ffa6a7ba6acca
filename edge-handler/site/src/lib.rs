//! What a deployment is baked with besides its game: settings, and the files of the page.
//!
//! The command writes a site with [`build`] and the guest reads it, in place, with [`Site::parse`]. Both are
//! always of one release, so this format is not frozen.

pub mod cover;
pub mod info;
mod settings;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::ops::Range;

use flate2::write::{GzEncoder, ZlibEncoder};
use flate2::{Compression, read::GzDecoder};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub use self::settings::{Cover, EnginePlace, Published, Settings, Socket};

/// The page itself.
pub const INDEX: &str = "index.html";
/// The unbaked plain guest, for the engine in the page.
pub const ENGINE: &str = "engine.wasm";
/// The music synthesiser.
pub const SYNTH: &str = "synth.wasm";
/// The loader of game data and the reader of demos, for a player's own files.
pub const FILES: &str = "files.wasm";
/// The IWAD that the page lays a player's own PWADs over. The runner answers for it without the site.
pub const IWAD: &str = "iwad.wad";
/// Ends the name of a plain file that is a zlib stream. File hosts compress only some media types, or none.
pub const DEFLATED: &str = ".zlib";
/// The paths of all the other files, for a page that keeps itself for offline play.
pub const LIST: &str = "files.json";

#[derive(Debug, thiserror::Error)]
#[error("the site's settings and files are damaged")]
pub struct Damaged;

#[derive(Debug, Default)]
pub struct Site<'a> {
    pub settings: Settings,
    /// `/app/<hash of all files>/`: a file under it never changes.
    pub prefix: String,
    /// Sorted by path.
    files: Vec<File<'a>>,
}

#[derive(Debug)]
pub struct File<'a> {
    /// Without a leading slash.
    pub path: String,
    pub media_type: String,
    pub hash: u64,
    pub gzip: &'a [u8],
}

/// Follows the files' bytes, and is followed by its own length.
#[derive(Serialize, Deserialize)]
struct Directory {
    settings: Settings,
    prefix: String,
    files: Vec<(String, String, u64, Range<usize>)>,
}

/// Packs files, given by path, with the settings. Links in `index.html` that start `="./` are pointed at the
/// files' immutable addresses, and relative imports follow them there. They stay relative, so that the page works
/// under any path.
pub fn build<'a>(settings: &Settings, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let name =
        |(path, bytes)| (path, cover::named(path, bytes, settings).map_or(Cow::from(bytes), Cow::from));
    let mut files: BTreeMap<_, _> = files.into_iter().map(name).collect();
    let list = serde_json::to_vec(&Vec::from_iter(files.keys())).expect("plain data is always JSON");
    files.insert(LIST, list.into());
    let mut all = Xxh3::new();
    for (path, bytes) in &files {
        all.update(&xxh3_64(path.as_bytes()).to_le_bytes());
        all.update(&xxh3_64(bytes).to_le_bytes());
    }
    let prefix = format!("/app/{:012x}/", all.digest() >> 16);
    let link = format!("=\".{prefix}");
    let mut directory = Directory { settings: settings.clone(), prefix, files: Vec::new() };
    let mut out = Vec::new();
    for (path, bytes) in files {
        let page = (path == INDEX).then(|| String::from_utf8_lossy(&bytes).replace("=\"./", &link));
        let bytes = page.as_ref().map_or(&*bytes, String::as_bytes);
        let start = out.len();
        out.extend(gzip(bytes, 9));
        let media_type = mime_guess::from_path(path).first_or_octet_stream();
        let charset = if media_type.type_() == "text" { "; charset=utf-8" } else { "" };
        directory.files.push((
            path.into(),
            format!("{media_type}{charset}"),
            xxh3_64(bytes),
            start..out.len(),
        ));
    }
    let directory = serde_json::to_vec(&directory).expect("plain data is always JSON");
    out.extend(&directory);
    out.extend((directory.len() as u32).to_le_bytes());
    out
}

impl<'a> Site<'a> {
    /// No bytes are a site with default settings and no files.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Damaged> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let (bytes, len) = bytes.split_last_chunk().ok_or(Damaged)?;
        let start = bytes.len().checked_sub(u32::from_le_bytes(*len) as usize).ok_or(Damaged)?;
        let Directory { settings, prefix, files } =
            serde_json::from_slice(&bytes[start..]).map_err(|_| Damaged)?;
        let files = files
            .into_iter()
            .map(|(path, media_type, hash, at)| Some(File { path, media_type, hash, gzip: bytes.get(at)? }));
        Ok(Self { settings, prefix, files: files.collect::<Option<_>>().ok_or(Damaged)? })
    }

    pub fn file(&self, path: &str) -> Option<&File<'a>> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }
}

impl File<'_> {
    /// The file as it was, for a client that takes no gzip.
    pub fn unpack(&self) -> Result<Vec<u8>, Damaged> {
        let mut bytes = Vec::new();
        GzDecoder::new(self.gzip).read_to_end(&mut bytes).map_err(|_| Damaged)?;
        Ok(bytes)
    }
}

/// Whether a lump of this name is a sound, a tune or the instruments.
pub fn is_audio(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name == "GENMIDI" || name.starts_with("DS") || name.starts_with("D_")
}

/// Compresses at a level from 1, the fastest, to 9. The header holds no time.
pub fn gzip(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(level));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

/// The contents of a file whose name ends in [`DEFLATED`].
pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(script: &[u8]) -> Vec<u8> {
        build(&Settings::default(), [("src/main.js", script), (INDEX, br#"<script src="./src/main.js">"#)])
    }

    #[test]
    fn the_page_links_to_an_address_that_changes_with_any_file() {
        let (first, second) = (page(b"1"), page(b"2"));
        let (first, second) = (Site::parse(&first).unwrap(), Site::parse(&second).unwrap());
        let index = first.file(INDEX).unwrap();
        assert_eq!(
            index.unpack().unwrap(),
            format!(r#"<script src=".{}src/main.js">"#, first.prefix).as_bytes()
        );
        assert_ne!(first.prefix, second.prefix);
        assert_ne!(index.hash, second.file(INDEX).unwrap().hash);
        assert_eq!(second.file("src/main.js").unwrap().unpack().unwrap(), b"2");
    }

    #[test]
    fn a_cut_site_is_refused() {
        let bytes = page(b"1");
        assert!((1..bytes.len()).all(|len| Site::parse(&bytes[..len]).is_err()));
    }
}
