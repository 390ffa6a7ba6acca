//! One bake of the game data, and all that serves it. Only `--watch` makes a second.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use runtime::bake::Keep;
use runtime::{Error, Game, report};
use site::{Published, Settings};
use wad::{Bundle, Heading, Loaded};

use crate::config::Config;
use crate::iwad::Iwad;
use crate::metrics::Metrics;
use crate::rooms::Rooms;
use crate::work::{INSTANCES_A_PLACE, Queue};

pub struct Edition {
    pub queue: Arc<Queue>,
    pub rooms: Option<Rooms>,
    /// If visitors may have it.
    pub iwad: Option<Arc<Iwad>>,
}

impl Edition {
    /// Stores its rooms, or ends them for this `reason`. Requests that are under way finish by themselves.
    pub async fn close(&self, reason: &'static str) -> Result<()> {
        match &self.rooms {
            Some(rooms) => rooms.close(reason).await,
            None => Ok(()),
        }
    }
}

/// What all editions of one runner have in common.
pub struct Publisher {
    pub config: Arc<Config>,
    /// Where it listens.
    pub address: SocketAddr,
    pub workers: usize,
    pub metrics: Arc<Metrics>,
}

pub struct Baked {
    game: Game,
    published: Published,
}

impl Baked {
    pub fn new(config: &Config, loaded: &Loaded) -> Result<Self> {
        let page = (config.page)()?;
        let mut settings = Settings { published: Published::Iwad, ..config.settings.clone() };
        if !config.publish_iwad && !config.data.is_free(loaded)? {
            report::warning(
                "this IWAD is not known to be free, so visitors get only its frames, sounds and music. The engine in \
                 the page needs --publish-iwad, which lets every visitor download it",
            );
            settings.withhold_game_data();
        }
        let whole = Bundle::parse(&loaded.bundle)?;
        let moved = config.start_map.as_ref().map(|map| whole.starting_on(map)).transpose();
        let moved = moved.context("--start-map")?;
        let bundle = moved.as_ref().unwrap_or(&loaded.bundle);
        let playable = Bundle::parse(bundle)?;
        let Heading { title, author, map, .. } = playable.heading();
        settings.cover.complete(title, author, map);
        let site = site::build(&settings, page.iter().map(|(path, bytes)| (path.as_str(), &**bytes)));
        // Each version of a map in the making is played once.
        let keep = if settings.watch { Keep::No } else { Keep::Yes };
        let game = runtime::bake_game(bundle, &site, keep)?.with_caps(config.caps);
        Ok(Self { game, published: settings.published })
    }
}

impl Publisher {
    /// Takes seconds.
    pub fn bake(&self, loaded: &Loaded) -> Result<Baked> {
        let baked = Baked::new(&self.config, loaded)?;
        check_room(&baked.game, self.workers + usize::from(self.config.hosts_rooms()))?;
        Ok(baked)
    }

    /// Its rooms run in the runtime that this is called in.
    pub fn publish(&self, Baked { game, published }: Baked) -> Result<Arc<Edition>> {
        let Self { config, address, workers, metrics } = self;
        let queue = Queue::new(game.clone(), config.instances, *workers, config.max_queue, metrics.clone());
        let queue = Arc::new(queue);
        let open = || Rooms::new(&game, config, *address, queue.clone(), metrics.clone());
        let rooms = config.hosts_rooms().then(open).transpose()?;
        let iwad = (published == Published::Iwad).then(|| Arc::new(Iwad::new(&config.data)));
        Ok(Arc::new(Edition { queue, rooms, iwad }))
    }
}

/// Makes as many instances as these `places` could need, so that a runner that starts can also serve.
fn check_room(game: &Game, places: usize) -> Result<()> {
    let most = (places * INSTANCES_A_PLACE).min(runtime::MAX_INSTANCES as usize);
    match (0..most).map(|_| game.instance()).collect::<Result<Vec<_>, _>>() {
        Ok(_) => Ok(()),
        Err(error @ Error::Memory(_)) => bail!("{error} just to hold this game; raise --max-memory"),
        Err(error) => bail!("{error:#}. The runner needs up to {most} instances; fewer --workers need fewer"),
    }
}
