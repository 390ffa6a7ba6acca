//! What the page reads of a deployment, as plain files. Each is the function's own answer for its address.

use anyhow::{Context, Result, ensure};
use runtime::bake::Keep;
use serde::Deserialize;
use serde_json::Value;
use site::{Settings, Site, cover};

use crate::folder::File;

pub struct Export {
    /// The document at `/v1/info`.
    pub info: Value,
    /// Named by their addresses, without the first slash.
    pub files: Vec<File>,
}

#[derive(Deserialize)]
struct Addresses {
    lumps: String,
    bundle: Option<Pieces>,
}

#[derive(Default, Deserialize)]
struct Pieces {
    url: String,
    pieces: usize,
}

/// `page` and `notices` are the files that `site` was built from.
pub fn read(bundle: &[u8], site: &[u8], page: &[File], notices: &[File]) -> Result<Export> {
    let mut function = runtime::bake_game(bundle, site, Keep::No)?.instance()?;
    let mut get = |address: &str| {
        let response = function.call(&http::Request::get(address).body([])?)?;
        ensure!(response.status().is_success(), "{address}: the function answered {}", response.status());
        Ok(File::new(&address[1..], response.into_body()))
    };
    let document = get("/v1/info")?;
    let info: Value = serde_json::from_slice(&document.bytes)?;
    let Addresses { lumps, bundle: published } = Addresses::deserialize(&info["assets"])?;
    let Pieces { url, pieces } = published.unwrap_or_default();

    let Site { prefix, settings, .. } = Site::parse(site)?;
    let names = || page.iter().chain(notices).map(|file| &*file.name).chain([site::LIST]);
    let versioned = names().filter(|&name| name != site::IWAD);
    let mut addresses: Vec<_> = versioned.map(|name| format!("{prefix}{name}")).collect();
    // The page itself, the notices, the IWAD and a service worker need addresses that do not change.
    let beside = names().filter(|name| !name.contains('/') && !name.ends_with(".wasm"));
    addresses.extend(beside.map(|name| format!("/{name}")));
    addresses.extend((0..pieces).map(|piece| format!("{url}{piece}")));
    let mut files = addresses.iter().map(|address| get(address)).collect::<Result<Vec<_>>>()?;

    if settings.plain_files {
        let engine = format!("{}{}", &prefix[1..], site::ENGINE);
        let is_piece = |file: &File| pieces > 0 && file.name.starts_with(&url[1..]);
        for file in files.iter_mut().filter(|file| file.name == engine || is_piece(file)) {
            *file = File::new(file.name.clone() + site::DEFLATED, site::deflate(&file.bytes));
        }
        if let Some(route) = cover::preview_route(&settings) {
            files.push(File::new(cover::PREVIEW, get(&route)?.bytes));
        }
    }

    let game = wad::Bundle::parse(bundle)?;
    let names: std::collections::BTreeSet<_> =
        game.lumps.iter().filter_map(|lump| audio_name(&lump.name)).collect();
    for name in names {
        let bytes = game.lump(name).context("a lump has its name")?;
        files.extend((!bytes.is_empty()).then(|| File::new(format!("{}{name}", &lumps[1..]), bytes)));
    }
    files.push(document);
    Ok(Export { info, files })
}

/// Of a lump that the page plays, and that can be a file's.
fn audio_name(name: &[u8; 8]) -> Option<&str> {
    let name = str::from_utf8(name).ok()?.trim_end_matches('\0');
    (site::is_audio(name) && name.bytes().all(|byte| byte.is_ascii_graphic() && !b"/\\".contains(&byte)))
        .then_some(name)
}

/// The `_headers` file of Cloudflare and Netlify, with what the function would send.
pub fn headers(settings: &Settings) -> String {
    // Neither host compresses a file of no particular type, and this is one that both take for binary.
    const DATA: &str = "Content-Type: application/x-protobuf";
    const FOREVER: &str = "Cache-Control: public, max-age=31536000, immutable";
    let policy = format!("Content-Security-Policy: {}", settings.policy());
    let reader = single_reader(settings).map(|origin| format!("Access-Control-Allow-Origin: {origin}"));
    let page = [&policy, "Referrer-Policy: no-referrer"];
    let all = Vec::from_iter(reader.as_deref().into_iter().chain(["X-Content-Type-Options: nosniff"]));
    let rules: [(&str, &[&str]); 8] = [
        ("/*", &all),
        ("/", &page),
        // A worker takes its policy from its own script's response.
        ("/*worker.js", &page),
        ("/*.html", &page),
        ("/app/*", &[FOREVER]),
        ("/v1/info", &["Content-Type: application/json"]),
        ("/v1/bundle/*", &[DATA, FOREVER]),
        ("/v1/lumps/*", &[DATA, FOREVER]),
    ];
    let rule =
        |(path, lines): (&str, &[&str])| format!("{}{path}\n  {}\n", settings.base, lines.join("\n  "));
    rules.map(rule).concat()
}

/// A file's headers cannot depend on who asks, so they can name only one origin.
pub fn single_reader(settings: &Settings) -> Option<&str> {
    match &settings.cors[..] {
        [only] => Some(only),
        several => several.iter().map(String::as_str).find(|&origin| origin == "*"),
    }
}
