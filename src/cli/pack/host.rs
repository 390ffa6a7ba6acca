//! What each host takes, and how much of it.

use anyhow::Result;
use runtime::Guest;
use runtime::bake::{self, link};

use super::folder::File;

pub const MIB: u64 = 1 << 20;
const MB: u64 = 1_000_000;

macro_rules! guests {
    ($path:literal) => {
        include_str!(concat!("../../../edge-handler/guests/", $path))
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// A wasi:http component, for wasmtime, Spin and Akamai Functions
    WasiHttp,
    /// Fastly Compute
    Fastly,
    /// Cloudflare Workers
    Cloudflare,
}

pub struct Limits {
    /// Whose limits these are.
    pub of: &'static str,
    pub size: u64,
    pub memory: u64,
    /// As many as fit the host's CPU allowance for a request.
    pub tics: u32,
    /// As many as leave room in that allowance, and in a reply, for a frame with its depth and labels.
    pub pixels: u32,
}

impl Host {
    pub fn limits(self) -> Limits {
        match self {
            // wasmtime has none, so these are the tightest among the services that take a component.
            Self::WasiHttp => Limits {
                of: "Akamai Functions",
                size: 50 * MIB,
                memory: 128 * MIB,
                tics: 1024,
                pixels: 1280 * 800,
            },
            Self::Fastly => Limits {
                of: "Fastly Compute",
                size: 100 * MB,
                memory: 128 * MB,
                tics: 512,
                pixels: 1280 * 800,
            },
            Self::Cloudflare => Limits {
                of: "Cloudflare Workers",
                size: 64 * MIB,
                memory: 128 * MB,
                tics: 256,
                pixels: 854 * 480,
            },
        }
    }

    /// The host's `edgedoom.wasm`.
    pub fn bake(self, bundle: &[u8], site: &[u8]) -> Result<Vec<u8>> {
        let snapshot = |guest: Guest| bake::snapshot(guest.wasm()?, bundle, site);
        match self {
            Self::WasiHttp => link::component(&snapshot(Guest::WasiHttp)?),
            Self::Fastly => link::command(&snapshot(Guest::Fastly)?),
            Self::Cloudflare => link::seal(&snapshot(Guest::Plain)?),
        }
    }

    /// Whether a deployment here can keep rooms.
    pub fn has_rooms(self) -> bool {
        self == Self::Cloudflare
    }

    /// What the deploy command needs besides the module.
    pub fn files(self, name: &str, own_rooms: bool) -> Result<Vec<File>> {
        let configuration = |file, template: &str| {
            let text = template.replace("{name}", name).replace("{version}", env!("CARGO_PKG_VERSION"));
            File::configuration(file, text)
        };
        let mut files = match self {
            Self::WasiHttp => vec![configuration("spin.toml", guests!("wasi-http/spin.toml"))],
            Self::Fastly => vec![configuration("fastly.toml", guests!("fastly/fastly.toml"))],
            Self::Cloudflare if own_rooms => vec![
                configuration(
                    "wrangler.toml",
                    concat!(guests!("plain/worker/wrangler.toml"), "\n", guests!("plain/worker/rooms.toml")),
                ),
                File::new("worker.js", guests!("plain/worker/worker-with-rooms.js")),
                File::new("rooms.js", include_str!("../../../crates/room/guest/rooms.js")),
                File::new("room-logic.js", include_str!("../../../crates/room/guest/room-logic.js")),
                File::new("room.wasm", Guest::Room.wasm()?),
            ],
            Self::Cloudflare => vec![
                configuration("wrangler.toml", guests!("plain/worker/wrangler.toml")),
                File::new("worker.js", guests!("plain/worker/worker.js")),
            ],
        };
        if self == Self::Cloudflare {
            files.push(File::new("engine.js", guests!("plain/worker/engine.js")));
            files.push(File::new("guest.js", include_str!("../../../web-client/src/guest.js")));
        }
        Ok(files)
    }

    /// The commands that try the folder on this machine and that deploy it, both run inside it.
    pub fn commands(self) -> (&'static str, &'static str) {
        match self {
            Self::WasiHttp => ("wasmtime serve --addr 127.0.0.1:8080 edgedoom.wasm", "spin aka deploy"),
            Self::Fastly => ("viceroy -C fastly.toml edgedoom.wasm", "fastly compute publish"),
            Self::Cloudflare => ("npx wrangler dev", "npx wrangler deploy"),
        }
    }
}
