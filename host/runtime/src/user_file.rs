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
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
