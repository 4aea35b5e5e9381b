//! A session's temporary tables, laid over the shared metastore.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use skep_base::{Error, Result};

use crate::pins::Pins;
use crate::{
    Catalog, Change, ColumnStatistics, Database, Function, Partition, PartitionFilter, RemoteCatalog, RemoteOptions,
    SqliteCatalog, Table, TableKind, TableName, information_schema, query_history,
};

/// Brings up to date what a table takes from outside the metastore.
pub type Refresh = Arc<dyn Fn(&mut Table) + Send + Sync>;

/// A temporary table hides a permanent one of the same name. The [`information_schema`] shows here too.
pub struct SessionCatalog {
    embedded: Arc<dyn Catalog>,
    remote: Mutex<Option<Arc<RemoteCatalog>>>,
    temporary: Arc<SqliteCatalog>,
    /// The names in `temporary`, so that a session without temporary tables never opens it.
    names: Mutex<BTreeSet<TableName>>,
    pins: Mutex<Pins>,
    refresh: Mutex<Option<Refresh>>,
}

impl SessionCatalog {
    pub fn new(embedded: Arc<dyn Catalog>) -> Self {
        Self {
            embedded,
            remote: Mutex::default(),
            temporary: Arc::new(SqliteCatalog::in_memory()),
            names: Mutex::default(),
            pins: Mutex::default(),
            refresh: Mutex::default(),
        }
    }

    /// Uses this service from now on or, with none, the embedded metastore. The temporary tables stay.
    pub fn use_remote(&self, options: Option<RemoteOptions>) {
        let mut remote = self.remote.lock();
        if remote.as_ref().map(|remote| remote.options()) != options.as_ref() {
            *remote = options.map(|options| Arc::new(RemoteCatalog::new(options)));
        }
    }

    /// Every table that is looked up from now on goes through `refresh`.
    pub fn refresh_with(&self, refresh: Refresh) {
        *self.refresh.lock() = Some(refresh);
    }

    /// Until [`Self::unpin`], a name that `judge` has looked up can't turn out to be that of another's table or database.
    pub fn pinning<T>(&self, user: &str, judge: impl FnOnce() -> T) -> T {
        *self.pins.lock() = Pins::new(user);
        let verdict = judge();
        self.pins.lock().is_growing = false;
        verdict
    }

    pub fn unpin(&self) {
        *self.pins.lock() = Pins::default();
    }

    /// For a caller that judges what it finds.
    pub fn unpinned_database(&self, name: &str) -> Result<Option<Database>> {
        Ok(self.shared().database(name)?.or_else(|| information_schema::database(name)))
    }

    /// Like [`Self::unpinned_database`].
    pub fn unpinned_table(&self, name: &TableName) -> Result<Option<Table>> {
        let mut stored = self.store(self.is_temporary(name)).table(name)?;
        let refresh = self.refresh.lock().clone();
        if let Some((table, refresh)) = stored.as_mut().zip(refresh) {
            refresh(table);
        }
        Ok(stored.or_else(|| information_schema::table(name)).or_else(|| query_history::table(name)))
    }

    fn shared(&self) -> Arc<dyn Catalog> {
        match &*self.remote.lock() {
            Some(remote) => remote.clone(),
            None => self.embedded.clone(),
        }
    }

    pub fn temporary_tables(&self) -> Result<Vec<Table>> {
        self.names().iter().map(|name| self.temporary.require_table(name)).collect()
    }

    fn names(&self) -> MutexGuard<'_, BTreeSet<TableName>> {
        self.names.lock()
    }

    fn is_temporary(&self, name: &TableName) -> bool {
        self.names().contains(name)
    }

    fn store(&self, temporary: bool) -> Arc<dyn Catalog> {
        if temporary { self.temporary.clone() } else { self.shared() }
    }

    /// Gives the temporary store the database that a table is about to go in.
    fn mirror_database(&self, name: &str) -> Result<()> {
        let database = self.shared().require_database(name)?;
        if self.temporary.database(name)?.is_none() {
            self.temporary.create_database(&database)?;
        }
        Ok(())
    }

    fn apply_to_temporary(&self, changes: &[Change]) -> Result<()> {
        let mut names = self.names().clone();
        for change in changes {
            if let Change::CreateTable(table) | Change::AlterTable { table, .. } = change {
                self.mirror_database(&table.name.database)?;
                names.remove(change.table());
                names.insert(table.name.clone());
            }
        }
        self.temporary.apply(changes)?;
        *self.names() = names;
        Ok(())
    }
}

impl Catalog for SessionCatalog {
    fn database_names(&self) -> Result<Vec<String>> {
        self.shared().database_names()
    }

    fn database(&self, name: &str) -> Result<Option<Database>> {
        let database = self.unpinned_database(name)?;
        self.pins.lock().check(name, database.as_ref().map(|database| &database.owner))?;
        Ok(database)
    }

    fn create_database(&self, database: &Database) -> Result<()> {
        self.shared().create_database(database)
    }

    fn alter_database(&self, database: &Database) -> Result<()> {
        self.shared().alter_database(database)
    }

    fn drop_database(&self, name: &str) -> Result<()> {
        if let Some(table) = self.names().iter().find(|table| table.database == name) {
            return Err(Error::execution(format_args!(
                "Database {name} is not empty: it has the temporary table {table}"
            )));
        }
        self.shared().drop_database(name)
    }

    fn table_names(&self, database: &str) -> Result<Vec<(String, TableKind)>> {
        let mut names: BTreeMap<_, _> = information_schema::names(database).collect();
        names.extend(self.shared().table_names(database)?);
        if !self.names().is_empty() {
            names.extend(self.temporary.table_names(database)?);
        }
        Ok(names.into_iter().collect())
    }

    fn table(&self, name: &TableName) -> Result<Option<Table>> {
        let table = self.unpinned_table(name)?;
        self.pins.lock().check(name, table.as_ref().map(|table| &table.owner))?;
        Ok(table)
    }

    fn create_table(&self, table: &Table) -> Result<()> {
        if !table.temporary {
            return self.shared().create_table(table);
        }
        self.mirror_database(&table.name.database)?;
        self.temporary.create_table(table)?;
        self.names().insert(table.name.clone());
        Ok(())
    }

    fn drop_table(&self, name: &TableName) -> Result<()> {
        self.store(self.is_temporary(name)).drop_table(name)?;
        self.names().remove(name);
        Ok(())
    }

    fn referring_tables(&self, parent: &TableName) -> Result<Vec<Table>> {
        self.store(self.is_temporary(parent)).referring_tables(parent)
    }

    fn materialized_views(&self) -> Result<Vec<Table>> {
        self.shared().materialized_views()
    }

    fn tables_within(&self, location: &str) -> Result<Vec<TableName>> {
        self.shared().tables_within(location)
    }

    fn partition_values(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Vec<String>>> {
        self.store(table.temporary).partition_values(table, filter)
    }

    fn partitions(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Partition>> {
        self.store(table.temporary).partitions(table, filter)
    }

    fn partitions_with(&self, table: &Table, values: &[Vec<String>]) -> Result<Vec<Partition>> {
        self.store(table.temporary).partitions_with(table, values)
    }

    fn column_statistics(&self, table: &TableName, partition: &[String]) -> Result<Vec<ColumnStatistics>> {
        self.store(self.is_temporary(table)).column_statistics(table, partition)
    }

    /// The shared part comes first, as it alone can fail for reasons outside this session.
    fn apply(&self, changes: &[Change]) -> Result<()> {
        let mut described = BTreeMap::new();
        let temporary: Vec<bool> = changes
            .iter()
            .map(|change| {
                if let Change::CreateTable(table) | Change::AlterTable { table, .. } = change {
                    described.insert(&table.name, table.temporary);
                    return table.temporary;
                }
                described.get(change.table()).copied().unwrap_or_else(|| self.is_temporary(change.table()))
            })
            .collect();
        if !temporary.contains(&true) {
            return self.shared().apply(changes);
        }
        let part = |wanted: bool| -> Vec<Change> {
            changes.iter().zip(&temporary).filter(|(_, is)| **is == wanted).map(|(change, _)| change.clone()).collect()
        };
        self.shared().apply(&part(false))?;
        self.apply_to_temporary(&part(true))
    }

    fn check_writable(&self, table: &Table) -> Result<()> {
        self.store(table.temporary).check_writable(table)
    }

    fn functions(&self, database: &str) -> Result<Vec<Function>> {
        self.shared().functions(database)
    }

    fn create_function(&self, function: &Function) -> Result<()> {
        self.shared().create_function(function)
    }

    fn drop_function(&self, database: &str, name: &str) -> Result<bool> {
        self.shared().drop_function(database, name)
    }
}
