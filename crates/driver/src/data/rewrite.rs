//! Statements that replace a partition's files: with its own rows, or with none.

use skep_analyzer::plan::build::Ids;
use skep_base::{Code, Error, Result};
use skep_catalog::{Partition, Table};
use skep_formats::classes::Container;
use skep_functions::Typed;
use skep_storage::Disposal;

use super::commit::{Delivery, Mode, TableCommit};
use super::insert::{self, Branch};
use super::{plans, target};
use crate::Session;

const NOT_RCFILE: Code = Code::new(10237, "Only RCFileFormat supports column truncation.");
const BUCKET_COLUMN: Code = Code::new(10239, "A column on which a partition/table is bucketed cannot be truncated.");
const SKEW_COLUMN: Code = Code::new(10240, "A column on which a partition/table is list bucketed cannot be truncated.");

/// ALTER TABLE ... CONCATENATE: few large files in the place of many small ones.
pub(crate) async fn concatenate(session: &Session, table: &Table, partition: Option<Partition>) -> Result<()> {
    let storage = partition.as_ref().map_or(&table.storage, |partition| &partition.storage);
    let is_columnar =
        matches!(Container::of(&storage.input_format), Some(Container::Orc | Container::RcFile | Container::Parquet));
    let refusal = if !is_columnar {
        "can only be performed on RCFile, ORC and Parquet tables"
    } else if storage.buckets.is_some() {
        "can not be performed on bucketed tables"
    } else if table.is_external() && !session.settings().flag("hive.concatenate.external.table") {
        "can only be performed on managed tables"
    } else {
        return rewrite(table, partition, &[], session).await;
    };
    Err(Error::semantic(format_args!("Concatenate/Merge {refusal}")))
}

/// TRUNCATE TABLE, of the given partitions or of a table that has no partition columns.
pub(crate) fn truncate(session: &Session, table: &Table, partitions: Vec<Partition>, disposal: Disposal) -> Result<()> {
    let context = session.job_context()?;
    let mut commit = TableCommit::begin(table.clone(), table.storage.clone(), Mode::Truncate, &context)?;
    commit.disposal = disposal;
    let nothing = |unit: Partition| Delivery { values: unit.values, ..Delivery::default() };
    commit.finish(target::units(table, partitions).into_iter().map(nothing).collect(), &context, &session.journal)
}

/// TRUNCATE TABLE ... COLUMNS: the columns become NULL.
pub(crate) async fn truncate_columns(
    session: &Session,
    table: &Table,
    partition: Option<Partition>,
    columns: &[String],
) -> Result<()> {
    let storage = partition.as_ref().map_or(&table.storage, |partition| &partition.storage);
    if Container::of(&storage.input_format) != Some(Container::RcFile) {
        return Err(Error::coded(NOT_RCFILE, ""));
    }
    let is_among = |keys: &[String]| keys.iter().any(|key| columns.contains(key));
    if storage.buckets.as_ref().is_some_and(|buckets| is_among(&buckets.columns)) {
        return Err(Error::coded(BUCKET_COLUMN, ""));
    }
    if storage.skew.as_ref().is_some_and(|skew| skew.as_directories && is_among(&skew.columns)) {
        return Err(Error::coded(SKEW_COLUMN, ""));
    }
    rewrite(table, partition, columns, session).await
}

async fn rewrite(table: &Table, partition: Option<Partition>, emptied: &[String], session: &Session) -> Result<()> {
    if table.is_transactional() {
        return Err(Error::unsupported("Truncating the columns of a transactional table"));
    }
    let (values, storage) = partition.map_or_else(|| (Vec::new(), table.storage.clone()), |it| (it.values, it.storage));
    let context = session.job_context()?;
    context.snapshot.lock(table, &context)?;
    let mut old = context.snapshot.entries(table, &storage.location, &context)?;
    if old.is_empty() || (old.len() == 1 && emptied.is_empty()) {
        return Ok(());
    }
    old.sort_by(|a, b| a.location.cmp(&b.location));

    let columns = storage.columns.clone();
    let scan = plans::scan_files(table, storage, &columns, &Ids::new("#"))?;
    let row = plans::typed_columns(&scan, columns.iter().map(|column| column.ty.clone())).into_iter().zip(&columns);
    let row = row.map(|(value, column)| if emptied.contains(&column.name) { Typed::null() } else { value }).collect();
    let plan = plans::converted(scan, row, &columns, session)?;
    let branch = Branch::to_table(table, values, Mode::Exchange(old), plan, &context, session)?;
    insert::run(vec![branch], &context, session).await.map(drop)
}
