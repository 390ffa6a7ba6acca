//! `edgedoom pack`: a folder that a host's own deploy command takes as it is.

mod bill;
mod cloudflare;
mod export;
mod folder;
mod host;
mod notices;
mod settings;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use runtime::bake::{lazy, link};
use site::{EnginePlace, Settings, Socket};

use self::bill::{Bill, Download};
use self::export::Export;
use self::folder::File;
use self::host::{Host, Limits, MIB};
use self::settings::Place;
pub use self::settings::SiteArgs;
pub(crate) use self::settings::deployment;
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
  edgedoom pack --host wasi-http --out site --maps E1M1,E1M2 --engine page
  edgedoom pack --host static --out site";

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

    /// Serve the whole IWAD too, so that visitors need none of their own to play PWADs in the page
    #[arg(long)]
    with_iwad: bool,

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

impl Args {
    /// The deployer's choices, and the host's where they made none.
    fn settings(&self) -> Result<Settings> {
        let mut settings = self.site.settings();
        if let Some(limits) = self.host.limits() {
            if self.function.is_some() {
                bail!("--function is for --host static, as this host runs the function itself");
            }
            settings.limits.tics = self.site.max_tics.unwrap_or(limits.tics);
            settings.limits.pixels = self.site.max_pixels.unwrap_or(limits.pixels);
            settings.limits.work = limits.work(self.cpu_ms());
        } else {
            if self.size_limit.or(self.memory_limit).or(self.cpu_limit).is_some() {
                bail!(
                    "--size-limit, --memory-limit and --cpu-limit are a function's, and plain files run none"
                );
            }
            settings.function.clone_from(&self.function);
        }
        if settings.function.is_none() {
            if self.site.engine == Some(Place::Edge) {
                bail!("--engine edge needs a deployment that draws the frames; name one with --function");
            }
            settings.engine = EnginePlace::Page;
        }
        // A function elsewhere may be on Cloudflare too, and the page posts to one that takes no socket.
        if self.host == Host::Cloudflare || self.function.is_some() {
            settings.socket = Socket::Preferred;
        }
        if self.has_own_rooms() {
            settings.rooms = Some("/".into());
        }
        Ok(settings)
    }

    fn has_own_rooms(&self) -> bool {
        self.host == Host::Cloudflare && self.site.rooms.is_none()
    }

    fn cpu_ms(&self) -> u32 {
        self.cpu_limit.or(self.host.limits().map(|limits| limits.cpu_ms)).unwrap_or_default()
    }
}

/// All that a deployment holds besides its host's own files.
struct Contents<'a> {
    bundle: &'a [u8],
    settings: Settings,
    page: Vec<File>,
    notices: Vec<File>,
}

impl Contents<'_> {
    fn site(&self) -> Vec<u8> {
        site::build(&self.settings, self.page.iter().chain(&self.notices).map(|it| (&*it.name, &*it.bytes)))
    }

    fn export(&self) -> Result<Export> {
        export::read(self.bundle, &self.site(), &self.page, &self.notices)
    }

    /// A file host may not compress it.
    fn download(&self, is_compressed: bool) -> Download {
        let modules = self.page.iter().filter(|file| [site::ENGINE, site::SYNTH].contains(&&*file.name));
        let files = modules.map(|file| &*file.bytes).chain(self.bundle.chunks(256 << 10));
        let sizes = files.map(|bytes| if is_compressed { site::gzip(bytes, 1).len() } else { bytes.len() });
        let sizes: Vec<_> = sizes.collect();
        Download { files: sizes.len(), bytes: sizes.iter().sum() }
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut settings = args.settings()?;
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
    let game = wad::Bundle::parse(bundle)?;

    let notices = notices::files(&mut settings, loaded.freedoom)?;
    let mut page: Vec<_> =
        embedded::page()?.into_iter().map(|(path, bytes)| File::new(path, bytes)).collect();
    if args.with_iwad {
        let Data { iwad, files, patches, gameversion } = &args.data;
        let sources = wad::files::read(iwad.as_deref(), files, patches, *gameversion)?;
        page.push(File::new(site::IWAD, sources.iwad.bytes));
    }
    folder::check(&args.out, &notices)?;
    let mut contents = Contents { bundle, settings, page, notices };
    let mut summary = format!("{}, {} of {} maps, ", game.title, game.maps.len(), whole.maps.len());
    let files = match args.host.limits() {
        Some(limits) => function(&args, &limits, &mut contents, &mut summary)?,
        None => plain_files(&contents, &mut summary)?,
    };
    folder::write(&args.out, &files)?;

    let (try_it, deploy) = args.host.commands();
    let cd = format!("cd {}", quoted(&args.out));
    let deploy =
        deploy.map_or("copy the folder to any file host".into(), |command| format!("{cd} && {command}"));
    let download = contents.download(args.host != Host::Static);
    let bill = Bill { host: args.host, cpu_ms: args.cpu_ms(), settings: &contents.settings, download }.text();
    Ok(write!(io::stdout(), "{summary}\nTry it:\n  {cd} && {try_it}\nDeploy it:\n  {deploy}\n\n{bill}")?)
}

fn plain_files(contents: &Contents, summary: &mut String) -> Result<Vec<File>> {
    let mut files = contents.export()?.files;
    files.push(File::new("_headers", export::headers(&contents.settings)));
    let bytes = files.iter().map(|file| file.bytes.len() as u64).sum();
    *summary += &format!("as plain files\n  size    {} in {} files\n", mebibytes(bytes), files.len());
    if let Some(function) = &contents.settings.function {
        *summary += &format!("  frames  from {function}, whose --cors must name this page's origin\n");
    }
    Ok(files)
}

/// The files for a host that runs the function, if it fits there.
fn function(
    args: &Args,
    limits: &Limits,
    contents: &mut Contents,
    summary: &mut String,
) -> Result<Vec<File>> {
    let usual_pixels = model::Size::default().pixels();
    let (mut module, memory) = loop {
        let module = args.host.bake(contents.bundle, &contents.site())?;
        let more_pixels = u64::from(contents.settings.limits.pixels) - usual_pixels;
        let bytes = link::Image::of(&module)?.memory_bytes + WORKING_MEMORY + BYTES_A_PIXEL * more_pixels;
        let memory = Need::new("memory", bytes, limits.memory, args.memory_limit);
        if memory.bytes <= memory.limit || more_pixels == 0 || args.site.max_pixels.is_some() {
            break (module, memory);
        }
        // A large game leaves room only for frames of the usual size.
        contents.settings.limits.pixels = usual_pixels as u32;
    };
    let (mut files, mut assets) = (args.host.files(&args.name, args.has_own_rooms())?, Vec::new());
    if args.host == Host::Cloudflare {
        let (export, lazy) = (contents.export()?, lazy::split(&module)?);
        files.push(cloudflare::deployment(&export, &contents.settings, lazy.pieces, args.cpu_ms()));
        (module, assets) = (lazy.module, cloudflare::assets(export, &contents.settings));
    }
    // The module goes first, as it marks the folder as a pack's own.
    files.insert(0, File::new(folder::MODULE, module));

    let size = files.iter().map(|file| file.bytes.len() as u64).sum();
    let needs = [Need::new("size", size, limits.size, args.size_limit), memory];
    let wire::Limits { tics, pixels, work, .. } = contents.settings.limits;
    *summary += &format!("for {}\n", limits.of);
    summary.extend(needs.iter().map(|need| format!("  {need}\n")));
    *summary += &format!("  tics    up to {tics} a request\n  pixels  up to {pixels} a frame\n");
    *summary += &format!("  work    up to {work} units a request, for {} ms of CPU\n", args.cpu_ms());
    if let Some(need) = needs.iter().find(|need| need.bytes > need.limit) {
        io::stdout().write_all(summary.as_bytes())?;
        bail!(
            "the game does not fit: its {0} is {1}, and the limit is {2}. Nothing was written. Keep fewer \
             maps with --maps {3}, choose another --host, or, if your plan allows more, say so with --{0}-limit",
            need.name,
            mebibytes(need.bytes),
            mebibytes(need.limit),
            wad::Bundle::parse(contents.bundle)?.maps.first().map_or("MAP", |map| &map.name),
        );
    }
    files.extend(contents.notices.iter().cloned().chain(assets));
    Ok(files)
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
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
