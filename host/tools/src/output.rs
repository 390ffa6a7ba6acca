//! A file that a command writes. It replaces an older one only when it is whole, and never one of the inputs.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// The files that a command has read, by their true paths.
pub struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub fn new(own: Option<&Path>, game: &wad::Sources) -> Self {
        let sources = [&game.iwad].into_iter().chain(&game.files).chain(&game.patches);
        // What was in an archive is named as if that were a folder.
        let files =
            sources.filter_map(|source| Path::new(&source.name).ancestors().find(|path| path.is_file()));
        Self(files.chain(own).filter_map(|path| path.canonicalize().ok()).collect())
    }

    pub fn create(&self, path: &Path) -> Result<Output> {
        let create = || {
            let (target, old) =
                (path.canonicalize().unwrap_or_else(|_| path.into()), fs::metadata(path).ok());
            ensure!(!self.0.contains(&target), "this is one of the inputs: name another file to write");
            // A pipe or a device has nothing to lose, and must stay what it is.
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Ok(Output {
                    path: path.into(),
                    file: BufWriter::new(File::create(path)?),
                    draft: None,
                });
            }
            ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
            let folder =
                std::path::absolute(&target)?.parent().context("this is not a file's name")?.to_owned();
            let mut builder = tempfile::Builder::new();
            let draft = builder.prefix(".edgedoom-").make_in(folder, |path| File::create_new(path))?;
            let (file, draft) = draft.into_parts();
            old.map(|old| file.set_permissions(old.permissions())).transpose()?;
            Ok(Output { path: path.into(), file: BufWriter::new(file), draft: Some((draft, target)) })
        };
        create().with_context(|| path.display().to_string())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = self.create(path)?;
        output.write_all(bytes)?;
        output.finish()
    }
}

/// Dropped before [`Self::finish`], it leaves nothing behind. Its errors name the file.
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// Where it is being written, and the file that it is to be.
    draft: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some((draft, target)) = self.draft.take() else { return Ok(()) };
        if target.exists() {
            self.file.get_ref().sync_all().map_err(|error| self.named(error))?;
        }
        Ok(draft.persist(target).map_err(|failure| self.named(failure.error))?)
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(error))
    }
}
