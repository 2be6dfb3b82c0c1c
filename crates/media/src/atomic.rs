//! Files that appear whole or not at all.

use crate::{Cause, Error, PIPE};
use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, Once, PoisonError},
};
use tempfile::TempPath;

/// The exit status that shells give a process that an interrupt has ended.
const INTERRUPTED: i32 = 130;

/// The most symbolic links, one to the next, that lead to an output.
const MOST_LINKS: usize = 40;

/// The drafts that an interrupt must remove.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is being written. Unless it is published, it goes away.
pub struct Draft {
    pub file: File,
    path: PathBuf,
    /// Its own name, and that of the file that it replaces. A pipe or a device has neither.
    names: Option<(TempPath, PathBuf)>,
}

/// An output that is complete, and not yet in its place.
pub struct Finished {
    pub(crate) draft: Draft,
    /// The number of samples that were outside the format's range.
    pub clipped: u64,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| it.is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if path == Path::new(PIPE) || existing.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(Self { file: tempfile::tempfile()?, path: path.into(), names: None });
        }
        if existing.is_some() {
            // Renaming needs no right to the file itself.
            File::options().append(true).open(path)?;
        }
        static HANDLER: Once = Once::new();
        // Where a signal is ignored or handled already, as under nohup, that stays so.
        HANDLER.call_once(|| drop(ctrlc::try_set_handler(remove_drafts)));

        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let links = std::iter::successors(Some(path.to_owned()), follow);
        let target = links.take(MOST_LINKS).last().unwrap_or_default();
        let mut drafts = drafts();
        let create =
            |name: &Path| File::options().read(true).write(true).create_new(true).open(name);
        let folder = target.parent().unwrap_or(&target);
        let (file, name) =
            tempfile::Builder::new().prefix(".kikori-").make_in(folder, create)?.into_parts();
        drafts.push(name.to_path_buf());
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, path: path.into(), names: Some((name, target)) })
    }

    fn publish(mut self) -> io::Result<()> {
        if let Some((name, target)) = self.names {
            return name.persist(target).map_err(|failed| failed.error);
        }
        let mut receiver: Box<dyn Write> = match self.path == Path::new(PIPE) {
            true => Box::new(io::stdout().lock()),
            false => Box::new(File::options().write(true).open(&self.path)?),
        };
        self.file.rewind()?;
        io::copy(&mut self.file, &mut receiver)?;
        receiver.flush()
    }
}

impl Finished {
    /// The file, as the user named it.
    pub fn path(&self) -> &Path {
        &self.draft.path
    }

    /// Puts it in its place.
    pub fn publish(self) -> Result<(), Error> {
        let path = self.draft.path.clone();
        self.draft.publish().map_err(|error| Cause::from(error).of(&path))
    }
}

fn remove_drafts() {
    // The lock is held to the end, so that no new draft is made.
    let drafts = drafts();
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    std::process::exit(INTERRUPTED);
}
