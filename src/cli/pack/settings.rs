//! The flags that shape a deployment, which `serve` and `pack` share.

use http::Uri;
use site::{EnginePlace, Settings};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct SiteArgs {
    /// The most frames a second that the page asks for; the game keeps its speed [default: 35]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=35))]
    pub max_fps: Option<u32>,

    /// Where the page steps the game unless the player chooses [default: edge]
    #[arg(long, value_enum, value_name = "WHERE")]
    pub engine: Option<Place>,

    /// Another deployment whose rooms the page uses, such as https://doom.example.com
    #[arg(long, value_name = "URL", value_parser = origin)]
    pub rooms: Option<String>,

    /// Let the pages of this origin call the API; '*' for any. May be repeated
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin_or_any)]
    pub cors: Vec<String>,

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Place {
    /// The host draws every frame
    Edge,
    /// The page downloads the engine and the game, and then costs the host nothing
    Page,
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
            engine: if self.engine == Some(Place::Page) { EnginePlace::Page } else { EnginePlace::Edge },
            rooms: self.rooms.clone(),
            cors: self.cors.clone(),
            source: self.source.clone(),
        }
    }
}

fn origin_or_any(text: &str) -> Result<String, String> {
    if text.trim() == "*" { Ok("*".into()) } else { origin(text) }
}

/// An origin as a browser writes it. It goes into headers, so it may hold only a host's characters.
pub(crate) fn origin(text: &str) -> Result<String, String> {
    let wrong = || "expected a scheme and a host, such as https://doom.example.com".to_string();
    let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| wrong())?;
    let (scheme, usual_port) = match uri.scheme_str() {
        Some("http" | "ws") => ("http", ":80"),
        Some("https" | "wss") => ("https", ":443"),
        _ => return Err(wrong()),
    };
    let host = uri.authority().ok_or_else(wrong)?.as_str();
    let plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:[]".contains(&byte));
    if !plain || uri.host().is_none_or(str::is_empty) || (uri.host() != Some(host) && uri.port().is_none()) {
        return Err(wrong());
    }
    if !matches!(uri.path(), "" | "/") {
        return Err(format!("a deployment has a whole origin, so leave out the path: {scheme}://{host}"));
    }
    Ok(format!("{scheme}://{}", host.strip_suffix(usual_port).unwrap_or(host)))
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
