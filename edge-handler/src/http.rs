//! As much of HTTP as the routes need. Every page that a fresh instance touches costs time, so headers are
//! borrowed fields and one string instead of maps.

use std::borrow::Cow;

use wire::{Limits, Problem};

#[derive(Debug, Default)]
pub struct Request<'a> {
    pub(crate) method: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: &'a str,
    pub(crate) body: &'a [u8],
    pub(crate) content_type: &'a str,
    pub(crate) content_length: &'a str,
    pub(crate) accept_encoding: &'a str,
    pub(crate) if_none_match: &'a str,
    pub(crate) origin: &'a str,
    content_encoding: &'a str,
    host: &'a str,
    scheme: &'a str,
    /// The most work that the host has time for in this call.
    pub(crate) work: Option<u32>,
}

impl<'a> Request<'a> {
    /// The headers that the handler reads.
    pub const HEADERS: [&'static str; 8] = [
        "content-type",
        "content-length",
        "accept-encoding",
        "if-none-match",
        "origin",
        "content-encoding",
        "host",
        Self::SCHEME,
    ];
    /// A host that knows how the client reached it says so in this header, unless a proxy has.
    pub const SCHEME: &'static str = "x-forwarded-proto";

    /// `target` is the path and the query. A header that is not UTF-8 is ignored.
    pub fn new(
        method: &'a str,
        target: &'a str,
        headers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        body: &'a [u8],
    ) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut values = [""; Self::HEADERS.len()];
        for (name, value) in headers {
            if let Some(index) = Self::HEADERS.iter().position(|known| known.eq_ignore_ascii_case(name)) {
                values[index] = str::from_utf8(value).unwrap_or_default().trim_ascii();
            }
        }
        let [
            content_type,
            content_length,
            accept_encoding,
            if_none_match,
            origin,
            content_encoding,
            host,
            scheme,
        ] = values;
        Self {
            method,
            path,
            query,
            body,
            content_type,
            content_length,
            accept_encoding,
            if_none_match,
            origin,
            content_encoding,
            host,
            scheme,
            work: None,
        }
    }

    /// From the text of a direct call: the method and the target, then a header on each line.
    pub fn from_head(head: &'a str, body: &'a [u8]) -> Self {
        let mut lines = head.split('\n');
        let (method, target) = lines.next().and_then(|line| line.split_once(' ')).unwrap_or_default();
        let headers = lines.filter_map(|line| line.split_once(':'));
        // No header's name has a space in it, so only the host can have written this line.
        let mut work = None;
        let headers = headers.inspect(|&(name, value)| {
            if name == "host work" {
                work = value.trim_ascii().parse().ok();
            }
        });
        let request = Self::new(method, target, headers.map(|(name, value)| (name, value.as_bytes())), body);
        Self { work, ..request }
    }

    /// Whether the body can be read as it is.
    pub(crate) fn check_body(&self, limits: &Limits) -> Result<(), Problem> {
        // The host may have read only a part of what was sent.
        limits.check_body(self.content_length.parse().unwrap_or(0).max(self.body.len() as u64))?;
        let coding = match self.content_encoding {
            "" if self.body.starts_with(b"\x1f\x8b") => "gzip",
            coding => coding,
        };
        if coding.is_empty() || coding.eq_ignore_ascii_case("identity") {
            return Ok(());
        }
        Err(Problem::new(415, format!("the body is compressed with {coding}; send it as it is")))
    }

    /// The origin that the client asked for, if it named a plain one.
    pub(crate) fn own_origin(&self) -> Option<String> {
        let is_plain =
            self.host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:[]".contains(&byte));
        // Each proxy may add its own.
        let is_secure =
            self.scheme.split(',').next().is_some_and(|it| it.trim().eq_ignore_ascii_case("https"));
        let scheme = if is_secure { "https" } else { "http" };
        (is_plain && (1..=260).contains(&self.host.len())).then(|| format!("{scheme}://{}", self.host))
    }

    pub(crate) fn is_json(&self) -> bool {
        let media_type = self.content_type.split(';').next().unwrap_or_default();
        media_type.trim_ascii().eq_ignore_ascii_case(wire::json::MEDIA_TYPE)
    }

    pub(crate) fn takes_gzip(&self) -> bool {
        self.accept_encoding.split(',').any(|entry| {
            let (coding, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            coding.trim_ascii().eq_ignore_ascii_case("gzip") && weight.contains(|c| matches!(c, '1'..='9'))
        })
    }
}

/// The body is `body` and then `tail`, which lets a frame follow the rest of a reply without being copied.
#[derive(Debug)]
pub struct Response<'a> {
    pub status: u16,
    /// A line `name: value` for each, with `\n` between them. The host adds `content-length`.
    pub head: String,
    pub body: Cow<'a, [u8]>,
    pub tail: &'a [u8],
}

impl<'a> Response<'a> {
    pub(crate) fn new(status: u16) -> Self {
        Self { status, head: String::with_capacity(160), body: Cow::Borrowed(&[]), tail: &[] }
    }

    pub(crate) fn uncached(status: u16, media_type: &str, body: impl Into<Cow<'a, [u8]>>) -> Self {
        let response = Self { body: body.into(), ..Self::new(status) };
        response.with("content-type", media_type).with("cache-control", "no-store")
    }

    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        if !self.head.is_empty() {
            self.head.push('\n');
        }
        self.head.extend([name, ": ", value]);
        self
    }

    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.head.split('\n').filter_map(|line| line.split_once(": "))
    }

    /// `None` where HTTP forbids a body.
    pub fn content_length(&self) -> Option<usize> {
        (!matches!(self.status, 204 | 304)).then_some(self.body.len() + self.tail.len())
    }
}

impl From<Problem> for Response<'_> {
    #[cold]
    fn from(mut problem: Problem) -> Self {
        // A detail may quote the request, which may be megabytes long.
        if problem.detail.len() > 1000 {
            problem.detail.truncate(problem.detail.floor_char_boundary(1000));
            problem.detail.push_str("...");
        }
        Self::uncached(problem.status, Problem::MEDIA_TYPE, problem.to_json())
            .with("x-content-type-options", "nosniff")
    }
}
