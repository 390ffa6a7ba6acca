//! Rooms on disk, a file each. A thread of its own writes them, so a slow disk delays no beat.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use room::RoomId;
use runtime::user_file;
use tokio::sync::watch;

const EXTENSION: &str = "room";

/// The newest wish for each room: its bytes, or `None` to remove it.
type Changes = BTreeMap<RoomId, Option<Vec<u8>>>;

pub struct Folder {
    path: PathBuf,
    changes: Mutex<Changes>,
    /// Whether a thread is writing. It changes only under the lock of `changes`.
    writing: watch::Sender<bool>,
    /// Whether the last write failed, so that a full disk is reported once.
    failing: AtomicBool,
    _lock: File,
}

impl Folder {
    /// The files hold the tokens of seats, so only their owner may read them.
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(path)?;
            let lock = create(&path.join("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => bail!("another runner keeps its rooms there"),
                outcome => Ok(outcome.map(|()| lock)?),
            }
        };
        Ok(Arc::new(Self {
            _lock: open().with_context(|| format!("cannot use --rooms-dir {}", path.display()))?,
            path: path.into(),
            changes: Mutex::default(),
            writing: watch::Sender::new(false),
            failing: AtomicBool::new(false),
        }))
    }

    /// Each stored room's file, with its bytes.
    pub fn rooms(&self) -> io::Result<impl Iterator<Item = (PathBuf, Result<Vec<u8>>)>> {
        let paths =
            fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        let rooms = paths.into_iter().filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        Ok(rooms.map(|path| (path.clone(), user_file::read(&path))))
    }

    pub fn file_of(&self, id: &RoomId) -> PathBuf {
        self.path.join(format!("{id}.{EXTENSION}"))
    }

    /// `None` removes the room.
    pub fn put(self: &Arc<Self>, id: RoomId, bytes: Option<Vec<u8>>) {
        let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        changes.insert(id, bytes);
        if !self.writing.send_replace(true) {
            let folder = self.clone();
            tokio::task::spawn_blocking(move || folder.write_all());
        }
    }

    /// Waits until all that was put is on disk.
    pub async fn flush(&self) {
        let _ = self.writing.subscribe().wait_for(|&writing| !writing).await;
    }

    fn write_all(&self) {
        let take = || {
            let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
            self.writing.send_replace(!changes.is_empty());
            Some(std::mem::take(&mut *changes)).filter(|changes| !changes.is_empty())
        };
        for (id, bytes) in std::iter::from_fn(take).flatten() {
            let outcome = write(&self.file_of(&id), bytes);
            if let (false, Err(error)) = (self.failing.swap(outcome.is_err(), Relaxed), outcome) {
                // Not with its id, which is the key to a private room.
                tracing::warn!(%error, "cannot store a room; it plays on, but may not outlast the runner");
            }
        }
    }
}

/// A crash leaves the old file or the new one, whole.
fn write(path: &Path, bytes: Option<Vec<u8>>) -> io::Result<()> {
    let Some(bytes) = bytes else {
        // A room can end before it was ever written.
        return if path.try_exists()? { fs::remove_file(path) } else { Ok(()) };
    };
    let draft = path.with_file_name("draft");
    let mut file = create(&draft)?;
    file.write_all(&bytes)?;
    file.sync_data()?;
    fs::rename(draft, path)
}

fn create(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}
