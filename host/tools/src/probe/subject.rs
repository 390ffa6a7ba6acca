//! What is probed: a deployment, the same game here, and a demo that both can play.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use model::TIC_RATE;
use runtime::{Data, Game};
use serde_json::Value;
use wad::demo::Demo;

use super::remote::{Info, Remote};

pub struct Subject<'a> {
    pub(super) remote: Remote<'a>,
    pub(super) info: Info,
    pub(super) first_request_ms: f64,
    pub(super) local: Game,
    pub(super) demo: Demo,
    pub(super) demo_name: String,
}

impl<'a> Subject<'a> {
    /// With at most `tics` of a demo, or without one of the first of the game's own that is on a deployed map.
    pub fn open(url: &'a str, data: &Data, demo: Option<&str>, tics: usize) -> Result<Self> {
        let loaded = data.load()?;
        let game = wad::Bundle::parse(&loaded.bundle)?;
        let remote = Remote::new(url);
        let (info, first_request) = remote.info()?;
        match info.settings.get("function") {
            Some(Value::Null) => bail!("{url} is plain files, which run no function to probe"),
            Some(Value::String(other)) if other.contains("://") => {
                bail!("{url} is plain files; probe the function that they use, {}", other.escape_debug())
            }
            _ => (),
        }
        let identity = format!("{:032x}", u128::from_be_bytes(game.identity));
        if info.game["identity"] != identity {
            bail!(
                "{url} runs other game data, {} ({}), than {:?} ({identity}); give the --iwad, --file and --deh \
             that it was packed with",
                info.game["title"],
                info.game["identity"].as_str().unwrap_or_default().escape_debug(),
                game.title,
            );
        }
        let (demo_name, mut demo) = choose_demo(demo, &game, &info.maps)?;
        demo.tics.truncate(tics);
        ensure!(!demo.tics.is_empty(), "{demo_name} has no tics");
        // A deployment of fewer maps ends the game where the whole one goes on.
        let local = match info.maps.len() == game.maps.len() {
            true => Game::load(data)?,
            false => Game::from_bundle(&game.only_maps(&info.maps)?)?,
        };
        let first_request_ms = first_request.as_secs_f64() * 1000.0;
        Ok(Self { remote, info, first_request_ms, local, demo, demo_name })
    }

    /// Adds the likeliest reason for a difference.
    pub(super) fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match self.info.version == env!("CARGO_PKG_VERSION") {
            true => error,
            false => error.context(format!("the deployment runs another release, {:?}", self.info.version)),
        }
    }
}

fn choose_demo(name: Option<&str>, game: &wad::Bundle, maps: &[String]) -> Result<(String, Demo)> {
    let parse = |bytes: &[u8]| {
        let mut demo = Demo::parse(bytes, game.rules.mode)?;
        // A deployment of an older release takes no complevel.
        demo.game
            .complevel
            .take_if(|level| *level == model::Complevel::Vanilla && !game.complevel.is_later());
        Ok::<_, wad::Error>(demo)
    };
    if let Some(name) = name {
        let bytes = crate::demo_file::read(Path::new(name), game)?;
        return Ok((name.into(), parse(&bytes).context(name.to_owned())?));
    }
    let own = ["DEMO1", "DEMO2", "DEMO3", "DEMO4"].into_iter();
    let mut own = own.filter_map(|name| Some((name.to_owned(), parse(game.lump(name)?).ok()?)));
    let deployed = |demo: &Demo| demo.game.map.as_ref().is_some_and(|map| maps.contains(map));
    if let Some(found) = own.find(|(_, demo)| demo.seats == 1 && deployed(demo)) {
        return Ok(found);
    }
    let map = maps.first().context("the deployment has no maps")?;
    let walk = (0..60 * TIC_RATE).map(|tic| {
        let turn = if tic % 70 < 50 { 0 } else { 1024 };
        [Some(model::Cmd { forward: 25, side: 0, turn, buttons: (tic % 35 == 0).into() }), None, None, None]
    });
    let new = model::NewGame { map: Some(map.clone()), ..Default::default() };
    Ok((format!("a walk through {}", map.escape_debug()), Demo::new(new, walk.collect())))
}
