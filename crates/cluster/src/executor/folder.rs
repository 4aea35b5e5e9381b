//! An executor's own folder. A lock shows that its owner lives, so that the next to start removes a dead one's.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use skep_base::{Error, Result};
use tempfile::TempDir;

const PREFIX: &str = "skep-executor-";

pub struct Folder {
    folder: TempDir,
    _lock: File,
}

impl Folder {
    pub fn claim(parent: &Path) -> Result<Self> {
        let claim = || -> io::Result<Self> {
            fs::create_dir_all(parent)?;
            let turn = File::open(parent)?;
            turn.lock()?;
            for entry in fs::read_dir(parent)?.flatten() {
                let is_free = || File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok());
                if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_free() {
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
            let private = fs::Permissions::from_mode(0o700);
            let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
            let lock = File::open(folder.path())?;
            lock.lock()?;
            Ok(Self { folder, _lock: lock })
        };
        claim().map_err(|error| Error::execution(format_args!("Cannot keep files in {}: {error}", parent.display())))
    }

    pub fn path(&self) -> String {
        self.folder.path().to_string_lossy().into_owned()
    }

    pub fn empty(&self) {
        for job in fs::read_dir(self.folder.path()).into_iter().flatten().flatten() {
            let _ = fs::remove_dir_all(job.path());
        }
    }
}
