//! What is fuzzed. A target takes any bytes and panics if a parser does, or if what the parser accepted
//! breaks a promise: usually that it can be written again and read back the same.

mod channels;
mod frames;
mod game_data;
#[path = "../../../edge-handler/wire/tests/json_client/mod.rs"]
mod json_client;
#[path = "../../../doom-core/tests/engine/monkey.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod monkey;
mod music;
mod requests;
mod rooms;
mod states;

pub struct Target {
    pub name: &'static str,
    /// Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that are accepted, for mutation to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input by its structure, as a seed says, where flipped bytes would seldom get far.
    pub mutate: fn(&[u8], u64) -> Option<Vec<u8>>,
}

impl Target {
    const fn new(name: &'static str, run: fn(&[u8]) -> bool, seeds: fn() -> Vec<Vec<u8>>) -> Self {
        Self { name, run, seeds, mutate: |_, _| None }
    }
}

pub const TARGETS: &[Target] = &[
    Target::new("request", requests::binary, requests::binary_seeds),
    Target::new("json", requests::json, requests::json_seeds),
    Target { mutate: states::mutate, ..Target::new("state", states::run, states::seeds) },
    Target::new("frame", frames::run, frames::seeds),
    Target::new("room", rooms::run, rooms::seeds),
    Target::new("channel", channels::run, channels::seeds),
    Target::new("wad", game_data::wad, game_data::wad_seeds),
    Target::new("nodes", game_data::nodes, game_data::nodes_seeds),
    Target::new("umapinfo", game_data::umapinfo, game_data::umapinfo_seeds),
    Target::new("geometry", game_data::geometry, game_data::geometry_seeds),
    Target::new("tables", game_data::tables, game_data::tables_seeds),
    Target::new("png", game_data::png, game_data::png_seeds),
    Target::new("zip", game_data::zip, game_data::zip_seeds),
    Target::new("dehacked", game_data::dehacked, game_data::dehacked_seeds),
    Target::new("later_patch", game_data::later_patch, game_data::later_patch_seeds),
    Target::new("settings", game_data::settings, game_data::settings_seeds),
    Target::new("demo", game_data::demo, game_data::demo_seeds),
    Target::new("music", music::run, music::seeds),
];
