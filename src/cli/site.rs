//! The flags that shape a deployment, which `serve` and `pack` share.

use http::Uri;
use site::{Cover, EnginePlace, Settings};

use super::{Choices, one_of};

const PLACES: Choices<EnginePlace> = &[
    ("edge", EnginePlace::Edge, "The host draws every frame"),
    (
        "page",
        EnginePlace::Page,
        "The page downloads the engine and the game, and then costs the host nothing",
    ),
];

#[derive(clap::Args)]
pub struct SiteArgs {
    /// What the page and a link's preview are called [default: the start map's name, or its file's]
    #[arg(long, value_name = "TEXT", value_parser = caption, allow_hyphen_values = true)]
    pub title: Option<String>,

    /// Who they say made it [default: the start map's author in UMAPINFO]
    #[arg(long, value_name = "TEXT", value_parser = caption, allow_hyphen_values = true)]
    pub author: Option<String>,

    /// Where a first visit, New Game and a room begin [default: the first map of the PWADs]
    #[arg(long, value_name = "MAP")]
    pub start_map: Option<String>,

    /// Where visitors will find the page, for the picture in a link's preview [default: as each request says]
    #[arg(long, value_name = "URL", value_parser = home)]
    pub url: Option<String>,

    /// The most frames a second that the page asks for or a room sends; the game keeps its speed [default: 35]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=35))]
    pub max_fps: Option<u32>,

    /// The largest frame that the page asks for or a room sends; a slow link gets smaller ones [default: 320x200]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = frame_pixels)]
    pub max_frame: Option<u32>,

    /// Where the page steps the game unless the player chooses [default: edge]
    #[arg(long, value_name = "WHERE", value_parser = one_of(PLACES))]
    pub engine: Option<EnginePlace>,

    /// Another deployment whose rooms the page uses; its --cors must name this one's origin
    #[arg(long, value_name = "URL", value_parser = deployment)]
    pub rooms: Option<String>,

    /// Let visitors download an IWAD that is not known to be free, which the engine in the page needs
    #[arg(long)]
    pub publish_iwad: bool,

    /// Let the pages of this origin call the API and enter rooms; '*' for any. May be repeated
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin_or_any)]
    pub cors: Vec<String>,

    /// Let the pages of this origin show the game in an iframe; '*' for any. May be repeated
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin_or_any)]
    pub embed: Vec<String>,

    /// The path that the game lies under, such as /games/doom, if the host passes it on with each request
    #[arg(long, value_name = "PATH", value_parser = base)]
    pub base: Option<String>,

    /// Where players can get the source code [default: `pack` publishes it with the game]
    #[arg(long, value_name = "URL", value_parser = link)]
    pub source: Option<String>,

    /// The most tics in one request [default: 1024, or what suits the host]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(35..=35 * 600))]
    pub max_tics: Option<u32>,

    /// The most pixels in one frame [default: 2304000, which is 1920x1200, or what suits the host]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(320 * 200..=7680 * 4320))]
    pub max_pixels: Option<u32>,
}

impl SiteArgs {
    pub fn settings(&self) -> Settings {
        let usual = Settings::default();
        Settings {
            limits: wire::Limits {
                tics: self.max_tics.unwrap_or(usual.limits.tics),
                pixels: self.max_pixels.unwrap_or(usual.limits.pixels),
                ..usual.limits
            },
            max_fps: self.max_fps.unwrap_or(usual.max_fps),
            frame_pixels: self.max_frame.unwrap_or(usual.frame_pixels),
            engine: self.engine.unwrap_or(usual.engine),
            rooms: self.rooms.clone(),
            cors: self.cors.clone(),
            embed: self.embed.clone(),
            base: self.base.clone().unwrap_or_default(),
            source: self.source.clone(),
            cover: Cover {
                title: self.title.clone(),
                author: self.author.clone(),
                url: self.url.clone(),
                map: None,
            },
            ..usual
        }
    }
}

/// One line of text, which is escaped wherever it is written.
fn caption(text: &str) -> Result<String, String> {
    let text = text.trim();
    match text.chars().count() {
        0 => Err("it is empty; leave the flag out for the default".into()),
        letters if letters > wad::MAX_CAPTION_LETTERS => {
            Err(format!("it has {letters} characters, and the limit is {}", wad::MAX_CAPTION_LETTERS))
        }
        _ if text.contains(char::is_control) => Err("expected one line, without control characters".into()),
        _ => Ok(text.into()),
    }
}

/// The folder that a page is in.
fn home(text: &str) -> Result<String, String> {
    deployment(text).map(|address| address.trim_end_matches("/index.html").into())
}

fn origin_or_any(text: &str) -> Result<String, String> {
    if text.trim() == "*" { Ok("*".into()) } else { origin(text) }
}

/// An origin as a browser writes it.
fn origin(text: &str) -> Result<String, String> {
    match split_address(text)? {
        (origin, path) if path.is_empty() => Ok(origin),
        (origin, _) => Err(format!("an origin has no path: {origin}")),
    }
}

/// Where a deployment is: an origin and perhaps a path, without a closing slash.
pub fn deployment(text: &str) -> Result<String, String> {
    split_address(text).map(|(origin, path)| origin + &path)
}

/// Both parts go into headers, so they may hold only plain characters.
fn split_address(text: &str) -> Result<(String, String), String> {
    let wrong = || "expected a scheme and a host, such as https://doom.example.com".to_string();
    let uri: Uri = text.trim().parse().map_err(|_| wrong())?;
    let (scheme, usual_port) = match uri.scheme_str().map(str::to_ascii_lowercase).as_deref() {
        Some("http" | "ws") => ("http", ":80"),
        Some("https" | "wss") => ("https", ":443"),
        _ => return Err(wrong()),
    };
    let host = uri.authority().ok_or_else(wrong)?.as_str();
    let plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:[]".contains(&byte));
    if !plain || uri.host().is_none_or(str::is_empty) || (uri.host() != Some(host) && uri.port().is_none()) {
        return Err(wrong());
    }
    let host = host.strip_suffix(usual_port).unwrap_or(host).to_ascii_lowercase();
    Ok((format!("{scheme}://{host}"), folder(uri.path())?))
}

/// A path with a slash before each part and none after the last. The root is empty.
fn folder(text: &str) -> Result<String, String> {
    let parts = text.trim().split('/').filter(|part| !part.is_empty());
    let is_plain = |part: &str| {
        !part.starts_with('.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~%".contains(&byte))
    };
    match text.len() <= 200 && parts.clone().all(is_plain) {
        true => Ok(parts.flat_map(|part| ["/", part]).collect()),
        false => {
            Err("expected a path of up to 200 letters, digits and - . _ ~ %, such as /games/doom".into())
        }
    }
}

fn base(text: &str) -> Result<String, String> {
    let path = folder(text)?;
    match path.split('/').nth(1) {
        Some(own @ ("v1" | "app")) => {
            Err(format!("/{own} is one of the game's own routes; choose another path"))
        }
        _ => Ok(path),
    }
}

fn frame_pixels(text: &str) -> Result<u32, String> {
    let [width, height] = super::screen::pair(text)?;
    let screen = model::Screen { width, height, ..Default::default() };
    screen.check().map(|()| width * height).map_err(|error| error.to_string())
}

fn link(text: &str) -> Result<String, String> {
    let text = text.trim();
    match text.parse::<Uri>() {
        Ok(uri) if matches!(uri.scheme_str(), Some("http" | "https")) => Ok(text.into()),
        _ => Err("expected an http or https address".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_written_as_browsers_write_it() {
        for (text, expected) in [
            (" HTTPS://Doom.Example.com:443/ ", "https://doom.example.com"),
            ("wss://doom.example.com/?map=E1M1", "https://doom.example.com"),
            ("http://[::1]:8080", "http://[::1]:8080"),
            ("http://localhost:443", "http://localhost:443"),
        ] {
            assert_eq!(origin(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_deployment_may_lie_under_a_path() {
        assert_eq!(
            deployment("HTTPS://Example.com/Games/doom/?map=E1M1").unwrap(),
            "https://example.com/Games/doom"
        );
        assert_eq!([base("games/doom/"), base("/")], ["/games/doom", ""].map(|path| Ok(path.into())));
        for path in ["/a;b", "/a b", "/../a", "/a\nb", "/v1/doom", "/app"] {
            assert!(base(path).is_err(), "{path}");
        }
    }

    #[test]
    fn nothing_but_an_origin_reaches_a_header() {
        let hosts =
            ["a;script-src", "a,b", "a b", "a\nx: y", "me:pw@a", "a/path", "*", "", ":80", "a:b", "a'"];
        for host in hosts {
            assert!(origin(&format!("https://{host}")).is_err(), "{host}");
        }
        assert!(origin("doom.example.com").is_err());
        assert!(link("javascript:alert(1)").is_err());
    }
}
