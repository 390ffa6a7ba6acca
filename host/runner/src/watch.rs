//! `--watch`: bakes again when the game's files change, and tells the pages that ask.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use runtime::{Data, report};
use serde::Serialize;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use wad::{Loaded, MapReport, Verdict};

use crate::edition::{Edition, Publisher};

/// Editors replace files in too many ways for notifications to follow, and there are only a few to look at.
const POLL: Duration = Duration::from_millis(150);
/// How long `/v1/watch` holds its answer back while nothing happens.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// How the last change of the files went.
#[derive(Clone, Default, Serialize)]
pub struct Bulletin {
    /// Counts the changes.
    number: u64,
    /// Why the game from before it is still the one that is served.
    error: Option<String>,
}

/// The first bulletin whose number is not `seen`, or in the end the same again.
pub async fn next_bulletin(mut bulletins: watch::Receiver<Bulletin>, seen: Option<u64>) -> Bulletin {
    let _ = timeout(LONGEST_WAIT, bulletins.wait_for(|bulletin| Some(bulletin.number) != seen)).await;
    bulletins.borrow().clone()
}

/// Each file's time and size, if it is there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watcher {
    data: Data,
    /// As they were just before they were last read.
    stamps: Stamps,
    /// Of the game that is served.
    maps: Vec<MapReport>,
    bulletins: watch::Sender<Bulletin>,
}

impl Watcher {
    /// Reads the files for the first time.
    pub fn start(data: Data) -> Result<(Self, Loaded)> {
        let (stamps, loaded) = (stamps(&data), data.load()?);
        Ok((Self { data, stamps, maps: loaded.maps.clone(), bulletins: watch::Sender::default() }, loaded))
    }

    pub fn bulletins(&self) -> watch::Receiver<Bulletin> {
        self.bulletins.subscribe()
    }

    /// Runs until it is dropped, which answers all who wait for a bulletin.
    pub async fn run(mut self, publisher: &Arc<Publisher>, editions: &watch::Sender<Arc<Edition>>) {
        loop {
            self.await_change().await;
            let error = match self.rebake(publisher).await {
                Ok(edition) => {
                    tracing::info!("serving the new game data");
                    let reason = "The game's files have changed, and this room played the old ones.";
                    if let Err(error) = editions.send_replace(edition).close(reason).await {
                        report::error(error);
                    }
                    None
                }
                // It was read while it was being written.
                Err(_) if stamps(&self.data) != self.stamps => continue,
                Err(error) => {
                    report::error(format_args!("{error:#}; still serving the game from before"));
                    Some(format!("{error:#}"))
                }
            };
            self.bulletins.send_modify(|last| *last = Bulletin { number: last.number + 1, error });
        }
    }

    /// Returns once the files have changed and then stood still.
    async fn await_change(&mut self) {
        let mut has_changed = false;
        loop {
            sleep(POLL).await;
            let now = stamps(&self.data);
            if now != self.stamps {
                (self.stamps, has_changed) = (now, true);
            } else if has_changed {
                return;
            }
        }
    }

    async fn rebake(&mut self, publisher: &Arc<Publisher>) -> Result<Arc<Edition>> {
        let (data, before, baker) = (self.data.clone(), self.maps.clone(), publisher.clone());
        let (game, maps) = spawn_blocking(move || {
            let loaded = data.load()?;
            check_none_is_lost(&before, &loaded.maps)?;
            anyhow::Ok((baker.bake(&loaded)?, loaded.maps))
        })
        .await??;
        publisher.publish(game).inspect(|_| self.maps = maps)
    }
}

/// A map that cannot be played is usually just left out. Here it is the one that its author is standing in.
fn check_none_is_lost(before: &[MapReport], after: &[MapReport]) -> Result<()> {
    for MapReport { name, file, verdict } in after {
        let played = before.iter().any(|map| map.name == *name && matches!(map.verdict, Verdict::Plays(_)));
        if let (Verdict::CannotPlay(cause), true) = (verdict, played) {
            bail!("{file}: {name}: {cause}");
        }
    }
    Ok(())
}

fn stamps(data: &Data) -> Stamps {
    let stamp = |path: &Path| {
        let about = wad::files::find(path).ok()?.metadata().ok()?;
        Some((about.modified().ok()?, about.len()))
    };
    data.iwad.iter().chain(&data.files).chain(&data.patches).map(|path| stamp(path)).collect()
}
