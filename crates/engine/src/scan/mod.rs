//! Reading tables.
//!
//! Planning locks the table, prunes its partitions and lists their files. When the scan first runs, and the joins
//! above it have supplied their keys, the files are cut into splits that the threads take from one queue.

mod clustering;
mod estimates;
mod files;
mod filters;
mod operator;
mod partitions;
mod predicate;
mod reader;
mod share;
mod snapshot;
mod splits;
mod summary;

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::logical_expr::{Expr, TableScan};
use parking_lot::Mutex;
use skep_analyzer::plan::HiveTable;
use skep_analyzer::plan::build::conjuncts;
use skep_base::{Error, Result};

pub use clustering::{Clustering, bucket_in_name};
pub use files::{Selection, data_files, open_file, resolve_format};
pub use operator::Progress;
pub(crate) use share::Share;
pub use snapshot::{Snapshot, publish};
pub(crate) use summary::has_exact_bounds;

use self::operator::Scan;
use self::reader::Reader;
use crate::filter::KeyFilterSlot;
use crate::operator::{Plan, node};
use crate::planner::Sources;
use crate::{JobContext, RunContext};

/// What the operators above ask of a scan, besides what its `TableScan` says.
pub struct ScanRequest {
    /// Filters on projected columns. They are filled by the time the scan is first polled, or never.
    pub key_filters: Vec<KeyFilterSlot>,
    /// The rows go straight to the user, who expects one partition in the order of the files.
    pub in_file_order: bool,
    /// Only the number of rows and the extremes of each column matter, so the rows get weights.
    pub summarizes: bool,
}

/// A plan with the scan's `projected_schema`, in at most [`RunContext::threads`] partitions.
pub(crate) fn plan(
    scan: &TableScan,
    selection: Arc<Selection>,
    request: ScanRequest,
    context: &RunContext,
) -> Result<Plan> {
    let (table, filters) = parts_of(scan)?;
    let weighted = request.summarizes.then(|| summary::with_weights(scan.projected_schema.inner()));
    let schema = weighted.clone().unwrap_or_else(|| scan.projected_schema.inner().clone());
    let threads = context.partitions_for(selection.bytes());
    let coalesce = scan.fetch.is_none() && (threads > 1 || !request.in_file_order);
    let reader = Reader::new(table, scan, filters, request.key_filters, selection, context)?;
    let operator = Scan::new(reader, threads, request.in_file_order, coalesce, context).summarizing(weighted);
    Ok(node(operator, Vec::new(), schema, if request.in_file_order { 1 } else { threads }))
}

/// The scans of one job.
pub struct Scans {
    context: JobContext,
    /// The optimizer asks about a scan many times before it is planned.
    selections: Mutex<HashMap<SelectionKey, Arc<Selection>>>,
}

/// A mention of a table, known by the name of its first column, and its filters.
type SelectionKey = (Option<String>, Vec<Expr>);

impl Scans {
    pub fn new(context: &JobContext) -> Self {
        let context = JobContext { run: context.detached(), submission: Arc::default(), ..context.clone() };
        Self { context, selections: Mutex::default() }
    }

    /// The files of each scan that has been planned or estimated, in no order.
    pub fn selections(&self) -> Vec<Arc<Selection>> {
        self.selections.lock().values().cloned().collect()
    }

    fn select(&self, table: &HiveTable, filters: &[Expr]) -> Result<Arc<Selection>> {
        let key = (table.columns.first().map(|column| column.id.clone()), filters.to_vec());
        memoized(&self.selections, key, || Selection::new(table, filters, &self.context).map(Arc::new))
            .map_err(|error| table.disclosed(error))
    }
}

impl Sources for Scans {
    fn files(&self, scan: &TableScan) -> Result<Arc<Selection>> {
        let (table, filters) = parts_of(scan)?;
        self.select(table, &filters)
    }
}

/// What tells one mention of a table from the others: the name of its first column.
pub(crate) fn mention(scan: &TableScan) -> Result<&str> {
    Ok(&table_of(scan)?.columns[0].id)
}

pub(crate) fn table_of(scan: &TableScan) -> Result<&HiveTable> {
    HiveTable::of(scan).ok_or_else(|| Error::execution(format_args!("{} is no table", scan.table_name)))
}

/// The values of the partitions that a scan's filters leave.
pub fn chosen_partitions(scan: &TableScan, context: &JobContext) -> Result<Vec<Vec<String>>> {
    let (table, filters) = parts_of(scan)?;
    Ok(partitions::prune(table, &filters, context)?.texts)
}

/// The table of a scan, and the conjuncts of its filters.
fn parts_of(scan: &TableScan) -> Result<(&HiveTable, Vec<Expr>)> {
    Ok((table_of(scan)?, scan.filters.iter().cloned().flat_map(conjuncts).collect()))
}

pub(crate) fn memoized<K: Eq + std::hash::Hash, V: Clone>(
    known: &Mutex<HashMap<K, V>>,
    key: K,
    compute: impl FnOnce() -> Result<V>,
) -> Result<V> {
    let mut known = known.lock();
    if let Some(value) = known.get(&key) {
        return Ok(value.clone());
    }
    let value = compute()?;
    known.insert(key, value.clone());
    Ok(value)
}
