//! What skep asks of a place that stores files.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// One file system. Paths are absolute, and a missing one is [`io::ErrorKind::NotFound`].
pub trait FileSystem: Send + Sync {
    fn status(&self, path: &str) -> io::Result<Status>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Status)>>;

    /// Opens the version of the file that was `listed`.
    fn open(&self, path: &str, listed: &Status) -> io::Result<Arc<dyn ReadFile>>;

    /// Makes or empties a file, in a folder that exists.
    fn create(&self, path: &str) -> io::Result<Box<dyn WriteFile>>;

    /// Makes the folder and its parents, where they are missing.
    fn create_folder(&self, path: &str) -> io::Result<()>;

    /// Moves a file or folder. It may answer [`io::ErrorKind::CrossesDevices`], and the caller copies.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file, or a folder with all that it holds.
    fn remove(&self, path: &str) -> io::Result<()>;

    /// Removes a folder, and fails if it holds anything.
    fn remove_empty(&self, folder: &str) -> io::Result<()>;

    /// Locks a folder against other threads and processes, or answers `None` at once.
    /// The lock must not outlive the process that holds it for long.
    fn try_lock(&self, _folder: &str, _mode: LockMode) -> io::Result<Option<Guard>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Makes a file's bytes, or a folder's names, survive a power cut.
    fn sync(&self, _path: &str) -> io::Result<()> {
        Ok(())
    }

    /// Does nothing where the time can't be set to the nanosecond.
    fn set_modified(&self, _path: &str, _time: SystemTime) -> io::Result<()> {
        Ok(())
    }

    /// The same file's path without symbolic links.
    fn canonical(&self, path: &str) -> io::Result<String> {
        Ok(path.to_owned())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub is_folder: bool,
    pub len: u64,
    pub modified: SystemTime,
    /// Tells apart two files of the same name, size and time, where the file system can.
    pub version: u64,
}

pub trait ReadFile: Send + Sync {
    /// Fills all of `buffer`.
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Fails if the file has been changed since it was listed, so that what was read may be a mixture.
    fn check_unchanged(&self) -> io::Result<()>;
}

pub(crate) fn changed() -> io::Error {
    io::Error::other("the file was changed while the statement was running")
}

pub trait WriteFile: Write + Send {
    /// Completes the file. One that is dropped instead may be partial or missing.
    fn close(&mut self) -> io::Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    Shared,
    Exclusive,
}

/// Holds a lock until it is dropped.
pub type Guard = Box<dyn Send + Sync>;
