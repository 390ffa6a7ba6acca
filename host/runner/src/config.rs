//! All that an operator chooses.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use runtime::{Caps, Data};

use crate::net::Conditions;

pub const MAX_WORKERS: usize = runtime::MAX_INSTANCES as usize / 2;

/// The page's files, by path.
pub type Page = Vec<(String, Cow<'static, [u8]>)>;

pub struct Config {
    /// `HOST:PORT`.
    pub address: String,
    pub metrics_address: Option<String>,
    /// The peers whose forwarding headers are believed.
    pub trusted_proxies: Vec<IpNet>,
    /// Visitors may download the game data even if it is not known to be free.
    pub publish_iwad: bool,
    pub tls: Option<TlsFiles>,
    /// By default it is on with TLS or on loopback.
    pub webtransport: Option<bool>,
    pub data: Data,
    /// Where a new game begins, if not where the data says.
    pub start_map: Option<String>,
    pub settings: site::Settings,
    /// Called for each bake.
    pub page: fn() -> anyhow::Result<Page>,
    pub instances: Instances,
    /// By default one for each core.
    pub workers: Option<usize>,
    pub caps: Caps,
    pub max_connections: u32,
    /// By default a share of them all.
    pub connections_per_address: Option<u32>,
    /// For each worker.
    pub max_queue: u32,
    /// How long a client may take to send a request's head, to send its body, or to read the reply.
    pub patience: Duration,
    /// For how long after SIGTERM the runner serves on, with a failing health check.
    pub shutdown_notice: Duration,
    /// A bad network to simulate.
    pub network: Option<Conditions>,
    pub rooms: RoomsConfig,
}

impl Config {
    /// With the settings that tell the page what a runner offers.
    pub(crate) fn completed(mut self) -> Self {
        self.settings.socket = site::Socket::Offered;
        if self.hosts_rooms() {
            self.settings.rooms = Some("/".into());
        }
        self
    }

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
    /// By default a share of them all.
    pub per_address: Option<u32>,
    pub keeping: Keeping,
}

/// Where rooms outlast the runner.
pub enum Keeping {
    Nowhere,
    /// The user's, in a folder for this address and this game.
    InStateFolder,
    In(PathBuf),
}
