//! TRUNCATE.

use skep_base::{Code, Error, Result, codes};

use skep_storage::Location;
use skep_syntax::ast::{Ident, ObjectName, PartitionSpec};

use super::partition;
use super::{Context, folders};
use crate::data;

const NOT_MANAGED: Code = Code::new(10146, "Cannot truncate non-managed table");
const NOT_PARTITIONED: Code = Code::new(10148, "Partition spec for non partitioned table");

pub(super) async fn run(
    name: &ObjectName,
    spec: Option<&PartitionSpec>,
    columns: &[Ident],
    force: bool,
    cx: &Context<'_>,
) -> Result<()> {
    let table = cx.table(name)?;
    if table.is_any_view() || !(table.owns_files() || force) {
        let error = Error::coded(NOT_MANAGED, &table.name.name);
        return Err(if table.is_any_view() { error } else { error.note("FORCE truncates an external table") });
    }
    if spec.is_some() && !table.is_partitioned() {
        return Err(Error::coded(NOT_PARTITIONED, &table.name.name));
    }
    if !columns.is_empty() {
        let partition = partition::one_or_whole_table(&table, spec, cx)?;
        if let Some(unknown) =
            columns.iter().find(|wanted| !table.storage.columns.iter().any(|c| c.name == wanted.name))
        {
            return Err(Error::coded(codes::INVALID_COLUMN, &unknown.name).at(unknown.span));
        }
        let columns: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        return data::truncate_columns(cx.session, &table, partition, &columns).await;
    }
    let partitions = partition::matching(&table, spec, cx)?;
    if table.is_partitioned() && partitions.is_empty() {
        return Ok(());
    }
    if !table.owns_files() {
        let mut storages = partitions.iter().map(|partition| &partition.storage).chain([&table.storage]);
        storages.try_for_each(|storage| cx.files.check_removable(&Location::parse(&storage.location)?))?;
    }
    data::truncate(cx.session, &table, partitions, folders::disposal(&table, false, cx)?)
}
