//! What is fuzzed. A target takes any bytes and panics if a parser does, or if what the parser accepted
//! breaks a promise: usually that it can be written again and read back the same.

mod frames;
mod game_data;
mod music;
mod requests;
mod rooms;

pub struct Target {
    pub name: &'static str,
    /// Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that are accepted, for mutation to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "request", run: requests::binary, seeds: requests::binary_seeds },
    Target { name: "json", run: requests::json, seeds: requests::json_seeds },
    Target { name: "frame", run: frames::run, seeds: frames::seeds },
    Target { name: "room", run: rooms::run, seeds: rooms::seeds },
    Target { name: "wad", run: game_data::wad, seeds: game_data::wad_seeds },
    Target { name: "zip", run: game_data::zip, seeds: game_data::zip_seeds },
    Target { name: "dehacked", run: game_data::dehacked, seeds: game_data::dehacked_seeds },
    Target { name: "demo", run: game_data::demo, seeds: game_data::demo_seeds },
    Target { name: "music", run: music::run, seeds: music::seeds },
];
