//! The partitions that a plan reads. No table is locked and no file is listed.

use std::collections::HashSet;
use std::sync::Arc;

use datafusion::logical_expr::{LogicalPlan, TableScan};
use skep_analyzer::plan::{HiveTable, Shared, extension};
use skep_base::Result;
use skep_catalog::Table;
use skep_optimizer::{Estimates, ScanEstimate};

use crate::Session;

/// Sizes order joins, and have no say in which filters reach a scan.
struct NoEstimates;

impl Estimates for NoEstimates {
    fn scan(&self, _: &TableScan) -> Result<ScanEstimate> {
        Ok(ScanEstimate::default())
    }
}

/// Each with its table and its values.
pub(super) fn read_by(plan: &LogicalPlan, session: &Session) -> Result<Vec<(Arc<Table>, Vec<String>)>> {
    let (plan, context) =
        (skep_optimizer::optimize(plan.clone(), &NoEstimates, session.settings())?, session.job_context()?);
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![&plan]);
    while let Some(node) = pending.pop() {
        if let LogicalPlan::TableScan(scan) = node
            && let Some(HiveTable { table, .. }) = HiveTable::of(scan).filter(|it| it.table.is_partitioned())
        {
            let chosen = skep_engine::scan::chosen_partitions(scan, &context)?;
            found.extend(chosen.into_iter().map(|values| (table.clone(), values)));
        } else if extension::<Shared>(node).is_none_or(|shared| seen.insert(shared.id)) {
            pending.extend(node.inputs());
        }
    }
    Ok(found)
}
