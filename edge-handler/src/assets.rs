//! What can be cached: the page's files, lumps, and the bundle in pieces.

use std::borrow::Cow;

use doom_core::Engine;
use site::{File, Published, Site};
use wire::Problem;

use crate::{Request, Response};

pub(crate) const LUMPS: &str = "/v1/lumps/";
pub(crate) const PIECES: &str = "/v1/bundle/";
/// Small enough to compress within the tightest host's CPU allowance. A second, compressed copy of the
/// bundle would not fit a module.
pub(crate) const PIECE_BYTES: usize = 256 << 10;

pub(crate) struct Assets<'a> {
    pub(crate) site: &'a Site<'static>,
    pub(crate) bundle: &'static [u8],
    pub(crate) bundle_hash: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Lifetime {
    /// The address holds a hash of the content.
    Immutable,
    /// Only a new release can change the content, and then not by much.
    Day,
    Revalidated,
}

pub(crate) enum Content<'a> {
    /// Compressed for each request, when that is worth the time.
    Plain(Cow<'a, [u8]>),
    Packed(&'a File<'static>),
    /// Small, and on the way to the first frame, so it is compressed well.
    Page(Vec<u8>),
    /// Compressing would not make it smaller.
    Dense(Vec<u8>),
}

impl<'a> Assets<'a> {
    /// The address that lumps' names or pieces' numbers are added to.
    pub(crate) fn folder(&self, route: &str) -> String {
        format!("{route}{:016x}/", self.bundle_hash)
    }

    fn name_in<'r>(&self, rest: &'r str) -> Result<&'r str, Problem> {
        match rest.split_once('/') {
            Some((hash, name)) if hash == format!("{:016x}", self.bundle_hash) => Ok(name),
            _ => Err(Problem::new(404, "this address is of other game data; /v1/info has the current one")),
        }
    }

    fn check_is_published(&self, part: Published) -> Result<(), Problem> {
        match self.site.settings.published >= part {
            true => Ok(()),
            false => {
                Err(Problem::new(404, "of its game data, this deployment publishes only sounds and music"))
            }
        }
    }

    pub(crate) fn lump(
        &self,
        engine: &Engine,
        rest: &str,
        request: &Request,
    ) -> Result<Response<'a>, Problem> {
        let name = self.name_in(rest)?;
        self.check_is_published(if site::is_audio(name) { Published::Audio } else { Published::Bundle })?;
        let lump = engine.game().lump(name).filter(|lump| name.len() <= 8 && !lump.is_empty());
        Ok(game_data(lump.ok_or_else(|| Problem::new(404, format!("the game has no lump {name}")))?, request))
    }

    pub(crate) fn piece(&self, rest: &str, request: &Request) -> Result<Response<'a>, Problem> {
        let name = self.name_in(rest)?;
        self.check_is_published(Published::Bundle)?;
        let piece = name.parse().ok().and_then(|number| self.bundle.chunks(PIECE_BYTES).nth(number));
        Ok(game_data(
            piece.ok_or_else(|| Problem::new(404, format!("the bundle has no piece {name}")))?,
            request,
        ))
    }

    pub(crate) fn find(&self, path: &str) -> Option<(&'a File<'static>, Lifetime)> {
        let (name, lifetime) = match path.strip_prefix(&self.site.prefix) {
            Some(name) => (name, Lifetime::Immutable),
            None if path == "/" => (site::INDEX, Lifetime::Revalidated),
            None => (path.strip_prefix('/')?, Lifetime::Revalidated),
        };
        Some((self.site.file(name)?, lifetime))
    }

    pub(crate) fn file(&self, path: &str, request: &Request) -> Result<Response<'a>, Problem> {
        let (file, lifetime) = self.find(path).ok_or_else(|| not_found(path))?;
        let (hash, content) = match self.page_for(file, request) {
            Some(page) => (xxhash_rust::xxh3::xxh3_64(&page), Content::Page(page)),
            None => (file.hash, Content::Packed(file)),
        };
        let response = cached(request, &file.media_type, hash, lifetime, content);
        let policy = self.site.settings.policy();
        // A worker takes its policy from its own script's response. Other files are spared the bytes.
        let has_policy = [".html", ".svg", "worker.js"].iter().any(|end| file.path.ends_with(end));
        Ok(match has_policy {
            true => response.with("content-security-policy", &policy).with("referrer-policy", "no-referrer"),
            false => response,
        })
    }

    /// A link's preview wants a whole address for its picture. Unless the deployer gave one, only the request has it.
    fn page_for(&self, file: &File, request: &Request) -> Option<Vec<u8>> {
        let origin = (file.path == site::INDEX).then(|| request.own_origin())??;
        let page = String::from_utf8(file.unpack().ok()?).ok()?;
        site::cover::with_home(&page, &(origin + &self.site.settings.base)).map(Vec::from)
    }
}

/// The page's addresses are relative, so its own must end in a slash.
pub(crate) fn into_folder(path: &str, request: &Request) -> Response<'static> {
    let query = request.query.chars().filter(char::is_ascii_graphic);
    let mark = if request.query.is_empty() { "" } else { "?" };
    Response::new(308).with("location", &format!("{path}/{mark}{}", String::from_iter(query)))
}

pub(crate) fn not_found(path: &str) -> Problem {
    Problem::new(404, format!("there is nothing at {path}; /v1/openapi.json lists the routes"))
}

fn game_data(bytes: &'static [u8], request: &Request) -> Response<'static> {
    let hash = xxhash_rust::xxh3::xxh3_64(bytes);
    cached(request, "application/octet-stream", hash, Lifetime::Immutable, Content::Plain(bytes.into()))
}

/// Answers with the content, or with 304 to a client that holds it.
pub(crate) fn cached<'a>(
    request: &Request,
    media_type: &str,
    hash: u64,
    lifetime: Lifetime,
    content: Content<'a>,
) -> Response<'a> {
    let gzip = request.takes_gzip()
        && match &content {
            Content::Plain(bytes) => (512..=PIECE_BYTES).contains(&bytes.len()),
            Content::Packed(_) | Content::Page(_) => true,
            Content::Dense(_) => false,
        };
    let tag = format!("\"{hash:016x}{}\"", if gzip { "-gzip" } else { "" });
    // Proxies weaken tags and change codings, and neither makes the client's copy stale.
    let held = request.if_none_match == "*" || request.if_none_match.contains(&tag[..17]);
    let control = match lifetime {
        Lifetime::Immutable => "public, max-age=31536000, immutable",
        Lifetime::Day => "public, max-age=86400",
        Lifetime::Revalidated => "no-cache",
    };
    let mut response = Response::new(if held { 304 } else { 200 })
        .with("etag", &tag)
        .with("cache-control", control)
        .with("vary", "accept-encoding");
    if held {
        return response;
    }
    response.body = match (content, gzip) {
        (Content::Plain(bytes), false) => bytes,
        (Content::Plain(bytes), true) => site::gzip(&bytes, 1).into(),
        (Content::Page(bytes), true) => site::gzip(&bytes, 9).into(),
        (Content::Page(bytes), false) | (Content::Dense(bytes), _) => bytes.into(),
        (Content::Packed(file), true) => file.gzip.into(),
        (Content::Packed(file), false) => match file.unpack() {
            Ok(bytes) => bytes.into(),
            Err(error) => return Problem::new(500, error.to_string()).into(),
        },
    };
    response = response.with("content-type", media_type).with("x-content-type-options", "nosniff");
    if gzip { response.with("content-encoding", "gzip") } else { response }
}
