//! The guests, as build.rs embedded them. docs/guests.md describes each.

use anyhow::Context;

include!(concat!(env!("OUT_DIR"), "/guests.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guest {
    WasiHttp,
    Fastly,
    Plain,
    Room,
    Synth,
    Files,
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
            Self::Files => "files",
        };
        GUESTS.iter().find(|guest| guest.0 == name).map(|guest| guest.1).with_context(|| {
            format!("this edgedoom was built without its {name} guest; build it with EDGEDOOM_GUESTS unset")
        })
    }
}
