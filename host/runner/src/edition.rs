//! One bake of the game data, and all that serves it. Only `--watch` makes a second.

use std::sync::Arc;

use anyhow::{Result, bail};
use runtime::bake::Keep;
use runtime::{Error, Game};

use crate::config::Config;
use crate::metrics::Metrics;
use crate::rooms::Rooms;
use crate::work::{INSTANCES_A_PLACE, Queue};

pub struct Edition {
    pub queue: Arc<Queue>,
    pub rooms: Option<Rooms>,
}

impl Edition {
    /// Ends its rooms. Requests that are under way finish by themselves.
    pub async fn close(&self) {
        if let Some(rooms) = &self.rooms {
            rooms.close().await;
        }
    }
}

/// What all editions of one runner have in common.
pub struct Publisher {
    pub config: Arc<Config>,
    pub workers: usize,
    pub metrics: Arc<Metrics>,
}

impl Publisher {
    /// Takes seconds.
    pub fn bake(&self, bundle: &[u8]) -> Result<Game> {
        let (config, page) = (&self.config, (self.config.page)()?);
        let site = site::build(&config.settings, page.iter().map(|(path, bytes)| (path.as_str(), &**bytes)));
        // Each version of a map in the making is played once.
        let keep = if config.settings.watch { Keep::No } else { Keep::Yes };
        let game = runtime::bake_game(bundle, &site, keep)?.with_caps(config.caps);
        check_room(&game, self.workers + usize::from(config.hosts_rooms()))?;
        Ok(game)
    }

    /// Its rooms run in the runtime that this is called in.
    pub fn publish(&self, game: Game) -> Result<Arc<Edition>> {
        let Self { config, workers, metrics } = self;
        let queue = Queue::new(game.clone(), config.instances, *workers, config.max_queue, metrics.clone());
        let queue = Arc::new(queue);
        let open = || Rooms::new(&game, &config.rooms, config.patience, queue.clone(), metrics.clone());
        let rooms = config.hosts_rooms().then(open).transpose()?;
        Ok(Arc::new(Edition { queue, rooms }))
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
