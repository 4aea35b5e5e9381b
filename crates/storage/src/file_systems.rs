//! Files and folders by their [`Location`], on whichever file system holds them.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result, Settings};

use crate::local::Local;
use crate::location::split_scheme;
use crate::mounts::Mounts;
use crate::nowhere::{NOWHERE, Nowhere};
use crate::{Connections, FileSystem, Location, ReadFile, Status, WriteFile};

const COPY_BUFFER: u64 = 1 << 20;
const REMOTE_CALLS: usize = 16;

/// A file or folder as it was when it was listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub location: Location,
    pub status: Status,
}

/// Whether readers of a table pass over a file or folder of this name.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_'])
}

/// The file systems as one statement's settings describe them. Cheap to make and to clone.
#[derive(Clone)]
pub struct FileSystems {
    pub(crate) settings: Settings,
    pub(crate) home: Location,
    mounts: Arc<Mounts>,
    pub(crate) local: Arc<dyn FileSystem>,
    connections: Arc<Connections>,
}

impl std::fmt::Debug for FileSystems {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileSystems").field("mounts", &self.mounts).finish_non_exhaustive()
    }
}

impl FileSystems {
    /// `home` is `$SKEP_HOME`, which holds the trash.
    pub fn new(settings: &Settings, home: &Path) -> Result<Self> {
        let mounts = match settings.sandbox() {
            Some(folder) => Mounts::Sandbox(Location::local(Path::new(folder))?),
            None => Mounts::parse(settings.text("skep.mounts"))?,
        };
        Ok(Self {
            settings: settings.clone(),
            home: Location::local(home)?,
            mounts: Arc::new(mounts),
            local: if settings.sandbox() == Some(NOWHERE) { Arc::new(Nowhere) } else { Arc::new(Local) },
            connections: Arc::default(),
        })
    }

    /// Uses clients that outlast the statement.
    #[must_use]
    pub fn with_connections(self, connections: Arc<Connections>) -> Self {
        Self { connections, ..self }
    }

    /// `$SKEP_HOME`.
    pub fn home(&self) -> &Path {
        Path::new(self.home.path())
    }

    /// Completes a path that a user wrote, from `fs.defaultFS`. For a LOCAL one, use [`Location::parse`].
    pub fn resolve(&self, text: &str) -> Result<Location> {
        let default = Location::parse(self.settings.text("fs.defaultFS"))?;
        if default.is_local() || text.is_empty() {
            return Location::parse(text);
        }
        if split_scheme(text).is_none() {
            let user = std::env::var("HADOOP_USER_NAME").or_else(|_| std::env::var("USER")).unwrap_or_default();
            let base = if text.starts_with('/') { String::new() } else { format!("user/{user}") };
            return Ok(Location::new(default.scheme(), default.authority(), &base).join(text));
        }
        let location = Location::parse(text)?;
        let lacks_host = location.scheme() == default.scheme() && location.authority().is_empty();
        Ok(if lacks_host { Location::new(default.scheme(), default.authority(), location.path()) } else { location })
    }

    /// Where `location` really is, after the mounts.
    pub fn mapped(&self, location: &Location) -> Location {
        self.mounts.map(location).unwrap_or_else(|| location.clone())
    }

    fn file_system(&self, mapped: &Location) -> Result<Arc<dyn FileSystem>> {
        if mapped.is_local() { Ok(self.local.clone()) } else { self.connections.to(mapped, &self.settings) }
    }

    /// Calls `work` for each item. If `place` is remote, where calls mostly wait, it makes many at a time.
    pub fn for_each<T: Sync, R: Send>(
        &self,
        place: &Location,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let run = |items: &[T]| items.iter().map(&work).collect::<Result<Vec<R>>>();
        if items.len() < 2 || self.mapped(place).is_local() {
            return run(items);
        }
        std::thread::scope(|scope| {
            let shares = items.chunks(items.len().div_ceil(REMOTE_CALLS));
            let threads: Vec<_> = shares.map(|share| scope.spawn(|| run(share))).collect();
            let mut results = Vec::with_capacity(items.len());
            for thread in threads {
                results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(results)
        })
    }

    /// Runs one call of the file system behind `location`. A failure reads "Cannot `verb` `location`: …".
    pub(crate) fn call<T>(
        &self,
        verb: &str,
        location: &Location,
        call: impl FnOnce(&dyn FileSystem, &str) -> io::Result<T>,
    ) -> Result<T> {
        let mapped = self.mounts.map(location);
        let mapped = mapped.as_ref().unwrap_or(location);
        call(&*self.file_system(mapped)?, mapped.path())
            .map_err(|error| Error::execution(format_args!("Cannot {verb} {location}: {error}")))
    }

    pub fn status(&self, location: &Location) -> Result<Option<Entry>> {
        let status = self.call("examine", location, |fs, path| if_found(fs.status(path)))?;
        Ok(status.map(|status| Entry { location: location.clone(), status }))
    }

    pub fn exists(&self, location: &Location) -> Result<bool> {
        Ok(self.status(location)?.is_some())
    }

    /// What a folder holds, by name, hidden entries included. As in Hadoop, a file lists itself.
    /// A missing folder is empty.
    pub fn list(&self, folder: &Location) -> Result<Vec<Entry>> {
        let Some(mut names) = self.call("list", folder, |fs, path| if_found(fs.list(path)))? else {
            return Ok(self.status(folder)?.into_iter().filter(|entry| !entry.status.is_folder).collect());
        };
        names.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(names.into_iter().map(|(name, status)| Entry { location: folder.join(&name), status }).collect())
    }

    /// The files that hold a table's or partition's rows: all that aren't hidden, at any depth, by name.
    pub fn data_files(&self, folder: &Location) -> Result<Vec<Entry>> {
        let mut files = Vec::new();
        for entry in self.list(folder)? {
            match entry.status.is_folder {
                _ if is_hidden(entry.location.name()) => {}
                true => files.extend(self.data_files(&entry.location)?),
                false => files.push(entry),
            }
        }
        Ok(files)
    }

    /// The bytes in a file, or in all files below a folder.
    pub fn total_size(&self, location: &Location) -> Result<u64> {
        let size = |entry: &Entry| match entry.status.is_folder {
            true => self.total_size(&entry.location),
            false => Ok(entry.status.len),
        };
        self.list(location)?.iter().map(size).sum()
    }

    /// Opens a file for reading, unless it has changed since it was listed.
    pub fn open(&self, file: &Entry) -> Result<Arc<dyn ReadFile>> {
        self.call("read", &file.location, |fs, path| fs.open(path, &file.status))
    }

    /// All of a small file.
    pub fn read(&self, location: &Location) -> Result<Vec<u8>> {
        self.call("read", location, |fs, path| {
            let status = fs.status(path)?;
            if status.is_folder {
                return Err(ErrorKind::IsADirectory.into());
            }
            let mut bytes = vec![0; status.len as usize];
            fs.open(path, &status)?.read_exact_at(0, &mut bytes)?;
            Ok(bytes)
        })
    }

    /// Makes or empties a file, and makes the folders above it.
    pub fn create(&self, location: &Location) -> Result<Box<dyn WriteFile>> {
        self.call("create", location, |fs, path| in_parent(fs, path, || fs.create(path)))
    }

    /// Writes all of a small file.
    pub fn write(&self, location: &Location, bytes: &[u8]) -> Result<()> {
        let mut file = self.create(location)?;
        self.call("write", location, |_, _| file.write_all(bytes).and_then(|()| file.close()))
    }

    /// Makes a folder and its parents, where they are missing.
    pub fn create_folder(&self, folder: &Location) -> Result<()> {
        self.call("create", folder, |fs, path| fs.create_folder(path))
    }

    /// Removes a file or a whole folder for good. See [`crate::Trash`] for the way that can be undone.
    pub fn remove(&self, location: &Location) -> Result<()> {
        self.call("remove", location, |fs, path| if_found(fs.remove(path)).map(drop))
    }

    /// Whether the folder was empty, and so is gone.
    pub fn remove_if_empty(&self, folder: &Location) -> bool {
        self.call("remove", folder, |fs, path| fs.remove_empty(path)).is_ok()
    }

    /// Moves a file or folder, by copying if it must, and makes the folders above `to`.
    pub fn rename(&self, from: &Location, to: &Location) -> Result<()> {
        if !self.rename_in_place(from, to)? {
            self.copy(from, to)?;
            self.remove(from)?;
        }
        Ok(())
    }

    /// Like [`Self::rename`], but answers `false` where that would copy.
    pub(crate) fn rename_in_place(&self, from: &Location, to: &Location) -> Result<bool> {
        if !self.share_a_store(from, to) {
            return Ok(false);
        }
        let source = self.mapped(from);
        self.call(&format!("move {from} to"), to, |fs, path| {
            match in_parent(fs, path, || fs.rename(source.path(), path)) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => Ok(false),
                outcome => outcome.map(|()| true),
            }
        })
    }

    pub(crate) fn share_a_store(&self, a: &Location, b: &Location) -> bool {
        let (a, b) = (self.mapped(a), self.mapped(b));
        (a.scheme(), a.authority()) == (b.scheme(), b.authority())
    }

    /// Copies a file or a whole folder to the name `to`.
    pub fn copy(&self, from: &Location, to: &Location) -> Result<()> {
        if self.canonical(to)?.starts_with(&self.canonical(from)?) {
            return Err(Error::execution(format_args!("Cannot copy {from} into itself, {to}")));
        }
        let status = self.call("read", from, |fs, path| fs.status(path))?;
        self.copy_entry(&Entry { location: from.clone(), status }, to)
    }

    fn copy_entry(&self, from: &Entry, to: &Location) -> Result<()> {
        if from.status.is_folder {
            self.create_folder(to)?;
            let children = self.list(&from.location)?;
            return children.iter().try_for_each(|child| self.copy_entry(child, &to.join(child.location.name())));
        }
        let (source, len) = (self.open(from)?, from.status.len);
        let mut target = self.create(to)?;
        self.call(&format!("copy {} to", from.location), to, |_, _| {
            let mut buffer = vec![0; len.min(COPY_BUFFER) as usize];
            for offset in (0..len).step_by(COPY_BUFFER as usize) {
                let piece = &mut buffer[..(len - offset).min(COPY_BUFFER) as usize];
                source.read_exact_at(offset, piece)?;
                target.write_all(piece)?;
            }
            source.check_unchanged()?;
            target.close()
        })
    }

    /// Where `location` is after mounts and symbolic links, whether or not it exists yet.
    pub fn canonical(&self, location: &Location) -> Result<Location> {
        let mapped = self.mapped(location);
        match (self.call("examine", location, |fs, path| if_found(fs.canonical(path)))?, location.parent()) {
            (Some(path), _) => Ok(Location::new(mapped.scheme(), mapped.authority(), &path)),
            (None, Some(parent)) if self.mapped(&parent).join(location.name()) == mapped => {
                Ok(self.canonical(&parent)?.join(location.name()))
            }
            (None, _) => Ok(mapped),
        }
    }

    pub(crate) fn sync(&self, location: &Location) -> Result<()> {
        self.call("sync", location, |fs, path| if_found(fs.sync(path)).map(drop))
    }
}

pub(crate) fn if_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Runs `make`, and again with the folder above `path` made, if that is what it lacked.
pub(crate) fn in_parent<T>(fs: &dyn FileSystem, path: &str, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (make(), path.rsplit_once('/')) {
        (Err(error), Some((parent, _))) if error.kind() == ErrorKind::NotFound => {
            fs.create_folder(parent)?;
            make()
        }
        (outcome, _) => outcome,
    }
}
