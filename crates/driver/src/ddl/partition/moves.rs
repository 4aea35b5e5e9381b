//! RENAME PARTITION and EXCHANGE PARTITION.

use skep_base::{Code, Error, Result};
use skep_catalog::{Change, Column, Partition, Table, TableKind, TableName};
use skep_storage::{Location, LockMode};
use skep_syntax::ast::PartitionSpec;

use super::Spec;
use super::add::ALREADY_EXISTS;
use crate::ddl::{Context, define, folders, moves};

const GAP_IN_VALUES: Code = Code::new(10234, "Partition values specified are not continuous:");
const INCOMPATIBLE: Code =
    Code::new(10235, "Tables have incompatible schemas and their partitions cannot be exchanged.");
const TRANSACTIONAL: Code = Code::new(10236, "Exchange partition is not allowed with transactional tables.");

/// A managed table's folder is renamed too.
pub fn rename(table: &Table, old: &PartitionSpec, new: &PartitionSpec, cx: &Context) -> Result<()> {
    let values = Spec::resolve(table, new, cx)?.for_added_partition(cx)?;
    let partition = Spec::resolve(table, old, cx)?.require_one(cx)?;
    transfer(table, table, vec![(partition, values)], table.kind == TableKind::Managed, cx)
}

/// Moves the partitions that match from `source` to `target`.
pub fn exchange(target: &TableName, source: &TableName, clause: &PartitionSpec, cx: &Context) -> Result<()> {
    let folder = |name| Ok::<_, Error>(cx.catalog.require_table(name)?.storage.location);
    let folders = [folder(target)?, folder(source)?];
    if folders[0] == folders[1] {
        return Err(Error::semantic(format_args!("{target} and {source} have the same location")));
    }
    // Two exchanges between the same tables lock them in the same order.
    let order = if folders[0] < folders[1] { [target, source] } else { [source, target] };
    let _locks = (cx.lock(order[0], LockMode::Exclusive)?, cx.lock(order[1], LockMode::Exclusive)?);
    let (target, source) = (&cx.catalog.require_table(target)?, &cx.catalog.require_table(source)?);

    let alike = |a: &[Column], b: &[Column]| a.iter().map(Column::field).eq(b.iter().map(Column::field));
    let hashes_alike = source.storage.buckets.is_none() || source.bucketing_version() == target.bucketing_version();
    if source.is_any_view()
        || !hashes_alike
        || !alike(&source.storage.columns, &target.storage.columns)
        || !alike(&source.partition_columns, &target.partition_columns)
    {
        return Err(Error::coded(INCOMPATIBLE, ""));
    }
    if source.is_transactional() || target.is_transactional() {
        return Err(Error::coded(TRANSACTIONAL, ""));
    }
    let spec = Spec::resolve(source, clause, cx)?;
    if spec.values.iter().skip_while(|value| value.is_some()).any(Option::is_some) {
        return Err(Error::coded(GAP_IN_VALUES, format_args!("{spec} skips a column")));
    }
    if let Some(values) = Spec::resolve(target, clause, cx)?.matching_values(cx)?.first() {
        return Err(already_exists(target, values));
    }
    let partitions = spec.require_any(cx)?.into_iter().map(|partition| (partition.clone(), partition.values));
    transfer(source, target, partitions.collect(), true, cx)
}

/// Makes each partition of `source` one of `target`, with the values beside it.
fn transfer(
    source: &Table,
    target: &Table,
    partitions: Vec<(Partition, Vec<String>)>,
    with_files: bool,
    cx: &Context,
) -> Result<()> {
    cx.catalog.check_writable(source)?;
    let (mut moved, mut changes) = (Vec::new(), Vec::new());
    for (mut partition, values) in partitions {
        if cx.catalog.partition(target, &values)?.is_some() {
            return Err(already_exists(target, &values));
        }
        let location = target.partition_location(&values);
        if with_files && location != partition.storage.location {
            let from = Location::parse(&partition.storage.location)?;
            cx.files.check_removable(&from)?;
            let (old, new) = ((source.name.clone(), partition.values.clone()), (target.name.clone(), values.clone()));
            moved.push(moves::between(old, from, new, Location::parse(&location)?));
            partition.storage.location = location;
        }
        let statistics = cx.catalog.column_statistics(&source.name, &partition.values)?;
        let old_values = std::mem::replace(&mut partition.values, values.clone());
        define::touch(&mut partition.properties);
        changes.extend([
            Change::PutPartitions { table: target.name.clone(), partitions: vec![partition] },
            Change::SetColumnStatistics { table: target.name.clone(), partition: values, statistics },
            Change::DropPartitions { table: source.name.clone(), values: vec![old_values] },
        ]);
    }
    cx.files.move_folders(&moved, || cx.catalog.apply(&changes))?;
    moved.iter().try_for_each(|step| folders::remove_empty_parents(&step.from, source, cx))
}

fn already_exists(table: &Table, values: &[String]) -> Error {
    Error::coded(ALREADY_EXISTS, format_args!("{}({})", table.name, table.partition_name(values)))
}
