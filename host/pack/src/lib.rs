//! The packers: a folder that a host's own deploy command takes as it is.
//!
//! Start reading at [`Order::pack`].

/// A file of `edge-handler/guests`.
macro_rules! guests {
    ($path:literal) => {
        include_str!(concat!("../../../edge-handler/guests/", $path))
    };
}

mod bill;
mod cloudflare;
mod export;
mod folder;
mod host;
mod notices;
mod work;
mod zip;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use runtime::bake::{lazy, link};
use runtime::{Data, report};
use site::{EnginePlace, Published, Settings, Socket};

use crate::bill::{Bill, Download};
use crate::export::Export;
use crate::folder::File;
pub use crate::host::Host;
use crate::host::Limits;
pub use crate::zip::is_zip;

const MIB: u64 = 1 << 20;
/// What the largest request and its reply may add to the memory that an instance starts with.
const WORKING_MEMORY: u64 = 48 * MIB;
/// And what each pixel beyond the usual frame's may add, with its depth and label in JSON.
const BYTES_A_PIXEL: u64 = 24;
/// The work of a pixel in a PNG, or with its depth and label, and some to spare for the request's tics.
const WORK_A_PIXEL: u32 = 3;

/// A function's limits on the deployer's plan, where they are not the host's usual ones.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Plan {
    pub size_mib: Option<u32>,
    pub memory_mib: Option<u32>,
    pub cpu_ms: Option<u32>,
}

/// What to pack, and for whom.
pub struct Order {
    pub host: Host,
    pub plan: Plan,
    pub out: PathBuf,
    /// The application's name at the host. It goes into TOML as it is.
    pub name: String,
    pub data: Data,
    /// The maps to keep, if not all.
    pub maps: Option<Vec<String>>,
    /// Where a new game begins, if not where the data says.
    pub start_map: Option<String>,
    pub with_iwad: bool,
    pub no_rooms: bool,
    /// Visitors may download the game data even if it is not known to be free.
    pub publish_iwad: bool,
    /// The next four, where they are given, and the host's own limits go before these.
    pub settings: Settings,
    pub function: Option<String>,
    pub engine: Option<EnginePlace>,
    pub max_tics: Option<u32>,
    pub max_pixels: Option<u32>,
    /// The page's files, by path.
    pub page: Vec<(String, Cow<'static, [u8]>)>,
    /// The project's own files, by path.
    pub source: &'static [(&'static str, &'static [u8])],
}

impl Order {
    pub fn pack(&self) -> Result<Packed> {
        let mut settings = self.settings()?;
        let loaded = self.data.load()?;
        if !self.publish_iwad && !self.data.is_free(&loaded)? {
            self.withhold_game_data(&mut settings)?;
        }
        let whole = wad::Bundle::parse(&loaded.bundle)?;
        let bundle = &*self.bundle(&loaded.bundle)?;
        let game = wad::Bundle::parse(bundle)?;
        let wad::Heading { title, author, map, .. } = game.heading();
        settings.cover.complete(title, author, map);

        let notices = notices::files(&mut settings, loaded.freedoom, self.source)?;
        let mut page: Vec<_> = self.page.iter().map(|(path, bytes)| File::new(path, &**bytes)).collect();
        if self.with_iwad {
            settings.published = Published::Iwad;
            page.push(File::new(site::IWAD, self.data.read()?.iwad.bytes));
        }
        if is_zip(&self.out) { zip::check(&self.out) } else { folder::check(&self.out, &notices) }?;
        let mut contents = Contents { bundle, settings, page, notices };
        let mut packed = match self.host.limits() {
            Some(limits) => function(self, &limits, &mut contents)?,
            None => plain_files(&contents)?,
        };
        packed
            .summary
            .insert_str(0, &format!("{}, {} of {} maps, ", game.title, game.maps.len(), whole.maps.len()));
        packed.summary += &self.describe_cover(&contents.settings);
        let download = contents.download();
        packed.bill =
            Bill { host: self.host, cpu_ms: self.cpu_ms(), settings: &contents.settings, download }.text();
        Ok(packed)
    }

    /// The game as it is deployed.
    fn bundle<'a>(&self, whole: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let mut bundle = Cow::from(whole);
        if let Some(maps) = &self.maps {
            bundle = wad::Bundle::parse(&bundle)?.only_maps(maps).context("--maps")?.into();
        }
        if let Some(map) = &self.start_map {
            bundle = wad::Bundle::parse(&bundle)?.starting_on(map).context("--start-map")?.into();
        }
        // Any other deployment has frames to show while the game is downloaded.
        if self.host == Host::Static && self.function.is_none() {
            bundle = wad::Bundle::parse(&bundle)?.with_opening()?.into();
        }
        Ok(bundle)
    }

    fn describe_cover(&self, Settings { cover, .. }: &Settings) -> String {
        let [title, map] = [&cover.title, &cover.map].map(|text| text.as_deref().unwrap_or_default());
        let credit = cover.author.as_ref().map(|author| format!(", by {author}")).unwrap_or_default();
        let mut lines = format!("  page    {title}{credit}; a new game begins on {map}\n");
        // The page is a file there, which cannot tell where it was asked for. itch.io makes its own previews.
        if matches!(self.host, Host::Static | Host::Cloudflare) && cover.url.is_none() && !is_zip(&self.out) {
            lines += "  link    give --url, or most sites will show no picture in a link's preview\n";
        }
        lines
    }

    /// The deployer's choices, and the host's where they made none.
    fn settings(&self) -> Result<Settings> {
        let mut settings = self.settings.clone();
        if let Some(limits) = self.host.limits() {
            if is_zip(&self.out) {
                bail!(
                    "a ZIP holds plain files, and this host's deploy command takes a folder; name one with --out"
                );
            }
            if self.function.is_some() {
                bail!("--function is for --host static, as this host runs the function itself");
            }
            settings.limits.tics = self.max_tics.unwrap_or(limits.tics);
            settings.limits.pixels = self.max_pixels.unwrap_or(limits.pixels);
            settings.limits.work = limits.work(self.longest_cpu_ms());
        } else {
            if self.plan != Plan::default() {
                bail!(
                    "--size-limit, --memory-limit and --cpu-limit are a function's, and plain files run none"
                );
            }
            settings.function.clone_from(&self.function);
            settings.plain_files = true;
        }
        if settings.function.is_none() {
            if self.engine == Some(EnginePlace::Edge) {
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

    fn withhold_game_data(&self, settings: &mut Settings) -> Result<()> {
        const WAY_OUT: &str = "If you have the right to publish it, add --publish-iwad";
        let needs = [
            (self.with_iwad, "--with-iwad"),
            (settings.function.is_none(), "--host static without --function"),
            (settings.engine == EnginePlace::Page, "--engine page"),
        ];
        if let Some((_, choice)) = needs.iter().find(|need| need.0) {
            bail!(
                "this IWAD is not known to be free, and {choice} would hand it to every visitor. {WAY_OUT}"
            );
        }
        report::warning(format_args!(
            "this IWAD is not known to be free, so visitors get only its frames, sounds and music. {WAY_OUT}"
        ));
        settings.withhold_game_data();
        Ok(())
    }

    fn has_own_rooms(&self) -> bool {
        self.host == Host::Cloudflare && self.settings.rooms.is_none() && !self.no_rooms
    }

    fn cpu_ms(&self) -> u32 {
        self.plan.cpu_ms.or(self.host.limits().map(|limits| limits.cpu_ms)).unwrap_or_default()
    }

    /// What a request can have if the host passes it on to where there is more time.
    fn longest_cpu_ms(&self) -> u32 {
        match self.host == Host::Cloudflare && cloudflare::is_short_of_time(self.cpu_ms()) {
            true => cloudflare::OBJECT_MS,
            false => self.cpu_ms(),
        }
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

    fn download(&self) -> Download {
        let modules = self.page.iter().filter(|file| [site::ENGINE, site::SYNTH].contains(&&*file.name));
        let files = modules.map(|file| &*file.bytes).chain(self.bundle.chunks(256 << 10));
        let sizes = files.map(|bytes| site::gzip(bytes, 1).len());
        let sizes: Vec<_> = sizes.collect();
        Download { files: sizes.len(), bytes: sizes.iter().sum() }
    }
}

/// A deployment that is ready to be written.
pub struct Packed {
    /// What it holds, and how much of the host's limits it takes.
    pub summary: String,
    /// What its visitors would cost.
    pub bill: String,
    files: Vec<File>,
    /// Why the host would not take it.
    misfit: Option<String>,
}

impl Packed {
    /// Fails, with nothing written, if it does not fit its host.
    pub fn write(&self, out: &Path) -> Result<()> {
        match &self.misfit {
            Some(misfit) => bail!("{misfit}"),
            None if is_zip(out) => zip::write(out, &self.files),
            None => folder::write(out, &self.files),
        }
    }
}

fn plain_files(contents: &Contents) -> Result<Packed> {
    let mut files = contents.export()?.files;
    files.push(File::new("_headers", export::headers(&contents.settings)));
    let bytes = files.iter().map(|file| file.bytes.len() as u64).sum();
    let mut summary = format!("as plain files\n  size    {} in {} files\n", mebibytes(bytes), files.len());
    summary += &gzipped(&files);
    if let Some(function) = &contents.settings.function {
        summary += &format!("  frames  from {function}, whose --cors must name this page's origin\n");
    }
    Ok(Packed { summary, bill: String::new(), files, misfit: None })
}

/// The files for a host that runs the function, if it fits there.
fn function(order: &Order, limits: &Limits, contents: &mut Contents) -> Result<Packed> {
    let usual_pixels = model::Size::default().pixels();
    let (mut module, memory) = loop {
        let module = order.host.bake(contents.bundle, &contents.site())?;
        let more_pixels = u64::from(contents.settings.limits.pixels) - usual_pixels;
        let bytes = link::Image::of(&module)?.memory_bytes + WORKING_MEMORY + BYTES_A_PIXEL * more_pixels;
        let memory = Need::new("memory", bytes, limits.memory, order.plan.memory_mib);
        if memory.bytes <= memory.limit || more_pixels == 0 || order.max_pixels.is_some() {
            break (module, memory);
        }
        // A large game leaves room only for frames of the usual size.
        contents.settings.limits.pixels = usual_pixels as u32;
    };
    let (mut files, mut assets) = (order.host.files(&order.name, order.has_own_rooms())?, Vec::new());
    if order.host == Host::Cloudflare {
        let (export, lazy) = (contents.export()?, lazy::split(&module)?);
        let cpu_ms = order.cpu_ms();
        files.push(cloudflare::deployment(
            &export,
            &contents.settings,
            lazy.pieces,
            cpu_ms,
            limits.work(cpu_ms),
        ));
        (module, assets) = (lazy.module, cloudflare::assets(export, &contents.settings));
    }
    // The module goes first, as it marks the folder as a pack's own.
    files.insert(0, File::new(folder::MODULE, module));

    let size = files.iter().map(|file| file.bytes.len() as u64).sum();
    let needs = [Need::new("size", size, limits.size, order.plan.size_mib), memory];
    let wire::Limits { tics, pixels, work, .. } = contents.settings.limits;
    let mut summary = format!("for {}\n", limits.of);
    summary += &format!("  {}\n{}  {}\n", needs[0], gzipped(&files), needs[1]);
    summary += &format!("  tics    up to {tics} a request\n  pixels  up to {pixels} a frame");
    if work / WORK_A_PIXEL < pixels {
        summary += &format!(", but {} as a PNG or with depth and labels", work / WORK_A_PIXEL);
    }
    summary +=
        &format!("\n  work    as much in a request as is safe for {} ms of CPU", order.longest_cpu_ms());
    summary += if order.longest_cpu_ms() == order.cpu_ms() { "\n" } else { " in a Durable Object\n" };
    let game = wad::Bundle::parse(contents.bundle)?;
    let mut misfit = needs.iter().find(|need| need.bytes > need.limit).map(|need| {
        format!(
            "the game does not fit: its {0} is {1}, and the limit is {2}. Nothing was written. Keep fewer \
             maps with --maps {3}, choose another --host, or, if your plan allows more, say so with --{0}-limit",
            need.name,
            mebibytes(need.bytes),
            mebibytes(need.limit),
            game.maps.first().map_or("MAP", |map| &map.name),
        )
    });
    if misfit.is_none() && work < wire::Limits::default().work {
        let heavy = work::maps_past_the_limit(contents.bundle, &contents.site())?.join(", ");
        misfit = (!heavy.is_empty()).then(|| {
            format!(
                "the game does not fit: one tic and its frame take more than {} ms of CPU in {heavy}. Nothing was \
                 written. Keep other maps with --maps, choose another --host, or, if your plan allows more, say so \
                 with --cpu-limit",
                order.cpu_ms()
            )
        });
    }
    files.extend(contents.notices.iter().cloned().chain(assets));
    Ok(Packed { summary, bill: String::new(), files, misfit })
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

/// The summary's line for what these files take at gzip's usual level, as upload tools and file hosts compress them.
fn gzipped(files: &[File]) -> String {
    let bytes = files.iter().map(|file| site::gzip(&file.bytes, 6).len() as u64).sum();
    format!("          {} compressed with gzip\n", mebibytes(bytes))
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / MIB as f64)
}
