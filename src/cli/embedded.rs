//! The page and the source, as build.rs put them into the command.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context;
use runtime::Guest;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Every file of the page by its path, with those of its WebAssembly modules that were built.
pub fn page() -> anyhow::Result<Vec<(String, Cow<'static, [u8]>)>> {
    let written: Vec<(String, Cow<'static, [u8]>)> = match std::env::var_os("EDGEDOOM_CLIENT_DIR") {
        Some(folder) => read_folder(folder.as_ref())
            .with_context(|| format!("EDGEDOOM_CLIENT_DIR: cannot read {}", folder.display()))?,
        None => CLIENT.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect(),
    };
    let mut files = Vec::new();
    for (name, bytes) in written {
        let bytes = super::uncommented::served(&name, bytes);
        files.push((name, bytes));
    }
    for (name, guest) in
        [(site::ENGINE, Guest::Plain), (site::SYNTH, Guest::Synth), (site::FILES, Guest::Files)]
    {
        files.extend(guest.wasm().ok().map(|wasm| (name.into(), wasm.into())));
    }
    Ok(files)
}

fn read_folder(folder: &Path) -> std::io::Result<Vec<(String, Cow<'static, [u8]>)>> {
    let files = super::client_files::list(folder)?.into_iter();
    files.map(|(name, path)| Ok((name, std::fs::read(path)?.into()))).collect()
}
