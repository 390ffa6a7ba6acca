//! `edgedoom serve`: the runner's flags and its log.

use std::io::{self, IsTerminal, Write};
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use clap::value_parser;
use runner::{Conditions, Config, Instances, IpNet, Keeping, RoomsConfig, TlsFiles};
use runtime::{Caps, Data};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::site::SiteArgs;
use super::{Choices, embedded, one_of, report};

const EXAMPLES: &str = "\
Examples:
  edgedoom serve
  edgedoom serve --iwad freedoom2.wad --file mymaps.wad
  edgedoom serve --watch --file mymap.wad     Play on in each version that you save
  edgedoom serve --net 3g                     Feel a bad network
  edgedoom serve --net rtt=300,loss=5
  edgedoom serve --addr 0.0.0.0:8666 --instances reuse --log-format json
  edgedoom serve --addr 0.0.0.0:443 --tls-cert chain.pem --tls-key key.pem
  edgedoom serve --trusted-proxy 127.0.0.1 --metrics-addr 127.0.0.1:9666";

const INSTANCES: Choices<Instances> = &[
    ("fresh", Instances::Fresh, "A new one for each request, as on most edge hosts"),
    ("reuse", Instances::Reuse, "Each serves many requests, which is faster"),
];

/// Serve the game and the function over HTTP
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to listen; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8666")]
    addr: String,
    /// Serve /metrics at this address
    #[arg(long, value_name = "HOST:PORT")]
    metrics_addr: Option<String>,
    /// Believe the X-Forwarded-For of this address or network, such as 10.0.0.0/8. May be repeated
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// Speak HTTPS, with HTTP/2, under this certificate chain in PEM; SIGHUP reads it again
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Also speak WebTransport, on the same port of UDP [default: on with TLS or on loopback]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    webtransport: Option<bool>,
    /// Which instance of the function serves a request
    #[arg(long, default_value = "fresh", value_parser = one_of(INSTANCES))]
    instances: Instances,
    /// Simulate a network: wifi, 4g, 3g, awful, or values among
    /// rtt=MS,jitter=MS,loss=%,reorder=%,duplicate=%,bandwidth=1.5mbit,seed=N, which may follow a preset
    #[arg(long, value_name = "PRESET")]
    net: Option<Conditions>,
    /// Light requests that run at once; as many heavy ones may run beside them [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=runner::MAX_WORKERS as i64))]
    workers: Option<u16>,
    /// Bake again whenever the game's files change; an open page goes on from the same spot
    #[arg(long)]
    watch: bool,
    /// Where rooms outlast a restart or a crash [default: under ~/.local/state/edgedoom, by address and game]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["watch", "rooms"])]
    rooms_dir: Option<PathBuf>,
    /// Store no rooms, so that they end with the runner
    #[arg(long, conflicts_with = "rooms_dir")]
    forget_rooms: bool,
    /// End when standard input closes, as it does when the program that holds its other end ends
    #[arg(long)]
    until_stdin_closes: bool,
    /// After SIGTERM, fail /healthz but serve on for this long, so that a balancer can send requests elsewhere
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = value_parser!(u32).range(..=600_000))]
    shutdown_notice: u32,
    /// Bake the game into the cache and end, so that a runner with the same flags starts at once
    #[arg(long, conflicts_with_all = ["watch", "until_stdin_closes"])]
    bake_only: bool,
    /// The form of the log on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// error, warn, info, or debug, which logs every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    site: SiteArgs,
    #[command(flatten)]
    limits: Limits,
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
    /// One address's part of them [default: a quarter, or up to half if they are few]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_connections_per_address: Option<u32>,
    /// Requests that may wait for one worker
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u32).range(1..))]
    max_queue: u32,
    /// How long a client may take to send a request's head, to send its body, or to read the reply
    #[arg(long, value_name = "MS", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    client_timeout: u32,
    /// Multiplayer rooms at once; 0 turns them off
    #[arg(long, value_name = "N", default_value_t = room::DEFAULT_MAX_ROOMS)]
    max_rooms: u32,
    /// One address's part of them [default: a quarter, or up to half if they are few]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_rooms_per_address: Option<u32>,
    /// How long a room lasts with nobody in it
    #[arg(long, value_name = "SECONDS", default_value_t = room::DEFAULT_LINGER_SECONDS, value_parser = value_parser!(u32).range(1..))]
    room_linger: u32,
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
    let limits = args.limits;
    let config = Config {
        address: args.addr,
        metrics_address: args.metrics_addr,
        trusted_proxies: args.trusted_proxy,
        publish_iwad: args.site.publish_iwad,
        tls: args.tls_cert.zip(args.tls_key).map(|(chain, key)| TlsFiles { chain, key }),
        webtransport: args.webtransport,
        data: args.data,
        start_map: args.site.start_map.clone(),
        settings: site::Settings { watch: args.watch, ..args.site.settings() },
        page: embedded::page,
        instances: args.instances,
        workers: args.workers.map(usize::from),
        caps: Caps {
            deadline: Duration::from_millis(limits.deadline.into()),
            memory_bytes: usize::from(limits.max_memory) << 20,
        },
        max_connections: limits.max_connections,
        connections_per_address: limits.max_connections_per_address,
        max_queue: limits.max_queue,
        patience: Duration::from_millis(limits.client_timeout.into()),
        shutdown_notice: Duration::from_millis(args.shutdown_notice.into()),
        network: args.net,
        rooms: RoomsConfig {
            most: limits.max_rooms,
            linger_seconds: limits.room_linger,
            per_address: limits.max_rooms_per_address,
            keeping: match args.rooms_dir {
                Some(folder) => Keeping::In(folder),
                // Under --watch a room ends with each change of the game.
                None if args.forget_rooms || args.watch => Keeping::Nowhere,
                None => Keeping::InStateFolder,
            },
        },
    };
    if args.bake_only {
        return runner::bake(config);
    }
    // The only line on standard output, which tells a script that the runner is ready, and where. A runner whose
    // output is closed still serves.
    runner::serve(config, |url| drop(writeln!(io::stdout(), "Play at {url}")))
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "expected an IP address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn start_log(format: LogFormat, level: LevelFilter) {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => {
            report::to_log();
            lines.json().flatten_event(true).boxed()
        }
    };
    // Not `init`, which would also pass the `log` crate's records through here: Cranelift makes millions.
    let ours = Targets::new().with_targets([("edgedoom", level), ("runner", level)]);
    let log = tracing_subscriber::registry().with(lines).with(ours);
    tracing::subscriber::set_global_default(log).expect("the log is started once");
}
