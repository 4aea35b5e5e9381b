//! The write ids that one statement reads by, and those that it writes with.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use skep_base::{Error, Result};
use skep_catalog::{PartitionFilter, Table, TableVersion, ValidWrites};
use skep_formats::orc::events::MAX_BUCKET;
use skep_storage::Location;
use skep_storage::acid::{Directory, Kind, Survey};

use crate::JobContext;
use crate::scan::memoized;

/// Tables are known by their location.
#[derive(Default)]
pub struct Writes {
    valid: Mutex<HashMap<String, Arc<ValidWrites>>>,
    latest: Mutex<HashMap<String, Directory>>,
}

impl Writes {
    pub fn valid(&self, table: &Table, context: &JobContext) -> Result<Arc<ValidWrites>> {
        memoized(&self.valid, table.storage.location.clone(), || valid_writes(table, context).map(Arc::new))
    }

    /// The version of the table that this statement reads. `None` if it is not transactional, if the open
    /// transaction has written to it, or if it is temporary, since the metastore doesn't hear of its partitions.
    pub fn version(&self, table: &Table, context: &JobContext) -> Result<Option<TableVersion>> {
        if !table.is_transactional() || table.temporary {
            return Ok(None);
        }
        context.snapshot.lock(table, context)?;
        self.valid(table, context)?;
        context.transaction()?.version(table)
    }

    /// What the statement sees in the table's folder, or in a partition's.
    pub fn survey(&self, table: &Table, folder: &Location, context: &JobContext) -> Result<Survey> {
        let valid = self.valid(table, context)?;
        let survey = context.file_systems.survey(folder, &|it| valid.sees(it.last, it.compaction))?;
        let unknown_to = |valid: &ValidWrites| {
            let is_unknown =
                |it: &Directory| it.last > valid.last_write || it.compaction > Some(valid.last_transaction);
            survey.unseen.iter().find(|(directory, _)| is_unknown(directory))
        };
        // Most likely its write began after the first look.
        if unknown_to(&valid).is_some()
            && let Some((_, location)) = unknown_to(&valid_writes(table, context)?)
        {
            return Err(Error::execution(format_args!("No transaction of this metastore has written {location}"))
                .note(format_args!("MSCK REPAIR TABLE {} takes such folders as committed", table.name)));
        }
        Ok(survey)
    }

    /// The folder for the statement's next write to the table. Its writes share an id, but for one that overwrites.
    pub fn next_directory(&self, table: &Table, kind: Kind, context: &JobContext) -> Result<Directory> {
        context.snapshot.lock(table, context)?;
        self.valid(table, context)?;
        let mut latest = self.latest.lock();
        let directory = match latest.get(&table.storage.location) {
            Some(&Directory { last, statement: Some(statement @ ..MAX_BUCKET), .. }) if kind != Kind::Base => {
                Directory::of_write(kind, last, statement + 1)
            }
            _ => Directory::of_write(kind, context.transaction()?.new_write(table)?, 0),
        };
        latest.insert(table.storage.location.clone(), directory);
        Ok(directory)
    }
}

/// On a table's first use, whatever its folders hold is taken as committed.
fn valid_writes(table: &Table, context: &JobContext) -> Result<ValidWrites> {
    let transaction = context.transaction()?;
    loop {
        if let Some(valid) = transaction.valid_writes(table)? {
            return Ok(valid);
        }
        let folders = match table.is_partitioned() {
            true => {
                let partitions = context.catalog.partitions(table, &PartitionFilter::all())?;
                partitions.into_iter().map(|partition| partition.storage.location).collect()
            }
            false => vec![table.storage.location.clone()],
        };
        let (write, compaction) = highest_ids(table, &folders, context)?;
        transaction.start_sequence(table, write, compaction)?;
    }
}

/// Takes what is in `folders`, which have been added to the table or changed by hand, as committed.
pub fn adopt(table: &Table, folders: &[String], context: &JobContext) -> Result<()> {
    valid_writes(table, context)?;
    let (write, compaction) = highest_ids(table, folders, context)?;
    context.transaction()?.adopt(table, write, compaction)
}

/// Of a write and of a compaction.
fn highest_ids(table: &Table, folders: &[String], context: &JobContext) -> Result<(i64, i64)> {
    let files = &context.file_systems;
    let survey = |folder: &String| files.survey(&Location::parse(folder)?, &|_| false);
    let surveys = files.for_each(&Location::parse(&table.storage.location)?, folders, survey)?;
    let directories = surveys.iter().flat_map(|survey| &survey.unseen);
    Ok(directories.fold((0, 0), |highest, (it, _)| (it.last.max(highest.0), it.compaction.unwrap_or(0).max(highest.1))))
}
