//! The strict checks that depend on where conditions end up.

use datafusion_expr::{JoinType, LogicalPlan};
use skep_analyzer::plan::HiveTable;
use skep_base::{Code, Error, Result, Settings};

use crate::nodes;

const NO_PARTITION_FILTER: Code =
    Code::new(10056, "Queries against partitioned tables without a partition filter are disabled for safety reasons.");

pub fn check(plan: &LogicalPlan, settings: &Settings) -> Result<()> {
    let way_out = |key: &str| format!("to allow it, turn off {key} and hive.mapred.mode=strict");
    let key = "hive.strict.checks.no.partition.filter";
    if settings.strict(key)
        && let Some(table) = nodes(plan).find_map(unfiltered)
    {
        let detail = format!("No partition predicate for Table \"{}\"", table.table.name.name);
        return Err(Error::coded(NO_PARTITION_FILTER, detail).note(way_out(key)));
    }
    let key = "hive.strict.checks.cartesian.product";
    if settings.strict(key) && nodes(plan).any(is_product) {
        return Err(Error::semantic("Cartesian products are disabled for safety reasons.").note(way_out(key)));
    }
    Ok(())
}

/// The table, if the node is a scan of all its partitions.
pub fn unfiltered(node: &LogicalPlan) -> Option<&HiveTable> {
    let LogicalPlan::TableScan(scan) = node else { return None };
    let table = HiveTable::of(scan).filter(|table| table.table.is_partitioned())?;
    let partition_columns = &table.columns[table.table.storage.columns.len()..][..table.table.partition_columns.len()];
    let names_one = |name: &str| partition_columns.iter().any(|column| column.id == name);
    let filtered = scan.filters.iter().any(|filter| filter.column_refs().iter().any(|column| names_one(&column.name)));
    (!filtered).then_some(table)
}

fn is_product(node: &LogicalPlan) -> bool {
    let LogicalPlan::Join(join) = node else { return false };
    let many = |side: &LogicalPlan| side.max_rows().is_none_or(|rows| rows > 1);
    join.join_type == JoinType::Inner && join.filter.is_none() && many(&join.left) && many(&join.right)
}
