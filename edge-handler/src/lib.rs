//! Request in, response out: every route of a deployment, with no knowledge of any host.
//!
//! A body depends on nothing but the request and what the handler was started with. The host's clock, where
//! there is one, reaches only the `Server-Timing` header.

mod assets;
mod cors;
mod frame;
mod http;
mod info;
mod step;
mod timing;

use doom_core::Engine;
use site::Site;
use wire::{Limits, Problem};

pub use http::{Request, Response};
pub use timing::Clock;

pub struct Handler {
    engine: Engine,
    site: Site<'static>,
    bundle: &'static [u8],
    /// Names the bundle in the addresses of its lumps and pieces. The game's identity would not do, as a
    /// bundle of fewer maps shares it.
    bundle_hash: u64,
}

/// `build/` describes each of these for `/v1/openapi.json`.
enum Route<'a> {
    Step,
    Frame,
    Inspect,
    Info,
    OpenApi,
    Health,
    Lump(&'a str),
    Piece(&'a str),
    File(&'a str),
}

impl<'a> Route<'a> {
    fn of(path: &'a str) -> Self {
        match path {
            "/v1/step" => Self::Step,
            "/v1/frame" => Self::Frame,
            "/v1/inspect" => Self::Inspect,
            "/v1/info" => Self::Info,
            "/v1/openapi.json" => Self::OpenApi,
            "/healthz" => Self::Health,
            _ => (path.strip_prefix(assets::LUMPS).map(Self::Lump))
                .or_else(|| path.strip_prefix(assets::PIECES).map(Self::Piece))
                .unwrap_or(Self::File(path)),
        }
    }

    fn methods(&self) -> &'static str {
        match self {
            Self::Step | Self::Inspect => "POST, OPTIONS",
            _ => "GET, HEAD, OPTIONS",
        }
    }
}

impl Handler {
    /// Starts the engine on a `wad::Bundle` and a [`Site`], both used in place.
    pub fn boot(
        bundle: &'static [u8],
        site: &'static [u8],
        progress: &mut dyn FnMut(&str, usize, usize),
    ) -> Result<Self, String> {
        Ok(Self {
            site: Site::parse(site).map_err(|error| error.to_string())?,
            engine: Engine::boot(bundle, progress).map_err(|error| error.to_string())?,
            bundle,
            bundle_hash: xxhash_rust::xxh3::xxh3_64(bundle),
        })
    }

    /// A host need read no more of a body than one byte past this.
    pub fn body_limit(&self) -> usize {
        self.site.settings.limits.body_bytes as usize
    }

    /// A step of the game that this instance holds (docs/guests.md). No route leads here: it is for a host that
    /// gives an instance to one game.
    pub fn step_resident(&mut self, body: &[u8]) -> Response<'_> {
        step::resident(&mut self.engine, &self.site.settings.limits, body).unwrap_or_else(Response::from)
    }

    /// Steps of one world for several seats, run as one where they can be (docs/guests.md). No route leads here: it is
    /// for a host of refereed rooms.
    pub fn step_shared(&mut self, body: &[u8]) -> Response<'_> {
        step::shared(&mut self.engine, &self.site.settings.limits, body).unwrap_or_else(Response::from)
    }

    /// `HEAD` is answered like `GET`: every host drops the body itself, after measuring it.
    pub fn handle(&mut self, request: &Request, clock: Option<Clock>) -> Response<'_> {
        let Self { engine, site, bundle, bundle_hash } = self;
        let route = Route::of(site.settings.route(request.path));
        let assets = assets::Assets { site, bundle, bundle_hash: *bundle_hash };
        let usual = site.settings.limits;
        let limits = &Limits { work: usual.work.min(request.work.unwrap_or(u32::MAX)), ..usual };
        let answer = match (request.method, &route) {
            ("POST", Route::Step) => step::step(engine, limits, request, clock),
            ("GET" | "HEAD", Route::Frame) => frame::frame(engine, limits, request, clock),
            ("POST", Route::Inspect) => step::inspect(engine, limits, request),
            ("GET" | "HEAD", Route::Info) => Ok(info::info(engine, &assets, request)),
            ("GET" | "HEAD", Route::OpenApi) => Ok(info::open_api(request)),
            ("GET" | "HEAD", Route::Health) => Ok(Response::uncached(200, "text/plain", &b"ok\n"[..])),
            ("GET" | "HEAD", Route::Lump(rest)) => assets.lump(engine, rest, request),
            ("GET" | "HEAD", Route::Piece(rest)) => assets.piece(rest, request),
            ("GET" | "HEAD", Route::File(path)) if !path.is_empty() && *path == site.settings.base => {
                Ok(assets::into_folder(path, request))
            }
            ("GET" | "HEAD", Route::File(path)) => assets.file(path, request),
            (_, Route::File(path)) if assets.find(path).is_none() => Err(assets::not_found(path)),
            ("OPTIONS", _) => Ok(Response::new(204).with("allow", route.methods())),
            (method, _) => {
                let detail = format!("{} takes {}, not {method}", request.path, route.methods());
                Ok(Response::from(Problem::new(405, detail)).with("allow", route.methods()))
            }
        };
        cors::allow(&site.settings.cors, request, answer.unwrap_or_else(Response::from))
    }
}
