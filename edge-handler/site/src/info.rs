//! The document at `/v1/info`.

use serde::Serialize;

use crate::{EnginePlace, Settings, Socket};

/// What a deployment says about itself.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Info<'a> {
    pub version: &'a str,
    /// What the page is called.
    pub title: &'a str,
    pub author: Option<&'a str>,
    pub game: Game<'a>,
    pub maps: Vec<&'a str>,
    /// Where New Game begins, and a room that names no map.
    pub start_map: &'a str,
    /// A first visit opens on `start_map`, and not on the title screen.
    pub opens_on_map: bool,
    /// The rules of a new game that names none: 2, 3, 4, 9, 11 or 21.
    pub complevel: u8,
    pub limits: wire::Limits,
    pub settings: PageSettings<'a>,
    pub assets: Addresses,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Game<'a> {
    pub title: &'a str,
    /// Deployments of one identity take each other's states.
    #[cfg_attr(feature = "schema", schemars(pattern("^[0-9a-f]{32}$")))]
    pub identity: String,
}

/// Those of the deployer's choices that the page follows.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct PageSettings<'a> {
    /// The most frames a second that the page asks for.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 35)))]
    pub max_fps: u32,
    /// The most pixels in a frame that the page asks the function for.
    pub frame_pixels: u32,
    /// Where the page steps the game unless the player chooses.
    pub engine: EnginePlace,
    /// The deployment that steps the game, or `/` for this one.
    pub function: Option<&'a str>,
    pub socket: Socket,
    /// The deployment that runs rooms, or `/` for this one.
    pub rooms: Option<&'a str>,
    /// Where the source code can be had.
    pub source: Option<&'a str>,
    /// Some other site may frame the page.
    pub embed: bool,
    /// The game data may change while the page is open, as `/v1/watch` tells.
    pub watch: bool,
}

impl<'a> From<&'a Settings> for PageSettings<'a> {
    fn from(settings: &'a Settings) -> Self {
        Self {
            max_fps: settings.max_fps,
            frame_pixels: settings.frame_pixels.min(settings.limits.pixels),
            engine: settings.engine,
            function: settings.function.as_deref(),
            socket: settings.socket,
            rooms: settings.rooms.as_deref(),
            source: settings.source.as_deref(),
            embed: !settings.embed.is_empty(),
            watch: settings.watch,
        }
    }
}

/// The addresses of what never changes. Each starts at the deployment's own root, which may lie under a path.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Addresses {
    /// Add a lump's name. Without `bundle`, only sounds and music are there.
    pub lumps: String,
    pub synth: Option<String>,
    pub engine: Option<String>,
    /// The module that opens a player's own WADs and demos.
    pub files: Option<String>,
    /// Null if the game data is not published.
    pub bundle: Option<Bundle>,
    /// The IWAD's own file, if it is published.
    pub iwad: Option<String>,
}

/// The game data, for the engine in the page.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Bundle {
    /// Add a piece's number and `suffix`.
    pub url: String,
    /// Empty, or `.zlib` where the pieces are plain files, each a zlib stream.
    pub suffix: &'static str,
    pub bytes: usize,
    pub piece_bytes: usize,
    pub pieces: usize,
    /// The engine can start on this many, and then refuses what needs the rest.
    pub opening_pieces: usize,
}
