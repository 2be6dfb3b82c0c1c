//! Files that appear whole or not at all.

use crate::{Cause, Error, PIPE, Warning};
use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};
use tempfile::TempPath;

/// The most symbolic links, one to the next, that lead to an output.
const MOST_LINKS: usize = 40;

/// A file that is being written. Unless it is published, it goes away.
pub struct Draft {
    pub file: File,
    path: PathBuf,
    /// The file that it replaces, unless it is for a pipe or a device.
    target: Option<PathBuf>,
    /// Where the system allows, it has no name, so that nothing is left however the process ends.
    name: Option<TempPath>,
}

/// An output that is complete, and not yet in its place.
pub struct Finished {
    pub(crate) draft: Draft,
    /// What its user should know.
    pub warnings: Vec<Warning>,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| it.is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if path == Path::new(PIPE) || existing.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(Self {
                file: tempfile::tempfile()?,
                path: path.into(),
                target: None,
                name: None,
            });
        }
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let links = std::iter::successors(Some(std::path::absolute(path)?), follow);
        let target = links.take(MOST_LINKS).last().unwrap_or_default();
        let (file, name) = match unnamed::create(folder(&target)) {
            Ok(file) => (file, None),
            Err(_) => {
                let create = |name: &Path| {
                    File::options().read(true).write(true).create_new(true).open(name)
                };
                beside(&target, create).map(|(file, name)| (file, Some(name)))?
            }
        };
        if let Some(existing) = existing {
            // Renaming would need no right to write the file itself.
            File::options().append(true).open(path)?;
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, path: path.into(), target: Some(target), name })
    }

    fn publish(mut self) -> io::Result<()> {
        if let Some(target) = self.target {
            let name = match self.name {
                Some(name) => name,
                None => beside(&target, |name| unnamed::link(&self.file, name))?.1,
            };
            return name.persist(target).map_err(|failed| failed.error);
        }
        let mut receiver: Box<dyn Write> = match self.path == Path::new(PIPE) {
            true => Box::new(io::stdout().lock()),
            false => Box::new(File::options().write(true).open(&self.path)?),
        };
        self.file.rewind()?;
        match io::copy(&mut self.file, &mut receiver).and_then(|_| receiver.flush()) {
            // The reader has all that it wants, and the other outputs are still to be published.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }
}

/// Writes a file that appears whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = |mut draft: Draft| draft.file.write_all(bytes).and_then(|()| draft.publish());
    Draft::new(path).and_then(write).map_err(|error| Cause::from(error).of(path))
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Makes something under a new, hidden name in the target's folder.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(tempfile::Builder::new().prefix(".kikori-").make_in(folder(target), make)?.into_parts())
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

#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        std::fs::metadata(DESCRIPTORS)?;
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
