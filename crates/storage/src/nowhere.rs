//! The file system of a dry run.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use crate::{FileSystem, Guard, LockMode, ReadFile, Status, WriteFile};

/// The `skep.sandbox` in which nothing is found, and nothing is kept.
pub const NOWHERE: &str = "/dev/null";

pub(crate) struct Nowhere;

impl FileSystem for Nowhere {
    fn status(&self, _path: &str) -> io::Result<Status> {
        missing()
    }

    fn list(&self, _folder: &str) -> io::Result<Vec<(String, Status)>> {
        missing()
    }

    fn open(&self, _path: &str, _listed: &Status) -> io::Result<Arc<dyn ReadFile>> {
        missing()
    }

    fn create(&self, _path: &str) -> io::Result<Box<dyn WriteFile>> {
        missing()
    }

    fn create_folder(&self, _path: &str) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, _from: &str, _to: &str) -> io::Result<()> {
        missing()
    }

    fn remove(&self, _path: &str) -> io::Result<()> {
        missing()
    }

    fn remove_empty(&self, _folder: &str) -> io::Result<()> {
        missing()
    }

    fn try_lock(&self, _folder: &str, _mode: LockMode) -> io::Result<Option<Guard>> {
        missing()
    }
}

fn missing<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::NotFound, "a dry run has no files"))
}
