//! Rooms on disk, a file each. A thread of its own writes them, so a slow disk delays no beat.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use room::RoomId;
use runtime::{report, user_file};
use tokio::sync::watch;

use crate::config::Keeping;
use crate::metrics::Metrics;

const EXTENSION: &str = "room";
/// A folder of the user's state that no runner has used for this long is removed.
const ABANDONED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

struct Change {
    /// `None` removes the room.
    bytes: Option<Vec<u8>>,
    /// Hears whether it succeeded.
    tell: Box<dyn Fn(bool) + Send>,
}

/// The newest for each room.
#[derive(Default)]
struct Changes {
    waiting: BTreeMap<RoomId, Change>,
    /// They are tried once more at the end.
    failed: BTreeMap<RoomId, Change>,
}

pub struct Folder {
    path: PathBuf,
    changes: Mutex<Changes>,
    /// Whether a thread is writing. It changes only under the lock of `changes`.
    writing: watch::Sender<bool>,
    metrics: Arc<Metrics>,
    /// The folder itself, so that no name in it is taken.
    lock: File,
}

impl Folder {
    /// Links lead to an `address`, so a runner there finds its own rooms again, and no other runner's.
    pub fn of(
        keeping: &Keeping,
        address: SocketAddr,
        game: &str,
        metrics: &Arc<Metrics>,
    ) -> Result<Option<Arc<Self>>> {
        match keeping {
            Keeping::Nowhere => Ok(None),
            Keeping::In(path) => Self::open(path, metrics).map(Some).context("--rooms-dir"),
            Keeping::InStateFolder => {
                let name = format!("{}-{}-{game:.8}", address.ip(), address.port());
                let opened = state_folder().and_then(|all| {
                    let own = Self::open(&all.join(name), metrics)?;
                    remove_abandoned(&all);
                    Ok(own)
                });
                // A runner with no place to write, as in many containers, can still serve.
                let warn = |error: &anyhow::Error| {
                    report::warning(format_args!(
                        "{error:#}; rooms end with the runner unless you give --rooms-dir"
                    ))
                };
                Ok(opened.inspect_err(warn).ok())
            }
        }
    }

    /// The files hold the tokens of seats, so only their owner may read them.
    fn open(path: &Path, metrics: &Arc<Metrics>) -> Result<Arc<Self>> {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(path)?;
            let lock = File::open(path)?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => bail!("another runner keeps its rooms there"),
                outcome => Ok(outcome.map(|()| lock)?),
            }
        };
        Ok(Arc::new(Self {
            lock: open().with_context(|| format!("cannot keep rooms in {}", path.display()))?,
            path: path.into(),
            changes: Mutex::default(),
            writing: watch::Sender::new(false),
            metrics: metrics.clone(),
        }))
    }

    /// Each stored room's file, with its bytes.
    pub fn rooms(&self) -> Result<impl Iterator<Item = (PathBuf, Result<Vec<u8>>)>> {
        let list =
            || fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
        let paths = list().with_context(|| format!("cannot list {}", self.path.display()))?;
        let rooms = paths.into_iter().filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        Ok(rooms.map(|path| (path.clone(), user_file::read(&path))))
    }

    pub fn file_of(&self, id: &RoomId) -> PathBuf {
        self.path.join(format!("{id}.{EXTENSION}"))
    }

    /// `None` removes the room. `tell` hears whether that succeeded, unless a newer wish overtakes it.
    pub fn put(self: &Arc<Self>, id: RoomId, bytes: Option<Vec<u8>>, tell: impl Fn(bool) + Send + 'static) {
        let mut changes = self.changes();
        changes.waiting.insert(id, Change { bytes, tell: Box::new(tell) });
        if !self.writing.send_replace(true) {
            let folder = self.clone();
            tokio::task::spawn_blocking(move || folder.write_all());
        }
    }

    /// Waits until all that was put is on disk, and leaves the folder to the next runner.
    pub async fn close(&self) -> Result<()> {
        let _ = self.writing.subscribe().wait_for(|&writing| !writing).await;
        let failed = std::mem::take(&mut self.changes().failed);
        let retry = |(id, change): (RoomId, Change)| write(&self.file_of(&id), change.bytes.as_deref()).err();
        let errors: Vec<_> = failed.into_iter().filter_map(retry).collect();
        self.lock.unlock()?;
        let (count, path) = (errors.len(), self.path.display());
        ensure!(count == 0, "{count} of the rooms could not be stored in {path}: {}", errors[0]);
        Ok(())
    }

    fn write_all(&self) {
        let take = || {
            let mut changes = self.changes();
            self.writing.send_replace(!changes.waiting.is_empty());
            Some(std::mem::take(&mut changes.waiting)).filter(|waiting| !waiting.is_empty())
        };
        for (id, change) in std::iter::from_fn(take).flatten() {
            let outcome = write(&self.file_of(&id), change.bytes.as_deref());
            let failed = &mut self.changes().failed;
            let was_failing = !failed.is_empty();
            failed.remove(&id);
            (change.tell)(outcome.is_ok());
            if let Err(error) = outcome {
                self.metrics.store_failures.inc();
                // Not with its id, which is the key to a private room.
                if !was_failing {
                    tracing::error!(%error, "cannot store a room; it plays on, and its players are told");
                }
                failed.insert(id, change);
            } else if was_failing && failed.is_empty() {
                tracing::info!("rooms are stored again");
            }
            self.metrics.unstored_rooms.set(failed.len() as i64);
        }
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where the folders of all this user's runners lie.
fn state_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let state = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    Ok(state.context("there is no home folder")?.join("edgedoom/rooms"))
}

/// Runners on changing ports would leave one each. Whatever cannot be removed is left for another day.
fn remove_abandoned(all: &Path) {
    let remove = |path: PathBuf| {
        let folder = File::open(&path).ok()?;
        folder.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age > ABANDONED)?;
        folder.try_lock().ok()?;
        fs::remove_dir_all(path).ok()
    };
    fs::read_dir(all).into_iter().flatten().flatten().for_each(|entry| _ = remove(entry.path()));
}

/// A crash leaves the old file or the new one, whole.
fn write(path: &Path, bytes: Option<&[u8]>) -> io::Result<()> {
    // A room can end before it was ever written.
    let remove = |path: &Path| if path.try_exists()? { fs::remove_file(path) } else { Ok(()) };
    // With the room's random id in its name, it is nobody else's.
    let draft = path.with_extension("draft");
    remove(&draft)?;
    let Some(bytes) = bytes else { return remove(path) };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
    let written =
        file.write_all(bytes).and_then(|()| file.sync_data()).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| _ = remove(&draft))
}
