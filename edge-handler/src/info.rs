//! What a deployment says about itself.

use std::borrow::Cow;

use doom_core::Engine;
use serde_json::json;
use site::Published;
use site::info::{Addresses, Bundle, Game, Info};

use crate::assets::{Assets, Content, LUMPS, Lifetime, PIECE_BYTES, PIECES, cached};
use crate::{Request, Response};

pub(crate) fn info(engine: &Engine, assets: &Assets, request: &Request) -> Response<'static> {
    let (game, settings) = (engine.game(), &assets.site.settings);
    let file = |path| assets.site.file(path).map(|_| format!("{}{path}", assets.site.prefix));
    let heading = game.heading();
    let suffix = if settings.plain_files { site::DEFLATED } else { "" };
    let opening_bytes = game.extent.opening_bytes().unwrap_or(assets.bundle.len());
    let info = Info {
        version: env!("CARGO_PKG_VERSION"),
        title: settings.cover.title.as_deref().unwrap_or(heading.title),
        author: settings.cover.author.as_deref().or(heading.author),
        start_map: heading.map,
        opens_on_map: heading.is_featured,
        game: Game { title: &game.title, identity: format!("{:032x}", u128::from_be_bytes(game.identity)) },
        maps: game.maps.iter().map(|map| &*map.name).collect(),
        complevel: game.complevel.number(),
        limits: settings.limits,
        settings: settings.into(),
        assets: Addresses {
            lumps: assets.folder(LUMPS),
            synth: file(site::SYNTH),
            engine: file(site::ENGINE).map(|address| address + suffix),
            files: file(site::FILES),
            bundle: (settings.published >= Published::Bundle).then(|| Bundle {
                url: assets.folder(PIECES),
                suffix,
                bytes: assets.bundle.len(),
                piece_bytes: PIECE_BYTES,
                pieces: assets.bundle.len().div_ceil(PIECE_BYTES),
                opening_pieces: opening_bytes.div_ceil(PIECE_BYTES),
            }),
            iwad: (settings.published >= Published::Iwad).then(|| format!("/{}", site::IWAD)),
        },
    };
    document(json!(info).to_string().into_bytes().into(), request)
}

/// `build/` writes the document.
pub(crate) fn open_api(request: &Request) -> Response<'static> {
    document(Cow::Borrowed(include_bytes!(concat!(env!("OUT_DIR"), "/openapi.json"))), request)
}

fn document(json: Cow<'static, [u8]>, request: &Request) -> Response<'static> {
    let hash = xxhash_rust::xxh3::xxh3_64(&json);
    cached(request, wire::json::MEDIA_TYPE, hash, Lifetime::Revalidated, Content::Plain(json))
}
