//! A folder for a test to play in.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use skep_base::Settings;

use crate::local::Local;
use crate::{FileSystem, FileSystems, Guard, Location, LockMode, ReadFile, Status, WriteFile};

pub struct Sandbox {
    pub files: FileSystems,
    pub root: Location,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    /// Each file holds its own name.
    pub fn with_files(names: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Settings::new();
        settings.set("skep.commit.sync", "never");
        let files = FileSystems::new(&settings, &folder.path().join("home")).unwrap();
        let root = Location::local(folder.path()).unwrap();
        for name in names {
            files.write(&root.join(name), name.as_bytes()).unwrap();
        }
        Self { files, root, _folder: folder }
    }

    /// The same files, on a disk with faults.
    pub fn failing(&self, changes: Range<usize>) -> (FileSystems, Arc<Faulty>) {
        let faulty = Arc::new(Faulty { changes: AtomicUsize::new(0), failing: changes });
        let mut files = self.files.clone();
        files.local = faulty.clone();
        (files, faulty)
    }

    pub fn at(&self, name: &str) -> Location {
        self.root.join(name)
    }

    /// `path: text` for each file that a reader of the folder sees.
    pub fn contents(&self, folder: &str) -> Vec<String> {
        let folder = self.at(folder);
        let describe = |file: &Location| {
            let text = String::from_utf8(self.files.read(file).unwrap()).unwrap();
            format!("{}: {text}", file.relative_to(&folder).unwrap())
        };
        self.files.data_files(&folder).unwrap().iter().map(|entry| describe(&entry.location)).collect()
    }
}

/// Fails the changes whose numbers are in a range. A range without end is a process that died.
pub struct Faulty {
    changes: AtomicUsize,
    failing: Range<usize>,
}

impl Faulty {
    pub fn has_failed(&self) -> bool {
        self.changes.load(Ordering::Relaxed) > self.failing.start
    }

    pub fn change(&self) -> io::Result<Local> {
        match self.failing.contains(&self.changes.fetch_add(1, Ordering::Relaxed)) {
            true => Err(io::ErrorKind::StorageFull.into()),
            false => Ok(Local),
        }
    }
}

impl FileSystem for Faulty {
    fn status(&self, path: &str) -> io::Result<Status> {
        Local.status(path)
    }
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Status)>> {
        Local.list(folder)
    }
    fn open(&self, path: &str, listed: &Status) -> io::Result<Arc<dyn ReadFile>> {
        Local.open(path, listed)
    }
    fn try_lock(&self, folder: &str, mode: LockMode) -> io::Result<Option<Guard>> {
        Local.try_lock(folder, mode)
    }
    fn create(&self, path: &str) -> io::Result<Box<dyn WriteFile>> {
        self.change()?.create(path)
    }
    fn create_folder(&self, path: &str) -> io::Result<()> {
        self.change()?.create_folder(path)
    }
    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.change()?.rename(from, to)
    }
    fn remove(&self, path: &str) -> io::Result<()> {
        self.change()?.remove(path)
    }
    fn remove_empty(&self, folder: &str) -> io::Result<()> {
        self.change()?.remove_empty(folder)
    }
}
