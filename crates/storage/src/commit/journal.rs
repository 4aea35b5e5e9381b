//! The record of a commit's moves, from which anybody can finish it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use super::Publish;
use crate::lock::WORK_FOLDER;
use crate::{Disposal, FileSystems, Location, LockMode};

/// Old files are retired first and new ones installed after, often under the same names. A marker
/// file separates the two phases; within one, a move is still to be made if its source exists.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub table: Location,
    pub staging: Location,
    pub new_folders: Vec<Location>,
    pub retire: Vec<Move>,
    pub install: Vec<Move>,
    pub disposal: Disposal,
    pub note: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Move {
    pub from: Location,
    pub to: Location,
}

impl Journal {
    fn file(table: &Location) -> Location {
        table.join(WORK_FOLDER).join("journal")
    }

    pub fn retired(&self) -> Location {
        self.staging.join("old")
    }

    fn marker(&self) -> Location {
        self.staging.join("retired")
    }

    pub fn exists(files: &FileSystems, table: &Location) -> Result<bool> {
        files.exists(&Self::file(table))
    }

    pub fn read(files: &FileSystems, table: &Location) -> Result<Option<Self>> {
        let file = Self::file(table);
        let bytes = match files.read(&file) {
            Err(_) if !files.exists(&file)? => return Ok(None),
            bytes => bytes?,
        };
        serde_json::from_slice(&bytes).map_err(|error| Error::execution(format_args!("Cannot read {file}: {error}")))
    }

    /// One new file appears in one step, so readers need not finish first.
    pub fn lock_mode(&self) -> LockMode {
        let is_one_step = match &self.install[..] {
            [only] => only.from.starts_with(&self.staging) && only.to.starts_with(&self.table),
            all => all.is_empty(),
        };
        if is_one_step && self.retire.is_empty() { LockMode::Shared } else { LockMode::Exclusive }
    }

    /// Finishes the commit of a process that died, if there is one. The caller has the turn.
    pub fn recover(files: &FileSystems, table: &Location, publish: Publish<'_>) -> Result<()> {
        let Some(journal) = Self::read(files, table)? else { return Ok(()) };
        let finish = || {
            // A copy of a table's folder must not move the original's files.
            if files.canonical(&journal.table)? != files.canonical(table)? {
                let file = Self::file(table);
                return Err(Error::execution(format_args!("{file} was written for {}", journal.table))
                    .note("a statement on the table in that place finishes the write"));
            }
            let _lock = files.acquire(table, journal.lock_mode())?;
            journal.apply(files, true)?;
            publish(&journal.note)?;
            journal.close(files)?;
            files.remove(&journal.staging)
        };
        finish().map_err(|error| error.context(format_args!("Cannot finish an interrupted write to {table}")))
    }

    /// The caller has the turn and the lock.
    pub fn commit(&self, files: &FileSystems, publish: Publish<'_>) -> Result<()> {
        self.record(files)?;
        if let Err(error) = self.apply(files, false).and_then(|()| publish(&self.note)) {
            if error.is_in_doubt() {
                return Err(error.note("the files are in place; the next statement on the table will finish the write"));
            }
            return Err(match self.undo(files) {
                Ok(()) => error,
                Err(_) => error.note("the write could not be undone; the next statement on the table will finish it"),
            });
        }
        // The write has succeeded. If tidying up fails, the journal stays and somebody else does it.
        let _ = self.close(files);
        Ok(())
    }

    /// By default only a commit that removes data waits for the disk: there a power cut could lose
    /// what was safe before.
    fn is_durable(&self, files: &FileSystems) -> bool {
        match files.settings.text("skep.commit.sync") {
            "always" => true,
            "never" => false,
            _ => !self.retire.is_empty(),
        }
    }

    fn record(&self, files: &FileSystems) -> Result<()> {
        let (draft, file) = (self.staging.join("journal"), Self::file(&self.table));
        files.write(&draft, &serde_json::to_vec(self).map_err(Error::execution)?)?;
        if self.is_durable(files) {
            self.install.iter().map(|step| &step.from).chain([&draft]).try_for_each(|file| files.sync(file))?;
            self.sync_parents(files, self.install.iter().map(|step| &step.from))?;
        }
        files.rename(&draft, &file)?;
        self.sync_parents(files, [&file]).inspect_err(|_| drop(files.remove(&file)))
    }

    fn apply(&self, files: &FileSystems, resuming: bool) -> Result<()> {
        let make = |step: &Move| match resuming && !files.exists(&step.from)? {
            true => Ok(()),
            false => files.rename(&step.from, &step.to),
        };
        if !self.retire.is_empty() && !files.exists(&self.marker())? {
            files.for_each(&self.table, &self.retire, make)?;
            self.sync_parents(files, self.retire.iter().map(|step| &step.from))?;
            files.write(&self.marker(), b"")?;
            self.sync_parents(files, [&self.marker()])?;
        }
        files.for_each(&self.table, &self.install, make)?;
        files.for_each(&self.table, &self.new_folders, |folder| files.create_folder(folder))?;
        self.sync_parents(files, self.install.iter().map(|step| &step.to))
    }

    /// Walks back through the same states, so a crash on the way can still be recovered forwards.
    fn undo(&self, files: &FileSystems) -> Result<()> {
        let take_back = |step: &Move| match files.exists(&step.from)? {
            // A move between devices that failed halfway leaves a partial copy.
            true => files.remove(&step.to),
            false if files.exists(&step.to)? => files.rename(&step.to, &step.from),
            false => Ok(()),
        };
        if self.retire.is_empty() || files.exists(&self.marker())? {
            files.for_each(&self.table, &self.install, take_back)?;
            files.remove(&self.marker())?;
        }
        files.for_each(&self.table, &self.retire, |step| bring_back(files, &step.to, &step.from))?;
        for folder in &self.new_folders {
            let mut folders = std::iter::successors(Some(folder.clone()), Location::parent);
            folders.all(|folder| files.remove_if_empty(&folder) && folder.starts_with(&self.table));
        }
        files.remove(&Self::file(&self.table))
    }

    fn close(&self, files: &FileSystems) -> Result<()> {
        if !self.retire.is_empty() {
            files.dispose(&self.retired(), &self.table, self.disposal)?;
        }
        let file = Self::file(&self.table);
        files.remove(&file)?;
        self.sync_parents(files, [&file])
    }

    fn sync_parents<'a>(&self, files: &FileSystems, of: impl IntoIterator<Item = &'a Location>) -> Result<()> {
        if !self.is_durable(files) {
            return Ok(());
        }
        let parents: BTreeSet<_> = of.into_iter().filter_map(Location::parent).collect();
        parents.iter().try_for_each(|folder| files.sync(folder))
    }
}

/// Undoes a move that may have been a copy and a removal, and may have stopped in either.
pub(crate) fn bring_back(files: &FileSystems, moved: &Location, original: &Location) -> Result<()> {
    match files.status(moved)? {
        None => Ok(()),
        Some(_) if !files.exists(original)? => files.rename(moved, original),
        Some(entry) if entry.status.is_folder => files
            .list(moved)?
            .iter()
            .try_for_each(|child| bring_back(files, &child.location, &original.join(child.location.name()))),
        Some(_) => Ok(()),
    }
}
