//! What a set of scripts define between them, over what the metastore has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use skep_base::Result;
use skep_catalog::{Catalog, Database, Function, RemoteCatalog, RemoteOptions, SqliteCatalog, Table, TableName};

use crate::Config;

/// A shell script has a part for each time that it calls Hive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptId {
    pub file: usize,
    pub part: usize,
}

#[derive(Clone)]
pub(super) enum Definition {
    /// The statement that creates it has failed, or takes the columns from a file.
    Unknown,
    Created(Arc<Table>),
    /// Another script's table, or the metastore's, after this script's ALTERs.
    Altered(Arc<Table>),
}

impl Definition {
    pub fn table(&self) -> Option<&Arc<Table>> {
        match self {
            Self::Unknown => None,
            Self::Created(table) | Self::Altered(table) => Some(table),
        }
    }

    /// Whether a statement would compile alike with either. Times and made-up names differ from run to run.
    fn is_like(&self, other: &Self) -> bool {
        let alike = |a: &Arc<Table>, b: &Arc<Table>| {
            Arc::ptr_eq(a, b)
                || (a.columns().eq(b.columns())
                    && (a.kind, &a.view, &a.storage.buckets) == (b.kind, &b.view, &b.storage.buckets)
                    && (a.has_row_ids(), a.constraints.len()) == (b.has_row_ids(), b.constraints.len()))
        };
        match (self.table(), other.table()) {
            (Some(a), Some(b)) => alike(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

/// What one script leaves behind, and what it has asked of the others.
#[derive(Default)]
pub struct Definitions {
    pub(super) databases: Vec<Database>,
    pub(super) tables: Vec<(TableName, Definition)>,
    pub(super) functions: Vec<Function>,
    pub(super) asked: Questions,
}

/// With the answers that the other scripts gave.
#[derive(Clone, Default)]
pub(super) struct Questions {
    pub databases: BTreeMap<String, bool>,
    pub tables: BTreeMap<TableName, Option<Definition>>,
    pub functions: BTreeMap<String, Vec<Function>>,
}

/// It is only ever read, and each table only once.
pub(super) struct Metastore {
    pub catalog: Box<dyn Catalog>,
    tables: Mutex<BTreeMap<TableName, Option<Arc<Table>>>>,
}

impl Metastore {
    pub fn table(&self, name: &TableName) -> Result<Option<Arc<Table>>> {
        let mut tables = self.tables.lock();
        if !tables.contains_key(name) {
            tables.insert(name.clone(), self.catalog.table(name)?.map(Arc::new));
        }
        Ok(tables[name].clone())
    }
}

/// No script sees its own definitions here, so it can be run again when those of the others change.
#[derive(Default)]
pub struct Estate {
    pub(super) metastore: Option<Arc<Metastore>>,
    databases: BTreeMap<String, Database>,
    tables: BTreeMap<TableName, Vec<(ScriptId, Definition)>>,
    functions: Vec<(ScriptId, Function)>,
}

impl Estate {
    /// Over the metastore that `config` names. One that doesn't exist yet is not made.
    pub fn over_metastore(config: &Config) -> Result<Self> {
        let file = config.home().join("metastore.db");
        let catalog: Box<dyn Catalog> = match RemoteOptions::from_settings(config.settings(), config.user())? {
            Some(options) => Box::new(RemoteCatalog::new(options)),
            None if file.exists() => Box::new(SqliteCatalog::read_only(&file)?),
            None => return Ok(Self::default()),
        };
        catalog.database_names()?;
        Ok(Self { metastore: Some(Arc::new(Metastore { catalog, tables: Mutex::default() })), ..Self::default() })
    }

    /// The same metastore under these definitions.
    pub fn with<'a>(&self, scripts: impl IntoIterator<Item = (ScriptId, &'a Definitions)>) -> Self {
        let mut estate = Self { metastore: self.metastore.clone(), ..Self::default() };
        for (script, Definitions { databases, tables, functions, .. }) in scripts {
            estate.databases.extend(databases.iter().map(|database| (database.name.clone(), database.clone())));
            estate.functions.extend(functions.iter().map(|function| (script, function.clone())));
            for (name, definition) in tables {
                estate.tables.entry(name.clone()).or_default().push((script, definition.clone()));
            }
        }
        estate
    }

    /// Whether the script would now get other answers than it did.
    pub fn outdates(&self, script: ScriptId, definitions: &Definitions) -> bool {
        let Questions { databases, tables, functions } = &definitions.asked;
        let is_same = |(name, then): (&TableName, &Option<Definition>)| match (self.table(name, script), then) {
            (Some(now), Some(then)) => now.is_like(then),
            (now, then) => now.is_none() && then.is_none(),
        };
        !(tables.iter().all(is_same)
            && databases.iter().all(|(name, existed)| self.database(name).is_some() == *existed)
            && functions.iter().all(|(database, then)| self.functions(database, script) == *then))
    }

    pub(super) fn database(&self, name: &str) -> Option<&Database> {
        self.databases.get(name)
    }

    pub(super) fn database_names(&self) -> impl Iterator<Item = &String> {
        self.databases.keys()
    }

    /// ALTERs follow the CREATE in the order of the files. Of several CREATEs, one in the script's own file wins.
    pub(super) fn table(&self, name: &TableName, script: ScriptId) -> Option<&Definition> {
        let all = self.tables.get(name)?;
        let own = all.iter().find(|(author, _)| *author == script).map(|(_, definition)| definition);
        let is_visible = |(author, definition): &&(ScriptId, Definition)| match (definition, own) {
            (Definition::Altered(_), Some(Definition::Altered(_))) => *author < script,
            (Definition::Altered(_), Some(_)) => false,
            _ => *author != script,
        };
        let weight = |(author, definition): &&(ScriptId, Definition)| {
            let is_near = author.file == script.file && *author < script;
            (definition.table().is_some(), is_near, matches!(definition, Definition::Altered(_)), *author)
        };
        all.iter().filter(is_visible).max_by_key(weight).map(|(_, definition)| definition)
    }

    pub(super) fn table_names(&self, database: &str) -> BTreeSet<&str> {
        let names = self.tables.range(TableName::new(database, "")..).map(|(name, _)| name);
        names.take_while(|name| name.database == database).map(|name| name.name.as_str()).collect()
    }

    pub(super) fn functions(&self, database: &str, script: ScriptId) -> Vec<Function> {
        let others = self.functions.iter().filter(|(author, it)| *author != script && it.database == database);
        others.map(|(_, function)| function.clone()).collect()
    }
}
