//! The guests and the page, as build.rs put them into the command.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guest {
    WasiHttp,
    Fastly,
    Plain,
    Room,
    Synth,
}

impl Guest {
    /// The core module, unbaked.
    pub fn wasm(self) -> anyhow::Result<&'static [u8]> {
        let name = match self {
            Self::WasiHttp => "wasi-http",
            Self::Fastly => "fastly",
            Self::Plain => "plain",
            Self::Room => "room",
            Self::Synth => "synth",
        };
        GUESTS.iter().find(|guest| guest.0 == name).map(|guest| guest.1).with_context(|| {
            format!("this edgedoom was built without its {name} guest; build it with EDGEDOOM_GUESTS unset")
        })
    }
}

/// Every file of the page by its path, with the engine and the synthesiser if they were built.
pub fn page() -> anyhow::Result<Vec<(String, Cow<'static, [u8]>)>> {
    let mut files = match std::env::var_os("EDGEDOOM_CLIENT_DIR") {
        Some(folder) => read_folder(folder.as_ref())
            .with_context(|| format!("EDGEDOOM_CLIENT_DIR: cannot read {}", folder.display()))?,
        None => CLIENT.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect(),
    };
    for (name, guest) in [(site::ENGINE, Guest::Plain), (site::SYNTH, Guest::Synth)] {
        files.extend(guest.wasm().ok().map(|wasm| (name.into(), wasm.into())));
    }
    Ok(files)
}

fn read_folder(folder: &Path) -> std::io::Result<Vec<(String, Cow<'static, [u8]>)>> {
    let files = crate::client_files::list(folder)?.into_iter();
    files.map(|(name, path)| Ok((name, std::fs::read(path)?.into()))).collect()
}
