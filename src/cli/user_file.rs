//! Small files that people hand to a command.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Far above any demo, run or save. It stops a mistake such as `/dev/zero`.
const MAX_BYTES: u64 = 256 << 20;

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file: Box<dyn Read> =
            if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        Ok(bytes)
    };
    read().with_context(|| path.display().to_string())
}

/// UTF-8, or the UTF-16 that Windows tools write. Bytes of other encodings become U+FFFD.
pub fn text(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
