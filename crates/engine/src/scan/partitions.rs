//! Which partitions a scan's filters leave.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewArray, RecordBatch, RecordBatchOptions};
use arrow::compute::filter_record_batch;
use arrow::datatypes::{Field, Schema};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::Expr;
use skep_analyzer::plan::{HiveTable, ScanColumn, ScanRole};
use skep_base::{Error, Result, Settings};
use skep_catalog::{DEFAULT_PARTITION, PartitionFilter, Storage};
use skep_types::HiveType;
use skep_types::cast::{CastOptions, cast};

use super::filters::{implied, passing};
use super::predicate::wanted_values;
use crate::JobContext;

/// A table without partition columns has one partition, itself.
pub struct Partitions {
    pub storage: Vec<Storage>,
    /// A row for each partition, and a column for each partition column, under its name in the plan.
    pub values: RecordBatch,
    /// The same as the catalog spells them.
    pub texts: Vec<Vec<String>>,
}

pub fn prune(source: &HiveTable, filters: &[Expr], context: &JobContext) -> Result<Partitions> {
    let table = &source.table;
    let options = CastOptions::from_settings(&context.settings)?;
    let columns = partition_columns(source);
    let filters: Vec<_> =
        filters.iter().filter_map(|filter| implied(filter, &|part| source.is_partition_filter(part))).collect();
    if !table.is_partitioned() {
        // Filters that read no column are decided here alone.
        let values = typed(source, &[Vec::new()], &context.settings)?;
        let is_kept = passing(&filters, &values)?.value(0);
        let storage = Vec::from_iter(is_kept.then(|| table.storage.clone()));
        return Ok(Partitions { texts: vec![Vec::new(); storage.len()], storage, values });
    }
    let candidates = context.catalog.partition_values(table, &catalog_filter(&columns, &filters, &options)?)?;
    let values = typed(source, &candidates, &context.settings)?;
    let keep = passing(&filters, &values)?;
    let kept: Vec<_> =
        candidates.into_iter().zip(keep.values()).filter_map(|(row, keep)| keep.then_some(row)).collect();
    let partitions = context.catalog.partitions_with(table, &kept)?;
    if partitions.len() != kept.len() {
        return Err(Error::execution(format_args!("{} lost a partition while the statement was running", table.name)));
    }
    Ok(Partitions {
        storage: partitions.into_iter().map(|partition| partition.storage).collect(),
        values: filter_record_batch(&values, &keep).map_err(Error::execution)?,
        texts: kept,
    })
}

fn partition_columns(source: &HiveTable) -> Vec<&ScanColumn> {
    source.columns.iter().filter(|column| matches!(column.role, ScanRole::Partition(_))).collect()
}

/// As in Hive, the default partition of a STRING column shows its name, and that of any other type is NULL.
pub fn typed(source: &HiveTable, partitions: &[Vec<String>], settings: &Settings) -> Result<RecordBatch> {
    let (columns, options) = (partition_columns(source), &CastOptions::from_settings(settings)?);
    let array = |(position, column): (usize, &&ScanColumn)| {
        let values = partitions.iter().map(|values| values.get(position));
        let values =
            values.map(|value| value.filter(|value| column.ty == HiveType::String || *value != DEFAULT_PARTITION));
        let texts: ArrayRef = Arc::new(values.collect::<BinaryViewArray>());
        cast(&texts, &HiveType::String, &column.ty, options)
    };
    let arrays = columns.iter().enumerate().map(array).collect::<Result<_>>()?;
    let fields: Vec<_> = columns.iter().map(|column| Field::new(&column.id, column.ty.arrow(), true)).collect();
    let rows = RecordBatchOptions::new().with_row_count(Some(partitions.len()));
    RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &rows).map_err(Error::execution)
}

fn catalog_filter(columns: &[&ScanColumn], filters: &[Expr], options: &CastOptions) -> Result<PartitionFilter> {
    let mut narrowed = PartitionFilter::all();
    for (position, column) in columns.iter().enumerate() {
        for values in filters.iter().filter_map(|filter| wanted_values(filter, column)) {
            let values = ScalarValue::iter_to_array(values).map_err(crate::from_datafusion)?;
            let texts = cast(&values, &column.ty, &HiveType::String, options)?;
            let texts = texts.as_binary_view().iter().flatten().map(|text| String::from_utf8_lossy(text).into_owned());
            narrowed = narrowed.one_of(position, texts.collect());
        }
    }
    Ok(narrowed)
}
