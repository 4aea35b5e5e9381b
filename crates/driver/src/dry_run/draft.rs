//! The catalog of a dry run: one script's DDL, in memory, over an [`Estate`]. It keeps no partitions or statistics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use skep_base::{Error, Result};
use skep_catalog::{
    Catalog, Change, ColumnStatistics, DEFAULT_DATABASE, Database, Function, Partition, PartitionFilter, Table,
    TableKind, TableName, information_schema,
};

use super::estate::{Definition, Definitions, Estate, Questions, ScriptId};

pub(super) struct Draft {
    estate: Arc<Estate>,
    script: ScriptId,
    state: Mutex<State>,
}

/// `None` hides what the estate has of that name.
#[derive(Default)]
struct State {
    databases: BTreeMap<String, Option<Database>>,
    /// Those that USE has missed, and that are taken to exist from then on.
    assumed: BTreeSet<String>,
    /// Those that were dropped, with all that the estate has in them.
    emptied: BTreeSet<String>,
    tables: BTreeMap<TableName, Option<Definition>>,
    unknown_temporaries: BTreeSet<TableName>,
    functions: BTreeMap<(String, String), Option<Function>>,
    asked: Questions,
    met_unknown: bool,
}

impl Draft {
    pub fn new(estate: Arc<Estate>, script: ScriptId) -> Self {
        Self { estate, script, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Whether a table with unknown columns has been asked for since the last call.
    pub fn take_met_unknown(&self) -> bool {
        std::mem::take(&mut self.state().met_unknown)
    }

    /// Lets a CREATE replace what the script has not made itself, unless IF NOT EXISTS would keep the metastore's.
    pub fn make_way_for_table(&self, name: &TableName, if_not_exists: bool) -> Result<()> {
        if !(if_not_exists && self.stored(name)?.is_some()) {
            self.state().tables.entry(name.clone()).or_default();
        }
        Ok(())
    }

    pub fn make_way_for_database(&self, name: &str) {
        if name != DEFAULT_DATABASE {
            let mut state = self.state();
            state.assumed.remove(name);
            state.databases.entry(name.to_owned()).or_default();
        }
    }

    pub fn assume_database(&self, name: &str) {
        self.state().assumed.insert(name.to_owned());
    }

    pub fn give_up_on(&self, name: &TableName, temporary: bool) {
        let mut state = self.state();
        if temporary {
            state.unknown_temporaries.insert(name.clone());
        } else {
            state.tables.entry(name.clone()).or_default().get_or_insert(Definition::Unknown);
        }
    }

    /// Gives the script its turn among those that alter the table, whether or not its ALTER succeeds.
    pub fn begin_altering(&self, name: &TableName) -> Result<()> {
        if let Some(table) = self.find(name)? {
            self.state().tables.entry(name.clone()).or_insert(Some(Definition::Altered(table)));
        }
        Ok(())
    }

    /// A drop concerns only its own script: the others may run before it.
    pub fn definitions(&self) -> Definitions {
        let state = std::mem::take(&mut *self.state());
        Definitions {
            databases: state.databases.into_values().flatten().collect(),
            tables: state.tables.into_iter().filter_map(|(name, table)| Some((name, table?))).collect(),
            functions: state.functions.into_values().flatten().collect(),
            asked: state.asked,
        }
    }

    fn metastore(&self) -> Option<&dyn Catalog> {
        self.estate.metastore.as_ref().map(|metastore| &*metastore.catalog)
    }

    fn stored(&self, name: &TableName) -> Result<Option<Arc<Table>>> {
        match &self.estate.metastore {
            Some(metastore) if !self.state().emptied.contains(&name.database) => metastore.table(name),
            _ => Ok(None),
        }
    }

    fn find(&self, name: &TableName) -> Result<Option<Arc<Table>>> {
        let mut state = self.state();
        let definition = match state.tables.get(name) {
            _ if state.unknown_temporaries.contains(name) => Some(Definition::Unknown),
            Some(own) => own.clone(),
            None if state.emptied.contains(&name.database) => None,
            None => {
                let theirs = self.estate.table(name, self.script).cloned();
                state.asked.tables.insert(name.clone(), theirs.clone());
                match (&theirs, &self.estate.metastore) {
                    (None | Some(Definition::Unknown), Some(metastore)) => {
                        metastore.table(name)?.map(Definition::Created).or(theirs)
                    }
                    _ => theirs,
                }
            }
        };
        state.met_unknown |= matches!(definition, Some(Definition::Unknown));
        Ok(definition.and_then(|definition| definition.table().cloned()))
    }

    fn replace(&self, name: &TableName, table: Table) {
        let mut state = self.state();
        let before = state.tables.insert(name.clone(), None);
        let is_own = table.name != *name || matches!(before, Some(Some(Definition::Created(_))));
        let definition = if is_own { Definition::Created } else { Definition::Altered };
        state.tables.insert(table.name.clone(), Some(definition(Arc::new(table))));
    }
}

impl Catalog for Draft {
    fn database_names(&self) -> Result<Vec<String>> {
        let stored = self.metastore().map(Catalog::database_names).transpose()?.unwrap_or_default();
        let names = stored.into_iter().chain(self.estate.database_names().cloned());
        Ok(names.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// With no metastore to ask, any database may exist.
    fn database(&self, name: &str) -> Result<Option<Database>> {
        let mut state = self.state();
        let plain =
            || information_schema::database(name).or(Some(Database { name: name.into(), ..Database::default() }));
        match (state.databases.get(name), self.metastore()) {
            (Some(Some(own)), _) => Ok(Some(own.clone())),
            _ if state.assumed.contains(name) => Ok(plain()),
            (Some(None), _) => Ok(None),
            (None, None) => Ok(plain()),
            (None, Some(metastore)) => {
                let theirs = self.estate.database(name).cloned();
                state.asked.databases.insert(name.to_owned(), theirs.is_some());
                theirs.map_or_else(|| metastore.database(name), |database| Ok(Some(database)))
            }
        }
    }

    fn create_database(&self, database: &Database) -> Result<()> {
        self.alter_database(database)
    }

    fn alter_database(&self, database: &Database) -> Result<()> {
        self.state().databases.insert(database.name.clone(), Some(database.clone()));
        Ok(())
    }

    fn drop_database(&self, name: &str) -> Result<()> {
        let mut state = self.state();
        state.databases.insert(name.to_owned(), None);
        state.emptied.insert(name.to_owned());
        state.assumed.remove(name);
        state.tables.retain(|table, _| table.database != name);
        state.functions.retain(|(database, _), _| database != name);
        Ok(())
    }

    fn table_names(&self, database: &str) -> Result<Vec<(String, TableKind)>> {
        let mut names = BTreeMap::new();
        if !self.state().emptied.contains(database) {
            names.extend(self.metastore().map(|it| it.table_names(database)).transpose()?.unwrap_or_default());
            names.extend(self.estate.table_names(database).into_iter().map(|it| (it.to_owned(), TableKind::Managed)));
        }
        for (name, own) in self.state().tables.iter().filter(|(name, _)| name.database == database) {
            match own.as_ref().and_then(Definition::table) {
                Some(table) => names.insert(name.name.clone(), table.kind),
                None => names.remove(&name.name),
            };
        }
        Ok(names.into_iter().collect())
    }

    fn table(&self, name: &TableName) -> Result<Option<Table>> {
        Ok(self.find(name)?.map(Arc::unwrap_or_clone))
    }

    fn create_table(&self, table: &Table) -> Result<()> {
        self.state().tables.insert(table.name.clone(), Some(Definition::Created(Arc::new(table.clone()))));
        Ok(())
    }

    fn drop_table(&self, name: &TableName) -> Result<()> {
        self.state().tables.insert(name.clone(), None);
        Ok(())
    }

    fn referring_tables(&self, _parent: &TableName) -> Result<Vec<Table>> {
        Ok(Vec::new())
    }

    fn tables_within(&self, _location: &str) -> Result<Vec<TableName>> {
        Ok(Vec::new())
    }

    fn partition_values(&self, _table: &Table, _filter: &PartitionFilter) -> Result<Vec<Vec<String>>> {
        Ok(Vec::new())
    }

    fn partitions(&self, _table: &Table, _filter: &PartitionFilter) -> Result<Vec<Partition>> {
        Ok(Vec::new())
    }

    fn partitions_with(&self, _table: &Table, _values: &[Vec<String>]) -> Result<Vec<Partition>> {
        Ok(Vec::new())
    }

    fn column_statistics(&self, _table: &TableName, _partition: &[String]) -> Result<Vec<ColumnStatistics>> {
        Ok(Vec::new())
    }

    fn apply(&self, changes: &[Change]) -> Result<()> {
        for change in changes {
            match change {
                Change::CreateTable(table) => self.create_table(table)?,
                Change::AlterTable { name, table } => self.replace(name, (**table).clone()),
                _ => {}
            }
        }
        Ok(())
    }

    fn functions(&self, database: &str) -> Result<Vec<Function>> {
        let stored = self.metastore().map(|it| it.functions(database)).transpose()?.unwrap_or_default();
        let (mut state, theirs) = (self.state(), self.estate.functions(database, self.script));
        state.asked.functions.insert(database.to_owned(), theirs.clone());
        let mut all: BTreeMap<_, _> = stored.into_iter().chain(theirs).map(|it| (it.name.clone(), Some(it))).collect();
        let own = state.functions.iter().filter(|((home, _), _)| home == database);
        all.extend(own.map(|((_, name), function)| (name.clone(), function.clone())));
        Ok(all.into_values().flatten().collect())
    }

    fn create_function(&self, function: &Function) -> Result<()> {
        let Function { database, name, .. } = function;
        match self.state().functions.insert((database.clone(), name.clone()), Some(function.clone())) {
            Some(Some(_)) => Err(Error::execution(format_args!("Function {database}.{name} already exists"))),
            _ => Ok(()),
        }
    }

    fn drop_function(&self, database: &str, name: &str) -> Result<bool> {
        let existed = self.functions(database)?.iter().any(|function| function.name == name);
        self.state().functions.insert((database.to_owned(), name.to_owned()), None);
        Ok(existed)
    }
}
