//! What each host takes, and how much of it.

use anyhow::Result;
use runtime::Guest;
use runtime::bake::{self, link};

use crate::folder::File;
use crate::{MIB, cloudflare};

const MB: u64 = 1_000_000;
/// The units of work that are sure to fit in a millisecond, in the slowest host. docs/deploy has the measurements.
const WORK_A_MILLISECOND: u32 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    WasiHttp,
    Fastly,
    Cloudflare,
    Static,
}

pub struct Limits {
    /// Whose limits these are.
    pub of: &'static str,
    pub size: u64,
    pub memory: u64,
    /// For one request.
    pub cpu_ms: u32,
    /// How much of that is not the engine's to use.
    reserved_ms: u32,
    /// As many as usually fit that time.
    pub tics: u32,
    /// As many as leave room in that time, and in a reply, for a frame.
    pub pixels: u32,
}

impl Limits {
    /// The most work that fits in this much time.
    pub fn work(&self, cpu_ms: u32) -> u32 {
        let ours = cpu_ms.saturating_sub(self.reserved_ms).max(cpu_ms / 2);
        ours.saturating_mul(WORK_A_MILLISECOND).min(wire::Limits::default().work)
    }
}

impl Host {
    /// Plain files have none.
    pub(crate) fn limits(self) -> Option<Limits> {
        Some(match self {
            // wasmtime has none, so these are the tightest among the services that take a component.
            Self::WasiHttp => Limits {
                of: "Akamai Functions",
                size: 50 * MIB,
                memory: 128 * MIB,
                cpu_ms: 30_000,
                reserved_ms: 0,
                tics: 1024,
                pixels: 1280 * 800,
            },
            Self::Fastly => Limits {
                of: "Fastly Compute",
                size: 100 * MB,
                memory: 128 * MB,
                cpu_ms: 50,
                // With what the instance's earlier requests may have used.
                reserved_ms: 15,
                tics: 512,
                pixels: 1280 * 800,
            },
            Self::Cloudflare => Limits {
                of: "Cloudflare Workers",
                size: 639 * MIB / 10,
                memory: 128 * MB,
                cpu_ms: 10,
                reserved_ms: 1,
                tics: 256,
                pixels: 854 * 480,
            },
            Self::Static => return None,
        })
    }

    /// The host's `edgedoom.wasm`.
    pub(crate) fn bake(self, bundle: &[u8], site: &[u8]) -> Result<Vec<u8>> {
        let snapshot = |guest: Guest| bake::snapshot(guest.wasm()?, bundle, site);
        match self {
            Self::WasiHttp => link::component(&snapshot(Guest::WasiHttp)?),
            Self::Fastly => link::command(&snapshot(Guest::Fastly)?),
            Self::Cloudflare | Self::Static => link::seal(&snapshot(Guest::Plain)?),
        }
    }

    /// The configuration and the scripts that the deploy command needs.
    pub(crate) fn files(self, name: &str, own_rooms: bool) -> Result<Vec<File>> {
        Ok(match self {
            Self::WasiHttp => vec![File::configuration("spin.toml", guests!("wasi-http/spin.toml"), name)],
            Self::Fastly => vec![File::configuration("fastly.toml", guests!("fastly/fastly.toml"), name)],
            Self::Cloudflare => cloudflare::worker(name, own_rooms)?,
            Self::Static => Vec::new(),
        })
    }

    /// The commands that try the folder on this machine and that deploy it, both run inside it.
    pub fn commands(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::WasiHttp => ("wasmtime serve --addr 127.0.0.1:8080 edgedoom.wasm", Some("spin aka deploy")),
            Self::Fastly => ("viceroy -C fastly.toml edgedoom.wasm", Some("fastly compute publish")),
            Self::Cloudflare => ("npx wrangler dev", Some("npx wrangler deploy")),
            Self::Static => ("python3 -m http.server --bind 127.0.0.1 8080", None),
        }
    }
}
