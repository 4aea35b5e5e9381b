//! Changes a table's files all at once or not at all.
//!
//! New files are written to a hidden staging folder. Under the table's lock the moves are planned,
//! recorded in a journal and made, and then the catalog is told. Whoever finds the journal of a
//! process that died makes the remaining moves, so a reader meets all old files or all new ones.

mod journal;
mod plan;
#[cfg(test)]
mod tests;

use std::time::Duration;

use skep_base::{Error, Result};

pub(crate) use journal::{Journal, bring_back};
pub(crate) use plan::Names;

use crate::lock::{Attempt, WORK_FOLDER};
use crate::{Disposal, Entry, FileSystems, Guard, Location, LockMode};

const STAGING_PREFIX: &str = "staging-";

/// Makes a commit's change to the catalog, given the note that describes it. It may be called
/// again for the same note, also by another process.
pub type Publish<'a> = &'a dyn Fn(&str) -> Result<()>;

/// What a commit does to one folder: the table's own, or a partition's.
#[derive(Clone, Debug)]
pub enum Change {
    /// Moves `files` into the folder. One whose name is taken gets a `_copy_N` suffix, as in Hive.
    Append { folder: Location, files: Vec<Location> },
    /// Makes `files` all that the folder holds.
    Replace { folder: Location, files: Vec<Location> },
    /// Puts `files` in the place of `old`, which must be as they were listed. The rest stays.
    Exchange { folder: Location, old: Vec<Entry>, files: Vec<Location> },
}

impl Change {
    /// The folder, and the files that go into it.
    pub fn parts(&self) -> (&Location, &[Location]) {
        let (Self::Append { folder, files } | Self::Replace { folder, files } | Self::Exchange { folder, files, .. }) =
            self;
        (folder, files)
    }
}

/// A write in progress. Dropping it removes what was staged, and leaves the table as it was.
pub struct Commit {
    files: FileSystems,
    table: Location,
    staging: Location,
    /// The outermost folder that had to be made for the staging folder.
    made: Option<Location>,
    /// Tells other processes that the staging folder is not abandoned.
    _alive: Guard,
}

impl Commit {
    /// `table` is the folder that readers lock.
    pub fn begin(files: &FileSystems, table: &Location) -> Result<Self> {
        let mut made = None;
        for folder in std::iter::successors(Some(table.clone()), Location::parent) {
            if files.exists(&folder)? {
                break;
            }
            made = Some(folder);
        }
        // Another process that is tidying up may remove either folder before ours is locked.
        let mut failure = Error::execution(format_args!("Cannot create a staging folder in {table}"));
        for _ in 0..100 {
            let staging = table.join(WORK_FOLDER).join(&format!("{STAGING_PREFIX}{}", uuid::Uuid::new_v4().simple()));
            if let Err(error) = files.create_folder(&staging) {
                failure = error;
                if !files.mapped(table).is_local() {
                    break;
                }
            } else if let Attempt::Locked(_alive) = files.wait_for(&staging, LockMode::Exclusive, Duration::ZERO)? {
                return Ok(Self { files: files.clone(), table: table.clone(), staging, made, _alive });
            }
        }
        Err(failure)
    }

    /// Where to write the new files, in any layout.
    pub fn staging(&self) -> Location {
        self.staging.join("new")
    }

    /// Makes the changes, then has `publish` act on `note`. If either fails, the changes are undone.
    ///
    /// Commits to one table take turns, and `prepare` runs in ours: what it reads of the table and
    /// its catalog entry stays true. It returns the changes and the note.
    pub fn finish(
        mut self,
        disposal: Disposal,
        publish: Publish<'_>,
        prepare: impl FnOnce() -> Result<(Vec<Change>, String)>,
    ) -> Result<()> {
        let (files, table) = (&self.files, &self.table);
        let gone = || Error::execution(format_args!("{table} was moved or removed while it was being written"));
        let _turn = files.acquire(&table.join(WORK_FOLDER), LockMode::Exclusive)?.ok_or_else(gone)?;
        Journal::recover(files, table, publish)?;
        self.remove_abandoned_staging()?;

        let (changes, note) = prepare()?;
        let journal = Journal { note, disposal, ..plan::moves(files, table, &self.staging, changes)? };
        let _lock = files.acquire(table, journal.lock_mode())?.ok_or_else(gone)?;
        if !files.exists(&self.staging)? {
            return Err(gone());
        }
        journal.commit(files, publish)?;
        self.made = None;
        Ok(())
    }

    fn remove_abandoned_staging(&self) -> Result<()> {
        for Entry { location, .. } in self.files.list(&self.table.join(WORK_FOLDER))? {
            if location.name().starts_with(STAGING_PREFIX)
                && location != self.staging
                && let Attempt::Locked(_guard) = self.files.wait_for(&location, LockMode::Exclusive, Duration::ZERO)?
            {
                self.files.remove(&location)?;
            }
        }
        Ok(())
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        // After a failure that could not be undone either, the journal still needs the staged files.
        if Journal::read(&self.files, &self.table)
            .map_or(true, |found| found.is_some_and(|j| j.staging == self.staging))
        {
            return;
        }
        let _ = self.files.remove(&self.staging);
        let work = self.table.join(WORK_FOLDER);
        let outermost = self.made.as_ref().unwrap_or(&work);
        for folder in std::iter::successors(Some(work.clone()), Location::parent) {
            if !folder.starts_with(outermost) || !self.files.remove_if_empty(&folder) {
                break;
            }
        }
    }
}
