//! The folders that a statement works on: those of partitions, or the table's own.

use std::collections::HashSet;

use skep_base::Result;
use skep_catalog::{Catalog, Partition, PartitionFilter, Table, partition_name};
use skep_storage::Location;

/// The given partitions or, for a table without partition columns, the table as if it were one.
pub fn units(table: &Table, partitions: Vec<Partition>) -> Vec<Partition> {
    if table.is_partitioned() {
        return partitions;
    }
    let Table { storage, created, properties, .. } = table.clone();
    vec![Partition { values: Vec::new(), storage, created, properties }]
}

/// The [`units`] that have these folders. All partitions are listed only if a folder is not named after its own.
pub fn in_folders(table: &Table, folders: &HashSet<&Location>, catalog: &dyn Catalog) -> Result<Vec<Partition>> {
    let among = |partitions| {
        let mut units = units(table, partitions);
        units.retain(|unit| Location::parse(&unit.storage.location).is_ok_and(|it| folders.contains(&it)));
        units
    };
    let root = Location::parse(&table.storage.location)?;
    let pairs = folders.iter().filter_map(|folder| partition_name::parse(folder.relative_to(&root)?));
    let mut named: Vec<Vec<_>> = pairs.map(|pairs| pairs.into_iter().map(|(_, value)| value).collect()).collect();
    named.retain(|values| values.len() == table.partition_columns.len());
    named.sort();
    named.dedup();
    let found = among(catalog.partitions_with(table, &named)?);
    let reached: HashSet<_> = found.iter().map(|unit| &unit.storage.location).collect();
    if reached.len() == folders.len() {
        Ok(found)
    } else {
        catalog.partitions(table, &PartitionFilter::all()).map(among)
    }
}
