//! One version of each table, for all the scans of a statement.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use skep_base::{Error, Result};
use skep_catalog::{Catalog, Change, Table};
use skep_storage::{Entry, Location, Lock, LockMode};

use super::files::{DataFile, data_files};
use super::memoized;
use crate::JobContext;
use crate::acid::{Contents, Writes};

/// Holds a shared lock on each table that has been read, and lists each folder once.
#[derive(Default)]
pub struct Snapshot {
    locks: Mutex<HashMap<Location, Arc<Lock>>>,
    listings: Mutex<HashMap<String, Arc<[DataFile]>>>,
    pub writes: Writes,
}

impl Snapshot {
    pub fn lock(&self, table: &Table, context: &JobContext) -> Result<()> {
        let folder = Location::parse(&table.storage.location)?;
        let lock = || {
            let lock =
                context.file_systems.lock(&folder, LockMode::Shared, &|note| publish(&*context.catalog, note))?;
            // No folder means no rows, unless a DROP or RENAME took it while we waited.
            if !context.file_systems.exists(&folder)?
                && context.catalog.require_table(&table.name)?.storage.location != table.storage.location
            {
                return Err(Error::execution(format_args!("{} was moved while the statement was running", table.name)));
            }
            Ok(Arc::new(lock))
        };
        memoized(&self.locks, folder.clone(), lock)?;
        // The partitions are listed after this, so that none that the transaction sees is missed.
        if table.is_transactional() { context.transaction()?.begin() } else { Ok(()) }
    }

    /// The files of each of a table's `folders`.
    pub(super) fn files(
        &self,
        table: &Table,
        folders: &[String],
        context: &JobContext,
    ) -> Result<Vec<Arc<[DataFile]>>> {
        let listings = || self.listings.lock();
        context.file_systems.for_each(&Location::parse(&table.storage.location)?, folders, |folder| {
            if let Some(known) = listings().get(folder) {
                return Ok(known.clone());
            }
            let files = self.list(table, &Location::parse(folder)?, context)?;
            Ok(listings().entry(folder.clone()).or_insert(files).clone())
        })
    }

    fn list(&self, table: &Table, folder: &Location, context: &JobContext) -> Result<Arc<[DataFile]>> {
        if !table.is_transactional() {
            return Ok(data_files(&context.file_systems, folder)?.into_iter().map(DataFile::new).collect());
        }
        let contents = Arc::new(self.contents(table, folder, context)?);
        let member = |(position, (entry, _)): (usize, &(Entry, _))| DataFile {
            member: Some((contents.clone(), position)),
            ..DataFile::new(entry.clone())
        };
        Ok(contents.files.iter().enumerate().map(member).collect())
    }

    /// What the statement sees in a folder of a transactional table.
    pub fn contents(&self, table: &Table, folder: &Location, context: &JobContext) -> Result<Contents> {
        Contents::list(folder, &self.writes.survey(table, folder, context)?, &context.file_systems)
    }

    /// The partition's folder of each file of a transactional table that has been listed, by the file's name.
    pub fn folders_of_files(&self) -> HashMap<String, Location> {
        let listings = self.listings.lock();
        let place = |file: &DataFile| Some((file.entry.location.to_string(), file.member.as_ref()?.0.folder.clone()));
        listings.values().flat_map(|files| files.iter().filter_map(place)).collect()
    }

    /// The very files that this statement's scans of `folder` read.
    pub fn entries(&self, table: &Table, folder: &str, context: &JobContext) -> Result<Vec<Entry>> {
        Ok(self.files(table, &[folder.to_owned()], context)?[0].iter().map(|file| file.entry.clone()).collect())
    }

    /// Lets writers in. A statement that overwrites what it has read must do so before it commits.
    pub fn release(&self) {
        self.locks.lock().clear();
    }
}

/// Makes the changes to the catalog that a commit noted in its journal.
pub fn publish(catalog: &dyn Catalog, note: &str) -> Result<()> {
    let noted: Vec<Change> = serde_json::from_str(note).map_err(Error::execution)?;
    let mut changes = Vec::new();
    // The journal of a process that died may be about a table that has since been dropped, or created.
    for about_one_table in noted.chunk_by(|a, b| a.table() == b.table()) {
        let first = &about_one_table[0];
        changes.extend_from_slice(match (first, catalog.table(first.table())?) {
            // A remote metastore may have made the table and not yet its partitions.
            (Change::CreateTable(new), Some(old)) if old.storage.location == new.storage.location => {
                &about_one_table[1..]
            }
            (Change::CreateTable(new), Some(old)) if old.temporary || !new.temporary => &[],
            (Change::CreateTable(_), _) | (_, Some(_)) => about_one_table,
            (_, None) => &[],
        });
    }
    if changes.is_empty() { Ok(()) } else { catalog.apply(&changes) }
}
