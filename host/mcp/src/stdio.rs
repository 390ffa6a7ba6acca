//! Standard input and output, with the answer that JSON-RPC gives to a line that is not JSON. `rmcp` gives none, and
//! its client would wait for ever.

use std::io::{self, BufRead, Read, Write};

use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split};
use tokio::runtime::Handle;

/// Far above any call. What is left of a longer line is read as further lines.
const MOST_LINE_BYTES: u64 = 1 << 20;
const PARSE_ERROR: &str = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}"#;

/// The server's end, and a future that ends once all that the server wrote has been printed.
pub fn transport() -> (DuplexStream, impl Future<Output = io::Result<()>>) {
    let (theirs, ours) = duplex(64 << 10);
    let ((replies, mut calls), runtime) = (split(ours), Handle::current());
    // Not a task, since a read of standard input cannot be cancelled.
    std::thread::spawn(move || {
        let mut line = Vec::new();
        while io::stdin().lock().take(MOST_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            let passed = match serde_json::from_slice::<IgnoredAny>(text) {
                Ok(_) => runtime.block_on(calls.write_all(&[text, b"\n"].concat())),
                Err(_) if text.is_empty() => Ok(()),
                Err(_) => writeln!(io::stdout(), "{PARSE_ERROR}"),
            };
            if passed.is_err() {
                break;
            }
            line.clear();
        }
        runtime.block_on(calls.shutdown())
    });
    let printing = async {
        let mut lines = BufReader::new(replies).lines();
        while let Some(line) = lines.next_line().await? {
            writeln!(io::stdout(), "{line}")?;
        }
        Ok(())
    };
    (theirs, printing)
}
