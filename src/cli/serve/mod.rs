//! `edgedoom serve`: the function behind an HTTP server, with the defences that an edge host would add.

mod body;
mod connections;
mod edition;
mod http2;
mod iwad;
mod metrics;
mod net;
mod queue;
mod refusal;
mod routes;
mod socket;
mod steps;
mod tls;
mod watch;
mod webtransport;

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::value_parser;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use self::body::Bodies;
use self::connections::{Connections, TURNED_AWAY};
use self::edition::Publisher;
use self::metrics::Metrics;
use self::net::{Conditions, Network};
pub use self::queue::Queue;
use self::routes::Routes;
use self::watch::Watcher;
use self::webtransport::{Port, Sockets};
use crate::cli::instances::Instances;
use crate::cli::{pack, report, rooms};
use crate::{Caps, Data};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8666";
/// How long requests in flight get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(5);
/// How long a client gets to read the last word on a connection that is closing.
pub const FAREWELL: Duration = Duration::from_secs(2);
/// Reading a request and writing its reply take about an eighth of what the function takes.
const WORKERS_A_THREAD: usize = 4;

const EXAMPLES: &str = "\
Examples:
  edgedoom serve
  edgedoom serve --iwad freedoom2.wad --file mymaps.wad
  edgedoom serve --watch --file mymap.wad     Play on in each version that you save
  edgedoom serve --net 3g                     Feel a bad network
  edgedoom serve --net rtt=300,loss=5
  edgedoom serve --addr 0.0.0.0:8666 --instances reuse --log-format json
  edgedoom serve --addr 0.0.0.0:443 --tls-cert chain.pem --tls-key key.pem --rooms-dir rooms";

/// Serve the game and the function over HTTP
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to listen; port 0 takes a free one [default: 127.0.0.1:8666]
    #[arg(long, value_name = "HOST:PORT")]
    addr: Option<String>,
    #[command(flatten)]
    tls: tls::Options,
    /// Also speak WebTransport, on the same port of UDP [default: on with TLS or on loopback]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    webtransport: Option<bool>,
    /// Which instance of the function serves a request
    #[arg(long, default_value = "fresh")]
    instances: Instances,
    /// Simulate a network: wifi, 4g, 3g, awful, or values among
    /// rtt=MS,jitter=MS,loss=%,reorder=%,duplicate=%,bandwidth=1.5mbit,seed=N, which may follow a preset
    #[arg(long, value_name = "PRESET")]
    net: Option<Conditions>,
    /// Light requests that run at once; as many heavy ones may run beside them [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=runtime::MAX_INSTANCES as i64 / 2))]
    workers: Option<u16>,
    /// Bake again whenever the game's files change; an open page goes on from the same spot
    #[arg(long)]
    watch: bool,
    /// End when standard input closes, as it does when the program that holds its other end ends
    #[arg(long)]
    until_stdin_closes: bool,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// error, warn, info, or debug, which logs every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    site: pack::SiteArgs,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    room_limits: rooms::Options,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The processor time that a request may take
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = value_parser!(u32).range(1..))]
    deadline: u32,
    /// The largest that an instance's memory may grow, game data included
    #[arg(long, value_name = "MIB", default_value_t = 256, value_parser = value_parser!(u16).range(1..=4096))]
    max_memory: u16,
    /// Open connections; a browser uses up to six
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    max_connections: u32,
    /// Requests that may wait for one worker
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u32).range(1..))]
    max_queue: u32,
    /// How long a client may take to send a request's head, to send its body, or to read the reply
    #[arg(long, value_name = "MS", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    client_timeout: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    start_log(args.log_format, args.log_level);
    if args.until_stdin_closes {
        // Whoever started the runner has ended, and has no requests left to finish.
        std::thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            std::process::exit(0)
        });
    }
    // This thread accepts connections and keeps time. It runs no request, so none can make it late.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let count = args.workers.map_or(cores.min(runtime::MAX_INSTANCES as usize / 2), usize::from);
    let mut sockets = tokio::runtime::Builder::new_multi_thread();
    sockets
        .worker_threads(count.div_ceil(WORKERS_A_THREAD))
        .max_blocking_threads(runtime::MAX_INSTANCES as usize);
    let sockets = sockets.thread_name("worker").enable_all().build()?;
    let outcome = runtime.block_on(serve(args, count, sockets.handle().clone()));
    runtime.shutdown_background();
    sockets.shutdown_background();
    outcome
}

async fn serve(args: Args, count: usize, sockets: tokio::runtime::Handle) -> Result<()> {
    // Before baking, so that a busy port is reported at once.
    let socket = bind(args.addr.as_deref())?;
    let identity = args.tls.load()?;
    let udp = bind_udp(socket.local_addr()?, args.webtransport, identity.is_some())?;
    let mut settings =
        site::Settings { socket: site::Socket::Offered, watch: args.watch, ..args.site.settings() };
    let hosts_rooms = settings.rooms.is_none() && args.room_limits.max_rooms > 0;
    settings.rooms = settings.rooms.or(hosts_rooms.then(|| "/".into()));
    let Limits { deadline, max_memory, max_connections, max_queue, client_timeout } = args.limits;
    let patience = Duration::from_millis(client_timeout.into());
    let metrics = Arc::new(Metrics::new());
    let publisher = Arc::new(Publisher {
        settings: settings.clone(),
        caps: Caps {
            deadline: Duration::from_millis(deadline.into()),
            memory_bytes: usize::from(max_memory) << 20,
        },
        instances: args.instances,
        workers: count,
        max_queue,
        rooms: hosts_rooms.then_some(args.room_limits),
        patience,
        metrics: metrics.clone(),
    });
    let iwad = iwad::Iwad::new(&args.data);
    let (watcher, loaded) = Watcher::start(args.data)?;
    let editions = tokio::sync::watch::Sender::new(publisher.publish(publisher.bake(&loaded.bundle)?)?);
    drop(loaded);

    let routes = Routes {
        bodies: Bodies::new(settings.limits.body_bytes as usize, patience),
        settings,
        iwad,
        metrics,
        edition: editions.subscribe(),
        bulletins: watcher.bulletins(),
        network: args.net.map(Network::new),
        webtransport: {
            let _on_their_threads = sockets.enter();
            udp.map(|udp| Port::open(udp, identity.as_ref())).transpose()?
        },
    };
    let connections =
        Connections::new(routes, sockets, identity.as_ref(), affordable(max_connections), patience);

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stop = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };
    let listener = socket.listen(4096).context("cannot listen")?;
    let scheme = if identity.is_some() { "https" } else { "http" };
    announce(&listener, count, args.instances, scheme, &publisher.settings.base)?;
    tokio::select! {
        () = connections.accept(listener) => (),
        () = watcher.run(&publisher, &editions), if args.watch => (),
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

fn start_log(format: LogFormat, level: LevelFilter) {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => {
            report::to(report::Audience::Log);
            lines.json().flatten_event(true).boxed()
        }
    };
    // Not `init`, which would also pass the `log` crate's records through here: Cranelift makes millions.
    let log = tracing_subscriber::registry().with(lines).with(Targets::new().with_target("edgedoom", level));
    tracing::subscriber::set_global_default(log).expect("the log is started once");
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

/// The only line on standard output, which tells a script that the runner is ready, and where.
fn announce(
    listener: &TcpListener,
    workers: usize,
    instances: Instances,
    scheme: &str,
    base: &str,
) -> Result<()> {
    let mut address = listener.local_addr()?;
    tracing::info!(%address, workers, ?instances, version = env!("CARGO_PKG_VERSION"), "listening");
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    // A runner whose output is closed still serves.
    let _ = writeln!(io::stdout(), "Play at {scheme}://{address}{base}/");
    Ok(())
}
