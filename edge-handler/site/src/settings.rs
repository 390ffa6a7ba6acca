//! The deployer's choices.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub limits: wire::Limits,
    /// The most frames a second that the page asks for.
    pub max_fps: u32,
    /// The most pixels in a frame that the page asks the function for.
    pub frame_pixels: u32,
    /// Where the page steps the game unless the player chooses.
    pub engine: EnginePlace,
    /// The deployment that steps the game: `/` for this one, or its address. Plain files may have none.
    pub function: Option<String>,
    pub socket: Socket,
    /// The deployment that runs rooms: `/` for this one, or its address.
    pub rooms: Option<String>,
    /// The origins whose pages may call this deployment, or `*`.
    pub cors: Vec<String>,
    /// The origins whose pages may frame this one's, or `*`.
    pub embed: Vec<String>,
    /// The path that a host puts before every route, without a closing slash. Usually empty.
    pub base: String,
    /// Where the source code can be had.
    pub source: Option<String>,
    /// The runner bakes the game again when its files change.
    pub watch: bool,
    pub published: Published,
    pub cover: Cover,
    /// A file host serves it, so the engine and the game's pieces are [deflated](crate::DEFLATED) files.
    pub plain_files: bool,
}

/// What the page and the preview of a link to it say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    pub title: Option<String>,
    pub author: Option<String>,
    /// The map in the preview's picture.
    pub map: Option<String>,
    /// Where visitors find the page, without a closing slash.
    pub url: Option<String>,
}

impl Cover {
    /// Takes the game's own words where the deployer gave none.
    pub fn complete(&mut self, title: &str, author: Option<&str>, map: &str) {
        self.title.get_or_insert(title.into());
        self.author = self.author.take().or(author.map(String::from));
        self.map = Some(map.into());
    }
}

/// How much of the game data a visitor may download. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Published {
    /// Sounds and music, which the page plays beside frames from the edge.
    Audio,
    /// Every lump, and the bundle for the engine in the page.
    Bundle,
    /// The IWAD's own file, for a player's own PWADs.
    Iwad,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            limits: wire::Limits::default(),
            max_fps: 35,
            frame_pixels: 320 * 200,
            engine: EnginePlace::Edge,
            function: Some("/".into()),
            socket: Socket::None,
            rooms: None,
            cors: Vec::new(),
            embed: Vec::new(),
            base: String::new(),
            source: None,
            watch: false,
            published: Published::Bundle,
            cover: Cover::default(),
            plain_files: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum EnginePlace {
    Edge,
    Page,
}

/// Whether steps may also travel over the WebSocket at `/v1/steps`, and whether that is the cheaper way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub enum Socket {
    None,
    Offered,
    Preferred,
}

impl Settings {
    /// The page's `Content-Security-Policy`.
    pub fn policy(&self) -> String {
        let mut others = String::new();
        for address in [&self.function, &self.rooms].into_iter().flatten() {
            let Some((scheme, rest)) = address.strip_prefix("http").and_then(|it| it.split_once("://"))
            else {
                continue;
            };
            let host = rest.split('/').next().unwrap_or_default();
            others += &format!(" http{scheme}://{host} ws{scheme}://{host}");
            // WebTransport is always encrypted, even to a runner whose pages are not.
            if scheme.is_empty() {
                others += &format!(" https://{host}");
            }
        }
        let framers: String = self.embed.iter().flat_map(|origin| [" ", origin]).collect();
        format!(
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'{others}; \
             img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; \
             frame-ancestors 'self'{framers}"
        )
    }

    /// Keeps all but the audio from visitors, who then need frames from the edge.
    pub fn withhold_game_data(&mut self) {
        (self.published, self.engine) = (Published::Audio, EnginePlace::Edge);
    }

    /// A request's target as the routes know it, whether or not a proxy has taken `base` off it.
    pub fn route<'a>(&self, target: &'a str) -> &'a str {
        target.strip_prefix(&self.base).filter(|rest| rest.starts_with('/')).unwrap_or(target)
    }
}
