//! SHOW PARTITIONS.

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::compute::{SortColumn, SortOptions, lexsort_to_indices};
use datafusion::common::DFSchema;
use datafusion::execution::context::ExecutionProps;
use datafusion::physical_expr::create_physical_expr;
use skep_base::{Code, Error, Result};
use skep_catalog::{PartitionFilter, Table, partition_name};
use skep_syntax::ast::{Expr, OrderItem, PartitionSpec};
use skep_types::HiveType;

use crate::Outcome;
use crate::ddl::Context;
use crate::ddl::partition::{Spec, values};

const NOT_PARTITIONED: Code = Code::new(10241, "Not a partitioned table:");

/// The values of the partitions to show.
pub fn choose(
    table: &Table,
    spec: Option<&PartitionSpec>,
    filter: Option<&Expr>,
    order_by: &[OrderItem],
    cx: &Context,
) -> Result<Vec<Vec<String>>> {
    if !table.is_partitioned() {
        return Err(Error::coded(NOT_PARTITIONED, &table.name));
    }
    let mut partitions = match spec {
        Some(spec) => Spec::resolve(table, spec, cx)?.matching_values(cx)?,
        None => cx.catalog.partition_values(table, &PartitionFilter::all())?,
    };
    if let Some(filter) = filter {
        let (passes, ty) = evaluate(filter, table, &partitions, cx)?;
        if ty != HiveType::Boolean {
            return Err(Error::semantic(format_args!("WHERE takes a boolean, not {ty}")).at(filter.span));
        }
        let mut passes = passes.as_boolean().iter();
        partitions.retain(|_| passes.next() == Some(Some(true)));
    }
    if order_by.is_empty() { Ok(partitions) } else { sorted(&partitions, order_by, table, cx) }
}

pub fn names(table: &Table, partitions: &[Vec<String>], cx: &Context) -> Outcome {
    let decode = cx.settings.flag("hive.decode.partition.name");
    let names = partitions.iter().map(|values| table.partition_name(values));
    Outcome::lines(
        "partition",
        names.map(|name| if decode { partition_name::unescape(&name).into_owned() } else { name }),
    )
}

fn sorted(partitions: &[Vec<String>], order_by: &[OrderItem], table: &Table, cx: &Context) -> Result<Vec<Vec<String>>> {
    let key = |item: &OrderItem| {
        let options =
            SortOptions { descending: item.descending, nulls_first: item.nulls_first.unwrap_or(item.descending) };
        Ok(SortColumn { values: evaluate(&item.expr, table, partitions, cx)?.0, options: Some(options) })
    };
    let mut keys = order_by.iter().map(key).collect::<Result<Vec<_>>>()?;
    let ties = arrow::array::UInt64Array::from_iter_values(0..partitions.len() as u64);
    keys.push(SortColumn { values: std::sync::Arc::new(ties), options: None });
    let order = lexsort_to_indices(&keys, None).map_err(Error::execution)?;
    Ok(order.values().iter().map(|index| partitions[*index as usize].clone()).collect())
}

/// The value of an expression over the partition columns, for each partition.
fn evaluate(expr: &Expr, table: &Table, partitions: &[Vec<String>], cx: &Context) -> Result<(ArrayRef, HiveType)> {
    let typed = cx.session.analyzer()?.expression(expr, &table.partition_columns)?;
    let mut columns = Vec::new();
    for (position, column) in table.partition_columns.iter().enumerate() {
        let texts = partitions.iter().map(|values| values[position].as_str());
        columns.push((&column.name, values::typed(texts, &column.ty, cx)?, true));
    }
    let run = || {
        let batch = RecordBatch::try_from_iter_with_nullable(columns)?;
        let physical = create_physical_expr(
            &typed.expr,
            &DFSchema::try_from(batch.schema())?,
            &ExecutionProps::new(),
            &Default::default(),
        )?;
        physical.evaluate(&batch)?.into_array(batch.num_rows())
    };
    Ok((run().map_err(|error| Error::recover(&error))?, typed.ty))
}
