//! ALTER TABLE ADD PARTITION.

use std::collections::HashSet;

use skep_base::{Code, Error, Result};
use skep_catalog::{Change, Table};
use skep_storage::Location;
use skep_syntax::ast::NewPartition;

use super::Spec;
use crate::ddl::{Context, define, folders};

pub(crate) const ALREADY_EXISTS: Code = Code::new(10118, "Partition already exists");

pub fn run(table: &Table, clauses: &[NewPartition], if_not_exists: bool, cx: &Context) -> Result<()> {
    let mut partitions = Vec::new();
    let mut named = HashSet::new();
    for NewPartition { spec, location } in clauses {
        let values = Spec::resolve(table, spec, cx)?.for_added_partition(cx)?;
        if !named.insert(values.clone()) || cx.catalog.partition(table, &values)?.is_some() {
            if if_not_exists {
                continue;
            }
            return Err(Error::coded(ALREADY_EXISTS, table.partition_name(&values)).at(spec.span));
        }
        let mut partition = table.new_partition(values);
        if let Some(location) = location {
            partition.storage.location = folder(table, location, cx)?.into();
        }
        define::touch(&mut partition.properties);
        partitions.push(partition);
    }
    if !table.is_view() {
        partitions
            .iter()
            .try_for_each(|partition| cx.files.create_folder(&Location::parse(&partition.storage.location)?))?;
    }
    let mut filled = Vec::new();
    for folder in partitions.iter().filter(|_| table.is_transactional()).map(|partition| &partition.storage.location) {
        if !cx.files.list(&Location::parse(folder)?)?.is_empty() {
            filled.push(folder.clone());
        }
    }
    crate::data::adopt(cx.session, table, &filled)?;
    cx.catalog.apply(&[Change::PutPartitions { table: table.name.clone(), partitions }])
}

/// A relative LOCATION lies in the table's folder.
pub fn folder(table: &Table, location: &str, cx: &Context) -> Result<Location> {
    if table.is_view() {
        return Err(Error::semantic("LOCATION clause illegal for view partition"));
    }
    let folder = match location.is_empty() || location.starts_with('/') || location.contains(":/") {
        true => cx.files.resolve(location)?,
        false => Location::parse(&table.storage.location)?.join(location),
    };
    folders::check_ownable(table, &folder, cx)?;
    Ok(folder)
}
