//! The catalog as a confined user may know it, for SHOW, DESCRIBE, the information schema and a server's listings.

use std::sync::Arc;

use skep_base::{Error, Result};
use skep_catalog::{
    Catalog, Change, ColumnStatistics, Database, Function, Partition, PartitionFilter, SessionCatalog, Table,
    TableKind, TableName, property,
};

use super::rights::Rights;

pub struct VisibleCatalog {
    pub catalog: Arc<SessionCatalog>,
    pub rights: Rights,
}

impl VisibleCatalog {
    fn shown(&self, mut table: Table) -> Result<Option<Table>> {
        let standing = self.rights.over(&table)?;
        if !standing.has_any() {
            return Ok(None);
        }
        let sees_skew = table.storage.skew.iter().flat_map(|skew| &skew.columns).all(|column| standing.sees(column));
        if !self.rights.sees_all_of(&table)? {
            table.properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()));
        }
        table.storage.skew.take_if(|_| !sees_skew);
        Ok(Some(table))
    }

    fn all_shown(&self, tables: Vec<Table>) -> Result<Vec<Table>> {
        tables.into_iter().filter_map(|table| self.shown(table).transpose()).collect()
    }

    fn check_partitions(&self, table: &Table) -> Result<()> {
        let standing = self.rights.over(table)?;
        standing.require_partitions()?;
        if self.rights.may_survey(table)? { Ok(()) } else { Err(standing.bound()) }
    }

    fn shown_partitions(&self, table: &Table, mut partitions: Vec<Partition>) -> Result<Vec<Partition>> {
        if !self.rights.sees_all_of(table)? {
            for Partition { properties, storage, .. } in &mut partitions {
                properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()));
                storage.skew = None;
            }
        }
        Ok(partitions)
    }
}

fn read_only<T>() -> Result<T> {
    Err(Error::execution("This view of the catalog can't be changed"))
}

impl Catalog for VisibleCatalog {
    fn database_names(&self) -> Result<Vec<String>> {
        self.catalog.database_names()
    }

    fn database(&self, name: &str) -> Result<Option<Database>> {
        self.catalog.unpinned_database(name)
    }

    fn table_names(&self, database: &str) -> Result<Vec<(String, TableKind)>> {
        let mut names = self.catalog.table_names(database)?;
        // A table of a kind that skep refuses has no known owner.
        names.retain(|(name, _)| matches!(self.table(&TableName::new(database, name)), Ok(Some(_))));
        Ok(names)
    }

    fn table(&self, name: &TableName) -> Result<Option<Table>> {
        self.catalog.unpinned_table(name)?.map_or(Ok(None), |table| self.shown(table))
    }

    fn referring_tables(&self, parent: &TableName) -> Result<Vec<Table>> {
        self.all_shown(self.catalog.referring_tables(parent)?)
    }

    fn materialized_views(&self) -> Result<Vec<Table>> {
        self.all_shown(self.catalog.materialized_views()?)
    }

    fn tables_within(&self, location: &str) -> Result<Vec<TableName>> {
        let mut names = self.catalog.tables_within(location)?;
        names.retain(|name| matches!(self.table(name), Ok(Some(_))));
        Ok(names)
    }

    fn partition_values(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Vec<String>>> {
        self.check_partitions(table)?;
        self.catalog.partition_values(table, filter)
    }

    fn partitions(&self, table: &Table, filter: &PartitionFilter) -> Result<Vec<Partition>> {
        self.check_partitions(table)?;
        self.shown_partitions(table, self.catalog.partitions(table, filter)?)
    }

    fn partitions_with(&self, table: &Table, values: &[Vec<String>]) -> Result<Vec<Partition>> {
        self.check_partitions(table)?;
        self.shown_partitions(table, self.catalog.partitions_with(table, values)?)
    }

    fn column_statistics(&self, name: &TableName, partition: &[String]) -> Result<Vec<ColumnStatistics>> {
        let table = self.require_table(name)?;
        let (standing, is_open) = (self.rights.over(&table)?, self.rights.may_survey(&table)?);
        let mut statistics = self.catalog.column_statistics(name, partition)?;
        statistics.retain(|statistics| is_open && standing.sees(&statistics.column));
        Ok(statistics)
    }

    fn functions(&self, database: &str) -> Result<Vec<Function>> {
        self.catalog.functions(database)
    }

    fn create_database(&self, _: &Database) -> Result<()> {
        read_only()
    }

    fn alter_database(&self, _: &Database) -> Result<()> {
        read_only()
    }

    fn drop_database(&self, _: &str) -> Result<()> {
        read_only()
    }

    fn create_table(&self, _: &Table) -> Result<()> {
        read_only()
    }

    fn drop_table(&self, _: &TableName) -> Result<()> {
        read_only()
    }

    fn apply(&self, _: &[Change]) -> Result<()> {
        read_only()
    }

    fn create_function(&self, _: &Function) -> Result<()> {
        read_only()
    }

    fn drop_function(&self, _: &str, _: &str) -> Result<bool> {
        read_only()
    }
}
