//! All that an operator chooses.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use runtime::{Caps, Data};

use crate::net::Conditions;

pub const MAX_WORKERS: usize = runtime::MAX_INSTANCES as usize / 2;

/// The page's files, by path.
pub type Page = Vec<(String, Cow<'static, [u8]>)>;

pub struct Config {
    /// `HOST:PORT`.
    pub address: Option<String>,
    pub tls: Option<TlsFiles>,
    /// By default it is on with TLS or on loopback.
    pub webtransport: Option<bool>,
    pub data: Data,
    pub settings: site::Settings,
    /// Called for each bake.
    pub page: fn() -> anyhow::Result<Page>,
    pub instances: Instances,
    /// By default one for each core.
    pub workers: Option<usize>,
    pub caps: Caps,
    pub max_connections: u32,
    /// For each worker.
    pub max_queue: u32,
    /// How long a client may take to send a request's head, to send its body, or to read the reply.
    pub patience: Duration,
    /// A bad network to simulate.
    pub network: Option<Conditions>,
    pub rooms: RoomsConfig,
}

impl Config {
    pub(crate) fn hosts_rooms(&self) -> bool {
        self.rooms.most > 0 && self.settings.rooms.as_deref().is_none_or(|host| host == "/")
    }
}

/// Both in PEM.
pub struct TlsFiles {
    pub chain: PathBuf,
    pub key: PathBuf,
}

/// Which instance of the function serves a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instances {
    Fresh,
    Reuse,
}

pub struct RoomsConfig {
    pub most: u32,
    pub linger_seconds: u32,
    /// Where they are kept.
    pub folder: Option<PathBuf>,
}
