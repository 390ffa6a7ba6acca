//! `edgedoom pack`: a folder that a host's own deploy command takes as it is.

mod folder;
mod host;
mod notices;
mod settings;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use runtime::bake::link;

use self::folder::File;
use self::host::{Host, MIB};
pub use self::settings::SiteArgs;
pub(crate) use self::settings::origin;
use crate::Data;
use crate::cli::{embedded, report};

/// What the largest request and its reply may add to the memory that an instance starts with.
const WORKING_MEMORY: u64 = 48 * MIB;
/// And what each pixel beyond the usual frame's may add, with its depth and label in JSON.
const BYTES_A_PIXEL: u64 = 24;

const EXAMPLES: &str = "\
Examples:
  edgedoom pack --host cloudflare --out site
  edgedoom pack --host fastly --out site --iwad freedoom2.wad --max-fps 20
  edgedoom pack --host wasi-http --out site --maps E1M1,E1M2 --engine page";

/// Write a folder to deploy: page, game data and function in one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The kind of host
    #[arg(long, value_enum)]
    host: Host,

    /// The folder to write. Packing again replaces all but the host's configuration
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,

    /// The application's name at the host
    #[arg(long, default_value = "edgedoom", value_parser = application_name)]
    name: String,

    /// Keep only these maps and what they use, such as E1M1,E1M2
    #[arg(long, value_name = "MAP,...", value_delimiter = ',', num_args = 1..)]
    maps: Option<Vec<String>>,

    /// Your plan's limit on size, in place of the host's usual one
    #[arg(long, value_name = "MIB")]
    size_limit: Option<u32>,

    /// Your plan's limit on memory, in place of the host's usual one
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<u32>,

    #[command(flatten)]
    site: SiteArgs,

    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> Result<()> {
    let loaded = args.data.load()?;
    if loaded.commercial {
        report::warning(
            "this IWAD is commercial. A deployment lets every visitor download its game data, which you \
             probably have no right to publish: keep the deployment private, or use Freedoom",
        );
    }
    let whole = wad::Bundle::parse(&loaded.bundle)?;
    let trimmed = args.maps.as_ref().map(|lists| {
        whole.only_maps(&lists.iter().flat_map(|list| list.split_whitespace()).collect::<Vec<_>>())
    });
    let trimmed = trimmed.transpose().context("--maps")?;
    let bundle = trimmed.as_ref().unwrap_or(&loaded.bundle);
    let (game, all_maps) = (wad::Bundle::parse(bundle)?, whole.maps.len());

    let limits = args.host.limits();
    let mut settings = args.site.settings();
    settings.limits.tics = args.site.max_tics.unwrap_or(limits.tics);
    settings.limits.pixels = args.site.max_pixels.unwrap_or(limits.pixels);
    let own_rooms = args.host.has_rooms() && settings.rooms.is_none();
    if own_rooms {
        settings.rooms = Some("/".into());
    }
    let notices = notices::files(&mut settings, loaded.freedoom)?;
    let page = embedded::page()?;
    let page = page.iter().map(|(path, bytes)| (path.as_str(), &**bytes));
    let served = page.chain(notices.iter().map(|file| (file.name, &*file.bytes)));
    let served: Vec<_> = served.map(|(path, bytes)| (path, bytes.to_vec())).collect();

    let mut files = args.host.files(&args.name, own_rooms)?;
    let beside_module: u64 = files.iter().map(|file| file.bytes.len() as u64).sum();
    files.extend(notices);
    folder::check(&args.out, &files)?;
    let usual_pixels = model::Size::default().pixels();
    let (module, memory) = loop {
        let site = site::build(&settings, served.iter().map(|(path, bytes)| (*path, &bytes[..])));
        let module = args.host.bake(bundle, &site)?;
        let more_pixels = u64::from(settings.limits.pixels) - usual_pixels;
        let bytes = link::Image::of(&module)?.memory_bytes + WORKING_MEMORY + BYTES_A_PIXEL * more_pixels;
        let memory = Need::new("memory", bytes, limits.memory, args.memory_limit);
        if memory.bytes <= memory.limit || more_pixels == 0 || args.site.max_pixels.is_some() {
            break (module, memory);
        }
        // A large game leaves room only for frames of the usual size.
        settings.limits.pixels = usual_pixels as u32;
    };

    let needs =
        [Need::new("size", module.len() as u64 + beside_module, limits.size, args.size_limit), memory];
    let mut summary = format!("{}, {} of {all_maps} maps, for {}\n", game.title, game.maps.len(), limits.of);
    summary.extend(needs.iter().map(|need| format!("  {need}\n")));
    summary += &format!("  tics    up to {} a request\n", settings.limits.tics);
    summary += &format!("  pixels  up to {} a frame\n", settings.limits.pixels);
    if let Some(need) = needs.iter().find(|need| need.bytes > need.limit) {
        io::stdout().write_all(summary.as_bytes())?;
        bail!(
            "the game does not fit: its {0} is {1}, and the limit is {2}. Nothing was written. Keep fewer \
             maps with --maps {3}, choose another --host, or, if your plan allows more, say so with --{0}-limit",
            need.name,
            mebibytes(need.bytes),
            mebibytes(need.limit),
            game.maps.first().map_or("MAP", |map| &map.name),
        );
    }

    // The module goes first, as it marks the folder as a pack's own.
    files.insert(0, File::new(folder::MODULE, module));
    folder::write(&args.out, &files)?;
    let (try_it, deploy) = args.host.commands();
    let cd = format!("cd {}", quoted(&args.out));
    Ok(write!(io::stdout(), "{summary}\nTry it:\n  {cd} && {try_it}\nDeploy it:\n  {cd} && {deploy}\n")?)
}

/// How much of something the packed game takes.
struct Need {
    name: &'static str,
    bytes: u64,
    limit: u64,
}

impl Need {
    fn new(name: &'static str, bytes: u64, usual_limit: u64, own_mebibytes: Option<u32>) -> Self {
        Self { name, bytes, limit: own_mebibytes.map_or(usual_limit, |limit| u64::from(limit) * MIB) }
    }
}

impl std::fmt::Display for Need {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:8}{} of {}", self.name, mebibytes(self.bytes), mebibytes(self.limit))
    }
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / MIB as f64)
}

/// A name that all three hosts accept, and that is safe in their TOML.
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
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
