//! The document at `/v1/info`.

use serde::Serialize;

use crate::EnginePlace;

/// What a deployment says about itself.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Info<'a> {
    pub version: &'a str,
    pub game: Game<'a>,
    pub maps: Vec<&'a str>,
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
    /// Where the page steps the game unless the player chooses.
    pub engine: EnginePlace,
    /// The origin that runs rooms, or `/` for this one.
    pub rooms: Option<&'a str>,
    /// Where the source code can be had.
    pub source: Option<&'a str>,
}

/// The addresses of what never changes.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Addresses {
    /// Add a lump's name.
    pub lumps: String,
    pub synth: Option<String>,
    pub engine: Option<String>,
    pub bundle: Bundle,
}

/// The game data, for the engine in the page.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Bundle {
    /// Add a piece's number.
    pub url: String,
    pub bytes: usize,
    pub piece_bytes: usize,
    pub pieces: usize,
}
