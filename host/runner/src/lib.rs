//! The runner: the function behind an HTTP server, with the defences that an edge host would add.
//!
//! Start reading at [`serve`]. A connection goes from `server` to `routes`, and a request for the function from
//! there through `gateway` to `work`. Each module uses only those that come after it here: `server`, `routes`, the
//! transports `webtransport` and `websocket`, `gateway`, `watch`, `edition`, `rooms`, `work`, and then the rest.

mod addresses;
mod allocator;
mod body;
mod client;
mod config;
mod edition;
mod fragments;
mod gateway;
mod iwad;
mod metrics;
mod net;
mod refusal;
mod rooms;
mod routes;
mod server;
mod stop;
mod tls;
mod watch;
mod websocket;
mod webtransport;
mod work;

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::OptionFuture;
pub use ipnet::IpNet;
use runtime::report;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sd_notify::NotifyState;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Handle;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::addresses::Addresses;
use crate::body::Bodies;
pub use crate::config::{Config, Instances, Keeping, MAX_WORKERS, Page, RoomsConfig, TlsFiles};
use crate::edition::{Baked, Publisher};
use crate::gateway::Gateway;
use crate::metrics::Metrics;
pub use crate::net::Conditions;
use crate::net::Network;
use crate::routes::Routes;
use crate::server::{Connections, TURNED_AWAY, monitor};
use crate::stop::Stop;
use crate::tls::Identity;
use crate::watch::Watcher;
use crate::webtransport::{Port, Sockets};

/// How often the certificate's dates are looked at.
const DATES_CHECK: Duration = Duration::from_secs(60 * 60);
/// How long requests in flight get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(5);
/// Reading a request and writing its reply take about an eighth of what the function takes.
const WORKERS_A_THREAD: usize = 4;

/// Serves until the process is interrupted or terminated. `ready` is told the page's address once it can be opened.
pub fn serve(config: Config, ready: impl FnOnce(&str)) -> Result<()> {
    allocator::return_large_buffers();
    // This thread accepts connections and keeps time. It runs no request, so none can make it late.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let workers = config.workers.unwrap_or(cores).min(MAX_WORKERS);
    let mut sockets = tokio::runtime::Builder::new_multi_thread();
    sockets
        .worker_threads(workers.div_ceil(WORKERS_A_THREAD))
        .max_blocking_threads(runtime::MAX_INSTANCES as usize);
    let sockets = sockets.thread_name("worker").enable_all().build()?;
    let outcome = runtime.block_on(run(config.completed(), workers, sockets.handle().clone(), ready));
    runtime.shutdown_background();
    sockets.shutdown_background();
    outcome
}

/// Leaves the game in the cache, where [`serve`] with the same data and settings will find it.
pub fn bake(config: Config) -> Result<()> {
    let config = config.completed();
    Baked::new(&config, &config.data.load()?).map(drop)
}

async fn run(config: Config, workers: usize, sockets: Handle, ready: impl FnOnce(&str)) -> Result<()> {
    // Before baking, so that a busy port is reported at once.
    let socket = Bound::new("--addr", &config.address)?;
    let monitor = config.metrics_address.as_ref().map(|at| Bound::new("--metrics-addr", at)).transpose()?;
    let (address, hangups) = (socket.address, signal(SignalKind::hangup())?);
    let identity = config.tls.as_ref().map(Identity::load).transpose()?;
    let udp = bind_udp(address, config.webtransport, identity.is_some())?;
    let (config, metrics) = (Arc::new(config), Arc::new(Metrics::new()));
    let Config { settings, patience, instances, .. } = &*config;
    let publisher =
        Arc::new(Publisher { config: config.clone(), address, workers, metrics: metrics.clone() });
    let (watcher, loaded) = Watcher::start(config.data.clone())?;
    let editions = tokio::sync::watch::Sender::new(publisher.publish(publisher.bake(&loaded)?)?);
    drop(loaded);

    let most_connections = affordable(config.max_connections);
    let gateway = Arc::new(Gateway {
        addresses: Addresses::new(&config.trusted_proxies, most_connections, config.connections_per_address),
        bodies: Bodies::new(settings.limits.body_bytes as usize, *patience),
        settings: settings.clone(),
        metrics,
        network: config.network.clone().map(Network::new),
        edition: editions.subscribe(),
    });
    let routes = Routes {
        gateway: gateway.clone(),
        bulletins: watcher.bulletins(),
        is_leaving: false.into(),
        has_tls: identity.is_some(),
        webtransport: {
            let _on_their_threads = sockets.enter();
            udp.map(|udp| Port::open(udp, identity.as_ref())).transpose()?
        },
    };
    let connections = Connections::new(routes, sockets, identity.as_ref(), most_connections as usize);

    let mut stop = Stop::listen()?;
    let metrics = monitor.as_ref().map(|monitor| tracing::field::display(monitor.address));
    let (listener, monitor) = (socket.listen()?, monitor.map(Bound::listen).transpose()?);
    let monitor = OptionFuture::from(monitor.map(|listener| monitor::serve(listener, gateway)));
    let scheme = if identity.is_some() { "https" } else { "http" };
    identity.iter().for_each(Identity::check_dates);
    tracing::info!(%address, metrics, workers, ?instances, version = env!("CARGO_PKG_VERSION"), "listening");
    ready(&format!("{scheme}://{}{}/", reachable(address), settings.base));
    if let Err(error) = sd_notify::notify(&[NotifyState::Ready]) {
        report::warning(format_args!("cannot tell the service manager that the runner is ready: {error}"));
    }
    tokio::select! {
        () = connections.accept(listener) => (),
        Some(()) = monitor => (),
        () = watcher.run(&publisher, &editions), if settings.watch => (),
        () = tend_certificate(hangups, config.tls.as_ref(), identity, &connections) => (),
        () = stop.after_notice(config.shutdown_notice, || connections.fail_health_check()) => (),
    }

    tracing::info!("shutting down");
    let last = editions.borrow().clone();
    let stored = last.close("The server is shutting down.").await;
    tokio::select! {
        () = connections.close() => tracing::info!("stopped"),
        () = tokio::time::sleep(GRACE) => tracing::warn!("stopped with connections still open"),
        () = stop.second_signal() => tracing::warn!("stopped by a second signal"),
    }
    stored
}

/// Reads the certificate again at each SIGHUP. Returns only if the signal means that the runner's terminal is gone.
async fn tend_certificate(
    mut hangups: Signal,
    files: Option<&TlsFiles>,
    mut identity: Option<Identity>,
    connections: &Connections,
) {
    let had_terminal = io::stderr().is_terminal();
    loop {
        if tokio::time::timeout(DATES_CHECK, hangups.recv()).await.is_ok() {
            if had_terminal && !io::stderr().is_terminal() {
                return;
            }
            let renew = |files| Identity::load(files).and_then(|new| connections.renew(&new).map(|()| new));
            match files.map(renew) {
                None => tracing::info!("SIGHUP: there is no certificate to read again"),
                Some(Ok(new)) => {
                    tracing::info!("SIGHUP: read the certificate again");
                    identity = Some(new);
                }
                Some(Err(error)) => {
                    report::error(format_args!("{error:#}; keeping the certificate from before"))
                }
            }
        }
        identity.iter().for_each(Identity::check_dates);
    }
}

/// A port that does not answer yet.
struct Bound {
    socket: TcpSocket,
    address: SocketAddr,
    /// How an error about it begins.
    failure: String,
}

impl Bound {
    /// A busy port is never swapped for another, as a browser keeps saves apart by port.
    fn new(flag: &str, text: &str) -> Result<Self> {
        let attempt = || {
            let address =
                text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::NotFound)?;
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // A restarted runner must get its port back while the old one's connections linger.
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            io::Result::Ok((socket.local_addr()?, socket))
        };
        let failure = format!("cannot listen on {text}; choose another place with {flag} HOST:PORT");
        let (address, socket) = attempt().context(failure.clone())?;
        Ok(Self { socket, address, failure })
    }

    fn listen(self) -> Result<TcpListener> {
        self.socket.listen(4096).context(self.failure)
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
fn affordable(wanted: u32) -> u32 {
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
        return wanted;
    }
    let connections = files.saturating_sub(SPARE).max(files / 4);
    report::warning(format_args!("only {files} files may be open (ulimit -n), so {connections} connections"));
    connections as u32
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
