//! The Worker's scripts, its configuration and its static assets.

use anyhow::Result;
use runtime::Guest;
use serde_json::json;
use site::Settings;

use crate::MIB;
use crate::export::{self, Export};
use crate::folder::File;

const ASSETS: &str = "public";
const LARGEST_ASSET: u64 = 25 * MIB;
/// With this much CPU time a Worker's socket lasts some minutes.
const AMPLE_MS: u32 = 10_000;
/// A Durable Object's CPU time for a request or a message, on every plan.
pub const OBJECT_MS: u32 = 30_000;

/// Whether sockets, heavy requests, and any to an isolate that is still cold go to Durable Objects.
pub fn is_short_of_time(cpu_ms: u32) -> bool {
    cpu_ms < AMPLE_MS
}

pub fn worker(name: &str, own_rooms: bool) -> Result<Vec<File>> {
    let rooms = if own_rooms { concat!(guests!("plain/worker/rooms.toml"), "\n") } else { "" };
    let toml = [guests!("plain/worker/wrangler.toml"), "\n", rooms, guests!("plain/worker/objects.toml")];
    let mut files = vec![
        File::configuration("wrangler.toml", &toml.concat(), name),
        File::new("engine.js", guests!("plain/worker/engine.js")),
        File::new("origins.js", guests!("plain/worker/origins.js")),
        File::new("steps.js", guests!("plain/worker/steps.js")),
        File::new("guest.js", include_str!("../../../web-client/src/engine/guest.js")),
    ];
    match own_rooms {
        true => files.extend([
            File::new("worker.js", guests!("plain/worker/worker-with-rooms.js")),
            File::new("rooms.js", include_str!("../../../rooms/guest/rooms.js")),
            File::new("room-logic.js", include_str!("../../../rooms/guest/room-logic.js")),
            File::new("room.wasm", Guest::Room.wasm()?),
        ]),
        false => files.push(File::new("worker.js", guests!("plain/worker/worker.js"))),
    }
    Ok(files)
}

/// What the scripts must know without an instance of the module, whose image has this many pieces.
pub fn deployment(export: &Export, settings: &Settings, pieces: u32, cpu_ms: u32, worker_work: u32) -> File {
    let facts = json!({
        "game": export.info["game"],
        "maps": export.info["maps"],
        "start_map": export.info["start_map"],
        "limits": settings.limits,
        "settings": export.info["settings"],
        "worker_work": worker_work,
        "base": settings.base,
        "cors": settings.cors,
        "pieces": pieces,
        "short_of_time": is_short_of_time(cpu_ms),
    });
    File::new("deployment.js", format!("// Written by `edgedoom pack`.\nexport default {facts:#};\n"))
}

/// Whatever is left out here, the Worker answers for.
pub fn assets(export: Export, settings: &Settings) -> Vec<File> {
    let can_share = settings.cors.is_empty() || export::single_reader(settings).is_some();
    let suits = |file: &File| {
        file.bytes.len() as u64 <= LARGEST_ASSET && (can_share || !file.name.starts_with("v1/"))
    };
    let place = |file: File| File::new(format!("{ASSETS}{}/{}", settings.base, file.name), file.bytes);
    let headers = File::new(format!("{ASSETS}/_headers"), export::headers(settings));
    export.files.into_iter().filter(suits).map(place).chain([headers]).collect()
}
