//! SET and UNSET TBLPROPERTIES, some of which change what a table is.

use skep_base::{Code, Error, Result};
use skep_catalog::{Partition, PartitionFilter, Table, TableKind, property};
use skep_storage::Location;
use skep_syntax::ast::Property;

use crate::ddl::define::{self, columns, constraints, format};
use crate::ddl::{Context, folders};

const NO_SUCH_PROPERTY: Code = Code::new(10215, "No such property:");

pub fn set(table: &mut Table, properties: &[Property], cx: &Context) -> Result<()> {
    let before = table.clone();
    for Property { key, value } in properties {
        if key.eq_ignore_ascii_case(property::EXTERNAL) && value.eq_ignore_ascii_case("true") {
            constraints::check_may_be_external(table)?;
        }
        if [property::NUM_ROWS, property::RAW_DATA_SIZE].contains(&key.as_str()) {
            super::statistics::count(key, value)?;
            table.properties.remove(property::STATS_ACCURATE);
        }
    }
    table.properties.extend(define::properties(properties));
    follow_properties(table, &before, cx)
}

pub fn unset(table: &mut Table, keys: &[String], if_exists: bool, cx: &Context) -> Result<()> {
    let before = table.clone();
    for key in keys {
        if table.properties.remove(key).is_none() && !if_exists {
            let error = Error::coded(NO_SUCH_PROPERTY, format_args!("'{key}' in {}", table.name));
            return Err(error.note("UNSET TBLPROPERTIES IF EXISTS passes over it"));
        }
    }
    follow_properties(table, &before, cx)
}

fn follow_properties(table: &mut Table, before: &Table, cx: &Context) -> Result<()> {
    if table.is_view() {
        return Ok(());
    }
    if before.is_transactional() && !table.is_transactional() {
        return Err(Error::semantic(format_args!(
            "TBLPROPERTIES with 'transactional'='true' cannot be unset: {}",
            table.name
        )));
    }
    if before.has_row_ids() && !table.has_row_ids() {
        return Err(Error::semantic(format_args!(
            "{} is fully transactional, and can't become insert-only",
            table.name
        )));
    }
    table.kind = if table.flag(property::EXTERNAL) { TableKind::External } else { TableKind::Managed };
    format::check_transactional(table)?;
    if table.has_row_ids() && !before.has_row_ids() {
        check_partitions_are_orc(table, cx)?;
    }
    if !before.owns_files() {
        folders::check_ownable(table, &Location::parse(&table.storage.location)?, cx)?;
    }
    if let Some(columns) = columns::of_serde(table, &table.storage, cx)? {
        table.storage.columns = columns;
    }
    columns::check(&table.storage.columns, &table.partition_columns)
}

/// Only the rows of ORC files can be given ids.
fn check_partitions_are_orc(table: &Table, cx: &Context) -> Result<()> {
    let partitions = cx.catalog.partitions(table, &PartitionFilter::all())?;
    match partitions.iter().find(|partition| !format::is_orc(&partition.storage)) {
        Some(Partition { values, .. }) => Err(Error::semantic(format_args!(
            "{} can't become fully transactional: its partition {} is not ORC",
            table.name,
            table.partition_name(values)
        ))),
        None => Ok(()),
    }
}
