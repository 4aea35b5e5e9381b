//! What every DDL statement works with.

use std::sync::Arc;

use skep_base::{Error, Result, Settings};
use skep_catalog::{Catalog, SessionCatalog, Table, TableName};
use skep_storage::{FileSystems, Location, Lock, LockMode};
use skep_syntax::ast::{Ident, ObjectName};

use crate::{Session, data};

pub(crate) struct Context<'a> {
    pub session: &'a Session,
    pub settings: &'a Settings,
    pub catalog: Arc<dyn Catalog>,
    pub files: Arc<FileSystems>,
}

impl<'a> Context<'a> {
    pub fn new(session: &'a Session) -> Result<Self> {
        let catalog: Arc<SessionCatalog> = session.catalog()?;
        Ok(Self { session, settings: session.settings(), catalog, files: session.file_systems()? })
    }

    /// With only what the user may know of the catalog.
    pub fn visible(self) -> Result<Self> {
        Ok(Self { catalog: self.session.visible_catalog()?, ..self })
    }

    pub fn database_name<'n>(&'n self, name: Option<&'n Ident>) -> &'n str {
        name.map_or(self.session.database(), |name| &name.name)
    }

    pub fn name(&self, name: &ObjectName) -> TableName {
        TableName::new(self.database_name(name.database.as_ref()), &name.name.name)
    }

    pub fn table(&self, name: &ObjectName) -> Result<Table> {
        self.catalog.require_table(&self.name(name))
    }

    /// Locks a table's folder and reads the table as it is then. A table with no folder within reach has no lock.
    pub fn lock(&self, name: &TableName, mode: LockMode) -> Result<(Table, Option<Lock>)> {
        let table = self.catalog.require_table(name)?;
        if table.is_view() || !self.files.exists(&Location::parse(&table.storage.location)?).unwrap_or(false) {
            return Ok((table, None));
        }
        let lock = data::lock_table(self.session, &table, mode)?;
        let current = self.catalog.require_table(name)?;
        if current.storage.location != table.storage.location {
            return Err(Error::execution(format_args!("{name} was moved while this statement waited for it")));
        }
        Ok((current, Some(lock)))
    }

    /// Whether DROP passes over what is not there.
    pub fn ignores_missing(&self, if_exists: bool) -> bool {
        if_exists || self.settings.flag("hive.exec.drop.ignorenonexistent")
    }

    /// The partition value that stands for NULL.
    pub fn null_partition(&self) -> &str {
        self.settings.text("hive.exec.default.partition.name")
    }
}
