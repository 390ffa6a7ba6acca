//! The runner: the function behind an HTTP server, with the defences that an edge host would add.
//!
//! Start reading at [`serve`]. A connection goes from `server` to `routes`, and a request for the function from
//! there through `gateway` to `work`. Each module uses only those that come after it here: `server`, `routes`, the
//! transports `webtransport` and `websocket`, `gateway`, `watch`, `edition`, `rooms`, `work`, and then the rest.

mod body;
mod client;
mod config;
mod edition;
mod gateway;
mod iwad;
mod metrics;
mod net;
mod refusal;
mod rooms;
mod routes;
mod server;
mod tls;
mod watch;
mod websocket;
mod webtransport;
mod work;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use runtime::report;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpSocket;
use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};

use crate::body::Bodies;
pub use crate::config::{Config, Instances, MAX_WORKERS, Page, RoomsConfig, TlsFiles};
use crate::edition::Publisher;
use crate::gateway::Gateway;
use crate::iwad::Iwad;
use crate::metrics::Metrics;
pub use crate::net::Conditions;
use crate::net::Network;
use crate::routes::Routes;
use crate::server::{Connections, TURNED_AWAY};
use crate::tls::Identity;
use crate::watch::Watcher;
use crate::webtransport::{Port, Sockets};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8666";
/// How long requests in flight get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(5);
/// Reading a request and writing its reply take about an eighth of what the function takes.
const WORKERS_A_THREAD: usize = 4;

/// Serves until the process is interrupted or terminated. `ready` is told the page's address once it can be opened.
pub fn serve(config: Config, ready: impl FnOnce(&str)) -> Result<()> {
    // This thread accepts connections and keeps time. It runs no request, so none can make it late.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let workers = config.workers.unwrap_or(cores).min(MAX_WORKERS);
    let mut sockets = tokio::runtime::Builder::new_multi_thread();
    sockets
        .worker_threads(workers.div_ceil(WORKERS_A_THREAD))
        .max_blocking_threads(runtime::MAX_INSTANCES as usize);
    let sockets = sockets.thread_name("worker").enable_all().build()?;
    let outcome = runtime.block_on(run(config, workers, sockets.handle().clone(), ready));
    runtime.shutdown_background();
    sockets.shutdown_background();
    outcome
}

async fn run(mut config: Config, workers: usize, sockets: Handle, ready: impl FnOnce(&str)) -> Result<()> {
    // Before baking, so that a busy port is reported at once.
    let socket = bind(config.address.as_deref())?;
    let identity = config.tls.as_ref().map(Identity::load).transpose()?;
    let udp = bind_udp(socket.local_addr()?, config.webtransport, identity.is_some())?;
    config.settings.socket = site::Socket::Offered;
    if config.hosts_rooms() {
        config.settings.rooms = Some("/".into());
    }
    let (config, metrics) = (Arc::new(config), Arc::new(Metrics::new()));
    let Config { settings, patience, instances, .. } = &*config;
    let publisher = Arc::new(Publisher { config: config.clone(), workers, metrics: metrics.clone() });
    let (watcher, loaded) = Watcher::start(config.data.clone())?;
    let editions = tokio::sync::watch::Sender::new(publisher.publish(publisher.bake(&loaded.bundle)?)?);
    drop(loaded);

    let routes = Routes {
        gateway: Arc::new(Gateway {
            bodies: Bodies::new(settings.limits.body_bytes as usize, *patience),
            settings: settings.clone(),
            metrics,
            network: config.network.clone().map(Network::new),
            edition: editions.subscribe(),
        }),
        iwad: Iwad::new(&config.data),
        bulletins: watcher.bulletins(),
        webtransport: {
            let _on_their_threads = sockets.enter();
            udp.map(|udp| Port::open(udp, identity.as_ref())).transpose()?
        },
    };
    let connections =
        Connections::new(routes, sockets, identity.as_ref(), affordable(config.max_connections));

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stop = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };
    let listener = socket.listen(4096).context("cannot listen")?;
    let (address, scheme) = (listener.local_addr()?, if identity.is_some() { "https" } else { "http" });
    tracing::info!(%address, workers, ?instances, version = env!("CARGO_PKG_VERSION"), "listening");
    ready(&format!("{scheme}://{}{}/", reachable(address), settings.base));
    tokio::select! {
        () = connections.accept(listener) => (),
        () = watcher.run(&publisher, &editions), if settings.watch => (),
        () = stop() => (),
    }

    tracing::info!("shutting down");
    let last = editions.borrow().clone();
    last.close().await;
    tokio::select! {
        () = connections.close() => tracing::info!("stopped"),
        () = tokio::time::sleep(GRACE) => tracing::warn!("stopped with connections still open"),
        () = stop() => tracing::warn!("stopped by a second signal"),
    }
    Ok(())
}

fn bind(address: Option<&str>) -> Result<TcpSocket> {
    let attempt = |text: &str| {
        let address =
            text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::NotFound)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // A restarted runner must get its port back while the old one's connections linger.
        socket.set_reuseaddr(true)?;
        socket.bind(address).map(|()| socket)
    };
    match address {
        Some(address) => {
            attempt(address).with_context(|| format!("cannot listen on --addr {address} (HOST:PORT)"))
        }
        None => attempt(DEFAULT_ADDRESS).or_else(|error| {
            // A browser keeps saves apart by port, so the user should know.
            report::warning(format_args!("{DEFAULT_ADDRESS}: {error}; taking a free port instead"));
            attempt("127.0.0.1:0").context("cannot listen on 127.0.0.1")
        }),
    }
}

/// Unless it is `wanted`, WebTransport is offered only where browsers would let a page use it.
fn bind_udp(address: SocketAddr, wanted: Option<bool>, has_tls: bool) -> Result<Option<Sockets>> {
    if !wanted.unwrap_or(has_tls || address.ip().is_loopback()) {
        return Ok(None);
    }
    match Sockets::bind(address).with_context(|| format!("cannot listen for WebTransport on UDP {address}")) {
        Err(error) if wanted.is_none() => {
            report::warning(format_args!("{error:#}; going on without it"));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// How many of the `wanted` connections there are file descriptors for, after asking for all we may have.
fn affordable(wanted: u32) -> usize {
    const SPARE: u64 = TURNED_AWAY as u64 + 128;
    let (needed, limit) = (u64::from(wanted) + SPARE, getrlimit(Resource::Nofile));
    if limit.current.is_some_and(|current| current < needed) {
        // The outcome is read back below.
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: Some(needed.min(limit.maximum.unwrap_or(needed))), ..limit },
        );
    }
    let files = getrlimit(Resource::Nofile).current.unwrap_or(needed);
    if files >= needed {
        return wanted as usize;
    }
    let connections = files.saturating_sub(SPARE).max(files / 4);
    report::warning(format_args!("only {files} files may be open (ulimit -n), so {connections} connections"));
    connections as usize
}

/// Where a browser on this machine finds a listener.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}
