//! Puts staged files into a table, and records its new partitions and statistics with them.

use std::collections::{HashMap, HashSet};

use skep_base::{Code, Error, Result};
use skep_catalog::{Change, Partition, Properties, Storage, Table, WriteKind, property};
use skep_engine::JobContext;
use skep_engine::scan::{data_files, publish};
use skep_engine::write::Written;
use skep_formats::classes::{self, Container};
use skep_storage::acid::{Directory, Kind};
use skep_storage::{Change as FileChange, Commit, Disposal, Entry, Location};

use super::directories::NewDirectories;
use crate::hooks::Journal;

const IMMUTABLE: Code = Code::new(10256, "Inserting into a non-empty immutable table is not allowed");

/// What becomes of the rows that are there.
#[derive(Clone, Debug)]
pub enum Mode {
    Append,
    /// They stay, and the new ones were chosen by reading them.
    Upsert,
    /// The new files say which of them are deleted.
    Delete,
    Replace,
    /// They go, and a partition keeps its layout.
    Truncate,
    /// The table is made by this commit, which `replaces` whatever was left in its folders, or keeps it.
    Create {
        replaces: bool,
    },
    /// The new files hold the rows of these.
    Exchange(Vec<Entry>),
}

impl Mode {
    /// The folder that it adds to a transactional table, and what that means to other writers.
    fn in_transaction(&self) -> (Kind, WriteKind) {
        match self {
            Self::Append | Self::Create { .. } => (Kind::Delta, WriteKind::Insert),
            Self::Upsert => (Kind::Delta, WriteKind::Upsert),
            Self::Delete => (Kind::DeleteDelta, WriteKind::Delete),
            Self::Replace | Self::Truncate | Self::Exchange(_) => (Kind::Base, WriteKind::Overwrite),
        }
    }
}

/// The new files of one partition, or of a table that has none.
#[derive(Clone, Debug, Default)]
pub struct Delivery {
    pub values: Vec<String>,
    pub files: Vec<Location>,
    pub bytes: u64,
    /// Known only where the files were written from rows.
    pub rows: Option<u64>,
    /// What a partition that is new is made from, if not from the table.
    pub template: Option<Partition>,
}

impl Delivery {
    pub fn of(static_values: &[String], Written { values, files, rows, bytes }: Written) -> Self {
        Self { values: [static_values, &values].concat(), files, bytes, rows: Some(rows), template: None }
    }
}

/// A write to one table, from its staging folder to its commit. Dropping it rolls back.
pub struct TableCommit {
    table: Table,
    mode: Mode,
    /// The layout that rows were written in.
    layout: Storage,
    commit: Commit,
    pub disposal: Disposal,
    /// The base or delta that the files go to, in a transactional table.
    pub directory: Option<Directory>,
}

impl TableCommit {
    pub fn begin(table: Table, layout: Storage, mode: Mode, context: &JobContext) -> Result<Self> {
        context.catalog.check_writable(&table)?;
        let directory = match mode {
            _ if !table.is_transactional() => None,
            Mode::Create { .. } => Some(Directory::of_write(Kind::Delta, 1, 0)),
            _ => Some(context.snapshot.writes.next_directory(&table, mode.in_transaction().0, context)?),
        };
        let commit = Commit::begin(&context.file_systems, &Location::parse(&table.storage.location)?)?;
        let purges = table.temporary || table.flag(property::AUTO_PURGE) || table.flag("skip.trash");
        let disposal = if purges { Disposal::Purge } else { Disposal::Trash };
        Ok(Self { table, mode, layout, commit, disposal, directory })
    }

    /// Whether its rows appear only when the transaction commits.
    pub fn is_in_transaction(&self) -> bool {
        self.directory.is_some() && !matches!(self.mode, Mode::Create { .. })
    }

    pub fn staging(&self) -> Location {
        self.commit.staging()
    }

    pub fn finish(self, deliveries: Vec<Delivery>, context: &JobContext, journal: &Journal) -> Result<()> {
        deliveries.iter().for_each(|delivery| journal.wrote(&self.table, &delivery.values));
        journal.blocking_task(format!("commit {}", self.table.name), || self.install(deliveries, context))
    }

    fn install(self, deliveries: Vec<Delivery>, context: &JobContext) -> Result<()> {
        let (in_transaction, staging) = (self.is_in_transaction(), &self.staging());
        let Self { table, mode, layout, commit, disposal, directory } = self;
        commit.finish(disposal, &|note| publish(&*context.catalog, note), || {
            let kind = mode.in_transaction().1;
            let planner = Planner { table: table.clone(), mode, layout, in_transaction, context };
            let (mut moves, changes) = planner.plan(deliveries)?;
            match directory.map(|directory| NewDirectories { table: &table, directory, staging, context }) {
                Some(directories) if in_transaction => directories.install(&std::mem::take(&mut moves), kind)?,
                Some(directories) => moves = directories.for_new_table(&moves)?,
                None => {}
            }
            Ok((moves, serde_json::to_string(&changes).map_err(Error::execution)?))
        })
    }
}

/// Runs in the commit's turn, when no other write can change what it reads.
struct Planner<'a> {
    table: Table,
    mode: Mode,
    layout: Storage,
    in_transaction: bool,
    context: &'a JobContext,
}

impl Planner<'_> {
    fn plan(mut self, deliveries: Vec<Delivery>) -> Result<(Vec<FileChange>, Vec<Change>)> {
        let (mut moves, mut changes) = (Vec::new(), Vec::new());
        let name = self.table.name.clone();
        let mut existing = HashMap::new();
        // A temporary table may hide a permanent one.
        let namesake = self.context.catalog.table(&name)?.filter(|other| other.temporary || !self.table.temporary);
        match (&self.mode, namesake) {
            (Mode::Create { .. }, None) => changes.push(Change::CreateTable(Box::new(self.table.clone()))),
            (Mode::Create { .. }, Some(_)) => {
                return Err(Error::execution(format_args!("Table {name} already exists")));
            }
            (_, Some(now)) if is_written_alike(&now, &self.table) => {
                self.table = now;
                if self.table.is_partitioned() {
                    let values: Vec<_> = deliveries.iter().map(|delivery| delivery.values.clone()).collect();
                    let partitions = self.context.catalog.partitions_with(&self.table, &values)?;
                    existing.extend(partitions.into_iter().map(|partition| (partition.values.clone(), partition)));
                }
            }
            _ => {
                return Err(Error::execution(format_args!("{name} was altered or dropped while it was being written")));
            }
        }

        let mut partitions = Vec::new();
        let folder = |delivery: &Delivery| match existing.get(&delivery.values).or(delivery.template.as_ref()) {
            Some(partition) => Location::parse(&partition.storage.location),
            None => Location::parse(&self.table.partition_location(&delivery.values)),
        };
        let files = &self.context.file_systems;
        let list = |delivery: &Delivery| match self.in_transaction {
            false => data_files(files, &folder(delivery)?),
            true if self.table.flag(property::IMMUTABLE) => {
                self.context.snapshot.entries(&self.table, folder(delivery)?.as_str(), self.context)
            }
            true => Ok(Vec::new()),
        };
        let listings = files.for_each(&Location::parse(&self.table.storage.location)?, &deliveries, list)?;
        for (mut delivery, present) in deliveries.into_iter().zip(listings) {
            let old = existing.remove(&delivery.values);
            if old.is_some() || !self.table.is_partitioned() {
                let partition = delivery.values.clone();
                changes.push(Change::SetColumnStatistics { table: name.clone(), partition, statistics: Vec::new() });
            }
            if self.table.is_partitioned() {
                let new = || self.table.new_partition(delivery.values.clone());
                let mut partition = old.or(delivery.template.take()).unwrap_or_else(new);
                let (change, statistics, kept) =
                    self.deliver(&delivery, present, &partition.storage, &partition.properties)?;
                self.settle_layout(&mut partition, &delivery, kept)?;
                if !delivery.files.is_empty() {
                    self.warn_of_hidden_columns(&partition);
                }
                partition.properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()));
                partition.properties.extend(statistics);
                moves.push(change);
                partitions.push(partition);
            } else {
                let (change, set, _) = self.deliver(&delivery, present, &self.table.storage, &self.table.properties)?;
                let unset =
                    property::STATISTICS.iter().filter(|key| !set.contains_key(**key)).map(|key| key.to_string());
                changes.push(Change::SetProperties { table: name.clone(), unset: unset.collect(), set });
                moves.push(change);
            }
        }
        if !partitions.is_empty() {
            changes.push(Change::PutPartitions { table: name, partitions });
        }
        Ok((moves, changes))
    }

    /// The change to one folder, the statistics that then describe it, and whether any of its files stay.
    fn deliver(
        &self,
        new: &Delivery,
        mut kept: Vec<Entry>,
        storage: &Storage,
        known: &Properties,
    ) -> Result<(FileChange, Properties, bool)> {
        let (folder, files) = (Location::parse(&storage.location)?, new.files.clone());
        let mut kept_rows = recorded_rows(known, &kept);
        let change = match &self.mode {
            Mode::Append | Mode::Upsert if self.table.flag(property::IMMUTABLE) && !kept.is_empty() => {
                return Err(Error::coded(IMMUTABLE, &self.table.name.name));
            }
            // The rows may yet be rolled back, so they are not counted, and the old files must stay readable.
            mode if self.in_transaction => {
                let keeps = !matches!(mode, Mode::Replace) || !reads_files_of(&self.layout, storage);
                let touched = [(property::LAST_DDL_TIME.to_owned(), skep_catalog::now().to_string())];
                return Ok((FileChange::Append { folder, files }, touched.into(), keeps));
            }
            Mode::Append | Mode::Upsert | Mode::Delete | Mode::Create { replaces: false } => {
                FileChange::Append { folder, files }
            }
            Mode::Replace | Mode::Truncate | Mode::Create { replaces: true } => {
                if !std::mem::take(&mut kept).is_empty() {
                    self.context.file_systems.check_removable(&folder)?;
                }
                FileChange::Replace { folder, files }
            }
            Mode::Exchange(old) => {
                kept.retain(|entry| old.binary_search_by(|old| old.location.cmp(&entry.location)).is_err());
                kept_rows = None;
                FileChange::Exchange { folder, old: old.clone(), files }
            }
        };
        let arriving: HashSet<_> = new.files.iter().collect();
        kept.retain(|entry| !arriving.contains(&entry.location));
        let kept_rows = if kept.is_empty() { Some(0) } else { kept_rows };
        let new_rows = if new.files.is_empty() { Some(0) } else { new.rows };
        let rows = kept_rows.zip(new_rows).map(|(kept, new)| kept + new);
        let rows = rows.filter(|_| self.context.settings.flag("hive.stats.autogather"));
        let statistics = statistics(kept.len() + new.files.len(), total_size(&kept) + new.bytes, rows);
        Ok((change, statistics, !kept.is_empty()))
    }

    fn warn_of_hidden_columns(&self, Partition { values, storage, .. }: &Partition) {
        if let Some(column) =
            self.table.storage.columns.get(storage.columns.len()).filter(|_| !describes_itself(storage))
        {
            (self.context.tell)(&format!(
                "Warning: The partition {} is older than the column {}, which reads as NULL there. \
 ALTER TABLE … REPLACE COLUMNS … CASCADE gives it the table's columns",
                self.table.partition_name(values),
                column.name
            ));
        }
    }

    /// A partition takes the layout of its new files, unless it `keeps` old ones. Then both must be readable.
    fn settle_layout(&self, partition: &mut Partition, delivery: &Delivery, keeps: bool) -> Result<()> {
        let (old, new) = (&partition.storage, &self.layout);
        if !keeps && delivery.rows.is_some() {
            partition.storage = new.at(old.location.clone());
        } else if !keeps && matches!(self.mode, Mode::Replace) {
            // Nothing tells the columns of files that are loaded, so as in Hive they stay.
            partition.storage = Storage { columns: old.columns.clone(), ..new.at(old.location.clone()) };
        } else if delivery.rows.is_some() {
            if !reads_files_of(old, new) {
                let (name, table) = (self.table.partition_name(&partition.values), &self.table.name);
                return Err(Error::execution(format_args!("Partition {name} is stored otherwise than {table} is now"))
                    .note("overwrite the partition, or name all its values in the PARTITION clause"));
            }
            if old.buckets != new.buckets {
                partition.storage.buckets = None;
            }
        }
        Ok(())
    }
}

fn is_written_alike(a: &Table, b: &Table) -> bool {
    let manner = |table: &Table| (table.is_transactional(), table.has_row_ids(), table.bucketing_version());
    a.storage == b.storage && a.partition_columns == b.partition_columns && manner(a) == manner(b)
}

/// Whether a partition of layout `reader` gets the right values out of files that were written for `writer`.
fn reads_files_of(reader: &Storage, writer: &Storage) -> bool {
    let needs_exact_types =
        [classes::LAZY_BINARY_SERDE, classes::BINARY_COLUMNAR_SERDE].contains(&reader.serde.as_str());
    Container::of(&reader.input_format) == Container::of(&writer.input_format)
        && reader.serde == writer.serde
        && (describes_itself(reader) || reader.serde_properties == writer.serde_properties)
        && !(needs_exact_types && reader.columns.iter().zip(&writer.columns).any(|(a, b)| a.ty != b.ty))
}

fn describes_itself(storage: &Storage) -> bool {
    matches!(Container::of(&storage.input_format), Some(Container::Orc | Container::Parquet | Container::Avro))
}

/// The row count in the properties, if they still describe these files.
pub fn recorded_rows(properties: &Properties, files: &[Entry]) -> Option<u64> {
    let number = |key| properties.get(key)?.parse::<u64>().ok();
    let accurate = properties.get(property::STATS_ACCURATE)?.contains(r#""BASIC_STATS":"true""#);
    number(property::NUM_ROWS).filter(|_| accurate && number(property::TOTAL_SIZE) == Some(total_size(files)))
}

pub fn total_size(files: &[Entry]) -> u64 {
    files.iter().map(|entry| entry.status.len).sum()
}

/// The properties of a table or partition whose files have just been counted.
pub fn statistics(files: usize, bytes: u64, rows: Option<u64>) -> Properties {
    let mut properties = vec![
        (property::NUM_FILES, files.to_string()),
        (property::TOTAL_SIZE, bytes.to_string()),
        (property::LAST_DDL_TIME, skep_catalog::now().to_string()),
    ];
    if let Some(rows) = rows {
        properties.push((property::NUM_ROWS, rows.to_string()));
        properties.push((property::STATS_ACCURATE, property::BASIC_STATS_ACCURATE.to_owned()));
    }
    properties.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
