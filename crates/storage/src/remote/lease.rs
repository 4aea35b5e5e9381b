//! Locks for stores that have none.
//!
//! To lock, a process writes an empty file of its own, a *lease*, and then lists the leases. If it finds one that
//! conflicts, it withdraws. Of two that try at once at least one sees the other, as long as listings are consistent.
//! A holder keeps rewriting its lease, and one that has grown old, by the store's clock, counts for nothing.

use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use crate::file_systems::{if_found, in_parent};
use crate::lock::WORK_FOLDER;
use crate::{FileSystem, Guard, LockMode, ReadFile, Status, WriteFile};

/// In a table's folder, and left out of its listing.
const LEASE_FOLDER: &str = ".skep-leases";

pub struct Leased {
    store: Arc<dyn FileSystem>,
    duration: Duration,
    exclusive: Mutex<Vec<Weak<Lease>>>,
}

struct Lease {
    store: Arc<dyn FileSystem>,
    folder: String,
    name: String,
    duration: Duration,
    /// By the wall clock, which unlike the monotonic one goes on while a machine sleeps.
    renewed: Mutex<SystemTime>,
}

impl Leased {
    pub fn new(store: Arc<dyn FileSystem>, duration: Duration) -> Self {
        Self { store, duration, exclusive: Mutex::default() }
    }

    /// The store, unless another process may by now hold one of our exclusive locks.
    fn to_change(&self) -> io::Result<&dyn FileSystem> {
        let mut leases = self.exclusive.lock();
        leases.retain(|lease| lease.strong_count() > 0);
        if leases.iter().filter_map(Weak::upgrade).any(|lease| lease.has_lapsed()) {
            return Err(io::Error::other("a lock could not be renewed within skep.lock.lease"));
        }
        Ok(&*self.store)
    }

    /// Whether no other live lease with this `key` excludes ours. Removes those that are dead.
    fn is_granted(&self, ours: &Lease, key: &str, mode: LockMode) -> io::Result<bool> {
        let leases = self.store.list(&ours.folder)?;
        let Some(now) = leases.iter().find(|(name, _)| *name == ours.name).map(|(_, status)| status.modified) else {
            return Ok(false);
        };
        let mut granted = true;
        for (name, status) in leases.iter().filter(|(name, _)| *name != ours.name) {
            // A lease's name ends in its duration, since processes may be configured differently.
            let seconds = name.rsplit('-').next().and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
            if now.duration_since(status.modified).is_ok_and(|age| age > Duration::from_secs(seconds)) {
                let _ = self.store.remove(&format!("{}/{name}", ours.folder));
            } else if name.starts_with(key) && (mode == LockMode::Exclusive || name.contains("Exclusive")) {
                granted = false;
            }
        }
        Ok(granted)
    }
}

impl FileSystem for Leased {
    fn status(&self, path: &str) -> io::Result<Status> {
        self.store.status(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(String, Status)>> {
        let mut entries = self.store.list(folder)?;
        entries.retain(|(name, _)| name != LEASE_FOLDER);
        Ok(entries)
    }

    fn open(&self, path: &str, listed: &Status) -> io::Result<Arc<dyn ReadFile>> {
        self.store.open(path, listed)
    }

    fn create(&self, path: &str) -> io::Result<Box<dyn WriteFile>> {
        self.to_change()?.create(path)
    }

    fn create_folder(&self, path: &str) -> io::Result<()> {
        self.to_change()?.create_folder(path)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.to_change()?.rename(from, to)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.to_change()?.remove(path)
    }

    fn remove_empty(&self, folder: &str) -> io::Result<()> {
        self.to_change()?.remove_empty(folder)
    }

    fn try_lock(&self, folder: &str, mode: LockMode) -> io::Result<Option<Guard>> {
        // LOAD DATA reads single files, whose every read is checked anyway.
        if !self.store.status(folder)?.is_folder {
            return Ok(Some(Box::new(())));
        }
        // Named after the path, so that a lease that moves away with its table locks nothing there.
        let key = format!("{:08x}", crc32fast::hash(folder.as_bytes()));
        let table = folder.split(&format!("/{WORK_FOLDER}")).next().unwrap_or(folder).trim_end_matches('/');
        let lease = Arc::new(Lease {
            store: self.store.clone(),
            folder: format!("{table}/{LEASE_FOLDER}"),
            name: format!("{key}-{mode:?}-{}-{}", uuid::Uuid::new_v4().simple(), self.duration.as_secs()),
            duration: self.duration,
            renewed: Mutex::new(SystemTime::now()),
        });
        match lease.renew() {
            // Somebody who may only read does so without a lock.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && mode == LockMode::Shared => {
                return Ok(Some(Box::new(())));
            }
            written => written?,
        }
        if !self.is_granted(&lease, &key, mode)? {
            drop(lease);
            // Two that withdrew together must not come back together.
            std::thread::sleep(Duration::from_millis(uuid::Uuid::new_v4().as_bytes()[0].into()));
            return Ok(None);
        }
        if mode == LockMode::Exclusive {
            self.exclusive.lock().push(Arc::downgrade(&lease));
        }
        Ok(Some(Box::new(Renewal::start(lease)?)))
    }
}

impl Lease {
    fn path(&self) -> String {
        format!("{}/{}", self.folder, self.name)
    }

    fn renew(&self) -> io::Result<()> {
        let (started, path) = (SystemTime::now(), self.path());
        in_parent(&*self.store, &path, || self.store.create(&path))?.close()?;
        // A lease that has lapsed stays lapsed: somebody else may have had the lock meanwhile.
        if !self.has_lapsed() {
            *self.renewed.lock() = started;
        }
        Ok(())
    }

    /// A little before others think so, which leaves time for the requests that are under way.
    fn has_lapsed(&self) -> bool {
        self.renewed.lock().elapsed().is_ok_and(|age| age > self.duration * 3 / 4)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if if_found(self.store.remove(&self.path())).is_ok() {
            let _ = self.store.remove_empty(&self.folder);
        }
    }
}

/// The thread that keeps a lease alive.
struct Renewal(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Renewal {
    fn start(lease: Arc<Lease>) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(lease.duration / 6) == Err(RecvTimeoutError::Timeout) {
                let _ = lease.renew();
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Renewal {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use LockMode::{Exclusive, Shared};

    use super::*;
    use crate::local::Local;
    use crate::testing::Sandbox;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn leases_exclude_as_locks_do_and_leave_nothing() {
        let sandbox = Sandbox::with_files(&["t/file"]);
        let (store, table) = (Leased::new(Arc::new(Local), HOUR), sandbox.at("t"));
        let lock = |mode| store.try_lock(table.path(), mode).unwrap();
        let readers = [lock(Shared).unwrap(), lock(Shared).unwrap()];
        assert!(lock(Exclusive).is_none());
        drop(readers);
        let writer = lock(Exclusive).unwrap();
        assert!(lock(Shared).is_none());
        assert_eq!(store.list(table.path()).unwrap().len(), 1);
        drop(writer);
        assert_eq!(Local.list(table.path()).unwrap().len(), 1);
    }

    #[test]
    fn a_lapsed_lease_is_taken_over_and_its_holder_changes_nothing_more() {
        let sandbox = Sandbox::with_files(&["t/file"]);
        let [first, second] = [(); 2].map(|()| Leased::new(Arc::new(Local), HOUR));
        let table = sandbox.at("t");
        let _stalled = first.try_lock(table.path(), Exclusive).unwrap().unwrap();
        let (lease, long_ago) = (first.exclusive.lock()[0].upgrade().unwrap(), SystemTime::now() - 2 * HOUR);
        *lease.renewed.lock() = long_ago;
        Local.set_modified(&lease.path(), long_ago).unwrap();

        assert!(second.try_lock(table.path(), Exclusive).unwrap().is_some());
        assert!(first.remove(table.join("file").path()).is_err());
    }
}
