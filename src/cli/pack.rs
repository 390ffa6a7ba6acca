//! `edgedoom pack`: the packers' flags, and what to do with the folder.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use pack::{Host, Order, Plan};
use runtime::Data;

use super::site::{SiteArgs, deployment};
use super::{Choices, embedded, one_of, report};

const EXAMPLES: &str = "\
Examples:
  edgedoom pack --host cloudflare --out site
  edgedoom pack --host fastly --out site --iwad freedoom2.wad --max-fps 20
  edgedoom pack --host wasi-http --out site --maps E1M1,E1M2 --engine page
  edgedoom pack --host static --out site
  edgedoom pack --file mymap.wad --author Me --out mymap.zip";

const HOSTS: Choices<Host> = &[
    ("wasi-http", Host::WasiHttp, "A wasi:http component, for wasmtime, Spin and Akamai Functions"),
    ("fastly", Host::Fastly, "Fastly Compute"),
    ("cloudflare", Host::Cloudflare, "Cloudflare Workers"),
    ("static", Host::Static, "Plain files for any file host: the page, its engine and the game"),
];

/// Write a folder to deploy: page, game data and function in one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The kind of host [default: static, if --out is a ZIP]
    #[arg(long, value_parser = one_of(HOSTS))]
    host: Option<Host>,

    /// The folder to write, or a .zip for itch.io. Packing again replaces all but the host's configuration
    #[arg(long, value_name = "DIR|ZIP", value_hint = clap::ValueHint::AnyPath)]
    out: PathBuf,

    /// The application's name at the host
    #[arg(long, default_value = "edgedoom", value_parser = application_name)]
    name: String,

    /// Keep only these maps and what they use, such as E1M1,E1M2
    #[arg(long, value_name = "MAP,...", value_delimiter = ',', num_args = 1..)]
    maps: Option<Vec<String>>,

    /// Serve the whole IWAD too, so that visitors need none of their own to play PWADs in the page
    #[arg(long)]
    with_iwad: bool,

    /// Leave out multiplayer rooms, which a deployment on Cloudflare would otherwise run
    #[arg(long, conflicts_with = "rooms")]
    no_rooms: bool,

    /// Your plan's limit on size, in place of the host's usual one
    #[arg(long, value_name = "MIB")]
    size_limit: Option<u32>,

    /// Your plan's limit on memory, in place of the host's usual one
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<u32>,

    /// Your plan's CPU time for a request, such as 30000 on Cloudflare's paid plan
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(10..))]
    cpu_limit: Option<u32>,

    /// With --host static: a deployment of the same game, which the page may ask for frames
    #[arg(long, value_name = "URL", value_parser = deployment)]
    function: Option<String>,

    #[command(flatten)]
    site: SiteArgs,

    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> Result<()> {
    let is_zip = pack::is_zip(&args.out);
    let Some(host) = args.host.or(is_zip.then_some(Host::Static)) else {
        let mut command = <Args as clap::Args>::augment_args(clap::Command::new("edgedoom pack"));
        let hosts = Vec::from_iter(HOSTS.iter().map(|host| host.0)).join(", ");
        let lack = format!("a folder needs --host, which is one of {hosts}");
        command.error(clap::error::ErrorKind::MissingRequiredArgument, lack).exit()
    };
    let order = Order {
        host,
        plan: Plan { size_mib: args.size_limit, memory_mib: args.memory_limit, cpu_ms: args.cpu_limit },
        out: args.out,
        name: args.name,
        data: args.data,
        maps: args.maps.map(|lists| lists.join(" ").split_whitespace().map(String::from).collect()),
        start_map: args.site.start_map.clone(),
        with_iwad: args.with_iwad,
        no_rooms: args.no_rooms,
        publish_iwad: args.site.publish_iwad,
        settings: args.site.settings(),
        function: args.function,
        engine: args.site.engine,
        max_tics: args.site.max_tics,
        max_pixels: args.site.max_pixels,
        page: embedded::page()?,
        source: embedded::SOURCE,
    };
    let packed = order.pack()?;
    // The folder is written even if nobody reads this.
    let told = packed.summary.lines().try_for_each(|line| writeln!(io::stdout(), "{}", report::plain(line)));
    packed.write(&order.out)?;
    told?;

    if is_zip {
        let upload = "on itch.io, make a project of the kind HTML, upload the ZIP, and mark it as played in the browser";
        return Ok(writeln!(io::stdout(), "\nDeploy it:\n  {upload}")?);
    }
    let (try_it, deploy) = order.host.commands();
    let cd = format!("cd {}", quoted(&order.out));
    let deploy =
        deploy.map_or("copy the folder to any file host".into(), |command| format!("{cd} && {command}"));
    Ok(write!(io::stdout(), "\nTry it:\n  {cd} && {try_it}\nDeploy it:\n  {deploy}\n\n{}", packed.bill)?)
}

/// A name that all hosts accept, and that is safe in their TOML.
fn application_name(text: &str) -> Result<String, String> {
    let word =
        |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    match text.len() <= 63 && text.split('-').all(word) {
        true => Ok(text.into()),
        false => Err("expected up to 63 lower-case letters, digits and single hyphens".into()),
    }
}

/// A path as an argument of `cd` in a POSIX shell.
fn quoted(path: &std::path::Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        text
    } else if report::plain(&text) != text {
        // The slash keeps a newline at the end from being dropped.
        let octal = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\{byte:03o}"));
        format!("-- \"$(printf '{}/')\"", String::from_iter(octal))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
