//! One bake of the game data, and all that serves it. Only `--watch` makes a second.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use runtime::bake::Keep;

use super::metrics::Metrics;
use super::queue::Queue;
use crate::cli::embedded;
use crate::cli::instances::Instances;
use crate::cli::lanes::INSTANCES_A_PLACE;
use crate::cli::rooms::{self, Rooms};
use crate::{Caps, Error, Game};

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
    pub settings: site::Settings,
    pub caps: Caps,
    pub instances: Instances,
    pub workers: usize,
    pub max_queue: u32,
    pub rooms: Option<rooms::Options>,
    pub patience: Duration,
    pub metrics: Arc<Metrics>,
}

impl Publisher {
    /// Takes seconds.
    pub fn bake(&self, bundle: &[u8]) -> Result<Game> {
        let page = embedded::page()?;
        let site = site::build(&self.settings, page.iter().map(|(path, bytes)| (path.as_str(), &**bytes)));
        // Each version of a map in the making is played once.
        let keep = if self.settings.watch { Keep::No } else { Keep::Yes };
        let game = runtime::bake::game(bundle, &site, keep)?.with_caps(self.caps);
        check_room(&game, self.workers + usize::from(self.rooms.is_some()))?;
        Ok(game)
    }

    /// Its rooms run in the runtime that this is called in.
    pub fn publish(&self, game: Game) -> Result<Arc<Edition>> {
        let queue =
            Queue::new(game.clone(), self.instances, self.workers, self.max_queue, self.metrics.clone());
        let queue = Arc::new(queue);
        let open = |options| Rooms::new(&game, options, self.patience, queue.clone());
        let rooms = self.rooms.as_ref().map(open).transpose()?;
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
