//! Files that are slow to make, kept under the hash of what they are made from.
//!
//! An entry is written under another name, ends in a checksum, and is then renamed into place. So a
//! reader sees all of it or nothing, whatever became of its writer, and an entry that is in use is never
//! changed: at most it is unlinked.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, ensure};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const DEFAULT_MEBIBYTES: u64 = 1024;
const CHECKSUM_BYTES: u64 = 16;

pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// The name of an entry: a hash of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u128);

impl Key {
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hash = Xxh3::new();
        for input in inputs {
            hash.update(&(input.len() as u64).to_le_bytes());
            hash.update(input);
        }
        Self(hash.digest128())
    }
}

/// The sole right to read or make an entry, among threads and processes. The system gives it up for a
/// holder that dies.
pub struct Entry<'a> {
    cache: &'a Cache,
    path: PathBuf,
    /// Without it, as on a disk that cannot be written, the entry can only be read.
    lock: io::Result<File>,
}

impl Cache {
    /// The user's cache.
    pub fn open() -> anyhow::Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let root = variable("EDGEDOOM_CACHE_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(PathBuf::from(variable("XDG_CACHE_HOME")?).join("edgedoom")))
            .or_else(|| Some(std::env::home_dir()?.join(".cache/edgedoom")))
            .context("there is no home folder; set EDGEDOOM_CACHE_DIR")?;
        let mebibytes = match variable("EDGEDOOM_CACHE_MIB") {
            Some(text) => text.to_string_lossy().trim().parse().context("EDGEDOOM_CACHE_MIB is no number")?,
            None => DEFAULT_MEBIBYTES,
        };
        Self::at(root.join("baked"), mebibytes.saturating_mul(1 << 20))
    }

    fn at(folder: PathBuf, max_bytes: u64) -> anyhow::Result<Self> {
        // Entries are machine code that will be run, so nobody else may write here.
        let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        created.with_context(|| format!("cannot create {}", folder.display()))?;
        ensure!(
            is_ours_alone(&folder.metadata()?),
            "others can write to {}, or own it; its files are run as machine code, so make it yours alone (chmod 700)",
            folder.display()
        );
        Ok(Self { folder, max_bytes })
    }

    /// Waits for whoever else holds this entry: they are probably making it.
    pub fn entry(&self, key: Key, kind: &str) -> Entry<'_> {
        // A lock file can never safely be removed, so entries share a fixed few.
        let lock_path = self.folder.join(format!(".{kind}-{:02x}.lock", key.0 % 32));
        let lock = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
        Entry { cache: self, path: self.folder.join(format!("{:032x}.{kind}", key.0)), lock }
    }

    /// Removes the least recently used files, leftovers of dead writers among them, until the rest fit.
    fn trim(&self, keep: &PathBuf) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(&self.folder)?
            .filter_map(|file| {
                let file = file.ok()?;
                let about = file.metadata().ok().filter(|about| about.is_file() && about.len() > 0)?;
                Some((about.modified().ok()?, about.len(), file.path()))
            })
            .collect();
        files.sort();
        let mut total: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in files.iter().filter(|(.., path)| path != keep) {
            if total <= self.max_bytes {
                break;
            }
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
            total -= bytes;
        }
        Ok(())
    }
}

/// Whether nobody but this user, and root, can change it.
fn is_ours_alone(about: &fs::Metadata) -> bool {
    #[expect(unsafe_code)]
    // SAFETY: it only reads the process's own number.
    let user = unsafe { libc::geteuid() };
    [0, user].contains(&about.uid()) && about.mode() & 0o022 == 0
}

impl Entry<'_> {
    /// The file and the length of its contents, if it is there and whole. Its checksum follows them.
    pub fn open(&self) -> Option<(File, u64)> {
        self.scan(|_| ())
    }

    /// The contents, if they are there and whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut contents = Vec::new();
        self.scan(|piece| contents.extend_from_slice(piece)).map(|_| contents)
    }

    pub fn write(&self, contents: &[u8]) -> anyhow::Result<()> {
        if let Err(error) = &self.lock {
            anyhow::bail!("cannot write {}: {error}", self.path.display());
        }
        let partial = self.path.with_extension("partial");
        let write = || {
            let _ = fs::remove_file(&partial);
            let mut file = File::options().write(true).create_new(true).mode(0o644).open(&partial)?;
            file.write_all(contents)?;
            file.write_all(&xxh3_128(contents).to_le_bytes())?;
            fs::rename(&partial, &self.path)?;
            self.cache.trim(&self.path)
        };
        write().with_context(|| {
            let _ = fs::remove_file(&partial);
            format!("cannot write {}", self.path.display())
        })
    }

    fn scan(&self, mut each: impl FnMut(&[u8])) -> Option<(File, u64)> {
        let file = File::open(&self.path).ok()?;
        let length = file.metadata().ok().filter(is_ours_alone)?.len().checked_sub(CHECKSUM_BYTES)?;
        let mut contents = BufReader::with_capacity(1 << 17, (&file).take(length));
        let mut hash = Xxh3::new();
        while let piece @ [_, ..] = contents.fill_buf().ok()? {
            hash.update(piece);
            each(piece);
            let read = piece.len();
            contents.consume(read);
        }
        let mut checksum = [0; CHECKSUM_BYTES as usize];
        (&file).read_exact(&mut checksum).ok()?;
        // The time only orders evictions, so failing to set it does no harm.
        let _ = file.set_modified(SystemTime::now());
        (checksum == hash.digest128().to_le_bytes()).then_some((file, length))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn entry(cache: &Cache, number: u8) -> Entry<'_> {
        cache.entry(Key::of([&[number][..]]), "test")
    }

    #[test]
    fn a_key_tells_where_one_input_ends() {
        assert_ne!(Key::of([&b"ab"[..], b"c"]), Key::of([&b"a"[..], b"bc"]));
    }

    #[test]
    fn an_entry_cut_or_altered_anywhere_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("baked"), 1000).unwrap();
        let entry = entry(&cache, 0);
        assert_eq!(entry.read(), None);
        entry.write(b"machine code").unwrap();
        assert_eq!(entry.read().unwrap(), b"machine code");
        let whole = fs::read(&entry.path).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for damaged in [&whole[..at], &altered] {
                fs::write(&entry.path, damaged).unwrap();
                assert_eq!(entry.read(), None, "at {at}");
            }
        }
    }

    #[test]
    fn what_others_can_write_is_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("baked"), 1000).unwrap();
        let entry = entry(&cache, 0);
        entry.write(b"machine code").unwrap();
        fs::set_permissions(&entry.path, fs::Permissions::from_mode(0o664)).unwrap();
        assert_eq!(entry.read(), None);
        fs::set_permissions(&cache.folder, fs::Permissions::from_mode(0o777)).unwrap();
        let refusal = Cache::at(cache.folder.clone(), 1000).err().unwrap();
        assert!(refusal.to_string().starts_with("others can write to"), "{refusal}");
    }

    #[test]
    fn an_entry_that_cannot_be_locked_can_still_be_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("baked"), 1000).unwrap();
        entry(&cache, 0).write(b"machine code").unwrap();
        // A folder in the lock's place cannot be opened for writing, even by root.
        let mut files = fs::read_dir(&cache.folder).unwrap().map(|file| file.unwrap().path());
        let lock = files.find(|path| path.extension().is_some_and(|kind| kind == "lock")).unwrap();
        fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
        assert_eq!(entry(&cache, 0).read().unwrap(), b"machine code");
        assert!(entry(&cache, 0).write(b"other").unwrap_err().to_string().starts_with("cannot write"));
    }

    #[test]
    fn the_least_recently_used_go_first_and_the_newest_always_stays() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("baked"), 350).unwrap();
        for number in 0..3 {
            let entry = entry(&cache, number);
            entry.write(&[number; 100]).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            File::open(&entry.path).unwrap().set_modified(long_ago).unwrap();
        }
        assert!(entry(&cache, 0).open().is_some());
        let kept = || (0..5).filter(|&number| entry(&cache, number).path.exists()).collect::<Vec<_>>();
        entry(&cache, 3).write(&[3; 100]).unwrap();
        assert_eq!(kept(), [0, 2, 3]);
        entry(&cache, 4).write(&[4; 1000]).unwrap();
        assert_eq!(kept(), [4]);
    }
}
