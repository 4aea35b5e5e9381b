//! The session of a test, and what tools ask of a session between its statements.

use std::path::Path;
use std::sync::Arc;

use skep_base::Result;
use skep_catalog::{Catalog, SqliteCatalog, Table, TableName};
use skep_storage::Location;
use skep_syntax::ast::ObjectName;

use crate::{Config, Session};

impl Session {
    /// A silent one with an empty metastore, and every location inside `folder`.
    pub fn sandboxed(config: &Config, folder: &Path, may_run_programs: bool) -> Result<Self> {
        let mut session = Self::new(config.sandboxed(folder, may_run_programs)?, |_| {});
        session.metastore = Arc::new(SqliteCatalog::throwaway(session.home().join("metastore"))?);
        session.end_transaction();
        Ok(session)
    }

    /// What a statement would mean by the name.
    pub fn table_name(&self, name: &ObjectName) -> TableName {
        TableName::new(name.database.as_ref().map_or(self.database(), |database| &database.name), &name.name.name)
    }

    pub fn table(&self, name: &TableName) -> Result<Table> {
        self.catalog()?.require_table(name)
    }

    /// Puts a file where LOAD DATA, with or without LOCAL, would look for it.
    pub fn write_file(&self, path: &str, is_local: bool, contents: &[u8]) -> Result<()> {
        let files = self.file_systems()?;
        files.write(&if is_local { Location::parse(path)? } else { files.resolve(path)? }, contents)
    }
}
