//! The embedded metastore: one SQLite file that many processes may use at once.

mod access;
mod databases;
mod home;
mod partitions;
mod schema;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod transactions;

use std::path::PathBuf;

use parking_lot::Mutex;
use rusqlite::{Connection, Params, TransactionBehavior};
use serde::de::DeserializeOwned;
use skep_base::{Error, Result};

use self::home::{HERE, Home};
use crate::{
    Catalog, Change, ColumnStatistics, Database, Function, Partition, PartitionFilter, Table, TableKind, TableName,
};

/// Fails with one of our errors, which is passed on, or with SQLite's or serde's, which is given the file's name.
type Stored<T> = Result<T, Box<dyn std::error::Error>>;

/// The file is opened, and made if need be, by the first call that needs it.
pub struct SqliteCatalog {
    path: Option<PathBuf>,
    /// Locations go through this on their way in and out, so the modules below see only the stored form.
    home: Home,
    connection: Mutex<Option<Connection>>,
}

impl SqliteCatalog {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { home: Home::around(&path), path: Some(path), connection: Mutex::default() }
    }

    /// A file that exists, and is not to be changed.
    pub fn read_only(path: &std::path::Path) -> Result<Self> {
        let catalog = Self::new(path);
        let connection = schema::open_to_read(path).map_err(|error| catalog.explain(error))?;
        Ok(Self { connection: Mutex::new(Some(connection)), ..catalog })
    }

    /// In memory, so that it waits for no disk. Only the leases of its transactions go beside `path`.
    pub fn throwaway(path: impl Into<PathBuf>) -> Result<Self> {
        let catalog = Self::new(path);
        let connection = schema::open_in_memory().map_err(|error| catalog.explain(error))?;
        Ok(Self { connection: Mutex::new(Some(connection)), ..catalog })
    }

    pub fn in_memory() -> Self {
        Self { path: None, home: Home::default(), connection: Mutex::default() }
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work).map_err(|error| self.explain(error))
    }

    fn read_tables(&self, work: impl FnOnce(&Connection) -> Stored<Vec<Table>>) -> Result<Vec<Table>> {
        Ok(self.read(work)?.into_iter().map(|table| self.home.expand_table(table)).collect())
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> Stored<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work).map_err(|error| self.explain(error))
    }

    fn transact<T>(&self, behavior: TransactionBehavior, work: impl FnOnce(&Connection) -> Stored<T>) -> Stored<T> {
        let mut slot = self.connection.lock();
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => slot.insert(self.path.as_deref().map_or_else(schema::open_in_memory, schema::open)?),
        };
        let transaction = connection.transaction_with_behavior(behavior)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    fn explain(&self, error: Box<dyn std::error::Error>) -> Error {
        match (error.downcast::<Error>(), &self.path) {
            (Ok(ours), _) => *ours,
            (Err(error), Some(path)) => {
                Error::execution(format_args!("Cannot use the metastore {}: {error}", path.display()))
            }
            (Err(error), None) => Error::execution(error),
        }
    }
}

impl Catalog for SqliteCatalog {
    fn database_names(&self) -> Result<Vec<String>> {
        self.read(databases::names)
    }

    fn database(&self, name: &str) -> Result<Option<Database>> {
        Ok(self.read(|db| databases::get(db, name))?.map(|database| self.home.expand_database(database)))
    }

    fn create_database(&self, database: &Database) -> Result<()> {
        self.write(|db| databases::create(db, &self.home.shorten_database(database)))
    }

    fn alter_database(&self, database: &Database) -> Result<()> {
        self.write(|db| databases::alter(db, &self.home.shorten_database(database)))
    }

    fn drop_database(&self, name: &str) -> Result<()> {
        self.write(|db| databases::remove(db, name))
    }

    fn table_names(&self, database: &str) -> Result<Vec<(String, TableKind)>> {
        self.read(|db| tables::names(db, database))
    }

    fn table(&self, name: &TableName) -> Result<Option<Table>> {
        Ok(self.read(|db| tables::get(db, name))?.map(|table| self.home.expand_table(table)))
    }

    fn create_table(&self, table: &Table) -> Result<()> {
        self.write(|db| tables::create(db, &self.home.shorten_table(table)))
    }

    fn drop_table(&self, name: &TableName) -> Result<()> {
        self.write(|db| tables::remove(db, name))
    }

    fn referring_tables(&self, parent: &TableName) -> Result<Vec<Table>> {
        self.read_tables(|db| tables::referring(db, parent))
    }

    fn materialized_views(&self) -> Result<Vec<Table>> {
        self.read_tables(tables::materialized_views)
    }

    fn tables_within(&self, location: &str) -> Result<Vec<TableName>> {
        let location = location.trim_end_matches('/');
        let relative = if self.home.is_within(location) { HERE.into() } else { self.home.shorten(location) };
        self.read(|db| tables::within(db, [location, &relative]))
    }

    fn partition_values(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Vec<String>>> {
        self.read(|db| partitions::values(db, table, filter))
    }

    fn partitions(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Partition>> {
        self.read(|db| partitions::get(db, &self.home, &table.name, &partitions::values(db, table, filter)?))
    }

    fn partitions_with(&self, table: &Table, values: &[Vec<String>]) -> Result<Vec<Partition>> {
        self.read(|db| partitions::get(db, &self.home, &table.name, values))
    }

    fn column_statistics(&self, table: &TableName, partition: &[String]) -> Result<Vec<ColumnStatistics>> {
        self.read(|db| partitions::statistics(db, table, partition))
    }

    fn apply(&self, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.write(|db| changes.iter().try_for_each(|change| apply(db, &self.home, change)))
    }

    fn functions(&self, database: &str) -> Result<Vec<Function>> {
        self.read(|db| bodies(db, "SELECT body FROM functions WHERE database = ? ORDER BY name", [database]))
    }

    fn create_function(&self, function: &Function) -> Result<()> {
        self.write(|db| databases::create_function(db, function))
    }

    fn drop_function(&self, database: &str, name: &str) -> Result<bool> {
        self.write(|db| Ok(execute(db, "DELETE FROM functions WHERE database = ? AND name = ?", [database, name])? > 0))
    }
}

fn apply(db: &Connection, home: &Home, change: &Change) -> Stored<()> {
    match change {
        Change::CreateTable(table) if tables::holds(db, &home.shorten_table(table))? => Ok(()),
        Change::CreateTable(table) => tables::create(db, &home.shorten_table(table)),
        Change::AlterTable { name, table } => tables::alter(db, name, &home.shorten_table(table)),
        Change::SetProperties { table, set, unset } => tables::set_properties(db, table, set, unset),
        Change::PutPartitions { table, partitions } => partitions::put(db, home, table, partitions),
        Change::DropPartitions { table, values } => {
            if let Some(table) = tables::get(db, table)?.filter(|_| !values.is_empty()) {
                transactions::sequences::disturb(db, &table.storage.location)?;
            }
            partitions::remove(db, table, values)
        }
        Change::SetColumnStatistics { table, partition, statistics } => {
            partitions::set_statistics(db, table, partition, statistics)
        }
    }
}

/// The number of rows changed.
fn execute(db: &Connection, sql: &str, params: impl Params) -> Stored<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

/// Decodes the JSON in the first column of each row.
fn bodies<T: DeserializeOwned>(db: &Connection, sql: &str, params: impl Params) -> Stored<Vec<T>> {
    let mut statement = db.prepare_cached(sql)?;
    statement.query_and_then(params, |row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?))?.collect()
}
